"""Seeded commands, configs and files that are wrong in many ways."""

import json
import random
import re
from typing import Any

from edge.link.commands import COMMANDS
from edge.link.dispatcher import MAX_REQUEST_BYTES

NAN, INFINITY = float("nan"), float("inf")
WRONG_FOR_ANY_KEY: list[Any] = [NAN, -INFINITY, [[[]]], [None], [{"": NAN}], {"?": {"?": 1}}, [10**400]]
KEYS = "device device.id camera camera.source camera.fps mqtt.url mqtt.ca scene.zones scene.rules outbox.quota_mb x.y"
ODD_NUMBERS = [b"NaN", b"inf", b"-1", b"0", b"1e308", b"1e-320", b"9" * 400, b"null", b"[]", b'""']
ODD_LINES = ["[[[", "= 1", "x = nan", "[device", 'id = "\\ud800"', "a." * 3000 + "a = 1", "x = " + "[" * 5000, "\0"]


def _request(**fields: Any) -> bytes:
    return json.dumps({"id": random.random().hex(), **fields}).encode()


def command(chance: random.Random) -> bytes:
    """On one line, and certain to be refused."""
    name = chance.choice(list(COMMANDS))
    match chance.randrange(8):
        case 0:
            return b"~" + re.sub(rb"[\r\n\x03\x08\x15\x7f]", b"", chance.randbytes(chance.randrange(300))) + b" ~"
        case 1:
            return _request(command=name)[: -chance.randrange(1, 30)]
        case 2:
            field = chance.choice(list(COMMANDS[name].model_fields))
            return _request(**{"command": name, field: chance.choice([NAN, INFINITY, [[1]], -1.5])})
        case 3:
            depth = chance.choice([20, 150, 199, 5000])
            opening, closing = chance.choice([(b"[", b"]"), (b'{"a":', b"}")])
            return _request(command="set", values={"scene": 0}).replace(
                b" 0}", opening * depth + b"1" + closing * depth + b"}"
            )
        case 4:
            return _request(command=name, **{chance.randbytes(20).decode("latin-1") + "?": 1})
        case 5:
            return _request(command="install", name=chance.choice(["actions.json", "../x", ""]), data="bm9pc2U=")
        case 6:
            return _request(command="fetch", evidence=chance.choice(["..", "/", "\0", "a-1"]), name="../../table.toml")
    return _request(command="set", values={chance.choice(KEYS.split()): chance.choice(WRONG_FOR_ANY_KEY)})


def oversize(chance: random.Random) -> bytes:
    if chance.random() < 0.5:
        return _request(command="set", toml="#" * MAX_REQUEST_BYTES)
    return _request(command="zones", zones=[{}] * 400_000)


def config(chance: random.Random, text: str) -> bytes:
    """A command with a whole config, one line of which is wrong."""
    lines = text.splitlines()
    index = chance.randrange(len(lines))
    key = lines[index].partition("=")[0]
    wrong = [*ODD_LINES, f"{key}= [nan]", f"x{key}= 1", f"{key}= {{", f"{key}= {'9' * 5000}"]
    lines[index] = chance.choice(wrong)
    return _request(command="set", toml="\n".join(lines))


def mutation(chance: random.Random, data: bytes) -> bytes:
    """Slightly damaged, so that it reaches deep into a reader. It may still be valid."""
    for _ in range(chance.choice([1, 1, 2, 8])):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 8, 200])
        match chance.randrange(6):
            case 0:
                data = data[:start] + chance.randbytes(end - start) + data[end:]
            case 1:
                data = data[:start] + data[end:]
            case 2:
                data = data[:start] + data[start:end] * chance.choice([2, 2000]) + data[end:]
            case 3:
                data = data[:start] + re.sub(rb"\d[\d.]*", chance.choice(ODD_NUMBERS), data[start:], count=1)
            case 4:
                word = chance.choice(re.findall(rb"\w+", data[:20_000]) or [b""])
                data = data[:start] + re.sub(rb"\b\w+", word, data[start:], count=1)
            case 5:
                data = data[:start]
    return data

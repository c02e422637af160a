"""The one way in for commands, from MQTT and from the serial port. Every request gets one reply."""

import logging
import threading
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from edge.errors import InputError
from edge.link.commands import COMMANDS, Command
from edge.link.events import Origin
from edge.link.repeats import Repeats
from edge.mistakes import mistakes

MAX_REQUEST_BYTES = 2 << 20
MAX_ITEMS = 100_000
"""Of commas and opening brackets, since a parsed item takes many times the room of its text."""
MAX_ID_LENGTH = 128

Reply = dict[str, Any]
Respond = Callable[[Reply], None]
log = logging.getLogger(__name__)


class BusyError(InputError):
    """The command may succeed as it is, in a few seconds."""


def command_named(name: object) -> type[Command]:
    """The error does not quote the name, which may be a password typed too early."""
    word = name[:32].strip().lower().replace("_", "-") if isinstance(name, str) else ""
    if word not in COMMANDS:
        likely = get_close_matches(word, COMMANDS, 1)
        raise InputError("Unknown command. " + (f"Did you mean {likely[0]}?" if likely else "Try help."))
    return COMMANDS[word]


def failure(error: str, request_id: object = None) -> Reply:
    return {"id": request_id, "ok": False, "error": error}


class Dispatcher:
    def __init__(
        self, run: Callable[[Command, Origin], Reply], follow_up: Callable[[], None], repeats: Repeats
    ) -> None:
        """`follow_up` is for what must wait until the reply is on its way, such as leaving the broker."""
        self._run, self._follow_up, self._repeats = run, follow_up, repeats
        self._lock = threading.Lock()

    def handle(self, request: bytes, origin: Origin, respond: Respond, *, retained: bool = False) -> None:
        respond(self._answer(request, origin, retained))
        self._follow_up()

    def _answer(self, request: bytes, origin: Origin, retained: bool) -> Reply:
        request_id = None
        try:
            fields = _decode(request)
            request_id = _id_of(fields)
            if retained:
                raise InputError("A retained command is never run. Publish it without the retain flag.")
            with self._lock:
                return self._run_once(_validate(fields), request, origin)
        except BusyError as error:
            return {**failure(str(error), request_id), "busy": True}
        except InputError as error:
            return failure(str(error), request_id)
        except OSError as error:
            return failure(f"The disk failed: {error.strerror}.", request_id)
        except Exception:
            log.exception("A command failed.")
            return failure("Internal error. See the device's log.", request_id)

    def _run_once(self, command: Command, request: bytes, origin: Origin) -> Reply:
        if command.changes and command.id is None and origin == "mqtt":
            raise InputError("id: is missing. It lets the device tell a new command from a repeated one.")
        guarded = command.changes and command.id is not None
        if guarded and (earlier := self._repeats.earlier(command, request)):
            return earlier
        reply = {"id": command.id, "ok": True, **self._run(command, origin)}
        if guarded:
            self._repeats.note(command, request, reply)
        return reply


def _decode(request: bytes) -> dict[str, Any]:
    if len(request) > MAX_REQUEST_BYTES:
        raise InputError(f"The command is over the limit of {MAX_REQUEST_BYTES >> 20} MB.")
    if sum(map(request.count, (b",", b"[", b"{"))) > MAX_ITEMS:
        raise InputError(f"The command has more than {MAX_ITEMS:,} items.")
    try:
        fields = from_json(request.removeprefix(b"\xef\xbb\xbf"), cache_strings=False)
    except ValueError as error:
        raise InputError(f'Not valid JSON: {error}. A command looks like {{"id": "7", "command": "help"}}.') from None
    if not isinstance(fields, dict):
        raise InputError('A command is a JSON object, such as {"id": "7", "command": "help"}.')
    return fields


def _id_of(fields: dict[str, Any]) -> str | int | None:
    value = fields.get("id")
    if value is None or (type(value) in (str, int) and len(str(value)) <= MAX_ID_LENGTH):
        return value
    raise InputError(f"id: should be a whole number, or text of up to {MAX_ID_LENGTH} characters.")


def _validate(fields: dict[str, Any]) -> Command:
    kind = command_named(fields.get("command"))
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise InputError("\n".join(map(str, mistakes(error, kind)))) from None

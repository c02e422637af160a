"""Mosquitto's password file and ACL. Enrolment adds its own lines to them, and leaves everyone else's alone."""

import base64
import hashlib
import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple, Self

from edge.errors import InputError
from edge.link.topics import Topics
from edge.storage import why_unreadable, write_atomically

ACL = Path(__file__).with_name("acl")
HASH_ROUNDS = 101
"""Mosquitto's own number. These passwords are too long to guess, however fast the hash."""


class BrokerFiles(NamedTuple):
    """The text of each, under its file's name."""

    passwords: str
    acl: str

    @classmethod
    def of(cls, passwords: dict[str, str]) -> Self:
        # Home Assistant allows no dot in an id, so the ACL's pattern misses such a device's discovery topic.
        dotted = (f"\nuser {name}\ntopic write {Topics(name).discovery}\n" for name in passwords if "." in name)
        lines = (_password_line(*account) for account in passwords.items())
        return cls("".join(lines), ACL.read_text() + "".join(dotted))

    @classmethod
    def read(cls, folder: Path) -> Self:
        """A file that is missing is empty. Raises InputError."""
        return cls(*(_read(folder / name) for name in cls._fields))

    @property
    def accounts(self) -> dict[str, str]:
        """The line of each."""
        lines = (line.strip() for line in self.passwords.splitlines())
        return {line.partition(":")[0]: line for line in lines if line and not line.startswith("#")}

    def over(self, present: Self, own: Collection[str], removed: Collection[str]) -> "BrokerFiles":
        """These files added to the present ones. Only the passwords of `own` accounts replace those that are there."""
        accounts = self.accounts | {name: line for name, line in present.accounts.items() if name not in own}
        passwords = "".join(f"{line}\n" for name, line in accounts.items() if name not in removed)
        return BrokerFiles(passwords, _with_rules(present.acl, _rules(self.acl)) if present.acl.strip() else self.acl)

    def install(self, folder: Path) -> None:
        """Each file keeps its owner and mode, and a copy as NAME.old. Raises OSError."""
        for name, before in [(name, (folder / name).stat()) for name in self._fields]:
            text, file = getattr(self, name), (folder / name).resolve()
            if (old := file.read_bytes()) != text.encode():
                write_atomically(folder / f"{name}.old", old)
                write_atomically(file, text.encode())
                os.chown(file, before.st_uid, before.st_gid)
                file.chmod(before.st_mode)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise InputError(f"Cannot read {path}: {why_unreadable(path, error)}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None


def _password_line(user: str, password: str) -> str:
    """The same for the same password, so that a line that differs is a real change."""
    salt = hashlib.sha256(f"{user}:{password}".encode()).digest()[:12]
    parts = (salt, hashlib.pbkdf2_hmac("sha512", password.encode(), salt, HASH_ROUNDS))
    return f"{user}:$7${HASH_ROUNDS}${'$'.join(base64.b64encode(part).decode() for part in parts)}\n"


def _rules(acl: str) -> list[tuple[str, str]]:
    """Each rule, with the `user` line that it comes under. A pattern holds for everyone, wherever it stands."""
    rules, user = [], ""
    for line in (" ".join(line.split()) for line in acl.splitlines()):
        if line.startswith("user "):
            user = line
        elif line.startswith("pattern "):
            rules.append(("", line))
        elif line.startswith("topic ") and user:
            rules.append((user, line))
    return rules


def _with_rules(acl: str, wanted: Iterable[tuple[str, str]]) -> str:
    present, missing = set(_rules(acl)), dict[str, list[str]]()
    for user, rule in wanted:
        if (user, rule) not in present:
            missing.setdefault(user, [user] if user else []).append(rule)
    return "\n\n".join([acl.rstrip("\n"), *map("\n".join, missing.values())]) + "\n"

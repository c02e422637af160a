"""Who may log in, as what, and who is logged in."""

import asyncio
import hashlib
import re
import secrets
import sqlite3
import time
from collections import Counter, deque
from typing import Literal, NamedTuple, get_args

from edge.console.database import Fields
from edge.console.record import Record
from edge.errors import InputError

Role = Literal["viewer", "operator", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
SESSION_S = 7 * 86_400
MAX_SESSIONS = 50
"""For one account."""
PASSWORD_LENGTHS = range(12, 257)
WINDOW_S = 300
MAX_FAILURES = {"name at address": 5, "address": 30, "name": 50, "all": 1000}
"""Within the window. A stranger who guesses at a name does not at once lock its owner out."""


class User(NamedTuple):
    name: str
    role: Role

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


class ThrottledError(Exception):
    """Too many logins have failed."""


def _stretch(password: str, salt: bytes) -> bytes:
    return hashlib.scrypt(password.encode(), salt=salt, n=1 << 15, r=8, p=1, maxmem=64 << 20)


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


class Accounts:
    def __init__(self, db: sqlite3.Connection, record: Record) -> None:
        self._db, self._record = db, record
        self._failures: deque[tuple[float, dict[str, str]]] = deque()

    def listing(self) -> list[Fields]:
        query = "SELECT name, role, digest IS NULL AS revoked FROM accounts ORDER BY revoked, name"
        return list(map(dict, self._db.execute(query)))

    def grant(self, author: str, name: str, role: Role) -> str:
        """Makes the account, or gives it a new role and password. Returns the password."""
        if not re.fullmatch(r"[a-z0-9][a-z0-9._@-]{0,63}", name):
            raise InputError("A name has 1 to 64 letters, digits, dots, dashes, underscores or @.")
        password = secrets.token_hex(10)
        self._store(author, name, role, password, f"{name} is now {role}, with a new password.")
        return password

    def revoke(self, author: str, name: str) -> None:
        """The name stays taken, so that the record's authors stay apart."""
        if not (row := self._db.execute("SELECT role FROM accounts WHERE name = ?", (name,)).fetchone()):
            raise InputError("There is no such account.")
        self._store(author, name, row["role"], None, f"{name} was revoked.")

    def set_password(self, user: User, password: str) -> None:
        if len(password) not in PASSWORD_LENGTHS:
            raise InputError(f"A password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters.")
        self._store(user.name, user.name, user.role, password, f"{user.name} chose a new password.")

    def _store(self, author: str, name: str, role: Role, password: str | None, summary: str) -> None:
        salt = secrets.token_bytes(16)
        row = name, role, salt, password and _stretch(password, salt)
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO accounts VALUES (?,?,?,?)", row)
            self._db.execute("DELETE FROM sessions WHERE name = ?", (name,))
            self._record.append(author, "account", None, summary, {})

    async def check(self, name: str, password: str, address: str) -> User | None:
        """Takes as long for an unknown name. Raises ThrottledError."""
        name, query = name.strip().lower()[:100], "SELECT * FROM accounts WHERE name = ?"
        attempt = self._count_attempt(name, address)
        before = self._db.execute(query, (name,)).fetchone()
        digest = await asyncio.to_thread(_stretch, password, before["salt"] if before else b"")
        row = self._db.execute(query, (name,)).fetchone()  # It may have been revoked meanwhile.
        if not (row and row["digest"] and secrets.compare_digest(digest, row["digest"])):
            return None
        self._failures.remove(attempt)
        return User(name, row["role"])

    def _count_attempt(self, name: str, address: str) -> tuple[float, dict[str, str]]:
        """It counts as failed until it succeeds, so that guessing in parallel gains nothing."""
        while self._failures and self._failures[0][0] < time.monotonic() - WINDOW_S:
            self._failures.popleft()
        keys = {"name at address": f"{name} {address}", "address": address, "name": name, "all": ""}
        counts = Counter(kind for _, earlier in self._failures for kind in keys if earlier[kind] == keys[kind])
        if any(counts[kind] >= limit for kind, limit in MAX_FAILURES.items()):
            raise ThrottledError
        self._failures.append((time.monotonic(), keys))
        return self._failures[-1]

    def open_session(self, name: str) -> str:
        """Returns the token, of which only a hash is kept."""
        token, newest = secrets.token_urlsafe(32), "SELECT digest FROM sessions WHERE name = ?1 ORDER BY until DESC"
        with self._db:
            self._db.execute("INSERT INTO sessions VALUES (?,?,?)", (_digest(token), name, time.time() + SESSION_S))
            self._db.execute(
                f"DELETE FROM sessions WHERE name = ?1 AND digest NOT IN ({newest} LIMIT ?2)", (name, MAX_SESSIONS)
            )
        return token

    def user_of(self, token: str) -> User | None:
        query = "SELECT name, role FROM sessions JOIN accounts USING (name) WHERE sessions.digest = ? AND until > ?"
        row = self._db.execute(query, (_digest(token), time.time())).fetchone()
        return User(*row) if row else None

    def close_session(self, token: str) -> None:
        with self._db:
            self._db.execute("DELETE FROM sessions WHERE digest = ?", (_digest(token),))

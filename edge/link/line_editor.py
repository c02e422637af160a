"""Turns the bytes of a serial port into lines, with the echo and editing that a plain terminal program lacks."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto

from edge.link.dispatcher import MAX_REQUEST_BYTES
from edge.link.echo import starred
from edge.text import printable

MAX_TYPED_BYTES = 4096
TOKEN = re.compile(rb"\x1b(?:\[[0-9;]{0,8}[@-~]|O[A-Z])|[^\x00-\x1f\x7f]+|.", re.DOTALL)
UNFINISHED_ESCAPE = re.compile(rb"\x1b(?:\[[0-9;]{0,8}|O)?\Z")
KEY_BEGINS = re.compile(rb"BEGIN [A-Z ]*PRIVATE KEY")
KEY_GOES_ON = re.compile(rb"\s*([A-Za-z0-9+/]{64,}\s*)?")
BACKSPACES = (b"\x08", b"\x7f")
CTRL_C, CTRL_U = b"\x03", b"\x15"


class Signal(Enum):
    CANCELLED = auto()
    TOO_LONG = auto()


class LineEditor:
    """A line that starts with `{` comes from a program, and is not echoed."""

    def __init__(self, write: Callable[[str], None], mask: Callable[[str], str] = starred) -> None:
        """`mask` turns the line so far into its echo."""
        self.hidden = False
        """Echo stars."""
        self.from_program = False
        """Whether the last line was JSON."""
        self._write, self._mask = write, mask
        self._line = bytearray()
        self._shown = ""
        self._held = b""
        self._after_return = self._overflowed = self._in_key = False

    def feed(self, data: bytes) -> Iterator[bytes | Signal]:
        data = self._held + data
        escape = UNFINISHED_ESCAPE.search(data)
        self._held = escape[0] if escape else b""
        for token in TOKEN.findall(data.removesuffix(self._held)):
            line_ends = token == b"\r" or (token == b"\n" and not self._after_return)
            self._after_return = token == b"\r"
            if line_ends or token == CTRL_C:
                yield self._finish(cancelled=not line_ends)
            else:
                self._edit(token)

    def redraw(self) -> None:
        """After other output has interrupted the line."""
        self._write(self._shown)

    def _is_json(self) -> bool:
        return not self.hidden and self._line[:16].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")

    def _edit(self, token: bytes) -> None:
        if token in BACKSPACES:
            while self._line and self._line.pop() & 0xC0 == 0x80:  # The rest of a UTF-8 character.
                pass
        elif token == CTRL_U:
            self._line.clear()
            self._overflowed = False
        elif token[0] >= 0x20 or token == b"\t":
            self._append(token.replace(b"\t", b" "))
        if not self._is_json():
            self._echo()

    def _append(self, text: bytes) -> None:
        self._line += text
        limit = MAX_REQUEST_BYTES if self._is_json() else MAX_TYPED_BYTES
        if len(self._line) > limit:
            del self._line[limit:]
            self._overflowed = True

    def _echo(self) -> None:
        text = printable(self._line.decode("utf-8-sig", errors="ignore"))
        shown = starred(text) if self.hidden or self._in_key else self._mask(text)
        kept = min(len(shown), len(self._shown))
        while shown[:kept] != self._shown[:kept]:
            kept -= 1
        self._write("\b \b" * (len(self._shown) - kept) + shown[kept:])
        self._shown = shown

    def _finish(self, cancelled: bool) -> bytes | Signal:
        self.from_program = self._is_json()
        line = Signal.CANCELLED if cancelled else Signal.TOO_LONG if self._overflowed else bytes(self._line)
        if not self.from_program:
            self._write("^C\r\n" if cancelled else "\r\n")
        # A private key may be pasted anywhere: with a certificate, or after the question for it has passed.
        expected = KEY_BEGINS.search(self._line) or (self._in_key and KEY_GOES_ON.fullmatch(self._line))
        self._in_key = bool(expected) and not (cancelled or self.from_program)
        self._line, self._shown, self._overflowed = bytearray(), "", False
        return line

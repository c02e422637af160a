"""The thread that keeps the serial port open, through unplugging and changes of config."""

import logging
import os
import select
import termios
import threading
from collections import deque

import serial

from edge.link.dispatcher import Dispatcher
from edge.link.echo import IsPublic
from edge.link.settings import SerialSettings
from edge.link.terminal import Terminal
from edge.link.words import IsText

POLL_S = 0.2
REOPEN_S = 1.0
WRITE_S = 2.0
WRITE_BYTES = 128
"""Little enough to leave within the time-out at the slowest speed."""
PORT_ERRORS = (OSError, ValueError, termios.error)

log = logging.getLogger(__name__)


def open_port(settings: SerialSettings, exclusive: bool | None = None) -> serial.Serial:
    """Raises one of PORT_ERRORS, with EWOULDBLOCK if it is wanted exclusively and another program has it so."""
    return serial.Serial(settings.port, settings.baud, timeout=POLL_S, exclusive=exclusive)


def send(port: serial.Serial, data: bytes) -> None:
    """Fails only if the port takes nothing. pyserial's own time-out also fails when this thread is held up."""
    rest = memoryview(data)
    while rest:
        if not select.select([], [port], [], WRITE_S)[1]:
            raise serial.SerialTimeoutException("Write timeout")
        rest = rest[os.write(port.fileno(), rest[:WRITE_BYTES]) :]


class SerialPort:
    def __init__(self) -> None:
        self.settings: SerialSettings | None = None
        """Assign to open, change or close the port."""
        self.fault: str | None = None
        self._news: deque[str] = deque(maxlen=8)
        self._unheard = False
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="serial", daemon=True)

    def start(self, dispatcher: Dispatcher, is_text: IsText, is_public: IsPublic) -> None:
        self._dispatcher, self._is_text, self._is_public = dispatcher, is_text, is_public
        self._thread.start()

    def notify(self, news: str) -> None:
        """For a person at the prompt, if there is one."""
        self._news.append(news)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(WRITE_S)

    def _run(self) -> None:
        while not self._closing.is_set():
            if settings := self.settings:
                self._attend(settings)
            else:
                self._closing.wait(POLL_S)

    def _attend(self, settings: SerialSettings) -> None:
        try:
            with open_port(settings) as port:
                self.fault = None
                self._serve(port, settings)
        except PORT_ERRORS as error:
            if not self.fault:
                log.warning("Serial port %s: %s. Trying again every second.", settings.port, error)
            self.fault = str(error)
            self._closing.wait(REOPEN_S)

    def _serve(self, port: serial.Serial, settings: SerialSettings) -> None:
        terminal = Terminal(self._dispatcher, self._is_text, self._is_public, lambda text: self._write(port, text))
        while self.settings == settings and not self._closing.is_set():
            if data := port.read(port.in_waiting or 1):
                self._unheard = False
                terminal.feed(data)
            while self._news:
                terminal.notify(self._news.popleft())

    def _write(self, port: serial.Serial, text: str) -> None:
        """Output that nobody reads is thrown away. A port that has gone fails at the next read instead."""
        try:
            if not self._unheard:
                send(port, text.encode())
        except OSError:
            self._unheard = True

"""`catwalk run`."""

import logging
import os
import signal
import sys
import threading
from pathlib import Path
from typing import NoReturn

import click

from edge.boards.profile import this_board
from edge.boards.supervisor import Supervisor
from edge.camera.source import find_camera, open_source
from edge.cli.output import print_messages
from edge.config.store import ConfigStore
from edge.device.device import Device
from edge.envelope import Message
from edge.install.defaults import follow_board
from edge.link.settings import SerialSettings

SWITCH_S = 0.001
"""How long another thread may keep the interpreter from the loop. The default, five times this, drops frames."""

log = logging.getLogger(__name__)


@click.command()
@click.option("--config", "path", type=click.Path(path_type=Path), metavar="FILE", help="The config file.")
@click.option(
    "--serial",
    metavar="PORT",
    help="The port for commands while the config names none. With it, a missing config file is a blank device.",
)
@click.option("--board", is_flag=True, help="Use the board's ports and picture size, and name a blank device.")
def command(path: Path | None, serial: str | None, board: bool) -> None:
    """Watch a camera, publish events and take commands, until stopped.

    Without a config it finds the webcam and watches a desk.
    """
    if (serial or board) and not path:
        raise click.UsageError("--serial and --board need --config, to name the file in which settings are kept.")
    store = ConfigStore(path, may_be_blank=bool(serial or board))
    if board:
        follow_board(store)
    ports = [serial] if serial else this_board().ports() if board else []
    config = store.current.config
    alone = not (config.mqtt or config.serial or serial or board)
    if not path:
        find_camera()
    elif alone:
        _check_recording(config.camera.source)
    sys.setswitchinterval(SWITCH_S)
    _serve(store, [SerialSettings(port=port) for port in ports], alone)


def _check_recording(source: object) -> None:
    """A camera may yet be plugged in. A bad file will not come right, when nobody can send a command."""
    if isinstance(source, Path) and not source.is_relative_to("/dev"):
        with open_source(source):
            pass


def _serve(store: ConfigStore, ports: list[SerialSettings], alone: bool) -> NoReturn:
    def show(message: Message) -> None:
        try:
            print_messages([message])
        except OSError:
            if alone:
                os.kill(os.getpid(), signal.SIGTERM)

    def fail(thread: threading.ExceptHookArgs) -> None:
        log.critical("A part of the device has failed.", exc_info=thread.exc_value)
        device.end("failure")

    def turned() -> bool:
        supervisor.turned()
        return bool(stopped)

    supervisor = Supervisor()
    stopped: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, frame: stopped.append(number))
    device = Device(store, show, ports[0] if ports else None, gadget=ports[1] if ports[1:] else None)
    threading.excepthook = fail
    ending = device.run(until=turned)
    if ending in ("restart", "reset") and not stopped:
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    # Everything is flushed. An ordinary exit would wait for, or trip over, a thread that hangs in a driver or a pipe.
    os._exit(ending == "failure")

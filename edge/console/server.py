"""Serves the console until it is told to stop."""

import asyncio
import fcntl
import os
import secrets
import signal
import ssl
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import click
from aiohttp import web
from yarl import URL

from edge.console.guard import LOGIN, ROOM, add_headers, guard
from edge.console.links import Link
from edge.console.record import CONSOLE
from edge.console.room import Room
from edge.console.routes import incidents, live, metrics, people, tables
from edge.console.routes.people import DEMO_KEY, FIRST_ACCOUNT, FIRST_PASSWORD_FILE
from edge.errors import InputError
from edge.link.settings import is_loopback
from edge.storage import write_atomically


class Door(NamedTuple):
    """Where the console listens. Port 0 is any free one."""

    host: str = "127.0.0.1"
    port: int = 0
    certificate: Path | None = None
    key: Path | None = None

    def tls(self) -> ssl.SSLContext | None:
        if not self.certificate:
            if self.key or not is_loopback(self.host):
                raise InputError("Beyond this machine the console needs TLS. Give --tls-certificate and --tls-key.")
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key, password="")
        except OSError:
            raise InputError("--tls-certificate and --tls-key are not a certificate and its unencrypted key.") from None
        return context


def make_app(room: Room) -> web.Application:
    app = web.Application(middlewares=[guard])
    app[ROOM] = room
    app.on_response_prepare.append(add_headers)
    for module in (people, live, incidents, tables, metrics):
        app.add_routes(module.routes)
    return app


def serve(folder: Path, link: Callable[[], Link], door: Door, *, demo: bool = False, reset_admin: bool = False) -> None:
    """`link` is called once the folder is known to be ours alone."""
    tls = door.tls()
    with _sole_use(folder), closing(Room(folder, link())) as room:
        app = make_app(room)
        if demo:
            room.accounts.grant(CONSOLE, FIRST_ACCOUNT, "admin")
            app[DEMO_KEY] = secrets.token_urlsafe(16)
        elif reset_admin or not room.accounts.listing():
            _give_first_password(room)
        asyncio.run(_serve(app, door, tls))


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context((folder / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another console is using {folder}.") from None
        except OSError as error:
            raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
        yield


def _give_first_password(room: Room) -> None:
    """It is shown only on a terminal, because anything else may be a log."""
    password, path = room.accounts.grant(CONSOLE, FIRST_ACCOUNT, "admin"), room.folder / FIRST_PASSWORD_FILE
    write_atomically(path, f"{password}\n".encode())
    shown = f"{password}, which is also " if sys.stderr.isatty() else ""
    click.echo(f"Log in as {FIRST_ACCOUNT} with the password {shown}in {path} until you change it.", err=True)


async def _serve(app: web.Application, door: Door, tls: ssl.SSLContext | None) -> None:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, door.host, door.port, ssl_context=tls).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(f"Cannot listen on {door.host}, port {door.port}: {cause}.") from None
    running = asyncio.create_task(app[ROOM].run())
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, running.cancel)
    address = URL.build(scheme="https" if tls else "http", host=door.host, port=runner.addresses[0][1], path="/")
    link = address.with_path(LOGIN).with_query(key=app[DEMO_KEY]) if DEMO_KEY in app else address
    click.echo(f"The console is at {link}", err=True)
    try:
        await running
    except* asyncio.CancelledError:
        pass
    except* InputError as errors:
        raise errors.exceptions[0] from None
    finally:
        app[ROOM].feed.close()
        await runner.cleanup()

"""Commands to many devices at once, over one link."""

import asyncio
import secrets

from pydantic_core import from_json

from edge.console.links import Link
from edge.errors import InputError
from edge.link.commands import Command
from edge.link.connection import LinkDownError
from edge.link.dispatcher import Reply

PATIENCE_S = 10.0


class Switchboard:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._waiting: dict[tuple[str, str], asyncio.Future[Reply]] = {}

    async def ask(self, device: str, command: Command) -> Reply:
        """Raises InputError when the device refuses, and LinkDownError when it cannot be reached."""
        key = device, secrets.token_hex(8)
        self._waiting[key] = answer = asyncio.Future[Reply]()
        try:
            self._link.send(device, command.model_copy(update={"id": key[1]}).model_dump_json().encode())
            reply = await asyncio.wait_for(answer, PATIENCE_S)
        except TimeoutError:
            raise LinkDownError(f"no reply from {device} in {PATIENCE_S:g} s") from None
        finally:
            del self._waiting[key]
        if not reply.get("ok"):
            raise InputError(str(reply.get("error")))
        return reply

    def tell(self, device: str, command: Command) -> None:
        """For a command whose reply does not matter. Raises LinkDownError."""
        self._link.send(device, command.model_dump_json().encode())

    def hear(self, device: str, payload: bytes) -> None:
        """Replies to other people's commands pass by. Raises ValueError."""
        reply = from_json(payload, allow_inf_nan=False)
        answer = self._waiting.get((device, str(reply.get("id")))) if isinstance(reply, dict) else None
        if answer and not answer.done():
            answer.set_result(reply)

    def hang_up(self) -> None:
        """The link has dropped, and with it the replies."""
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(LinkDownError("the connection to the broker ended"))

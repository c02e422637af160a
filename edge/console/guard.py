"""What stands before every route: the login, roles, and refusal of other sites' requests."""

import base64
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from edge.console.accounts import WINDOW_S, Role, ThrottledError, User
from edge.console.room import Room
from edge.errors import InputError
from edge.link.connection import LinkDownError
from edge.link.settings import is_loopback
from edge.mistakes import mistakes

ROOM = web.AppKey("room", Room)
LOGIN = "/login"
THROTTLED = f"Too many failed logins. Wait {WINDOW_S // 60} minutes."
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
ROLES_NEEDED: dict[Handler, Role] = {}
Model = TypeVar("Model", bound=BaseModel)


def needs(role: Role) -> Callable[[Handler], Handler]:
    """Without it, a viewer may read a route, and only an admin may write to it."""

    def mark(handler: Handler) -> Handler:
        ROLES_NEEDED[handler] = role
        return handler

    return mark


def answer(content: object, status: int = 200) -> web.Response:
    return web.Response(body=to_json(content), status=status, content_type="application/json")


def refusal(status: int, why: str) -> web.Response:
    return answer({"error": why}, status)


async def given(request: web.Request, model: type[Model]) -> Model:
    """The query, or else the JSON body. Raises InputError."""
    try:
        if request.method in ("GET", "HEAD", "DELETE"):
            return model.model_validate({name: value for name, value in request.query.items() if value})
        return model.model_validate_json(await request.read())
    except ValidationError as error:
        raise InputError("\n".join(map(str, mistakes(error, model)))) from None


def cookie_name(request: web.Request) -> str:
    """Browsers share cookies among the ports of a host, so each console has a name of its own."""
    return f"{'__Host-' if request.secure else ''}catwalk-{request.url.port}"


def token_of(request: web.Request) -> str:
    return request.cookies.get(cookie_name(request), "")


def user_of(request: web.Request) -> User:
    """Asks afresh each time, so that revoking an account also ends what it has under way."""
    if not (user := request.app[ROOM].accounts.user_of(token_of(request))):
        raise web.HTTPUnauthorized
    return user


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    response.headers["Server"] = "catwalk"


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        if not _is_our_own(request):
            return refusal(403, "The request came from another site.")
        return (None if request.path == LOGIN else await _bar(request)) or await handler(request)
    except ThrottledError:
        return refusal(429, THROTTLED)
    except InputError as error:
        return refusal(400, str(error))
    except LinkDownError as error:
        return refusal(504, f"The device cannot be reached: {error}.")


def _is_our_own(request: web.Request) -> bool:
    """Without TLS the name must be loopback's too, or another site could point its own name at this machine."""
    try:
        if not (request.secure or is_loopback(request.url.host or "")):
            return False
    except ValueError:
        return False
    if request.method in ("GET", "HEAD") and not request.path.startswith("/api/"):
        return True
    own = f"{request.scheme}://{request.host}"
    site, origin = request.headers.get("Sec-Fetch-Site", "none"), request.headers.get("Origin", own)
    return site in ("same-origin", "none") and origin == own


async def _bar(request: web.Request) -> web.Response | None:
    user = request.app[ROOM].accounts.user_of(token_of(request)) or await _scraper(request)
    if not user and request.path == "/":
        raise web.HTTPSeeOther(LOGIN)
    if not user:
        return refusal(401, "Log in first.")
    role = ROLES_NEEDED.get(request.match_info.handler, "viewer" if request.method in ("GET", "HEAD") else "admin")
    return None if user.may(role) else refusal(403, f"This needs the {role} role.")


async def _scraper(request: web.Request) -> User | None:
    """Prometheus has no cookies, and sends a name and password each time."""
    scheme, _, login = request.headers.get("Authorization", "").partition(" ")
    if request.path == "/metrics" and scheme.lower() == "basic":
        with suppress(ValueError):
            name, password = base64.b64decode(login).decode().split(":", 1)
            return await request.app[ROOM].accounts.check(name, password, request.remote or "")
    return None

"""Logging in and out, and accounts."""

import secrets
from string import Template

from aiohttp import web
from pydantic import BaseModel

from edge.console.accounts import SESSION_S, Role, ThrottledError
from edge.console.guard import (
    LOGIN,
    POLICY,
    ROOM,
    THROTTLED,
    answer,
    cookie_name,
    given,
    needs,
    token_of,
    user_of,
)
from edge.console.routes import STATIC
from edge.errors import InputError

FIRST_ACCOUNT = "admin"
FIRST_PASSWORD_FILE = "first-password"
DEMO_KEY = web.AppKey("demo_key", str)
"""Only the demo has one. It logs in as the first account."""

routes = web.RouteTableDef()


class Grant(BaseModel):
    name: str
    role: Role


class NewPassword(BaseModel):
    old: str
    new: str


def _login_page(problem: str = "", status: int = 200) -> web.Response:
    """It carries its own style, since nothing else answers before the login."""
    nonce, style = secrets.token_urlsafe(16), (STATIC / "base.css").read_text()
    page = Template((STATIC / "login.html").read_text()).substitute(nonce=nonce, style=style, problem=problem)
    headers = {"Content-Security-Policy": f"{POLICY}; style-src 'nonce-{nonce}'"}
    return web.Response(text=page, status=status, content_type="text/html", headers=headers)


def _admitted(request: web.Request, name: str, response: web.Response) -> web.Response:
    token = request.app[ROOM].accounts.open_session(name)
    response.set_cookie(
        cookie_name(request), token, max_age=SESSION_S, httponly=True, samesite="Strict", secure=request.secure
    )
    return response


def _go_home() -> web.Response:
    return web.Response(status=303, headers={"Location": "/"})


@routes.get(LOGIN)
async def show_login(request: web.Request) -> web.Response:
    key, offered = request.app.get(DEMO_KEY), request.query.get("key", "")
    if key and offered.isascii() and secrets.compare_digest(key, offered):
        return _admitted(request, FIRST_ACCOUNT, _go_home())
    return _login_page()


@routes.post(LOGIN)
async def log_in(request: web.Request) -> web.Response:
    try:
        form = await request.post()
        name, password = str(form.get("name", "")), str(form.get("password", ""))
        user = await request.app[ROOM].accounts.check(name, password, request.remote or "")
    except ThrottledError:
        return _login_page(THROTTLED, 429)
    except (ValueError, LookupError):
        return _login_page("The form could not be read.", 400)
    return _admitted(request, user.name, _go_home()) if user else _login_page("Wrong name or password.", 401)


@routes.delete("/api/session")
@needs("viewer")
async def log_out(request: web.Request) -> web.Response:
    request.app[ROOM].accounts.close_session(token_of(request))
    return answer({})


@routes.put("/api/password")
@needs("viewer")
async def change_password(request: web.Request) -> web.Response:
    room, change = request.app[ROOM], await given(request, NewPassword)
    if not (user := await room.accounts.check(user_of(request).name, change.old, request.remote or "")):
        raise InputError("The present password is wrong.")
    room.accounts.set_password(user, change.new)
    if user.name == FIRST_ACCOUNT:
        (room.folder / FIRST_PASSWORD_FILE).unlink(missing_ok=True)
    return _admitted(request, user.name, answer({}))


@routes.get("/api/accounts")
@needs("admin")
async def list_accounts(request: web.Request) -> web.Response:
    return answer(request.app[ROOM].accounts.listing())


@routes.post("/api/accounts")
async def grant(request: web.Request) -> web.Response:
    wanted = await given(request, Grant)
    name = _someone_else(request, wanted.name)
    return answer(
        {"name": name, "password": request.app[ROOM].accounts.grant(user_of(request).name, name, wanted.role)}
    )


@routes.delete("/api/accounts/{name}")
async def revoke(request: web.Request) -> web.Response:
    request.app[ROOM].accounts.revoke(user_of(request).name, _someone_else(request, request.match_info["name"]))
    return answer({})


def _someone_else(request: web.Request, typed: str) -> str:
    """This also keeps the last admin in place."""
    if (name := typed.strip().lower()) == user_of(request).name:
        raise InputError("Your own account can be changed only by another admin.")
    return name

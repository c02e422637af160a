"""A console process that watches a video file as its own camera."""

import base64
import json
import re
import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from benchmarks._rig.broker import free_port, issue
from benchmarks._rig.console import Client, ConsoleProcess
from benchmarks._rig.process import ROOT, small_film
from benchmarks._rig.waiting import until
from edge.cli import main
from edge.console.server import make_app

SQUARE = [[0.1, 0.1], [0.4, 0.1], [0.4, 0.4], [0.1, 0.4]]
PARAMETERS = {"number": "1", "device": "camera", "name": "clip.mp4"}


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    console = ConsoleProcess(folder / "console", "--camera", small_film(folder / "film.mp4", 60))
    yield console
    assert console.stop() == 0
    assert "Traceback" not in console.log


@pytest.fixture(scope="module")
def admin(console):
    return console.admin()


@pytest.fixture
def routes(room):
    def path(route):
        filled = re.sub(r"\{(\w+)\}", lambda name: PARAMETERS[name[1]], route.resource.canonical)
        return f"{filled}/main.js" if filled == "/static" else filled

    return [(route.method, path(route)) for route in make_app(room).router.routes() if path(route) != "/login"]


def account(console, admin, name, role):
    client, password = Client(console.url), admin.api("accounts", "POST", name=name, role=role)["password"]
    assert client.log_in(f" {name.upper()}", password).status == 303
    return client, password


def test_no_route_but_the_login_answers_without_one(console, routes):
    stranger = Client(console.url)
    assert len(routes) > 30
    for method, path in [*routes, ("GET", "/nothing"), ("GET", "/login/../api/audit")]:
        response = stranger.request(method, path)
        assert (response.status, response.getheader("Location")) == ((303, "/login") if path == "/" else (401, None))
    assert [stranger.request("GET", path).status for path in ("/login", "/login?key=", "/login?key=guess")] == [200] * 3
    assert not stranger.cookie


@pytest.mark.parametrize(
    ("role", "writes"),
    [
        ("viewer", set()),
        ("operator", {"/api/incidents/1/verdict", "/api/snoozes", "/api/snoozes/1"}),
    ],
)
def test_roles(console, admin, routes, role, writes):
    client, _ = account(console, admin, role, role)
    tried = [(method, path) for method, path in routes if method not in ("GET", "HEAD") and path != "/api/session"]
    allowed = {path for method, path in tried if client.request(method, path, "{}").status != 403}
    assert allowed == {"/api/password", "/api/felts", *writes}
    assert client.request("GET", "/api/accounts").status == 403
    assert (client.request("GET", "/api/tables/camera/snapshot").status == 403) == (role == "viewer")


def test_revoking_ends_the_session_the_feed_and_the_password(console, admin):
    client, password = account(console, admin, "leaver", "operator")
    feed = client.feed()
    assert next(feed)[0] == "hello"
    admin.api("accounts/leaver", "DELETE")
    assert len(list(feed)) < 100
    assert client.request("GET", "/api/incidents").status == client.log_in("leaver", password).status == 401
    assert admin.request("DELETE", "/api/accounts/admin").status == 400
    assert admin.api("audit")[0]["summary"] == "leaver was revoked."


def test_a_new_password_ends_other_sessions_and_logging_out_ends_ones_own(console, admin):
    (client, password), other = account(console, admin, "careful", "viewer"), Client(console.url)
    other.log_in("careful", password)
    client.api("password", "PUT", old=password, new="a much better pässword")
    assert [one.request("GET", "/api/audit").status for one in (client, other)] == [200, 401]
    client.api("session", "DELETE")
    assert client.request("GET", "/api/audit").status == 401
    assert other.log_in("careful", "a much better pässword").status == 303


def test_guessing_is_throttled(console, admin):
    _, password = account(console, admin, "guessed", "viewer")
    statuses = [Client(console.url).log_in("guessed", guess).status for guess in [*"12345", password]]
    assert statuses == [401] * 5 + [429]


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://127.0.0.1:1"}, {"Sec-Fetch-Site": "same-site"}, {"Host": "rebound.example"}]
)
def test_another_site_cannot_use_the_login(admin, headers):
    snooze = json.dumps({"rule": "late_bet", "minutes": 5})
    for path in ("/api/snoozes", "/login"):
        assert admin.request("POST", path, snooze, headers).status == 403
    assert next(admin.feed())[1]["snoozes"] == []


def test_secrets_stay_private(console):
    response = Client(console.url).log_in("admin", console.password)
    assert {"HttpOnly", "SameSite=Strict"} <= set(response.getheader("Set-Cookie").split("; "))
    assert console.password not in console.log
    assert not any((console.folder / name).stat().st_mode & 0o77 for name in (".", "first-password", "console.db"))


def test_prometheus_logs_in_with_an_account(console):
    basic = {"Authorization": f"Basic {base64.b64encode(f'admin:{console.password}'.encode()).decode()}"}
    text = Client(console.url).request("GET", "/metrics", headers=basic).read().decode()
    families = {family.name: family.samples for family in text_string_to_metric_families(text)}
    assert [(one.labels, one.value) for one in families["catwalk_table_up"]] == [({"table": "camera"}, 1)]
    assert Client(console.url).request("GET", "/api/audit", headers=basic).status == 401


def test_ones_own_camera_gives_pictures_and_keeps_its_zones(console, admin):
    until(lambda: admin.request("GET", "/api/tables/camera/snapshot").status == 200, "a picture")
    snapshot = admin.api("tables/camera/snapshot")
    assert base64.b64decode(snapshot["data"]).startswith(b"\xff\xd8")
    assert snapshot["seen"].keys() == {"hands", "cards", "chips"}
    zones = [{"role": "keyboard", "polygon": SQUARE}]
    assert admin.api("tables/camera/scene", "PUT", domain="desk", rules={}, zones=zones)["outcome"] == "applied"
    assert tomllib.loads((console.folder / "table.toml").read_text())["scene"]["zones"] == zones


def test_a_problem_names_its_zones(admin):
    zones = [{"role": role, "polygon": SQUARE} for role in ("dealer", "dealer_cards", "tray", "tray")]
    zones.append({"role": "bet", "seat": 2, "polygon": SQUARE})
    assert admin.api("drafts/check", "POST", domain="blackjack", rules={}, zones=zones) == [
        {"text": "seat 2 has no 'cards' zone", "zones": [4]},
        {"text": "there are 2 'tray' zones; draw one", "zones": [2, 3]},
    ]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "Give --broker URL, or --camera"),
        (["--camera", "absent.mp4"], "Cannot open absent.mp4"),
        (["--broker", "http://127.0.0.1"], "should look like"),
        (["--broker", "mqtt://127.0.0.1:{port}", "--host", "0.0.0.0"], "needs TLS"),
        (["--broker", "mqtt://127.0.0.1:{port}", "--state", "{used}"], "Another console"),
    ],
)
def test_bad_options(console, tmp_path, options, complaint):
    options = [option.format(port=free_port(), used=console.folder) for option in options]
    state = [] if "--state" in options else ["--state", str(tmp_path)]
    result = CliRunner().invoke(main, ["console", *state, *options])
    assert result.exit_code == 2
    assert complaint in result.stderr


def test_tls(tmp_path):
    issue(tmp_path, "ca", signer=None)
    issue(tmp_path, "web")
    tls = "--tls-certificate", tmp_path / "web.pem", "--tls-key", tmp_path / "web.key"
    console = ConsoleProcess(tmp_path / "console", "--camera", small_film(tmp_path / "film.mp4", 1), *tls)
    try:
        cookie = Client(console.url, tmp_path / "ca.pem").log_in("admin", console.password).getheader("Set-Cookie")
    finally:
        console.stop()
    assert cookie.startswith("__Host-")
    assert "Secure" in cookie


def test_the_demo_prints_a_link_that_logs_in():
    command = [sys.executable, "-m", "edge.cli", "demo", "--console", "--rounds", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, cwd=ROOT) as demo:
        try:
            url, path = next(
                found for line in demo.stderr if (found := re.search(r"(http://[^/]+)(\S+)", line))
            ).groups()
            client = Client(url)
            assert client.request("GET", "/login?key=guess").status == 200
            assert client.request("GET", path).status == 303
            until(
                lambda: client.api("felts", "POST", backdrops={"table-1": 0})["table-1"].get("backdrop"),
                "zones",
                pause=0.2,
            )
        finally:
            demo.terminate()
    assert demo.returncode == 0

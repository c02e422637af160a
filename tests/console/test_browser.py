"""Chromium, mosquitto, a console process and a device process."""

import json
import shutil
import signal
import tomllib

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks._rig.broker import DEVICE, Listener
from benchmarks._rig.console import ConsoleProcess
from benchmarks._rig.process import small_film
from benchmarks._rig.site import NOISY, Site
from benchmarks._rig.waiting import until
from edge.simulator.desk import Desk
from edge.simulator.saving import save_film

MARKUP = '<img src=x onerror="document.title=1">'
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path, tmp_path / "film.mp4")
    site.configure()
    yield site
    site.close()


@pytest.fixture
def console(site):
    console = ConsoleProcess.at(site.broker, site.folder / "console")
    yield console
    console.stop()
    assert "Traceback" not in console.log


@pytest.fixture
def page(browser, console):
    """Logged in. It must end with no script error, and no request to anywhere else."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.set_default_timeout(60_000)
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith((console.url, "data:")) or faults.append(request.url))
    page.goto(console.url)
    expect(page).to_have_url(f"{console.url}/login")
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill(console.password)
    page.keyboard.press("Enter")
    expect(page.get_by_text("No table has called in yet.")).to_be_visible()
    yield page
    page.close()
    assert not faults


def alerts(console):
    return [incident for incident in console.admin().api("incidents") if incident["kind"] == "alert"]


def test_an_alert_appears_its_clip_plays_and_the_verdict_survives_a_restart(site, console, page):
    small_film(site.film, 60)
    page.evaluate("() => { OscillatorNode.prototype.start = () => (window.chimed = true); }")
    page.evaluate("() => { OscillatorNode.prototype.stop = () => {}; }")
    page.keyboard.press("j")
    site.launch(NOISY, EVENTS=1)
    expect(page.locator(".why")).to_have_text("The player at seat 3 touched a locked bet.")
    expect(page.locator(f"[data-table={DEVICE}] .count")).to_have_text("1")
    until(
        lambda: page.locator("video").evaluate("clip => clip.videoWidth && clip.currentTime > 0.2"),
        "the clip",
        pause=0.2,
    )
    until(lambda: page.locator("figure img").evaluate_all("all => all.every(one => one.naturalWidth)"), "pictures")
    assert page.evaluate("window.chimed")

    page.keyboard.press("d")
    page.keyboard.type(MARKUP + "\n")
    expect(page.get_by_text("Nothing needs attention.")).to_be_visible()
    console.stop(signal.SIGKILL)
    expect(page.locator("#banner")).to_contain_text("connection to the console is lost")
    console.start()
    expect(page.locator("#banner")).to_be_hidden()

    page.keyboard.press("3")
    expect(page.locator("tbody tr")).to_contain_text([f"dismissedadmin {MARKUP}"])
    page.get_by_role("link", name="Report").click()
    expect(page.locator(".report")).to_contain_text("The chain is intact")
    expect(page.locator("article")).to_contain_text(["Dismissed by admin"])
    page.keyboard.press("4")
    expect(page.get_by_text("By table and hour")).to_be_visible()


def test_missed_alerts_are_fetched_and_altered_evidence_is_refused(site, console, page):
    small_film(site.film, 60)
    console.stop()
    device = site.launch(NOISY, EVENTS=2, ALERT_EVERY=1)
    until(lambda: len(site.listener.of_type("evidence")) == 2, "the device to deliver to the broker")
    first, second = (f"{alert['boot']}-{alert['seq']}" for alert in device.of_type("alert"))
    picture = site.folder / "state" / "evidence" / first / "after.jpg"
    picture.write_bytes(picture.read_bytes()[::-1])
    console.start()
    expect(page.locator(".queue li")).to_have_count(2)
    client = console.admin()
    until(lambda: all(one["recording"] for one in client.api("incidents")), "the evidence", pause=0.2)
    sound, altered = alerts(console)
    assert altered["recording"]["summary"] == "No copy was made. after.jpg does not match its hash."
    copy = console.folder / sound["recording"]["details"]["folder"] / "clip.mp4"
    assert copy.read_bytes() == (site.folder / "state" / "evidence" / second / "clip.mp4").read_bytes()
    copy.write_bytes(b"another clip")
    assert client.api(f"incidents/{sound['n']}")["altered"] == ["clip.mp4"]

    site.broker.send(signal.SIGSTOP)
    expect(page.locator("#banner")).to_contain_text("No feed from the tables")
    site.broker.stop(signal.SIGKILL)
    site.broker.start()
    expect(page.locator("#banner")).to_be_hidden()
    assert len(alerts(console)) == 2


def test_a_devices_text_stays_text_and_a_snooze_is_audited(site, console, page):
    until(lambda: "Connected" in console.log, "the console to connect")
    device = Listener(site.broker, DEVICE)
    alert = {"v": 1, "type": "alert", "boot": "b", "seq": 1, "t": 5, "at": 4, "rule": MARKUP, "why": MARKUP}
    alert["timeline"] = [{"at": 1, "seat": 1, "kind": MARKUP}, {"at": 2, "seat": None, "kind": "card", "rank": MARKUP}]
    device.client.publish(f"catwalk/{DEVICE}/event/alert", json.dumps(alert), qos=1).wait_for_publish()
    device.close()
    expect(page.locator(".why")).to_have_text(MARKUP)
    expect(page.locator(".timeline")).to_contain_text("Left the rules here")
    expect(page.locator("main img")).to_have_count(0)
    page.keyboard.press("s")
    page.keyboard.type("training\n")
    expect(page.locator(".snoozed")).to_contain_text(f"{MARKUP} at {DEVICE}")
    assert console.admin().api("audit")[0]["summary"].endswith("for 15 min. training")


def test_a_zone_drawn_in_the_page_changes_what_the_device_reports(site, console, page):
    desk = Desk(1, surface="walnut", fps=10)
    for _ in range(12):
        desk.wait(2)
        desk.rest((0.5, 0.5), 1.5)
    save_film(site.folder / "desk", desk.frames(), desk.truth()).rename(site.film)
    device = site.launch()
    page.locator(".tile").click()
    page.get_by_role("link", name="Set up").click()
    expect(page.locator(".editor image[href]")).to_be_visible()
    page.get_by_role("button", name="Draw a zone").click()
    page.keyboard.type("doorbell\n")
    expect(page.locator(".editor.drawing")).to_be_visible()
    box, corners = page.locator(".editor image").bounding_box(), [[0.35, 0.3], [0.65, 0.3], [0.65, 0.7], [0.35, 0.7]]
    for x, y in [*corners, corners[0]]:
        page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])
    page.get_by_role("button", name="Send to the device").click()
    until(lambda: [event for event in device.of_type("contact") if event["object"] == "doorbell"], "a contact")
    (zone,) = tomllib.loads(site.config.read_text())["scene"]["zones"]
    assert zone["polygon"] == [pytest.approx(corner, abs=0.005) for corner in corners]

    page.get_by_label("What the camera watches").select_option("blackjack")
    expect(page.locator(".zones .problem")).to_contain_text("not a blackjack role")
    expect(page.get_by_role("button", name="Send to the device")).to_be_disabled()
    page.get_by_role("button", name="Place a layout").click()
    page.get_by_label("Seats").select_option("5")
    page.get_by_label("Dealer hits soft 17").select_option(label="Yes")
    box = page.locator(".editor image").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.55 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.up()
    page.get_by_role("button", name="Send to the device").click()
    expect(page.get_by_text("As on the device")).to_be_visible()
    scene = tomllib.loads(site.config.read_text())["scene"]
    assert (scene["domain"], scene["rules"], len(scene["zones"])) == ("blackjack", {"dealer_hits_soft_17": True}, 17)
    (middle,) = [zone["polygon"] for zone in scene["zones"] if (zone["role"], zone.get("seat")) == ("bet", 3)]
    assert sum(x for x, _ in middle) / len(middle) == pytest.approx(0.55, abs=0.005)

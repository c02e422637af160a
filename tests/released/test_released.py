"""What users stored with a release opens whole in every later one."""

import asyncio
import hashlib
import json
import re
import shutil
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks._faults.damage import DAMAGES
from benchmarks._rig.process import small_film
from benchmarks._rig.site import Site
from benchmarks._rig.waiting import until
from edge.camera.view import View
from edge.config.load import load_config
from edge.console.room import Room
from edge.errors import InputError
from edge.knowledge import Knowledge
from tests.cli.running import catwalk
from tests.console.conftest import Unplugged

RELEASED = Path(__file__).with_name("0.1.0")
DELIVERED, WAITING = "1f0e9f1d1c66", "092d752fcfa3"
MODELS = {"actions.json", "activities.json", "blackjack.grammar", "classes.toml"}
MODELS |= {"desk.json", "plan.toml", "shapes.json", "skin.json"}


@pytest.fixture
def copy(tmp_path):
    """Even reading an SQLite file can change it."""
    return shutil.copytree(RELEASED, tmp_path / "released")


def written(copy, name):
    return json.loads((copy / "device" / "kept" / name).read_bytes())


def test_the_config(copy):
    config = load_config(copy / "device" / "table.toml")
    assert (config.device.id, config.device.state_dir.name, config.outbox.quota_mb) == ("table-07", "kept", 32)
    assert config.mqtt.password.get_secret_value() == "only-for-this-fixture"
    assert (config.scene.domain, [zone.role for zone in config.scene.zones]) == ("desk", ["button"])


def test_every_model(copy):
    models = Knowledge.load(copy / "device" / "kept" / "models").models
    assert set(models) == MODELS
    for name in ("actions.json", "shapes.json", "desk.json"):
        assert written(copy, f"models/{name}").items() <= models[name].model_dump(mode="json").items()
    assert json.loads(models["activities.json"].dump())["mrf"] == written(copy, "models/activities.json")["mrf"]
    assert list(models["activities.json"].names.activities) == ["polishing"]
    assert models["skin.json"].sum() == sum(written(copy, "models/skin.json")["counts"].values()) > 0
    assert models["classes.toml"].lineage("ledger")[:2] == ("ledger", "document")
    assert [step.colour for step in models["plan.toml"].steps] == ["green", "yellow"]
    weights = [rule.weight for rule in models["blackjack.grammar"].rules if rule.name == "Play"]
    assert weights == [52.21, 8.395, 6.579, 0.075, 2.882, 1.816, 25.92, 0.025]


def test_a_device_delivers_what_waited_and_keeps_the_rest(copy):
    folder = copy / "device"
    with closing(sqlite3.connect(shutil.copy(folder / "kept" / "outbox.db", copy))) as outbox:
        waiting = [json.loads(row[0]) for row in outbox.execute("SELECT payload FROM events WHERE boot = ?", [WAITING])]
    view = View.parse((folder / "kept" / "view.json").read_bytes())
    with closing(Site(folder, small_film(folder / "film.mp4", 1))) as site:
        site.config.write_text(re.sub(r"(?s)\[mqtt\].*?\n\n", site.broker.section(), site.config.read_text()))
        device = site.launch()
        until(lambda: any(beat["health"] == "ended" for beat in site.listener.of_type("heartbeat")), "the film's end")
        status, alerts, evidence = (site.listener.ask(command) for command in ("status", "resend", "evidence"))
        assert device.stop() == 0
    assert site.listener.events[:16] == waiting
    assert [alert["boot"] for alert in alerts["alerts"]] == [DELIVERED, WAITING]
    assert (status["config"]["mode"], status["dropped"]) == ("normal", 0)
    assert set(status["warnings"]) <= {"board"}
    assert {name for name, whose in status["models"].items() if whose == "own"} == MODELS
    assert [(item["id"], item["copied"]) for item in evidence["evidence"]] == [
        (f"{WAITING}-15", False),
        (f"{DELIVERED}-15", True),
    ]
    for item in evidence["evidence"]:
        files = (folder / "kept" / "evidence" / item["id"] / file["name"] for file in item["files"])
        assert [hashlib.sha256(file.read_bytes()).hexdigest() for file in files] == [f["sha256"] for f in item["files"]]
    assert View.parse((folder / "kept" / "view.json").read_bytes()) == view
    assert written(copy, "models/desk.json")["found"] >= 2
    assert not list(folder.rglob("*.damaged*"))


def test_the_consoles_record_evidence_and_accounts(copy):
    with closing(Room(copy / "console", Unplugged())) as room:
        assert asyncio.run(room.record.verify())["broken"] is None
        assert room.record.of_incident(2)[-1]["hash"].startswith("045820597482c817")
        incident = room.incidents.brief(2)
        assert (incident["state"], incident["decision"]["summary"]) == ("confirmed", "The block was left out")
        assert len(incident["recording"]["details"]["files"]) == 3
        assert room.vault.altered(2, incident["recording"]) == []
        assert asyncio.run(room.accounts.check("operator", "only-for-this-fixture", "")).role == "operator"


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_record_is_never_replaced_by_a_new_one(copy, damage):
    DAMAGES[damage](copy / "console" / "console.db")
    with pytest.raises(InputError, match=r"console\.db"):
        Room(copy / "console", Unplugged())


def test_a_site_keeps_its_accounts_and_set_ups(copy, monkeypatch):
    monkeypatch.chdir(copy)
    stored = json.loads(Path("site/site.json").read_bytes())
    Path("tables.csv").write_text("id\ntable-07\npit.2\n")
    assert catwalk("enrol", "tables.csv").exit_code == 0
    for role, password in stored["accounts"].items():
        assert Path(f"site/{role}.password").read_text().strip() == password
    for name, table in stored["tables"].items():
        assert tomllib.loads(Path(f"site/cards/{name}/catwalk.toml").read_text()) == tomllib.loads(table["config"])
    assert "192.0.2.7/24" in Path("site/cards/table-07/network.toml").read_text()

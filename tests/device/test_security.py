import json
import signal
import time

import pytest

from benchmarks._rig.broker import DEVICE, Listener, issue, password_of
from benchmarks._rig.waiting import until
from edge.errors import InputError
from edge.link import time_floor
from edge.link.connection import Broker, Connection, LinkDownError
from edge.link.settings import MqttSettings
from edge.link.time_floor import TimeFloor
from edge.link.tls import expiry

YEAR_S = 365 * 86_400


def connect(broker, user=DEVICE, floor=None, name=None, **changes):
    values = {"url": broker.url, "username": user, "password": user and password_of(user), "ca": "ca.pem"}
    settings = MqttSettings(**values | changes)
    return Connection(Broker.of(settings, name or user or "nobody", broker.certs, floor))


def allowed(connection, topic):
    connection.publish(topic, b'{"type": "test", "id": null}')
    return not until(lambda: connection.pump(0.05) or connection.acks, "the acknowledgement").pop()[1].is_failure


def test_the_shipped_broker_refuses_strangers(broker):
    for login in ({"user": None}, {"password": "guess"}):
        with pytest.raises(LinkDownError, match="refused the login"):
            connect(broker, **login)


def test_the_wrong_port_is_named_as_the_likely_cause(broker):
    for scheme, port in (("mqtt", broker.port), ("mqtts", broker.certificate_port)):
        with pytest.raises(LinkDownError, match="hung up at once"):
            connect(broker, url=f"{scheme}://127.0.0.1:{port}", ca="ca.pem" if scheme == "mqtts" else None)


def test_the_shipped_roles(broker):
    topics = [
        f"catwalk/{name}/{end}"
        for name in (DEVICE, "table-08", "viewer", "admin")
        for end in ("event/alert", "status", "reply", "command")
    ]
    expected = {DEVICE: topics[:3], "viewer": [], "admin": [topics[3], topics[7], topics[11]]}
    for user, writable in expected.items():
        connection = connect(broker, user)
        assert [topic for topic in topics if allowed(connection, topic)] == writable
        connection.close()


def test_replies_are_for_admins_and_one_device_cannot_displace_another(online, broker, admin):
    viewer, neighbour = Listener(broker, "viewer"), Listener(broker, "table-08")
    session = online.parts.courier.state.session
    connect(broker, "table-08", name=DEVICE).close()
    assert admin.ask("snapshot")["ok"]
    online.alert()
    until(lambda: viewer.of_type("alert"), "the viewer's alert")
    assert (viewer.replies, neighbour.heard) == ([], [])
    assert online.parts.courier.state.session is session
    viewer.close()
    neighbour.close()


def test_the_brokers_chain_and_name_are_verified(broker):
    issue(broker.certs, "other", signer=None)
    for changes in ({"ca": "other.pem"}, {"ca": None}, {"url": broker.url.replace("127.0.0.1", "localhost")}):
        with pytest.raises(LinkDownError, match="certificate is not trusted"):
            connect(broker, **changes)


def test_a_client_certificate_logs_in_and_warns_before_it_expires(broker, admin, configure, start):
    issue(broker.certs, DEVICE, days=29)
    pair = {"certificate": f"broker/certs/{DEVICE}.pem", "key": (broker.certs / f"{DEVICE}.key").read_text()}
    start(configure(broker.section(url=f"mqtts://127.0.0.1:{broker.certificate_port}", password=None, **pair)))
    warning = until(lambda: admin.of_type("warning"), "the warning")[0]
    assert warning["why"].startswith("the device's certificate expires on")
    assert "broker" not in warning["why"]
    assert "PRIVATE" not in str(admin.ask("get"))


def test_a_refused_login_does_not_end_the_warning_about_a_certificate(broker, configure, start, cable, monkeypatch):
    issue(broker.certs, "broker", days=10)
    broker.stop()
    broker.start()
    running = start(configure(broker.section()), cable)
    until(lambda: running.parts.courier.delivering and "certificate" in cable.ask("status")["warnings"], "the warning")
    broker.send(signal.SIGSTOP)  # So that the device looks at its warnings before the new login has seen the chain.
    assert cable.ask("set", values={"mqtt.password": "wrong"})["outcome"] == "trial"
    until(lambda: running.parts.config is running.parts.store.current.config, "the new login")
    monkeypatch.setattr("edge.device.upkeep.strain", lambda board: "a sign that the warnings have been looked at")
    until(lambda: "board" in cable.ask("status")["warnings"], "a look at the warnings")
    broker.send(signal.SIGCONT)
    assert "refused the login" in running.outcome("rolled_back").why
    assert [bool(warning.why) for warning in running.events("warning") if warning.about == "certificate"] == [True]

    issue(broker.certs, "broker")
    broker.stop()
    broker.start()
    until(lambda: "certificate" not in cable.ask("status")["warnings"], "the new certificate", pause=0.1)


def test_a_key_that_does_not_fit_is_explained(broker):
    with pytest.raises(InputError, match="not a certificate and its unencrypted key"):
        connect(broker, certificate="broker.pem", key="ca.key")


@pytest.mark.parametrize("days", [10, 20_000])
def test_expiry_reads_both_forms_of_date(tmp_path, days):
    issue(tmp_path, "ca", days, signer=None)
    assert expiry((tmp_path / "ca.pem").read_text()) == pytest.approx(time.time() + days * 86_400, abs=600)


def test_without_a_clock_a_certificate_older_than_the_floor_is_refused(broker, tmp_path, monkeypatch):
    monkeypatch.setattr(time_floor, "clock_synchronised", lambda: False)
    connect(broker).close()
    (tmp_path / "clock.json").write_text(json.dumps({"version": 1, "time": time.time() + 2 * YEAR_S}))
    with pytest.raises(LinkDownError, match="has expired"):
        connect(broker, floor=TimeFloor(tmp_path / "clock.json"))


@pytest.mark.parametrize("synchronised", [True, False])
def test_only_a_synchronised_clock_raises_the_floor(tmp_path, monkeypatch, synchronised):
    leap = time.time() + 50 * YEAR_S
    monkeypatch.setattr(time_floor, "clock_synchronised", lambda: synchronised)
    monkeypatch.setattr(time_floor.time, "time", lambda: leap)
    TimeFloor(tmp_path / "clock.json").save()
    monkeypatch.setattr(time_floor.time, "time", lambda: 0)
    expected = leap if synchronised else time_floor.WRITTEN
    assert TimeFloor(tmp_path / "clock.json").now() == pytest.approx(expected, abs=600)

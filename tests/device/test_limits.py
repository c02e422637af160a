"""The limits that an MQTT 5 broker states when it accepts a connection."""

import pytest

from benchmarks._rig.broker import DEVICE, Mosquitto, password_of
from benchmarks._rig.waiting import until
from edge.link.connection import Broker, Connection
from edge.link.events import WarningEvent
from edge.link.settings import MqttSettings


@pytest.fixture
def broker(tmp_path):
    broker = Mosquitto(tmp_path / "broker")
    broker.stop()
    config = broker.folder / "mosquitto.conf"
    config.write_text(
        config.read_text().replace("max_packet_size 4194304", "max_packet_size 2000\nmax_inflight_messages 2")
    )
    broker.start()
    yield broker
    broker.stop()


def test_a_reply_that_is_too_large_is_an_error_and_costs_no_connection(online, admin):
    session = online.parts.courier.state.session
    assert "packet size" in admin.ask("snapshot", timeout=20)["error"]
    assert admin.ask("snapshot", width=16)["ok"]
    assert online.parts.courier.state.session is session


def test_an_event_that_is_too_large_holds_no_alert_back(online, admin):
    online.parts.announcer.announce(WarningEvent(t=0, about="disk", why="x" * 3000))
    seq = online.alert().envelope.seq
    until(lambda: [alert for alert in admin.of_type("alert") if alert["seq"] == seq], "the alert")
    assert "packet too large" in online.parts.courier.fault


def test_no_more_is_in_flight_than_the_broker_allows(broker):
    settings = MqttSettings(url=f"mqtt://127.0.0.1:{broker.open_port}", password=password_of(DEVICE))
    connection, sent = Connection(Broker.of(settings, DEVICE)), []
    connection._client.on_log = lambda _client, _data, _level, text: sent.append(text.startswith("Sending PUBLISH"))
    for _ in range(5):
        connection.publish(f"catwalk/{DEVICE}/reply", b"{}")
    assert sum(sent) == 2
    until(lambda: connection.pump(0.05) or len(connection.acks) == 5, "the rest")

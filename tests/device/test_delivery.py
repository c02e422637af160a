import json
import signal

from benchmarks._rig.broker import DEVICE, Listener, password_of
from benchmarks._rig.waiting import until


def heard_seqs(admin):
    return list(dict.fromkeys(event["seq"] for event in admin.events))


def test_status_heartbeat_and_a_clean_end(online, admin):
    alert = online.alert()
    online.stop()
    until(lambda: admin.statuses() == ["online", "offline"], "both statuses")
    assert admin.of_type("alert") == [json.loads(alert.json())]
    assert admin.of_type("heartbeat")[0]["rss_mb"] > 10
    assert heard_seqs(admin) == [message.envelope.seq for message in online.shown]
    assert max(len(heard.payload) for heard in admin.heard) < 300


def test_a_refusal_keeps_events_and_their_order(online, broker, admin):
    broker.set_acl(without="%u/event")
    until(lambda: online.routine() and online.parts.courier.fault, "a refusal")
    last = [online.alert() if number % 3 else online.routine() for number in range(50)][-1]
    assert "not authorized" in admin.ask("status")["broker"]["error"]
    broker.set_acl()
    until(lambda: set(heard_seqs(admin)) >= set(range(1, last.envelope.seq + 1)), "every event")
    alerts = [event["seq"] for event in admin.of_type("alert")]
    assert alerts == sorted(alerts)


def test_alerts_pass_a_type_that_the_broker_refuses(online, broker, admin):
    broker.set_acl(extra=f"user {DEVICE}\ntopic deny catwalk/{DEVICE}/event/contact\n")
    until(lambda: online.routine() and online.parts.courier.fault, "a refusal")
    for _ in range(3):
        online.alert()
    until(lambda: len(admin.of_type("alert")) == 3, "the alerts")
    assert online.parts.outbox.depth.waiting > 0


def test_drops_are_reported_and_account_for_the_gaps(broker, admin, configure, start):
    broker.set_passwords(**{DEVICE: "another"})
    running = start(configure(broker.section(), "[outbox]\nquota_mb = 0.02\n"))
    last = [running.routine() if number % 50 else running.alert() for number in range(501)][-1]
    until(lambda: running.parts.outbox.depth.dropped and "password" in (running.parts.courier.fault or ""), "drops")
    broker.set_passwords()
    until(lambda: admin.of_type("dropped"), "the report")
    missing = set(range(1, last.envelope.seq + 1)) - set(heard_seqs(admin))
    until(lambda: sum(report["events"] for report in admin.of_type("dropped")) == len(missing), "the count")
    assert len(admin.of_type("alert")) == 11


def test_alerts_that_nobody_heard_can_be_asked_for(broker, configure, start):
    running = start(configure(broker.section()))
    first, *later = (running.alert() for _ in range(3))
    until(lambda: running.parts.courier.delivering and not running.parts.outbox.depth.waiting, "delivery")
    latecomer = Listener(broker)
    reply = latecomer.ask("resend", boot=first.envelope.boot, seq=first.envelope.seq)
    assert (reply["alerts"], reply["more"]) == ([json.loads(message.json()) for message in later], False)
    assert latecomer.ask("resend", limit=1)["more"]
    latecomer.close()


def test_commands_work_after_a_broker_restart(online, broker, admin):
    session = online.parts.courier.state.session
    broker.stop(signal.SIGKILL)
    broker.start()
    until(lambda: online.parts.courier.state.session not in (None, session), "the device")
    latecomer = Listener(broker)
    latecomer.await_online()
    assert latecomer.ask("status")["device"] == DEVICE
    assert password_of(DEVICE) not in str(latecomer.ask("get"))
    latecomer.close()


def test_home_assistant_is_one_switch(online, admin):
    def announcements():
        return [heard.payload for heard in admin.heard if heard.topic == f"homeassistant/device/{DEVICE}/config"]

    assert admin.ask("set", values={"mqtt.home_assistant": True})["outcome"] == "applied"
    found = json.loads(until(announcements, "discovery")[0])
    assert found["device"]["identifiers"]
    assert found["origin"]["name"]
    assert len({part["unique_id"] for part in found["components"].values()}) == len(found["components"])
    assert found["components"]["alert"]["event_types"] == ["alert"]
    assert {key for key, part in found["components"].items() if part["platform"] == "sensor"} < set(
        admin.of_type("heartbeat")[0]
    )
    admin.ask("set", values={"mqtt.home_assistant": False})
    until(lambda: announcements()[-1] == b"", "its removal")

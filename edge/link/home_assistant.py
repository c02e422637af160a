"""The retained message that makes the device appear in Home Assistant."""

from importlib.metadata import version
from typing import Any

from pydantic_core import to_json

from edge.link.topics import Topics

# The heartbeat's field: name, unit, device class.
SENSORS = {
    "fps": ("Frame rate", "fps", None),
    "rss_mb": ("Memory", "MB", "data_size"),
    "celsius": ("Temperature", "°C", "temperature"),
    "free_mb": ("Free disk", "MB", "data_size"),
    "outbox": ("Waiting events", None, None),
}
EVENTS = ("alert", "action", "round", "warning")


def discovery(topics: Topics) -> bytes:
    components = {
        "health": _from_heartbeat(topics, "health", "Camera"),
        **{field: _measurement(topics, field) for field in SENSORS},
        **{kind: _event(topics, kind) for kind in EVENTS},
    }
    identity, release = f"catwalk_{topics.device}", version("catwalk-edge")
    return to_json(
        {
            "device": {"identifiers": [identity], "name": topics.device, "model": "Catwalk", "sw_version": release},
            "origin": {"name": "Catwalk", "sw_version": release},
            "availability_topic": topics.status,
            "components": {key: {**part, "unique_id": f"{identity}_{key}"} for key, part in components.items()},
        }
    )


def _from_heartbeat(topics: Topics, field: str, name: str) -> dict[str, Any]:
    template = f"{{{{ value_json.{field} }}}}"
    return {"platform": "sensor", "name": name, "state_topic": topics.event("heartbeat"), "value_template": template}


def _measurement(topics: Topics, field: str) -> dict[str, Any]:
    name, unit, device_class = SENSORS[field]
    optional = {"unit_of_measurement": unit, "device_class": device_class}
    return {
        **_from_heartbeat(topics, field, name),
        **{key: value for key, value in optional.items() if value},
        "state_class": "measurement",
        "entity_category": "diagnostic",
    }


def _event(topics: Topics, kind: str) -> dict[str, Any]:
    """The event's own fields become the entity's attributes."""
    return {
        "platform": "event",
        "name": kind.capitalize(),
        "state_topic": topics.event(kind),
        "event_types": [kind],
        "value_template": "{{ dict(value_json, event_type=value_json.type) | to_json }}",
    }

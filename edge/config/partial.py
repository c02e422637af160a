"""A config that is sent in part: each section that it has replaces the device's, and the rest stays."""

from edge.config import edits

LASTING_KEYS = ("device.id", "device.state_dir", "camera.source", "scene.domain", "scene.zones")
"""These stay even within a section that is replaced. Their defaults would rename, blind or clear a table."""


def left_out(sent: edits.Table, stored: edits.Table) -> edits.Table:
    """What stays of `stored`, by section or dotted key."""
    sections = {name: value for name, value in stored.items() if name not in sent and isinstance(value, dict)}
    lasting = (key for key in LASTING_KEYS if key.partition(".")[0] in sent and edits.look_up(sent, key) is None)
    return sections | {key: value for key in lasting if (value := edits.look_up(stored, key)) is not None}


def as_values(sent: edits.Table, shown: edits.Table) -> edits.Table:
    """For `set`, from a reply to `get` that has been edited. A key that was deleted goes back to its default."""
    replaced = edits.dotted({name: value for name, value in shown.items() if name in sent})
    return dict.fromkeys(key for key in replaced if key not in LASTING_KEYS) | edits.dotted(sent)

"""What a board adds to a config that leaves it open."""

import tomllib
from contextlib import suppress

from edge.boards.profile import Board, own_id, this_board
from edge.config import edits
from edge.config.store import ConfigStore


def with_defaults(text: str, board: Board) -> str:
    """`text` must be a valid config."""
    table, camera = tomllib.loads(text), board.camera
    groups = (
        {"device.id": own_id()},
        {"camera.width": camera.width, "camera.height": camera.height},
        {"camera.fps": camera.fps},
    )
    unset = [group for group in groups if all(edits.look_up(table, key) is None for key in group)]
    return edits.edit(text, {key: value for group in unset for key, value in group.items()})


def name_blank_device(store: ConfigStore) -> None:
    """A device that is new or reset gets an id of its own. One with a broker keeps the id that it logs in with."""
    text, config = store.current
    if store.mode == "normal" and not config.mqtt and "id" not in config.device.model_fields_set:
        with suppress(OSError):
            store.begin(store.check(with_defaults(text, this_board())))
            store.keep()
        store.roll_back()

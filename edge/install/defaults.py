"""What a board adds to a config that leaves it open."""

import tomllib
from contextlib import suppress

from edge.boards.profile import Board, own_id, this_board
from edge.config import edits
from edge.config.store import ConfigStore, Version
from edge.errors import InputError


def with_defaults(text: str, board: Board, *, name: bool = True) -> str:
    """`text` must be a valid config. With `name`, a device that has no id gets one of its own."""
    table, camera = tomllib.loads(text), board.camera
    groups = (
        {"device.id": own_id()} if name else {},
        {"camera.width": camera.width, "camera.height": camera.height},
        {"camera.fps": camera.fps},
    )
    unset = [group for group in groups if all(edits.look_up(table, key) is None for key in group)]
    return edits.edit(text, {key: value for group in unset for key, value in group.items()})


def follow_board(store: ConfigStore) -> None:
    """Completes the config now, and any that replaces it. A device with a broker keeps the id that it logs in with."""

    def complete(version: Version) -> Version:
        return store.check(with_defaults(version.text, this_board(), name=not version.config.mqtt))

    store.complete = complete
    if store.mode == "normal":
        with suppress(OSError, InputError):
            if (whole := complete(store.current)).text != store.current.text:
                store.begin(whole)
                store.keep()
        store.roll_back()

"""What `get` shows in place of a secret. A mask that comes back stands for the stored secret, and is never stored."""

import tomllib
from collections.abc import Iterable

from pydantic import SecretStr

from edge.config import edits
from edge.config.schema import Config
from edge.errors import InputError
from edge.link.settings import PEM_KEYS
from edge.link.tls import reveal


def masked_keys(config: Config) -> list[str]:
    return [key for key, value in edits.settings_of(config) if _is_mask(key, value)]


def _is_mask(key: str, value: object) -> bool:
    if key == "camera.source":
        return isinstance(value, SecretStr) and reveal(value).endswith("/...")
    return (isinstance(value, SecretStr) or key in PEM_KEYS) and reveal(value).strip() == edits.HIDDEN


def mask_fault(keys: Iterable[str]) -> str | None:
    faults = (f"{key}: is masked, as get shows it. Put in the whole, real value." for key in keys)
    return "\n".join(faults) or None


def refuse_masks(config: Config) -> None:
    """For a config that must stand alone. Raises InputError."""
    if fault := mask_fault(masked_keys(config)):
        raise InputError(fault)


def behind_masks(new: Config, stored_text: str, stored: Config) -> edits.Table:
    """The stored value for each mask in `new` that is just what `get` shows for it."""
    shown, table = edits.shown(stored), tomllib.loads(stored_text)
    values = dict(edits.settings_of(new))
    same = (key for key in masked_keys(new) if reveal(values[key]).strip() == edits.look_up(shown, key))
    return {key: edits.look_up(table, key) for key in same}

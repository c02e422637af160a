"""What a run of enrolment does to each table's config: the changes in words, and the versions that they replace."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from edge.config import edits
from edge.config.schema import Config
from edge.install.roster import LOGIN
from edge.install.site import Site, config_of


class Revision(NamedTuple):
    name: str
    news: str
    earlier: dict[str, str]
    """The config that is replaced, if any, under its file's name in the site's folder."""


def set_up(config: Config) -> str:
    return f"{config.scene.domain} with {len(config.scene.zones)} zones"


def loses_set_up(old: Config, new: Config) -> bool:
    """Redrawing a table, or closing a seat, does not."""
    was_set_up = bool(old.scene.zones) or old.scene.domain != Config().scene.domain
    return was_set_up and (old.scene.domain != new.scene.domain or 2 * len(new.scene.zones) < len(old.scene.zones))


def changes(old: Config, new: Config) -> dict[str, str]:
    """For each key that differs, its old and new value, with secrets masked."""
    before, after = edits.differences(new, old), edits.differences(old, new)
    return {key: f"{key} {_text(before[key])} -> {_text(after[key])}" for key in after}


def _text(value: object) -> str:
    return "unset" if value is None else value if isinstance(value, str) else json.dumps(value)


def revisions(before: Site, after: Site, folder: Path) -> Iterator[Revision]:
    for name in before.tables | after.tables:
        old, new = before.tables.get(name), after.tables.get(name)
        if new and not old:
            yield Revision(name, f"new, {set_up(config_of(new.config))}", {})
        elif old and not new:
            yield Revision(name, "removed", _earlier(name, old.config, folder))
        elif old and new and old != new:
            # The saved text catches up with the site's login only now and then, so that is no news.
            changed = changes(config_of(old.config), config_of(new.config))
            edited = [text for key, text in changed.items() if key not in LOGIN]
            news = edited + ["new password"] * (old.password != new.password)
            news += [f"address {_text(old.address)} -> {new.address}"] * (old.address != new.address)
            if news:
                yield Revision(name, "; ".join(news), _earlier(name, old.config, folder) if edited else {})


def _earlier(name: str, config: str, folder: Path) -> dict[str, str]:
    """Its password is masked, so that it can be pushed to whichever unit now has this id."""
    taken = [int(file.stem) for file in (folder / "earlier" / name).glob("*.toml") if file.stem.isdecimal()]
    return {f"earlier/{name}/{max(taken, default=0) + 1}.toml": edits.edit(config, {"mqtt.password": edits.HIDDEN})}

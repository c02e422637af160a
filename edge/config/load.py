"""Reads a config, and anchors its paths."""

from pathlib import Path

from edge.config.schema import Config
from edge.errors import InputError
from edge.formats.toml import MAX_BYTES, parse_settings
from edge.storage import why_unreadable


def load_config(path: Path) -> Config:
    return parse_config(read_config_text(path), path.absolute().parent, str(path))


def read_config_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {why_unreadable(path, error)}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None


def parse_config(text: str, folder: Path, name: str = "config") -> Config:
    """Relative paths start from `folder`. Does no I/O, and raises only InputError."""
    return _anchored(parse_settings(text, Config, name), folder)


def _from(folder: Path, path: Path) -> Path:
    return path.expanduser() if path.parts[:1] == ("~",) else folder / path


def _anchored(config: Config, folder: Path) -> Config:
    device = config.device.model_copy(update={"state_dir": _from(folder, config.device.state_dir)})
    camera = config.camera
    if isinstance(camera.source, Path):
        camera = camera.model_copy(update={"source": _from(folder, camera.source)})
    return config.model_copy(update={"device": device, "camera": camera})

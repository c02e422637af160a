"""What a device has learned or been given: the files in its models folder."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from edge.domains.blackjack import grammar
from edge.errors import InputError
from edge.extraction import skin_file
from edge.objects import action_library

MAX_FILE_BYTES = 8 << 20
READERS: dict[str, Callable[[bytes], Any]] = {
    action_library.FILE: action_library.parse_library,
    grammar.FILE: grammar.read_grammar,
    skin_file.FILE: skin_file.read_skin,
}
"""For each file name, a function that parses the file or raises InputError."""


@dataclass(frozen=True)
class Knowledge:
    models: dict[str, Any] = field(default_factory=dict)
    """Parsed files by name. What is missing takes the shipped default."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls({name: read_model(folder / name) for name in READERS if (folder / name).exists()})


def read_model(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"it is larger than {MAX_FILE_BYTES >> 20} MB")
        return READERS[path.name](path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error

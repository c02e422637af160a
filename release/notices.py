"""Lists of everything that the package and the image bundle, made from the things themselves."""

import re
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

from release.archive import control


def _table(title: str, header: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [header.split(), ["---"] * len(header.split()), *sorted(map(list, rows))]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines) + "\n"


def of_debian(packages: Iterable[Path], root: Path) -> str:
    rows = (
        [fields["Package"], fields["Version"], fields["Source"] or fields["Package"], _terms(root, fields["Package"])]
        for fields in map(control, packages)
    )
    return _table("From Debian", "Package Version Source Licences", rows)


def _terms(root: Path, package: str) -> str:
    file = root / "usr/share/doc" / package / "copyright"
    text = file.read_text(errors="replace") if file.exists() else ""
    names = dict.fromkeys(re.findall(r"^License: *(\S.*)$", text, re.MULTILINE) if text.startswith("Format:") else ())
    return ", ".join(names).replace("|", "or") or "See its copyright file"


def of_wheels(folder: Path) -> str:
    rows = ([each.name, each.version, _licence(each), _libraries(each)] for each in distributions(path=[str(folder)]))
    return _table("From Python wheels", "Package Version Licence Libraries", rows)


def _licence(wheel: Distribution) -> str:
    fields = wheel.metadata.json
    classes = [text.split(" :: ")[-1] for text in fields.get("classifier", []) if text.startswith("License")]
    return str(fields.get("license_expression") or ", ".join(classes) or fields.get("license", "")).split("\n")[0]


def _libraries(wheel: Distribution) -> str:
    files = (file for file in wheel.files or () if file.parts[0].endswith(".libs"))
    return ", ".join(sorted({re.split(r"-[0-9a-f]{8}|\.so", file.name)[0] for file in files}))

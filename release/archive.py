"""Debian's arm64 packages, fetched by an apt whose state is apart from the machine's."""

import os
import re
from collections.abc import Iterable
from email import message_from_string
from email.message import Message
from functools import cached_property
from pathlib import Path

from edge.errors import InputError
from release.tools import CACHE, run, write

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
MIRROR_VARIABLES = {"Debian": "DEBIAN_MIRROR", "Debian-Security": "DEBIAN_SECURITY_MIRROR"}


def mirror(label: str) -> str:
    """From the environment, or else the one that this machine's apt uses."""
    variable = MIRROR_VARIABLES[label]
    known = os.environ.get(variable) or run("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}")
    if not known:
        raise InputError(f"This machine's apt knows no {label} mirror. Run `apt-get update`, or set {variable}.")
    return known.split()[0]


def control(package: Path) -> Message:
    return message_from_string(run("dpkg-deb", "--field", package))


def unpack(packages: Iterable[Path], root: Path) -> None:
    """Only the files: none of a package's scripts is run."""
    for package in packages:
        run("dpkg-deb", "--extract", package, root)


class Archive:
    def __init__(self, suite: str, components: str = "main") -> None:
        self._suite, self._components = suite, components
        self._folder = CACHE / f"apt-{suite}"

    def fetch(self, *names: str) -> list[Path]:
        """Just these packages."""
        wanted = self._names(self._apt("download", "--print-uris", *names, cwd=self._folder))
        self._apt("download", *names, cwd=self._folder / "archives")
        return wanted

    def fetch_with_dependencies(self, *names: str) -> list[Path]:
        plan = self._apt("install", "--simulate", "--no-install-recommends", *names)
        return self.fetch(*re.findall(r"^Inst (\S+)", plan, re.MULTILINE))

    def _names(self, uris: str) -> list[Path]:
        return sorted(self._folder / "archives" / line.split()[1] for line in uris.splitlines())

    def _apt(self, *arguments: str, cwd: Path | None = None) -> str:
        return run("apt-get", "-qq", *self._options, *arguments, cwd=cwd)

    @cached_property
    def _options(self) -> list[str]:
        """The lists are brought up to date at first use."""
        for part in ("lists/partial", "archives/partial", "empty"):
            (self._folder / part).mkdir(parents=True, exist_ok=True)
        suites = {"Debian": self._suite, "Debian-Security": f"{self._suite}-security"}
        lines = (f"deb [signed-by={KEYRING}] {mirror(label)} {s} {self._components}\n" for label, s in suites.items())
        settings = {
            "Dir::Etc::SourceList": write(self._folder / "sources.list", "".join(lines)),
            "Dir::Etc::SourceParts": self._folder / "empty",
            "Dir::Etc::PreferencesParts": self._folder / "empty",
            "Dir::State": self._folder,
            "Dir::State::status": write(self._folder / "status", ""),
            "Dir::Cache": self._folder,
            "Dir::Cache::pkgcache": "packages.bin",
            "APT::Architecture": "arm64",
            "APT::Architectures": "arm64",
            "APT::Sandbox::User": "root",
            "Acquire::Languages": "none",
        }
        options = [f"-o{name}={value}" for name, value in settings.items()]
        run("apt-get", "-qq", *options, "update", "--error-on=any")
        return options

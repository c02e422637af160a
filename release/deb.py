"""The arm64 package: Catwalk, its libraries and a Python of its own, under /opt/catwalk."""

import re
import shutil
import sys
import tomllib
from pathlib import Path

from edge.errors import InputError
from release import notices, python
from release.archive import unpack
from release.tools import CACHE, DIST, ROOT, copy, emptied, link, remove, run, stage, write

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PREFIX = "opt/catwalk"
LIBRARY = f"{PREFIX}/lib/python{python.VERSION}"
PACKAGES = f"{LIBRARY}/dist-packages"
DOCS = "usr/share/doc/catwalk"
FILES = {
    "systemd/catwalk.service": "usr/lib/systemd/system/catwalk.service",
    "systemd/catwalk-card.service": "usr/lib/systemd/system/catwalk-card.service",
    "systemd/watchdog.conf": "usr/lib/systemd/system.conf.d/60-catwalk.conf",
    "systemd/journald.conf": "usr/lib/systemd/journald.conf.d/60-catwalk.conf",
    "systemd/timesyncd.conf": "usr/lib/systemd/timesyncd.conf.d/60-catwalk.conf",
    "systemd/sysusers.conf": "usr/lib/sysusers.d/catwalk.conf",
    "systemd/70-catwalk.rules": "usr/lib/udev/rules.d/70-catwalk.rules",
    "release/package/catwalk": f"{PREFIX}/bin/catwalk",
    **{f"release/package/{script}": f"DEBIAN/{script}" for script in ("postinst", "prerm", "postrm")},
}
UNUSED = (
    *("test", "config-*", "sitecustomize.py", "EXTERNALLY-MANAGED", "lib-dynload/_*test*"),
    *(f"lib-dynload/{name}*" for name in ("_crypt", "_curses", "_dbm", "nis", "readline")),
    *(f"dist-packages/{name}" for name in ("bin", "cv2/data/*.xml", "numpy/**/tests")),
)
SOURCE_ONLY = ("*.so", "*.c", "*.h", "*.html", "*.pyx", "*.pxd", "*.pxi", "*.pyi", "__pycache__")
NEWEST_SYMBOLS = {"GLIBC": python.GLIBC, "GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13)}
"""What JetPack 6, which is Ubuntu 22.04, has."""
SYSTEM_SONAMES = re.compile(r"ld-linux-aarch64|lib(c|m|dl|rt|util|pthread|mvec|expat|gcc_s|stdc\+\+|z)\.so")


def build(compress: bool = True) -> Path:
    root = tree()
    package = (DIST if compress else CACHE) / f"catwalk_{PROJECT['version']}_arm64.deb"
    package.parent.mkdir(exist_ok=True)
    run("dpkg-deb", "--root-owner-group", *(["-Zxz", "-z2"] if compress else ["-Znone"]), "--build", root, package)
    return package


def tree() -> Path:
    """The package's files, as they will lie on a board."""
    root = emptied(CACHE / "package")
    link(stage("runtime", [Path(__file__), Path(notices.__file__), *_runtime_inputs()], _make_runtime), root)
    _add_catwalk(root / PACKAGES)
    for source, target in FILES.items():
        copy(ROOT / source, root / target)
    copy(ROOT / "docs/licences.md", root / DOCS / "licences.md")
    (root / "usr/bin").mkdir()
    (root / "usr/bin/catwalk").symlink_to(f"/{PREFIX}/bin/catwalk")
    check_symbols(root)
    values = {"glibc": ".".join(map(str, python.GLIBC)), "kilobytes": run("du", "-sk", root).split()[0]}
    write(root / "DEBIAN/control", (ROOT / "release/package/control").read_text().format(**PROJECT, **values))
    run("chmod", "-R", "u=rwX,go=rX", root)
    return root


def _runtime_inputs() -> list[Path]:
    return [python.sysroot() / "packages", _wheels().with_suffix(".made")]


def _wheels() -> Path:
    return python.wheels("wheels", PROJECT["dependencies"])


def _make_runtime(root: Path) -> None:
    bundled, debian = python.packages(*python.INTERPRETER, *python.BUNDLED_LIBRARIES), emptied(CACHE / "bundled")
    unpack(bundled, debian)
    copy(debian / f"usr/bin/python{python.VERSION}", root / PREFIX / "bin/python")
    copy(debian / f"usr/lib/python{python.VERSION}", root / LIBRARY)
    for library in debian.glob("**/lib/aarch64-linux-gnu/lib*.so*"):
        copy(library, root / PREFIX / "lib" / library.name)
    # Unlike LD_LIBRARY_PATH, this does not reach the board's capture programs.
    run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", root / PREFIX / "bin/python")
    copy(_wheels(), root / PACKAGES)
    remove(root / LIBRARY, *UNUSED)
    _compile(root / LIBRARY, root)
    copy(debian / "usr/share/doc", root / DOCS / "debian")
    write(root / DOCS / "bundled.md", notices.of_debian(bundled, debian) + notices.of_wheels(root / PACKAGES))


def _add_catwalk(packages: Path) -> None:
    for name in ("edge", "native"):
        shutil.copytree(ROOT / name, packages / name, ignore=shutil.ignore_patterns(*SOURCE_ONLY))
        _compile(packages / name, CACHE / "package")
    for kernel in python.kernels():
        shutil.copy(kernel, packages / "native")
    metadata = f"Metadata-Version: 2.1\nName: {PROJECT['name']}\nVersion: {PROJECT['version']}\n"
    write(packages / f"catwalk_edge-{PROJECT['version']}.dist-info/METADATA", metadata)


def _compile(folder: Path, root: Path) -> None:
    """Bytecode is the same on every processor. A board cannot write any, and is slow to make it."""
    if f"{sys.version_info.major}.{sys.version_info.minor}" != python.VERSION:
        raise InputError(f"Build with Python {python.VERSION}, as in `make clean deb PYTHON=python{python.VERSION}`.")
    run(sys.executable, "-m", "compileall", "-qf", "--invalidation-mode=unchecked-hash", "-s", root, "-p/", folder)


def check_symbols(root: Path) -> None:
    """Raises InputError if a binary needs more of the system than the oldest one has."""
    files = [path for path in root.rglob("*") if re.search(r"\.so(\.|$)|^python$", path.name) and path.is_file()]
    names = {path.name for path in files}
    for path in files:
        needs = run("aarch64-linux-gnu-objdump", "-p", path)
        for family, version in re.findall(r"^ +0x\w+ 0x\w+ \d+ ([A-Z]+)_([\d.]+)$", needs, re.MULTILINE):
            if family in NEWEST_SYMBOLS and tuple(map(int, version.split("."))) > NEWEST_SYMBOLS[family]:
                raise InputError(f"{path.name} needs {family} {version}, which JetPack 6 does not have.")
        for library in re.findall(r"NEEDED +(\S+)", needs):
            if library not in names and not SYSTEM_SONAMES.match(library):
                raise InputError(f"{path.name} needs {library}, which is neither bundled nor depended on.")

"""An arm64 Python with Catwalk's kernels, and the means to run it here."""

import runpy
import sys
import sysconfig
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path

from release.archive import Archive, unpack
from release.tools import CACHE, ROOT, run, stage, write

SUITE, VERSION = "bookworm", "3.11"
"""The newest Debian whose Python runs on JetPack 6's C library."""
GLIBC = (2, 35)
INTERPRETER = (f"python{VERSION}-minimal", f"libpython{VERSION}-minimal", f"libpython{VERSION}-stdlib")
BUNDLED_LIBRARIES = ("libbz2-1.0", "libffi8", "liblzma5", "libsqlite3-0", "libssl3", "libuuid1")
SYSTEM_LIBRARIES = ("libc6", "libexpat1", "libgcc-s1", "libstdc++6", "zlib1g")
NATIVE = ROOT / "native"


def sysroot() -> Path:
    """Debian's files as they are, with the headers. `packages` in it lists the .deb of each."""
    names = (*INTERPRETER, *BUNDLED_LIBRARIES, *SYSTEM_LIBRARIES, f"libpython{VERSION}-dev")

    def make(folder: Path) -> None:
        packages = Archive(SUITE).fetch(*names)
        unpack(packages, folder)
        write(folder / "packages", "".join(f"{package.relative_to(CACHE)}\n" for package in packages))

    return stage("sysroot", names, make)


def packages(*names: str) -> list[Path]:
    """The .deb files that some of the sysroot came from."""
    files = (CACHE / line for line in (sysroot() / "packages").read_text().splitlines())
    return [file for file in files if file.name.split("_")[0] in names]


def wheels(name: str, requirements: Sequence[str]) -> Path:
    """At the versions that are installed here, since those are what the tests have run with."""
    # Not all of sys.path: importing setuptools adds its own copies to that.
    installed = distributions(path=[sysconfig.get_path("purelib")])
    pins = sorted({f"{each.name}=={each.version}" for each in installed if each.name != "catwalk-edge"})
    platforms = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, GLIBC[1] + 1))]

    def make(folder: Path) -> None:
        run(
            *(sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", folder),
            *("--only-binary=:all:", "--python-version", VERSION, *(f"--platform={p}_aarch64" for p in platforms)),
            *("--constraint", write(CACHE / f"{name}.pins", "\n".join(pins)), *requirements),
        )

    return stage(name, [requirements, pins], make)


def kernels() -> list[Path]:
    return [kernel(source) for source in runpy.run_path(str(ROOT / "setup.py"))["sources"](ROOT, "aarch64")]


def kernel(source: Path) -> Path:
    """A .pyx file, cross-compiled with the directives and flags of setup.py."""
    library = f"{source.stem}.cpython-{VERSION.replace('.', '')}-aarch64-linux-gnu.so"
    shared = sorted(path for path in NATIVE.iterdir() if path.suffix in (".pxd", ".pxi", ".h"))

    def make(folder: Path) -> None:
        setup, headers = runpy.run_path(str(ROOT / "setup.py")), sysroot() / "usr/include"
        directives = (f"-X{key}={value}" for key, value in setup["DIRECTIVES"].items())
        run(sys.executable, "-m", "cython", *directives, "-o", folder / "kernel.c", source.relative_to(ROOT), cwd=ROOT)
        run(
            *("aarch64-linux-gnu-gcc", "-shared", "-fPIC", "-fwrapv", "-DNDEBUG", "-s", *setup["FLAGS"]),
            *(f"-I{NATIVE}", f"-I{headers}/python{VERSION}", "-idirafter", headers),
            *(folder / "kernel.c", "-o", folder / library, "-lm"),
        )

    return stage(f"kernel-{source.stem}", [source, *shared, ROOT / "setup.py"], make) / library


def emulator() -> list[str]:
    """The start of a command that runs an arm64 program here, on the processor of a Pi 4."""
    return ["qemu-aarch64", "-cpu", "cortex-a72", "-L", str(sysroot())]

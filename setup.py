"""Builds the Cython kernels. Everything else about the package is in pyproject.toml."""

import platform
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

NATIVE = Path("edge/native")
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}
# Without fused multiply-adds, arm64 and x86-64 give the same bits.
FLAGS = ["-O3", "-g0", "-ffp-contract=off"]


def kernel(source: Path) -> Extension:
    avx2 = ["-mavx2"] if source.stem.endswith("_avx2") and platform.machine() == "x86_64" else []
    return Extension(
        f"edge.native.{source.stem}",
        [str(source)],
        include_dirs=[str(NATIVE)],
        depends=[str(header) for header in sorted(NATIVE.glob("*.h"))],
        extra_compile_args=[*FLAGS, *avx2],
    )


if __name__ == "__main__":
    kernels = [kernel(source) for source in sorted(NATIVE.glob("*.pyx"))]
    setup(ext_modules=cythonize(kernels, compiler_directives=DIRECTIVES), options={"build_ext": {"parallel": 2}})

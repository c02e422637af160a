"""Builds the Cython kernels. Everything else about the package is in pyproject.toml."""

import platform
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

NATIVE = Path("native")
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}
FLAGS = [
    *("-O3", "-g0", "-fno-math-errno", "-fcx-limited-range"),
    "-fno-strict-aliasing",  # kernels read bytes a word at a time
    "-fno-inline-functions-called-once",  # or an inner loop has to share registers with all that calls it
    "-ffp-contract=off",  # without fused multiply-adds, arm64 and x86-64 give the same bits
]
X86_ONLY = {"simd_avx2": ["-mavx2"]}
SHARED = Extension("native.memoryviews", [str(NATIVE / "memoryviews.c")], extra_compile_args=["-g0"])
"""Cython writes this one. Without it each kernel compiles its own memoryviews, which takes most of the time."""


def sources(root: Path, machine: str) -> list[Path]:
    return [path for path in sorted(root.glob("native/*.pyx")) if machine == "x86_64" or path.stem not in X86_ONLY]


def kernel(source: Path) -> Extension:
    return Extension(
        ".".join(source.with_suffix("").parts),
        [str(source)],
        include_dirs=[str(NATIVE)],
        depends=[str(header) for header in sorted(NATIVE.glob("*.h"))],
        extra_compile_args=[*FLAGS, *X86_ONLY.get(source.stem, [])],
    )


if __name__ == "__main__":
    kernels = [kernel(source) for source in sources(Path(), platform.machine())]
    modules = cythonize(
        [*kernels, SHARED], compiler_directives=DIRECTIVES, nthreads=2, shared_utility_qualified_name=SHARED.name
    )
    setup(ext_modules=modules, options={"build_ext": {"parallel": 2}})

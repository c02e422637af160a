"""The kernels' tests, with their odd sizes and strides, on a copy built with AddressSanitizer."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks._rig.process import ROOT
from benchmarks._rig.site import Figures
from edge.errors import InputError

LEFT_OUT = (".*", "build", "dist", "*.so", "__pycache__")
TESTS = (
    "tests/native",
    "tests/models",
    "tests/extraction",
    "tests/objects",
    "tests/camera/test_mjpeg.py",
    "tests/link/test_evidence.py",
)
FLAGS = {"CFLAGS": "-fsanitize=address -fno-omit-frame-pointer", "LDFLAGS": "-fsanitize=address"}


def sanitized(folder: Path) -> Figures:
    _build(folder)
    # Python's own allocator would hide small overruns. The C++ library must be there when OpenCV first throws.
    preload = " ".join(map(_library, ("libasan.so", "libstdc++.so")))
    settings = {"LD_PRELOAD": preload, "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
    command = [sys.executable, "-m", "pytest", "-q", "-s", "-k", "not neon and not clips", *TESTS]
    run = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)
    if run.returncode:
        print(run.stdout[-4000:], run.stderr[:4000], file=sys.stderr)
    if run.returncode and "AddressSanitizer" not in run.stderr:
        raise InputError("The kernels' tests fail, for a reason other than the sanitizer.")
    return {
        "kernels": sum(b"__asan_report" in kernel.read_bytes() for kernel in folder.glob("native/*.so")),
        "tests_passed": sum(map(int, re.findall(r"(\d+) passed", run.stdout))),
        "sanitizer_errors": run.stderr.count("ERROR: AddressSanitizer"),
    }


def _build(folder: Path) -> None:
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(*LEFT_OUT))
    command = [sys.executable, "setup.py", "-q", "build_ext", "--inplace", "--parallel", "1"]
    subprocess.run(command, cwd=folder, env=os.environ | FLAGS, check=True, stdout=subprocess.DEVNULL)


def _library(name: str) -> str:
    return subprocess.run(
        ["gcc", f"-print-file-name={name}"], check=True, capture_output=True, text=True
    ).stdout.strip()

"""The vector kernels, cross-compiled and running under qemu-aarch64, behind the interface of the native builds."""

import pickle
import subprocess
from functools import cache, partial
from pathlib import Path

import numpy as np

from release import python

instructions = "neon"


@cache
def _emulated():
    interpreter, script = (
        python.sysroot() / f"usr/bin/python{python.VERSION}",
        Path(__file__).with_name("neon_guest.py"),
    )
    folders = python.kernel(python.NATIVE / "simd_base.pyx").parent, python.wheels("numpy", ["numpy"])
    guest = subprocess.Popen(
        [*python.emulator(), interpreter, "-I", script, *folders], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    assert pickle.load(guest.stdout) == instructions
    return guest


def _call(name, *arguments):
    guest = _emulated()
    pickle.dump((name, arguments, [getattr(argument, "strides", None) for argument in arguments]), guest.stdin)
    guest.stdin.flush()
    result, after = pickle.load(guest.stdout)
    if isinstance(result, Exception):
        raise result
    for argument, value in zip(arguments, after, strict=True):
        if isinstance(argument, np.ndarray):
            argument[...] = value
    return result


def __getattr__(name):
    if name.startswith("_"):
        raise AttributeError(name)
    return partial(_call, name)

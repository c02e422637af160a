"""Builds the Pi 4's image and boots it under QEMU.

usage: python -m tests.boot [SEED]
"""

import random
import sys
import time
import traceback

from benchmarks._rig.broker import Listener, Mosquitto, issue
from release import image
from release.tools import CACHE, emptied
from tests.boot.machine import BROKER_HOST, Machine
from tests.boot.story import Story


def passes(check):
    start, verdict = time.monotonic(), "ok"
    try:
        check()
    except Exception:
        traceback.print_exc()
        verdict = "FAIL"
    print(f"{verdict:<4} {check.__name__.replace('_', ' ')} ({time.monotonic() - start:.0f} s)", flush=True)
    return verdict == "ok"


def main(seed):
    folder = emptied(CACHE / "boot-test")
    print(f"Seed {seed}. The guest's log is {folder / 'console.log'}.", flush=True)
    card, broker = image.build("pi4", folder), Mosquitto(folder / "broker")
    broker.stop()
    issue(broker.certs, "broker", host=BROKER_HOST)
    broker.start()
    machine, admin = Machine(card, folder, broker.port), Listener(broker)
    try:
        first, *rest = Story(machine, broker, admin, random.Random(seed)).checks()
        results = [True, *map(passes, rest)] if passes(first) else [False] * (1 + len(rest))
    finally:
        machine.cut_power()
        admin.close()
        broker.stop()
    print(f"{sum(results)} passed, {results.count(False)} failed")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else random.randrange(10**6)))

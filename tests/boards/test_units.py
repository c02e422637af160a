import shutil
import subprocess

import pytest

from release.deb import FILES, PREFIX
from release.tools import ROOT, copy, write

UNITS = sorted(path.name for path in (ROOT / "systemd").glob("*.service"))
ADDITIONS = {
    "package": {},
    "jetson": {"boards/jetson-orin-nano/service.conf": "etc/systemd/system/catwalk.service.d/board.conf"},
    "image": {"release/card/root": "."},
}


def analyze(root, *arguments):
    return subprocess.run(["systemd-analyze", f"--root={root}", *arguments], capture_output=True, text=True)


@pytest.fixture(params=ADDITIONS)
def root(request, tmp_path):
    """The units where they are installed, with programs to stand for those that they start."""
    for source, target in (FILES | ADDITIONS[request.param]).items():
        copy(ROOT / source, tmp_path / target)
    for program in (f"{PREFIX}/bin/python", "usr/bin/mount"):
        write(tmp_path / program, "").chmod(0o755)
    for target in ("sysinit.target", "basic.target"):
        shutil.copy(f"/lib/systemd/system/{target}", tmp_path / "usr/lib/systemd/system")
    return tmp_path


@pytest.mark.parametrize("unit", UNITS)
def test_the_units_are_sound_and_hardened(root, unit):
    verdict = analyze(root, "verify", "--recursive-errors=no", "--man=no", unit)
    assert (verdict.returncode, verdict.stderr) == (0, "")
    score = analyze(root, "security", "--offline=true", "--threshold=25", unit)
    assert score.returncode == 0, score.stdout[-200:]


def test_a_misspelt_key_would_be_caught(root):
    unit = root / FILES["systemd/catwalk.service"]
    unit.write_text(unit.read_text().replace("WatchdogSec", "WatchdogSecs"))
    assert analyze(root, "verify", "--recursive-errors=no", "--man=no", unit.name).returncode

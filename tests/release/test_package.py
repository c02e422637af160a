"""The whole package is built and installed by `make test-boot`. Here are its guards and its scripts."""

import re
import subprocess

import pytest

from edge.errors import InputError
from release import deb
from release.tools import ROOT, copy, run, write


def test_the_licence_notes_name_every_dependency():
    notes = (ROOT / "docs/licences.md").read_text()
    assert [name for name in deb.PROJECT["dependencies"] if f"| {re.split('[<>=]', name)[0]} |" not in notes] == []


@pytest.mark.parametrize(
    ("call", "libraries", "cause"), [("arc4random", [], "GLIBC 2.36"), ("res_query", ["-lresolv"], "libresolv")]
)
def test_a_binary_that_jetpack_could_not_load_is_refused(tmp_path, call, libraries, cause):
    command = [
        "aarch64-linux-gnu-gcc",
        "-shared",
        "-o",
        tmp_path / "new.so",
        "-xc",
        "-",
        "-Wl,--no-as-needed",
        *libraries,
    ]
    subprocess.run(command, input=f"int {call}(); int f() {{ return {call}(); }}".encode(), check=True)
    with pytest.raises(InputError, match=cause):
        deb.check_symbols(tmp_path)


def test_state_outlives_an_upgrade_and_a_removal_but_not_a_purge(tmp_path):
    root, files = tmp_path / "root", tmp_path / "files"
    write(root / "var/lib/dpkg/status", "")
    (root / "etc").mkdir()
    for source, target in deb.FILES.items():
        copy(ROOT / source, files / target)

    def dpkg(*arguments):
        run("dpkg", f"--root={root}", "--force-not-root,script-chrootless,bad-path", "--log=/dev/null", *arguments)
        return (root / "var/lib/catwalk/catwalk.toml").exists()

    def install(version):
        write(files / "DEBIAN/control", f"Package: catwalk\nVersion: {version}\nArchitecture: all\nDescription: x\n")
        run("dpkg-deb", "-Znone", "--root-owner-group", "--build", files, tmp_path / "p.deb")
        return dpkg("--install", tmp_path / "p.deb")

    install(1)
    assert "catwalk:" in (root / "etc/passwd").read_text()
    assert (root / "etc/systemd/system/multi-user.target.wants/catwalk.service").is_symlink()
    write(root / "var/lib/catwalk/catwalk.toml", "")
    assert [install(2), dpkg("--remove", "catwalk"), dpkg("--purge", "catwalk")] == [True, True, False]

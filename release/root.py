"""The image's root: Debian's files, with the little set-up that a read-only system without logins needs.

Packages are unpacked and never configured, which takes seconds and runs no arm64 code.
"""

import re
from pathlib import Path

from release import notices
from release.archive import Archive, control, unpack
from release.tools import CACHE, ROOT, copy, emptied, link, remove, run, stage, write

SUITE, COMPONENTS = "trixie", "main non-free-firmware"
PROGRAMS = (
    *("base-files", "base-passwd", "coreutils", "dash", "grep", "libc-bin", "netbase", "sed", "util-linux", "mount"),
    *("systemd", "systemd-resolved", "systemd-timesyncd", "udev", "kmod", "wpasupplicant"),
    *("e2fsprogs", "fdisk", "libexpat1", "libstdc++6"),
    "libbpf1",  # Without it systemd passes over SocketBindDeny in silence.
)
DATA = ("busybox-static", "ca-certificates", "firmware-brcm80211", "raspi-firmware", "wireless-regdb")
UNUSED_DRIVERS = ("drivers/gpu", "drivers/infiniband", "drivers/staging", "sound")
UNUSED = ("boot/*", "usr/lib/linux-image-*", "usr/lib/raspi-firmware", "usr/bin/busybox", "var/*")
UNREAD = ("usr/share/man", "usr/share/info", "usr/share/locale", "usr/share/doc/*/*.gz", "usr/lib/*/gconv")
ENABLED = ("systemd-networkd", "systemd-resolved", "systemd-timesyncd")
MASKED = ("getty.target", "serial-getty@.service", "ctrl-alt-del.target", "emergency.service", "rescue.service")
NOT_STARTED = (
    *(
        f"usr/lib/systemd/system/{target}.target.wants/{units}"
        for target, units in (("multi-user", "*"), ("sockets", "dbus.*"))
    ),
    *(f"usr/lib/systemd/system/sysinit.target.wants/{units}" for units in ("*mount", "ldconfig.*", "*update*")),
    "usr/lib/systemd/system-generators/systemd-[!d]*",
    "etc/systemd/system/network-online.target.wants",
    *(f"usr/lib/tmpfiles.d/{name}.conf" for name in ("credstore", "debian", "home", "provision")),
)
"""Logins, and whatever would write to the root or serve hardware that is not there."""
LINKS = {
    "etc/mtab": "/proc/self/mounts",
    "etc/resolv.conf": "/run/systemd/resolve/resolv.conf",
    "etc/systemd/network": "/var/lib/catwalk-network",
    "usr/lib/ssl/cert.pem": "/etc/ssl/certs/ca-certificates.crt",
    "usr/lib/firmware/regulatory.db": "regulatory.db-debian",
    "usr/lib/firmware/regulatory.db.p7s": "regulatory.db.p7s-debian",
    "etc/systemd/system/default.target": "/usr/lib/systemd/system/multi-user.target",
    **{f"etc/systemd/system/{unit}": "/dev/null" for unit in MASKED},
}


def debian() -> Path:
    """Everything that comes from Debian, the kernel and the Pi's firmware included."""
    return stage("debian", [SUITE, PROGRAMS, DATA, UNUSED_DRIVERS], _unpack_debian)


def kernel_version() -> str:
    return next((debian() / "usr/lib/modules").iterdir()).name


def _unpack_debian(root: Path) -> None:
    archive = Archive(SUITE, COMPONENTS)
    kernel = control(archive.fetch("linux-image-arm64")[0])["Depends"].split()[0]
    packages = [*archive.fetch_with_dependencies(*PROGRAMS), *archive.fetch(kernel, *DATA)]
    unpack(packages, root)
    modules = next((root / "usr/lib/modules").iterdir())
    remove(modules / "kernel", *UNUSED_DRIVERS)
    run("depmod", "--basedir", root, modules.name)
    write(root / "usr/share/doc/image.md", notices.of_debian(packages, root))
    records = (f"Status: install ok installed\n{run('dpkg-deb', '--field', package)}" for package in packages)
    write(root / "var/lib/dpkg/status", "\n".join(records))


def assemble(package: Path) -> Path:
    root = emptied(CACHE / "root")
    link(debian(), root)
    _add_users(root)
    _install(package, root)
    authorities = sorted(root.glob("usr/share/ca-certificates/mozilla/*.crt"))
    write(root / "etc/ssl/certs/ca-certificates.crt", "\n".join(file.read_text() for file in authorities))
    run("systemctl", f"--root={root}", "enable", *ENABLED)
    remove(root, *UNUSED, *UNREAD, *NOT_STARTED, *LINKS)
    for name, target in LINKS.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(target)
    copy(ROOT / "release/card/root", root)
    write(root / "etc/machine-id", "")
    (root / "boot/firmware").mkdir()
    run("chmod", "-R", "go=u-w", *(root / path.name for path in (ROOT / "release/card/root").iterdir()))
    return root


def _add_users(root: Path) -> None:
    """Debian's own lists, in which no account has a password."""
    for name in ("passwd", "group"):
        copy(root / f"usr/share/base-passwd/{name}.master", root / "etc" / name)
    copy(root / "usr/share/libc-bin/nsswitch.conf", root / "etc/nsswitch.conf")
    wanted = "".join(file.read_text() for file in sorted(root.glob("usr/lib/sysusers.d/*.conf")))
    # The systemd of Debian 12 does not know the newer mark for a locked account.
    run("systemd-sysusers", f"--root={root}", "-", input=re.sub(r"^u!", "u", wanted, flags=re.MULTILINE))


def _install(package: Path, root: Path) -> None:
    """By this machine's dpkg, which checks its dependencies and runs its scripts."""
    write(root / "var/lib/dpkg/status", (root / "var/lib/dpkg/status").read_text())
    forced = "--force-architecture,not-root,script-chrootless,unsafe-io,bad-path"
    run("dpkg", f"--root={root}", forced, "--path-include=*", "--log=/dev/null", "--install", package)

"""Tries one thing that each limit of the service forbids, and writes the names of the limits that held to a file."""

import ctypes
import mmap
import os
import socket
import sys
from pathlib import Path

LIBC = ctypes.CDLL(None)


def text(path):
    return Path(path).read_text()


def own_cgroup(name):
    return text(f"/sys/fs/cgroup{text('/proc/self/cgroup').split(':')[-1].strip()}/{name}").strip()


ATTEMPTS = {
    "CapabilityBoundingSet": lambda: "CapBnd:\t0000000000000000" not in text("/proc/self/status"),
    "DevicePolicy": lambda: os.open("/dev/nvmap", os.O_RDWR),
    "InaccessiblePaths": lambda: os.access("/var/lib/catwalk-network", os.R_OK),
    "LockPersonality": lambda: LIBC.personality(0x0020000) != -1,
    "MemoryDenyWriteExecute": lambda: mmap.mmap(-1, 4096, prot=mmap.PROT_WRITE | mmap.PROT_EXEC),
    "MemoryMax": lambda: own_cgroup("memory.max") == "max",
    "NoNewPrivileges": lambda: "NoNewPrivs:\t0" in text("/proc/self/status"),
    "PrivateTmp": lambda: Path("/tmp/argus_socket").exists(),
    "ProtectControlGroups": lambda: not os.statvfs("/sys/fs/cgroup").f_flag & os.ST_RDONLY,
    "ProtectHostname": lambda: str(Path("/proc/self/ns/uts").readlink()) == text("/run/test/uts").strip(),
    "ProtectKernelLogs": lambda: Path("/dev/kmsg").stat().st_rdev != 0,
    "ProtectKernelModules": lambda: os.access("/usr/lib/modules", os.R_OK),
    "ProtectKernelTunables": lambda: not os.statvfs("/proc/sys").f_flag & os.ST_RDONLY,
    "ProtectProc": lambda: text("/proc/1/status"),
    "ProtectSystem": lambda: Path(f"/run/test/{os.getpid()}").mkdir(),
    "RestrictAddressFamilies": lambda: socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET),
    "RestrictSUIDSGID": lambda: os.fchmod(os.memfd_create("program"), 0o4700),
    "SocketBindDeny": lambda: socket.socket().bind(("127.0.0.1", 8080)),
    "SystemCallFilter": lambda: LIBC.mincore(None, 0, None) == 0,
    "TasksMax": lambda: own_cgroup("pids.max") != "256",
    # Last, since it changes who the process is.
    "RestrictNamespaces": lambda: LIBC.unshare(0x10000000) == 0,
}
"""Each raises OSError or returns False when it is stopped."""


def is_stopped(attempt):
    try:
        return attempt() is False
    except OSError:
        return True


if __name__ == "__main__":
    with Path(sys.argv[1]).open("w") as report:
        print(*(limit for limit, attempt in ATTEMPTS.items() if is_stopped(attempt)), file=report)

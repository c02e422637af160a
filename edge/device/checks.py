"""What `doctor` checks, and how to put each fault right. The facts come from a running device or from a probe."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from edge.boards.profile import Board
from edge.boards.sensors import celsius, strain
from edge.camera.exposure import level
from edge.camera.frame import Frame
from edge.device.vitals import free_mb
from edge.envelope import clock_synchronised
from edge.events import Record
from edge.hostnames import NOT_FOUND

HEAT_MARGIN = 5
DIM, WHITE, GLARE = 35, 250, 0.15
SPAN, FAINT_EDGE, SHARP = 8, 20, 0.2
KEPT_RATE = 0.8
ROOM_MB = 100
BROKER_FIXES = {
    NOT_FOUND: "Check the name in mqtt.url, and the network's DNS server and search domain, or give an address.",
    "not permitted": "A limit of the service or a firewall on this board forbids it. See `systemctl cat catwalk`.",
    "another device": "Give one of the two another id.",
    "hung up": "Check the scheme and port in mqtt.url, and mqtt.certificate.",
    "too large": "Raise the broker's limit on the size of a packet.",
    "login": "Check mqtt.password, and that the broker has this device's account and has been reloaded.",
    "certificate": "Set mqtt.ca to the authority that signed the broker's certificate, and dial the name in it.",
    "refuses": "Give the broker the ACL that `catwalk enrol` writes, and log in as the device's id.",
    "": "Check the network cable or Wi-Fi, mqtt.url, and that the broker runs.",
}


class Finding(Record):
    found: str
    fix: str | None = None
    """Null when all is well."""


def board(profile: Board) -> Finding:
    heat, trouble = celsius(profile), strain(profile, HEAT_MARGIN)
    found = profile.name + (f", {heat:.0f} C" if heat is not None else "")
    return Finding(found=found, fix=trouble and f"{trouble[0].upper()}{trouble[1:]}.")


def picture(frame: Frame | None, error: str | None, fps: float | None, wanted_fps: float) -> dict[str, Finding]:
    if not frame or error:
        fix = "Check the camera's cable and camera.source, and that no other program is using it."
        return {"camera": Finding(found=error or "no picture has come", fix=fix)}
    camera = Finding(found=f"{frame.width}x{frame.height}")
    return {"camera": camera, "light": _light(frame), "focus": _focus(frame), "frame rate": _rate(fps, wanted_fps)}


def _light(frame: Frame) -> Finding:
    brightness = level(frame) - 1
    burnt = float(np.mean(frame.y[::4, ::4] >= (WHITE if frame.full_range else 16 + WHITE * 219 // 255)))
    found = f"brightness {brightness:.0f} of 255, {burnt:.0%} burnt out"
    if brightness < DIM:
        return Finding(found=found, fix="Take the cap off the lens, or put more light on the table.")
    return Finding(found=found, fix="Dim or move the lamp that glares on the table." if burnt > GLARE else None)


def _focus(frame: Frame) -> Finding:
    """The steepest steps between neighbours, as a share of the whole rise of the strongest edges."""
    shrink = max(frame.width // 1920, 1)
    luma = cv2.blur(frame.y[::shrink, ::shrink], (1, 3)).astype(np.int16)
    step, rise = (float(np.quantile(np.abs(luma[::3, gap:] - luma[::3, :-gap]), 0.999)) for gap in (1, SPAN))
    if rise < FAINT_EDGE:
        return Finding(found="no edges to judge by", fix="Lay a few cards or a printed page on the table.")
    fix = "Peel the film off the lens, clean it, and turn it until a card's index is crisp."
    return Finding(
        found=f"sharpness {step / rise:.2f}, where {SHARP} is enough", fix=None if step / rise >= SHARP else fix
    )


def _rate(fps: float | None, wanted: float) -> Finding:
    if fps is None:
        return Finding(found="too early to tell")
    fix = "Add light, give the camera a USB port of its own, or lower camera.fps or camera.width and camera.height."
    return Finding(found=f"{fps:.1f} of {wanted:g} a second", fix=None if fps >= KEPT_RATE * wanted else fix)


def serial(faults: Mapping[str, str | None], profile: Board) -> Finding:
    """One port that works is enough, since a board's USB port may be serving its camera."""
    if working := [port for port, fault in faults.items() if not fault]:
        return Finding(found=", ".join(working))
    if faults or profile.serial.uart:
        return Finding(found="; ".join(filter(None, faults.values())) or "no port is free", fix=profile.serial.advice)
    return Finding(found="none is set")


def broker(url: str | None, fault: str | None) -> Finding:
    if not (url and fault):
        return Finding(found=url or "none is set, so events stay on this device")
    return Finding(found=f"{url}: {fault}", fix=next(fix for word, fix in BROKER_FIXES.items() if word in fault))


def clock() -> Finding:
    now = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime())
    if clock_synchronised():
        return Finding(found=now)
    fix = "Let the device reach a time server, or name one as ntp in network.toml. Until then alerts bear a wrong time."
    return Finding(found=f"{now}, not synchronised", fix=fix)


def disk(folder: Path) -> Finding:
    existing = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if not os.access(existing, os.W_OK):
        fix = "Check device.state_dir and who owns it. A card that has turned read-only is worn out: replace it."
        return Finding(found=f"{existing} cannot be written to", fix=fix)
    free = free_mb(existing) or 0
    fix = "Fetch the evidence and lower evidence.quota_mb, or use a larger card."
    return Finding(found=f"{free} MB free", fix=None if free >= ROOM_MB else fix)

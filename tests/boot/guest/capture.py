"""Stands in for rpicam-vid or gst-launch-1.0, by the name that it has, with a Camera Module 2 over colour bars.

It first does what the real program needs of the system, so a sandbox that would stop the one stops the other.
"""

import mmap
import os
import socket
import sys
import time
from pathlib import Path

BARS = [(1, 1, 1), (0, 1, 1), (1, 1, 0), (0, 1, 0), (1, 0, 1), (0, 0, 1), (1, 0, 0), (0, 0, 0)]
"""Those of the kernel's vivid camera too, as blue, green and red, each at 75%."""
CROPPED = 1920 / 3280
WORDS = sys.argv[1:]


def picture(width, height, view, full_range):
    """I420 of the middle `view` of the bars."""
    floor, luma_scale, chroma_scale = (0, 191, 191) if full_range else (16, 164, 168)
    colours = []
    for blue, green, red in BARS:
        luma = 0.299 * red + 0.587 * green + 0.114 * blue
        chroma = (blue - luma) / 1.772, (red - luma) / 1.402
        colours.append([floor + luma_scale * luma, *(128 + chroma_scale * part for part in chroma)])
    row = [colours[int(8 * (0.5 + view * (x / width - 0.5)))] for x in range(width)]
    y, u, v = (bytes(round(colour[plane]) for colour in row) for plane in range(3))
    return y * height + u[::2] * (height // 2) + v[::2] * (height // 2)


def stream(file, frame, fps):
    while True:
        file.write(frame)
        file.flush()
        time.sleep(1 / fps)


def list_modes():
    print(Path(f"{sys.argv[0]}.modes").read_text())


def rpicam():
    for node in ("/dev/video0", "/dev/media0"):
        os.close(os.open(node, os.O_RDWR))
    socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 15).bind((0, 2))  # udev's news of devices
    given = {word: WORDS[place + 1] for place, word in enumerate(WORDS[:-1])}
    if "--list-cameras" in WORDS:
        list_modes()
    elif "--metadata" in given:
        Path(given["--metadata"]).write_text("ExposureTime=9994\nAnalogueGain=2.5\n")
    else:
        view = 1 if given.get("--mode", "").startswith(("1640:1232", "3280:2464")) else CROPPED
        with Path(given["--output"]).open("wb") as file:
            stream(file, picture(int(given["--width"]), int(given["--height"]), view, True), int(given["--framerate"]))


def argus():
    os.close(os.open("/dev/nvmap", os.O_RDWR))
    socket.socket(socket.AF_UNIX).connect("/tmp/argus_socket")
    mmap.mmap(-1, 4096, prot=mmap.PROT_WRITE | mmap.PROT_EXEC)
    for folder in ("/tmp", os.environ["HOME"]):  # GStreamer keeps its index of plug-ins in the second.
        Path(folder, "gstreamer").touch()
    list_modes()
    given = dict(pair.split("=") for word in WORDS for pair in word.split(",") if "=" in pair)
    if "fd" in given:
        view = 1 if given.get("sensor-mode") in ("0", "1", "3") else CROPPED
        with os.fdopen(int(given["fd"]), "wb") as file:
            stream(file, picture(int(given["width"]), int(given["height"]), view, False), int(given["framerate"][:-2]))


if __name__ == "__main__":
    rpicam() if sys.argv[0].endswith("rpicam-vid") else argus()

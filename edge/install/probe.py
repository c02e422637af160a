"""Tries the camera, the ports and the broker of a config, on a machine where the appliance is not running.

usage: python -m edge.install.probe CONFIG
"""

import sys
import time
from pathlib import Path

from pydantic import TypeAdapter

from edge.boards.profile import Board, this_board
from edge.camera.exposure import SETTLE_S
from edge.camera.settings import CameraSettings
from edge.camera.source import open_source
from edge.config.load import load_config
from edge.config.schema import Config
from edge.device import checks
from edge.errors import InputError
from edge.install.service import run_as_service
from edge.link.connection import CONNECT_S, Broker, Connection, LinkDownError
from edge.link.serial_port import PORT_ERRORS, open_port
from edge.link.settings import SerialSettings
from edge.link.topics import Topics

FINDINGS = TypeAdapter(dict[str, checks.Finding])


def examine_as_service(path: Path) -> dict[str, checks.Finding]:
    """Root could open and reach much that the service cannot."""
    return FINDINGS.validate_json(run_as_service([sys.executable, "-I", "-m", "edge.install.probe", str(path)]))


def examine(config: Config, folder: Path, board: Board) -> dict[str, checks.Finding]:
    """`folder` holds the config file."""
    ports = [config.serial] if config.serial else [SerialSettings(port=port) for port in board.ports()]
    return {
        "board": checks.board(board),
        **_picture(config.camera),
        "serial": checks.serial({port.port: _port_fault(port) for port in ports}, board),
        "broker": checks.broker(config.mqtt.url if config.mqtt else None, _broker_fault(config, folder)),
        "clock": checks.clock(),
        "disk": checks.disk(config.device.state_dir),
    }


def _picture(camera: CameraSettings) -> dict[str, checks.Finding]:
    frame = None
    try:
        with open_source(camera.source, camera) as footage:
            for frame in footage:
                if frame.t >= SETTLE_S:
                    break
    except InputError as error:
        return checks.picture(None, str(error), 0, 0)
    fps = frame.index / frame.t if frame and frame.t else footage.fps
    return checks.picture(frame, None, fps, min(camera.fps, footage.fps))


def _port_fault(port: SerialSettings) -> str | None:
    try:
        open_port(port).close()
    except PORT_ERRORS as error:
        return str(error)
    return None


def _broker_fault(config: Config, folder: Path) -> str | None:
    """Logs in, and repeats that the device is offline, which tries the ACL."""
    if not (mqtt := config.mqtt):
        return None
    try:
        link = Connection(Broker.of(mqtt, config.device.id, folder))
        link.publish(topic := Topics(config.device.id).status, b"offline")
        deadline = time.monotonic() + CONNECT_S
        while not link.acks and time.monotonic() < deadline:
            link.pump(0.2)
        link.close(gracefully=True)
    except (LinkDownError, InputError) as error:
        return str(error)
    return f"the broker refuses {topic}" if not link.acks or link.acks[0][1].is_failure else None


def main(path: Path) -> None:
    try:
        print(FINDINGS.dump_json(examine(load_config(path), path.parent, this_board())).decode())
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

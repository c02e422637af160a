"""Heat and power, which slow a board down without a word."""

from pathlib import Path

from edge.boards.profile import Board, read

CLASSES = Path("/sys/class")


def celsius(board: Board, classes: Path = CLASSES) -> float | None:
    zones = [(read(zone / "type"), read(zone / "temp")) for zone in classes.glob("thermal/thermal_zone*")]
    readings = [(kind, round(int(value) / 1000, 1)) for kind, value in zones if value.removeprefix("-").isdigit()]
    named = [value for kind, value in readings if kind == board.sensors.thermal_zone]
    return max(named or [value for _, value in readings], default=None)


def strain(board: Board, margin: float = 0, classes: Path = CLASSES) -> str | None:
    """Why the board is throttled, or within `margin` degrees of it, and what to do."""
    monitors = (each for each in classes.glob("hwmon/hwmon*") if read(each / "name") == board.sensors.undervoltage)
    if any(read(monitor / "in0_lcrit_alarm") == "1" for monitor in monitors):
        return "the supply voltage is too low: use the board's own power supply and a shorter cable"
    if (celsius(board, classes) or 0) >= board.sensors.throttles_at - margin:
        return "the processor is hot enough to slow down: give it air, a heat sink or a fan"
    return None

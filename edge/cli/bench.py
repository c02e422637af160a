"""`catwalk bench`."""

import click

from edge.boards.profile import this_board
from edge.cli.output import progress
from edge.device import checks
from edge.install.capacity import FPS, SEATS, Cost, measure
from native.simd import instructions

CAMERAS = {"YU12": "CSI", "YUYV": "USB, raw", "MJPG": "USB, MJPEG"}


@click.command()
@click.option("--seconds", type=click.IntRange(1, 600), default=30, show_default=True, help="Of play, at each size.")
def command(seconds: int) -> None:
    """Measure how many frames a second this board can sustain. It needs no camera."""
    costs = {}
    for size in SEATS:
        with progress(size, seconds) as advance:
            costs[size] = measure(size, seconds, advance)
    board = checks.board(this_board())
    click.echo(f"{board.found}, with {instructions} kernels. {board.fix or ''}".strip() + "\n")
    click.echo(f"{'':<6} {'camera':<11} {'read':>8} {'analyse':>8} {'evidence':>9} {'sustains':>9}")
    for size, cost in costs.items():
        for fourcc, camera in CAMERAS.items():
            times = f"{cost.reading[fourcc]:5.1f} ms {cost.analysis:5.1f} ms {cost.evidence:6.1f} ms"
            click.echo(f"{size:<6} {camera:<11} {times} {cost.sustained_fps(fourcc):5.0f} fps")
    click.echo(f"\n{_advice(costs)}")


def _advice(costs: dict[str, Cost]) -> str:
    for size, cost in reversed(costs.items()):
        if (fps := cost.sustained_fps("MJPG")) >= FPS:
            slowest = f"One frame in a hundred takes over {cost.slowest:.0f} ms."
            return f"With any camera this board can watch {size} at {30 if fps >= 30 else FPS} fps. {slowest}"
    return f"This board cannot decode an MJPEG camera at {FPS} fps. Choose a row above that reaches it."

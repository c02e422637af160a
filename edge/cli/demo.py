"""`catwalk demo`."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
import tomlkit

from edge.appliance import Appliance
from edge.camera.frame import Frame
from edge.cli.output import print_messages
from edge.config.load import parse_config
from edge.config.schema import Config
from edge.domains.desk import plan
from edge.domains.desk.guesses import GUESSES
from edge.envelope import Message, Stamper
from edge.events import Alert, Event
from edge.knowledge import Knowledge
from edge.simulator.desk_scripts import Bench, workshop
from edge.simulator.render.stage import Record
from edge.simulator.saving import save_film
from edge.simulator.scoring import match, score_alerts
from edge.simulator.table.film import Film, Wish

MAX_ROUNDS = 1000
CHEATS = ("bet_capped", "loser_paid", "late_bet", "card_switched", "winner_not_paid", "tray_touched", "dealer_draw")
MOVES = ("double", "split", "natural", "insurance", "surrender")
# At a table these come several times a second, and would bury the alerts on a terminal.
CHATTER = ("contact", "action", "chips")
LATE_S = 3
"""How long after a run at the desk its alert may come."""


class Show(NamedTuple):
    introduction: str
    config: str
    frames: Iterator[Frame]
    truth: Callable[[], Record]
    summary: Callable[[list[Event]], str]
    models: dict[str, bytes]
    """Files for the models folder, by name."""


def _clock(t: float) -> str:
    return f"{int(t) // 60}:{int(t) % 60:02d}"


def _verdict(t: float, rule: str, caught: bool) -> str:
    return f"  {_clock(t):>6}  {rule:<18} {'caught' if caught else 'MISSED'}"


def _table(seed: int, rounds: int) -> Show:
    cheats = (CHEATS[index % len(CHEATS)] for index in range(rounds))
    wishes = [Wish(move=MOVES[i // 3 % len(MOVES)]) if i % 3 == 1 else Wish(next(cheats)) for i in range(rounds)]
    film = Film(seed, wishes, seats=3, quarter_turns=0, felt="green", fps=15)
    staged = [violation for game in film.rounds for violation in game.violations]

    def summary(events: list[Event]) -> str:
        tally, seen = score_alerts(staged, events), sum(event.type == "round" for event in events)
        lines = [_verdict(v.start, v.rule, v in tally.found) for v in staged]
        counts = f"Rounds followed: {seen} of {rounds}. Caught: {len(tally.found)} of {len(staged)}."
        return "\n".join(["What the simulator staged:", *lines, f"{counts} False alerts: {len(tally.false)}."])

    introduction = (
        f"A simulated blackjack table, {_clock(film.stage.seconds)} long. Catwalk sees only the pixels. "
        f"The first cheat comes at {_clock(staged[0].start)}."
    )
    return Show(introduction, film.config, film.frames(), film.truth, summary, {})


def _desk(seed: int, rounds: int) -> Show:
    desk, staged = workshop(seed, rounds)

    starts = [start for _, start in staged]
    runs = [(rule, start, end) for (rule, start), end in zip(staged, [*starts, math.inf][1:], strict=True)]

    def summary(events: list[Event]) -> str:
        alerts = [event for event in events if isinstance(event, Alert)]
        tally = match(runs, alerts, lambda run, alert: alert.rule == run[0] and run[1] <= alert.t < run[2] + LATE_S)
        lines = [_verdict(run[1], run[0], run in tally.found) for run in runs]
        counts = f"Caught: {len(tally.found)} of {len(runs)}. Other alerts: {len(tally.false)}."
        return "\n".join(["What the simulator staged, after one correct run:", *lines, counts])

    introduction = (
        "A simulated desk. Someone takes medicine, a notebook is brought and named, and then a kit is packed to a "
        "plan: correctly at first, and after that with a slip each time. Catwalk sees only the pixels. All of "
        "scene.guesses is on here: a real desk names only what it has been taught, unless you turn them on."
    )
    zones = [zone.model_dump(mode="json", exclude_none=True) for zone in Bench.ZONES]
    config = tomlkit.dumps({"device": {"id": "desk"}, "scene": {"guesses": list(GUESSES), "zones": zones}})
    return Show(introduction, config, desk.frames(), desk.truth, summary, {plan.FILE: Bench.plan().dump()})


def _paced(frames: Iterable[Frame]) -> Iterator[Frame]:
    start = time.monotonic()
    for frame in frames:
        time.sleep(max(start + frame.t - time.monotonic(), 0))
        yield frame


class Audience:
    """Prints the events, and keeps those that the summary needs."""

    def __init__(self, config: Config) -> None:
        self.kept: list[Event] = []
        self._hidden = CHATTER if sys.stdout.isatty() and config.scene.domain == "blackjack" else ()

    def hear(self, message: Message) -> None:
        if message.event.type not in self._hidden:
            print_messages([message])
        if message.event.type in ("round", "alert"):
            self.kept.append(message.event)


def _play(show: Show, fast: bool) -> None:
    config = parse_config(show.config, Path())
    stamper, audience = Stamper(config.device.id), Audience(config)
    for _, events in Appliance(config.scene, Knowledge().updated(show.models)).watch(
        show.frames if fast else _paced(show.frames)
    ):
        for event in events:
            audience.hear(stamper.stamp(event))
    click.echo(show.summary(audience.kept), err=True)


def _play_in_console(show: Show) -> None:
    from edge.cli.console import require_extra

    require_extra()
    from edge.console.demo import serve_demo

    def conclude() -> None:
        click.echo(f"{show.summary(audience.kept)}\nThe console stays up until you press Ctrl-C.", err=True)

    audience = Audience(parse_config(show.config, Path()))
    serve_demo(show.config, show.models, _paced(show.frames), audience.hear, conclude)


@click.command()
@click.option("--rounds", type=click.IntRange(1, MAX_ROUNDS), default=4, show_default=True, help="Rounds to play.")
@click.option("--fast", is_flag=True, help="Do not wait for the clock.")
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True, help="Decides the look and the play.")
@click.option("--domain", type=click.Choice(["blackjack", "desk"]), default="blackjack", show_default=True)
@click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write film.mp4, table.toml and truth.json to a new folder instead of playing.",
)
@click.option("--console", is_flag=True, help="Also serve the web console, until Ctrl-C. It needs the console extra.")
def command(rounds: int, fast: bool, seed: int, domain: str, save: Path | None, console: bool) -> None:
    """Run the whole appliance on a simulated table with a few cheats. It needs no camera, broker or file."""
    if console and (fast or save):
        raise click.UsageError("--console plays in real time, so it goes with neither --fast nor --save.")
    show = (_table if domain == "blackjack" else _desk)(seed, rounds)
    if save:
        film = save_film(save, show.frames, show.truth(), show.config, show.models)
        click.echo(f"Saved. Try: catwalk replay {film} --config {save / 'table.toml'}", err=True)
    else:
        click.echo(show.introduction, err=True)
        _play_in_console(show) if console else _play(show, fast)

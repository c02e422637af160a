"""`catwalk read`."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import click
import cv2

from edge.camera.frame import Frame
from edge.camera.pictures import pictures_in, read_picture
from edge.cli.options import config_option
from edge.cli.output import print_messages, progress
from edge.config.schema import Config
from edge.envelope import Stamper
from edge.errors import InputError
from edge.geometry import Image, Point
from edge.objects.cards import UNREAD
from edge.objects.cards.sighting import Sighting
from edge.objects.cards.still import find_cards
from edge.objects.chips.finder import find_chips
from edge.objects.chips.net import Chip
from edge.objects.reading import ReadingEvent
from edge.text import printable

GOOD, BAD, PLAIN = (60, 200, 60), (40, 40, 255), (230, 170, 40)


def _label(picture: Image, text: str, place: Point, colour: tuple[int, int, int]) -> None:
    scale = max(picture.shape[1] / 1900, 0.45)
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 2)
    x, y = max(round(place[0] - width / 2), 3), round(place[1] + height / 2)
    cv2.rectangle(picture, (x - 3, y - height - 3), (x + width + 3, y + 5), (0, 0, 0), -1)
    cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, colour, 2, cv2.LINE_AA)


def _draw(picture: Image, cards: Sequence[Sighting], chips: Sequence[Chip], advice: Sequence[str]) -> None:
    thickness = 1 + picture.shape[1] // 1200
    for card in cards:
        colour = PLAIN if not card.face_up else BAD if UNREAD in (card.rank, card.suit) else GOOD
        cv2.polylines(picture, [card.outline.round().astype("int32")], True, colour, thickness, cv2.LINE_AA)
        place = card.marks[0].pose.point(0, -1.6) if card.face_up else card.pose[:2]
        _label(picture, card.rank + card.suit if card.face_up else "back", place, colour)
    for chip in chips:
        cv2.circle(picture, (round(chip.centre[0]), round(chip.centre[1])), round(chip.radius), PLAIN, thickness)
        _label(picture, chip.color, chip.centre, PLAIN)
    for row, line in enumerate(textwrap.wrap(" ".join(advice), min(90, max(picture.shape[1] // 9, 10))), 1):
        _label(picture, line, (0, row * max(picture.shape[1] / 55, 20)), BAD)


def _save(picture: Image, source: Path, folder: Path) -> None:
    """Never overwrites, since pictures from two folders may share a name."""
    names = (folder / f"{source.stem}.read{f'-{number}' if number > 1 else ''}.png" for number in count(1))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path = next(name for name in names if not name.exists())
        path.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    click.echo(printable(f"Drew {path}"), err=True)


def _pictures(paths: Sequence[Path], faults: list[str]) -> Iterator[Path]:
    for path in paths:
        try:
            yield from pictures_in(path) if path.is_dir() else [path]
        except (InputError, OSError) as error:
            faults.append(str(error))


@click.command()
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@config_option
@click.option("--annotate", is_flag=True, help="Draw what was read, as NAME.read.png.")
@click.option("--out", type=click.Path(path_type=Path), metavar="FOLDER", help="Draw into FOLDER, not the current one.")
def command(images: tuple[Path, ...], config: Config, annotate: bool, out: Path | None) -> None:
    """Read the cards and chips in each IMAGE, or folder of them, and say if cards are too small or blurred.

    A picture that cannot be opened is named at the end, and the rest are still read.
    """
    faults: list[str] = []
    paths, stamper = list(_pictures(images, faults)), Stamper(config.device.id)
    with progress("Reading", len(paths)) as advance:
        for done, path in enumerate(paths, 1):
            try:
                picture = read_picture(path)
                frame = Frame.from_bgr(picture)
                cards, chips = find_cards(frame), find_chips(picture)
                reading = ReadingEvent.of(click.format_filename(path), frame, cards, chips)
                print_messages([stamper.stamp(reading)])
                if annotate or out:
                    _draw(picture, cards, chips, reading.advice)
                    _save(picture, path, out or Path())
            except InputError as error:
                faults.append(str(error))
            advance(done)
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))

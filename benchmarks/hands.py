"""Hands in every labelled real clip through `catwalk replay`, also shifted, mirrored, turned and re-encoded."""

import json
from pathlib import Path

from benchmarks._support import data, replay, show
from benchmarks._variants import VARIANTS, changed, size_of
from benchmarks.clips import Count, pooled, tally

BLIND = ("baccarat-2", "breakfast", "pens-two-hands", "plate-rack", "snack-dark-skin")
"""Scenes that are only ever scored. Whoever looks at their failures must take them off this list."""


def labelled_clips() -> list[Path]:
    videos = [path for folder in ("clips", "bench") for path in sorted(data(folder).glob("*.[ma][pv][4i]"))]
    return [video for video in videos if video.with_suffix(".hands.json").exists()]


def count_hands(clip: Path, variant: str = "as it is") -> Count:
    events, size = [json.loads(line) for line in replay(changed(clip, variant), "--hands").splitlines()], size_of(clip)
    for hand in (hand for event in events if event["type"] == "hands" for hand in event["hands"]):
        hand["x"], hand["y"] = VARIANTS[variant].back(hand["x"], hand["y"], *size)
    return tally("\n".join(map(json.dumps, events)).encode(), clip.with_suffix(".hands.json"))


def run(arguments: list[str]) -> dict[str, object]:
    counts = {clip: [count_hands(clip, variant) for variant in VARIANTS] for clip in labelled_clips()}
    rows = [
        (clip.stem + " (blind)" * (clip.stem in BLIND), each[0].there, *(f"{one.found}, {one.false}" for one in each))
        for clip, each in counts.items()
    ]
    show("Hands found, and false ones", ("clip", "hands", *VARIANTS), rows)
    groups = {
        "all": list(counts),
        "bench": [clip for clip in counts if clip.parent.name == "bench"],
        "seen": [clip for clip in counts if clip.stem not in BLIND],
        "blind": [clip for clip in counts if clip.stem in BLIND],
    }
    figures: dict[str, object] = {}
    for name, clips in groups.items():
        for suffix, variants in (("", slice(None)), ("_as_it_is", slice(1))):
            total = pooled([count for clip in clips for count in counts[clip][variants]])
            figures |= {f"{name}_recall{suffix}": total.recall, f"{name}_precision{suffix}": total.precision}
    return figures

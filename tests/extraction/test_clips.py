"""The real clips, through the command that users type and the data's own scorer."""

import re
import subprocess
import sys

CLIPS = ("baccarat-1.mp4", "baccarat-2.mp4", "blocks.mp4", "chess.avi")


def score(data, clip, labels, *options):
    """Found, there and false."""
    replay = [sys.executable, "-m", "edge.cli", "replay", data / "clips" / clip, *options]
    events = subprocess.run(replay, capture_output=True, check=True).stdout
    scorer = [sys.executable, data.parent / "score.py", (data / "clips" / clip).with_suffix(f".{labels}.json")]
    line = subprocess.run(scorer, input=events, capture_output=True, check=True).stdout.decode()
    return [int(count) for count in re.search(r"(\d+)/(\d+) found, (\d+) false", line).groups()]


def test_hands_in_real_clips(data):
    scores = [score(data, clip, "hands", "--hands") for clip in CLIPS]
    assert min(found / there for found, there, _ in scores) >= 0.8
    found, there, false = map(sum, zip(*scores, strict=True))
    assert found / there >= 0.92
    assert found / (found + false) >= 0.95


def test_pickups_and_putdowns_in_a_real_clip(data):
    found, there, false = score(data, "chess.avi", "moves")
    assert found / there >= 0.85
    assert found / (found + false) >= 0.85

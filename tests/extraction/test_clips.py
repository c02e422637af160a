"""The real clips, through the command that users type and the data's own scorer."""

from benchmarks.clips import CLIPS, pooled, score
from benchmarks.hands import count_hands, labelled_clips


def test_hands_in_real_clips(data):
    counts = [score(data / "clips" / clip, "hands", "--hands") for clip in CLIPS]
    assert min(count.recall for count in counts) >= 0.8
    assert pooled(counts).recall >= 0.92
    assert pooled(counts).precision >= 0.95


def test_pickups_and_putdowns_in_a_real_clip(data):
    count = score(data / "clips" / "chess.avi", "moves")
    assert count.recall >= 0.85
    assert count.precision >= 0.85


def test_pens_are_followed_into_a_mug_and_out_of_it(data):
    count = score(data / "bench" / "pens-fingers.mp4", "moves")
    assert count.recall >= 0.7
    assert count.precision >= 0.65


def test_hands_on_real_benches(data):
    count = pooled([count_hands(clip) for clip in labelled_clips() if clip.parent.name == "bench"])
    assert count.there == 118
    assert count.recall >= 0.85
    assert count.precision >= 0.85

"""Handling, naming and anticipation on CAD-120's tracks, leaving one subject out."""

from collections import Counter
from collections.abc import Iterator
from math import dist, log
from statistics import fmean

import numpy as np

from benchmarks._desk.tracks import ACTS, FPS, Change, Video, centres, videos
from benchmarks._support import show
from edge.domains.desk.attention import most_relevant
from edge.geometry import Box
from edge.models.belief import Example
from edge.models.belief_bayes import posterior
from edge.objects.article import Article
from edge.scene.handling import Act, Handling, Span, Visit, learn_network, visits

SLACK_S = 0.5
AHEAD_S = 0.5
Claim = tuple[Act, float]


def run() -> dict[str, float]:
    everything = videos()
    folds = [
        ([v for v in everything if v.subject != subject], [v for v in everything if v.subject == subject])
        for subject in sorted({video.subject for video in everything})
    ]
    figures = _handling(folds) | _typing(folds) | _anticipation(everything)
    show("CAD-120 tracks, leaving one subject out", ["measure", "figure"], figures.items())
    return figures


def _visits(video: Video, change: Change) -> list[Visit]:
    first = max(round((change.since - 1) * FPS), 0)
    return visits(video.past[first : round(change.t * FPS)], change.box, change.since)


def _examples(video: Video, act: Act) -> Iterator[Example]:
    for change in video.changes:
        for visit in _visits(video, change) if change.act == act else ():
            grips = (
                grip.t for grip in video.grips if (grip.act, grip.hand, grip.object) == (act, visit.hand, change.object)
            )
            t = next((t for t in grips if visit.start - SLACK_S <= t <= visit.end + SLACK_S), None)
            yield visit.example(None if t is None else (t - 0.3, t + 0.3))


def _claims(video: Video, handling: Handling) -> list[Claim]:
    verdicts = ((change.act, handling.likeliest(change.act, _visits(video, change))) for change in video.changes)
    return sorted((act, (verdict.start + verdict.end) / 2) for act, verdict in verdicts if verdict)


def _unmatched(claims: list[Claim], spans: list[tuple[Act, Span]]) -> list[Claim]:
    """What is left when each span has taken one claim."""
    left = list(claims)
    for act, (start, end) in sorted(spans, key=lambda span: span[1][1]):
        if claim := next((c for c in left if c[0] == act and start - SLACK_S <= c[1] <= end + SLACK_S), None):
            left.remove(claim)
    return left


def _handling(folds: list[tuple[list[Video], list[Video]]]) -> dict[str, float]:
    """The spans leave out many moves that the same data's frame labels have, so there are three ways to count."""
    counts: Counter[str] = Counter()
    for training, testing in folds:
        networks = {
            act: learn_network([e for video in training for e in _examples(video, act)]) for act in ACTS.values()
        }
        for video in testing:
            claims = _claims(video, Handling(networks=networks))
            moments = sorted({(grip.act, grip.t) for grip in video.grips})
            grips: list[tuple[Act, Span]] = [(act, (t, t)) for act, t in moments]
            counts.update(grips=len(grips), claims=len(claims), gripped=len(claims) - len(_unmatched(claims, grips)))
            if video.spans:
                left = _unmatched(claims, video.spans)
                omitted = _unmatched(moments, video.spans)
                false = _unmatched(left, [(act, (t, t)) for act, t in omitted])
                counts.update(spans=len(video.spans), found=len(claims) - len(left), left=len(left), false=len(false))
    found = counts["found"]
    return {
        "pick_place_f1": 2 * found / (counts["spans"] + found + counts["left"]),
        "pick_place_recall": found / counts["spans"],
        "pick_place_f1_omissions_excused": 2 * found / (counts["spans"] + found + counts["false"]),
        "pick_place_f1_frame_labels": 2 * counts["gripped"] / (counts["grips"] + counts["claims"]),
    }


def _cues(video: Video) -> Iterator[list[int]]:
    """For each object, how it moves and what is around it. Its size and shape are not used."""
    paths = [centres(boxes) / video.radius for boxes in video.objects]
    head = centres(video.head) / video.radius
    lifts = Counter(change.object for change in video.changes if change.act == "pickup")
    for index, path in enumerate(paths):
        others = [other for other in paths if other is not path]
        span, ends_by = np.ptp(path, axis=0), min((dist(path[-1], other[-1]) for other in others), default=99)
        starts_by = min((dist(path[0], other[0]) for other in others), default=99)
        measures = (
            (lifts[index], (1, 2, 4)),
            (span[0], (1, 3, 8)),
            (span[1], (1, 3, 6)),
            (dist(path[0], path[-1]), (1, 4, 8)),
            (np.linalg.norm(path - head, axis=1).min(), (2.5, 4, 7, 11)),
            (starts_by, (1.5, 3, 6)),
            (ends_by, (1.5, 3, 6)),
            (len(lifts), (1, 2, 3, 4)),
            (len(others), (1, 2, 3, 4)),
        )
        yield [int(np.digitize(value, steps)) for value, steps in measures]


def _typing(folds: list[tuple[list[Video], list[Video]]]) -> dict[str, float]:
    right, usual = [], []
    for training, testing in folds:
        known = [pair for video in training for pair in zip(video.types, _cues(video), strict=True)]
        types = Counter(kind for kind, _ in known)
        seen = Counter((kind, *cue) for kind, cues in known for cue in enumerate(cues))
        for video in testing:
            for truth, cues in zip(video.types, _cues(video), strict=True):
                evidence = (
                    {k: log((seen[k, *cue] + 1) / (n + 5)) for k, n in types.items()} for cue in enumerate(cues)
                )
                right.append(next(iter(posterior({k: log(n) for k, n in types.items()}, evidence))) == truth)
                usual.append(types.most_common(1)[0][0] == truth)
    return {"object_type": fmean(right), "object_type_majority": fmean(usual)}


def _anticipation(everything: list[Video]) -> dict[str, float]:
    ours, nearest = [], []
    for video in everything:
        for grip in video.grips:
            frame = round((grip.t - AHEAD_S) * FPS)
            hand = next((hand for hand in video.past[max(frame, 0)][1] if hand.id == grip.hand), None)
            if grip.act == "pickup" and hand and frame >= 0 and len(video.objects) > 1:
                articles = [Article(str(n), Box(*boxes[frame].tolist())) for n, boxes in enumerate(video.objects)]
                ours.append(most_relevant(hand, articles)[1] is articles[grip.object])
                gaps = [(dist(hand.tip, np.clip(hand.tip, a.box[:2], a.box[2:])), a.box.area) for a in articles]
                nearest.append(gaps.index(min(gaps)) == grip.object)
    return {"next_object": fmean(ours), "next_object_nearest": fmean(nearest), "reaches": len(ours)}

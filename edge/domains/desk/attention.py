"""Task-based attention: which hands to follow, which articles matter to each, and which models are worth running."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from math import dist, exp, hypot
from typing import NamedTuple

from edge.extraction.sight import Hand
from edge.geometry import Box, Point
from edge.objects.actions.library import Action, Judge, Library
from edge.objects.actions.motion import Motion
from edge.objects.actions.tracker import Match, Recogniser
from edge.objects.article import Article
from native.trails import MAX_SECONDS, Trail

GLANCE_S = 0.15
AHEAD_S = (0.0, 0.25, 0.5)
"""The density is a mixture of one spot for each of these times along the hand's course."""
SPOT_RADII = 0.8
DOUBT = 0.3
"""A spot widens by this share of how far ahead it lies."""
RELEVANT = 0.15
MOVED_RADII = 0.25
WORKSPACE_RADII = 7.0
"""Fingers that range wider than this, about 30 cm, are on their way somewhere."""
LEAST_WORK_S = 0.5
LEAST_ARTICLE_RADII, LEAST_ROOM = 1.8, 0.8
"""Work is done on an article only if it is about as big as a cup, and about as long as the fingers' path is wide."""


def relevance(hand: Hand, box: Box) -> float:
    """The density along the hand's course, from 0 to 1, at the nearest parts of the box."""
    (x, y), (across, down), total = hand.tip, hand.velocity, 0.0
    for ahead in AHEAD_S:
        at_x, at_y = x + ahead * across, y + ahead * down
        away = hypot(max(box.left - at_x, at_x - box.right, 0), max(box.top - at_y, at_y - box.bottom, 0))
        total += exp(-0.5 * (away / (SPOT_RADII * hand.radius + DOUBT * ahead * hypot(across, down))) ** 2)
    return total / len(AHEAD_S)


def most_relevant(hand: Hand, articles: Iterable[Article]) -> tuple[float, Article | None]:
    """Of two articles that the hand is over, it is the smaller, which lies on top."""
    scored = ((relevance(hand, article.box), article) for article in articles)
    return max(scored, key=lambda pair: (pair[0], -pair[1].box.area), default=(0.0, None))


def _length(box: Box) -> float:
    return max(box.width, box.height)


class Glance(NamedTuple):
    t: float
    tip: Point
    article: Article | None


class Situation(NamedTuple):
    """What a visual index knows of a stretch of its hand's past."""

    seconds: float
    ground: Box
    """What the fingertip covered."""
    radius: float
    article: str | None


class Question(NamedTuple):
    """A node of the control policy. A leaf says which models to run."""

    test: Callable[[Situation], bool]
    yes: "Question | str"
    no: "Question | str"


NONE, ITS_CLASSES, ALL = "none", "those of the article's plausible classes", "all"
POLICY = Question(
    lambda now: now.seconds < LEAST_WORK_S,
    yes=NONE,
    no=Question(
        lambda now: _length(now.ground) > WORKSPACE_RADII * now.radius,
        yes=NONE,
        no=Question(lambda now: now.article is not None, yes=ITS_CLASSES, no=ALL),
    ),
)


def decide(node: Question | str, situation: Situation) -> str:
    while isinstance(node, Question):
        node = node.yes if node.test(situation) else node.no
    return node


class VisualIndex(Judge):
    """All that is known of one moving hand. It stands between the hand's recogniser and the models."""

    def __init__(self, attention: "Attention", t: float, hand: Hand) -> None:
        super().__init__(attention.library)
        self._attention, self._radius = attention, hand.radius
        self._glances: deque[Glance] = deque(maxlen=round(2 * MAX_SECONDS / GLANCE_S))
        self.recogniser = Recogniser(self, Trail(t, hand))

    def glance(self, t: float, hand: Hand, within: Callable[[Box], list[Article]]) -> None:
        if self._glances and t - self._glances[-1].t < GLANCE_S:
            return
        self._radius = hand.radius
        reach = 2 * hand.radius + AHEAD_S[-1] * hypot(*hand.velocity)
        density, article = most_relevant(hand, within(Box.around(hand.tip, reach)))
        self._glances.append(Glance(t, hand.tip, article if density > RELEVANT else None))

    def situation(self, start: float, end: float) -> Situation:
        glances = [glance for glance in self._glances if start <= glance.t <= end] or [self._glances[-1]]
        across, down = zip(*(glance.tip for glance in glances), strict=True)
        article = Counter(glance.article for glance in glances).most_common(1)[0][0]
        ground = Box(min(across), min(down), max(across), max(down))
        room = max(LEAST_ARTICLE_RADII * self._radius, LEAST_ROOM * _length(ground))
        name = article.name if article and _length(article.box) >= room else None
        return Situation(end - start, ground, self._radius, name)

    def scores(self, motion: Motion) -> list[tuple[Action, float]]:
        return self._attention.scores(motion, self.situation(motion.start, motion.end))


class Attention:
    def __init__(self, library: Library, actions_of: Callable[[str], frozenset[str]]) -> None:
        """`actions_of` gives what could be done to an article, by its name."""
        self.library, self._actions_of = library, actions_of
        self.policy: Question | str = POLICY
        self.evaluations = 0
        """How many times a model has been run on a motion."""
        self._all = frozenset(action.name for action in library.actions)
        self._judge = lru_cache(64)(lambda names: Judge(library.without(self._all - names)))
        self._indexes: dict[int, VisualIndex] = {}
        self._resting: dict[int, Point] = {}

    def step(
        self, t: float, hands: Sequence[Hand], within: Callable[[Box], list[Article]]
    ) -> list[tuple[Match, Situation]]:
        if not (self._all and (hands or self._indexes)):
            return []
        found = self._end([id_ for id_, index in self._indexes.items() if index.recogniser.trail.is_lost(t)])
        self._resting = {h.id: self._resting.get(h.id, h.centre) for h in hands if h.id not in self._indexes}
        for hand in hands:
            if hand.id in self._resting and dist(hand.centre, self._resting[hand.id]) > MOVED_RADII * hand.radius:
                self._indexes[hand.id] = VisualIndex(self, t, hand)
            if index := self._indexes.get(hand.id):
                index.glance(t, hand, within)
                found += _situated(index, index.recogniser.step(t, hand, None))
        return found

    def finish(self) -> list[tuple[Match, Situation]]:
        return self._end(list(self._indexes))

    def scores(self, motion: Motion, situation: Situation) -> list[tuple[Action, float]]:
        choice = decide(self.policy, situation)
        if choice == NONE:
            return []
        judge = self._judge(
            self._actions_of(situation.article) if choice == ITS_CLASSES and situation.article else self._all
        )
        scores = judge.scores(motion)
        self.evaluations += len(judge.actions) if scores else 0
        return scores

    def _end(self, ids: list[int]) -> list[tuple[Match, Situation]]:
        ended = [self._indexes.pop(id_) for id_ in ids]
        return [pair for index in ended for pair in _situated(index, index.recogniser.finish())]


def _situated(index: VisualIndex, matches: list[Match]) -> list[tuple[Match, Situation]]:
    return [(match, index.situation(match.start, match.end)) for match in matches]

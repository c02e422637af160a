"""The articles on the table, declared or found, and the hands that are in contact with them."""

import math
from collections.abc import Sequence

import cv2

from edge.extraction.sight import Hand, Sight
from edge.geometry import Box, level_angle
from edge.objects.article import FINGER_RADII, Article, Contact, Pose, State
from edge.scene.zones import Zone

MAX_FOUND = 1024
"""Beyond this, the article that was put down longest ago is forgotten."""


def declare(zone: Zone, width: int, height: int) -> Article:
    outline = zone.pixels(width, height)
    _, (across, along), degrees = cv2.minAreaRect(outline)
    return Article(zone.label, Box.of(outline), level_angle(math.radians(degrees + 90 * (along > across))), outline)


class Inventory:
    def __init__(self, zones: Sequence[Zone]) -> None:
        self.articles: list[Article] = []
        self.poses: dict[int, Pose] = {}
        self._undeclared, self._declared = zones, len(zones)
        self.found = 0
        """How many articles have been given a number."""
        self._boxes: list[Box] = []
        self._touched: list[Article] = []

    def touch(self, sight: Sight) -> list[Contact]:
        """Steps the articles that have fingers on them, or just had. Returns the contacts that have ended."""
        if self._undeclared:
            self._keep([declare(zone, sight.frame.width, sight.frame.height) for zone in self._undeclared])
            self._undeclared = ()
        if not self.articles and not self._touched:
            return []
        fingers: dict[Article, list[Hand]] = {article: [] for article in self._touched}
        for hand in sight.hands:
            reach = Box(*hand.centre, *hand.centre).union(Box(*hand.tip, *hand.tip)).grown(FINGER_RADII * hand.radius)
            for article in self.within(reach):
                if article.under(hand):
                    fingers.setdefault(article, []).append(hand)
        ended = [contact for article, hands in fingers.items() if (contact := article.step(hands, sight.frame.t))]
        self._touched = [article for article in fingers if article.state is not State.INACTIVE]
        largest_first = sorted(self._touched, key=lambda article: -article.box.area)
        self.poses = {a.hand: Pose(a.name, a.box.centre, a.angle, math.sqrt(a.box.area)) for a in largest_first}
        return ended

    def release(self) -> list[Contact]:
        touched, self._touched, self.poses = self._touched, [], {}
        return [contact for article in touched if (contact := article.release()) and contact.firm]

    def within(self, box: Box) -> list[Article]:
        return [self.articles[index] for index in box.among(self._boxes)]

    def discover(self, box: Box) -> Article:
        """A new article, which is not yet on the table."""
        self.found += 1
        return Article(f"object-{self.found}", box)

    def put(self, article: Article, box: Box, angle: float) -> None:
        article.box, article.angle = box, angle
        found = [other for other in self.articles[self._declared :] if other is not article]
        self._keep([*self.articles[: self._declared], *found[1 - MAX_FOUND :], article])

    def take(self, article: Article) -> None:
        if article.outline is None:
            self._keep([other for other in self.articles if other is not article])

    def _keep(self, articles: list[Article]) -> None:
        self.articles = articles
        self._boxes = [article.box for article in articles]

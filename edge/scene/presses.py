"""Presses: brief contacts in which the hand moved nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.article import Contact
from edge.scene.handling import BREAK_S, Visit, shipped_handling
from edge.scene.history import HandHistory
from edge.scene.interaction import Interaction
from edge.scene.inventory import Inventory
from edge.scene.moves import Moves

LONGEST_PRESS_S = 1.5  # a longer contact is not worth judging
SETTLE_S, COVERED_S = 0.6, 3.0  # a press waits for its article to be seen unmoved, but not for ever


class BriefContact(NamedTuple):
    contact: Contact
    box: Box
    covered: float


class Presses:
    def __init__(self, inventory: Inventory, history: HandHistory, moves: Moves) -> None:
        self._inventory, self._history, self._moves = inventory, history, moves
        self._waiting: list[BriefContact] = []

    def step(self, sight: Sight, ended: Sequence[Contact]) -> list[Interaction | Contact]:
        """`ended` are the contacts that have just ended."""
        if not ended and not self._waiting:
            return []
        t, brief = sight.frame.t, [contact for contact in ended if contact.end - contact.start < LONGEST_PRESS_S]
        articles = self._inventory.articles
        self._waiting += [BriefContact(c, a.box, t) for c in brief for a in articles if a.name == c.article]
        waiting = [
            each._replace(covered=t) if t - each.contact.end < COVERED_S and sight.hidden(each.box) > 0.05 else each
            for each in self._waiting
        ]
        self._waiting = [each for each in waiting if t - each.covered < SETTLE_S]
        return [done for each in waiting if t - each.covered >= SETTLE_S for done in self._judge(each)]

    def finish(self) -> list[Interaction | Contact]:
        waiting, self._waiting = self._waiting, []
        return [done for each in waiting for done in self._judge(each)]

    def _judge(self, brief: BriefContact) -> list[Interaction | Contact]:
        name, hand, start, end, firm = brief.contact

        def during(visit: Visit) -> bool:
            return visit.hand == hand and visit.start - BREAK_S < end and start < visit.end + BREAK_S

        if any(during(move.verdict.visit) for move in self._moves.recent):
            return []
        verdict = shipped_handling().likeliest("press", filter(during, self._history.visits(brief.box, start)))
        if verdict is None:
            return []
        press = Interaction("press", name, hand, verdict.start, verdict.end, brief.box.centre)
        return [press] if firm else [brief.contact, press]

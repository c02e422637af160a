"""The events of a blackjack table, besides alerts."""

from typing import Literal

from edge.domains.blackjack.counting import Outcome
from edge.events import Event, Fraction, Record, Seconds

Verdict = Literal["clean", "repaired", "violation", "unseen"]


class HandRecord(Record):
    seat: int
    cards: list[str]
    """Ranks in the order dealt; `?` is unread."""
    outcome: Outcome | None
    """What the cards say, whatever was paid. Null when an unread card decides it."""


class Move(Record):
    name: Literal["double", "split", "insurance", "surrender", "hit", "stand", "clear_hands"]
    """`hit`, `stand` and `clear_hands` are hand signals."""
    seat: int | None
    at: Seconds


class RoundEvent(Event):
    """One round, from the first card leaving the shoe to the last reaching the discard rack."""

    type: Literal["round"] = "round"
    start: Seconds
    end: Seconds
    verdict: Verdict
    """`repaired`: something was missed or misread, and the rest fits. `unseen`: the round could not be followed."""
    dealer: list[str]
    """Ranks in the order shown."""
    hands: list[HandRecord]
    moves: list[Move]
    """Includes the dealer's clearing of hands since the round before."""
    bets: dict[int, float]
    """By seat, the value of the top chip: an estimate, since a stack cannot be counted from above."""
    parses: list[str]
    """The terminals of each parse that needed no repair, from which the grammar's weights can be learned."""

    def describe(self) -> str:
        hands = "; ".join(f"seat {hand.seat}: {' '.join(hand.cards)} {hand.outcome or '?'}" for hand in self.hands)
        return f"{self.verdict}. Dealer: {' '.join(self.dealer)}; {hands}"


class SeatProfile(Record):
    """The player who has the seat now. A figure is null until there is enough play to tell."""

    seat: int
    rounds: int
    decisions: int
    by_the_book: Fraction | None
    """The share of decisions that follow basic strategy."""
    skill: Literal["novice", "expert"] | None
    mean_bet: Fraction | None
    risk: Literal["low", "high"] | None
    follows_count: Fraction | None
    """The correlation of the bet with the Hi-Lo true count, from -1 to 1."""


class StatisticsEvent(Event):
    """Play since the device started. Nothing here is an accusation."""

    type: Literal["statistics"] = "statistics"
    rounds: int
    rounds_per_hour: Fraction
    """While the game runs: long breaks do not count."""
    occupancy: Fraction
    """The mean share of seats in play."""
    verdicts: dict[str, int]
    errors: dict[str, int]
    """Alerts by rule, without the doubtful ones."""
    seats: list[SeatProfile]

    def describe(self) -> str:
        errors = ", ".join(f"{count} {rule}" for rule, count in self.errors.items()) or "no alerts"
        rounds = f"{self.rounds} round" + "s" * (self.rounds != 1)
        return f"{rounds}, {self.rounds_per_hour:.0f} an hour, {self.occupancy:.0%} of seats; {errors}"

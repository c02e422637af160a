"""The pace of the game, its errors, and how each seat plays. None of it is ever an alert."""

import statistics
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from edge.domains.blackjack.counting import UNREAD, hi_lo, total
from edge.domains.blackjack.events import HandRecord, RoundEvent, SeatProfile, StatisticsEvent
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.strategy import Play, allowed_plays, best_play

BREAK_SECONDS = 300
SHUFFLE_PAUSE_SECONDS = 60
USUAL_DECKS = 6
DECK = 52
REMEMBERED = 200
ROUNDS_TO_LEAVE = 3
LEAST_DECISIONS = 20
LEAST_BETS = 5
LEAST_BETS_FOR_COUNT = 20
EXPERT_SHARE = 0.9
HIGH_RISK_TIMES_MEDIAN = 2


@dataclass(slots=True)
class Player:
    rounds: int = 0
    absent: int = 0
    by_the_book: deque[bool] = field(default_factory=lambda: deque(maxlen=REMEMBERED))
    bets: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=REMEMBERED))
    """Each with the true count at which it was made."""


class Statistics:
    def __init__(self, rules: Rules, seats: int) -> None:
        self._rules, self._seats = rules, seats
        self.rounds = 0
        self.errors: Counter[str] = Counter()
        self._verdicts: Counter[str] = Counter()
        self._seconds = self._occupied = 0.0
        self._last_end: float | None = None
        self._players: dict[int, Player] = {}
        self._count = self._cards_seen = 0

    def shuffled(self) -> None:
        self._count = self._cards_seen = 0

    def add(self, game: RoundEvent) -> None:
        pause = 0.0 if self._last_end is None else max(game.start - self._last_end, 0)
        if pause > SHUFFLE_PAUSE_SECONDS or self._rules.continuous_shuffler or self._cards_left < DECK / 4:
            self.shuffled()
        self.rounds += 1
        self._verdicts[game.verdict] += 1
        self._seconds += game.end - game.start + (pause if pause < BREAK_SECONDS else 0)
        self._occupied += len({hand.seat for hand in game.hands})
        self._last_end = game.end
        if game.verdict != "unseen":
            self._watch_players(game)
        ranks = [rank for rank in game.dealer + [c for hand in game.hands for c in hand.cards] if rank != UNREAD]
        self._count += sum(map(hi_lo, ranks))
        self._cards_seen += len(ranks)

    def report(self, now: float) -> StatisticsEvent:
        bets = [bet for player in self._players.values() for bet, _ in player.bets]
        usual_bet = statistics.median(bets) if bets else 0
        return StatisticsEvent(
            t=now,
            rounds=self.rounds,
            rounds_per_hour=3600 * self.rounds / self._seconds if self._seconds > 0 else 0,
            occupancy=self._occupied / max(self.rounds * self._seats, 1),
            verdicts=dict(self._verdicts),
            errors=dict(self.errors),
            seats=[_profile(seat, player, usual_bet) for seat, player in sorted(self._players.items())],
        )

    @property
    def _cards_left(self) -> int:
        return (self._rules.decks or USUAL_DECKS) * DECK - self._cards_seen

    def _watch_players(self, game: RoundEvent) -> None:
        for player in self._players.values():
            player.absent += 1
        for seat in {hand.seat for hand in game.hands}:
            player = self._players.setdefault(seat, Player())
            player.rounds, player.absent = player.rounds + 1, 0
            player.by_the_book.extend(self._decisions(game, seat))
            if seat in game.bets:
                player.bets.append((game.bets[seat], self._count * DECK / self._cards_left))
        self._players = {seat: player for seat, player in self._players.items() if player.absent < ROUNDS_TO_LEAVE}

    def _decisions(self, game: RoundEvent, seat: int) -> Iterator[bool]:
        """For each choice that the seat made, whether basic strategy agrees. A split is judged by itself alone."""
        hands = [hand for hand in game.hands if hand.seat == seat]
        if any(hand.outcome is None or UNREAD in hand.cards + game.dealer for hand in hands) or not game.dealer:
            return
        if len(game.dealer) == 2 and total(game.dealer).points == 21:
            return
        doubled = any(move.name == "double" and move.seat == seat for move in game.moves)
        for ranks, play in _plays(hands, doubled):
            allowed = allowed_plays(ranks, self._rules)
            # Where the house may not offer surrender, going without it is no mistake.
            without = allowed if self._rules.surrender else allowed - {"surrender"}
            yield play in {best_play(ranks, game.dealer[0], self._rules, plays) for plays in (allowed, without)}


def _plays(hands: list[HandRecord], doubled: bool) -> list[tuple[list[str], Play]]:
    cards = hands[0].cards
    if len(hands) > 1:
        return [([cards[0], cards[0]], "split")]
    if doubled or hands[0].outcome == "surrender":
        return [(cards[:2], "double" if doubled else "surrender")]
    plays: list[tuple[list[str], Play]] = [(cards[:count], "hit") for count in range(2, len(cards))]
    return [*plays, (cards, "stand")] if total(cards).points < 21 else plays


def _profile(seat: int, player: Player, usual_bet: float) -> SeatProfile:
    share = statistics.fmean(player.by_the_book) if len(player.by_the_book) >= LEAST_DECISIONS else None
    bets, counts = [bet for bet, _ in player.bets], [count for _, count in player.bets]
    mean_bet = statistics.fmean(bets) if len(bets) >= LEAST_BETS else None
    follows = None
    if len(bets) >= LEAST_BETS_FOR_COUNT and len(set(counts)) > 1:
        follows = statistics.correlation(bets, counts) if len(set(bets)) > 1 else 0.0
    return SeatProfile(
        seat=seat,
        rounds=player.rounds,
        decisions=len(player.by_the_book),
        by_the_book=share,
        skill=None if share is None else "expert" if share >= EXPERT_SHARE else "novice",
        mean_bet=mean_bet,
        risk=None if mean_bet is None else "high" if mean_bet >= HIGH_RISK_TIMES_MEDIAN * usual_bet else "low",
        follows_count=follows,
    )

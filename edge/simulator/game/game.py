"""A table that plays round after round, and what goes on between rounds."""

from collections.abc import Sequence
from operator import attrgetter
from random import Random

from edge.domains.blackjack.rules import Rules
from edge.simulator.game import dealing
from edge.simulator.game.acts import MOVES, RULES, PlayedHand, Round
from edge.simulator.game.course import Course, House
from edge.simulator.game.players import Player, seat_players
from edge.simulator.game.shoe import Shoe

USUAL_RULES = Rules(
    dealer_hits_soft_17=False,
    hole_card=True,
    insurance=True,
    surrender=True,
    double_on="any",
    double_after_split=True,
    max_hands=4,
    decks=6,
    continuous_shuffler=False,
)
MAX_TRIES = 20_000
OPENING_SECONDS = 2.0


class Game:
    """Rules that are left unset are played as in `USUAL_RULES`. See `House` for `pace` and `bustle`."""

    def __init__(
        self,
        rules: Rules,
        seed: int,
        seats: int = 5,
        players: Sequence[Player] | None = None,
        peeks: bool = True,
        pace: float = 1.0,
        bustle: float = 1.0,
    ) -> None:
        self._chance = Random(seed)
        rules = USUAL_RULES.model_copy(update=rules.model_dump(exclude_none=True))
        by_spot = {spot: player for player in players or seat_players(seats, self._chance) for spot in player.spots}
        self.house = House(rules, dict(sorted(by_spot.items())), peeks and bool(rules.hole_card), pace, bustle)
        self._shoe = Shoe(rules.decks or 6, self._chance)
        self._clock = OPENING_SECONDS
        self._riding: dict[int, float] = {}
        """Wagers that were left on their spots for the next round."""

    def round(self, cheat: str | None = None, move: str | None = None) -> Round:
        """The next round. It is dealt again and again until it holds the violation and the legal move asked for."""
        if cheat not in (None, *RULES) or move not in (None, *MOVES):
            raise ValueError(f"no such rule or move: {cheat}, {move}")
        wishes = [wish for wish in (cheat, move) if wish]
        opening = Course(self.house, self._shoe, self._chance, self._clock, wishes)
        self._prepare(opening)
        for _ in range(MAX_TRIES):
            course = Course(self.house, self._shoe, self._chance, opening.clock, opening.wishes)
            riding = self._play(course)
            if not course.wishes:
                self._riding = riding
                return self._close(opening, course)
            self._shoe.take_back()
        raise ValueError(f"{' with '.join(wishes)} cannot happen at this table")

    def _prepare(self, course: Course) -> None:
        new_deck = course.happens("deck_change", 0.002)
        if new_deck:
            course.do("spread")
        shuffles = new_deck or "shuffle" in course.wishes or self._shoe.past_cut
        if shuffles:
            self._shuffle(course)
        new_dealer = course.happens("new_dealer", 0.02)
        if new_dealer:
            course.do("clear_hands")
            course.pause(2.0, 3.0)
            course.do("clear_hands")
        if shuffles or new_dealer or "burn" in course.wishes:
            course.note("burn")
            course.do("burn", card=self._shoe.draw(), face_up=False)
        if "cut_card" in course.wishes:
            self._shoe.run_down(cards_before_cut=4)
        self._change_money(course)
        self._shoe.keep()

    def _shuffle(self, course: Course) -> None:
        course.note("shuffle")
        cutter = self._chance.choice(list(self.house.players.values())).spots[0]
        course.do("shuffle", seat=cutter)
        course.do("cut", cutter, cutter)
        course.do("load")
        self._shoe.shuffle()

    def _change_money(self, course: Course) -> None:
        seat = self._chance.choice(list(self.house.players.values())).spots[0]
        for move, offer in (("buy_in", "offer_cash"), ("colour_up", "offer_chips")):
            if course.happens(move, 0.02, seat):
                course.do(offer, seat, seat)
                course.pause(0.4, 1.0)
                course.do("change", seat=seat)
        if course.happens("fill", 0.005):
            course.do("fill")

    def _play(self, course: Course) -> dict[int, float]:
        """Returns the wagers that ride on to the next round."""
        free = [seat for seat in self.house.players if seat not in self._riding]
        late_seat = self._chance.choice(free) if "late_bet" in course.wishes and len(self.house.players) > 1 else None
        for seat, player in self.house.players.items():
            if seat != late_seat:
                self._bet(course, seat, player)
        course.wait_for_all()
        course.pause(0.6, 1.6)
        dealing.play(course, late_seat)
        return self._collect(course)

    def _bet(self, course: Course, seat: int, player: Player) -> None:
        wager = self._riding.get(seat) or player.wager(self._shoe.true_count)
        course.spots[seat] = [PlayedHand(seat, player.spots[0], wager)]
        course.round.staked += wager
        if seat not in self._riding:
            course.aside("bet", seat, self._chance.uniform(0, 1.5), amount=wager)
        if seat != player.spots[0] and player.spots[0] in course.spots:
            course.note("several_spots", seat)
        for move in ("side_bet", "dealer_bet"):
            if seat not in course.side_bets and course.happens(move, 0.015, seat):
                course.side_bets[seat] = move
                course.aside("side_bet", seat, amount=1)

    def _collect(self, course: Course) -> dict[int, float]:
        riding: dict[int, float] = {}
        for seat in sorted(course.chips_left):
            player, hands = self.house.players[seat], course.spots.get(seat, [])
            plain = len(hands) == 1 and hands[0].outcome in ("win", "push") and hands[0].wager == player.unit
            # One spot is always cleared, so that a late bet can be asked for in any round.
            room = len(riding) < len(self.house.players) - 1
            if plain and room and not player.counts and not course.round.violations and self._chance.random() < 0.3:
                riding[seat] = player.unit
            if seat not in riding or hands[0].outcome == "win" or seat in course.side_bets:
                course.aside("collect_winnings" if seat in riding else "collect", seat, self._chance.uniform(0, 0.8))
        self._tip(course)
        course.wait_for_all()
        return riding

    def _tip(self, course: Course) -> None:
        seat = self._chance.choice(list(course.spots))
        if course.happens("tip", 0.04, seat):
            course.aside("tip", seat)
            course.pause(0.3, 0.8)
            course.do("take_tip", seat=seat)

    def _close(self, opening: Course, course: Course) -> Round:
        game = course.round
        game.hands = course.hands
        game.moves[:0] = opening.round.moves
        game.acts = sorted(opening.round.acts + game.acts, key=attrgetter("end"))
        self._clock = course.clock
        self._shoe.keep()
        if self.house.rules.continuous_shuffler:
            self._shoe.shuffle()
        return game

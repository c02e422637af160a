"""The table's zones in pixels, and what can be told from them alone. Zones are clicked roughly, so nearest wins."""

from collections.abc import Sequence
from math import sqrt

import cv2

from edge.domains.blackjack.table_events import DEALER
from edge.geometry import Box, Point
from edge.scene.zones import Zone
from native.boxes import Polygon, Ray, drawn_on, nearest_ray


class Area(Polygon):
    def __init__(self, zone: Zone, width: int, height: int) -> None:
        corners = zone.pixels(width, height)
        super().__init__(corners)
        self.box = Box.of(corners)
        moments = cv2.moments(corners)
        self.centre: Point = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        self.size = sqrt(moments["m00"])
        """The side of a square as large."""


class Layout:
    def __init__(self, zones: Sequence[Zone], width: int, height: int) -> None:
        self.size = width, height
        areas = [(zone, Area(zone, width, height)) for zone in zones]
        named = {zone.role: area for zone, area in areas}
        self.bets = {zone.seat: area for zone, area in areas if zone.role == "bet" and zone.seat}
        self.cards = {zone.seat: area for zone, area in areas if zone.role == "cards" and zone.seat}
        self.cards[DEALER] = named["dealer_cards"]
        self.insurance = [area for zone, area in areas if zone.role == "insurance"]
        self.dealer, self.tray, self.shoe = named["dealer"], named.get("tray"), named.get("shoe")
        self._racks = [named[role] for role in ("tray", "shoe", "discard") if role in named]
        self.outward = {seat: self._away_from_dealer(seat) for seat in self.bets}
        self._rays = {seat: Ray(bet.centre, self.outward[seat]) for seat, bet in self.bets.items()}
        """From each bet away from the table: the player sits somewhere on it."""
        self.chairs = {seat: self._chair(seat) for seat in self.bets}
        """Where the head and chest of a player who leans in would be."""

    def crossed_seats(self) -> list[int]:
        """Those whose cards zone lies before another seat's bet."""
        return [
            seat
            for seat in sorted(self.bets)
            if seat not in (self.nearest_bet(self.cards[seat].centre), self._nearest_cards(self.bets[seat].centre)[1])
        ]

    def nearest_bet(self, point: Point) -> int:
        return nearest_ray(self._rays, point, 0)[0]

    def seat_behind(self, point: Point) -> int:
        """The seat that is most nearly in line with the dealer and a point."""
        return min(self._rays, key=lambda seat: abs(self._rays[seat].across(point)))

    def seat_of_card(self, centre: Point, width: float) -> int | None:
        """None for a card in a rack, or well away from every hand."""
        away, seat = self._nearest_cards(centre)
        if away > (2.0 if seat == DEALER else 0.6) * width or any(rack.outside(centre) < 0 for rack in self._racks):
            return None
        return seat

    def owner(self, hand: Point, entry: Point) -> int:
        """Whose arm it is. One that seems to end short of the picture's edge, as at a dark sleeve, is drawn on."""
        edge = drawn_on(hand, entry, self.size)
        seat, away = nearest_ray(self._rays, edge)
        return DEALER if self.dealer.outside(edge) < away else seat

    def neighbours(self, hand: Point, entry: Point) -> list[int]:
        """The seats whose player could have that arm, likeliest first: a shoulder lies about midway between two."""
        edge = drawn_on(hand, entry, self.size)
        away = sorted([(ray.away(edge), seat) for seat, ray in self._rays.items()])
        return [seat for distance, seat in away[:2] if distance <= 2.5 * away[0][0]]

    def points_at_dealer(self, hand: Point, tip: Point) -> bool:
        """As a player's fingers do, and never the dealer's over the players' side of the table."""
        return self.dealer.outside(tip) < self.dealer.outside(hand)

    def is_behind_the_bets(self, point: Point) -> bool:
        return self._rays[nearest_ray(self._rays, point, 0)[0]].along(point) > 0

    def _nearest_cards(self, point: Point) -> tuple[float, int]:
        return min([(area.outside(point), seat) for seat, area in self.cards.items()])

    def _chair(self, seat: int) -> Box:
        bet, (along_x, along_y) = self.bets[seat], self.outward[seat]
        x, y = bet.centre[0] + 1.8 * bet.size * along_x, bet.centre[1] + 1.8 * bet.size * along_y
        return Box.around((min(max(x, 0), self.size[0]), min(max(y, 0), self.size[1])), bet.size / 2)

    def _away_from_dealer(self, seat: int) -> Point:
        start = self.cards[self._nearest_cards(self.bets[seat].centre)[1]].centre
        (x, y), (from_x, from_y) = self.bets[seat].centre, self.dealer.centre
        by_dealer, by_cards = complex(x - from_x, y - from_y), complex(x - start[0], y - start[1])
        way = by_dealer / (abs(by_dealer) or 1) + by_cards / (abs(by_cards) or 1)
        way /= abs(way) or 1
        return way.real, way.imag

"""The table's zones in pixels, and what can be told from them alone. Zones are clicked roughly, so nearest wins."""

from collections.abc import Sequence
from math import dist, hypot, sqrt

import cv2

from edge.domains.blackjack.table_events import DEALER
from edge.geometry import Box, Point
from edge.scene.zones import Zone


class Area:
    def __init__(self, zone: Zone, width: int, height: int) -> None:
        self._polygon = zone.pixels(width, height)
        self.box = Box.of(self._polygon)
        moments = cv2.moments(self._polygon)
        self.centre: Point = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        self.size = sqrt(moments["m00"])
        """The side of a square as large."""

    def outside(self, point: Point) -> float:
        """How far the point is from the area; negative within it."""
        return -cv2.pointPolygonTest(self._polygon, (float(point[0]), float(point[1])), True)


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

    def crossed_seats(self) -> list[int]:
        """Those whose cards zone lies before another seat's bet."""
        return [
            seat
            for seat in sorted(self.bets)
            if self.nearest_bet(self.cards[seat].centre) != seat and self._nearest_cards(self.bets[seat].centre) != seat
        ]

    def nearest_bet(self, point: Point) -> int:
        return min(self.bets, key=lambda seat: dist(point, self.bets[seat].centre))

    def seat_of_card(self, centre: Point, width: float) -> int | None:
        """None for a card in a rack, or well away from every hand."""
        seat = self._nearest_cards(centre)
        away = self.cards[seat].outside(centre)
        if away > (2.0 if seat == DEALER else 0.6) * width or any(rack.outside(centre) < 0 for rack in self._racks):
            return None
        return seat

    def owner(self, hand: Point, entry: Point) -> int:
        """Whose arm it is."""
        edge = self._at_the_edge(hand, entry)
        seat = min(self.bets, key=lambda seat: self._from_chair(seat, edge))
        return DEALER if self.dealer.outside(edge) < self._from_chair(seat, edge) else seat

    def neighbours(self, hand: Point, entry: Point) -> list[int]:
        """The seats whose player could have that arm, likeliest first: a shoulder lies about midway between two."""
        edge = self._at_the_edge(hand, entry)
        away = sorted((self._from_chair(seat, edge), seat) for seat in self.bets)
        return [seat for distance, seat in away[:2] if distance <= 2.5 * away[0][0]]

    def chair(self, seat: int) -> Box:
        """Where the head and chest of a player who leans in would be."""
        bet, (along_x, along_y) = self.bets[seat], self.outward[seat]
        x, y = bet.centre[0] + 1.8 * bet.size * along_x, bet.centre[1] + 1.8 * bet.size * along_y
        return Box.around((min(max(x, 0), self.size[0]), min(max(y, 0), self.size[1])), bet.size / 2)

    def _at_the_edge(self, hand: Point, entry: Point) -> Point:
        """An arm that seems to end short of the picture's edge, as at a dark sleeve, is drawn on to it."""
        way = entry[0] - hand[0], entry[1] - hand[1]
        axes = zip(entry, way, self.size, strict=True)
        step = min((((size if along > 0 else 0) - at) / along for at, along, size in axes if along), default=0)
        return entry[0] + way[0] * step, entry[1] + way[1] * step

    def points_at_dealer(self, hand: Point, tip: Point) -> bool:
        """As a player's fingers do, and never the dealer's over the players' side of the table."""
        return self.dealer.outside(tip) < self.dealer.outside(hand)

    def is_behind_the_bets(self, point: Point) -> bool:
        seat = self.nearest_bet(point)
        return self._behind(seat, point) > 0

    def sideways(self, seat: int, point: Point) -> float:
        """How far a point is to one side of the line from the dealer to the seat."""
        (x, y), (along_x, along_y) = self.bets[seat].centre, self.outward[seat]
        return (point[0] - x) * along_y - (point[1] - y) * along_x

    def _nearest_cards(self, point: Point) -> int:
        return min(self.cards, key=lambda seat: self.cards[seat].outside(point))

    def _from_chair(self, seat: int, point: Point) -> float:
        """The distance from the line that runs from the bet away from the table: the player sits somewhere on it."""
        return hypot(self.sideways(seat, point), min(self._behind(seat, point), 0))

    def _behind(self, seat: int, point: Point) -> float:
        (x, y), (along_x, along_y) = self.bets[seat].centre, self.outward[seat]
        return (point[0] - x) * along_x + (point[1] - y) * along_y

    def _away_from_dealer(self, seat: int) -> Point:
        start = self.cards[self._nearest_cards(self.bets[seat].centre)].centre
        (x, y), (from_x, from_y) = self.bets[seat].centre, self.dealer.centre
        by_dealer, by_cards = complex(x - from_x, y - from_y), complex(x - start[0], y - start[1])
        way = by_dealer / (abs(by_dealer) or 1) + by_cards / (abs(by_cards) or 1)
        way /= abs(way) or 1
        return way.real, way.imag

import cv2
import numpy as np
import pytest

from edge.domains.blackjack.zones import table_faults
from edge.scene.zones import Zone
from native.boxes import Polygon

SQUARE = [(0.1, 0.1), (0.2, 0.1), (0.2, 0.2), (0.1, 0.2)]
LEAST = [("dealer", None), ("dealer_cards", None), ("bet", 1), ("cards", 1)]


def faults(roles):
    return table_faults([Zone(role=role, seat=seat, polygon=SQUARE) for role, seat in roles])


def test_four_zones_make_a_table():
    assert faults(LEAST) == []


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        (LEAST[1:], "needs a 'dealer' zone"),
        (LEAST[:2], "at least one seat"),
        ([*LEAST, ("bet", 2)], "seat 2 has no 'cards' zone"),
        ([*LEAST, ("bet", 1)], "2 'bet' zones for seat 1"),
        ([*LEAST, ("bet", None)], "needs a seat"),
        ([*LEAST, ("shoe", 1)], "takes no seat"),
        ([*LEAST, ("Trey", None)], "did you mean 'tray'"),
    ],
)
def test_each_fault_is_named(roles, message):
    (fault,) = faults(roles)
    assert message in fault


def test_a_zone_must_enclose_something():
    assert "encloses nothing" in table_faults([Zone(role="tray", polygon=[(0, 0), (0.5, 0.5), (1, 1)])])[0]


def test_distances_from_a_hollow_polygon_agree_with_opencv():
    corners = np.array([(0, 0), (90, 10), (90, 10), (100, 80), (50, 30), (10, 90)], np.float32)
    for point in np.random.default_rng(0).integers(-20, 120, (300, 2)).astype(float).tolist():
        assert Polygon(corners).outside(point) == pytest.approx(-cv2.pointPolygonTest(corners, point, True), abs=1e-4)

"""Which zones a blackjack table needs."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

import cv2

from edge.scene.zones import Zone

SEAT_ROLES = ("bet", "cards")
NEEDED_ROLES = ("dealer", "dealer_cards")
TABLE_ROLES = (*NEEDED_ROLES, "table", "tray", "shoe", "discard", "insurance")


def table_faults(zones: Sequence[Zone]) -> list[str]:
    """One sentence for each reason why a game cannot be followed with these zones."""
    faults = [fault for zone in zones if (fault := _zone_fault(zone))]
    if faults:
        return faults
    counts = Counter((zone.role, zone.seat) for zone in zones)
    seats = sorted({zone.seat for zone in zones if zone.seat})
    faults += [f"a blackjack table needs a '{role}' zone" for role in NEEDED_ROLES if not counts[role, None]]
    if not seats:
        faults.append("a blackjack table needs a 'bet' and a 'cards' zone for at least one seat")
    faults += [f"seat {seat} has no '{role}' zone" for seat in seats for role in SEAT_ROLES if not counts[role, seat]]
    faults += [
        f"there are {count} '{role}' zones{f' for seat {seat}' if seat else ''}; draw one"
        for (role, seat), count in counts.items()
        if count > 1 and role != "insurance"
    ]
    return faults


def _zone_fault(zone: Zone) -> str | None:
    roles = TABLE_ROLES + SEAT_ROLES
    if zone.role not in roles:
        close = get_close_matches(zone.role.lower(), roles, 1)
        hint = f"did you mean '{close[0]}'?" if close else f"the roles are {', '.join(sorted(roles))}"
        return f"'{zone.role}' is not a blackjack role; {hint}"
    if zone.role in SEAT_ROLES and zone.seat is None:
        return f"a '{zone.role}' zone needs a seat"
    if zone.role in TABLE_ROLES and zone.role != "insurance" and zone.seat is not None:
        return f"the '{zone.role}' zone belongs to the whole table and takes no seat"
    if cv2.contourArea(zone.pixels(1000, 1000)) < 1:
        return f"the zone '{zone.label}' encloses nothing; give its corners in order around it"
    return None

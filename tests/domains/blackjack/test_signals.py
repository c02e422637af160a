from edge.domains.blackjack.signals import Signals
from training.signals import swinging, table


def found(frames, cards_out=False):
    signals = Signals()
    return [match for t, hands in [*frames, (frames[-1][0] + 1, [])] for match in signals.step(t, hands, cards_out)]


def test_taps_are_hits_and_waves_are_stands():
    for frames, (span,) in map(swinging, range(500, 512)):
        assert [match.name for match in found(frames, cards_out=True)] == [span.name]


def test_clearing_takes_both_hands():
    frames, spans = table(200)
    right, left = (next(span for span in spans if span.name == name) for name in ("clear_right", "clear_left"))
    during = [(t, hands) for t, hands in frames if right.start - 2 < t < right.end + 2]
    assert "clear_hands" in [match.name for match in found(during) if right.holds(match.start, match.end)]
    one_handed = [(t, [hand for hand in hands if hand.id != left.hand]) for t, hands in during]
    assert "clear_hands" not in [match.name for match in found(one_handed)]

"""The table of alerts that the blackjack benchmarks print."""

from collections import Counter

from benchmarks._support import show
from edge.simulator.game.acts import RULES
from edge.simulator.scoring import Tally


def show_rules(alerts: Tally) -> None:
    found, missed, false = (Counter(act.rule for act in acts) for acts in (alerts.found, alerts.missed, alerts.false))
    by_rule = [(rule, found[rule] + missed[rule], found[rule], false[rule]) for rule in RULES]
    show("By rule", ("rule", "broken", "caught", "false alerts"), by_rule)

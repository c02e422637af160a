"""The [scene] section of a config."""

from typing import Literal, Self

from pydantic import Field, model_validator

from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.zones import table_faults
from edge.domains.desk.guesses import Guess
from edge.objects.chips.settings import ChipSettings
from edge.scene.motion_settings import MotionSettings
from edge.scene.zones import Zone
from edge.settings import Settings

DomainName = Literal["desk", "blackjack"]
MAX_ZONES = 1024


class SceneSettings(Settings):
    domain: DomainName = "desk"
    """What happens at this table: `desk` or `blackjack`."""
    activities: bool = True
    """At a desk, tell sub-activities, affordances, activities and what comes next, if they are taught or guessed."""
    guesses: list[Guess] = Field([], max_length=16)
    """At a desk, also publish what the shipped models often get wrong on real footage: any of `actions`, `activities`,
    `classes`, `colours` and `chips`."""
    rules: Rules = Rules()
    chips: ChipSettings = ChipSettings()
    motion: MotionSettings = MotionSettings()
    zones: list[Zone] = Field([], max_length=MAX_ZONES)
    zones_later: bool = False
    """Lets a blackjack table start before its zones are drawn. Until they are, it says that it is not watched."""

    @property
    def awaits_zones(self) -> bool:
        return self.domain == "blackjack" and self.zones_later and not self.zones

    @model_validator(mode="after")
    def _suits_the_domain(self) -> Self:
        if self.domain == "blackjack" and not self.awaits_zones and (faults := table_faults(self.zones)):
            raise ValueError("; ".join(faults))
        if self.domain == "blackjack" and self.motion.shapes == "bodies":
            raise ValueError('motion.shapes cannot be "bodies" at blackjack, since the table would not be watched')
        return self

"""The house rules: the `[scene.rules]` section."""

from typing import Annotated, Literal

from pydantic import Field

from edge.settings import Settings


class Rules(Settings):
    """A rule that is left unset accepts every legal variant."""

    dealer_hits_soft_17: bool | None = None
    """Whether the dealer draws to a soft 17."""
    hole_card: bool | None = None
    """Whether the dealer takes a second card, face down, before the players act."""
    insurance: bool | None = None
    """Whether insurance and even money are offered against an ace."""
    surrender: bool | None = None
    """Whether a hand may be given up for half its bet."""
    double_on: Literal["any", "9-11", "10-11"] | None = None
    """The totals of two cards that may be doubled."""
    double_after_split: bool | None = None
    """Whether a split hand may be doubled."""
    max_hands: Annotated[int, Field(ge=1, le=8)] | None = None
    """How many hands one seat may hold by splitting."""
    decks: Annotated[int, Field(ge=1, le=8)] | None = None
    """Decks in the shoe, for the count and for basic strategy. Six are assumed."""
    continuous_shuffler: bool | None = None
    """Cards go back after every round, so no count is kept."""

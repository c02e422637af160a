"""The kinds of claim that are not yet 90% right on real footage, which a desk makes only when asked to."""

from typing import Literal, get_args

Guess = Literal["actions", "activities", "classes", "colours", "chips"]
GUESSES: tuple[Guess, ...] = get_args(Guess)

from typing import Literal

import pytest
from pydantic import ValidationError

from edge.mistakes import mistakes
from edge.settings import Settings


class Lamp(Settings):
    hertz: Literal[50, 60] = 50
    colour: Literal["warm", "cold"] = "warm"
    watts: float = 1
    bulbs: int = 1


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ({"hertz": "50"}, "hertz: should be 50 or 60, without quotes"),
        ({"hertz": 55}, "hertz: should be 50 or 60"),
        ({"colour": "Wram"}, "colour: should be 'warm' or 'cold'. Did you mean 'warm'?"),
        ({"watts": "1,5"}, "watts: should be a number, such as 12.5"),
        ({"bulbs": "two"}, "bulbs: should be a whole number"),
        ({"bulbs": 1.5}, "bulbs: should be a whole number"),
        ({"wats": 1}, "wats: unknown key. Did you mean watts?"),
    ],
)
def test_a_mistake_is_put_in_its_writers_terms(written, said):
    with pytest.raises(ValidationError) as caught:
        Lamp.model_validate(written)
    assert list(map(str, mistakes(caught.value, Lamp))) == [said]

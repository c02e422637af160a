"""All that is learned about activities, and the file that holds it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from edge.domains.desk.activities.features import SIZES
from edge.domains.desk.activities.segmentation import WAYS
from edge.domains.desk.activities.story import outlook_size, profile_size, prospect_size
from edge.formats.stored import Stored, parse_stored
from edge.geometry import Array
from edge.models.mrf import Mrf
from edge.models.mrf_activity import Classifier
from edge.models.mrf_file import Packed, StoredMrf
from edge.objects.actions.library import check_name

FILE = "activities.json"
MAX_NAMES = 24
"""Of each of the three kinds."""
Names = Annotated[tuple[Annotated[str, AfterValidator(check_name)], ...], Field(max_length=MAX_NAMES)]


class Vocabulary(Stored):
    """A label is 1 more than the place of its name."""

    sub_activities: Names
    affordances: Names
    activities: Names

    @property
    def counts(self) -> tuple[int, int]:
        return len(self.sub_activities) + 1, len(self.affordances) + 1


class Usual(NamedTuple):
    """What a sub-activity must have to be told."""

    steps: int
    thing: bool
    """A thing in use."""


@dataclass(frozen=True, eq=False)
class Model:
    names: Vocabulary
    mrf: Mrf
    trust: Array
    """(segmentations, sub-activities): the weight of each vote."""
    usual: tuple[Usual, ...]
    """For each sub-activity."""
    horizon: int
    """How many steps back an activity is judged over."""
    needs: Array
    """(activities, sub-activities): how many of each should be seen before the activity is told."""
    telling: Array
    """(activities, sub-activities): the share of each that was seen in that activity. It weighs the need."""
    activity: Classifier
    next_label: Classifier
    next_thing: Classifier

    def dump(self) -> bytes:
        arrays = {"trust": self.trust, "needs": self.needs, "telling": self.telling, "activity": self.activity.weights}
        arrays |= {"next_label": self.next_label.weights, "next_thing": self.next_thing.weights}
        packed = {key: Packed.of(array) for key, array in arrays.items()}
        stored = {"names": self.names, "mrf": StoredMrf.of(self.mrf), "usual": self.usual, "horizon": self.horizon}
        return _File.model_validate(stored | packed).dump()


class _File(Stored):
    version: Annotated[int, Field(ge=1)] = 1
    names: Vocabulary
    usual: tuple[Usual, ...]
    horizon: Annotated[int, Field(gt=0)]
    mrf: StoredMrf
    trust: Packed
    needs: Packed
    telling: Packed
    activity: Packed
    next_label: Packed
    next_thing: Packed

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        counts, activities = self.names.counts, len(self.names.activities) + 1
        sizes = (*(each.shape[0] for each in self.mrf.thresholds), *(each.shape[-1] for each in self.mrf.weights[:2]))
        shapes = {
            "mrf": (sizes, (*SIZES, *counts)),
            "usual": (len(self.usual), counts[0]),
            "trust": (self.trust.shape, (len(WAYS), counts[0])),
            "needs": (self.needs.shape, (activities, counts[0])),
            "telling": (self.telling.shape, (activities, counts[0])),
            "activity": (self.activity.shape, (profile_size(counts) + 1, activities)),
            "next_label": (self.next_label.shape, (outlook_size(counts) + 1, counts[0])),
            "next_thing": (self.next_thing.shape, (prospect_size(counts) + 1, 2)),
        }
        if misfits := [key for key, (found, wanted) in shapes.items() if found != wanted]:
            raise ValueError(f"{misfits[0]} does not fit the names and the features")
        if not all(0 <= share <= 1 for each in (self.trust, self.telling) for share in each.array().flat):
            raise ValueError("trust and telling should be shares, from 0 to 1")
        return self


def read_activities(data: bytes) -> Model:
    file = parse_stored(data, _File, "activity file")
    classifiers = (Classifier(each.array()) for each in (file.activity, file.next_label, file.next_thing))
    trust, needs, telling = (each.array() for each in (file.trust, file.needs, file.telling))
    return Model(file.names, file.mrf.mrf(), trust, file.usual, file.horizon, needs, telling, *classifiers)


@cache
def shipped_activities() -> Model:
    return read_activities((files(__package__) / FILE).read_bytes())

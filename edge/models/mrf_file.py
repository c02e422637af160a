"""The stored form of a field and its bins: JSON, with each array as its shape and its numbers in base64."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import ConfigDict, Field, field_validator, model_validator

from edge.formats.stored import Stored
from edge.geometry import Array
from edge.models.mrf import Mrf, label_shapes
from edge.models.mrf_bins import Bins
from edge.models.mrf_graph import Terms

VERSION = 1
MAX_LABELS = 64
MAX_WEIGHT = 1e6
"""Far above any that training gives, and low enough that no sum of them overflows."""


class Packed(Stored):
    """An array of finite numbers, as little-endian float32."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    shape: Annotated[tuple[Annotated[int, Field(ge=0, le=1 << 20)], ...], Field(min_length=1, max_length=3)]
    numbers: bytes

    @classmethod
    def of(cls, array: Array) -> Self:
        return cls(shape=array.shape, numbers=array.astype("<f4").tobytes())

    def array(self) -> Array:
        return np.frombuffer(self.numbers, "<f4").reshape(self.shape)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.numbers) != 4 * math.prod(self.shape):
            raise ValueError(f"has {len(self.numbers)} bytes, which is not an array of shape {self.shape}")
        if not np.isfinite(self.array()).all():
            raise ValueError("has a number that is not finite")
        return self


EachTerm = Annotated[tuple[Packed, ...], Field(min_length=len(Terms._fields), max_length=len(Terms._fields))]


class StoredMrf(Stored):
    """A field with its bins, to be a part of a model file."""

    version: Annotated[int, Field(ge=1)] = VERSION
    thresholds: EachTerm
    weights: EachTerm

    @classmethod
    def of(cls, mrf: Mrf) -> Self:
        thresholds, weights = (tuple(map(Packed.of, terms)) for terms in (mrf.bins.thresholds, mrf.weights))
        return cls(thresholds=thresholds, weights=weights)

    def mrf(self) -> Mrf:
        return Mrf(Bins(Terms(*map(Packed.array, self.thresholds))), Terms(*map(Packed.array, self.weights)))

    @field_validator("version")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version > VERSION:
            raise ValueError(f"is {version}, and this Catwalk reads up to {VERSION}. Upgrade Catwalk, or train again")
        return version

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        counts = [weights.shape[-1] for weights in self.weights[:2]]
        if not all(1 <= count <= MAX_LABELS for count in counts):
            raise ValueError(f"should have 1 to {MAX_LABELS} sub-activities, and 1 to {MAX_LABELS} affordances")
        terms = zip(Terms._fields, self.thresholds, self.weights, label_shapes(*counts), strict=True)
        for name, thresholds, weights, labels in terms:
            binned = len(thresholds.shape) == 2 and thresholds.shape[1] > 0
            if not binned or weights.shape != (math.prod(thresholds.shape) + 1, *labels):
                raise ValueError(f"the weights of {name} do not fit its thresholds and the labels")
            if (thresholds.array()[:, 1:] < thresholds.array()[:, :-1]).any():
                raise ValueError(f"the thresholds of {name} are out of order")
            if np.abs(weights.array()).max() > MAX_WEIGHT:
                raise ValueError(f"the weights of {name} are too large")
        return self

"""The learned part: how likely two groups of mentions are to be one person."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.errors import InvalidError
from peerlode_disambiguator.identity.commonness import Commonness

FEATURES_VERSION = 1
SHIPPED = Path(__file__).with_name("weights.npz")


def squash(features: Array) -> Array:
    return np.asarray(np.log1p(features * 4))


@dataclass(frozen=True)
class Scorer:
    """A network with one hidden layer. `scripts/train_names.py` makes it."""

    hidden: Array
    hidden_bias: Array
    output: Array
    output_bias: Array
    name_parts: Array

    @property
    def commonness(self) -> Commonness:
        return Commonness(self.name_parts)

    def log_odds(self, features: Array) -> Array:
        return np.asarray(
            np.maximum(squash(features) @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        )

    def save(self, path: Path) -> None:
        np.savez_compressed(path, features_version=FEATURES_VERSION, **vars(self))

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        with np.load(path or SHIPPED) as archive:
            if archive.get("features_version") != FEATURES_VERSION:
                raise InvalidError(
                    f"{path} is not a name model for this version. Rebuild it with scripts/train_names.py."
                )
            return cls(*(archive[field.name] for field in fields(cls)))

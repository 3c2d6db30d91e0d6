"""The trained models as a folder of NumPy archives, which hold numbers and strings alone."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np

from peerlode_core.errors import InvalidError
from peerlode_extractor.pages.crf import Crf
from peerlode_extractor.pages.identification import Svm
from peerlode_extractor.pages.trees import Trees

FEATURES_VERSION = 1
SHIPPED = Path(__file__).with_name("models")
FAMILIES = "position", "affiliation", "address", "phone", "email", "photo", "interests", "university", "major", "date"


@dataclass(frozen=True)
class Models:
    crf: Crf
    judges: dict[str, Trees]  # by family of properties
    pages: Svm
    pages_without_url: Svm

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        parts: dict[str, Any] = {
            "crf": self.crf,
            "pages": self.pages,
            "pages-without-url": self.pages_without_url,
            **self.judges,
        }
        for name, model in parts.items():
            arrays = {field.name: getattr(model, field.name) for field in fields(model)}
            np.savez_compressed(folder / f"{name}.npz", features_version=FEATURES_VERSION, **arrays)

    @classmethod
    def load(cls, folder: Path | None = None) -> Self:
        def read(kind: type, name: str) -> Any:
            path = (folder or SHIPPED) / f"{name}.npz"
            try:
                with np.load(path) as archive:
                    if archive["features_version"] == FEATURES_VERSION:
                        return kind(*(archive[field.name] for field in fields(kind)))
            except (FileNotFoundError, ValueError, KeyError, EOFError, BadZipFile):
                pass
            raise InvalidError(
                f"{path} is missing, or is no model of this version. `peerlode train-profiles` makes one."
            )

        judges = {family: read(Trees, family) for family in FAMILIES}
        return cls(read(Crf, "crf"), judges, read(Svm, "pages"), read(Svm, "pages-without-url"))

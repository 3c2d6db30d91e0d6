"""Conflict policies: how many years back each rule looks."""

import math
from typing import NamedTuple

from peerlode_core.errors import InvalidError
from peerlode_core.stubs.search.v1.reviews_pb2 import Policy
from peerlode_core.wording import counted


class Windows(NamedTuple):
    """A negative window turns its rule off. A current institution is inside any other."""

    coauthor_years: float
    institution_years: float
    advisor_years: float

    def in_words(self) -> str:
        def span(years: float) -> str:
            return "ever" if years == math.inf else f"within {counted(years, 'year')}"

        rules = (
            f"co-authors {span(self.coauthor_years)}",
            "the same institution now" + f" or {span(self.institution_years)}" * (self.institution_years > 0),
            f"likely advisors and students {span(self.advisor_years)}",
        )
        in_force = [rule for rule, years in zip(rules, self, strict=True) if years >= 0]
        return f"Conflicts: {', '.join(['authors', 'declared ones', *in_force])}."


PRESETS = {"acl": Windows(5, 0, 5), "neurips": Windows(3, 3, math.inf), "nsf": Windows(4, 1, math.inf)}


def windows_of(policy: Policy) -> Windows:
    if not (preset := PRESETS.get(policy.preset.lower() or "acl")):
        raise InvalidError(f"The policy is one of {', '.join(PRESETS)}.")
    return preset._replace(**{field.name: value for field, value in policy.ListFields() if field.name != "preset"})

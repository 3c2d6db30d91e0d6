"""The verdict on each pair: clear, a conflict, or one that could not be checked. Every task gets its verdicts here."""

from functools import lru_cache

import numpy as np

from peerlode_core import ids
from peerlode_core.arrays import Array
from peerlode_core.stubs.common.v1.common_pb2 import PaperSummary
from peerlode_core.stubs.search.v1.reviews_pb2 import Reason
from peerlode_search.reviewing.conflicts import Conflict, Conflicts
from peerlode_search.reviewing.pool import Pool
from peerlode_search.reviewing.workplaces import shared

CLEAR, CONFLICT, UNCHECKED = "clear", "conflict", "could not check"
MOST_REASONS = 5


class Verdicts:
    def __init__(self, conflicts: Conflicts, pool: Pool, only_clear: bool) -> None:
        self._conflicts, self._gaps = lru_cache(1)(conflicts.of), lru_cache(1)(conflicts.gaps_of_manuscript)
        self._member_gaps = [conflicts.gaps_of_member(member) for member in range(len(pool.parties))]
        self._has_gaps = np.array([bool(gaps) for gaps in self._member_gaps], bool)
        self._cleared, self._only_clear = pool.pairs["clear"], only_clear

    def set_aside(self, manuscript: int) -> Array:
        """A mask of the pool."""
        found, mask = self._conflicts(manuscript), np.zeros(len(self._has_gaps), bool)
        if self._only_clear:
            mask |= self._has_gaps | bool(self._gaps(manuscript))
        mask[list(found)] = True
        for member in self._cleared.get(manuscript, ()):
            mask[member] = any(conflict.is_final for conflict in found.get(member, ()))
        return mask

    def of(self, manuscript: int, member: int) -> tuple[str, list[Reason]]:
        found = list(dict.fromkeys(self._conflicts(manuscript).get(member, ())))
        reasons = list(map(_reason, found[:MOST_REASONS]))
        if member in self._cleared.get(manuscript, ()) and not any(conflict.is_final for conflict in found):
            return CLEAR, [Reason(rule="override", text="cleared by an override"), *reasons]
        if found:
            return CONFLICT, reasons
        gaps = self._member_gaps[member] + self._gaps(manuscript)
        if len(gaps) > MOST_REASONS:
            gaps[MOST_REASONS - 1 :] = [f"{len(gaps) - MOST_REASONS + 1} more such gaps"]
        return UNCHECKED if gaps else CLEAR, [Reason(rule="unchecked", text=gap) for gap in gaps]


def _reason(conflict: Conflict) -> Reason:
    text, paper = conflict.text, PaperSummary(id=ids.PAPER.format(conflict.paper)) if conflict.paper else None
    if conflict.workplaces:
        text += f": {shared(*conflict.workplaces)}"
    return Reason(rule=conflict.rule, text=text, paper=paper)

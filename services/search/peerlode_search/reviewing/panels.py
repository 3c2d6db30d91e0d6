"""Panels: the few people who together cover all the fields of a proposal."""

from collections.abc import Callable, Sequence

import numpy as np

from peerlode_core.arrays import Array
from peerlode_search.reviewing.affinity import Expertise, Texts
from peerlode_search.reviewing.briefs import Field
from peerlode_search.reviewing.matching import Matching, ranked
from peerlode_search.reviewing.solver.cover import smallest_cover
from peerlode_search.reviewing.solver.problem import best_of_rows

# A paper is in a field if it is this similar to it, or less so but uses one of its terms.
CLOSE, RELATED = 0.38, 0.2
SHARE_OF_BEST = 0.8  # so that one passing paper in each field does not make a panel of one
CONSIDERED = 30  # for each field


def compose(matching: Matching, fields: Sequence[Sequence[Field]], read: Callable[[list[str]], Texts]) -> None:
    for manuscript, outcome in matching.outcomes("composing panels"):
        if not (own := fields[manuscript]):
            continue
        texts = read([field.text for field in own])
        strengths = _strengths(matching.records.expertise, own, texts) * matching.distinct
        is_aside = matching.verdicts.set_aside(manuscript)
        unconflicted = strengths * ~is_aside
        covers = (unconflicted > 0) & (unconflicted >= SHARE_OF_BEST * unconflicted.max(1, keepdims=True, initial=0))
        worth = np.where(covers, (unconflicted + matching.scores[manuscript]) / 2, -np.inf)
        panel = smallest_cover(np.where(best_of_rows(worth, CONSIDERED), worth, 0), matching.call.limit)
        for member in panel[np.argsort(-matching.scores[manuscript, panel], kind="stable")].tolist():
            theirs = ranked(strengths[:, member], covers[:, member]).tolist()
            outcome.matches.extend(matching.matches(manuscript, [member], texts.row(theirs[0])))
            outcome.matches[-1].fields.extend(own[field].name for field in theirs)
        outcome.fields.extend(field.name for field in own)
        uncovered = ~covers[:, panel].any(1)
        outcome.uncovered_fields.extend(own[field].name for field in np.flatnonzero(uncovered).tolist())
        would_help = strengths[uncovered].max(0, initial=0) * is_aside
        outcome.set_aside.extend(
            matching.matches(manuscript, ranked(would_help, would_help > 0)[: matching.call.limit])
        )


def _strengths(expertise: Expertise, fields: Sequence[Field], texts: Texts) -> Array:
    """Each person's score for each field, or 0 if none of their papers is in it."""
    similarities = expertise.similarities(texts)
    uses = np.array([np.any([expertise.having(term) for term in (field.name, *field.terms)], 0) for field in fields])
    is_in = (similarities >= CLOSE) | (uses & (similarities >= RELATED)) if expertise.is_embedded else uses
    return np.asarray(expertise.scores(similarities) * (expertise.scores(is_in.astype(np.float32)) > 0))

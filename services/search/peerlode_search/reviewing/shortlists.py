"""Each manuscript's best reviewers."""

import numpy as np

from peerlode_search.reviewing.matching import Matching, ranked


def suggest(matching: Matching) -> None:
    call, distinct = matching.call, matching.distinct
    for manuscript, outcome in matching.outcomes("checking conflicts"):
        order = ranked(matching.scores[manuscript], distinct)
        is_aside = matching.verdicts.set_aside(manuscript)[order] & (not call.with_conflicts)
        is_ahead = np.cumsum(~is_aside) - ~is_aside < call.limit
        outcome.matches.extend(matching.matches(manuscript, order[is_ahead & ~is_aside]))
        outcome.set_aside.extend(matching.matches(manuscript, order[is_ahead & is_aside][: max(call.limit, 20)]))

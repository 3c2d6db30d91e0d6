"""A result as one HTML file, which loads nothing and runs nothing."""

from collections import Counter
from datetime import date
from importlib.resources import files
from statistics import mean, median
from typing import NamedTuple

import numpy as np

from peerlode_core.stubs.search.v1.reviews_pb2 import Result
from peerlode_search.reviewing.exports import wording
from peerlode_search.reviewing.notices import WEAK_SHARE

_BARS = 20


class Bar(NamedTuple):
    label: str
    number: int


def page(result: Result) -> list[bytes]:
    from jinja2 import Environment

    pairs = [(outcome, match) for outcome in result.items for match in outcome.matches]
    scores = [match.score for _, match in pairs] or [max(outcome.scores, default=0) for outcome in result.items]
    weak_below = WEAK_SHARE * median(scores)
    means = {outcome.id: mean(match.score for match in outcome.matches) for outcome in result.items if outcome.matches}
    loads = Counter(load.assigned for load in result.loads)
    counts, edges = np.histogram(scores, _BARS, (0, max(0.1, np.ceil(max(scores) * 10) / 10)))
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        files(__package__).joinpath("report.html").read_text("utf-8")
    )
    text = template.render(
        result=result,
        wording=wording,
        today=date.today().isoformat(),
        verdicts=Counter(match.verdict for _, match in pairs),
        mean_score=mean(scores),
        means=means,
        weak_below=weak_below,
        weak=sorted((pair for pair in pairs if pair[1].score <= weak_below), key=lambda pair: pair[1].score),
        score_bars=[Bar(f"{edge:.2f}", count) for edge, count in zip(edges, counts.tolist(), strict=False)],
        load_bars=[Bar(str(load), loads[load]) for load in range(max(loads, default=-1) + 1)],
    )
    return [text.encode()]

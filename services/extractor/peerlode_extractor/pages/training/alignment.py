"""A tag for each token, from labels that give only a page's values."""

from collections.abc import Iterator
from itertools import accumulate

from peerlode_extractor.pages.candidates import candidates_of, family_of
from peerlode_extractor.pages.candidates.candidate import Candidate
from peerlode_extractor.pages.reading import Reading, Span
from peerlode_extractor.pages.tokens import ALLOWED, OTHER
from peerlode_extractor.pages.training.examples import Example, is_right, squeezed


def tags_of(example: Example) -> list[str]:
    """A value is tagged where the rules would look for it. What nobody labelled is tagged as the rules find it."""
    if example.tags is not None:
        return example.tags
    reading, candidates = example.tagged.reading, candidates_of(example.tagged)
    tags = [OTHER] * len(reading.tokens)
    # Later properties overwrite earlier ones: a university's name inside an address is the address.
    for prop in sorted(
        {*candidates, *example.labels} - {"homepage"}, key=lambda prop: (prop == "address", "_" in prop, prop)
    ):
        rivals = candidates.get(prop, [])
        if prop in example.unscored:
            spans = [best.span for best in rivals[:1] if best.rule > 0 and best.span]
        elif prop in ("address", "interests"):
            spans = list(_printed(reading, example.labels.get(prop, []), prop))
        else:
            right = right_among(rivals, prop, example.labels.get(prop, []))
            least = max((candidate.rule for candidate in right), default=0) - (1.5 if "_" not in prop else 0.6)
            spans = [candidate.span for candidate in right if candidate.span and candidate.rule >= least]
            spans = spans or list(_printed(reading, example.labels.get(prop, []), prop))[:1]
        tag = prop if prop == "fax" else family_of(prop)
        for place in (place for span in spans for place in range(*span)):
            if tag in ALLOWED[reading.tokens[place].type]:
                tags[place] = tag
    return tags


def right_among(rivals: list[Candidate], prop: str, accepted: list[str]) -> list[Candidate]:
    right = [candidate for candidate in rivals if is_right(prop, candidate.text, accepted)]
    if prop != "position":
        return right
    # "Assistant Professor" holds "Professor", and is a former post where both are on the page.
    return [candidate for candidate in right if squeezed(candidate.text) in map(squeezed, accepted)] or right


def _printed(reading: Reading, values: list[str], prop: str) -> Iterator[Span]:
    """Where the values stand as whole tokens."""
    pieces = [squeezed(token.text) for token in reading.tokens]
    text, edges = "".join(pieces), [0, *accumulate(map(len, pieces))]
    starts = {edges[place]: place for place, piece in enumerate(pieces) if piece}
    ends = {edges[place + 1]: place + 1 for place, piece in enumerate(pieces) if piece}
    for value in filter(None, map(squeezed, values)):
        at = text.find(value)
        while at >= 0:
            if at in starts and at + len(value) in ends:
                yield Span(starts[at], ends[at + len(value)])
                if prop == "interests":
                    break
            at = text.find(value, at + 1)

"""Term to page, in place of the paper's web search. No mapping is better than a wrong one.

Some names are plain by themselves. Those anchors, and the text's other words, must vouch for every other sense.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from peerlode_wiki_mapper.efs.domain import Domain
from peerlode_wiki_mapper.efs.lookup import Lookup, Sense
from peerlode_wiki_mapper.efs.senses import Signatures, Vector, dot, summed, unit
from peerlode_wiki_mapper.terms.cvalue import CValues
from peerlode_wiki_mapper.terms.spelling import is_acronym
from peerlode_wiki_mapper.terms.tagging import Sentence, stems
from peerlode_wiki_mapper.wikipedia.graph import Graph
from peerlode_wiki_mapper.wikipedia.names import LONGEST_NAME

TEXT_WEIGHT = 2.5
QUALIFIER_WEIGHT = 0.3
MARGIN = 0.1  # by which a sense must lead the next
ANCHOR_MARGIN = 0.5  # by which a plain name must, for the text not to be asked
_NAME_BACKWARDS = re.compile("(?=([NG][NAG]*(?:[xP][NAG]+)?))")


class Mention(NamedTuple):
    sentence: int
    start: int
    end: int
    node: int


class Mapper:
    def __init__(self, graph: Graph, cvalues: CValues, domain: Domain) -> None:
        self.signatures = Signatures(graph)
        self._senses = Lookup(graph, self.signatures, cvalues, domain).senses

    def mentions(self, text: Sequence[Sentence]) -> list[Mention]:
        """In the order of the text. They never overlap."""
        phrases = [(place, *found) for place, sentence in enumerate(text) for found in self._phrases(sentence)]
        anchors = sorted({senses[0].node for *_, senses in phrases if _is_anchor(senses)})
        context = self._context(text, anchors) if not all(_is_anchor(senses) for *_, senses in phrases) else {}
        found: list[Mention] = []
        chosen: dict[str, int | None] = {}  # a phrase has one sense in a text
        for place, start, end, senses in sorted(phrases):
            sentence = text[place]
            if (key := sentence.key(start, end)) not in chosen:
                if _is_definition(sentence, start, end):
                    chosen[key] = found[-1].node if found and found[-1][::2] == (place, start - 1) else None
                else:
                    chosen[key] = senses[0].node if _is_anchor(senses) else _choose(senses, context)
            if (node := chosen[key]) is not None:
                found.append(Mention(place, start, end, node))
        return found

    def _phrases(self, sentence: Sentence) -> Iterator[tuple[int, int, list[Sense]]]:
        """From the right, where a phrase has its head: the longest run of words that is the name of something."""
        limit = len(sentence.tags)
        for start, end in _spans(sentence.tags):
            if end <= limit:
                in_capitals = end - start == 1 and is_acronym(sentence.tokens[start])
                if senses := self._senses(" ".join(sentence.keys[start:end]), in_capitals):
                    yield start, end, senses
                    limit = start

    def _context(self, text: Sequence[Sentence], anchors: list[int]) -> Vector:
        words = unit({stem: self.signatures.rarity(stem) for stem in stems(text)})
        if not anchors:
            return words
        return unit(summed([(words, 1.0), *((self.signatures.of(node), len(anchors) ** -0.5) for node in anchors)]))


def _spans(tags: str) -> list[tuple[int, int]]:
    """From the right, and then from the longest. A name has at most one small word in it: "learning to rank"."""
    reaches = _NAME_BACKWARDS.finditer(tags[::-1])
    return [span for reach in reaches for span in _ending_at(len(tags) - reach.start(), reach[1][:LONGEST_NAME])]


@lru_cache(maxsize=1 << 15)
def _ending_at(end: int, backwards: str) -> list[tuple[int, int]]:
    return [(end - 1 - place, end) for place, tag in enumerate(backwards) if tag in ("NAG" if place else "N")][::-1]


def _is_anchor(senses: list[Sense]) -> bool:
    return senses[0].is_plain and (len(senses) == 1 or senses[0].trust - senses[1].trust > ANCHOR_MARGIN)


def _is_definition(sentence: Sentence, start: int, end: int) -> bool:
    """As in "latent Dirichlet allocation (LDA)": the acronym then means that, even if that has no page."""
    tokens = sentence.tokens
    if start < 2 or tokens[start - 1 : end + 1 : 2] != ["(", ")"] or not is_acronym(tokens[start]):
        return False
    return any(key.startswith(sentence.keys[start][0]) for key in sentence.keys[max(start - LONGEST_NAME, 0) : start])


def _choose(senses: list[Sense], context: Vector) -> int | None:
    def score(sense: Sense) -> float:
        is_named = bool(sense.qualifier) and all(stem in context for stem in sense.qualifier)
        return sense.trust + TEXT_WEIGHT * dot(sense.signature, context) + QUALIFIER_WEIGHT * is_named

    *others, (best, sense) = sorted((score(sense), sense) for sense in senses)
    is_clear = best >= 1 and (not others or best - others[-1][0] >= MARGIN)
    return sense.node if is_clear or sense.is_plain else None

"""What a text is about: its words, its terms, and their Wikipedia pages. Titles and proposals are read alike."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from peerlode_wiki_mapper.efs.domain import Domain
from peerlode_wiki_mapper.efs.mapping import Mapper, Mention
from peerlode_wiki_mapper.terms.cvalue import CValues
from peerlode_wiki_mapper.terms.spelling import is_generic
from peerlode_wiki_mapper.terms.tagging import Sentence, sentences, stems
from peerlode_wiki_mapper.wikipedia.graph import Graph


class Reading(NamedTuple):
    words: list[str]  # stems
    terms: list[str]  # the keys of those that C-value selects
    pages: list[tuple[int, str]]  # a node (a page, or a category where only that has the name), and the phrase's key


class Phrase(NamedTuple):
    key: str
    written: str
    node: int | None
    sentence: int


class Reader:
    def __init__(self, cvalues: CValues, graph: Graph | None, domain: Domain) -> None:
        self.cvalues, self.graph, self.domain = cvalues, graph, domain
        self.mapper = Mapper(graph, cvalues, domain) if graph else None

    @classmethod
    def of_corpus(cls, titles: Iterable[str], graph: Graph | None) -> Self:
        cvalues = CValues.of(sentence for title in titles for sentence in sentences(title))
        return cls(cvalues, graph, Domain.of(graph, cvalues) if graph else Domain({}, {}))

    def read(self, text: str) -> Reading:
        tagged = sentences(text)
        terms = [key for sentence in tagged for key in self.cvalues.selected(sentence)]
        pages = [(node, tagged[place].key(start, end)) for place, start, end, node in self._mentions(tagged)]
        return Reading(stems(tagged), terms, pages)

    def phrases(self, text: str) -> list[Phrase]:
        """To show people: the phrases that have a page, and the best term of every other noun phrase."""
        tagged = sentences(text)
        nodes: list[dict[tuple[int, int], int]] = [{} for _ in tagged]
        for mention in self._mentions(tagged):
            nodes[mention.sentence][mention.start, mention.end] = mention.node
        return [
            Phrase(sentence.key(*span), sentence.written(*span), nodes[place].get(span), place)
            for place, sentence in enumerate(tagged)
            for span in sorted({*nodes[place], *self._unmapped(sentence, nodes[place])})
        ]

    def _mentions(self, tagged: list[Sentence]) -> list[Mention]:
        return self.mapper.mentions(tagged) if self.mapper else []

    def _unmapped(self, sentence: Sentence, mapped: dict[tuple[int, int], int]) -> Iterator[tuple[int, int]]:
        taken = {place for start, end in mapped if end - start > 1 for place in range(start, end)}
        # A term with a preposition is seldom one subject, and one that ends early is mostly a fragment.
        terms = [
            (cvalue, span.end - span.start, span.start)
            for span, _, cvalue in self.cvalues.scored(sentence)
            if "P" not in sentence.tags[span.start : span.end] and (span.filters or cvalue > 0)
        ]
        nouns = [(0.0, 1, lone.start()) for lone in re.finditer("(?<!N)N(?!N)", sentence.tags)]
        for _, length, start in [*sorted(terms, reverse=True), *nouns]:
            places = range(start, start + length)
            if taken.isdisjoint(places) and not is_generic(sentence.key(start, start + length)):
                taken.update(places)
                yield start, start + length

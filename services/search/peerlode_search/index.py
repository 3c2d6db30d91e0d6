"""The embedded deployment's text index, on tantivy. It gets text that the core has analysed, and only splits it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import tantivy
from tantivy import Occur

from peerlode_core.arrays import Array
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkPaper
from peerlode_search.filters import Filter
from peerlode_search.query import Query

TITLE_WEIGHT = 0.5  # beside the text, which includes the title
PHRASE_WEIGHT = 0.6
MOST_TERMS = 40  # of a long query, the most telling
MOST_TERMS_FOR_PHRASES = 12


class PaperIndex:
    def __init__(self, folder: Path) -> None:
        builder = tantivy.SchemaBuilder()
        for name in "id", "year":
            builder.add_integer_field(name, indexed=True, fast=True)
        builder.add_text_field("title", tokenizer_name="whitespace", index_option="freq")
        builder.add_text_field("text", tokenizer_name="whitespace")
        for name in "authors", "venue":
            builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
        self._schema = builder.build()
        folder.mkdir(exist_ok=True)
        self._index = tantivy.Index(self._schema, str(folder))
        self._index.config_reader("manual")

    def write(self, papers: Iterable[tuple[NetworkPaper, list[str], list[str]]], removed: Iterable[int]) -> None:
        """Each paper comes with its title's and its abstract's terms. A batch that comes again does no harm."""
        writer = self._index.writer(num_threads=1)
        for number in removed:
            writer.delete_documents_by_term("id", number)
        for paper, title, abstract in papers:
            document = tantivy.Document()
            document.add_integer("id", paper.id)
            document.add_integer("year", paper.year)
            for name, parts in ("title", title), ("text", title), ("text", abstract):
                document.add_text(name, " ".join(parts))
            document.add_text("authors", " ".join(map(str, paper.authors)))
            document.add_text("venue", str(paper.venue))
            writer.delete_documents_by_term("id", paper.id)
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()

    def refresh(self) -> None:
        self._index.reload()

    @property
    def size(self) -> int:
        return self._index.searcher().num_docs

    def frequencies(self, wanted: Sequence[str]) -> dict[str, int]:
        searcher = self._index.searcher()
        return {term: searcher.doc_freq("text", term) for term in set(wanted)}

    def count(self, phrase: Sequence[str]) -> int:
        """The papers that have the terms side by side."""
        return self._index.searcher().search(self._phrase(phrase), 1).count if phrase else 0  # type: ignore[attr-defined]

    def search(self, query: Query, admitted: Filter, limit: int) -> tuple[Array, Array]:
        """The ids of the best papers by BM25, best first, and their scores."""
        scoring = [(Occur.Should, tantivy.Query.boost_query(*part)) for part in self._weighted(query)]
        whole = tantivy.Query.boolean_query(scoring)
        if conditions := self._conditions(query, admitted):
            silent = [(Occur.Must, tantivy.Query.const_score_query(condition, 0)) for condition in conditions]
            whole = tantivy.Query.boolean_query([(Occur.Must, whole), *silent])
        searcher = self._index.searcher()
        hits = searcher.search(whole, max(min(limit, searcher.num_docs), 1), count=False).hits
        ids = searcher.fast_field_values("id", [address for _, address in hits])
        return np.array(ids, np.int64), np.array([score for score, _ in hits])

    def _weighted(self, query: Query) -> list[tuple[tantivy.Query, float]]:
        uses, papers, size = Counter(query.terms), self.frequencies(query.terms), self.size
        telling = sorted(uses, key=lambda term: -uses[term] * np.log((size + 1) / (papers[term] + 0.5)))
        weighted = [
            (tantivy.Query.term_query(self._schema, field, term, "freq"), weight * uses[term] ** 0.5)
            for term in telling[:MOST_TERMS]
            for field, weight in (("text", 1.0), ("title", TITLE_WEIGHT))
        ]
        if len(query.terms) <= MOST_TERMS_FOR_PHRASES:
            weighted += [(self._phrase(pair), PHRASE_WEIGHT) for pair in pairwise(query.terms)]
        # A phrase scores as the sum of its words, and stands for one.
        return weighted + [(self._phrase(phrase), len(phrase) ** -0.5) for phrase in query.synonyms if phrase]

    def _conditions(self, query: Query, admitted: Filter) -> list[tantivy.Query]:
        conditions = [self._phrase(phrase) for phrase in query.required]
        if admitted.years:
            years = tantivy.Query.range_query(self._schema, "year", tantivy.FieldType.Integer, *admitted.years)
            conditions.append(years)
        for field, numbers in ("venue", admitted.venues or None), ("authors", admitted.people):
            if numbers is not None:
                conditions.append(tantivy.Query.term_set_query(self._schema, field, list(map(str, numbers))))
        return conditions

    def _phrase(self, terms: Sequence[str]) -> tantivy.Query:
        if len(terms) == 1:
            return tantivy.Query.term_query(self._schema, "text", terms[0], "freq")
        return tantivy.Query.phrase_query(self._schema, "text", list(terms))

"""The embedded deployment's paper index, on tantivy. It gets text that the core has analysed, and only splits it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import tantivy
from tantivy import Occur, Query

from peerlode_core.arrays import Array
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkPaper
from peerlode_core.text import terms

TITLE_WEIGHT = 0.5  # beside the text, which includes the title
PHRASE_WEIGHT = 0.3
MOST_TERMS = 40  # of a long query, the most telling
MOST_TERMS_FOR_PHRASES = 12


class PaperIndex:
    def __init__(self, folder: Path) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("id", indexed=True, fast=True)
        builder.add_text_field("title", tokenizer_name="whitespace", index_option="freq")
        builder.add_text_field("text", tokenizer_name="whitespace")
        builder.add_text_field("authors", tokenizer_name="whitespace", index_option="basic")
        self._schema = builder.build()
        folder.mkdir(exist_ok=True)
        self._index = tantivy.Index(self._schema, str(folder))
        self._index.config_reader("manual")

    def write(self, papers: Sequence[NetworkPaper]) -> None:
        """Replaces the papers, so a batch that is delivered again does no harm."""
        writer = self._index.writer(num_threads=1)
        for paper in papers:
            title, document = " ".join(terms(paper.title)), tantivy.Document()
            document.add_integer("id", paper.id)
            document.add_text("title", title)
            document.add_text("text", title)
            document.add_text("text", " ".join(terms(paper.abstract)))
            document.add_text("authors", " ".join(map(str, paper.authors)))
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

    def search(self, wanted: Sequence[str], authors: Sequence[int], limit: int) -> tuple[Array, Array]:
        """The best papers by BM25 and their scores; only these authors' papers, if any are given."""
        searcher, uses, papers = self._index.searcher(), Counter(wanted), self.frequencies(wanted)
        telling = sorted(uses, key=lambda term: -uses[term] * np.log((searcher.num_docs + 1) / (papers[term] + 0.5)))
        weighted = [
            (Query.term_query(self._schema, field, term, "freq"), weight * uses[term] ** 0.5)
            for term in telling[:MOST_TERMS]
            for field, weight in (("text", 1.0), ("title", TITLE_WEIGHT))
        ]
        if len(wanted) <= MOST_TERMS_FOR_PHRASES:
            weighted += [
                (Query.phrase_query(self._schema, "text", list(pair)), PHRASE_WEIGHT) for pair in pairwise(wanted)
            ]
        query = Query.boolean_query([(Occur.Should, Query.boost_query(*part)) for part in weighted])
        if authors:
            theirs = Query.term_set_query(self._schema, "authors", list(map(str, authors)))
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, Query.const_score_query(theirs, 0))])
        hits = searcher.search(query, limit, count=False).hits
        ids = searcher.fast_field_values("id", [address for _, address in hits])
        return np.array(ids, np.int64), np.array([score for score, _ in hits])

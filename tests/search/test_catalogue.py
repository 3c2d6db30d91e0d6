import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from peerlode_core.stubs.events.v1.internal_pb2 import NetworkPaper
from peerlode_search.catalogue import Catalogue
from peerlode_search.filters import Filter
from peerlode_search.vectors import TitleVectors, quantised

numbers = st.lists(st.integers(1, 8), unique=True, max_size=4)
papers = st.builds(
    NetworkPaper,
    id=st.integers(1, 8),
    year=st.integers(0, 3),
    authors=numbers,
    references=numbers,
    removed=st.booleans(),
)


@given(st.lists(st.lists(papers, unique_by=lambda paper: paper.id), max_size=4))
def test_a_catalogue_holds_each_papers_last_version(batches):
    catalogue = Catalogue.empty()
    for batch in batches:
        catalogue = Catalogue.from_bytes(catalogue.changed(batch).to_bytes())
    last = {paper.id: paper for batch in batches for paper in batch}
    kept = [last[number] for number in sorted(last) if not last[number].removed]
    assert catalogue.ids.tolist() == [paper.id for paper in kept]
    for row, paper in enumerate(kept):
        assert (catalogue.years[row], catalogue.authors.at(row).tolist()) == (paper.year, paper.authors)
        assert catalogue.citations[row] == sum(paper.id in other.references for other in kept)
    for person in range(1, 10):
        assert catalogue.papers_of(person).tolist() == [
            row for row, paper in enumerate(kept) if person in paper.authors
        ]


def test_a_mistyped_year_does_not_age_every_other_paper(catalogue_of):
    assert catalogue_of(*[{"year": 2020}] * 9, {"year": 2920}).ages.tolist() == [0] * 10


def test_the_vector_index_finds_the_nearest_however_it_was_filled(catalogue_of):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(40, 100))[random.integers(40, size=3000)] + random.normal(size=(3000, 100))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    index, odd = TitleVectors(0, 0), np.arange(1, 3000, 2)
    for part in np.array_split(np.arange(3000), 7):
        index = index.with_vectors(part, quantised(vectors[part]))
    catalogue = catalogue_of(*({"venue": number % 2} for number in range(1, 3000)))
    ids, cosines = index.nearest(quantised(vectors)[0], catalogue, Filter(venues=(1,)), 100)
    assert set(odd[np.argsort(-vectors[odd] @ vectors[0])[:20]]) <= set(ids) <= set(odd)
    assert np.allclose(cosines, vectors[ids] @ vectors[0], atol=0.01)

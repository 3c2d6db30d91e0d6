import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode_wiki_mapper.efs.concepts import concepts_of
from peerlode_wiki_mapper.efs.fields import split_fields
from peerlode_wiki_mapper.efs.index import ExpertiseIndex, Paper
from peerlode_wiki_mapper.efs.matching import paper_scores
from peerlode_wiki_mapper.efs.ranking import rank
from peerlode_wiki_mapper.efs.reading import Reader
from peerlode_wiki_mapper.wikipedia.tables import Tables
from tests.wiki_mapper.encyclopedia import TITLES, tables

GRAPH = tables().graph()
READER = Reader.of_corpus([], GRAPH)
PAPERS = [
    Paper(10 * person + place, title, [person])
    for person, titles in enumerate(TITLES.values(), 1)
    for place, title in enumerate(titles)
]
CORAL, FISH, KELP = 1, 2, 3


def pages(text, reader=READER):
    return [reader.graph.title(node) for node, _ in reader.read(text).pages]


def ranked(text, papers=PAPERS, graph=GRAPH, pool=()):
    reader = Reader.of_corpus([paper.title for paper in papers], graph)
    index = ExpertiseIndex.empty().changed(papers, reader)
    return rank(index, paper_scores(index, graph, reader.read(text)), pool).people.tolist()


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("On Coral Bleaching", "Coral bleaching"),
        ("reef whitening", "Coral bleaching"),
        ("Storing sparse matrices", "Sparse matrix"),
        ("word sense disambiguation", "Word-sense disambiguation"),
        ("A study in marine ecology", "Marine ecology"),
        ("Topic modelling and machine learning", "Topic model"),
        ("Bleaching of corals near coral reefs", "Coral bleaching"),
        ("RNNs in deep learning", "Recurrent neural network"),
    ],
)
def test_a_term_finds_its_page_by_title_redirect_inflection_category_search_or_acronym(text, page):
    assert pages(text)[0] == page


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("A kernel with device drivers and virtual memory", "Kernel (operating system)"),
        ("The kernel of a sparse matrix, by Gaussian elimination", "Kernel (linear algebra)"),
        ("Trees in a bipartite graph", "Tree (graph theory)"),
        ("Transformers or recurrent neural networks?", "Transformer (deep learning)"),
        ("Transformers in the power grid", "Transformer"),
    ],
)
def test_context_decides_between_senses(text, page):
    assert pages(text)[0] == page


@pytest.mark.parametrize("text", ["A kernel of truth", "Transformers", "Swimming in open water", "Family trees"])
def test_no_mapping_is_better_than_a_wrong_one(text):
    assert pages(text) == []


def test_the_corpus_decides_where_the_text_is_too_short():
    reader = Reader.of_corpus(["Device drivers and virtual memory"] * 3, GRAPH)
    assert pages("A faster kernel", reader) == ["Kernel (operating system)"]


def test_an_acronym_means_what_the_text_says_or_else_what_the_corpus_spells_out():
    reader = Reader.of_corpus(["Support vector machines"] * 30, GRAPH)
    assert pages("A faster SVM", reader) == ["Support vector machine"]
    assert pages("Space vector modulation (SVM). A faster SVM", reader) == []


def test_search_completes_a_phrase_that_the_corpus_uses_within_a_title():
    reader = Reader.of_corpus(["Word sense disambiguation"] * 30, GRAPH)
    assert pages("Sense disambiguation", reader) == ["Word-sense disambiguation"]
    assert pages("Sense disambiguation") == []


def test_a_page_outranks_its_category_which_outranks_a_parent_with_no_word_in_common():
    graph = Tables(**vars(tables()) | {"redirects": [("Polyp whitening", "Coral bleaching")]}).graph()
    assert ranked("polyp whitening", graph=graph) == [CORAL, FISH, KELP]
    assert ranked("polyp whitening", graph=None) == []
    assert ranked("polyp whitening", graph=graph, pool=[KELP, FISH, 99]) == [FISH, KELP]


def test_a_text_without_a_page_borrows_those_of_its_best_papers():
    assert ranked("urchins")[0] == KELP
    assert set(ranked("urchins")) == {KELP, CORAL, FISH}
    assert ranked("zeppelins") == []


@pytest.mark.parametrize("level", ["category", "parent"])
def test_a_smaller_category_says_more(level):
    found = Tables(pages=[(title, "") for title in ("Amber wave", "Broad field", "Narrow lane")])
    if level == "category":
        found.page_categories = [("Amber wave", "Big"), ("Amber wave", "Small")]
        found.page_categories += [("Broad field", "Big"), ("Narrow lane", "Small")]
    else:
        found.page_categories = [("Amber wave", "A"), ("Broad field", "B"), ("Narrow lane", "N")]
        found.category_parents = [("A", "Big"), ("A", "Small"), ("B", "Big"), ("N", "Small")]
    found.sizes = {"Big": (300, 30), "Small": (30, 3)}
    papers = [Paper(1, "Broad fields", [1]), Paper(2, "Narrow lanes", [2])]
    assert ranked("amber waves", papers, found.graph()) == [2, 1]


def test_without_a_graph_terms_are_concepts_and_still_rank():
    reader = Reader.of_corpus([], None)
    concepts = concepts_of([reader.phrases("A Study of Coral Bleaching in Shallow Lagoons")], ExpertiseIndex.empty())
    assert [(concept.terms, concept.node) for concept in concepts] == [
        (["coral bleaching"], None),
        (["shallow lagoons"], None),
    ]
    assert ranked("coral bleaching", graph=None) == [CORAL]


titles = st.sampled_from(["", *(paper.title for paper in PAPERS)])
changes = st.lists(st.dictionaries(st.integers(1, 6), st.tuples(titles, st.lists(st.integers(1, 4)))), max_size=4)


@given(changes)
def test_changes_leave_the_index_that_a_fresh_build_gives(batches):
    index, latest = ExpertiseIndex.empty(), {}
    for batch in batches:
        index = index.changed([Paper(number, *paper) for number, paper in batch.items()], READER)
        latest |= batch
    fresh = ExpertiseIndex.empty().changed([Paper(number, *paper) for number, paper in latest.items()], READER)
    for name, postings in vars(fresh).items():
        assert sorted(np.transpose(getattr(index, name).pairs()).tolist()) == sorted(
            np.transpose(postings.pairs()).tolist()
        )


@pytest.mark.parametrize("graph", [GRAPH, None], ids=["graph", "no graph"])
@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Virtual memory and device drivers", [{"virtual memory", "device driver"}]),
        ("Sparse matrices for coral bleaching", [{"sparse matrix"}, {"coral bleaching"}]),
        ("Quark flavours and gluon fields in coral bleaching", [{"quark flavor", "gluon field"}, {"coral bleaching"}]),
        ("and so on", []),
    ],
)
def test_a_proposal_splits_into_its_fields(graph, text, fields):
    reader = Reader.of_corpus([paper.title for paper in PAPERS], graph)
    index = ExpertiseIndex.empty().changed(PAPERS, reader)
    found = split_fields(concepts_of([reader.phrases(text)], index), index, reader)
    assert sorted(sorted(concept.key for concept in field.concepts) for field in found) == sorted(map(sorted, fields))


@given(st.lists(st.sampled_from(" ".join(["( ) RNN . - of", *(paper.title for paper in PAPERS)]).split())))
def test_any_text_has_at_most_five_fields_whose_shares_add_up(words):
    index = ExpertiseIndex.empty().changed(PAPERS, READER)
    concepts = concepts_of([READER.phrases(" ".join(words))], index)
    fields = split_fields(concepts, index, READER)
    assert len(fields) <= 5
    assert sum(field.share for field in fields) == pytest.approx(1 if concepts else 0)

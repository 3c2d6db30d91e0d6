import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode_wiki_mapper.terms.cvalue import CValues
from peerlode_wiki_mapper.terms.filters import candidates
from peerlode_wiki_mapper.terms.spelling import spelled
from peerlode_wiki_mapper.terms.tagging import Sentence, sentences

TITLE = "Neural-Network-Based Fuzzy Logic Control and Decision System"


def tagged(text, tags=None):
    return Sentence(text.split(), text.lower().split(), tags or "N" * len(text.split()))


def passing(text, place):
    (sentence,) = sentences(text)
    return {sentence.key(start, end) for start, end, filters in candidates(sentence.tags) if place in filters}


def test_table_1_of_the_paper():
    title = tagged(TITLE, "xNNNxNN")  # the Stanford parser's tags
    others = ["fuzzy logic control"] * 5 + ["logic control"] * 8 + ["expert decision system"] * 2
    cvalues = CValues.of(map(tagged, others))  # the frequencies that the table's values imply
    table = {term.key: term.cvalue for term in cvalues.scored(title) if 0 in term.span.filters}
    assert table == pytest.approx(
        {"fuzzy logic control": 5.49306, "logic control": 5.54518, "decision system": 0}, abs=1e-5
    )
    assert sum(table.values()) / 3 == pytest.approx(3.6794, abs=1e-4)
    assert cvalues.selected(title) == ["fuzzy logic control", "logic control"]


def test_our_tagger_selects_the_terms_of_table_1():
    titles = [TITLE] + ["Fuzzy Logic Control"] * 4 + ["Logic Control"] * 8
    cvalues = CValues.of(sentence for title in titles for sentence in sentences(title))
    selected = cvalues.selected(sentences(TITLE)[0])
    assert {"fuzzy logic control", "logic control"} <= set(selected)
    assert "decision system" not in selected


def test_each_filter_admits_more_than_the_last():
    text = "Statistical analysis of protein structure data"
    assert passing(text, 0) == {"protein structure data", "structure data"}
    assert passing(text, 1) - passing(text, 0) == {"statistical analysis"}
    assert "analysis of protein structure data" in passing(text, 2) - passing(text, 1)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Improving Question Answering Using Named Entity Lists", {"question answering", "named entity list"}),
        ("We design a novel hash table that stores sparse vectors", {"hash table", "sparse vector"}),
        ("BERT-based Part-of-Speech Tagging", {"part of speech tagging"}),
    ],
)
def test_verbs_and_empty_adjectives_stay_out_of_terms(text, terms):
    found = passing(text, 1)
    assert {term for term in found if not any(other.endswith(f" {term}") for other in found)} == terms


WORDS = "a deep learning for parsing uses named models of the we design trees"


@given(st.lists(st.sampled_from(WORDS.split())))
def test_case_changes_no_tag_and_no_key(words):
    text = " ".join(["fast", "code", *words])
    forms = [[(s.keys, s.tags) for s in sentences(form)] for form in (text, text.title(), text.upper())]
    assert forms[0] == forms[1] == forms[2]


@pytest.mark.parametrize(
    "forms",
    [
        ("Matrices", "matrix"),
        ("Ontologies", "ontology"),
        ("analyses", "Analysis"),
        ("LLMs", "llm"),
        ("searches", "search"),
        ("Schrödinger's", "schrodinger"),
        ("summarisation", "summarization"),
        ("dialogues", "dialog"),
        ("biases", "bias"),
    ],
)
def test_inflections_and_spellings_share_a_key(forms):
    assert spelled(forms[0]) == spelled(forms[1])


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=8), max_size=8))
def test_cvalues_follow_the_equation(corpus):
    f = Counter(tuple(s[a:b]) for s in corpus for a in range(len(s)) for b in range(a + 2, min(a + 6, len(s)) + 1))
    found = [tagged(" ".join(words)) for words in corpus]
    cvalues = CValues.of(found)
    for term in (term for sentence in found for term in cvalues.scored(sentence)):
        words = tuple(term.key.split())
        longer = [count for other, count in f.items() if len(other) > len(words) and term.key in " ".join(other)]
        expected = math.log(len(words)) * (f[words] - sum(longer) / (len(longer) or 1))
        assert term.cvalue == pytest.approx(expected, abs=1e-4)


@given(st.text())
def test_any_text_gets_a_tag_for_each_token(text):
    for sentence in sentences(text):
        assert len(sentence.tags) == len(sentence.tokens) == len(sentence.keys)
        assert set(sentence.tags) <= set("NAPGx.")

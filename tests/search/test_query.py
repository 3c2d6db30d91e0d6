import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from peerlode_core.text import term, terms
from peerlode_search.acronyms import Glossary, defined_in
from peerlode_search.query import Lexicon, interpret

PAPERS = {
    "translation": 900,
    "transaltion": 1,
    "machine": 900,
    "neural": 900,
    "moral": 50,
    "map": 900,
    "nmt": 40,
    "argument": 400,
    "mining": 600,
    "min": 40,
}
SENSES = [
    ("nmt", "neural machine translation", 30),
    ("map", "mean average precision", 9),
    ("map", "maximum a posteriori", 5),
]
COUNTS = {(term(word),): papers for word, papers in PAPERS.items()} | {
    ("argument", "mine"): 200,
    ("argument", "min"): 1,
}
LEXICON = Lexicon(
    lambda phrases: [COUNTS.get(tuple(phrase), 0) for phrase in phrases],
    lambda word, most: [(other, n) for other in PAPERS if 0 < (n := OSA.distance(word.lower(), other)) <= most],
    lambda word: word == "coral",
    lambda: Glossary(lambda letter: [sense for sense in SENSES if sense[0][0] == letter]),
)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("We study Neural Machine Translation (NMT) here", {"nmt": "neural machine translation"}),
        ("with large language models (LLMs), and more", {"llm": "large language models"}),
        ("a part-of-speech (POS) tagger", {"pos": "part of speech"}),
        ("in the Department of Energy (DE)", {"de": "department of energy"}),
        ("a convolutional network (ConvN)", {"convn": "convolutional network"}),
        ("as others did (ACL), in English (EN)", {}),
        ("no. Machine translation (NMT)", {}),
    ],
)
def test_an_acronym_is_learned_only_from_words_that_spell_it(text, found):
    assert defined_in(text) == found


@pytest.mark.parametrize("typed", ["machine tranlsation", "Machine Transaltion", "machne translaton"])
def test_a_slip_is_corrected_even_if_a_paper_made_it_too(typed):
    query = interpret(typed, LEXICON)
    assert query.terms == terms("machine translation")
    assert "in place of" in query.notes[0]


def test_a_slip_that_has_another_words_stem_is_corrected_by_its_neighbours():
    assert interpret("argument minning", LEXICON).terms == terms("argument mining")
    assert interpret("minning", LEXICON).terms == ["min"]


@pytest.mark.parametrize("typed", ["coral", '"tranlsation"', "MachinA"])
def test_real_words_quoted_words_and_names_are_not_corrected(typed):
    assert interpret(typed, LEXICON).terms == []


@pytest.mark.parametrize(
    ("typed", "synonyms"),
    [
        ("NMT", ["neural machine translation"]),
        ("nmt", ["neural machine translation"]),
        ("neural machine translation", ["nmt"]),
        ("MAP", ["mean average precision"]),
        ("maximum MAP", ["maximum a posteriori"]),
        ("map", []),
        ('"NMT"', []),
    ],
)
def test_an_acronym_and_its_long_form_find_each_other(typed, synonyms):
    assert interpret(typed, LEXICON).synonyms == list(map(terms, synonyms))


def test_quotes_ask_for_a_phrase_only_in_what_was_typed():
    assert interpret("“machine translation” neural", LEXICON).required == [terms("machine translation")]
    assert not interpret('the "machine translation" of' + " neural nets" * 20, LEXICON).required


@given(st.text(st.sampled_from(list('"“” ()sNMTé語\0'))))
def test_any_text_can_be_read(text):
    assert all(interpret(text, LEXICON).required)
    assert all(map(str.islower, defined_in(text)))

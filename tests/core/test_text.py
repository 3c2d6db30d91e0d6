from hypothesis import given
from hypothesis import strategies as st

from peerlode_core import ids
from peerlode_core.text import terms


def test_case_accents_and_inflections_make_no_difference():
    assert terms("The PARSING of naïve grammars") == terms("parsed Naive grammar") == ["pars", "naiv", "grammar"]


def test_languages_with_signs_in_their_names_stay_apart():
    assert terms("C, C++ and C#") == ["c", "c++", "c#"]


def test_unspaced_scripts_give_overlapping_pairs():
    assert terms("机器翻译") == ["机器", "器翻", "翻译"]


@given(st.text())
def test_the_index_can_split_terms_on_spaces(text):
    assert " ".join(terms(text)).split() == terms(text)


def test_an_orcid_is_read_in_any_spelling_and_its_check_digit_counts():
    for spelling in "0000-0002-1694-233X", "https://orcid.org/0000-0002-1694-233x", "000000021694233X":
        assert ids.orcid(spelling) == "0000-0002-1694-233X"
    assert ids.orcid("0000-0002-1694-2331") is None

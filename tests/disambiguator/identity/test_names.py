import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode_disambiguator.identity.matching import find_kin, match
from peerlode_disambiguator.identity.names import parse


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("John Harrowell", "J. Harrowell"),
        ("John A. Harrowell", "Harrowell JA"),
        ("John Albert Harrowell", "JA Harrowell"),
        ("Harrowell, John", "JOHN HARROWELL"),
        ("HARROWELL John", "john harrowell"),
        ("Jürgen Kühlmeyer", "Juergen Kuehlmeyer"),
        ("Jürgen Kühlmeyer", "Jurgen Kuhlmeyer"),
        ("Jean-Luc Orvanne", "J.-L. Orvanne"),
        ("Xiaoming Lu", "Xiao-Ming Lu"),
        ("Xiaoming Lu", "Xiao Ming Lu"),
        ("Xiaoming Lu", "LU Xiaoming"),
        ("Xiaoming Lu", "Lu Xiaoming"),
        ("Anna van der Brandt", "A. Vanderbrandt"),
        ("van der Brandt, Anna", "Anna Brandt"),
        ("Dilara Hakan-Tor", "D. Hakan Tor"),
        ("Marta Quiros Lumbrera", "Marta Quiros"),
        ("Harrowell, Jr., John", "Dr. John Harrowell"),
        ("William Harrowell", "Bill Harrowell"),
        ("Иван Ветров", "Ivan Vetrov"),
        ("林伟", "Wei Lin"),
        ("The Reef Consortium", "REEF CONSORTIUM"),
    ],
)
def test_spellings_of_one_name_find_each_other(a, b):
    one, other = parse(a), parse(b)
    assert one == other or find_kin([one, other])[one] == {other}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("John Harrowell", "Jane Harrowell"),
        ("John A. Harrowell", "John B. Harrowell"),
        ("John Harrowell Jr.", "John Harrowell Sr."),
        ("Daniel Orvanne", "Daniela Orvanne"),
        ("Jian Lu", "Jianfeng Lu"),
        ("Wei Xue", "Wei Xu"),
        ("林伟", "林薇"),
        ("Wei Lin 0001", "Wei Lin 0002"),
        ("Reef Consortium", "Rail Consortium"),
    ],
)
def test_different_names_do_not_match(a, b):
    assert match(parse(a), parse(b)) is None


@pytest.mark.parametrize("printed", ["et al.", "Anonymous", "others", "?", ""])
def test_a_placeholder_names_nobody(printed):
    assert parse(printed) is None


NAMES = st.text() | st.lists(st.sampled_from(["J.", "John", "LI", "van", "Jr", ",", "-", "(x)", "É", "3"])).map(
    " ".join
)


@given(NAMES, NAMES)
def test_any_name_matches_itself_and_matching_is_mutual(a, b):
    one, other = parse(a) or parse("A Voss"), parse(b) or parse("A Voss")
    assert match(one, one) is not None
    assert (match(one, other) is None) == (match(other, one) is None)

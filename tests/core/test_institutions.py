import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode_core.institutions import Directory, named_in, names_one, same

ONE = [
    ("University of Tarnmouth", "Dept. of Comput. Sci., Tarnmouth Univ., 12 Quay Road, Tarnmouth TM1 2AB, UK"),
    ("University of Tarnmouth", "UNIVERSITÉ DE TARNMOUTH"),
    ("University of Tarnmouth", "The Univeristy of Tarnmouth School of Medicine"),
    ("University of Tarnmouth", "Department of Civil Engineering University of Tarnmouth"),
    ("University of Tarnmouth", "Acme Ltd. and Tarnmouth University"),
    ("University of Tarnmouth", "ann@cs.tarnmouth.ac.uk"),
    ("University of Tarnmouth", "ann@uni-tarnmouth.de"),
    ("Keld Valley Institute of Technology", "KVIT"),
    ("Keld Valley Institute of Technology", "Keld Valley Inst. of Technol., Keld"),
    ("Keld Valley Institute of Technology", "bo@kvit.edu"),
    ("Port Arlen Marine Institute", "Reef Group, Port Arlen Marine Inst. (PAMI), Port Arlen"),
    ("Brisa School of Public Health", "Department of Epidemiology, Brisa School of Public Health"),
    ("Technische Universität München", "TU Munich"),
    ("Darmstadt University of Technology", "cy@informatik.tu-darmstadt.de"),
    ("MIT CSAIL", "Massachusetts Inst. of Technol., Cambridge, MA 02139, USA"),
    ("UC Berkeley", "University of California at Berkeley"),
    ("UIUC", "University of Illinois, Urbana, IL"),
    ("Google DeepMind", "Google Research, Zürich"),
    ("Acme Research", "Acme, Inc."),
    ("清华大学", "Tsinghua Univ., Beijing"),
    ("Institute of Automation, CAS", "Chinese Acad. of Sci., Beijing"),
    ("ann@cs.tarn.edu", "BO@MAIL.TARN.EDU"),
    ("ann@one.example.org", "bo@one.example.org"),
    ("ann@cs.washington.edu", "University of Washington"),
]
TWO = [
    ("University of Washington", "Washington University"),
    ("University of Washington", "Washington State University"),
    ("University of Washington", "Washington Univ. Sch. of Med., St. Louis, MO"),
    ("ann@cs.washington.edu", "Washington University in St. Louis"),
    ("Miami University", "University of Miami"),
    ("University of California, Berkeley", "University of California, San Diego"),
    ("University of Illinois at Chicago", "University of Illinois at Urbana-Champaign"),
    ("IIT Delhi", "Indian Institute of Technology, Kanpur"),
    ("Nanjing University", "Nanjing University of Science and Technology"),
    ("University of Hong Kong", "The Chinese University of Hong Kong"),
    ("Beijing Institute of Technology", "Beijing University of Technology"),
    ("MIT", "Manipal Institute of Technology"),
    ("University of Cambridge", "Harvard University, Cambridge, MA"),
    ("Institute of Physics, Tarnmouth University, Keld", "Institute of Physics, Arlen University, Keld"),
    ("Department of Computer Science", "Department of Computer Science"),
    ("Independent Researcher", "Independent Researcher"),
    ("N/A", "N/A"),
    ("ann@gmail.com", "bo@gmail.com"),
    ("ann@gmail.com", "Google"),
    ("ann@tarn.ac.uk", "bo@keld.ac.uk"),
    ("ann@example.org", "bo@example.org"),
]


@pytest.mark.parametrize(("one", "other"), ONE)
def test_an_institution_is_known_in_any_spelling(one, other):
    assert same(one, other)
    assert same(other, one)


@pytest.mark.parametrize(("one", "other"), TWO)
def test_a_shared_word_place_or_mail_host_is_no_shared_institution(one, other):
    assert not same(one, other)
    assert not same(other, one)


def test_one_affiliation_may_name_several_institutions():
    printed = "Lab 4, Tarnmouth University of Science and Technology and Acme Ltd; Keld Polytechnic, Keld, Norway"
    names = ["Tarnmouth University of Science and Technology", "Acme Ltd", "Keld Polytechnic"]
    assert [found.name for found in named_in(printed)] == names


def test_a_person_is_not_taken_for_an_institution():
    assert all(map(names_one, ["Tarnmouth University", "Acme Inc", "MIT", "tarn.edu"]))
    assert not any(map(names_one, ["Ann Lee", "Alexa Stanford", "Mila Sa", "Wei U"]))


@given(st.lists(st.sampled_from([text for pair in ONE + TWO for text in pair]) | st.text(), max_size=6))
def test_a_directory_finds_what_comparing_all_pairs_would(texts):
    directory = Directory()
    for text in texts:
        directory.add(text, text)
    for text in texts:
        assert directory.find(text) == {other for other in texts if same(text, other)}

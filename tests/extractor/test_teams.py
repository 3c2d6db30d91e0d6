import pytest

from peerlode_extractor import name_lists, teams


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("Ana Voss, Wei Lin and Bo Ek", ["Ana Voss", "Wei Lin", "Bo Ek"]),
        ("Ana Voss, Wei Lin, & Bo Ek", ["Ana Voss", "Wei Lin", "Bo Ek"]),
        ("Ana Voss, Wei Lin and Bo Ek, Jr.", ["Ana Voss", "Wei Lin", "Bo Ek, Jr."]),
        ("Voss, Ana; Lin, Wei; et al.", ["Voss, Ana", "Lin, Wei"]),
        ("Ana Voss; Wei Lin and Bo Ek", ["Ana Voss", "Wei Lin", "Bo Ek"]),
        ("Ana Voss; Reef and Lagoon Consortium", ["Ana Voss", "Reef and Lagoon Consortium"]),
        ("Voss, Ana", ["Voss, Ana"]),
        ("van der Voss, Ana Marie", ["van der Voss, Ana Marie"]),
        ("Voss, A.M., Lin, W.-X., Ek Berg, B., Jr.", ["Voss, A.M.", "Lin, W.-X.", "Ek Berg, B., Jr."]),
        ("Voss, A., Lin, W., & Ek, B.", ["Voss, A.", "Lin, W.", "Ek, B."]),
        ("Voss A., Lin W.", ["Voss A.", "Lin W."]),
        ("Voss AM, Lin W, et al.", ["Voss AM", "Lin W"]),
        ("Voss Ek, Ana Marie and Lin, Wei", ["Voss Ek, Ana Marie", "Lin, Wei"]),
        ("Ana (Annie) Voss (Lab, Orvia), Wei Lin <w@kelp.example>", ["Ana (Annie) Voss", "Wei Lin"]),
        ("林伟, 王芳", ["林伟", "王芳"]),
    ],
)
def test_a_typed_list_of_names_is_parted_where_people_end(typed, names):
    assert [author["name"] for author in name_lists.split(typed)] == names


@pytest.mark.parametrize(
    ("address", "beside", "owner"),
    [
        ("w.lin@kelp.example", [0], 1),
        ("av@kelp.example", [0, 1, 2], 0),
        ("office7@kelp.example", [2], 2),
        ("office7@kelp.example", [0, 1], None),
    ],
)
def test_an_address_goes_to_whom_it_names_or_stands_beside_and_is_never_guessed(address, beside, owner):
    authors = [{"name": "Ana Voss"}, {"name": "Lin, Wei"}, {"name": "Bo Ek"}]
    teams.hand_out({address: beside}, authors)
    assert [place for place, author in enumerate(authors) if "email" in author] == [owner] * (owner is not None)


def test_a_spelling_that_fits_two_authors_finds_neither():
    team = teams.Team([{"name": "Lin, Wei"}, {"name": "Lin, Wen"}])
    assert (team.find("W. Lin"), team.find("Wen Lin")) == (None, {"name": "Lin, Wen"})

import pytest

from peerlode_core.errors import ConflictError


def test_two_people_told_apart_stay_so_until_that_is_undone(namesakes):
    reef, battery = namesakes.author("r1"), namesakes.author("b1")
    before = namesakes.authorships()
    separate = namesakes.correct("separate", reef, other=battery)
    assert (namesakes.authorships(), namesakes.news()) == (before, [])
    with pytest.raises(ConflictError, match=separate):
        namesakes.correct("merge", reef, other=battery)
    namesakes.writer.undo(separate)
    assert namesakes.authorships() == before
    namesakes.correct("merge", reef, other=battery)
    with pytest.raises(ConflictError, match="Split their papers"):
        namesakes.correct("separate", reef, other=battery)


def test_evidence_does_not_join_two_people_who_were_told_apart(network, paper):
    network.add(paper("r1", id="a"), paper("r2", id="b"))
    network.correct("separate", "a", other="b")
    network.add(paper("r1"), paper("r2"))  # newer versions, without the ids that kept them apart
    assert network.first_authors() == ["r1", "r2"]


def test_without_that_correction_it_does(network, paper):
    network.add(paper("r1", id="a"), paper("r2", id="b"))
    network.add(paper("r1"), paper("r2"))
    assert network.first_authors() == ["r1 r2"]

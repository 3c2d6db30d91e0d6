import pytest

from peerlode_core.stubs.disambiguator.v1 import network_pb2 as pb

PAPERS = {"Jörg O'Müller": 1, "Xiao-Ming Li": 3, "Li Lorn": 2, "Lina Orvanne": 5, "D. Learning": 1, "王小明": 1}


@pytest.fixture(scope="module")
def people(make_network):
    network = make_network()
    authors = [{"name": name, "id": name} for name, count in PAPERS.items() for _ in range(count)]
    authors += [
        {"name": "Tobiah Harrowell", "id": "hidden"},
        {"name": "Zeno Quill", "id": "erased"},
        "Lichen Study Group",
    ]
    network.add(*({"id": str(n), "title": f"Paper {n}", "authors": [author]} for n, author in enumerate(authors)))
    network.correct("rename", "hidden", name="Vera Nowak", hide_former=True)
    network.correct("erase", "erased")
    return network.reader


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("l", ["Lina Orvanne", "Xiao-Ming Li", "Li Lorn", "D. Learning"]),
        ("LI L", ["Li Lorn"]),
        ("orv, li", ["Lina Orvanne"]),
        ("omül jorg", ["Jörg O'Müller"]),
        ("xiaom", ["Xiao-Ming Li", "王小明"]),
        ("王小", ["王小明"]),
        ("now", ["Vera Nowak"]),
        *((text, []) for text in ("harr", "zeno", "lich", "", "%", "l " * 5000)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_names_complete_from_any_words_with_most_papers_first(people, text, names):
    assert [person.name for person in people.CompleteName(pb.CompleteNameRequest(text=text), None).people] == names


@pytest.mark.parametrize(
    ("text", "names", "is_full"),
    [
        ("lina orvanne", ["Lina Orvanne"], True),
        ("Orvanne, L.", ["Lina Orvanne"], True),
        ("li xiaoming", ["Xiao-Ming Li"], True),
        ("jorg o'muller", ["Jörg O'Müller"], True),
        ("li", ["Xiao-Ming Li"], False),
        *((text, [], False) for text in ("deep learning", "lina", "Linda Orvanne", "Tobiah Harrowell", "", "?")),
    ],
)
def test_a_query_is_a_name_only_if_someone_bears_it(people, text, names, is_full):
    found = people.RecogniseName(pb.RecogniseNameRequest(text=text), None)
    assert ([person.name for person in found.people], found.is_full_name) == (names, is_full)

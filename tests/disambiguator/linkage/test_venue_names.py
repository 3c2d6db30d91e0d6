import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode_disambiguator.linkage.venue_names import read, unify


def count(*printed):
    return len(unify(set(map(read, printed))))


@pytest.mark.parametrize(
    "spellings",
    [
        ("J. Mach. Learn. Res.", "The Journal of Machine Learning Research", "J MACH LEARN RES", "JMLR"),
        ("ACL", "acl 2019", "ACL (1)", "Proc. ACL", "Proceedings of ACL-2019", "ACL'19"),
        (
            "ACL",
            "Proceedings of the 57th Annual Meeting of the Association for Computational Linguistics",
            "Proceedings of the 60th Annual Meeting of the Association for Computational Linguistics (Volume 1: Long)",
        ),
        ("KDD", "KDD '19: Proceedings of the 25th ACM SIGKDD Conference on Knowledge Discovery & Data Mining"),
        ("NeurIPS", "Advances in Neural Information Processing Systems, NeurIPS 2019, Vancouver, Canada"),
        ("ICML", "Twenty-Third International Conference on Machine Learning", "Intl. Conf. on Machine Learning"),
        ("Proc Natl Acad Sci", "Proceedings of the National Academy of Sciences"),
        ("Ann Oncol", "Annals of oncology : official journal of a society"),
        ("SIGMOD Conference", "SIGMOD"),
    ],
)
def test_spellings_of_one_venue_are_one(spellings):
    assert count(*spellings) == 1


@pytest.mark.parametrize(
    "venues",
    [
        ("Gene", "Genes", "Genetics"),
        ("Physical Review A", "Physical Review B", "Physical Review Applied"),
        ("Machine Learning", "International Conference on Machine Learning"),
        ("J. Phys.", "Journal of Physics", "Journal of Physiology"),
        ("ICSE", "International Conference on Software Engineering", "International Conference on Science Education"),
        ("ACL", "Applied Catalysis Letters"),
        ("HSCC", "Health & social care in the community"),
        ("ISM", "International Conference on Software Maintenance"),
    ],
)
def test_different_and_ambiguous_venues_stay_apart(venues):
    assert count(*venues) == len(venues)


@pytest.mark.parametrize(
    ("printed", "title"),
    [
        ("Proceedings of the 3rd Workshop on Reefs (WOR 2019)", "Workshop on Reefs"),
        ("First Monday", "First Monday"),
        ("Proceedings of the IEEE", "Proceedings of the IEEE"),
        ("2019", "2019"),
    ],
)
def test_a_title_loses_only_what_belongs_to_one_edition(printed, title):
    assert read(printed).title == title


@given(st.lists(st.text("JjRrEe. ()'19:-é", max_size=14), max_size=8))
def test_every_spelling_is_in_one_venue(printed):
    spellings = set(map(read, printed))
    assert sorted(key for venue in unify(spellings) for key in venue) == sorted({s.key for s in spellings})

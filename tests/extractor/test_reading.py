import bz2
import gzip
import json
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode_core.errors import TooLargeError
from peerlode_extractor.repeats import without_repeats
from tests.extractor.helpers import items, read

PAPER = {"id": "a1", "title": "Reef recovery", "year": 2020, "authors": [{"name": "Zoë Brandvold"}]}
LINE = json.dumps(PAPER, ensure_ascii=False).encode() + b"\n"


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(LINE),
        bz2.compress(LINE),
        lzma.compress(LINE),
        b"\xef\xbb\xbf" + LINE.replace(b"\n", b"\r\n"),
        b"\n  \n" + LINE + b"\n\n",
        '{"ID": "a1", "Title": " Reef  recovery", "Year": "03/05/2020", "Authors": ["Zoe\u0308 Brandvold"]}',
        LINE.replace(b"2020", b"2020.0"),
        LINE.decode("cp1252"),
        json.dumps(PAPER | {"abstract": float("nan"), "references": float("nan"), "year": "2,020"}),
        json.dumps([PAPER], indent=2),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert read(content) == ([PAPER], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"title": "cut', "not JSON"),
        (b'{"year": 2020}', "no title"),
        (b"[1]", "JSON object"),
        (b'{"title": ["a"]}', '"title" must be text'),
        (b'{"title": "x", "authors": "A and B"}', '"authors" must be a list'),
        pytest.param(b"[" * 5000, "not JSON", id="deep"),
    ],
)
def test_a_bad_record_is_reported_with_its_line_and_costs_no_neighbour(line, cause):
    papers, faults = read(LINE + line + b"\n" + LINE)
    assert papers == [PAPER, PAPER]
    assert [(number, cause in text) for number, text in faults] == [(2, True)]


def test_a_faulty_part_is_noted_and_the_paper_kept():
    authors = [{"name": "A Voss", "id": "7", "orcid": "1234"}, {"name": "B Voss", "id": 7}]
    papers, faults = read(json.dumps({"title": "T", "year": "soon", "authors": authors}))
    assert papers == [{"title": "T", "authors": [{"name": "A Voss", "id": "7"}, {"name": "B Voss"}]}]
    assert len(faults) == 3


def test_a_line_in_another_encoding_costs_no_neighbour():
    papers, _ = read(LINE + LINE.decode().encode("cp1252") + LINE)
    assert papers == [PAPER] * 3


def test_a_placeholder_is_no_doi():
    papers, faults = read('{"title": "T", "doi": "n/a"}')
    assert (papers, len(faults)) == ([{"title": "T"}], 1)


def test_a_repeat_is_skipped_but_another_paper_with_a_databases_id_is_kept():
    books = "".join(f'<book key="k"><title>{title}</title></book>\n' for title in ("One", "Two", "one"))
    found = list(without_repeats(items(f"<dblp>{books}</dblp>")))
    assert [getattr(item, "skipped", None) for item in found] == [None, False, None, True]
    assert found[2].fields == {"title": "Two", "namespace": "dblp"}


def test_bibtex_reads_accents_strings_and_names():
    papers, faults = read(r"""% exported today
@STRING{jrs = "Journal of Reef"}
@Article{voss2020,
  AUTHOR = {Kr{\o}yer, Anselm and Zo\"{e} van der Brand and {Reef and Lagoon Consortium} and others},
  title = "The {DNA} of 50% of reefs \& atolls in C#",
  % note = {a comment},
  journal = jrs # " Studies", date = {2020-05-01}, doi = {https://doi.org/10.1/A\_b},
}""")
    names = ["Anselm Krøyer", "Zoë van der Brand", "Reef and Lagoon Consortium"]
    facts = {"year": 2020, "venue": "Journal of Reef Studies", "doi": "10.1/a_b", "namespace": "bibtex"}
    title = "The DNA of 50% of reefs & atolls in C#"
    assert (papers, faults) == (
        [{"id": "voss2020", "title": title, **facts, "authors": [{"name": n} for n in names]}],
        [],
    )


def test_a_broken_bibtex_entry_costs_no_neighbour():
    papers, faults = read(
        "@misc{a, title={One}}\n\n@misc{b, title={Two,\n year=2020\n@misc{c, title={Three}}\n@misc{d,}"
    )
    assert [paper["id"] for paper in papers] == ["a", "c"]
    assert [line for line, _ in faults] == [3, 6]


@pytest.mark.parametrize(
    "fields", ["title={T}\n author={A Voss}", "year=2020\n title={T}", "title={T}, oops\n author={A}"]
)
def test_a_lost_comma_or_stray_text_is_reported_and_never_misread(fields):
    papers, faults = read(f"@misc{{a, {fields}}}\n@misc{{b, title={{Safe}}}}")
    assert [paper["id"] for paper in papers] == ["b"]
    assert "broken BibTeX" in faults[0][1]


def test_strings_that_double_themselves_meet_a_limit():
    doubling = "".join(f"@string{{s{n + 1} = s{n} # s{n}}}\n" for n in range(60))
    _, faults = read('@string{s0 = "xx"}\n' + doubling + "@misc{a, title={One}}")
    assert "longer than" in faults[0][1]


def test_a_long_string_that_many_entries_use_meets_a_limit():
    with pytest.raises(TooLargeError):
        read(f'@string{{s = "{"x" * 900_000}"}}\n' + "@misc{a, title={One}, note=s}\n" * 100)


def test_a_bibtex_key_counts_only_with_its_paper():
    def key(title):
        return next(items(b"@misc{smith2020, title={%s}}" % title)).key

    assert key(b"Reef recovery") == key(b"Reef {R}ecovery") != key(b"Battery ageing")


PIECES = [
    "{",
    "}",
    '"',
    "\\",
    ",",
    " and ",
    "#",
    "$",
    "%",
    "@misc{",
    "=",
    "\n",
    "a",
    "\\frac",
    "\\href",
    "\\'",
    "\\begin",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["title", "author"]))
def test_no_bibtex_field_can_break_the_next_entry(noise, field):
    papers, _ = read(f"@misc{{a, {field}={{{noise}}}, title={{T}}}}\n@misc{{b, title={{Safe}}}}")
    assert papers[-1] == {"id": "b", "title": "Safe", "namespace": "bibtex"}


@given(st.text(min_size=1), st.lists(st.text(), max_size=3))
def test_converting_twice_changes_nothing(title, names):
    once, _ = read(LINE + json.dumps({"title": title, "authors": names}).encode())
    assert read("\n".join(map(json.dumps, once)))[0] == once

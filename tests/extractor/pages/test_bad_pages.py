import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_extractor.pages.page import PROPERTIES, Page

WORDS = """
<p> </p> <br> <li> <td> <pre> <h2> </h2> <b> <nav> <script> </script> <!-- <frameset> &# \0 Ph.D. B.S. M.S. and in from
at of the same University Department Physics Professor student 2004 '04 - ( ) , . : ; Ada Quillfeather
Education Interests Office Room 12 Street 97000 Fax @ a@b.edu 541-555-0142 The 教授 ² İ ﬁ
"""
PIECES = [
    *WORDS.split(),
    "<img src=me.jpg width=²>",
    "<img src='http://[' alt>",
    "<a href='http://[x'>Contact</a>",
    "<a href=mailto:>",
    "<a href>",
    "<base href='http://['>",
    (
        '<script type="application/ld+json">{"@type": "Person", "name": "Ada Quillfeather", "image": [[]], '
        '"address": 3}</script>'
    ),
    "My research interests include",
]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join).map(str.encode) | st.binary(max_size=60))
def test_any_markup_gives_a_profile(extractor, body):
    page = Page("", b" " + body)
    for prop, value in extractor.extract(page, "Ada Quillfeather", lambda url: page).values.items():
        assert prop in PROPERTIES
        assert value.text.strip()
        assert 0 < value.confidence <= 1
        assert 0 < len(value.evidence) <= 300


def test_an_empty_page_has_no_facts(read):
    assert read(b"") == {}


@pytest.mark.parametrize(
    ("encoding", "declared", "header"),
    [
        ("utf-8", "", None),
        ("utf-8-sig", "", None),
        ("utf-8", "iso-8859-1", "iso-8859-1"),
        ("utf-16", "", None),
        ("utf-16-be", "", None),
        ("cp1252", "", None),
        ("cp1252", "", "utf-8"),
        ("cp1252", "windows-1252", "no-such-charset"),
        ("mac-roman", "", "macintosh"),
        ("gb18030", "gb18030", None),
    ],
)
def test_any_encoding_gives_the_same_text(extractor, encoding, declared, header):
    markup = (
        f"<meta charset='{declared}'>" * bool(declared)
        + "<h1>Ada Quillfeather</h1><p>Professor<br>Université de Köslingen"
    )
    profile = extractor.extract(Page("", markup.encode(encoding), header), "Ada Quillfeather")
    assert profile.values["affiliation"].text == "Université de Köslingen"


@pytest.mark.parametrize(
    ("body", "error", "cause"),
    [
        (b"a " * 10_000_000, TooLargeError, "larger than 10 MB"),
        (b"<br>" * 200_001, TooLargeError, "200,000 tags"),
        (b"</div>" * 6000 + b"<div>" * 6000, TooLargeError, "5,000 deep"),
        (b"".join(b"<p><font size=%d>a" % size for size in range(2000)), TooLargeError, "unclosed"),
        (b"%PDF-1.7", InvalidError, "a PDF file"),
        (b"\x89PNG\r\n", InvalidError, "an image"),
    ],
    ids=["bytes", "tags", "depth", "styles", "pdf", "image"],
)
def test_refusals_name_their_cause(read, body, error, cause):
    with pytest.raises(error, match=cause):
        read(body)


def test_a_name_is_needed(extractor):
    with pytest.raises(InvalidError, match="name"):
        extractor.extract(Page("", b"<p>Professor"), " 12 ")


def test_contact_details_below_a_long_list_of_papers_are_found(read):
    papers = "<li>A. Quillfeather, M. S. Brandreth. Graphs. Tarnmouth University Press, 2004." * 500
    assert read(f"<h1>Ada Quillfeather</h1><h2>Publications</h2><ul>{papers}</ul>Phone: 541-555-0142") == {
        "phone": "541-555-0142"
    }

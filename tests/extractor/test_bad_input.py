import gzip
import io
import json
import lzma
import random
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peerlode_core.decoding import BLOCK_BYTES
from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_extractor import formats
from peerlode_extractor.entries import Fault
from peerlode_extractor.syntax import json as json_syntax
from peerlode_extractor.syntax import xml
from tests.extractor.helpers import SAMPLES, items, read, salvage, zipped


def numbered(record, count=3):
    return [record.replace("§", str(number)) for number in range(count)]


# A head, a record, what parts records, and a tail.
LAYOUTS = {
    "xml": ("<dblp>\n", '<article key="k§"><author>A Voss</author>\n<title>T§</title></article>', "\n", "\n</dblp>"),
    "lines": ("", '{"id": "k§", "authors": [{"name": "A Voss"}], "title": "T§"}', "\n", "\n"),
    "array": ("[\n", ' {\n  "id": "k§",\n  "authors": [{"name": "A Voss"}],\n  "title": "T§"\n }', ",\n", "\n]"),
    "page": ('{"results":[', '{"id":"k§","authors":[{"name":"A Voss"}],"title":"T§"}', ",", '],"meta":{"a":[1]}}'),
    "ris": ("", "TY  - JOUR\nAU  - A Voss\nTI  - T§\nER  - ", "\n\n", "\n"),
    "wos": ("FN x\nVR 1.0\n", "PT J\nAU A Voss\nTI T§\nER", "\n\n", "\nEF"),
    "bibtex": ("", "@misc{k§,\n author = {A Voss},\n title = {T§}\n}", "\n", "\n"),
    "csv": ("Authors,Title\n", '"A Voss","T§"', "\n", "\n"),
}


def titles(papers):
    return [paper["title"] for paper in papers]


def tarred(files):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as writer:
        for name, content in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            writer.addfile(header, io.BytesIO(content))
    return archive.getvalue()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("place", [0, 1])
def test_a_record_that_lost_any_character_or_its_end_costs_no_neighbour(layout, place):
    head, record, between, tail = LAYOUTS[layout]
    records = numbered(record)
    whole = records[place]
    for at in range(1, len(whole)):
        for broken in whole[:at] + whole[at + 1 :], whole[: max(at, 9)]:
            if layout == "page" and broken.endswith(('Voss"}', "[")):
                continue  # the records after it become its authors, in valid JSON
            records[place] = broken
            content = head + between.join(records) + tail
            papers, faults = read(content)
            assert {"T0", "T1", "T2"} - {f"T{place}"} <= set(titles(papers)), content
            assert len(papers) == 3 or faults, content


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_cut_off_file_gives_what_is_whole_and_fails(layout):
    head, record, between, _ = LAYOUTS[layout]
    *whole, last = numbered(record, 4)
    for at in range(6, len(last.rstrip(" -")) - 1):
        if layout == "csv" and last[at - 1] == ",":
            continue  # the same as an empty last cell
        papers, error = salvage(head + between.join([*whole, last[:at]]))
        assert (titles(papers), "cut off" in error) == (["T0", "T1", "T2"], True), last[:at]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "pack", [gzip.compress, lzma.compress, lambda data: tarred({"a": data}), lambda data: zipped({"a": data})]
)
def test_a_cut_off_archive_gives_what_is_whole_and_fails(layout, pack):
    head, record, between, tail = LAYOUTS[layout]
    packed = pack((head + between.join(numbered(record, 2000)) + tail).encode())
    papers, error = salvage(packed[: len(packed) * 2 // 5])
    assert "cut off" in error
    assert len(papers) > 50
    assert titles(papers) == [f"T{number}" for number in range(len(papers))]


@pytest.mark.parametrize(
    ("syntax", "forms", "layout"), [(xml, formats.XML, "xml"), (json_syntax, formats.JSON, "array")]
)
@given(size=st.integers(1, 90))
def test_records_and_their_lines_do_not_depend_on_where_blocks_end(syntax, forms, layout, size):
    head, record, between, tail = LAYOUTS[layout]
    text = head + between.join(numbered(record)) + tail
    blocks = (text[at : at + size] for at in range(0, len(text), size))
    step = record.count("\n") + 1
    assert [line for line, _, _ in syntax.read(text, blocks, forms)] == [2, 2 + step, 2 + 2 * step]


def test_an_archive_gives_every_bibliography_in_it_and_names_what_it_passes_over():
    inner = gzip.compress(tarred({"b.xml.gz": gzip.compress(SAMPLES["pubmed.xml"].encode())}))
    files = {"a.ris": SAMPLES["library.ris"], "README": "Hello", "__MACOSX/._a.ris": "x", "more/b.tar.gz": inner}
    found = list(items(zipped(files)))
    assert [item.file for item in found] == ["a.ris", "a.ris", "README", *["more/b.tar.gz/b.xml.gz"] * 2]
    assert (found[2].skipped, "passed over" in found[2].cause) == (False, True)


def test_a_cut_off_zip_archive_gives_its_whole_files():
    packed = zipped(
        {"docs/": "", "notes": "x" * 5_000_000, "a.ris": SAMPLES["library.ris"], "b.bib": SAMPLES["library.bib"]}
    )
    papers, error = salvage(packed[:-30])
    assert (len(papers), "cut-off zip" in error) == (4, True)


def test_a_format_without_a_closing_tag_shows_a_cut_by_what_its_last_record_lacks():
    text = "\n".join(numbered("#*T§\n#@A Voss\n#index§\n#%7\n#!\n", 30))
    for lost in 3, 5, 12:
        papers, error = salvage(text[:-lost])
        assert (len(papers), "cut off" in error) == (29, True)


def test_a_damaged_file_in_an_archive_costs_no_other():
    papers, error = salvage(
        zipped({"a.zip": b"PK\3\4 and no more", "b.xml": "<dblp><article", "c.bib": SAMPLES["library.bib"]})
    )
    assert (len(papers), "a.zip: " in error, "b.xml: It is cut off" in error) == (2, True, True)


@pytest.mark.parametrize(
    "content",
    [
        "Dear editor,\n",
        "<!DOCTYPE html><html><pre>\n@misc{a, title={T}}</pre></html>",
        "<svg><title>A drawing</title></svg>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>A blog post</title></entry></feed>',
        '{"error": "Not found", "message": "No such work"}',
        '{\n "$schema": "x",\n "title": "Settings"\n}',
        "Name,Title,Room\nWei Lin,Professor,12\n",
        "The fields are:\ntitle, authors, year\nand no others.\n",
        b"%PDF-1.4\n\xe2\xe3\0\0",
        random.Random(0).randbytes(3000),
        zipped({"notes.txt": "Hello"}),
        zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<document/>"}),
        "",
    ],
    ids=lambda content: repr(content[:20]),
)
def test_what_is_no_bibliography_is_refused_with_the_formats(content):
    with pytest.raises(InvalidError, match=r"peerlode reads .*BibTeX.*RIS"):
        read(content)


def test_no_entity_that_a_file_declares_is_expanded_or_fetched(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Hidden")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    papers, faults = read(
        f'<!DOCTYPE dblp [<!ENTITY e0 "ha">{laughs}<!ENTITY file SYSTEM "{secret.as_uri()}">]>\n<dblp>\n'
        "<book><title>&e12;</title></book>\n<book><title>&file;</title></book>\n<book><title>Safe</title></book></dblp>"
    )
    assert titles(papers) == ["Safe"]
    assert [(line, "no other is expanded" in cause) for line, cause in faults] == [(3, True), (4, True)]


@pytest.mark.parametrize(
    ("layout", "old", "new", "cause"),
    [
        ("xml", "T1", lambda: "<i>" * 300_000 + "</i>" * 300_000, "more than 500,000 tags"),
        ("array", '"T1"', lambda: "[" * 100_000 + "]" * 100_000, "nested too deeply"),
        ("bibtex", "T1", lambda: "\\emph{" * 3000 + "}" * 3000, "nested too deeply"),
        *((layout, "T1", lambda: "x" * 6000, "longer than 5,000") for layout in LAYOUTS),
        *((layout, "T1", lambda: "x" * (16_000_000 + BLOCK_BYTES), "longer than 16,000,000") for layout in LAYOUTS),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_deep_or_huge_record_meets_a_limit_and_costs_no_neighbour(layout, old, new, cause):
    head, record, between, tail = LAYOUTS[layout]
    papers, faults = read((head + between.join(numbered(record)) + tail).replace(old, new()))
    assert (titles(papers), cause in faults[0][1]) == (["T0", "T2"], True)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a": zipped({"b": data})})])
def test_an_archive_bomb_is_refused(pack):
    with pytest.raises(TooLargeError, match="expands"):
        read(pack(b'{"title": "T"}\n' + b" " * 60_000_000))


def test_archives_nest_only_so_deep():
    content = b'{"title": "T"}'
    for _ in range(6):
        content = zipped({"inner.zip": content})
    with pytest.raises(TooLargeError, match="deep"):
        read(content)


def test_endless_bad_records_stop_the_reading():
    papers, error = salvage('{"title": "T"}\n' + "x\n" * 20_000)
    assert (len(papers), "in a row" in error) == (1, True)


NOISE = st.sampled_from(
    [*'{}[]<>"\\,;:&#@%=\n\t \0é/', "null", "-1", "\nER\n", "</", "<!--", "&#0;", "\\ud800", "1e999"]
)


@given(st.sampled_from([zipped, tarred]), st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), max_size=4))
def test_no_damage_to_an_archive_does_more_than_fail_with_a_message(pack, edits):
    packed = bytearray(pack({"a.gz": gzip.compress(SAMPLES["library.bib"].encode(), mtime=0), "b": b'{"title": "T"}'}))
    for at, byte in edits:
        packed[at % len(packed)] = byte
    papers, error = salvage(bytes(packed))
    assert papers or error


@settings(max_examples=600)
@given(
    st.sampled_from(list(SAMPLES.values())),
    st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 30), NOISE), max_size=4),
)
def test_no_edit_of_a_file_does_more_than_fail_with_a_message(text, edits):
    for at, length, noise in edits:
        at %= len(text) + 1
        text = text[:at] + noise + text[at + length :]
    papers, _ = salvage(text)
    if papers:
        assert read(b"".join(map(formats.native.write, papers)))[0] == papers


def paths(value, path=()):
    yield path
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from paths(inner, (*path, key))


@pytest.mark.parametrize(
    "name", ["openalex.json", "crossref.json", "csl.json", "orcid.json", "arxiv.jsonl", "native.jsonl"]
)
def test_a_wrong_type_anywhere_in_json_is_at_worst_reported(name):
    text = SAMPLES[name].partition("\n")[0] if name.endswith("l") else SAMPLES[name]
    lines = []
    for *way, last in filter(None, paths(json.loads(text))):
        for wrong in None, 7, "x", [], [None], {"a": [1]}, True:
            place = value = json.loads(text)
            for key in way:
                place = place[key]
            place[last] = wrong
            lines += map(json.dumps, value if isinstance(value, list) else [value])
    found = [item for item in items("\n".join(lines)) if hasattr(item, "line")]
    assert len({item.line for item in found}) > len(lines) * 0.9
    assert all(isinstance(item, Fault) or item.record.title for item in found)

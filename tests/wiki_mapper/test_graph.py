import gzip
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_wiki_mapper.wikipedia import archive as archives
from peerlode_wiki_mapper.wikipedia.noise import is_noise
from peerlode_wiki_mapper.wikipedia.sql import Dump
from peerlode_wiki_mapper.wikipedia.tables import Tables
from tests.wiki_mapper.encyclopedia import HIDDEN, archive, dump, dump_files, dump_rows, literal, table_files

SAMPLES = Path(__file__).parents[3] / "shared/data/wikipedia/dump-samples/sql"
LINKS, PAGE = "enwiki-20260101-categorylinks.sql.gz", "enwiki-20260101-page.sql.gz"


@pytest.fixture
def read(tmp_path):
    def read(files):
        (tmp_path / "upload").write_bytes(archive(files))
        return archives.read_archive(tmp_path / "upload", lambda *_: None)[1]

    return read


def links(graph):
    return sorted(
        (graph.title(child), graph.title(parent)) for child, parent in zip(*graph.parents.pairs(), strict=True)
    )


@pytest.mark.parametrize("between", [b",", b",\n"])
def test_dumps_in_either_layout_give_the_graph_of_the_tables(read, between):
    graph, expected = read(dump_files(between=between)), read(table_files())
    assert links(graph) == links(expected)
    assert ("Ship's log", "Marine ecology") in links(graph)
    assert [graph.title(node) for node, _ in graph.senses("reef whitening")] == ["Coral bleaching"]
    assert graph.url(graph.category("coral_reefs")) == "https://en.wikipedia.org/wiki/Category:Coral_reefs"


def test_the_senses_of_a_redirect_have_one_order_in_every_process():
    titles = [f"Reef {letter}" for letter in "abcdefgh"]
    graph = Tables([(title, "") for title in titles], redirects=[("Shoal", title) for title in titles[::-1]]).graph()
    assert [graph.title(node) for node, _ in graph.senses("shoal")] == titles


def test_columns_are_found_by_name(read):
    backwards = {table: [dict(reversed(row.items())) for row in rows] for table, rows in dump_rows().items()}
    assert links(read(dump_files(backwards))) == links(read(dump_files()))


def test_hidden_maintenance_and_stub_categories_and_disambiguation_pages_are_dropped(read):
    graph = read(dump_files())
    assert {parent for child, parent in links(graph) if child in ("Device driver", "Virtual memory")} == {
        "Operating systems"
    }
    assert graph.category(HIDDEN) is None
    assert "Kernel" not in [graph.title(node) for node, _ in graph.senses("kernel")]


def test_without_page_props_hidden_categories_are_known_by_their_parent(read):
    rows = dump_rows()
    hidden = rows.pop("page_props")[1]["pp_page"]
    rows["linktarget"].append({"lt_id": 5000, "lt_namespace": 14, "lt_title": "Hidden categories"})
    rows["categorylinks"].append({"cl_from": hidden, "cl_sortkey": "", "cl_type": "subcat", "cl_target_id": 5000})
    assert HIDDEN not in {parent for _, parent in links(read(dump_files(rows)))}


@pytest.mark.parametrize("name", ["User interfaces", "Template metaprogramming", "Linked lists", "Monoidal categories"])
def test_subjects_are_not_taken_for_upkeep(name):
    assert not is_noise(name, is_category=True)


def test_a_cycle_of_categories_has_an_end(read):
    graph = read(table_files())
    around = graph.neighbourhood([graph.category("Deep learning")])[1]
    assert sorted(map(graph.title, around)) == ["Deep learning", "Learning machines", "Machine learning"]


@given(st.lists(st.tuples(st.integers(0, 10**12), st.binary(max_size=12)), min_size=1), st.integers(200, 400))
def test_rows_come_back_whatever_their_bytes_and_the_blocks(rows, size):
    text = dump("t", [{"a": number, "skipped": raw, "b": raw} for number, raw in rows])
    blocks = [text[start : start + size] for start in range(0, len(text), size)]
    found = [row for columns in Dump("t.sql", blocks).read("b", "a") for row in zip(*columns, strict=True)]
    assert found == [(literal(raw), literal(number)) for number, raw in rows]


@pytest.mark.parametrize("between", [b",", b",\n"])
def test_a_dump_cut_anywhere_is_refused_by_name(between):
    text = dump("categorylinks", dump_rows()["categorylinks"], between=between)
    for end in range(text.index(b"INSERT"), text.index(b"ENABLE KEYS")):
        with pytest.raises(InvalidError, match=r"links\.sql is cut off"):
            list(Dump("links.sql", [text[:end]]).read("cl_from"))


def shifted(table, column):
    rows = dump_rows()
    return dump_files(rows | {table: [row | {column: row[column] + 10_001} for row in rows[table]]})


def old_layout():
    rows = [{"cl_from": 3, "cl_to": "Plants", "cl_type": "page"}]
    return dump_files() | {LINKS: dump("categorylinks", rows)}


def without(name):
    return {other: content for other, content in dump_files().items() if other != name}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (dump_files() | {LINKS: dump_files()[LINKS][:-9]}, f"{LINKS} is cut off"),
        (
            dump_files() | {LINKS: dump_files()[LINKS][:40] + bytes(30) + dump_files()[LINKS][70:]},
            f"{LINKS} is cut off",
        ),
        (dump_files() | {PAGE: dump_files(wiki="dewiki")[PAGE]}, f"{PAGE} and .* different wikis"),
        (without(PAGE) | {"enwiki-20250101-page.sql.gz": dump_files()[PAGE]}, "20250101-page.* different dump runs"),
        (shifted("linktarget", "lt_id"), f"{LINKS} does not match .*linktarget"),
        (shifted("categorylinks", "cl_from"), f"{LINKS} does not match {PAGE}"),
        (old_layout(), f"{LINKS} has no column cl_target_id"),
        (without(PAGE), "dump of page is missing"),
        (dump_files() | {"again.sql": dump_files()[PAGE]}, "again.sql are both the page dump"),
        (dump_files() | {"articles.xml": b"<mediawiki/>"}, "articles.xml is not an SQL dump"),
        (dump_files() | table_files(), "do not go together"),
        (table_files() | {"pages.tsv": b"Other page\t\n"}, "page_categories.tsv does not match pages.tsv"),
        (table_files() | {"redirects.tsv": b"a\tb\nc,d\n"}, "redirects.tsv, line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_and_mismatched_files_are_refused_by_name(read, files, cause):
    with pytest.raises(InvalidError, match=cause):
        read(files)


def test_a_file_that_expands_without_end_is_refused(read):
    with pytest.raises(TooLargeError, match=r"redirects\.tsv expands"):
        read(table_files() | {"redirects.tsv": gzip.compress(b" " * 110_000_000, 1)})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_tables_as_a_spreadsheet_saves_them_give_the_same_graph(read, encoding):
    def saved(content):
        lines = ('"' + line.replace("\t", '"\t"') + '"' for line in content.decode().splitlines())
        return "\r\n\t\r\n".join(lines).encode(encoding)

    assert links(read({name: saved(content) for name, content in table_files().items()})) == links(read(table_files()))


@pytest.mark.skipif(not SAMPLES.exists(), reason="the samples of real dumps are not beside the repository")
def test_real_dumps_are_read_to_their_ends():
    for path in SAMPLES.iterdir():
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        found = Dump(path.name, [text])
        ids = [int(value) for (column,) in found.read(found.columns[0]) for value in column]
        assert found.table in path.name
        assert ids == sorted(ids) != []

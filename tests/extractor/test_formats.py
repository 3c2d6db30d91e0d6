"""Every sample holds the same first paper, so far as its format can, and then a second."""

import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest

from peerlode_extractor import reading
from peerlode_extractor.entries import Person
from peerlode_extractor.formats import native
from peerlode_extractor.records import Found
from tests.extractor.helpers import SAMPLES, items, read, zipped

DATA = Path(__file__).parents[3] / "shared/data"
ORCID = "0000-0002-1825-0097"
ZOE, WEI = {"name": "Zoë Brandvold"}, {"name": "Wei Lin"}
BRANDVOLD, LIN = {"name": "Brandvold, Zoë"}, {"name": "Lin, Wei"}
REEF, KELP, MAIL = {"affiliation": "Reef Lab"}, {"affiliation": "Kelp Centre"}, {"email": "wlin@kelp.example"}
PAPER = {
    "title": "Reef recovery after bleaching",
    "abstract": "Corals return. Slowly.",
    "year": 2020,
    "venue": "Reef Studies",
    "doi": "10.5555/reef.1",
}


def ids(**values):
    return [{"source": source, "value": value} for source, value in values.items()]


def paper(namespace, own, authors, **others):
    return {k: v for k, v in (PAPER | {"namespace": namespace, "id": own, "authors": authors} | others).items() if v}


FIRST = {
    "aminer.json": paper(
        "aminer",
        "53e99784b7602d9701f3e001",
        [ZOE | REEF | {"id": "53f4"}, WEI],
        references=["53e99784b7602d9701f3e002"],
    ),
    "aminer.txt": paper("aminer", "1", [ZOE | REEF, WEI], doi=None, references=["2", "3"]),
    "arxiv.jsonl": paper("arxiv", "2001.00001", [ZOE | REEF, WEI], venue="arXiv"),
    "arxiv.xml": paper("arxiv", "2001.00001", [ZOE | REEF, WEI], venue="arXiv"),
    "crossref.json": paper(
        "crossref", "10.5555/reef.1", [ZOE | REEF | {"orcid": ORCID}, WEI], outside_references=ids(doi="10.5555/kelp.2")
    ),
    "csl.json": paper("csl", "brandvold2020", [ZOE, WEI], other_ids=ids(pubmed="101")),
    "dblp.xml": paper(
        "dblp",
        "journals/reef/BrandvoldL20",
        [ZOE | {"orcid": ORCID}, WEI | {"id": "Wei Lin 0002"}],
        abstract=None,
        references=["journals/reef/Voss19"],
        other_ids=ids(arxiv="2001.00001"),
    ),
    "library.bib": paper(
        "bibtex",
        "DBLP:conf/reef/BrandvoldL20",
        [ZOE, WEI],
        other_ids=ids(arxiv="2001.00001", dblp="conf/reef/BrandvoldL20"),
    ),
    "library.enw": paper("endnote", None, [BRANDVOLD, LIN]),
    "library.ris": paper(
        "ris", None, [BRANDVOLD | {"orcid": ORCID}, LIN | KELP | MAIL], other_ids=ids(scopus="2-s2.0-11")
    ),
    "native.jsonl": paper(
        None,
        "a1",
        [ZOE | REEF | {"email": "zoe@reef.example"}, WEI],
        references=["a2"],
        other_ids=ids(arxiv="2001.00001"),
        outside_references=ids(pubmed="102"),
    ),
    "oai.xml": paper("citeseerx", "10.1.1.1.1", [ZOE, WEI], venue=None),
    "openalex.json": paper(
        "openalex",
        "W1",
        [ZOE | {"affiliation": "Reef Lab; Atoll Unit", "orcid": ORCID, "id": "A1"}, WEI | KELP],
        references=["W2"],
        other_ids=ids(pubmed="101", mag="11"),
    ),
    "orcid.json": paper("orcid", "2", [ZOE | {"orcid": ORCID}], abstract=None),
    "pubmed.nbib": paper("pubmed", "101", [BRANDVOLD | REEF | {"orcid": ORCID}, LIN | KELP | MAIL]),
    "pubmed.xml": paper(
        "pubmed",
        "101",
        [ZOE | {"affiliation": "Reef Lab; Atoll Unit", "orcid": ORCID}, WEI | KELP | MAIL],
        references=["102"],
        other_ids=ids(pmc="PMC7"),
        outside_references=ids(doi="10.5555/kelp.2"),
    ),
    "scopus.csv": paper(
        "scopus",
        "2-s2.0-11",
        [
            BRANDVOLD | {"id": "71", "affiliation": "Reef Lab, Orvia; Kelp Centre, Orvia"},
            LIN | {"id": "72", "affiliation": "Kelp Centre, Orvia", "email": "office7@kelp.example"},
        ],
        other_ids=ids(pubmed="101"),
    ),
    "sheet.csv": paper(
        "sheet",
        "1",
        [ZOE | {"affiliation": "Reef Lab (Orvia)"}, WEI | KELP | MAIL],
        references=["2"],
        outside_references=ids(doi="10.5555/kelp.9"),
    ),
    "wos.tsv": paper("wos", "WOS:000000000000001", [BRANDVOLD | REEF, LIN | KELP], abstract='"Corals" return. Slowly.'),
    "wos.txt": paper(
        "wos",
        "WOS:000000000000001",
        [
            BRANDVOLD | {"affiliation": "Reef Lab; Kelp Centre", "orcid": ORCID},
            LIN | KELP | {"email": "office7@kelp.example"},
        ],
        other_ids=ids(pubmed="101"),
        outside_references=ids(doi="10.5555/kelp.2"),
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_keeps_all_that_it_says_of_a_paper(name):
    [first, second], faults = read(SAMPLES[name])
    assert (first, second["title"], faults) == (FIRST[name], "Kelp forests", [])


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_as_windows_saves_it_gives_the_same_papers(name, encoding):
    assert read(SAMPLES[name].rstrip("\n").replace("\n", "\r\n").encode(encoding)) == read(SAMPLES[name])


@pytest.mark.parametrize("name", ["scopus.csv", "sheet.csv"])
def test_a_sheet_gives_the_same_papers_with_semicolons_and_as_a_workbook(name):
    rows = [["Our papers"], [], *csv.reader(SAMPLES[name].splitlines())]
    text, book, file = io.StringIO(), openpyxl.Workbook(), io.BytesIO()
    csv.writer(text, delimiter=";").writerows(rows)
    for row in rows:
        book.active.append([float(cell) if cell.isdigit() else cell for cell in row])
    book.save(file)
    assert read(text.getvalue()) == read(file.getvalue()) == read(zipped({"a": file.getvalue()})) == read(SAMPLES[name])


def test_a_sheet_may_have_columns_for_each_author():
    papers, _ = read(
        "Title;Author 1;Affiliation 1;Author 2;Author 2 e-mail\nT;Zoë Brandvold;Reef Lab;Wei Lin;wlin@kelp.example"
    )
    assert papers[0]["authors"] == [ZOE | REEF, WEI | MAIL]


@pytest.mark.parametrize("name", SAMPLES)
def test_converting_and_then_importing_gives_the_same_records(name):
    def imported(content):
        return [(item.namespace, item.key, item.record) for item in items(content) if isinstance(item, Found)]

    assert imported(b"".join(map(native.write, read(SAMPLES[name])[0]))) == imported(SAMPLES[name])


@pytest.mark.parametrize(
    ("name", "authors"),
    [
        ("dblp.xml", None),
        ("pubmed.xml", None),
        ("wos.txt", None),
        ("scopus.csv", None),
        ("crossref.json", [{"name": "The Kelp Consortium"}]),
        ("csl.json", [{"name": "Anselm van Voss"}]),
        ("aminer.txt", [{"name": "Anselm Voss, Jr."}, {"name": "Femi Adarkwah"}]),
        ("oai.xml", [{"name": "A. Krøyer"} | KELP, {"name": "W. Lin", "affiliation": "Kelp Centre; Reef Lab"}]),
    ],
)
def test_editors_and_placeholders_are_no_authors_and_odd_names_stay_whole(name, authors):
    assert read(SAMPLES[name])[0][1].get("authors") == authors


def test_person_records_give_homepages_and_the_present_affiliation():
    assert [
        item for name in ("dblp.xml", "orcid.json") for item in items(SAMPLES[name]) if isinstance(item, Person)
    ] == [
        Person(
            "dblp", ["Wei Lin 0002", "Wei X. Lin"], ["https://kelp.example/~lin"], "Kelp Centre", "0000-0001-5109-3700"
        ),
        Person("orcid", [], ["https://reef.example/zoe"], "Reef Lab", ORCID),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "作者,Author full names,作者 ID,文献标题,年份,来源出版物名称,DOI,归属机构,"
        "带归属机构的作者,摘要,通讯地址,PubMed ID,EID",
        "著者名,Author full names,著者ID,タイトル,出版年,出版物名,DOI,著者所属機関名,"
        "著者 + 所属機関,抄録,連絡先住所,PubMed ID,EID",
        "Авторы,Author full names,Идентификатор автора(ов),Название документа,Год,Название источника,DOI,Организации,"
        "Авторы организаций,Краткое описание,Адрес для корреспонденции,Идентификатор PubMed,EID",
    ],
)
def test_scopus_reads_the_same_with_translated_headers(header):
    assert read(header + "\n" + SAMPLES["scopus.csv"].partition("\n")[2]) == read(SAMPLES["scopus.csv"])


@pytest.mark.parametrize("name", ["openalex.json", "crossref.json"])
def test_an_api_gives_the_same_works_as_a_page_a_list_lines_or_one_by_one(name):
    page = json.loads(SAMPLES[name])
    works = page.get("results") or page["message"]["items"]
    for content in (
        json.dumps(page, indent=1),
        json.dumps(works),
        "\n".join(map(json.dumps, works)),
        "\n".join(json.dumps({"items": [work]}) for work in works),
        "".join(json.dumps({"status": "ok", "message": work}, indent=2) for work in works),
    ):
        assert read(content) == read(SAMPLES[name])


@pytest.mark.parametrize(
    "content",
    [
        '{"meta": {}, "results": []}',
        "[]",
        "<dblp/>",
        "Title,Authors\n",
        SAMPLES["oai.xml"].split("<ListRecords>")[0] + '<error code="noRecordsMatch">None</error></OAI-PMH>',
    ],
)
def test_an_empty_result_is_no_error(content):
    assert read(content) == ([], [])


def test_peoples_ids_from_two_sheets_never_share_a_namespace():
    def namespace(title):
        return read(f"Title,Authors,Author IDs\n{title},Wei Lin,1\n")[0][0]["namespace"]

    assert namespace("Reef recovery") == namespace("Reef  Recovery") != namespace("Kelp forests")


def test_aminers_gbk_accents_are_restored():
    content = "#*Kelp forests\n#@Inés Vossányi\n#t2019\n#index1\n".encode("gbk")
    assert read(content)[0][0]["authors"] == [{"name": "Inés Vossányi"}]


@pytest.mark.skipif(not DATA.exists(), reason="needs the real exports in ../shared/data")
def test_real_exports_have_the_right_count_and_first_record():
    for name, expected in json.loads((DATA / "formats/expected.json").read_text(encoding="utf-8")).items():
        with (DATA / "formats" / name).open("rb") as file:
            papers = [item.fields for item in reading.read(file) if isinstance(item, Found)]
        assert len(papers) == expected["records"] - expected.get("by_element", {}).get("www", 0), name
        if papers:
            names = [author["name"] for author in papers[0].get("authors", ()) if "name" in author]
            assert papers[0]["title"] == expected["first_title"], name
            for found, printed in zip(names, expected["first_authors"], strict=True):
                assert printed.split()[0].strip(",") in found, name

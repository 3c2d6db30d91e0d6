import csv
import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode_core import sheets, workbooks
from peerlode_core.decoding import lines_of
from peerlode_core.errors import InvalidError, TooLargeError

COLUMNS = sheets.Columns({"name": ("name", "full name"), "load": ("max load",), "note": ("note",)}, required=["name"])
CLEAN = 'Name,Max load\nZoë Brandvold,3\n"D’Arcy, Femi",12\n'
ROWS = [{"name": "Zoë Brandvold", "load": "3"}, {"name": "D’Arcy, Femi", "load": "12"}]


def read(content):
    return list(sheets.read(io.BytesIO(content.encode() if isinstance(content, str) else content), COLUMNS))


def workbook(**worksheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in worksheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace("\n", "\r\n").encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        CLEAN.replace("\n", "\r"),
        "sep=;\nName;Max load\nZoë Brandvold;3,0\nD’Arcy, Femi;12,0",
        "Name\n\nFULL_NAME \tmax-load (papers)\n\t\nZoë Brandvold\t3.0\nD’Arcy, Femi\t12\t\n",
        'Name, Max load\nZoë Brandvold, 3\nName, Max load\n "D’Arcy, Femi", ="12"\n',
        workbook(
            about=[["Read me"]],
            hidden=[["Name"], ["Old"]],
            first=[["The committee"], [], ["Name", "Max load"], ["Zoë Brandvold", 3.0]],
            second=[[None, "max load", "name"], [None, 12, "D’Arcy, Femi"]],
        ),
    ],
    ids=lambda content: repr(content[:24]),
)
def test_a_sheet_as_people_save_it_reads_like_a_clean_one(content):
    assert [row.cells for row in read(content)] == ROWS


def test_a_row_knows_its_place():
    assert [row.place for row in read('Title\nname,note\nA,"two\nlines"\n\nB\n')] == ["line 3", "line 6"]
    [row] = read(workbook(people=[[], ["name", "note"], [], ["A", datetime(2020, 5, 1)]]))
    assert (row.place, row.cells["note"]) == ("row 4 of 'people'", "2020-05-01")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("who,what\nA,B\n", "column named 'name'"),
        ("name,note\nVoss, Anselm,chair\n", "line 2, there are more cells"),
        ('name,note\nA,"chair\nB,x\n', "line 2, a quote is never closed"),
        ("name,note\nA,x\nB,y\nC", "line 4, the file is cut off"),
        (workbook(a=[["name"]])[:-40], "damaged"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_an_ambiguous_sheet_is_refused_with_the_cause(content, cause):
    with pytest.raises(InvalidError, match=cause):
        read(content)


def test_a_stray_quote_costs_no_neighbour():
    rows = sheets.text_rows(lines_of(['name,note\n"A","x\n"B","y"\nC,z\n']), COLUMNS)
    assert [(row.line, row.cells.get("name")) for row in rows] == [(2, None), (3, "B"), (4, "C")]


def test_a_workbook_bomb_is_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "LARGEST_WORKBOOK", 1_000_000)
    file = io.BytesIO(workbook(a=[["name"], ["A"]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler.xml", " " * 2_000_000)
    with pytest.raises(TooLargeError):
        read(file.getvalue())


@given(st.lists(st.lists(st.text('aé,;"\t\n| '), min_size=2, max_size=2)), st.sampled_from(",;\t|"))
def test_whatever_a_spreadsheet_writes_is_read_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["name", "note"], *rows])
    wanted = [[cell.strip() for cell in row] for row in rows if any(map(str.strip, row))]
    assert [list(row.cells.values()) for row in read(text.getvalue())] == wanted

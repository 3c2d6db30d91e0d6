"""Scopus CSV, in its layouts before and since 2023, and in each language of its interface."""

import re
from collections.abc import Iterator

from peerlode_core import contact
from peerlode_core.sheets import Columns
from peerlode_extractor import identifiers, name_lists, teams
from peerlode_extractor.entries import Fields
from peerlode_extractor.syntax.tables import Cells, TableFormat

# English, simplified and traditional Chinese, Japanese, Russian, Spanish and Portuguese.
HEADERS = {
    "title": "Title|文献标题|标题|文獻標題|標題|タイトル|文献タイトル"
    "|Название документа|Название|Título|Título del documento",
    "authors": "Authors|作者|著者名|著者|Авторы|Autores",
    "year": "Year|年份|年|出版年|Год|Año|Ano",
    "venue": "Source title|来源出版物名称|來源出版物名稱|來源出版物標題|出版物名"
    "|Название источника|Título de la fuente|Título da fonte",
    "abstract": "Abstract|摘要|抄録|Краткое описание|Аннотация|Resumen|Resumo",
    "affiliations": "Affiliations|归属机构|機構|著者所属機関名|著者所属機関|Организации|Afiliaciones|Afiliações",
    "references": "References|参考文献|參考文獻|Пристатейные ссылки|Referencias",
    "link": "Link|链接|連結|リンク|Ссылка|Enlace",
    "doi": "DOI",
    "pmid": "PubMed ID|Идентификатор PubMed",
}
_OWN_HEADERS = {
    "eid": "EID",
    "full names": "Author full names|作者全名|著者フルネーム|Полные имена авторов",
    "author ids": "Author(s) ID|Author Ids|作者 ID|著者ID|Идентификатор автора(ов)|ID de autores",
    "teams": "Authors with affiliations|带归属机构的作者|作者與機構|著者 + 所属機関"
    "|Авторы организаций|Autores con afiliaciones",
    "correspondence": "Correspondence Address|通讯地址|通信地址|通訊地址|連絡先住所|Адрес для корреспонденции",
}
_FULL_NAME = re.compile(r"(.*?)(?: \(([0-9]+)\))?", re.DOTALL)
_ABSENT = re.compile(r"\[[^\[\]]{1,60}\]")  # such as "[No abstract available]", in any language


def add_correspondence(text: str, team: teams.Team) -> None:
    """From "A. Voss; Reef Lab, Tarnmouth; email: ...; W. Lin; ..."."""
    owner = None
    for part in text.split(";")[:100]:
        place, addresses = contact.separate(part.strip())
        if not addresses and (named := team.find(place)):
            owner = named
        elif owner is not None:
            if place and not owner.get("affiliation"):
                owner["affiliation"] = [place]
            if addresses:
                owner.setdefault("email", addresses[0])
                owner = None


def _entries(cells: Cells) -> Iterator[Fields]:
    linked = identifiers.mentioned(cells["link"])
    yield {
        "namespace": "scopus",
        "id": cells["eid"] or next((link["value"] for link in linked if link["source"] == "scopus"), None),
        "title": cells["title"],
        "abstract": _present(cells["abstract"]),
        "year": cells["year"],
        "venue": cells["venue"],
        "doi": cells["doi"],
        "authors": _authors(cells),
        "other_ids": identifiers.named(pubmed=cells["pmid"]),
        "outside_references": identifiers.cited_dois([cells["references"]]),
    }


def _authors(cells: Cells) -> list[teams.Author]:
    short = [author["name"] for author in name_lists.split(_present(cells["authors"]))]
    full = [
        found for name in cells["full names"].split(";") if (found := _FULL_NAME.fullmatch(name.strip())) and found[1]
    ]
    authors: list[teams.Author] = [{"name": name} for name in short]
    if len(full) >= len(short):
        authors = [{"name": found[1], "id": found[2]} for found in full]
    numbers = [number.strip() for number in cells["author ids"].split(";") if number.strip()]
    for author, number in zip(authors, numbers, strict=True) if len(numbers) == len(authors) else ():
        author["id"] = author.get("id") or (number if number.isdigit() else None)  # a spreadsheet writes 5.7E+10
    team, places = teams.Team(authors), [place.strip() for place in cells["affiliations"].split(";")]
    lines = [line.strip() for line in cells["teams"].split(";")]
    for position, line in enumerate(lines):
        name, printed = _name_and_rest(line, short[position] if position < len(short) else "")
        if printed and (owner := authors[position] if len(lines) == len(authors) else team.find(name)):
            owner["affiliation"] = _apart(printed.removeprefix("Jr., "), places)
    add_correspondence(cells["correspondence"], team)
    return authors


def _name_and_rest(line: str, short: str) -> tuple[str, str]:
    """The name is "Voss A.", "Voss, A." or "Voss, Ana"."""
    parts = line.split(", ", 1 if short and line.startswith(short) and "," not in short else 2)
    if len(parts) == 3 and parts[0].endswith("."):
        parts = line.split(", ", 1)
    elif len(parts) == 2 and not parts[0].endswith(".") and parts[0] != short:
        return line, ""
    return ", ".join(parts[:-1]), parts[-1] if len(parts) > 1 else ""


def _apart(printed: str, places: list[str]) -> list[str]:
    """An author's several affiliations are joined by commas. The paper's own list shows where they meet."""
    found: list[str] = []
    while len(found) < 10 and (starts := [place for place in places[:500] if printed.startswith(f"{place}, ")]):
        if printed in places:
            break
        found.append(max(starts, key=len))
        printed = printed[len(found[-1]) + 2 :]
    return [*found, printed]


def _present(text: str) -> str:
    return "" if _ABSENT.fullmatch(text) else text


_SPELLINGS = {field: headers.split("|") for field, headers in (HEADERS | _OWN_HEADERS).items()}
TABLE = TableFormat("Scopus CSV", _entries, Columns(_SPELLINGS, required=["title", ("eid", "teams")]))

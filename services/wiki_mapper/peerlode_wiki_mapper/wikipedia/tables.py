"""A graph from plain tables of titles: the files of a folder, or what was fetched."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from peerlode_core.errors import InvalidError
from peerlode_wiki_mapper.wikipedia.draft import ENGLISH, NONE, Draft
from peerlode_wiki_mapper.wikipedia.graph import Graph
from peerlode_wiki_mapper.wikipedia.noise import MARKERS

Pairs = list[tuple[str, str]]
REQUIRED, OPTIONAL = ("pages", "page_categories"), ("category_parents", "redirects")
LEAST_JOINED = 0.5
LONGEST_TITLE, LONGEST_SUMMARY = 255, 1000
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


@dataclass
class Tables:
    pages: Pairs = field(default_factory=list)  # with their first sentences, which may be empty
    page_categories: Pairs = field(default_factory=list)
    category_parents: Pairs = field(default_factory=list)
    redirects: Pairs = field(default_factory=list)
    sizes: dict[str, tuple[int, int]] = field(default_factory=dict)

    def graph(self, site: str = ENGLISH) -> Graph:
        draft = Draft(site)
        summaries = {title: "" for title, _ in self.page_categories} | dict(self.pages)
        pages = {title: draft.add(title, False, summary) for title, summary in summaries.items()}
        titles = {title for _, title in self.page_categories} | {t for link in self.category_parents for t in link}
        categories = {title: draft.add(title, True) for title in sorted(titles)}
        for links, members in (self.page_categories, pages), (self.category_parents, categories):
            links = sorted(set(links))
            draft.link([members.get(child, NONE) for child, _ in links], [categories[parent] for _, parent in links])
            draft.drop([members.get(child, NONE) for child, parent in links if parent in MARKERS])
        for name, title in sorted(set(self.redirects)):
            if pages.get(title, NONE) != NONE:
                draft.redirect(name, pages[title])
        draft.sizes = {categories[t]: sizes for t, sizes in self.sizes.items() if categories.get(t, NONE) != NONE}
        return draft.finish()

    def check(self, pages_file: str, links_file: str) -> None:
        titles = dict(self.pages)
        if sum(title in titles for title, _ in self.page_categories) <= LEAST_JOINED * len(self.page_categories):
            raise InvalidError(f"{links_file} does not match {pages_file}: it is empty, or names other pages.")


def read_pairs(lines: Iterable[str], name: str, table: str) -> Iterator[tuple[str, str]]:
    """Two columns with a tab between them, and no header. Only a page's first sentence may be left out."""
    for place, line in enumerate(lines, 1):
        first, second, *rest = [*map(_cell, line.split("\t")), ""]
        if first and (second or table == "pages") and not any(rest) and len(first) <= LONGEST_TITLE:
            yield first, second[: LONGEST_SUMMARY if table == "pages" else LONGEST_TITLE]
        elif first or second or any(rest):
            raise InvalidError(f"{name}, line {place}: expected a title, a tab, and one more column.")


def _cell(text: str) -> str:
    """Spreadsheets put quotes around cells."""
    text = " ".join(unicodedata.normalize("NFC", text).replace("_", " ").split())
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].replace('""', '"').strip() if quoted else text

"""A graph from Wikipedia's SQL dumps. Tables join through sorted arrays of ids and of hashed titles."""

import re
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from peerlode_core.arrays import Array, places
from peerlode_core.errors import InvalidError
from peerlode_wiki_mapper.wikipedia.draft import ENGLISH, NONE, Draft
from peerlode_wiki_mapper.wikipedia.graph import Graph
from peerlode_wiki_mapper.wikipedia.noise import MARKERS
from peerlode_wiki_mapper.wikipedia.sql import Dump, title

REQUIRED, OPTIONAL = ("page", "linktarget", "categorylinks"), ("page_props", "redirect")
ARTICLE, CATEGORY = b"0", b"14"
# What a join gives in place of a node. A redirect's number n among the redirects is REDIRECT - n.
ABSENT, MARKER, OTHER_NAMESPACE, REDIRECT = -2, -3, -4, -5
MOST_STRAYS = 0.05  # the tables of one run are dumped hours apart, so a few rows never join


class _Join:
    """Numbers by key: filled first, and then asked."""

    def __init__(self, key_type: str) -> None:
        self.keys, self.values = array(key_type), array("i")

    def sort(self) -> None:
        keys, values = np.asarray(self.keys), np.asarray(self.values)
        if (keys[1:] < keys[:-1]).any():
            order = np.argsort(keys)
            keys[:], values[:] = keys[order], values[order]

    def __getitem__(self, wanted: Sequence[bytes] | Sequence[int]) -> Array:
        keys, result = np.asarray(self.keys), np.full(len(wanted), ABSENT, np.int32)
        found, present = places(keys, np.fromiter(map(int, wanted), keys.dtype, len(wanted)))
        result[present] = np.asarray(self.values)[found]
        return result


def read_dumps(dumps: Mapping[str, Dump], count: Callable[[int], None]) -> Graph:
    """`dumps` are by table, and `count` is told how many rows each batch had."""
    return _Reading(dumps, count).draft().finish()


class _Reading:
    def __init__(self, dumps: Mapping[str, Dump], count: Callable[[int], None]) -> None:
        self._dumps, self._count, self._draft = dumps, count, Draft(_site(list(dumps.values())))
        self._pages, self._titles, self._targets = _Join("I"), _Join("Q"), _Join("Q")
        self._redirects, self._redirect_starts = bytearray(), array("q", [0])

    def draft(self) -> Draft:
        steps = {"page": self._read_pages, "page_props": self._read_properties, "redirect": self._read_redirects}
        for table, step in (steps | {"linktarget": self._read_targets, "categorylinks": self._read_links}).items():
            if table in self._dumps:
                try:
                    step()
                except (ValueError, OverflowError):
                    raise InvalidError(f"{self._dumps[table].name} is damaged: an id is not a number.") from None
        return self._draft

    def _rows(self, table: str, *columns: str) -> Iterator[list[list[bytes]]]:
        for batch in self._dumps[table].read(*columns):
            self._count(len(batch[0]))
            yield batch

    def _read_pages(self) -> None:
        for ids, *rest in self._rows("page", "page_id", "page_namespace", "page_title", "page_is_redirect"):
            self._pages.keys.extend(map(int, ids))
            self._pages.values.extend(map(self._page, *rest))
        self._pages.sort()
        self._titles.sort()

    def _page(self, namespace: bytes, quoted: bytes, is_redirect: bytes) -> int:
        if namespace != ARTICLE and namespace != CATEGORY:
            return OTHER_NAMESPACE
        if is_redirect == b"0":
            if (node := self._draft.add(title(quoted), namespace == CATEGORY)) != NONE:
                self._titles.keys.append(xxh3_64_intdigest(namespace + quoted))
                self._titles.values.append(node)
            return node
        if namespace == CATEGORY:
            return NONE
        self._redirects += quoted
        self._redirect_starts.append(len(self._redirects))
        return REDIRECT - (len(self._redirect_starts) - 2)

    def _read_properties(self) -> None:
        tally, dropped = _Tally(self._dumps["page_props"], self._dumps["page"]), []
        for ids, names in self._rows("page_props", "pp_page", "pp_propname"):
            tally.add((nodes := self._pages[ids]) != ABSENT)
            marked = np.array([name in (b"'hiddencat'", b"'disambiguation'") for name in names])
            dropped.append(nodes[marked & (nodes >= 0)])
        tally.check()
        if dropped:  # forgotten at once, so that the many links to hidden categories take no memory
            self._draft.drop(nodes := np.concatenate(dropped))
            named = np.asarray(self._titles.values)
            named[np.isin(named, nodes)] = NONE

    def _read_redirects(self) -> None:
        tally, starts = _Tally(self._dumps["redirect"], self._dumps["page"]), self._redirect_starts
        for ids, namespaces, quoted, wikis in self._rows(
            "redirect", "rd_from", "rd_namespace", "rd_title", "rd_interwiki"
        ):
            sources, targets = self._pages[ids], self._nodes(namespaces, quoted)
            tally.add((sources != ABSENT) & (sources < 0))
            kept = (sources <= REDIRECT) & (targets >= 0) & np.array([wiki in (b"''", b"NULL") for wiki in wikis])
            for place, node in zip((REDIRECT - sources[kept]).tolist(), targets[kept].tolist(), strict=True):
                self._draft.redirect(title(bytes(self._redirects[starts[place] : starts[place + 1]])), node)
        tally.check()
        del self._redirects[:]

    def _read_targets(self) -> None:
        markers = {f"'{marker}'".replace(" ", "_").encode() for marker in MARKERS}
        for batch in self._rows("linktarget", "lt_id", "lt_namespace", "lt_title"):
            if categories := [row for row in zip(*batch, strict=True) if row[1] == CATEGORY]:
                ids, namespaces, quoted = zip(*categories, strict=True)
                nodes = np.where(
                    [name in markers for name in quoted], MARKER, self._nodes(namespaces, quoted).clip(NONE)
                )
                self._targets.keys.extend(map(int, ids))
                self._targets.values.extend(nodes.tolist())
        self._targets.sort()

    def _read_links(self) -> None:
        links = self._dumps["categorylinks"]
        sources, targets = _Tally(links, self._dumps["page"]), _Tally(links, self._dumps["linktarget"])
        for ids, target_ids, kinds in self._rows("categorylinks", "cl_from", "cl_target_id", "cl_type"):
            children = self._pages[ids]
            if b"NULL" in target_ids:
                raise InvalidError(f"{links.name} is from before every link had a target. Download a later dump.")
            parents = self._targets[target_ids]
            is_subcategory = np.array([kind == b"'subcat'" for kind in kinds])
            sources.add((children != ABSENT) & ~(is_subcategory & (children <= OTHER_NAMESPACE)))
            targets.add(parents != ABSENT)
            self._draft.drop(children[parents == MARKER].clip(NONE))
            self._draft.link(children.clip(NONE), parents.clip(NONE))
        sources.check(may_be_empty=False)
        targets.check()

    def _nodes(self, namespaces: Sequence[bytes], quoted: Sequence[bytes]) -> Array:
        return self._titles[list(map(xxh3_64_intdigest, map(bytes.__add__, namespaces, quoted)))]


class _Tally:
    """How many rows of one table join another."""

    def __init__(self, dump: Dump, other: Dump) -> None:
        self._names, self._rows, self._strays = (dump.name, other.name), 0, 0

    def add(self, joined: Array) -> None:
        self._rows += len(joined)
        self._strays += len(joined) - int(joined.sum())

    def check(self, may_be_empty: bool = True) -> None:
        if not self._rows and not may_be_empty:
            raise InvalidError(f"{self._names[0]} has no rows.")
        if self._strays > min(5 + MOST_STRAYS * self._rows, self._rows / 2):
            raise InvalidError(
                f"{self._names[0]} does not match {self._names[1]}: {self._strays:,} of its {self._rows:,} rows refer "
                "to nothing there. Take all tables, whole, from one dump run."
            )


def _site(dumps: list[Dump]) -> str:
    """Refuses dumps whose headers or names tell of different wikis or runs."""
    wikis, dates = {}, {}
    for dump in dumps:
        named = re.match(r"([a-z_]+wik[a-z]*)-(?:(\d{8})|latest)-", dump.name)
        wikis[dump.wiki or (named[1] if named else "")] = dump.name
        dates[(named[2] or "") if named else ""] = dump.name
    for what, found in ("wikis", wikis), ("dump runs", dates):
        found.pop("", None)
        if len(found) > 1:
            raise InvalidError("{} and {} are from different {what}.".format(*found.values(), what=what))
    language = re.fullmatch(r"([a-z_]+)wiki", next(iter(wikis), ""))
    return f"https://{language[1].replace('_', '-')}.wikipedia.org" if language else ENGLISH

"""Groups records into papers: by a shared id, or by title, authors and year together."""

from collections import defaultdict
from collections.abc import Collection
from itertools import combinations, product

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.text import plain
from peerlode_disambiguator.linkage import teams
from peerlode_disambiguator.linkage.sources import NATIVE, ORCID, Sourced, is_generic

CROWD = 50  # an id, or a title and year, that more records than this share names no one paper
ENOUGH_AUTHORS = 0.5  # of the shorter list
ALIKE_TITLES = 70  # percent

Strength = tuple[bool, float, float, float]


def group(records: Collection[Sourced]) -> list[list[Sourced]]:
    """The strongest links are made first, and ties go by source and key. Each group has its best record first."""
    sharing = defaultdict(list)
    for record in records:
        for handle in record.handles:
            sharing[handle].append(record)
    blocks = (sorted(block, key=lambda r: r.rank) for block in sharing.values() if 1 < len(block) <= CROWD)
    pairs = {pair for block in blocks for pair in combinations(block, 2)}
    links = [(strength, a, b) for a, b in pairs if not _listed_apart(a, b) and (strength := _strength(a, b))]
    papers = {record: [record] for record in records}
    for (by_id, *_), a, b in sorted(links, key=lambda link: (link[0], link[1].rank, link[2].rank), reverse=True):
        if papers[a] is not papers[b] and not any(
            _listed_apart(x, y) or (not by_id and _ids_differ(x, y)) for x, y in product(papers[a], papers[b])
        ):
            joined = sorted(papers[a] + papers[b], key=lambda r: r.rank)
            papers.update(dict.fromkeys(joined, joined))
    return [paper for record, paper in papers.items() if paper[0] is record]


def is_correction(old: Record, new: Record) -> bool:
    """Whether two entries that have one BibTeX key, or another id that is local to a file, are versions of one.

    An entry that lacks the other's DOI is rather from a poorer export, and the two are merged like any records.
    """
    if old.doi and not new.doi:
        return False
    if old.doi and new.doi:
        return old.doi == new.doi and fuzz.ratio(plain(old.title), plain(new.title)) >= ALIKE_TITLES
    before, after = plain(old.title).split(), plain(new.title).split()
    if len(before) != len(after) or is_generic(new.title) or (teams.agreement(old, new) or 0) < ENOUGH_AUTHORS:
        return False
    changed = [(a, b) for a, b in zip(before, after, strict=True) if a != b]
    return len(changed) <= 2 and all(len(a) > 4 and (a + b).isalpha() and OSA.distance(a, b) == 1 for a, b in changed)


def _strength(a: Sourced, b: Sourced) -> Strength | None:
    by_id, agreement = not a.ids.isdisjoint(b.ids), teams.agreement(a.record, b.record)
    if by_id:
        are_strangers = agreement == 0 and ORCID not in (a.source, b.source)
        if are_strangers and fuzz.partial_ratio(a.title[:200], b.title[:200]) < ALIKE_TITLES:
            return None  # a mistyped DOI, or a book's on one of its chapters
    elif (
        (a.title, a.record.year) != (b.title, b.record.year)
        or (agreement or 0) < ENOUGH_AUTHORS
        or is_generic(a.record.title)
    ):
        return None
    venues = fuzz.token_set_ratio(plain(a.record.venue), plain(b.record.venue))
    return by_id, fuzz.ratio(a.title, b.title), agreement or 0, venues


def _listed_apart(a: Sourced, b: Sourced) -> bool:
    """What a database lists as two papers is two, and so is what one file lists at two venues.

    A user's own file may well hold a paper twice, so there a DOI and title overrule.
    """
    if a.source != b.source:
        return False
    lasting = a.has_lasting_id and b.has_lasting_id and a.source != ORCID
    if (a.source == NATIVE or not lasting) and a.title == b.title and a.record.doi == b.record.doi != "":
        return False
    venues = {plain(a.record.venue), plain(b.record.venue)} - {""}
    return lasting or (not a.imports.isdisjoint(b.imports) and (len(venues) > 1 or a.title != b.title))


def _ids_differ(a: Sourced, b: Sourced) -> bool:
    """Such as two DOIs."""
    in_both = {source for source, _ in a.ids} & {source for source, _ in b.ids}
    return bool(in_both - {source for source, _ in a.ids & b.ids})

"""Finds a row of a list of people in OpenAlex: by id, else by ORCID, else by name and institution. It never guesses."""

import re
from collections import Counter

from anyascii import anyascii

from peerlode_core import ids, institutions
from peerlode_core.stubs.extractor.v1.harvests_pb2 import AuthorCandidate, HarvestedPerson, WantedPerson
from peerlode_extractor.harvesting import identifiers
from peerlode_extractor.harvesting.openalex import Entity, OpenAlex

MOST_CANDIDATES = 5
_TITLES = frozenset(("dr", "prof", "professor", "phd", "mr", "mrs", "ms", "jr", "sr"))


def find(openalex: OpenAlex, wanted: WantedPerson) -> HarvestedPerson:
    if identifiers.openalex("A", wanted.author):
        if author := openalex.get("author", wanted.author):
            return _found(author, "by id")
        return HarvestedPerson(state="unknown", reason="OpenAlex has no author with this id")
    orcid = ids.orcid(wanted.author) or ids.orcid(wanted.orcid)
    if orcid and (author := openalex.get("author", orcid)):
        if not wanted.name or any(set(_words(wanted.name)) & set(_words(name)) for name in author.names):
            return _found(author, "by ORCID")
        return _doubtful([author], "the ORCID is of someone with another name")
    if not _words(wanted.name):
        return HarvestedPerson(state="unknown", reason="there is no name, and no ORCID that OpenAlex has")
    return _by_name(openalex, wanted, orcid)


def is_same_name(asked: str, shown: str) -> bool:
    """In any order, and with middle names missing or cut short. Jane Voss need not be the "J. Voss" that is shown."""
    ours, theirs = _words(asked), _words(shown)
    shared = Counter(word for word in ours if len(word) > 1) & Counter(theirs)
    our_rest, their_rest = (list((Counter(words) - shared).elements()) for words in (ours, theirs))
    fewer, more = sorted((our_rest, their_rest), key=len)
    compatible = all(any(one in (other, other[0]) or one[0] == other for other in more) for one in fewer)
    by_initials = bool(shared and fewer) and all(len(word) == 1 for word in our_rest)
    return "".join(ours) == "".join(theirs) or (compatible and (shared.total() > 1 or by_initials))


def _by_name(openalex: OpenAlex, wanted: WantedPerson, orcid: str | None) -> HarvestedPerson:
    name, places = _without_titles(wanted.name), institutions.named_in(wanted.affiliation)
    results, is_all = openalex.search("author", name)
    if not is_all and places:  # a common name has more bearers than a page holds
        near, _ = openalex.search("institution", places[0].name)
        if at := [place.id for place in near if institutions.same(wanted.affiliation, place.names[0])]:
            staff, is_all = openalex.search("author", name, at[:10])
            results = list({author.id: author for author in staff + results}.values())
    if not results:
        return HarvestedPerson(state="unknown", reason="OpenAlex has nobody of this name")
    named = [author for author in results if any(is_same_name(name, shown) for shown in author.names)]
    there = [author for author in results if any(institutions.same(wanted.affiliation, p) for p in author.institutions)]
    both = [a for a in named if a in there and not (orcid and a.orcid and ids.orcid(a.orcid) != orcid)]
    if len(both) == 1 and is_all:
        return _found(both[0], "by name and institution")
    if both:
        reason = "several of this name are at this institution" if len(both) > 1 else "too many have this name"
    elif any(author in there for author in named):
        reason = "the one of this name at this institution has another ORCID"
    else:
        reason = "nobody of this name is at this institution" if places else "there is no institution to go by"
    return _doubtful(sorted(results, key=lambda a: (a not in there, a not in named, -(a.works_count or 0))), reason)


def _found(author: Entity, reason: str) -> HarvestedPerson:
    return HarvestedPerson(state="found", author=author.id, reason=reason, candidates=[_candidate(author)])


def _doubtful(authors: list[Entity], reason: str) -> HarvestedPerson:
    return HarvestedPerson(state="doubtful", reason=reason, candidates=map(_candidate, authors[:MOST_CANDIDATES]))


def _candidate(author: Entity) -> AuthorCandidate:
    return AuthorCandidate(
        id=author.id,
        name=author.names[0],
        orcid=ids.orcid(author.orcid or "") or "",
        works=author.works_count or 0,
        institutions=author.institutions[:3],
        topics=[topic.display_name for topic in author.topics or () if topic.display_name][:3],
    )


def _without_titles(name: str) -> str:
    return " ".join(word for word in name.split() if word.lower().replace(".", "").strip(",") not in _TITLES)


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z]{2})-|'", "", anyascii(_without_titles(name)).lower()))

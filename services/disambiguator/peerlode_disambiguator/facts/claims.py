"""Which of the namesakes a page is about, by the papers that it lists, its institution and its identifiers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from peerlode_core import ids
from peerlode_core.institutions import Directory
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import ReadPage
from peerlode_core.text import fold

SHORTEST_TITLE = 28  # letters; "Natural Language Processing" is on many a page
LEAD = 3  # times as many of one person's papers as of any other's
COMMON = 7.0  # as `Commonness.surprise` measures: a large institution may have two of the name
LEAST_REFERENCES = 3  # that make a list of publications
_ORCID = re.compile(r"\b\d{4}-\d{4}-\d{4}-\d{3}[\dX]\b")
_HOSTING = re.compile(r"\.(?:google|github|gitlab|wordpress|wikipedia|adobe|amazonaws|yahoo)\.\w+$")  # also employers
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass
class Claim:
    """What speaks for one person. The lists are of their mentions."""

    person: int
    mentions: list[int] = field(default_factory=list)
    listed: list[int] = field(default_factory=list)
    placed: list[int] = field(default_factory=list)  # at the page's institution
    identified: list[int] = field(default_factory=list)  # with an ORCID or the e-mail address of the page
    same_institution: bool = False
    same_identifier: bool = False

    @property
    def proof(self) -> int:
        return len(self.listed) + LEAD * self.same_identifier

    @property
    def anchors(self) -> list[int]:
        return sorted({*self.listed, *self.identified}) or self.placed or self.mentions


def listed_in(text: str, titles: Mapping[int, str]) -> list[int]:
    """The keys of the titles that the text has, whatever their case, accents, spaces and punctuation."""
    page = _letters(text)
    return sorted(key for key, title in titles.items() if _is_telling(bare := _letters(title)) and bare in page)


def orcids_in(text: str) -> list[str]:
    return list(filter(None, map(ids.orcid, dict.fromkeys(_ORCID.findall(text)))))[:20]


def places_of(page: ReadPage) -> Directory[str]:
    said = {fact.field: fact.value for fact in page.facts}
    places, host = Directory[str](), urlsplit(page.url).hostname or ""
    for place in said.get("affiliation"), said.get("email"), "" if _HOSTING.search(host) else host:
        places.add(place or "", "page")
    return places


def has_references(text: str, family: Iterable[str]) -> bool:
    """Whether it lists publications of someone with this family name."""
    lines = (fold(line) for line in text.splitlines() if line.count(",") > 1)
    named = sum(all(word in line for word in family) for line in lines)
    return min(named, len(_YEAR.findall(text))) >= LEAST_REFERENCES


def likeliest_first(claims: Iterable[Claim], asked: int | None) -> list[Claim]:
    return sorted(
        claims, key=lambda c: (-c.proof, not c.same_institution, c.person != asked, -len(c.mentions), c.person)
    )


def judge(
    claims: Sequence[Claim], vouched: int | None, is_given: bool, is_common: bool, lists: bool
) -> tuple[int, str]:
    """The person, or 0 when it is unsure, and why. `claims` has the likeliest first.

    `vouched` is whose page a user or a source's record says it is. `lists` says that it has a list of publications.
    """
    best, rival = claims[0], claims[1] if claims[1:] else Claim(0)
    if own := next((claim for claim in claims if claim.person == vouched), None):
        if (best.proof and not own.proof) or (best.same_institution and not (own.proof or own.same_institution)):
            return 0, "It was named as one person's page, but fits a namesake better."
        return own.person, _grounds(own) or "It was named as their page."
    if best.proof:
        if best.proof >= LEAD * rival.proof:
            return best.person, _grounds(best)
        return 0, "It fits several namesakes, who may be one person."
    if best.same_institution and rival.same_institution:
        return 0, "Several namesakes are at its institution."
    if best.same_institution and is_common and lists:
        return 0, "The institution fits, but the name is common and the page lists none of their papers."
    if best.same_institution:
        return best.person, _grounds(best)
    if is_given and not (rival.person or is_common):
        return best.person, "Nobody else in the network has that name."
    return 0, "Only the name fits."


def _grounds(claim: Claim) -> str:
    grounds = {
        f"lists {len(claim.listed):,} of their papers": claim.listed,
        "has their ORCID or e-mail address": claim.same_identifier,
        "names their institution": claim.same_institution,
    }
    held = " and ".join(text for text, holds in grounds.items() if holds)
    return held and f"It {held}."


def _is_telling(letters: str) -> bool:
    """A Han character says as much as three letters."""
    return len(letters) + 2 * sum(character >= "\u3040" for character in letters) >= SHORTEST_TITLE


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", fold(text))

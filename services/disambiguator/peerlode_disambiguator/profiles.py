"""A person's public profile, derived from their mentions and their facts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from peerlode_core import ids
from peerlode_core.institutions import named_in, same
from peerlode_core.stubs.common.v1.common_pb2 import PersonSummary, SourceId
from peerlode_core.stubs.events.v1.profile_pb2 import Degree, Profile
from peerlode_disambiguator.facts.fields import DEGREE_PARTS, LEVELS
from peerlode_disambiguator.facts.standing import Standing
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.names import Name, in_reading_order
from peerlode_disambiguator.scope import Identifiers
from peerlode_disambiguator.store import parsed

YEARS_AWAY = 3  # with papers from elsewhere only, after which a page that names a former institution is out of date


def build(
    person: int,
    mentions: Sequence[Any],
    known: Identifiers,
    years: Mapping[int, int],
    renames: Sequence[Any],
    facts: Standing | None,
) -> Profile:
    """`mentions` are rows of `store.MENTIONS`, and `renames` the person's, oldest first."""
    uses = Counter(in_reading_order(mention.printed) for mention in mentions)
    names = sorted(
        uses, key=lambda name: (len(parsed(name).first) < 2, name.isupper() or name.islower(), -uses[name], name)
    )
    if renames:
        names = list(dict.fromkeys([rename.printed for rename in reversed(renames)] + names))
        names[1:] = [name for name in names[1:] if not is_hidden(name, renames)]
    orcids = Counter(known.orcids[mention.id] for mention in mentions if mention.id in known.orcids)
    source_ids = dict.fromkeys(key for mention in mentions for key in known.source_ids.get(mention.id, ()))
    listed = [listing for mention in mentions for listing in known.listed.get(mention.id, ())]
    homepages = () if any(rename.hidden_names for rename in renames) else (u for p in listed for u in p.homepages)
    placed = [(years[mention.paper_id], mention.id, mention.affiliation) for mention in mentions if mention.affiliation]
    profile = Profile(
        id=ids.PERSON.format(person),
        name=names[0],
        other_names=sorted(names[1:]),
        orcid=orcids.most_common(1)[0][0] if orcids else "",
        source_ids=[SourceId(source=source, value=value) for source, value in source_ids],
        affiliation=max(placed)[2] if placed else next((p.affiliation for p in listed if p.affiliation), ""),
        paper_ids=map(ids.PAPER.format, sorted(mention.paper_id for mention in mentions)),
        homepages=dict.fromkeys(homepages),  # an address often spells the name that is hidden
    )
    if facts:
        _add_facts(profile, facts, [(year, place) for year, _, place in placed])
    return profile


def _add_facts(profile: Profile, facts: Standing, placed: list[tuple[int, str]]) -> None:
    profile.position, profile.homepage, profile.photo = map(facts.value, ("position", "homepage", "photo"))
    profile.interests.extend(facts.values("interests"))
    for level in LEVELS:
        if any((parts := {part: facts.value(f"{level}_{part}") for part in DEGREE_PARTS}).values()):
            profile.degrees.append(Degree(level=level, **parts))
    stated = next((fact for fact in facts.facts if fact.field == "affiliation"), None)
    if "affiliation" in facts.cleared:
        profile.affiliation = ""
    elif stated and (stated.origin == "edit" or not _has_left(stated.value, placed)):
        profile.affiliation = stated.value


def _has_left(affiliation: str, placed: list[tuple[int, str]]) -> bool:
    there = [year for year, place in placed if year and same(place, affiliation)]
    return bool(there) and any(year >= max(there) + YEARS_AWAY for year, place in placed if named_in(place))


def is_hidden(printed: str, renames: Sequence[Any]) -> bool:
    """Any spelling of a hidden name is hidden, on later papers too."""
    hidden = [name for rename in renames for name in rename.hidden_names or ()]
    return any(matching.match(parsed(printed), parsed(name)) is not None for name in hidden)


def known_as(profile: Profile) -> list[Name]:
    """The names that find the person. John Smith, once printed "J. Smith", is not Jane. None of them is hidden."""
    shown = [parsed(printed) for printed in (profile.name, *profile.other_names)]
    return [name for name in shown if len(name.first) > 1] or shown


def changed_fields(before: Profile, after: Profile) -> list[str]:
    return [
        field.name
        for field in Profile.DESCRIPTOR.fields[1:]
        if getattr(before, field.name) != getattr(after, field.name)
    ]


def summary(profile: Profile) -> PersonSummary:
    return PersonSummary(
        id=profile.id,
        name=profile.name,
        affiliation=profile.affiliation,
        orcid=profile.orcid,
        source_ids=profile.source_ids,
        paper_count=len(profile.paper_ids),
    )

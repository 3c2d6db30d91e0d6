"""From mentions to people: rules first, then the paper's method where it was asked for, then the default."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from peerlode_core.arrays import Array
from peerlode_disambiguator.identity.agglomeration import Doubt, Judge, agglomerate
from peerlode_disambiguator.identity.clues import Frequencies
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.identity.evidence import Evidence
from peerlode_disambiguator.identity.groups import NameFacts
from peerlode_disambiguator.identity.matching import Kin, find_kin
from peerlode_disambiguator.identity.mentions import Mention, Rule
from peerlode_disambiguator.identity.partition import Partition

MENTIONS_AT_ONCE = 40_000

# Given one name's mentions and their groups so far: a label for each, or None to leave the name to the default method.
Labeller = Callable[[list[Mention], Array], Array | None]


@dataclass
class Resolution:
    """In mention ids."""

    people: list[list[int]] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


@dataclass(frozen=True)
class Method:
    frequencies: Frequencies
    commonness: Commonness
    judge: Judge
    labeller: Labeller | None = None


def resolve(
    mentions: Sequence[Mention], rules: Sequence[Rule], method: Method, report: Callable[[float], None] = lambda _: None
) -> Resolution:
    if not mentions:
        return Resolution()
    kin = find_kin({name for mention in mentions for name in (mention.name, *mention.aliases)})
    found, done = Resolution(), 0
    for part in _independent_parts(mentions, rules, kin):
        partition = Partition(part, rules)
        if method.labeller:
            _label(partition, part, method.labeller)
        _join_the_obvious(partition, part)
        evidence = Evidence.of(part, method.frequencies, method.commonness)
        doubts = agglomerate(partition, evidence, NameFacts(partition, kin, method.commonness), method.judge)
        found.doubts += [Doubt([part[i].id for i in smaller], part[larger].id, p) for smaller, larger, p in doubts]
        people = defaultdict(list)
        for mention, root in zip(part, partition.roots().tolist(), strict=True):
            people[root].append(mention.id)
        found.people += people.values()
        done += len(part)
        report(done / len(mentions))
    return found


def _join_the_obvious(partition: Partition, mentions: Sequence[Mention]) -> None:
    """Matching names with one e-mail address; and an organisation, which has no namesakes."""
    alike = defaultdict(list)
    for place, mention in enumerate(mentions):
        if key := mention.name if mention.name.is_organisation else mention.email:
            alike[key].append(place)
    for places in alike.values():
        partition.join_all(places)


def _label(partition: Partition, mentions: Sequence[Mention], labeller: Labeller) -> None:
    namesakes, roots = defaultdict(list), partition.roots()
    for place, mention in enumerate(mentions):
        namesakes[mention.name.key].append(place)
    for name, places in namesakes.items():
        if len(places) > 1 and (labels := labeller([mentions[place] for place in places], roots[places])) is not None:
            for root in np.flatnonzero(np.bincount(roots[places]) > 1):  # else a known person would chain labels
                labels[roots[places] == root] = np.bincount(labels[roots[places] == root]).argmax()
            for label in np.unique(labels):
                partition.join_all(np.array(places)[labels == label].tolist())
            partition.mark(places, name)


def _independent_parts(mentions: Sequence[Mention], rules: Sequence[Rule], kin: Kin) -> Iterator[list[Mention]]:
    """No person can span two parts, so memory is bounded by a part."""
    numbers = {
        name: number for number, name in enumerate(dict.fromkeys(n for m in mentions for n in (m.name, *m.aliases)))
    }
    spelling = {mention.id: numbers[mention.name] for mention in mentions}
    links = [(numbers[name], numbers[other]) for name, others in kin.items() for other in others]
    links += [(numbers[mention.name], numbers[alias]) for mention in mentions for alias in mention.aliases]
    for group in (group for rule in rules for group in rule.groups):
        names = list({spelling[mention] for mention in group if mention in spelling})
        links += [(names[0], other) for other in names[1:]]
    graph = coo_array(
        (np.ones(len(links), bool), np.array(links, np.int64).reshape(-1, 2).T), shape=(len(numbers),) * 2
    )
    families = connected_components(graph, directed=False)[1][list(spelling.values())]
    sizes = np.bincount(families)
    parts = ((np.cumsum(sizes) - sizes) // MENTIONS_AT_ONCE)[families]
    for part in np.unique(parts):
        yield [mentions[place] for place in np.flatnonzero(parts == part).tolist()]

"""Rebuilds the name model from labelled data:  python scripts/train_names.py DATA [OUT.npz]

DATA has `names/` and `corpora/`. The scorer learns from its own mistakes: each pass runs the agglomeration with the
last scorer and records the pairs of groups that it met, in the whole sets and in random parts of them.
"""

import argparse
import gzip
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
import orjson
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from peerlode_core import contact
from peerlode_core.arrays import Array
from peerlode_disambiguator.identity import clues, overlap
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.identity.groups import NAME_FEATURES, Groups
from peerlode_disambiguator.identity.matching import find_kin
from peerlode_disambiguator.identity.mentions import Mention, Paper
from peerlode_disambiguator.identity.names import Name, parse
from peerlode_disambiguator.identity.resolution import Method, resolve
from peerlode_disambiguator.identity.scorer import SHIPPED, Scorer, squash

# Each set's papers, labels, and weight in training.
SETS = {
    "arnetminer": ("names/arnetminer/papers.jsonl.gz", ["names/arnetminer/identities.jsonl.gz"], 1.3),
    "pubmed": ("names/pubmed/papers.jsonl.gz", ["names/pubmed/identities.jsonl.gz"], 0.5),
    "qian": ("names/qian/papers.jsonl.gz", ["names/qian/identities.jsonl.gz"], 1.0),
    "acl": (
        "corpora/acl/papers.jsonl.gz",
        [f"names/acl/{part}.jsonl.gz" for part in ("all", "namesakes", "spellings")],
        1.5,
    ),
}
FOLDS = 4
PASSES = (1.0,), (1.0, 0.8, 0.6, 0.35)  # the shares of the mentions that each pass runs on
RUNNER_UP = 0.1  # the weight of a pair that is not its smaller group's best
DISGUISED = 0.015  # the weight of pairs shown again under a rare name
NETWORKS, HIDDEN, DECAY = 5, 32, 1.5


@dataclass
class LabelledSet:
    mentions: list[Mention]  # every mention that a labelled one could be confused with
    frequencies: clues.Frequencies
    people: dict[int, int]  # mention → person
    places: dict[tuple[str, int], int]  # paper and position → mention
    weight: float


def json_lines(path: Path) -> list[dict]:
    with gzip.open(path) as lines:
        return [orjson.loads(line) for line in lines]


def fold_of(name: Name) -> int:
    """By family name, so that no name is both learned from and scored."""
    return crc32(name.last.encode()) % FOLDS


def name_table(data: Path, corpora: list[list[dict]]) -> Commonness:
    printed = {author["name"] for papers in corpora for paper in papers for author in paper["authors"]}
    for path in sorted((data / "corpora/aminer").iterdir()):
        with gzip.open(path, "rt", encoding="utf-8", errors="replace") as lines:
            printed.update(name for line in lines if line.startswith("#@") for name in line[2:].strip().split(","))
    return Commonness.of(filter(None, map(parse, printed)))


def labelled_set(papers: list[dict], labels: list[dict], weight: float, commonness: Commonness) -> LabelledSet:
    numbers = {paper["id"]: number for number, paper in enumerate(papers)}
    mentions, places, frequencies, all_codes = [], {}, clues.Frequencies(), []
    for number, fields in enumerate(papers):
        team = [
            (position, name, *_place_and_email(author.get("affiliation", "")))
            for position, author in enumerate(fields["authors"])
            if (name := parse(author["name"]))
        ]
        text = fields["title"], fields.get("abstract", ""), fields.get("venue", "")
        all_codes.append(clues.paper_codes(*text, [a[1] for a in team], [a[2] for a in team], commonness))
        cites = tuple(numbers[cited] for cited in fields.get("references", ()) if cited in numbers)
        paper = Paper(number, fields.get("year", 0), len(fields["authors"]), all_codes[-1], cites)
        for position, *author in team:
            places[fields["id"], position] = len(mentions)
            mentions.append(Mention(len(mentions), paper, *author))
    frequencies.add(all_codes)
    persons = defaultdict(lambda: len(persons))
    people = {places[row["paper"], row["position"]]: persons[row["person"]] for row in labels}
    kin, wanted = find_kin({mention.name for mention in mentions}), {mentions[number].name for number in people}
    for _ in range(2):
        wanted |= {other for name in wanted for other in kin.get(name, ())}
    return LabelledSet([mention for mention in mentions if mention.name in wanted], frequencies, people, places, weight)


def _place_and_email(affiliation: str) -> tuple[str, str]:
    place, addresses = contact.separate(affiliation)
    return place, addresses[0] if len(addresses) == 1 else ""


def load(data: Path) -> tuple[Commonness, dict[str, LabelledSet]]:
    corpora = {name: json_lines(data / papers) for name, (papers, _, _) in SETS.items()}
    commonness = name_table(data, list(corpora.values()))
    return commonness, {
        name: labelled_set(
            corpora[name], [row for path in labels for row in json_lines(data / path)], weight, commonness
        )
        for name, (_, labels, weight) in SETS.items()
    }


def first_guess(features: Array) -> Array:
    def column(channel: clues.Channel, measure: str) -> Array:
        return features[:, channel * len(overlap.MEASURES) + overlap.MEASURES.index(measure)]

    return (
        4 * column(clues.Channel.COAUTHOR, "shared")
        + 10 * column(clues.Channel.TEXT, "cosine")
        + 3 * column(clues.Channel.AFFILIATION, "cosine")
        + column(clues.Channel.VENUE, "cosine")
        - 2
    )


def examples(
    labelled: LabelledSet, commonness: Commonness, log_odds: Callable, shares: tuple[float, ...], held_out: int | None
) -> tuple[Array, Array, Array]:
    """Features, answers and weights of the pairs met. The held-out fold's labels are not read."""
    names = {mention.id: mention.name for mention in labelled.mentions}
    people = {mention: person for mention, person in labelled.people.items() if fold_of(names[mention]) != held_out}
    size = max(names) + 1
    labels = csr_array(
        (np.ones(len(people)), (list(people), list(people.values()))), shape=(size, max(people.values()) + 1)
    )
    blocks = np.zeros(size, np.int64)
    blocks[list(names)] = [crc32(f"{name.first[:1]} {name.last}".encode()) for name in names.values()]
    random, met = np.random.default_rng(0), []

    def judge(groups: Groups, small: Array, large: Array) -> Array:
        features = groups.features(small, large)
        odds, best = log_odds(features), np.full(len(groups.roots), -np.inf)
        np.maximum.at(best, small, odds)
        leads = odds >= best[small]
        cells = groups.group_of, groups.mention_ids
        known = csr_array((np.ones(len(cells[0])), cells), shape=(len(groups.roots), size)) @ labels
        pairs = known.sum(1)[small] * known.sum(1)[large]
        kept = np.flatnonzero((pairs > 0) & (leads | (random.random(len(odds)) < 0.3)))
        same = (known[small[kept]] * known[large[kept]]).sum(1) / pairs[kept] > 0.5
        block = np.zeros(len(groups.roots), np.int64)
        block[groups.group_of] = blocks[groups.mention_ids]
        met.append((features[kept], same, np.where(leads[kept], 1, RUNNER_UP / 0.3), block[small[kept]]))
        return odds

    for share in shares:
        sample = [mention for mention in labelled.mentions if random.random() < share]
        resolve(sample, [], Method(labelled.frequencies, commonness, judge))
    features, same, weights, block = map(np.concatenate, zip(*met, strict=True))
    block = np.unique(block, return_inverse=True)[1]
    weights /= np.sqrt(np.bincount(block, weights)[block] + 3)  # so that a few huge names do not decide everything
    return features, same, weights / weights.sum() * labelled.weight


def with_disguises(features: Array, same: Array, weights: Array) -> tuple[Array, Array, Array]:
    """A name that the table has never seen may be common somewhere else, so rarity must not outweigh all evidence."""
    random, first = np.random.default_rng(0), len(clues.Channel) * len(overlap.MEASURES) + NAME_FEATURES.index("given")
    chosen = np.flatnonzero(random.random(len(same)) < 0.25)
    disguised = features[chosen]
    disguised[:, first : first + 3] *= random.random((len(chosen), 1)) * 0.4
    disguised[:, first + 3], disguised[:, first + 4] = 0, random.integers(4, 11, len(chosen))
    return (
        np.vstack((features, disguised)),
        np.append(same, same[chosen]),
        np.append(weights, weights[chosen] * 4 * DISGUISED),
    )


def fit(features: Array, same: Array, weights: Array, commonness: Commonness) -> Scorer:
    """The mean of a few small networks, which is itself one network."""
    squashed = squash(features)
    mean, spread = squashed.mean(0), squashed.std(0) + 0.1
    warnings.simplefilter("ignore", ConvergenceWarning)
    networks = [
        MLPClassifier(
            (HIDDEN,), alpha=DECAY, batch_size=512, learning_rate_init=3e-3, max_iter=12, random_state=seed
        ).fit((squashed - mean) / spread, same, sample_weight=weights / weights.mean())
        for seed in range(NETWORKS)
    ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    bias = np.hstack([network.intercepts_[0] for network in networks]) - mean @ hidden
    output = np.vstack([network.coefs_[1] for network in networks])[:, 0] / NETWORKS
    arrays = hidden, bias, output, np.mean([network.intercepts_[1] for network in networks])
    # Weight decay leaves denormal numbers behind, which would slow every product.
    return Scorer(*(np.where(np.abs(array) < 1e-8, 0, array).astype(np.float32) for array in arrays), commonness.table)


def train(commonness: Commonness, sets: dict[str, LabelledSet], held_out: int | None = None) -> Scorer:
    log_odds = first_guess
    for shares in PASSES:
        found = [examples(labelled, commonness, log_odds, shares, held_out) for labelled in sets.values()]
        scorer = fit(*with_disguises(*map(np.concatenate, zip(*found, strict=True))), commonness)
        log_odds = scorer.log_odds
    return scorer


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, nargs="?", default=SHIPPED)
    arguments = parser.parse_args()
    train(*load(arguments.data)).save(arguments.out)

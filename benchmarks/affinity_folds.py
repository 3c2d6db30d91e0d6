"""The affinity score's loss when its form is chosen by cross-validation:  python -m benchmarks.affinity_folds DATA

Each fold of raters (gold) and of manuscripts (lrbench) is scored with the form that did best on the other folds.
"""

import gzip
import json
import sys
from collections import Counter, defaultdict
from itertools import combinations, product
from pathlib import Path

import numpy as np

from benchmarks.reviews import RATED
from peerlode_core.settings import Settings
from peerlode_search.encoder import Encoder
from peerlode_search.reviewing.affinity import HALF_LIFE, Texts, bag_of, terms_of

FOLDS, SHUFFLES = 4, 20
# The terms' weight, the discount for age, how many papers count, how fast their weights fall, and the closing paper.
FORMS = list(product((0, 0.25, 0.5, 1), (0, 0.1, 0.2), (3, 20), (0, 0.5, 1, 2), (None, 0.5)))
SHIPPED = FORMS.index((0.5, 0.1, 20, 1, 0.5))


def score(form: tuple, by_meaning: np.ndarray, by_terms: np.ndarray, ages: np.ndarray) -> float:
    weight, discount, count, fall, closing = form
    best = np.sort((by_meaning + weight * by_terms) * (1 - discount * (1 - 0.5 ** (ages / HALF_LIFE))))[::-1][:count]
    best = np.append(best, closing * best[-1]) if closing else best
    return np.average(best, weights=np.arange(1, len(best) + 1.0) ** -fall)


def losses(folder: Path, by: str, encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
    """For each group of ratings: the rating differences that each form orders wrongly, and all of them."""
    papers = list(map(json.loads, gzip.decompress((folder / "papers.jsonl.gz").read_bytes()).splitlines()))
    queries = list(map(json.loads, (folder / "queries.jsonl").read_text().splitlines()))
    texts = [(paper["title"], paper.get("abstract") or "") for paper in papers + queries]
    vectors, counts = encoder.encode([". ".join(text) for text in texts], 2), [terms_of(*text) for text in texts]
    having = Counter(term for count in counts[: len(papers)] for term in count)
    rarity = {term: np.log((len(papers) + 1) / (having[term] + 0.5)) for count in counts for term in count}
    bags = Texts.of(
        vectors, [bag_of(count, rarity if n >= len(papers) else None) for n, count in enumerate(counts)]
    ).bags
    by_meaning, by_terms = (vectors @ vectors.T).clip(0), (bags @ bags.T).toarray()
    years = np.array([paper.get("year") or 0 for paper in papers])
    ages, written, groups = np.where(years, years.max() - years, 0), defaultdict(list), defaultdict(list)
    for place, paper in enumerate(papers):
        for author in paper["authors"]:
            written[author.get("id")].append(place)
    places = {query["id"]: place for place, query in enumerate(queries, len(papers))}
    for query, person, grade in (line.split("\t") for line in (folder / "qrels.tsv").read_text().splitlines()):
        evidence = (
            by_meaning[places[query], written[person]],
            by_terms[places[query], written[person]],
            ages[written[person]],
        )
        groups[person if by == "person" else query].append(
            (float(grade), np.array([score(form, *evidence) for form in FORMS]))
        )
    gaps = [[(a - b, x - y) for (a, x), (b, y) in combinations(group, 2)] for group in groups.values()]
    wrong = [
        sum((abs(gap) * (1 - np.sign(gap * scored)) / 2 for gap, scored in group), np.zeros(len(FORMS)))
        for group in gaps
    ]
    return np.array(wrong), np.array([sum(abs(gap) for gap, _ in group) for group in gaps])


def main() -> None:
    encoder, random = Encoder(Settings().encoder, "fp32", 256), np.random.default_rng(0)
    sets = [losses(Path(sys.argv[1], "experts", name), by, encoder) for name, (by, _) in RATED.items()]
    held_out = np.zeros(len(sets))
    for _ in range(SHUFFLES):
        folds = [random.permutation(len(total)) % FOLDS for _, total in sets]
        for fold in range(FOLDS):
            best = np.argmin(
                sum(
                    wrong[f != fold].sum(0) / total[f != fold].sum()
                    for (wrong, total), f in zip(sets, folds, strict=True)
                )
            )
            held_out += [
                wrong[f == fold, best].sum() / total.sum() for (wrong, total), f in zip(sets, folds, strict=True)
            ]
    for name, (wrong, total), loss in zip(RATED, sets, held_out / SHUFFLES, strict=True):
        print(f"{name}: cross-validated {loss:.3f}; the shipped form {wrong[:, SHIPPED].sum() / total.sum():.3f}")


if __name__ == "__main__":
    main()

"""Carries the training of finished models on with a few more pages, where the first data sets are not at hand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from peerlode_core.arrays import Array
from peerlode_extractor.pages.identification import Svm, features_of
from peerlode_extractor.pages.training import fitting
from peerlode_extractor.pages.training.examples import Example
from peerlode_extractor.pages.trees import Trees, matrix_of
from peerlode_extractor.pages.weights import Models

_ROUNDS, _PASSES = 80, 5
_MARGIN, _LONGEST_STEP = 2.0, 0.2  # in log-odds


def adapted(models: Models, own: Sequence[Example], generated: Sequence[Example]) -> Models:
    """The CRF stays. Generated pages hold the judges to what they knew, where the new pages say nothing."""
    judged, anchors = _by_family(models, own), _by_family(models, generated)
    judges = dict(models.judges)
    for family, rows in judged.items():
        judges[family] = _boosted(judges[family], rows + _as_believed(judges[family], anchors[family]))
    return Models(models.crf, judges, _nudged(models.pages, own), _nudged(models.pages_without_url, own))


def _by_family(models: Models, examples: Sequence[Example]) -> dict[str, list[fitting.Judged]]:
    found = defaultdict(list)
    for example in (example for example in examples if example.has_facts):
        for family, row in fitting.judged_of(example, fitting.tagged_by(models.crf, example)):
            found[family].append(row)
    return found


def _as_believed(judge: Trees, judged: list[fitting.Judged]) -> list[fitting.Judged]:
    """Each candidate as right and as wrong, weighted so that the judge's present answer has the least loss."""
    rows = [row for row, _, _ in judged]
    pairs = zip(rows, judge.probabilities(rows).tolist(), strict=True)
    return [both for row, right in pairs for both in ((row, True, right), (row, False, 1 - right))]


@dataclass
class _Start:
    """A finished judge, as the first guess that scikit-learn's boosting corrects."""

    judge: Trees

    def fit(self, matrix: Array, answers: Array, sample_weight: Array | None = None) -> Self:
        return self

    def predict_proba(self, matrix: Array) -> Array:
        right = self.judge.of_matrix(matrix)
        return np.column_stack([1 - right, right])


def _boosted(judge: Trees, judged: Sequence[fitting.Judged]) -> Trees:
    rows, answers, weights = fitting.unzipped(judged)
    matrix = matrix_of(rows, judge.columns)
    model = fitting.booster().set_params(n_estimators=_ROUNDS, min_samples_leaf=4, max_features=0.5, init=_Start(judge))
    roots, tested, thresholds, children, values = fitting.nodes_of(model.fit(matrix, answers, weights))
    return replace(
        judge,
        roots=np.concatenate([judge.roots, roots + len(judge.values)]),
        tested=np.concatenate([judge.tested, tested]),
        thresholds=np.concatenate([judge.thresholds, thresholds]),
        children=np.concatenate([judge.children, children + len(judge.values)]),
        values=np.concatenate([judge.values, 2 * values]),
    )


def _nudged(svm: Svm, pages: Sequence[Example]) -> Svm:
    """Passive-aggressive steps on the SVM's hinge loss, which move only the weights that it has."""
    columns = {name: column for column, name in enumerate(svm.features.tolist())}
    weights, examples = svm.weights.copy(), []
    for page in pages:
        known = {
            columns[name]: value for name, value in features_of(page.document, page.name).items() if name in columns
        }
        examples.append((list(known), np.array(list(known.values())), 1 if page.is_homepage else -1))
    for at, values, sign in examples * _PASSES:
        loss = _MARGIN - sign * (weights[at] @ values + svm.bias)
        weights[at] += sign * np.clip(loss / (values @ values + 1), 0, _LONGEST_STEP) * values
    return replace(svm, weights=weights)

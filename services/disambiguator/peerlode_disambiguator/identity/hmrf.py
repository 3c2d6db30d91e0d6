"""The hidden Markov random field of ArnetMiner's section 5, for the papers that carry one name.

With D(x, z) = 1 − xᵀAz / (|x|_A |z|_A), it minimises J = Σ_i D(x_i, y_l(i)) + Σ_{l(i)≠l(j)} W_ij D(x_i, x_j).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from peerlode_core.arrays import Array

MOST_STEPS = 8
LEARNING_RATE = 0.05  # the largest change of a word's weight in one M-step; more collapses the metric onto one word


@dataclass(frozen=True)
class Field:
    vectors: Array  # [paper, word]: counts
    weights: Array  # [paper, paper]: W, the summed weights of the relations that hold
    firm: Array  # [paper, paper]: related by more than a venue or a chain of co-authors, which would link strangers

    def part(self, papers: Array) -> "Field":
        vectors, pairs = self.vectors[papers], np.ix_(papers, papers)
        return Field(vectors[:, vectors.any(0)], self.weights[pairs], self.firm[pairs])


def cluster(field: Field, k: int | None = None, seed: int = 0) -> Array:
    """A label for each paper. Without k, clusters are split in two for as long as the BIC improves."""
    random = np.random.default_rng(seed)
    if k:
        return _fit(field, _start(field, min(k, len(field.vectors))), random)
    labels, unsplit = np.zeros(len(field.vectors), np.int64), [0]
    while unsplit:
        papers = np.flatnonzero(labels == (label := unsplit.pop()))
        if len(papers) < 2:
            continue
        part = field.part(papers)
        halves = _fit(part, _start(part, 2), random)
        if objective(part, np.zeros_like(halves)) - objective(part, halves) > np.log(len(papers)) / 4:
            labels[papers[halves > 0]] = labels.max() + 1
            unsplit += [label, int(labels.max())]
    return _fit(field, labels, random)


def objective(field: Field, labels: Array, metric: Array | None = None, centres: Array | None = None) -> float:
    metric = np.ones(field.vectors.shape[1]) if metric is None else metric
    papers = _unit(field.vectors, metric)
    centres = _centres(field.vectors, labels) if centres is None else centres
    fit = 1 - np.sum(papers * _unit(centres, metric)[labels], axis=1)
    return float(fit.sum() + np.sum(field.weights * (labels[:, None] != labels) * (1 - papers @ papers.T)) / 2)


def gradient(field: Field, labels: Array, metric: Array, centres: Array) -> Array:
    """∂J/∂a, from ∂D/∂a_m = −x_m z_m / (|x|_A |z|_A) + (s/2)(x_m²/|x|_A² + z_m²/|z|_A²), where s = 1 − D."""
    papers, own = _unit(field.vectors, metric), _unit(centres, metric)[labels]
    similarity = np.sum(papers * own, axis=1)
    total = similarity @ (papers**2 + own**2) / 2 - np.sum(papers * own, axis=0)
    parted = (field.weights * (labels[:, None] != labels)).astype(papers.dtype)
    total += (np.sum(parted * (papers @ papers.T), axis=1) @ papers**2 - np.sum(papers * (parted @ papers), axis=0)) / 2
    return np.asarray(total / metric)


def _fit(field: Field, labels: Array, random: np.random.Generator) -> Array:
    metric = np.ones(field.vectors.shape[1], field.vectors.dtype)
    for _ in range(MOST_STEPS):
        papers, centres = _unit(field.vectors, metric), _centres(field.vectors, labels)
        before = labels.copy()
        _move(labels, 1 - papers @ _unit(centres, metric).T, field.weights * (1 - papers @ papers.T), random)
        if (labels == before).all():
            break
        step = gradient(field, labels, metric, _centres(field.vectors, labels))
        metric = (metric - LEARNING_RATE * step / (np.abs(step).max(initial=0) or 1)).clip(0.01)
        metric /= metric.mean()
    return labels


def _move(labels: Array, distances: Array, ties: Array, random: np.random.Generator) -> None:
    """The E-step: in random order, each paper goes to the person that lowers J most, until none moves."""
    sizes, moved = np.bincount(labels, minlength=distances.shape[1]), True
    while moved:
        moved = False
        for paper in random.permutation(len(labels)):
            own, costs = labels[paper], distances[paper] - np.bincount(labels, ties[paper], len(sizes))
            if sizes[own] > 1 and costs[best := costs.argmin()] < costs[own] - 1e-6:
                sizes[[own, best]] += -1, 1
                labels[paper], moved = best, True


def _start(field: Field, k: int) -> Array:
    """The connected groups of related papers, merged or padded to k."""
    count, labels = connected_components(field.firm, directed=False)
    plain = np.ones(field.vectors.shape[1], field.vectors.dtype)
    if count > k:
        labels = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
        centres = _unit(_centres(field.vectors, labels), plain)
        return np.asarray(np.concatenate((np.arange(k), (centres[k:] @ centres[:k].T).argmax(1)))[labels])
    fits = np.sum(_unit(field.vectors, plain) * _unit(_centres(field.vectors, labels), plain)[labels], axis=1)
    for paper in np.argsort(fits):
        if count < k and np.count_nonzero(labels == labels[paper]) > 1:
            labels[paper], count = count, count + 1
    return np.asarray(labels)


def _centres(vectors: Array, labels: Array) -> Array:
    return np.asarray((np.arange(labels.max() + 1)[:, None] == labels).astype(vectors.dtype) @ vectors)


def _unit(vectors: Array, metric: Array) -> Array:
    """Scaled so that a plain dot product is the cosine under A."""
    scaled = vectors * np.sqrt(metric)
    return np.asarray(scaled / np.linalg.norm(scaled, axis=1, keepdims=True).clip(1e-9))

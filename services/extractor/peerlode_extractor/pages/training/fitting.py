"""Fits the CRF, the trees that judge candidates, and the page classifier."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.svm import LinearSVC
from sklearn_crfsuite import CRF

from peerlode_core.arrays import Array
from peerlode_extractor.pages import features, identification
from peerlode_extractor.pages.candidates import candidates_of, family_of
from peerlode_extractor.pages.crf import Crf
from peerlode_extractor.pages.identification import Svm
from peerlode_extractor.pages.tagging import Tagged
from peerlode_extractor.pages.tokens import TAGS
from peerlode_extractor.pages.training.alignment import right_among, tags_of
from peerlode_extractor.pages.training.examples import Example
from peerlode_extractor.pages.training.vocabulary import FEWEST_SITES, Vocabulary
from peerlode_extractor.pages.trees import DEPTH, Trees, matrix_of, squashed
from peerlode_extractor.pages.weights import FAMILIES, Models

INNER_FOLDS = 2
GENERATED_WEIGHT = 0.3  # of a generated page, against a real one
ANNOTATED_WEIGHT = 0.3  # of an ArnetMiner page, which has lost its markup and follows other conventions
NAMED_WEIGHT = 4  # of a page that comes with its person's name, as in use, against one of WebKB's many

Passage = tuple[list[list[str]], list[str]]  # its tokens' features, and their tags
Judged = tuple[dict[str, float], bool, float]  # a candidate's features, whether it is right, and its weight


def fit(examples: Sequence[Example], report: Callable[[str], object] = lambda step: None) -> Models:
    crf, judges = fit_extraction([example for example in examples if example.has_facts], report)
    report("Fitting the page classifier")
    pages = [example for example in examples if example.is_homepage is not None]
    vocabulary, rows = Vocabulary(pages), [identification.features_of(page.document, page.name) for page in pages]
    return Models(crf, judges, *(fit_svm(pages, rows, vocabulary, with_url) for with_url in (True, False)))


def fit_extraction(
    examples: Sequence[Example], report: Callable[[str], object] = lambda step: None
) -> tuple[Crf, dict[str, Trees]]:
    """The judges learn from the tags of CRFs that never saw the page's site, as will be so in use."""
    vocabulary = Vocabulary(examples)
    passages = {example: passages_of(example, vocabulary) for example in examples}
    unseen = []
    for fold in range(INNER_FOLDS):
        report(f"Fitting CRF {fold + 1} of {INNER_FOLDS + 1}")
        is_out = {example: zlib.crc32(example.site.encode()) % INNER_FOLDS == fold for example in examples}
        crf = fit_crf(passage for example in examples if not is_out[example] for passage in passages[example])
        unseen += [(example, tagged_by(crf, example)) for example in examples if is_out[example]]
    report(f"Fitting CRF {INNER_FOLDS + 1} of {INNER_FOLDS + 1}")
    crf = fit_crf(passage for example in examples for passage in passages[example])
    report("Fitting the judges of candidates")
    return crf, fit_judges(unseen)


def tagged_by(crf: Crf, example: Example) -> Tagged:
    return replace(example.tagged, marginals=crf.marginals(example.tagged.reading, example.columns))


def passages_of(example: Example, vocabulary: Vocabulary, templates: Callable[[str], bool] = bool) -> list[Passage]:
    columns = [
        [
            (value and (name not in features.WORDY or value in vocabulary) and f"{name}={value}") or ""
            for value in column
        ]
        for name, column in example.columns.items()
        if templates(name)
    ]
    tokens, tags = [list(filter(None, token)) for token in zip(*columns, strict=True)], tags_of(example)
    return [(tokens[start:end], tags[start:end]) for start, end in features.passages_of(example.tagged.reading)]


def fit_crf(passages: Iterable[Passage]) -> Crf:
    with TemporaryDirectory() as folder:
        model = CRF(
            c1=0.1,
            c2=1.0,
            max_iterations=50,
            min_freq=2,
            all_possible_transitions=True,
            model_filename=str(Path(folder, "crf")),
        )
        model.fit(*zip(*passages, strict=True))
        by_state, by_pair = model.state_features_, model.transition_features_
    rows = {name: row for row, name in enumerate(sorted({name for name, _ in by_state}))}
    states, transitions = np.zeros((len(rows), len(TAGS)), np.float32), np.zeros((len(TAGS), len(TAGS)))
    for (name, tag), weight in by_state.items():
        states[rows[name], TAGS.index(tag)] = weight
    for (tag, following), weight in by_pair.items():
        transitions[TAGS.index(tag), TAGS.index(following)] = weight
    return Crf(np.array(list(rows)), states, transitions)


def fit_judges(pages: Iterable[tuple[Example, Tagged]]) -> dict[str, Trees]:
    by_family = defaultdict(list)
    for example, tagged in pages:
        for family, judged in judged_of(example, tagged):
            by_family[family].append(judged)
    return {family: fit_trees(by_family[family]) for family in FAMILIES}


def judged_of(example: Example, tagged: Tagged) -> Iterator[tuple[str, Judged]]:
    weight = GENERATED_WEIGHT if example.is_generated else ANNOTATED_WEIGHT if example.marked else 1.0
    for prop, rivals in candidates_of(tagged).items():
        if prop not in example.unscored:
            right = right_among(rivals, prop, example.labels.get(prop, []))
            yield from ((family_of(prop), (rival.features, rival in right, weight)) for rival in rivals)


def unzipped(judged: Sequence[Judged]) -> tuple[Sequence[dict[str, float]], Sequence[bool], Sequence[float]]:
    if all(is_right for _, is_right, _ in judged):  # a classifier needs a wrong candidate too: a blank one
        judged = [*judged, ({}, False, 1.0)]
    rows, answers, weights = zip(*judged, strict=True)
    return rows, answers, weights


def booster() -> GradientBoostingClassifier:
    return GradientBoostingClassifier(
        loss="exponential",
        n_estimators=180,
        learning_rate=0.05,
        max_depth=DEPTH,
        min_samples_leaf=8,
        subsample=0.6,
        max_features=0.15,
        init="zero",
        random_state=0,
    )


def fit_trees(judged: Sequence[Judged]) -> Trees:
    rows, answers, weights = unzipped(judged)
    names = sorted(name for name, count in Counter(name for row in rows for name in row).items() if count >= 5)
    matrix = matrix_of(rows, {name: column for column, name in enumerate(names)})
    linear = LogisticRegression(C=0.5, solver="liblinear", tol=0.01).fit(squashed(matrix), answers, weights)
    return exported(booster().fit(matrix, answers, weights), linear, names)


def exported(model: GradientBoostingClassifier, linear: LogisticRegression, names: list[str]) -> Trees:
    """The mean of the two models' log-odds."""
    weights, bias = (linear.coef_[0] / 2).astype(np.float32), np.array(linear.intercept_[0] / 2)
    return Trees(np.array(names), *nodes_of(model), weights, bias)


def nodes_of(model: GradientBoostingClassifier) -> tuple[Array, Array, Array, Array, Array]:
    """As `Trees` holds them. Under the exponential loss, the leaves add up to half the log-odds."""
    trees = [estimator.tree_ for estimator in model.estimators_[:, 0]]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [
        root + np.where(tree.children_left < 0, np.arange(tree.node_count), [tree.children_left, tree.children_right]).T
        for root, tree in zip(roots, trees, strict=True)
    ]
    return (
        roots,
        np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int16),
        np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        np.concatenate(children).astype(np.int32),
        np.concatenate([tree.value.ravel() * model.learning_rate for tree in trees]).astype(np.float32),
    )


def fit_svm(pages: Sequence[Example], rows: Sequence[dict[str, float]], vocabulary: Vocabulary, with_url: bool) -> Svm:
    """Platt's scaling, fitted to cross-validated margins, turns the margin into a probability."""
    sites: dict[str, set[str]] = defaultdict(set)
    for page, row in zip(pages, rows, strict=True):
        for name in row:
            sites[name].add(page.site)
    kept = {
        name
        for name, seen in sites.items()
        for template, _, word in [name.partition("=")]
        if len(seen) >= FEWEST_SITES and (with_url or not name.startswith("url_"))
        if template not in identification.WORDY or word in vocabulary
    }
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform({name: value for name, value in row.items() if name in kept} for row in rows)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    answers, svm = [bool(page.is_homepage) for page in pages], LinearSVC(C=0.5, dual=True, tol=0.01, random_state=0)
    weights = np.array(
        [GENERATED_WEIGHT if page.is_generated else 1 if page.is_name_guessed else NAMED_WEIGHT for page in pages]
    )
    folds = GroupKFold(3).split(answers, groups=[page.site for page in pages])
    margins = cross_val_predict(
        svm, matrix, answers, cv=folds, method="decision_function", params={"sample_weight": weights}
    )
    slope = LogisticRegression(fit_intercept=False).fit(margins[:, None], answers).coef_.item()
    svm.fit(matrix, answers, weights)
    return Svm(
        np.array(vectorizer.feature_names_),
        (slope * svm.coef_[0]).astype(np.float32),
        np.array(slope * svm.intercept_[0]),
    )

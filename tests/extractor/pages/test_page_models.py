import json
import re
import shutil
from itertools import product

import numpy as np
import pytest
from nicknames import name_triplets
from scipy.special import expit, logit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from peerlode_core.errors import InvalidError
from peerlode_extractor.pages import features, identification
from peerlode_extractor.pages.crf import forward_backward
from peerlode_extractor.pages.document import document_of
from peerlode_extractor.pages.extraction import Extractor
from peerlode_extractor.pages.lexicon import WORDS
from peerlode_extractor.pages.names import Name
from peerlode_extractor.pages.page import Page
from peerlode_extractor.pages.tagging import Tagged
from peerlode_extractor.pages.tokens import ALLOWED, TAGS, Type
from peerlode_extractor.pages.training import fitting
from peerlode_extractor.pages.training.adapting import adapted
from peerlode_extractor.pages.training.examples import Example, read_folder
from peerlode_extractor.pages.training.generated import generated
from peerlode_extractor.pages.weights import SHIPPED, Models

LINE = "<img src=me.jpg>Assistant Professor since 2019, Ph.D. in Computer Science. aq@example.edu"


def names_in(models):
    parts = models.crf, models.pages, models.pages_without_url, *models.judges.values()
    return [name for part in parts for name in part.features.tolist()]


def test_the_five_types_of_token_and_the_tags_that_they_allow():
    tagged = Tagged.by_rules(document_of(Page("", LINE.encode())), Name.of("Ada Quillfeather")).by(Models.load().crf)
    assert [(token.text, token.type) for token in tagged.reading.tokens] == [
        ("me.jpg", Type.IMAGE),
        ("Assistant Professor", Type.TERM),
        ("since", Type.WORD),
        ("2019", Type.SPECIAL),
        (",", Type.PUNCTUATION),
        ("Ph.D.", Type.SPECIAL),
        ("in", Type.WORD),
        ("Computer Science", Type.TERM),
        (".", Type.PUNCTUATION),
        ("aq@example.edu", Type.SPECIAL),
    ]
    for token, marginals in zip(tagged.reading.tokens, tagged.marginals, strict=True):
        assert {tag for tag, probability in zip(TAGS, marginals, strict=True) if probability} == ALLOWED[token.type]
    assert [TAGS[tagged.marginals[at].argmax()] for at in (0, 1, 9)] == ["photo", "position", "email"]


@pytest.mark.parametrize("seed", range(5))
def test_marginals_equal_a_sum_over_every_path(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 6, 3)
    potentials, transitions = random.random((lengths.sum(), 3)), random.random((3, 3))
    expected = np.zeros_like(potentials)
    for start, length in zip(np.cumsum(lengths) - lengths, lengths, strict=True):
        at = np.arange(start, start + length)
        for path in map(np.array, product(range(3), repeat=length)):
            expected[at, path] += potentials[at, path].prod() * transitions[path[:-1], path[1:]].prod()
    assert forward_backward(potentials, transitions, lengths) == pytest.approx(
        expected / expected.sum(axis=1, keepdims=True)
    )


def test_long_sequences_do_not_underflow():
    potentials = np.tile([[1.0, 0.0], [0.0, 1.0]], (200, 1))
    assert forward_backward(potentials, np.array([[1e4, 1e-4], [1e-4, 1e4]]), np.array([400])) == pytest.approx(
        potentials
    )


def test_exported_trees_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    matrix = random.integers(0, 9, (200, 3))
    answers = matrix[:, 0] + matrix[:, 1] * matrix[:, 2] > random.normal(20, 5, 200)
    model = GradientBoostingClassifier(loss="exponential", n_estimators=10, init="zero").fit(matrix, answers)
    rows = [dict(zip("abc", row, strict=True), unknown=1) for row in matrix.tolist()]
    linear = LogisticRegression().fit(np.arcsinh(matrix), answers)
    expected = expit((logit(model.predict_proba(matrix)[:, 1]) + linear.decision_function(np.arcsinh(matrix))) / 2)
    assert fitting.exported(model, linear, list("abc")).probabilities(rows) == pytest.approx(expected, abs=1e-5)


def test_shipped_models_hold_no_names_or_contact_details():
    names = {name for triplet in name_triplets() for name in (triplet.name1, triplet.name2) if len(name) > 1}
    names = (names | {"wang", "zhang", "li", "chen", "kim", "kumar", "smith", "johnson", "garcia"}).difference(
        *WORDS.values()
    )
    held = names_in(Models.load())
    said = [
        value
        for name in held
        for template, _, value in [name.partition("=")]
        if template in {*features.WORDY, *identification.WORDY}
    ]
    assert len(said) > 1000
    assert not [value for value in said if re.search(r"\d", value) or not names.isdisjoint(value.split())]
    assert not [name for name in held if re.search(r"\d{3}|\w\w@\w\w", name)]


@pytest.mark.parametrize("is_anew", [True, False])
def test_a_users_pages_teach_the_models_and_leave_no_names_in_them(tmp_path, is_anew):
    rows = []
    for number, given in enumerate(["Ada", "Ivo", "Milo", "Bea", "Una", "Otto", "Vera", "Lena"]):
        markup = (
            f"<h1>{given} Quillfeather</h1><p>Lecturer at Tarnmouth University, with Zebulon Farrowgate. Ask "
            "quillfeather."
            f"<p>Email: office@norvane.edu<p>Phone: 541-555-0100<p>Blower: 541-555-014{number}"
        )
        (tmp_path / f"{given}.html").write_text(markup)
        facts = {"position": "Lecturer", "affiliation": ["Tarnmouth University"], "phone": f"541-555-014{number}"}
        rows.append({"file": f"{given}.html", "name": f"{given} Quillfeather", **facts})
    (tmp_path / "labels.jsonl").write_text("\r\n".join(map(json.dumps, rows[1:])), "utf-8-sig")
    own, made = read_folder(tmp_path), generated(16)
    (fitting.fit(own + made) if is_anew else adapted(Models.load(), own, made)).save(tmp_path / "models")

    page = Page("", (tmp_path / "Ada.html").read_bytes())
    assert Extractor().extract(page, "Ada Quillfeather").values["phone"].text == "541-555-0100"
    assert Extractor(tmp_path / "models").extract(page, "Ada Quillfeather").values["phone"].text == "541-555-0140"
    assert not re.search(
        "quillfeather|zebulon|farrowgate|norvane|555", " ".join(names_in(Models.load(tmp_path / "models")))
    )


def test_a_users_pages_teach_the_page_classifier():
    def stub(name):
        return Page("", f"<title>{name}</title><h1>{name}</h1><p>Professor<p>This is my home page.".encode())

    own = [
        Example(document_of(stub(name)), Name.of(name), name, is_homepage=False)
        for name in ("Ivo Brandreth", "Bea Northcott", "Una Thistlewood")
    ]
    assert Extractor().rank([stub("Ada Quillfeather")], "Ada Quillfeather")
    assert not Extractor(adapted(Models.load(), own, [])).rank([stub("Ada Quillfeather")], "Ada Quillfeather")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 2"),
        ("[]", '"file" and a "name"'),
        ('{"file": "missing.html", "name": "Ada"}', "missing.html"),
        ('{"file": "a.html", "name": "Ada", "e-mail": "a@example.edu"}', "'e-mail' is no property"),
        ('{"file": "a.html", "name": "Ada", "phone": {}}', "'phone' is a string"),
        ('{"file": "a.html", "name": "Ada", "is_homepage": "no"}', "true or false"),
    ],
)
def test_a_bad_label_is_named(tmp_path, line, cause):
    (tmp_path / "a.html").write_text("<p>Ada")
    (tmp_path / "labels.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(InvalidError, match=cause):
        read_folder(tmp_path)


@pytest.mark.parametrize("write", [json.dumps, lambda row: json.dumps([row], indent=1)], ids=["lines", "array"])
def test_labels_are_read_as_pandas_writes_them(tmp_path, write):
    (tmp_path / "a.html").write_text("<p>Ada")
    (tmp_path / "labels.jsonl").write_text(
        write({"file": "a.html", "name": "Ada", "phd_date": 2012.0, "fax": float("nan")})
    )
    assert [example.labels for example in read_folder(tmp_path)] == [{"phd_date": ["2012"]}]


def test_a_damaged_folder_of_models_is_refused(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "models")
    (folder / "crf.npz").write_bytes(b"not an archive")
    with pytest.raises(InvalidError, match=r"crf\.npz .* train-profiles"):
        Extractor(folder)

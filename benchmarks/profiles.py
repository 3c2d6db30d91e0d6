"""Profile extraction and page identification:  python -m benchmarks.profiles DATA [PART...]

DATA holds profiles/, and score.py lies beside it. Scores are cross-validated by site. The parts, with their targets:

  values    score.py's F1 on the labelled homepages: .87. Rules and dictionaries were written with two thirds of the
            sites in view, which no fold can undo, so the third that was set aside is also scored alone.
  pages     F1 of page identification, with and without the URL: .95. The names of WebKB's pages are guessed.
  spans     Span F1 on ArnetMiner's annotation, beside rules alone, a per-token SVM and the CRF without transitions.
  speed     Pages a second of processor time, images aside: 50.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import GroupKFold
from sklearn.svm import LinearSVC

from peerlode_extractor.pages import identification
from peerlode_extractor.pages.candidates import candidates_of, family_of
from peerlode_extractor.pages.extraction import Extractor, values_of
from peerlode_extractor.pages.features import CONTENT
from peerlode_extractor.pages.page import Page
from peerlode_extractor.pages.tokens import OTHER, TAGS
from peerlode_extractor.pages.training import corpus, fitting
from peerlode_extractor.pages.training.examples import Example, is_right, read_folder
from peerlode_extractor.pages.training.generated import generated
from peerlode_extractor.pages.training.vocabulary import Vocabulary


def folds(examples: Sequence[Example], count: int) -> Iterator[tuple[list[Example], list[Example]]]:
    for train, test in GroupKFold(count).split(examples, groups=[example.site for example in examples]):
        yield [examples[place] for place in train], [examples[place] for place in test]


def labels_of(data: Path) -> list[dict]:
    return list(map(json.loads, (data / "profiles/homepages/labels.jsonl").read_text("utf-8").splitlines()))


def set_aside(rows: list[dict]) -> set[str]:
    """Every third site, by size and name."""
    sizes = Counter(row["site"] for row in rows)
    return set(sorted(sizes, key=lambda site: (-sizes[site], site))[::3])


def report(data: Path, title: str, found: list[dict[str, str]]) -> None:
    rows = labels_of(data)
    aside = set_aside(rows)
    parts = {"all": rows, "set aside": [row for row in rows if row["site"] in aside]}
    with TemporaryDirectory() as folder:
        gold, output = Path(folder, "gold"), Path(folder, "output")
        output.write_text(
            "\n".join(json.dumps(values | {"file": row["file"]}) for row, values in zip(rows, found, strict=True))
        )
        for part, chosen in parts.items():
            gold.write_text("\n".join(map(json.dumps, chosen)))
            command = [sys.executable, data.parent / "score.py", "profiles", gold, output]
            print(
                f"{title}, {part} ({len(chosen)} pages):",
                subprocess.check_output(command, text=True).strip(),
                flush=True,
            )


def extracted(example: Example, crf, judges) -> dict:
    tagged = fitting.tagged_by(crf, example)
    return values_of(tagged, candidates_of(tagged), judges)


def values(data: Path, count: int) -> None:
    pages = read_folder(data / "profiles/homepages")
    others = corpus.read_tagged(data / "profiles") + [page for page in generated() if page.has_facts]
    by_rules = [
        {prop: rivals[0].text for prop, rivals in candidates_of(page.tagged).items() if rivals[0].rule > 0}
        for page in pages
    ]
    report(data, "Rules alone", by_rules)
    found = {}
    for train, test in folds(pages, count):
        models = fitting.fit_extraction(train + others)
        found |= {page: extracted(page, *models) for page in test}
    report(data, "Trained", [{prop: value.text for prop, value in found[page].items()} for page in pages])
    judged = [
        (value.confidence, is_right(prop, value.text, page.labels.get(prop, [])))
        for page in pages
        for prop, value in found[page].items()
        if prop not in page.unscored
    ]
    for low, high in (0, 0.6), (0.6, 0.9), (0.9, 1.01):
        right = [was_right for confidence, was_right in judged if low <= confidence < high]
        print(f"Confidence {low} to {min(high, 1)}: {mean(right):.2f} of {len(right)} values are right")


def pages(data: Path, count: int) -> None:
    real, made = [page for page in corpus.read_corpus(data / "profiles") if page.is_homepage is not None], generated()
    rows = {page: identification.features_of(page.document, page.name) for page in real + made}
    modern = {row["site"] for row in labels_of(data) if not row["site"].startswith("webkb")}
    aside = set_aside(labels_of(data))
    # WebKB's labelled homepages are named by file, and belong in their university's fold.
    for page in real:
        page.site = (
            page.site
            if page.site in modern
            else ".".join(page.document.url.lower().split("/")[2].split(":")[0].split(".")[-2:])
        )
    found: dict[bool, dict[Example, bool]] = {True: {}, False: {}}
    for train, test in folds(real, count):
        vocabulary = Vocabulary(train)
        svms = {
            url: fitting.fit_svm(train + made, [rows[page] for page in train + made], vocabulary, url) for url in found
        }
        for page in test:
            is_headed = page.is_name_guessed or identification.is_headed_by(page.document, page.name)
            for with_url, answers in found.items():
                answers[page] = is_headed and svms[with_url and bool(page.document.url)].probability(rows[page]) >= 0.5
    parts = {
        "all": real,
        "WebKB": [p for p in real if p.site not in modern],
        "the others": [p for p in real if p.site in modern],
        "the others, set aside": [p for p in real if p.site in aside],
    }
    for with_url, answers in found.items():
        for part, chosen in parts.items():
            truth, said = [page.is_homepage for page in chosen], [answers[page] for page in chosen]
            precision, recall, f1, _ = precision_recall_fscore_support(truth, said, average="binary")
            print(
                f"{'With' if with_url else 'Without'} the URL, {part} ({len(chosen)} pages): F1 {f1:.3f}, "
                f"precision {precision:.3f}, recall {recall:.3f}"
            )


def spans_of(example: Example, tags: Sequence[str]) -> set[tuple]:
    """A span is right if its tag and its letters and digits are exactly an annotator's."""
    reading, found = example.tagged.reading, set()
    tokens = zip(tags, reading.line_at, reading.tokens, corpus.offsets_of(example), strict=True)
    for (tag, _), run in groupby(tokens, lambda row: (row[0], row[1] * (row[0] not in ("address", "affiliation")))):
        rows = list(run)
        if tag == "photo":
            found |= {(tag, token.text) for _, _, token, _ in rows}
        elif tag != OTHER:
            found.add(exactly(example, tag, rows[0][3][0], rows[-1][3][1]))
    return found - {None}


def exactly(example: Example, tag: str, start: int, end: int) -> tuple | None:
    visible = example.document.text.replace(" ", "").replace("\n", "")
    kept = [place for place in range(start, min(end, len(visible))) if visible[place].isalnum()]
    return (tag, kept[0], kept[-1]) if kept else None


def tagged_by_rules(example: Example) -> list[str]:
    reading = example.tagged.reading
    tags = [OTHER] * len(reading.tokens)
    for prop, rivals in candidates_of(example.tagged).items():
        for rival in rivals:
            for place in range(*rival.span) if rival.span and rival.rule > 0 else ():
                is_comma = prop == "interests" and reading.codes[place] in ",;"
                tags[place] = OTHER if is_comma else prop if prop == "fax" else family_of(prop)
    return tags


def taggers(train: list[Example], test: list[Example]) -> Iterator[tuple[str, list[Sequence[str]]]]:
    vocabulary = Vocabulary(train)
    passages = [passage for page in train for passage in fitting.passages_of(page, vocabulary)]
    yield "Rules alone", list(map(tagged_by_rules, test))

    vectorizer = CountVectorizer(analyzer=list, binary=True)
    matrix = vectorizer.fit_transform(chain.from_iterable(tokens for tokens, _ in passages))
    svm = LinearSVC(C=0.1, dual=True, random_state=0).fit(matrix, [tag for _, tags in passages for tag in tags])
    tokens = ([token for tokens, _ in fitting.passages_of(page, vocabulary) for token in tokens] for page in test)
    yield "Per-token SVM", [svm.predict(vectorizer.transform(page)).tolist() if page else [] for page in tokens]

    def by(crf) -> list[Sequence[str]]:
        return [[TAGS[best] for best in fitting.tagged_by(crf, page).marginals.argmax(axis=1)] for page in test]

    crf = fitting.fit_crf(([token], [tag]) for passage in passages for token, tag in zip(*passage, strict=True))
    yield "CRF without transitions", by(replace(crf, transitions=np.zeros_like(crf.transitions)))
    yield (
        "CRF, content features only",
        by(fitting.fit_crf(p for page in train for p in fitting.passages_of(page, vocabulary, CONTENT.__contains__))),
    )
    yield "CRF", by(fitting.fit_crf(passages))


def spans(data: Path, count: int) -> None:
    tagged = corpus.read_tagged(data / "profiles")
    sets = {"tagged": tagged, "spans": corpus.read_spans(data / "profiles")}
    counts: dict[tuple[str, str], Counter] = {}
    for train, test in folds(sets["tagged"] + sets["spans"], count):  # a page that is in both has one site
        for system, answers in taggers(train, test):
            for page, tags in zip(test, answers, strict=True):
                wanted = {exactly(page, *span) for span in page.marked} - {None}
                wanted |= {("photo", src) for src in page.labels.get("photo", ())}
                found, count_of = (
                    spans_of(page, tags),
                    counts.setdefault(("tagged" if page in tagged else "spans", system), Counter()),
                )
                count_of.update(
                    (kind, span[0])
                    for kind, some in (("right", found & wanted), ("found", found), ("wanted", wanted))
                    for span in some
                )
    for (name, system), count_of in sorted(counts.items(), key=lambda item: item[0][0]):
        tags = sorted(tag for kind, tag in count_of if kind == "wanted")
        each = {tag: 2 * count_of["right", tag] / (count_of["found", tag] + count_of["wanted", tag]) for tag in tags}
        micro = (
            2
            * sum(count_of["right", tag] for tag in tags)
            / sum(count_of[kind, tag] for kind in ("found", "wanted") for tag in tags)
        )
        print(
            f"{name}, {system}: macro {mean(each.values()):.3f}, micro {micro:.3f};",
            ", ".join(f"{tag} {f1:.2f}" for tag, f1 in each.items()),
        )


def speed(data: Path, _: int) -> None:
    extractor, rows = Extractor(), labels_of(data)
    given = [
        (Page(row.get("url") or "", (data / "profiles/homepages" / row["file"]).read_bytes()), row["name"])
        for row in rows
    ]
    began = time.process_time()
    for page, name in given:
        extractor.extract(page, name)
    print(f"{len(given) / (time.process_time() - began):.0f} pages a second")


def main() -> None:
    parts = {part.__name__: part for part in (values, pages, spans, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="part")
    parser.add_argument("--folds", type=int, default=3)
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        parts[part](arguments.data, arguments.folds)


if __name__ == "__main__":
    main()

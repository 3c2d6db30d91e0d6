"""Term extraction beside pyate's C-value:  python -m benchmarks.terms DATA --peer PYTHON

Targets: a higher average precision, at ten times its speed. PYTHON is an interpreter that has pyate, setuptools<80 and
spaCy's en_core_web_sm. Each system ranks a corpus's terms of several words; the right ones are those of all its
abstracts. Both lists are spelled alike first. Times are processor time, with models loaded beforehand.
"""

import argparse
import gzip
import json
import subprocess
import time
from pathlib import Path

import numpy as np

from peerlode_wiki_mapper.terms.cvalue import CValues
from peerlode_wiki_mapper.terms.spelling import spelled
from peerlode_wiki_mapper.terms.tagging import sentences

PEER = """
import json, sys, time, pyate
texts = json.load(sys.stdin)
pyate.TermExtraction.DEFAULT_GENERAL_DOMAINS["en", 300] = []  # its package lacks the file, which C-value does not use
pyate.cvalues(["A first text loads the language model."])
began = time.process_time()
terms = list(pyate.cvalues(texts).index)
json.dump([terms, time.process_time() - began], sys.stdout)
"""


def ours(texts: list[str]) -> tuple[list[str], float]:
    sentences("A first text loads the lexicon.")
    began = time.process_time()
    tagged = [sentence for text in texts for sentence in sentences(text)]
    cvalues = CValues.of(tagged)
    values = {term.key: term.cvalue for sentence in tagged for term in cvalues.scored(sentence)}
    return sorted(values, key=values.__getitem__, reverse=True), time.process_time() - began


def pyate(python: str, texts: list[str]) -> tuple[list[str], float]:
    command = [python, "-W", "ignore", "-c", PEER]
    return json.loads(
        subprocess.run(command, input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True).stdout
    )


def keys(terms: list[str]) -> list[str]:
    found = (" ".join(" ".join(map(spelled, term.lower().split())).split()) for term in terms)
    return [key for key in dict.fromkeys(found) if " " in key]


def quality(ranked: list[str], right: set[str]) -> str:
    hits = np.array([key in right for key in keys(ranked)])
    average = (np.cumsum(hits)[hits] / (np.flatnonzero(hits) + 1)).sum() / len(right)
    return f"AP {average:.3f}, P@100 {hits[:100].mean():.2f}, recall {hits.sum() / len(right):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--abstracts", type=int, default=2000, help="of each set, at most")
    options = parser.parse_args()
    for path in sorted((options.data / "terms").iterdir()):
        with gzip.open(path) as lines:
            abstracts = list(map(json.loads, lines))[: options.abstracts]
        texts, right = [a["text"] for a in abstracts], set(keys([term for a in abstracts for term in a["terms"]]))
        (our_terms, our_time), (their_terms, their_time) = ours(texts), pyate(options.peer, texts)
        print(f"{path.name}, {len(texts):,} abstracts: {their_time / our_time:.0f} times as fast (target: 10)")
        print(f"  peerlode  {quality(our_terms, right)}, {our_time:.2f} s")
        print(f"  pyate     {quality(their_terms, right)}, {their_time:.2f} s")


if __name__ == "__main__":
    main()

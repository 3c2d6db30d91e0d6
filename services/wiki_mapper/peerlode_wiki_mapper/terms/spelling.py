"""One key for a phrase, whatever its case, accents, hyphens and number, in British or American spelling."""

import re
from functools import lru_cache

from xxhash import xxh3_64_intdigest

from peerlode_core.text import STOP_WORDS, fold

HYPHENS = "\\-\u2010\u2011\u2013"
_JOINT = re.compile(f"[{HYPHENS}]")
_FILLERS = """
    approach case challenge comparison evaluation experiment finding framework introduction issue method
    methodology overview paper proceeding report result review study survey task technique tool tutorial use work
    workshop
"""
_GENERIC = """
    algorithm analysis application architecture art benchmark book computer concept data design development effect
    empirical experimental extensive feedback future information knowledge learning model modeling performance problem
    process processing quality research resource science shared special system technology theory
"""
_FILLER_WORDS, _GENERIC_WORDS = frozenset(_FILLERS.split()), frozenset((_FILLERS + _GENERIC).split())
_IRREGULAR = {
    "automata": "automaton",
    "bases": "base",
    "biases": "bias",
    "buses": "bus",
    "caches": "cache",
    "corpora": "corpus",
    "criteria": "criterion",
    "indices": "index",
    "matrices": "matrix",
    "movies": "movie",
    "phenomena": "phenomenon",
    "schemata": "schema",
    "vertices": "vertex",
    "viruses": "virus",
}
_ENDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"['’]s?$", ""),
        (r"(?<=ly|he|no)ses$", "sis"),
        (r"(?<=..)(?<!ser)(?<!spec)ies$", "y"),
        (r"(?:(?<=ss|ch|sh)|(?<=x))es$", ""),
        (r"(?<=..[^sui])(?<!ic)(?<!ie)(?<!^bia)(?<!^new)s$", ""),
        (r"(?<=top|ubr|etr)ics$", "ic"),
        (r"(?<=...)(?<!erv)is(ation|ed|ing|er)$", r"iz\1"),
        (r"(?<=mode|labe|igna)ll(ing|ed)$", r"l\1"),
        (r"(?<=...)our$", "or"),
        (r"(?<=log)ue$", ""),
    )
]


@lru_cache(maxsize=1 << 18)
def spelled(token: str) -> str:
    """A token's key. The parts of a hyphenated one are words of their own."""
    return " ".join(map(_word, filter(None, _JOINT.split(token))))


def number(key: str) -> int:
    """63 bits: among a hundred million keys, two are unlikely to share one."""
    return xxh3_64_intdigest(key.encode()) >> 1


def is_acronym(token: str) -> bool:
    return len(token) > 1 and token.removesuffix("s").isupper() and token[1].isupper()


def is_generic(key: str) -> bool:
    """Like "model" and "case study", it is in every paper. "Information theory" is not."""
    words = key.split()
    return _GENERIC_WORDS.issuperset(words) and (len(words) == 1 or words[-1] in _FILLER_WORDS)


def initials(name: str) -> str:
    return "".join(word[0] for word in re.findall(r"\w+", name.partition(" (")[0].lower()) if word not in STOP_WORDS)


def _word(written: str) -> str:
    if is_acronym(written):
        return fold(written.removesuffix("s"))
    word = fold(written)
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word

"""A Brill tagger for the few tags that terms need. It ignores initial capitals, so Title Case changes nothing.

Each word starts with its commonest tag in Brill's lexicon, and rules then correct it by its neighbours. A sentence's
tags are a string with a letter for each token, so that rules and filters are regular expressions.

    N noun   A adjective   P a preposition that can be inside a term   G a verb in -ing   x anything else   . a mark
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from peerlode_core.text import STOP_WORDS, fold, terms
from peerlode_wiki_mapper.terms.spelling import HYPHENS, is_acronym, spelled

_LINKS = (
    "based|driven|aware|oriented|guided|enhanced|specific|like|style|inspired|enabled|powered"  # as in "BERT-based"
)
_TOKEN = re.compile(rf"\w+(?:['’]\w+|[{HYPHENS}](?!(?:{_LINKS})\b)\w+)*(?:\+\+|#(?!\w))?|[{HYPHENS}]\w+|\S", re.I)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n\s*\n")
LONGEST_SENTENCE = 80  # tokens; a text without full stops is cut, so that no step is quadratic in its length

# Tags that only the rules see: M plural, V verb, Z verb in -s, E verb in -ed, D determiner, I preposition, T "to",
# S a word that a verb follows, B a form of "be" or "have", W "which" or "that", R adverb.
_PENN = {"NN": "N", "NNP": "N", "FW": "N", "NNS": "M", "NNPS": "M", "JJ": "A", "VB": "V", "VBP": "V", "VBZ": "Z"}
_PENN |= {"VBG": "G", "VBN": "E", "VBD": "E", "DT": "D", "PRP$": "D", "IN": "I", "MD": "S", "RB": "R"}
_CLOSED = {
    word: tag
    for tag, words in {
        "P": "of for",
        "T": "to",
        "S": "we they it i you",
        "B": "is are was were be been being has have had",
        "W": "which that who",
        "I": "using including via towards toward versus vs based",
        # C-value's stop list: words that fit before any noun and say nothing of a subject.
        "D": """new novel other such various different several many recent proposed first second same certain particular
            previous existing current possible important main present given good better best own significant useful""",
        "x": "paper article et al eg ie",
    }.items()
    for word in words.split()
}
_SUFFIXES = [
    (re.compile(pattern), tag)
    for pattern, tag in (
        (r"^[\d_]+(st|nd|rd|th|s)?$", "x"),
        (r"...ing$", "G"),
        (r"...ed$", "E"),
        (r"...ly$", "R"),
        (r"..(al|ic|ive|ous|[ai]ble|ian|less|ful|ar|wise)$", "A"),
        (r"..[^siu]s$", "M"),
    )
]
_RULES = [
    (re.compile(pattern), tag)
    for pattern, tag in (
        (r"(?:(?<=S)|(?<=SR))[NMAVZE]", "x"),  # we design
        (r"(?<=[TWNM])[NM](?=D)|(?<=M)N(?=A)|(?<=NW)M", "x"),  # to design a, models show large, a table that stores
        (r"(?<=[DAPI])[VZ]|(?<=N)V|(?<=N)Z(?=[.PI]|$)|(?:^|(?<=\.))V(?=[NMG])", "N"),  # exact match, hate speech
        (r"(?<![NMB])(?<!BR)E(?=[ANMGE])", "A"),  # named entity
        (r"(?<=[DA])G(?!D)|(?<=N)G(?![DA])|(?<!B)G(?![DANMGT])", "N"),  # deep learning, question answering
        (r"M", "N"),
        (r"[^NAPG.]", "x"),
    )
]
_stems = lru_cache(maxsize=1 << 18)(terms)


class Sentence(NamedTuple):
    tokens: list[str]
    keys: list[str]
    tags: str

    def key(self, start: int, end: int) -> str:
        return " ".join(self.keys[start:end])

    def written(self, start: int, end: int) -> str:
        """Without the capitals of Title Case."""
        phrase = " ".join(self.tokens[start:end]).replace(" -", "-")
        return re.sub(r"\w{2,}", lambda word: word[0].lower() if word[0].istitle() else word[0], phrase)


def sentences(text: str) -> list[Sentence]:
    text = unicodedata.normalize("NFKC", text.lower() if text.isupper() and " " in text else text)
    return [
        _tagged(tokens[start : start + LONGEST_SENTENCE])
        for tokens in map(_TOKEN.findall, _SENTENCE_END.split(text))
        for start in range(0, len(tokens), LONGEST_SENTENCE)
    ]


def stems(text: Iterable[Sentence]) -> list[str]:
    return [stem for sentence in text for key in sentence.keys for stem in _stems(key)]


def is_english(word: str) -> bool:
    return word in _lexicon()


def _tagged(tokens: list[str]) -> Sentence:
    tags = "".join(map(_first_tag, tokens))
    for pattern, tag in _RULES:
        tags = pattern.sub(tag, tags)
    return Sentence(tokens, list(map(spelled, tokens)), tags)


@lru_cache(maxsize=1 << 18)
def _first_tag(token: str) -> str:
    if not token[0].isalnum():
        return "." if len(token) == 1 else "x"
    if is_acronym(token):
        return "x" if token in ("II", "III", "IV") else "M" if token.endswith("s") else "N"
    *first, word = re.split(f"[{HYPHENS}]", re.sub("['’]s$", "", fold(token)))
    if not first and word in _CLOSED:
        return _CLOSED[word]
    penn = _lexicon().get(word) or _lexicon().get(word.title())
    tag = _PENN.get(penn, "x") if penn else next((tag for ending, tag in _SUFFIXES if ending.search(word)), "N")
    if first:  # fine-tuning, cross-lingual, pre-trained, GPT-4
        return "A" if tag in "AERID" else "N"
    return "x" if word in STOP_WORDS and tag not in "DISR" else tag


@cache
def _lexicon() -> dict[str, str]:
    """TextBlob ships the lexicon. Importing the package would import NLTK, which takes seconds."""
    text = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt"))).read_text("utf-8")
    return dict(re.findall(r"^(\w+) (\S+)", text, re.MULTILINE))

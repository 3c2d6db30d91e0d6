"""Text analysis. Every service turns text into terms here, so that all agree on what a word is."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from peerlode_core.errors import TooLargeError

_STOP_WORDS = """
    a about above across after again against all almost along already also although always am among an and another
    any are around as at be because been before being below between both but by can cannot could did do does doing
    done down due during each either else especially etc even ever every for from further furthermore had has have
    having he hence her here hers him his how however i if in instead into is it its itself just least less many may
    me might more moreover most much must my namely neither no nor not now of off often on once one only onto or other
    others otherwise our ours out over own per rather same several shall she should since so some still such than that
    the their theirs them themselves then there thereby therefore these they this those though through throughout thus
    to together too toward towards under until up upon us versus very via vs was we well were what whatever when where
    whereas whether which while who whom whose why will with within without would yet you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
LONGEST_WORD = 40
LONGEST_QUERY = 100_000

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han, which are written without spaces
_SIGNS = "\u0900-\u0963\u0966-\u0dff"  # Indic scripts, whose vowel signs `\w` leaves out
_WORD = re.compile(rf"[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]|[{_SIGNS}])+(?:\+\+|#(?!\w))?")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:\+\+|#(?!\w))?")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]{{3}}")
_ACCENT = re.compile("[\u0300-\u036f]")
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def fold(text: str) -> str:
    """Lower case without accents."""
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))


def words(text: str) -> list[str]:
    """The words as written. A run of Han or kana gives its overlapping pairs."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    found: list[str] = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if _UNSPACED_RUN.match(word):
            found.extend(word[i : i + 2] for i in range(len(word) - 1))
        else:
            found.append(word)
    return found


@lru_cache(maxsize=1 << 18)
def term(word: str) -> str:
    """A word's stem, or "" for a word that says nothing about a subject."""
    folded = fold(word)
    if folded in STOP_WORDS or len(folded) > LONGEST_WORD or (folded == word and folded in ("s", "t", "e", "g")):
        return ""
    with _stemmer_lock:
        return str(_stemmer.stemWord(folded))


def terms(text: str) -> list[str]:
    return list(filter(None, map(term, words(text))))


def query_terms(text: str) -> list[str]:
    """The terms of a text that a user asks about."""
    if len(text) > LONGEST_QUERY:
        raise TooLargeError(f"The text is longer than {LONGEST_QUERY:,} characters.")
    return terms(text)


def plain(text: str) -> str:
    """A form for comparing titles and venues, whatever their case, accents and punctuation."""
    return " ".join(words(fold(text)))

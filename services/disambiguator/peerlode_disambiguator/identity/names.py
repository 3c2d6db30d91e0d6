"""A printed name, taken apart. A name is not a person: many people share one, and one person has many."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from anyascii import anyascii

LONGEST_NAME = 300
PARTICLES = frozenset(
    [
        "al",
        "bin",
        "ben",
        "d",
        "da",
        "das",
        "de",
        "del",
        "della",
        "den",
        "der",
        "di",
        "do",
        "dos",
        "du",
        "el",
        "ibn",
        "la",
        "le",
        "ten",
        "ter",
        "van",
        "von",
        "zu",
    ]
)
SUFFIXES = frozenset(("jr", "sr", "ii", "iii", "iv"))
_TITLES = frozenset(("dr", "prof", "professor", "mr", "mrs", "phd"))
_PLACEHOLDER = re.compile(
    r"anon(ymous)?( authors?)?|unknown( author)?|et al|(and )?others|n a|no author( name available)?"
)
_ORGANISATION = re.compile(
    r"\b(academy|agency|alliance|association|cent(er|re)|collaboration|collaborators|commission|committee|consortium"
    r"|corporation|council|department|foundation|group|inc|initiative|institute|investigators|laboratory|ltd|ministry"
    r"|network|organi[sz]ation|programme|project|society|study|task force|team|university)\b"
)
_ONSET = "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])?"
_SYLLABLE = _ONSET + "(?:[iu]ang|iong|[aeio]ng|iao|[iu]an|uai|[aeiu]n|a[io]|ei|i[aeu]|ou|u[aeio]|[aeiouv])"
_PINYIN = re.compile(rf"(?:{_SYLLABLE}){{1,2}}")
_ONE_SYLLABLE = re.compile(_SYLLABLE)
_FAMILY_FIRST_SCRIPT = re.compile("[\u3400-\u9fff\uac00-\ud7a3]+")
_ASIDE = re.compile(r"\([^()]*\)|\"[^\"]*\"|“[^“”]*”")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})

Word = tuple[str, ...]  # a word's hyphenated parts, in lower-case ASCII


class Name(NamedTuple):
    given: tuple[Word, ...]  # with any first family name: only other spellings can tell which it is
    particles: str
    family: Word
    suffix: str = ""  # "jr", or a number such as DBLP gives namesakes
    spelt_out: str = ""  # the first name with ü as ue, where that differs
    characters: str = ""  # Han or Hangul as printed: many names share one romanisation
    is_organisation: bool = False

    @property
    def first(self) -> str:
        """The first name in one piece, or its initial."""
        if not self.given:
            return ""
        return self.given[0][0] if len(self.given[0][0]) == 1 else "".join(self.given[0])

    @property
    def last(self) -> str:
        return without_umlauts("".join(self.family))

    @property
    def key(self) -> str:
        """What namesakes have in common."""
        return f"{self.first} {self.last}"


def is_pinyin(word: str) -> bool:
    return _PINYIN.fullmatch(word) is not None


@lru_cache(maxsize=1 << 17)
def without_umlauts(family: str) -> str:
    """Müller, Mueller and Muller are one family name. Xue and Xu are two."""
    return family if is_pinyin(family) else re.sub(r"(?<=[aou])e(?=[^aeiou])|(?<=a)a", "", family)


def in_reading_order(printed: str) -> str:
    """ "Smith, Jr., John" as "John Smith Jr."."""
    parts = [part.strip() for part in printed.split(",") if part.strip()]
    if len(parts) == 1 or _ORGANISATION.search(printed.lower()):
        return printed
    tails = [
        part for part in parts[1:] if part.lower().replace(".", "") in SUFFIXES | _TITLES and not _are_initials(part)
    ]
    parts = [part for part in parts if part not in tails]
    return " ".join(parts[1:] + parts[:1] + tails)


@lru_cache(maxsize=1 << 18)
def parse(printed: str) -> Name | None:
    """None for "Anonymous", "et al." and whatever else names nobody."""
    printed = unicodedata.normalize("NFKC", printed)
    plain = " ".join(re.findall("[a-z0-9]+", anyascii(printed).lower()))
    if not plain or _PLACEHOLDER.fullmatch(plain):
        return None
    if _ORGANISATION.search(plain):
        return Name((), "", (plain.removeprefix("the "),), is_organisation=True)
    if _FAMILY_FIRST_SCRIPT.fullmatch(characters := re.sub(r"[\s,]", "", printed)):
        family, *syllables = (anyascii(character).lower() for character in characters)
        return Name((("".join(syllables),),) if syllables else (), "", (family,), characters=characters)

    tokens = _tokens(in_reading_order(_ASIDE.sub(" ", printed).strip() or printed))
    suffix = ""
    if len(tokens) > 1 and (tokens[-1].isdigit() or (len(tokens) > 2 and tokens[-1].lower() in SUFFIXES)):
        suffix = tokens.pop().lower()
    if "," not in printed:
        tokens = _family_last(tokens)
    shouted = printed.isupper()
    words: list[Word] = []
    for token in tokens[:-1]:
        words += [_word(letter) for letter in token] if _are_initials(token) and not shouted else [_word(token)]
    words = list(filter(None, [*words, *map(_word, tokens[-1:])]))
    if not words:
        return Name((), "", (plain,))
    family_word, particles = words.pop(), ""
    while len(words) > 1 and "".join(words[-1]) in PARTICLES - {"d"}:
        particles = "".join(words.pop()) + particles
    if len(family_word) > 1 and family_word[0] in PARTICLES:
        particles, family_word = particles + family_word[0], family_word[1:]
    if len(words) == 2 and all(
        len(word) == 1 and len(word[0]) > 1 and _ONE_SYLLABLE.fullmatch(word[0]) for word in words
    ):
        words = [words[0] + words[1]]  # Xiao Ming is one name, like Xiao-Ming
    spelt_out = "".join(_word(tokens[0].lower().translate(_UMLAUTS))) if words else ""
    return Name(tuple(words), particles, family_word, suffix, spelt_out * (spelt_out != "".join(_word(tokens[0]))))


def parsed(printed: str) -> Name:
    """A stored name. Only an author with an id is stored under one that names nobody."""
    return parse(printed) or Name((), "", (" ".join(re.findall(r"\w+", printed.lower())) or "?",))


def _tokens(text: str) -> list[str]:
    text = re.sub(r"\.?\s?[-‐‑–]\s?", "-", text)
    tokens = [token for token in re.split(r"[\s.,~]+", text) if any(map(str.isalnum, token))]
    return [token for token in tokens if token.lower() not in _TITLES or token in ("DR", "MR")] or tokens


def _are_initials(token: str) -> bool:
    return token.isupper() and token.isalpha() and len(token) <= 3


def _family_last(tokens: list[str]) -> list[str]:
    """Turns round "Smith JA" and "SMITH John". In "Wei LI", the capitals are the family name."""
    if len(tokens) < 2:
        return tokens

    def is_short_family(token: str, other: str) -> bool:
        return len(token) > 1 and is_pinyin(token.lower()) and is_pinyin("".join(_word(other)))

    if all(map(str.isupper, tokens)):
        end = len(tokens)
        while end > 1 and len(tokens[end - 1]) == 1:
            end -= 1
        return tokens[end:] + tokens[:end]
    if tokens[0].isupper() and (len(tokens[0].replace("-", "")) > 3 or is_short_family(tokens[0], tokens[1])):
        return tokens[1:] + tokens[:1]
    end = len(tokens)
    while end > 1 and (len(tokens[end - 1]) == 1 or _are_initials(tokens[end - 1].replace("-", ""))):
        end -= 1
    if end == len(tokens) or is_short_family(tokens[-1], tokens[0]) or _are_initials(tokens[0]):
        return tokens
    return tokens[end:] + tokens[:end]


def _word(token: str) -> Word:
    parts = (re.sub("[^a-z0-9]", "", anyascii(part).lower()) for part in token.split("-"))
    return tuple(filter(None, parts))

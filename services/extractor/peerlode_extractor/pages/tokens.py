"""A line of text as the paper's five types of token, and the tags that each may take.

Each token also has a class, of one letter, so that rules are regular expressions over a page's string of classes:

    P M B  a doctor's, master's or bachelor's degree    Y year    m month    n number    z postcode    r room number
    T telephone    E e-mail    W URL    I image    J job    F f field of study    X the person's own name
    U university    Q one in another language    V institute, college or company    D department    u d in lower case
    K a known institution    L place    S street    R room or building    A acronym    C capitalised    w other word
    o of    & and    a at    i in    g from    t the    and punctuation:  , . ( ) - : ; / |
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from peerlode_core.text import STOP_WORDS, fold
from peerlode_extractor.pages import emails
from peerlode_extractor.pages.lexicon import WORDS, word_set
from peerlode_extractor.pages.names import Name


class Type(StrEnum):
    WORD = "word"
    SPECIAL = "special"
    IMAGE = "image"
    TERM = "term"
    PUNCTUATION = "punctuation"


OTHER = "other"
_TAGGED = "position affiliation address phone fax email photo interests university major date"
TAGS = OTHER, *_TAGGED.split()
_IN_WORDS = frozenset(TAGS) - {"photo"}
ALLOWED = {
    Type.WORD: _IN_WORDS,
    Type.SPECIAL: frozenset((OTHER, "position", "affiliation", "email", "address", "phone", "fax", "date")),
    Type.IMAGE: frozenset((OTHER, "photo", "email")),
    Type.TERM: _IN_WORDS - {"phone", "fax", "email", "date"},
    Type.PUNCTUATION: _IN_WORDS,
}


class Token(NamedTuple):
    text: str  # an e-mail address is spelt out
    word: str  # folded, without a last full stop
    code: str  # its class
    type: Type
    start: int  # in its line; for an image, which of the line's images it is
    end: int


_SCHOOL = r"(?i:science|arts|engineering|technology|philosophy)(?= in |\b(?! and | &| [A-Z]))"
_OF = rf"(?:['’]?s)?(?: (?:[Dd]egree )?(?:of|in) {_SCHOOL})?"
_OF_SCIENCE = r"S\.?(?:E\.?E|C\.?S|M\.?E|E|C)"
_DEGREES = {
    "P": r"(?i:ph\.? ?d|d\.? ?phil|doctor of (?:philosophy|science|engineering)|doctorate?)"
    r"|(?i:doctor(?:al|['’]s)?(?= degree| stud(?:y|ies))|dr\.?[ -]?(?:rer\.? ?nat|ing|techn|sc|eng)|dr\. phil(?=\.))"
    r"|Sc\.? ?D|D\.? ?(?:Sc|Eng)|Ed\.?D",
    "M": rf"(?i:master){_OF}|M\.? ?(?:Sc|Eng|Engg|Phil|Tech|Res|Math|Stat|Ed|Comp|A\.?Sc|sc|ENG|TECH)"
    rf"|M\.?{_OF_SCIENCE}|M\.?B\.?A|M\.?P\.?H|M(?:\. ?)?[SAE]|S\.?M|A\.M|Sc\.?M"
    r"|Dipl(?:oma?|\.?[ -]{0,2}(?:Ing|Inform|Inf|Math|Phys))|[Ll]aurea|Magister",
    "B": rf"(?i:bachelor){_OF}|B\.? ?(?:Sc|Eng|Engg|Tech|Math|Stat|Com|Arch|A\.?Sc|sc|ENG|TECH)"
    rf"|B\.?{_OF_SCIENCE}|B\.?B\.?A|B(?:\. ?)?[SAE]|S\.?B|A\.B|Sc\.?B|Licenciatura"
    r"|[Uu]ndergrad(?:uate)?(?= degree| stud(?:y|ies)| education| at | from | in )",
}
_DEGREE = "|".join(rf"(?P<{code}>(?:{form})(?!\w|-[a-z])\.?)" for code, form in _DEGREES.items())
_YEAR, _GAP = r"(?:19[3-9]|20[0-4])\d", r"[ ().\-–‐/]"
_PHONE = (
    rf"(?:\(?\+\+? ?\(?(?:\d\d ?\+)?\d(?:{_GAP}{{0,4}}\d){{7,14}}"
    rf"|(?:1{_GAP}{{1,2}})?\(?\d{{3}}{_GAP}{{1,4}}\d{{3}}{_GAP}{{1,3}}\d{{4}}"
    rf"|\((?!{_YEAR})\d{{2,5}}(?:[- ]\d{{1,4}})?\)(?:{_GAP}{{0,2}}\d){{6,11}}|0\d(?:{_GAP}{{0,3}}\d){{6,13}}"
    rf"|\d{{1,4}}(?:[-. ]\(?(?!{_YEAR}\b(?!-))\d{{1,8}}\)?){{1,5}}(?<!\))|\d{{8,13}})(?!\w)"
    r"(?:,? ?\(?(?i:ext|extension|x|#)[.:]? ?\d{1,6}(?:(?<=\d)\)(?<!\(\d\)))?)?"
)
_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(
    r"(?P<W>(?:https?://|www\.)[^\s<>\"]*[\w/])"
    rf"|(?=[PpMmBbDdSAELUu])(?:{_DEGREE})"
    rf"|(?=[\d(+'‘’])(?:(?P<Y>(?:\d\d?[./]){{0,2}}{_YEAR}(?:[./]\d\d?(?!\d)){{0,2}}(?!\w|[- ]\d{{3}}\b)"
    r"|(?<!\w)['‘’]\d\d\b)"
    rf"|(?P<z>\d{{5}}-\d{{4}}\b|\d{{5,6}}\b(?![ -]?\d{{4,}}))|(?P<T>{_PHONE}))"
    r"|(?P<L>(?:College (?:Park|Station)|University Park|Chapel Hill)\b)"
    r"|(?P<postcode>(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|[A-Z]{1,2}-\d{4,5})\b)"
    rf"|(?P<han>(?:助理|副)?教授|[博碩硕學学]士(?![生後后班])|[{_HAN}]{{2,10}}?大[學学]|[{_HAN}]{{1,40}}?(?=(?:助理|副)?教授|[博碩硕學学]士"
    rf"|[^{_HAN}]|$))"
    rf"|(?P<word>(?:[A-Za-z]\.){{2,}}|[^\W_{_HAN}]+(?:(?:['’&]|-(?!\d)|(?<=\d)[.-](?=\d))[^\W_]+)*(?:\+\+)?\.?)"
    r"|(?P<symbol>[=#*_~]{3,})|(?P<mark>\S)"
)
_HAN_CODES = {"教授": "J", "博士": "P", "碩士": "M", "硕士": "M", "學士": "B", "学士": "B", "大學": "U", "大学": "U"}
_MARKS = {"[": "(", "]": ")", "–": "-", "—": "-", "‐": "-", "~": "-", "!": ".", "?": ".", "。": ".", "@": "a"}
_MARKS |= {mark: mark for mark in ",.()-:;/&"}
_SMALL = dict.fromkeys(word_set("of for de di del della der des du da do fur degli zu"), "o")
_SMALL |= {"and": "&", "und": "&", "et": "&", "at": "a", "in": "i", "from": "g", "the": "t", "la": "t"}
_CAPITALISED = {"seat": "U", "body": "V", "unit": "D", "known": "K", "field": "F", "month": "m"}
_CAPITALISED |= {"street": "S", "room": "R", "place": "L"}
_LOWER = {"seat": "u", "unit": "d", "field": "f", "room": "R"}
_STUDENTS = "student", "candidate", "researcher", "fellow", "scholar", "research"


def tokens_of(text: str, name: Name) -> list[Token]:
    found: list[Token] = []
    start = 0
    for begins, ends, address in emails.addresses_in(text, name):
        found += _plain(text, start, begins, name)
        found.append(Token(address, "", "E", Type.SPECIAL, begins, ends))
        start = ends
    found += _plain(text, start, len(text), name)
    return _with_terms(text, found)


def _plain(text: str, start: int, end: int, name: Name) -> Iterator[Token]:
    own = name.words
    for match in _TOKEN.finditer(text, start, end):
        kind, printed, (left, right) = match.lastgroup or "", match[0], match.span()
        if kind == "word":
            word, code, has_stop = _classified(printed)
            if code in "CASRL" and word.partition("-")[0].removesuffix("'s") in own:
                code = "X"
            kept = printed[:-1] if has_stop else printed
            yield Token(kept, word, code, Type.SPECIAL if code in "nr" else Type.WORD, left, right - has_stop)
            if has_stop:
                yield Token(".", ".", ".", Type.PUNCTUATION, right - 1, right)
        elif kind == "mark":
            yield Token(printed, printed, _MARKS.get(printed, "|"), Type.PUNCTUATION, left, right)
        elif kind == "han":
            code = "X" if printed in own else _HAN_CODES.get(printed[-2:], "C")
            yield Token(printed, printed, code, Type.WORD, left, right)
        else:
            code = _special(kind, printed, text[right : right + 7])
            word = printed.lower().replace(".", "").replace("’", "'") if code in "PMBL" else ""
            yield Token(printed, word, code, Type.TERM if code == "L" else Type.SPECIAL, left, right)


def _special(kind: str, printed: str, following: str) -> str:
    if kind == "T":
        digits = sum(map(str.isdigit, printed))
        return "T" if digits > 7 or (digits == 7 and " " not in printed) else "n"
    if kind in "MB" and len(printed) == 2 and re.match(rf",? ?(?!{_YEAR}\b)\d{{3}}", following):
        return "L"  # "Boston, MA 02115"
    return {"postcode": "z", "symbol": "|"}.get(kind, kind)


@lru_cache(maxsize=1 << 16)
def _classified(printed: str) -> tuple[str, str, bool]:
    """The folded word, its class, and whether a sentence's full stop clings to it."""
    bare = printed.removesuffix(".")
    word = fold(bare).replace("’", "'")
    if word.replace(".", "") in WORDS["known"] and bare.isupper():
        return word.replace(".", ""), "K", bare != printed and "." not in bare
    is_short = word in WORDS["abbreviation"] or (len(bare) == 1 and bare.isupper()) or re.search(r"\.[a-z]$", word)
    has_stop = bare != printed and not is_short
    if any(map(str.isdigit, word)):
        code = "n" if word.isdigit() else "w" if re.fullmatch(r"\d+(?:st|nd|rd|th)(?:-\w+)?", word) else "r"
    elif len(bare) == 2 and bare.isupper() and word in WORDS["state"] and word not in WORDS["known"]:
        code = "o" if word == "de" else "L"
    elif word in _SMALL:
        code = _SMALL[word]
    elif word in WORDS["no_name"]:
        code = "w"
    elif word in WORDS["foreign_seat"]:
        code = "Q"
    elif bare.islower():
        code = next((code for name, code in _LOWER.items() if word in WORDS[name]), "w")
    elif (
        (word in STOP_WORDS or word == "i'm")
        and word not in ("may", "us")
        and bare != "IT"
        and (len(word) > 1 or printed in "IA")
    ):
        code = "w"
    elif re.search(r"(?:stra(?:ss|ß)e|str|weg|platz|gatan|laan|straat|-ro|-gu|-dong)$", word) and len(word) > 5:
        code = "S"
    else:
        other = "A" if bare.isupper() and 1 < len(word) < 8 else "C"
        code = "U" if printed == "U." else next((c for name, c in _CAPITALISED.items() if word in WORDS[name]), other)
    return word, code, has_stop


def _with_terms(text: str, tokens: list[Token]) -> list[Token]:
    """Joins the base noun phrases whose head is a job or a field of study."""
    found: list[Token] = []
    jobs, modifiers = WORDS["job"], WORDS["job_modifier"]
    for place, token in enumerate(tokens):
        if token.word in jobs and _is_job(token, found[-1:], tokens[place + 1 : place + 2]):
            token = token._replace(code="J", type=Type.TERM)
            while found and (
                modifiers.issuperset(found[-1].word.split() or "-")
                or (found[-1].code in "PMB" and token.word.startswith(_STUDENTS))
            ):
                token = _joined(text, found.pop(), token, "J")
        elif found and found[-1].code == "J" and token.word in ("emeritus", "emerita", "member"):
            token = _joined(text, found.pop(), token, "J")
        elif token.code in "Ff" and found and found[-1].code in "Ff" and len(found[-1].word) < 60:
            token = _joined(text, found[-1], token, found.pop().code)
        if token.word.endswith("technical staff") and (opening := _member_of(found)):
            token = _joined(text, found[-opening], token, "J")
            del found[-opening:]
        found.append(token)
    return found


def _member_of(before: list[Token]) -> int:
    """How many of the last tokens are "Senior Member of the", or the like."""
    said = re.search(
        r"(?:(?:senior|principal|distinguished) )?member of(?: the)?$", " ".join(t.word for t in before[-4:])
    )
    return min(len(before), said[0].count(" ") + 1) if said else 0


def _is_job(token: Token, before: list[Token], following: list[Token]) -> bool:
    if token.word == "scholar" and before and before[0].word in ("google", "semantic"):
        return False
    return token.word != "faculty" or not following or following[0].code != "o"


def _joined(text: str, left: Token, right: Token, code: str) -> Token:
    return Token(text[left.start : right.end], f"{left.word} {right.word}", code, Type.TERM, left.start, right.end)

"""Reads what a user typed: quoted phrases, misspellings and acronyms."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from peerlode_core.text import query_terms, term, terms, words
from peerlode_search.acronyms import Glossary

LONGEST_TYPED = 20  # words; a longer text was pasted, and is taken as it stands
LONGEST_NAME = 80  # characters
RARE = 3  # papers: so few may share a slip of the keyboard
LIKELIER = 200  # times as many papers must have the correction of a word that some have
LIKELIER_IN_CONTEXT = 20
DEFINED_SHARE = 0.1  # of the papers with a word define it, if it is an acronym even in lower case
Phrase = Sequence[str]  # terms, side by side
_QUOTED = re.compile('["“”„«]([^"“”„«»]+)["“”»]')


@dataclass
class Query:
    text: str  # for the encoder
    terms: list[str]
    synonyms: list[list[str]] = field(default_factory=list)  # phrases that raise a paper's score
    required: list[list[str]] = field(default_factory=list)  # phrases that a paper must have
    notes: list[str] = field(default_factory=list)

    @property
    def sought(self) -> list[str]:
        return [*self.terms, *(term for phrase in self.synonyms for term in phrase)]


class Lexicon(NamedTuple):
    counts: Callable[[Sequence[Phrase]], list[int]]  # of papers; a call may be a round trip, unless it asks nothing new
    near: Callable[[str, int], list[tuple[str, int]]]  # see `Vocabulary.near`
    is_word: Callable[[str], bool]  # in the language at large
    glossary: Callable[[], Glossary]

    def papers_with(self, *phrase: str) -> int:
        return self.counts([phrase])[0]


def may_be_name(text: str) -> bool:
    return len(text) <= LONGEST_NAME and len(text.split()) <= 5 and not _QUOTED.search(text)


def as_it_stands(text: str, lexicon: Lexicon) -> Query:
    wanted = query_terms(text)
    counts = lexicon.counts([[stem] for stem in wanted])
    return Query(text, [stem for stem, count in zip(wanted, counts, strict=True) if count])


def interpret(text: str, lexicon: Lexicon) -> Query:
    query, typed = as_it_stands(text, lexicon), words(text)
    if len(typed) > LONGEST_TYPED:
        return query
    quoted = _QUOTED.findall(text)
    query.required = [phrase for phrase in map(terms, quoted) if phrase]
    kept = {word for phrase in quoted for word in words(phrase)}
    corrected = {
        word: found
        for place, word in enumerate(typed)
        if word not in kept and (found := _correction(place, typed, lexicon))
    }
    typed = [corrected.get(word, word) for word in typed]
    query.text, query.terms = " ".join(typed), [stem for stem in map(term, typed) if stem and lexicon.papers_with(stem)]
    query.notes += [f"Searched for {right!r} in place of {wrong!r}." for wrong, right in corrected.items()]
    for word in dict.fromkeys(typed):
        if word not in kept and (long := _long_form(word, typed, lexicon)):
            query.text += f" ({long})"
            query.synonyms.append(terms(long))
            query.notes.append(f"Also searched for {long!r}.")
    shorts = dict.fromkeys(lexicon.glossary().short_forms(query.terms))
    query.synonyms += [[term(short)] for short in shorts if _is_only_acronym(short, lexicon)]
    unknown = [word for word in dict.fromkeys(typed) if term(word) and not lexicon.papers_with(term(word))]
    if unknown:
        query.notes.append(f"No paper has the word{'s' * (len(unknown) > 1)} {', '.join(map(repr, unknown))}.")
    return query


def _correction(place: int, typed: Sequence[str], lexicon: Lexicon) -> str | None:
    """A near word that far more papers have, alone or beside the query's other words."""
    word, stem = typed[place], term(typed[place])
    # Capitals inside a word mark a name, such as a system's.
    if len(word) < 5 or not word.isalpha() or not word[1:].islower() or not stem or lexicon.is_word(word):
        return None
    papers, before, after = (
        lexicon.papers_with(stem),
        terms(" ".join(typed[:place])),
        terms(" ".join(typed[place + 1 :])),
    )

    def phrases(middle: str) -> list[Phrase]:
        pairs = [*before[-1:], middle], [middle, *after[:1]]
        return [[middle], *(pair for pair in pairs if len(pair) == 2)]

    def in_context(middle: str) -> int:
        return max(lexicon.counts(phrases(middle))[1:], default=0)

    ranked, others = [], lexicon.near(word, 2 if len(word) >= 9 and not papers else 1)
    lexicon.counts([phrase for other, _ in others for middle in (stem, term(other)) for phrase in phrases(middle)])
    for other, edits in others:
        fits, count = in_context(term(other)), lexicon.papers_with(term(other))
        if (papers <= RARE and count > LIKELIER * papers) or fits > LIKELIER_IN_CONTEXT * (in_context(stem) + 1):
            ranked.append((edits, -fits, -count, other))
    return min(ranked)[-1] if ranked else None


def _long_form(word: str, typed: Sequence[str], lexicon: Lexicon) -> str | None:
    """Of an acronym's senses, the commonest that shares a word with the query, else the commonest."""
    written = word.removesuffix("s") if word[:-1].isupper() else word
    short, glossary = written.lower(), lexicon.glossary()
    senses = glossary.senses(short)
    if not senses or not (written.isupper() or _is_only_acronym(short, lexicon)):
        return None
    context = set(map(term, typed)) - {term(word)}
    long = next((long for long, _ in senses if context.intersection(terms(long))), senses[0][0])
    return None if context.issuperset(terms(long)) else long


def _is_only_acronym(short: str, lexicon: Lexicon) -> bool:
    """As "NMT" is, and "MAP" is not."""
    defining = sum(papers for _, papers in lexicon.glossary().senses(short))
    return bool(term(short)) and defining >= DEFINED_SHARE * lexicon.papers_with(term(short))

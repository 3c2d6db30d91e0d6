"""Reads what a user typed: quoted phrases, misspellings and acronyms."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from peerlode_core.text import fold, query_terms, term, terms, words
from peerlode_search.acronyms import Glossary

LONGEST_TYPED = 20  # words; a longer text was pasted, and is taken as it stands
LONGEST_NAME = 80  # characters
RARE = 3  # papers: so few may share a slip of the keyboard
LIKELIER = 200  # times as many papers must have the correction of a word that some have
DEFINED_SHARE = 0.1  # of the papers with a word define it, if it is an acronym even in lower case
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
    papers_with: Callable[[str], int]  # a term
    spellings: Callable[[], Sequence[str]]  # the network's common words
    is_word: Callable[[str], bool]  # in the language at large
    glossary: Callable[[], Glossary]


def may_be_name(text: str) -> bool:
    return len(text) <= LONGEST_NAME and len(text.split()) <= 5 and not _QUOTED.search(text)


def as_it_stands(text: str, lexicon: Lexicon) -> Query:
    wanted = query_terms(text)
    known = {stem for stem in set(wanted) if lexicon.papers_with(stem)}
    return Query(text, [stem for stem in wanted if stem in known])


def interpret(text: str, lexicon: Lexicon) -> Query:
    query, typed = as_it_stands(text, lexicon), words(text)
    if len(typed) > LONGEST_TYPED:
        return query
    quoted = _QUOTED.findall(text)
    query.required = [phrase for phrase in map(terms, quoted) if phrase]
    kept = {word for phrase in quoted for word in words(phrase)}
    corrected = {word: found for word in typed if word not in kept and (found := _correction(word, lexicon))}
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


def _correction(word: str, lexicon: Lexicon) -> str | None:
    """Capitals inside a word mark a name, such as a system's."""
    if len(word) < 5 or not word.isalpha() or not word[1:].islower() or not term(word):
        return None
    if (papers := lexicon.papers_with(term(word))) > RARE or lexicon.is_word(word):
        return None
    most_edits = 2 if len(word) >= 9 and not papers else 1
    near = process.extract(
        fold(word), lexicon.spellings(), scorer=OSA.distance, processor=str.lower, score_cutoff=most_edits, limit=None
    )
    ranked = sorted((edits, -lexicon.papers_with(term(other)), other) for other, edits, _ in near)
    return next((other for _, count, other in ranked if -count > LIKELIER * papers), None)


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

"""The concepts of a text or of a person: phrases that share a page, or a spelling, taken together and weighed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from peerlode_core.text import terms
from peerlode_wiki_mapper.efs.index import ExpertiseIndex, word_number
from peerlode_wiki_mapper.efs.reading import Phrase, Reading

PAGE, TERM, NOUN = 1.0, 0.6, 0.2  # what a use weighs
FIRST_SENTENCE = 2.0  # it is the title


@dataclass
class Concept:
    key: str
    node: int | None
    weight: float = 0
    spellings: Counter[str] = field(default_factory=Counter)

    @property
    def terms(self) -> list[str]:
        return [written for written, _ in self.spellings.most_common()]


def concepts_of(texts: Iterable[Sequence[Phrase]], index: ExpertiseIndex) -> list[Concept]:
    """Heaviest first; the weights add up to 1. A concept weighs more for words that its texts use often."""
    found: dict[int | str, Concept] = {}
    stems = Counter[str]()
    for phrase in (phrase for phrases in texts for phrase in phrases):
        concept = found.setdefault(phrase.key if phrase.node is None else phrase.node, Concept(phrase.key, phrase.node))
        kind = PAGE if phrase.node is not None else TERM if " " in phrase.key else NOUN
        concept.weight += kind * (FIRST_SENTENCE if phrase.sentence == 0 else 1)
        concept.spellings[phrase.written] += 1
        stems.update(terms(phrase.key))
    rarities = dict(zip(stems, index.rarity(index.words.sizes(list(map(word_number, stems)))).tolist(), strict=True))
    for concept in found.values():
        concept.weight *= max((rarities[stem] * stems[stem] for stem in terms(concept.key)), default=1) ** 0.5
    total = sum(concept.weight for concept in found.values())
    for concept in found.values():
        concept.weight /= total
    return sorted(found.values(), key=lambda concept: -concept.weight)


def reading_of(concepts: Sequence[Concept]) -> Reading:
    """The concepts as a query."""
    keys = [concept.key for concept in concepts for _ in range(concept.spellings.total())]
    pages = [(concept.node, concept.key) for concept in concepts if concept.node is not None]
    return Reading(terms(" ".join(keys)), [key for key in keys if " " in key], pages)

"""The words that a model may hold. Names and contact details are not among them."""

import re
from collections import Counter
from collections.abc import Iterable

from nicknames import name_triplets

from peerlode_extractor.pages.lexicon import WORDS
from peerlode_extractor.pages.training.examples import Example

FEWEST_SITES = 3
_WORD = re.compile(r"(?<![^\s(])[A-Za-z]{1,20}(?=[,.:;)]?(?:\s|$))")
_DEGREES = {"phd", "dphil", "ms", "msc", "meng", "mphil", "bs", "bsc", "ba", "beng", "btech", "mtech", "cv"}


class Vocabulary:
    """Our own dictionaries, and the words that several sites write in lower case and that are nobody's name."""

    def __init__(self, examples: Iterable[Example]) -> None:
        names = {name for triplet in name_triplets() for name in (triplet.name1, triplet.name2)}
        by_site: dict[str, set[str]] = {}
        counts: Counter[str] = Counter()
        for example in examples:
            if not example.is_generated:
                words = _WORD.findall(example.document.text[:50_000])
                counts.update(words)
                by_site.setdefault(example.site, set()).update(filter(str.islower, words))
                names |= example.name.words if example.has_facts else set()
        sites = Counter(word for words in by_site.values() for word in words)
        common = {w for w, count in sites.items() if count >= FEWEST_SITES and 10 * counts[w] > counts[w.title()]}
        self._words = (common - names).union(_DEGREES, *WORDS.values())

    def __contains__(self, value: str) -> bool:
        """A token's class, such as "T" for any telephone number, stands for itself, as does a punctuation mark."""
        return (
            value == "NAME"
            or (len(value) == 1 and value.isascii() and not value.isdigit())
            or self._words.issuperset(value.split(" "))
        )

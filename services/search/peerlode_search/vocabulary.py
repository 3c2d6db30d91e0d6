"""The network's common words, as the topic model spells them: to complete a word, and to mend one."""

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from peerlode_core.text import fold, terms, words
from peerlode_core.topics import TopicModel

SHORTEST = 2  # letters
_CONSIDERED = 50


class Vocabulary:
    def __init__(self, model: TopicModel) -> None:
        self.model = model
        folded = [fold(spelling) for spelling in model.spellings]
        self._order = np.array(sorted(range(len(folded)), key=folded.__getitem__), np.int64)
        self._sorted = sorted(folded)
        self._uses = np.diff(np.concatenate([[0], np.cumsum(model.words.counts, dtype=float)])[model.words.starts])

    def near(self, word: str, most_edits: int) -> list[tuple[str, int]]:
        """Other words, each with the edits that make it. None if the word itself is a common one."""
        folded = fold(word)
        if self._sorted[(place := bisect_left(self._sorted, folded)) : place + 1] == [folded]:
            return []
        others = self._sorted
        if most_edits == 1 and len(folded) > 4:  # one end or the other is intact
            others = list({*self._by_end.get((folded[:2], ""), ()), *self._by_end.get(("", folded[-2:]), ())})
        found = process.extract(folded, others, scorer=OSA.distance, score_cutoff=most_edits, limit=None)
        return [(self.model.spellings[self._order[bisect_left(self._sorted, other)]], int(n)) for other, n, _ in found]

    @cached_property
    def _by_end(self) -> dict[tuple[str, str], list[str]]:
        found = defaultdict(list)
        for word in self._sorted:
            found[word[:2], ""].append(word)
            found["", word[-2:]].append(word)
        return found

    def complete(self, text: str, limit: int) -> list[str]:
        """The likeliest words first, given the topics of the words before."""
        last = "".join(words(text)[-1:])
        if len(last) < SHORTEST or not text.endswith(last):
            return []
        before, start, model = text.removesuffix(last), fold(last), self.model
        found = self._order[bisect_left(self._sorted, start) : bisect_left(self._sorted, f"{start}\U0010ffff")]
        found = found[np.argsort(-self._uses[found], kind="stable")[:_CONSIDERED]]
        if len(lifts := model.lifts(terms(before)[-3:])):
            context = np.exp(np.log(lifts).sum(0))
            found = found[np.argsort(-model.words.rows(found, model.topics) @ context, kind="stable")]
        return [before + model.spellings[word] for word in found[:limit]]

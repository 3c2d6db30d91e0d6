"""Shows words as people write them, and names each topic by the title phrases that are most its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peerlode_core.arrays import Array

CANDIDATE_WORDS = 25


@dataclass(frozen=True)
class Wording:
    """Everything by spelling: "Parsing", "parsing" and "parses" are three spellings of one word."""

    written: Sequence[str]
    word_of: Array  # -1 if it is no word of the model
    uses: Array
    title_uses: Array

    @cached_property
    def usual(self) -> dict[int, str]:
        """The spellings of the model's words in their usual case. In a title, only inner capitals count."""
        kept = np.flatnonzero(self.word_of >= 0)
        written, title_uses = [self.written[spelling] for spelling in kept.tolist()], self.title_uses[kept]
        in_titles = (w.lower() if w.istitle() or (w.isupper() and len(w) > 5) else w for w in written)
        forms, form_of = numbered([*written, *in_titles])
        votes = np.bincount(form_of, np.concatenate((self.uses[kept] - title_uses, title_uses / 100)))
        _, caseless = numbered([form.lower() for form in forms])
        winners = _winners(caseless, votes)[caseless[form_of[: len(kept)]]]
        return {spelling: forms[form] for spelling, form in zip(kept.tolist(), winners.tolist(), strict=True)}

    def commonest(self) -> list[str]:
        """Each word's commonest form."""
        kept, (forms, form_of) = self.word_of >= 0, numbered(list(self.usual.values()))
        votes = np.bincount(form_of, self.uses[kept])[form_of]
        return [forms[form] for form in form_of[_winners(self.word_of[kept], votes)].tolist()]


def numbered(texts: Sequence[str]) -> tuple[list[str], Array]:
    """The distinct texts, and each text's place among them."""
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))


def _winners(groups: Array, votes: Array) -> Array:
    """For each group, numbered from 0, the place of its member with most votes."""
    order = np.lexsort((-votes, groups))
    return np.asarray(order[np.unique(groups[order], return_index=True)[1]])


def label_topics(word_topic: Array, pairs: Array, pair_topics: Array, wording: Wording, shown: list[str]) -> list[str]:
    """`pairs` are two spellings each, from titles of papers that are mainly about `pair_topics`."""
    totals, labels = word_topic.sum(1).clip(1), []
    order = np.argsort(pair_topics, kind="stable")
    bounds = np.searchsorted(pair_topics[order], np.arange(word_topic.shape[1] + 1))
    for topic in range(word_topic.shape[1]):
        counts = word_topic[:, topic]
        strength = counts * np.sqrt(counts / totals)  # frequent in the topic, and not everywhere
        best = [word for word in np.argsort(-strength, kind="stable")[:CANDIDATE_WORDS].tolist() if counts[word]]
        own = pairs[order[bounds[topic] : bounds[topic + 1]]]
        own = own[np.isin(wording.word_of[own], best).all(1)]
        phrases: dict[tuple[int, int], Counter[str]] = {}
        for first, second in own.tolist():
            key = int(wording.word_of[first]), int(wording.word_of[second])
            phrases.setdefault(key, Counter())[f"{wording.usual[first]} {wording.usual[second]}"] += 1
        ranked = sorted(phrases, key=lambda key: -phrases[key].total() * np.sqrt(strength[list(key)].sum()))
        parts, used = list[str](), set[int]()
        for key in ranked[:4]:
            if (
                len(parts) < 2
                and used.isdisjoint(key)
                and phrases[key].total() > max(1, phrases[ranked[0]].total() / 5)
            ):
                parts.append(phrases[key].most_common(1)[0][0])
                used.update(key)
        parts += [shown[word] for word in best if word not in used][: 3 - len(parts)]
        labels.append(", ".join(parts) or f"topic {topic}")
    return labels

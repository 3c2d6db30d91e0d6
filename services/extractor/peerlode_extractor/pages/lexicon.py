"""The dictionaries of lexicon.txt, by name."""

import re
from importlib.resources import files


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_, *_parts = re.split(r"\[(\w+)\]", re.sub("#.*", "", files(__package__).joinpath("lexicon.txt").read_text("utf-8")))
WORDS = {name: word_set(words) for name, words in zip(_parts[::2], _parts[1::2], strict=True)}

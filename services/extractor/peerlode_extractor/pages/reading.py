"""A document's tokens in one row, each with its line, its sentence and its cue to whose it is and when."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from peerlode_extractor.pages.document import Document, Line
from peerlode_extractor.pages.lexicon import WORDS
from peerlode_extractor.pages.names import Name
from peerlode_extractor.pages.pictures import Image
from peerlode_extractor.pages.sections import sections_of, worth_reading
from peerlode_extractor.pages.tokens import Token, Type, tokens_of

MOST_TOKENS = 6000
MOST_CHARACTERS = 60_000
MOST_IMAGES = 30
LONGEST_LINE = 20_000  # characters; the rest is not read
_CUES = {
    word: cue
    for cue in ("present", "past", "arrival", "future", "earned", "others", "honour", "seeking")
    for word in WORDS[cue]
}
_SENTENCE_STARTS = {"I", "He", "She", "His", "Her", "My", "Before", "Prior", "After", "Previously", "Since", "During"}


class Span(NamedTuple):
    start: int
    end: int


class Reading:
    def __init__(self, document: Document, name: Name) -> None:
        self.document, self.name = document, name
        self.sections = sections_of(document.lines, name)
        self.tokens: list[Token] = []
        self.line_at: list[int] = []  # each token's line
        self.lines: dict[int, Span] = {}  # the text tokens of each line that is read
        self.images: dict[int, Image] = {}  # by token
        self._read(set(worth_reading(document.lines, self.sections)))
        self.codes = "".join(token.code for token in self.tokens)
        self.sentences = [sentence for line in self.lines.values() for sentence in self._sentences(line)]
        self._starts = [sentence.start for sentence in self.sentences]

    def line(self, place: int) -> Line:
        return self.document.lines[self.line_at[place]]

    def section(self, place: int) -> str:
        return self.sections[self.line_at[place]]

    def sentence(self, place: int) -> Span:
        return self.sentences[max(0, bisect_right(self._starts, place) - 1)]

    def is_about_another(self, place: int) -> bool:
        """Whether the sentence so far is about someone else: "Milo Farrowgate, now", "Milo Farrowgate received"."""
        start = self.sentence(place).start
        codes, words = self.codes[start:place], self.words(start, place)
        if "X" in codes or not {"i", "i'm", "my", "me"}.isdisjoint(words):
            return False
        named = re.search(r"(?<![CAFLKUVDoaig])C{2,3}(?=[,(]?w)", codes)
        verb = words[named.end() : named.end() + 2] if named else []
        is_told = any(word in WORDS["earned"] or word in ("now", "who", "joins", "joined") for word in verb)
        return is_told or (self.section(place) == "people" and bool(re.match(r"[-|n.]{0,2}C{2,3}(?![UVDF])", codes)))

    def words(self, start: int, end: int) -> list[str]:
        return [token.word for token in self.tokens[max(0, start) : end]]

    def code(self, place: int, beside: int) -> str:
        """The class of a token, or "$" if it is not on the line of the token `beside`."""
        is_there = 0 <= place < len(self.codes) and self.line_at[place] == self.line_at[beside]
        return self.codes[place] if is_there else "$"

    def text(self, span: Span) -> str:
        """As printed, with commas for line breaks."""
        pieces = []
        for number in range(self.line_at[span.start], self.line_at[span.end - 1] + 1):
            line = self.lines.get(number, Span(0, 0))
            start, end = max(line.start, span.start), min(line.end, span.end)
            if start < end:
                text = self.document.lines[number].text[self.tokens[start].start : self.tokens[end - 1].end]
                pieces.append(text.strip(" ,;"))
        return ", ".join(filter(None, pieces))

    @cached_property
    def cues(self) -> list[str]:
        found = [""] * len(self.tokens)
        for start, end in self.sentences:
            cue = ""
            for place in range(start, end):
                found[place] = cue
                cue = _CUES.get(self.tokens[place].word, cue)
        return found

    @cached_property
    def name_lines(self) -> list[int]:
        """The short lines that name the person, which head their details."""
        lines = self.document.lines
        return [
            number
            for number, (start, end) in self.lines.items()
            if "X" in self.codes[start : start + 5]
            and end - start < 14
            and self.name.named_in(lines[number].text) > 0.7
        ]

    def after_name(self, line: int) -> int:
        """How many lines ago the person was named; 50 at most."""
        before = bisect_right(self.name_lines, line)
        return min(50, line - self.name_lines[before - 1]) if before else 50

    def _read(self, kept: set[int]) -> None:
        characters = 0
        for number, line in enumerate(self.document.lines):
            for place, image in enumerate(line.images):
                is_tiny = 0 < max(image.width, image.height) < 40
                count = len(self.images)
                has_room = count < MOST_IMAGES or (count < 2 * MOST_IMAGES and self.name.named_in(image.alt) > 0.7)
                if has_room and not is_tiny:
                    self.images[len(self.tokens)] = image
                    self.tokens.append(Token(image.src, "", "I", Type.IMAGE, place, place))
            if number in kept and (tokens := tokens_of(line.text[:LONGEST_LINE], self.name)):
                self.lines[number] = Span(len(self.tokens), len(self.tokens) + len(tokens))
                self.tokens += tokens
                characters += tokens[-1].end
            self.line_at += [number] * (len(self.tokens) - len(self.line_at))
            if len(self.tokens) > MOST_TOKENS or characters > MOST_CHARACTERS:
                break

    def _sentences(self, line: Span) -> list[Span]:
        starts = [line.start]
        for place in range(line.start + 1, line.end):
            before, token = self.tokens[place - 1], self.tokens[place]
            is_stop = (
                before.code == "." and not token.text[0].islower() and token.code not in ",)" and place - starts[-1] > 3
            )
            if is_stop or (before.text[-1] == "." and token.text in _SENTENCE_STARTS) or place - starts[-1] > 120:
                starts.append(place)
        return list(map(Span, starts, [*starts[1:], line.end]))

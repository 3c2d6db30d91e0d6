"""A place in a stream of JSON, which holds little more than the value that it is at."""

import json
import re
from collections.abc import Iterator
from typing import Any

from peerlode_core.errors import InvalidError
from peerlode_extractor.entries import LONGEST_RECORD, TOO_LONG, BadRecordError

_BETWEEN = re.compile(r"[\s,\ufeff]*")
_OBJECT = re.compile(r'\{\s*"')
_MOST_REPARSED = 100_000_000  # characters, beyond the text's own length
_decode = json.JSONDecoder(strict=False).raw_decode


class Cursor:
    def __init__(self, blocks: Iterator[str]) -> None:
        self._blocks = filter(None, blocks)
        self._text, self._at, self._wasted, self._last = "", 0, 0, ""
        self._ran_out = False
        self._damage: InvalidError | None = None
        self.line, self.consumed = 1, 0
        self.lost = False  # the search for a record reached the end

    @property
    def was_cut_off(self) -> bool:
        return self._ran_out or self._last not in "]}"

    def peek(self) -> str:
        """The next character that is no space or comma, or "" at the end."""
        while True:
            self._move(_BETWEEN.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._extend():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> None:
        if self.peek() != mark:
            self._ran_out = not self.peek()
            raise BadRecordError(f"not JSON: {mark} was expected")
        self._move(self._at + 1)

    def value(self) -> Any:
        self.peek()
        value, end = self._parse()
        self._move(end)
        return value

    def find_titled_object(self) -> bool:
        """The way on from a broken record: what is inside a record has no title."""
        ran_out = self._ran_out
        self._move(min(self._at + 1, len(self._text)))
        while True:
            if not (found := _OBJECT.search(self._text, self._at)):
                self._move(max(self._at, len(self._text) - 1000))
                if self._extend():
                    continue
                self._move(len(self._text))
                self.lost, self._ran_out = True, ran_out
                return False
            self._move(found.start())
            try:
                value, end = self._parse()
            except BadRecordError:
                value, end = (), self._at + 1
            if "title" in value or "Title" in value:
                return True
            self._move(end)

    def _parse(self) -> tuple[Any, int]:
        while True:
            self._ran_out = False
            try:
                value, end = _decode(self._text, self._at)
                if end < len(self._text) or not isinstance(value, int | float) or not self._extend():
                    return value, end
                continue
            except json.JSONDecodeError as error:
                cause, reached = f"not JSON: {error.msg.removesuffix(' at').lower()}", error.pos
                self._ran_out = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 6
            except (RecursionError, ValueError):
                cause, reached = "it is nested too deeply, or a number is too long", len(self._text)
            if self._ran_out and len(self._text) - self._at > LONGEST_RECORD:
                cause, reached, self._ran_out = TOO_LONG, len(self._text), False
            elif self._ran_out and self._extend():
                continue
            self._wasted += max(reached, 100)
            if self._wasted > _MOST_REPARSED + 100 * self.consumed:
                raise InvalidError(f"From line {self.line:,} on, it is too broken to read.")
            raise BadRecordError(cause)

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self.consumed += to - self._at
        self._at = to

    def _extend(self) -> bool:
        """Doubles what is held. Damage to the stream is raised only once what came before it has been used."""
        if self._damage:
            raise self._damage
        wanted, added = len(self._text) - self._at, list[str]()
        try:
            for block in self._blocks:
                added.append(block)
                if (wanted := wanted - len(block)) < 0:
                    break
        except InvalidError as damage:
            self._damage = damage
        if added:
            self._text, self._at = "".join([self._text[self._at :], *added]), 0
            self._last = self._text.rstrip()[-1:] or self._last
        return bool(added or self._damage)

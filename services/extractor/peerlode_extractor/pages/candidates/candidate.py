"""A candidate value, and the features that say where it stands."""

from dataclasses import dataclass

from peerlode_extractor.pages.reading import Reading, Span

LONGEST_EVIDENCE = 300


@dataclass(eq=False)
class Candidate:
    prop: str
    text: str
    rule: float  # the hand-written rules' score: they would accept the best one that is above 0
    features: dict[str, float]
    span: Span | None = None  # None for a value from a link or from metadata
    line: int = -1
    evidence: str = ""  # where there is no span
    shown: Span | None = None  # the tokens to quote, if they are more than the span

    def quoted(self, reading: Reading) -> str:
        if not self.span or self.evidence:
            return self.evidence[:LONGEST_EVIDENCE]
        shown = self.shown or self.span
        first, last = reading.sentence(shown.start), reading.sentence(shown.end - 1)
        text = reading.text(Span(first.start, last.end))
        start = max(0, min(len(text) - LONGEST_EVIDENCE, text.find(reading.text(self.span)) - LONGEST_EVIDENCE // 3))
        return text[start : start + LONGEST_EVIDENCE]


def declared(prop: str, text: str) -> Candidate:
    return Candidate(prop, text, 1.5, {"declared": 1}, evidence=f"JSON-LD: {text}")


def place_of_line(reading: Reading, number: int) -> dict[str, float]:
    lines = reading.document.lines
    if not lines:
        return {}
    number = min(number, len(lines) - 1)
    line = lines[number]
    return dict.fromkeys((f"hint={hint}" for hint in line.hints), 1.0) | {
        f"section={reading.sections[number]}": 1,
        "line": number,
        "depth": number / len(lines),
        "after_name": reading.after_name(number),
        "heading": line.heading > 0,
        "bold": line.bold,
        "linked": line.linked,
        "line_length": len(line.text),
    }


def place_of(reading: Reading, span: Span) -> dict[str, float]:
    start, end = span
    sentence = reading.sentence(start)
    return place_of_line(reading, reading.line_at[start]) | {
        f"cue={reading.cues[start]}": 1,
        f"before={reading.code(start - 1, start)}": 1,
        f"after={reading.code(end, end - 1)}": 1,
        "tokens": end - start,
        "latin": max(reading.tokens[start].text + reading.tokens[end - 1].text) < "\u2e80",
        "from_start": start - sentence.start,
        "to_end": sentence.end - end,
    }

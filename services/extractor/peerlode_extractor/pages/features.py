"""The CRF's features (the paper's Table 1, and what the layout adds): for each template, a value for each token."""

import re
from bisect import bisect
from functools import lru_cache

from peerlode_extractor.pages.lexicon import WORDS
from peerlode_extractor.pages.mentions import Mention
from peerlode_extractor.pages.names import Name, letters_of
from peerlode_extractor.pages.pictures import Image
from peerlode_extractor.pages.reading import Reading, Span

Columns = dict[str, list[str]]  # "" where a token has no value

# These templates hold a page's own words. Training keeps only those that are common nouns, verbs and the like.
WORDY = frozenset(("word", "word-1", "word-2", "word+1", "word+2", "head", "lead", "file", "alt"))
CONTENT = (WORDY - {"head"}) | {"shape", "type", "size", "ratio", "format", "colours", "bits", "face"}
_LABELS = {
    word: name
    for name in ("staff", "phone_label", "mobile_label", "fax_label", "address_label", "email_label")
    for word in WORDS[name]
}
_LABELS |= dict.fromkeys(("interests", "interest", "interested", "areas", "focuses", "focus", "focusing"), "interests")
_HINT_ORDER = "fax phone email address position affiliation interests education contact profile people news menu"
_RUN_TOGETHER = re.compile(
    r"(?P<ornament>logo|banner|button|^icon|space)|(?P<portrait>portrait|profil|headshot|avatar|propic)"
)
_SEQUENCE = 50  # tokens; a passage ends at the first end of a sentence after so many


def columns_of(reading: Reading, mentions: list[Mention]) -> Columns:
    tokens, codes = reading.tokens, list(reading.codes)
    words = [code if code in "XYnzrTEWI" else token.word for token, code in zip(tokens, codes, strict=True)]
    kinds = [""] * len(tokens)
    for mention in sorted(mentions, key=lambda mention: mention.kind != "subject"):
        start, end = mention.span
        if mention.kind != "name" or not kinds[start]:
            kinds[start:end] = [mention.kind] * (end - start)
    columns = {
        "word": words,
        "type": [str(token.type) for token in tokens],
        "shape": [_shape(token.text) if token.code != "I" else "" for token in tokens],
        "head": [token.word.rpartition(" ")[2] if token.type == "term" else "" for token in tokens],
        "class": codes,
        "classes-1": list(map(str.__add__, ["^", *codes], codes)),
        "classes+1": list(map(str.__add__, codes, [*codes[1:], "$"])),
        "dictionary": [_LABELS.get(word, "") for word in words],
        "mention": kinds,
        "cue": [cue and cue + code for cue, code in zip(reading.cues, codes, strict=True)],
        "positive": _last_labels(reading, words),
        "degree": _degree_distances(reading),
    }
    for name, offsets in ("word", (-2, -1, 1, 2)), ("class", (-2, 2)), ("mention", (-1, 1)):
        for offset in offsets:
            padded = ["", "", *columns[name], "", ""]
            columns[f"{name}{offset:+}"] = padded[2 + offset : 2 + offset + len(tokens)]
    return columns | _layout(reading, words) | _images(reading)


def passages_of(reading: Reading) -> list[Span]:
    """The sequences that the CRF tags: runs of neighbouring lines."""
    starts = [0] if reading.tokens else []
    for start, _ in reading.sentences:
        if start and (start - starts[-1] > _SEQUENCE or reading.line_at[start] - reading.line_at[start - 1] > 1):
            starts.append(start)
    return list(map(Span, starts, [*starts[1:], len(reading.tokens)]))


def image_features(image: Image, name: Name) -> dict[str, str]:
    (width, height), pixels = image.size, image.pixels
    file, alt = letters_of(image.filename), letters_of(image.alt)
    folder = letters_of(image.path.split("//")[-1].partition("/")[2].rpartition("/")[0])
    return {
        "size": str(bisect((1, 70, 120, 330, 700), width or height)),
        "ratio": str(bisect((0.6, 0.95, 1.06, 1.7, 2.2), height / width)) if width and height else "",
        "format": image.format,
        "colours": str(bisect((17, 100, 257, 4000), pixels.colours)) if pixels else "",
        "bits": str(pixels.bits) if pixels else "",
        "face": str(min(pixels.faces, 2)) if pixels else "",
        "file": _telling(file),
        "alt": _telling(alt),
        "file_is": "name" if name.resembles(image.filename) > 0.5 else _kind(file),
        "alt_is": "name" if name.named_in(image.alt) else _kind(alt),
        "folder_is": _kind(folder[-1:]),
    }


def _kind(words: list[str]) -> str:
    if inside := _RUN_TOGETHER.search("".join(words)):
        return inside.lastgroup or ""
    return next((kind for kind in ("ornament", "portrait") if not WORDS[kind].isdisjoint(words)), "")


def _telling(words: list[str]) -> str:
    return next((word for word in words if word in WORDS["portrait"] or word in WORDS["ornament"]), "")


@lru_cache(maxsize=1 << 16)
def _shape(text: str) -> str:
    """Morphology: "McGill" is "AaAa"."""
    shape = "".join("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in text[:24])
    return re.sub(r"(.)\1+", r"\1", shape)[:5]


def _last_labels(reading: Reading, words: list[str]) -> list[str]:
    """Positive and negative words: the last label, such as "Fax" or "Secretary", in the sentence or its title."""
    found, label = [""] * len(words), ""
    for start, end in reading.sentences:
        for place in range(start, end):
            found[place] = label
            label = _LABELS.get(words[place], label)
        if end - start > 4:
            label = ""
    return found


def _degree_distances(reading: Reading) -> list[str]:
    found = [""] * len(reading.tokens)
    degrees = [match.start() for match in re.finditer("[PMB]", reading.codes)]
    for offsets in range(-8, 0), range(1, 25):
        for degree in degrees:
            for place in (degree + offset for offset in offsets if 0 <= degree + offset < len(found)):
                lines = max(-2, min(3, reading.line_at[place] - reading.line_at[degree]))
                found[place] = f"{bisect((0, 4, 10), place - degree)}{lines:+}"
    return found


def _layout(reading: Reading, words: list[str]) -> Columns:
    names = "section", "style", "hint", "length", "after_name", "lead", "holds", "breaks", "edge"
    columns = {name: [""] * len(words) for name in names}
    for number, (start, end) in reading.lines.items():
        line, codes = reading.document.lines[number], reading.codes[start:end]
        values = (
            reading.sections[number],
            "heading" if line.heading else "link" if line.linked else "bold" if line.bold else "",
            next((hint for hint in _HINT_ORDER.split() if hint in line.hints), ""),
            str(bisect((3, 7, 15, 30), end - start)),
            str(bisect((1, 3, 7, 15), reading.after_name(number))),
            words[start],
            "".join(code for code in "JSRzTY" if code in codes) if end - start < 30 else "",
        )
        for name, value in zip(names, values, strict=False):
            columns[name][start:end] = [value] * (end - start)
        columns["breaks"][start] = str(min(line.breaks, 3))
        columns["edge"][end - 1] = "$" + codes[-1]
        columns["edge"][start] = "^" + codes[0] + "$" * (end - start == 1)
    return columns


def _images(reading: Reading) -> Columns:
    columns: Columns = {}
    for order, (place, image) in enumerate(reading.images.items()):
        features = image_features(image, reading.name)
        features["image_order"] = str(bisect((1, 2, 4), order))
        features["image_hint"] = next((hint for hint in ("logo", "papers", "profile") if hint in image.hints), "")
        for name, value in features.items():
            if name not in columns:
                columns[name] = [""] * len(reading.tokens)
            columns[name][place] = value
    return columns

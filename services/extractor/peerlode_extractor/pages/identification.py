"""Whether a page is a person's homepage or introduces them: a linear SVM over its words, its shape and its URL."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from peerlode_core.arrays import Array
from peerlode_extractor.pages.document import Document
from peerlode_extractor.pages.lexicon import WORDS
from peerlode_extractor.pages.names import Name, letters_of
from peerlode_extractor.pages.sections import sections_of, titled_as

WORDY = "text", "opening", "title", "heading", "link", "url_word"  # templates that hold a page's own words
_PATTERNS = {
    "phone": r"\d{3}[-. )]{1,2}\d{3,4}[-. ]\d{4}",
    "email": r"\w@\w|\[at\]|\(at\)| dot ",
    "degree": r"\bph\.? ?d\b",
    "first_degree": r"\b[bm]\.? ?sc?\b|bachelor|master's",
    "i_am": r"\bi(?: a|['’])m (?:currently |now )?an? ",
    "is_a": r"\bis (?:currently )?an? (?:\w+ ){0,2}(?:professor|researcher|scientist|student|lecturer)",
    "received": r"\b(?:received|obtained|earned|got|completed) (?:my|his|her|the|a) ",
    "interests": r"research interests|interested in",
    "student": r"grad(?:uate)? student|ph\.? ?d\.? (?:student|candidate)",
    "course": r"\b(?:cs|cse|ee|ece|cis) ?-?\d{3}",
    "home_page": r"home ?page",
    "back": r"(?:back|return) to",
}
_COMPILED = {name: re.compile(pattern) for name, pattern in _PATTERNS.items()}
_INTRODUCED = re.compile(r"(?i)^.*?\b(?:my name is|i am|i['’]m|page of|website of) ")
_USERS = re.compile(r"users?|homes?|homepages|people|faculty|staff|students|grads?|members|profiles?|persons?|u")
_LONGEST = 20_000  # characters that are read


def is_headed_by(document: Document, name: Name) -> bool:
    """Whether the name is in the title or a heading, or opens an early line. A student's page only mentions it."""
    lines = [line for line in document.lines if line.text and not ("menu" in line.hints and line.linked)]
    places = [document.metadata.title, *(line.text[:200] for line in lines[:300] if line.heading)]
    places += [_INTRODUCED.sub("", line.text[:100])[: len(" ".join(name.parts)) + 15] for line in lines[:20]]
    places += [image.alt for line in document.lines[:30] for image in line.images[:5]]
    return any(name.named_in(text) > 0.7 for text in places)


def features_of(document: Document, name: Name) -> dict[str, float]:
    lines = [line for line in document.lines if line.text and not ("menu" in line.hints and line.linked)]
    text = "\n".join(line.text for line in lines)[:_LONGEST].lower()
    title, headings = document.metadata.title, [line.text[:200] for line in lines if line.heading][:30]
    first = headings[0] if headings else lines[0].text[:200] if lines else ""
    found = _bag("text", text, name) | _bag("opening", text[:400], name, 0.7) | _bag("title", title, name, 0.7)
    found |= _bag("heading", " ".join(headings), name, 0.5)
    found |= _bag("link", " ".join(link.text for link in document.links[:200]), name, 0.3)
    sections = Counter(sections_of(lines[:500], name))
    shape = {
        f"{place}_named": name.named_in(said)
        for place, said in (("title", title), ("first", first), ("opening", text[:400]))
    }
    for place, said in ("title", title), ("first", first):
        rest = [word for word in letters_of(said) if word not in name.words and len(word) > 1]
        rest = [
            word
            for word in rest
            if word not in ("home", "page", "homepage", "welcome", "to", "web", "www", "about", "the", "of")
        ]
        shape[f"{place}_is_name"] = shape[f"{place}_named"] * (not rest)
        shape[f"{place}_rest"] = math.log1p(len(rest)) / 2
        shape[f"{place}_opens={titled_as(' '.join(rest))}"] = 1.5
        shape[f"{place}_digits"] = any(map(str.isdigit, said))
    shape |= {f"section={section}": math.sqrt(count / sections.total()) for section, count in sections.items()}
    shape |= {f"has={key}": bool(pattern.search(text)) for key, pattern in _COMPILED.items()}
    shape |= {f"opens={key}": bool(pattern.search(text, 0, 600)) for key, pattern in _COMPILED.items()}
    images = [image for line in document.lines for image in line.images][:30]
    handles = re.findall(r"([\w.-]{1,40})@", text + " ".join(link.href[:80] for link in document.links[:500]))
    shape |= {
        f"length={min(9, len(text).bit_length() - 5)}": 1,
        "heading_named": any(name.named_in(heading) > 0.7 and len(heading) < 50 for heading in headings[:4]),
        "job": not WORDS["job"].isdisjoint(letters_of(text[:300])),
        "own_image": any(name.resembles(image.filename) > 0.9 or name.named_in(image.alt) for image in images),
        "own_email": any(name.resembles(handle) > 0.5 for handle in handles[:20]),
        "many_emails": len(set(handles)) > 3,
        "declared": any(name.named_in(person.get("name", "")) > 0.7 for person in document.metadata.persons),
        "article": document.metadata.tags.get("og:type") == "article" or "citation_title" in document.metadata.tags,
        "named_home_page": name.named_in(title) > 0.7 and "home" in title.lower(),
        "first_person": math.log1p(len(re.findall(r"\b(?:i|my|me)\b", text[:3000]))) / 2,
        "links": math.log1p(len(document.links)) / 4,
    }
    return (
        found
        | {key: 0.3 * value for key, value in (shape | _url_features(document.url, name, handles)).items() if value}
        | _url_words(document.url, name)
    )


def _bag(template: str, text: str, name: Name, weight: float = 1.0) -> dict[str, float]:
    counts = Counter("NAME" if word in name.words else word for word in letters_of(text))
    values = {f"{template}={word}": 1 + math.log(count) for word, count in counts.items()}
    norm = math.hypot(*values.values())
    return {key: weight * value / norm for key, value in values.items()}


def _url_words(url: str, name: Name) -> dict[str, float]:
    return _bag("url_word", url.split("/", 3)[-1] if url.count("/") > 2 else "", name, 0.5)


def _url_features(url: str, name: Name, handles: list[str]) -> dict[str, float]:
    if not url:
        return {}
    host, *steps = [step for step in url.lower().replace("%7e", "~").split("?")[0].split("/")[2:] if step] or [""]
    if steps and re.match(r"(?:index|home|homepage|welcome|default|main)\.\w+$", steps[-1]):
        steps.pop()
    last = steps[-1].removesuffix(".html").removesuffix(".htm") if steps else host
    owners = [place for place, step in enumerate(steps) if step.startswith("~") or name.resembles(step) > 0.6]
    steps = steps[:-1] if len(steps) > 1 and steps[-2].lstrip("~") == last else steps  # ~ada/ada.html
    is_user = bool(steps) and (steps[-1].startswith("~") or (len(steps) > 1 and bool(_USERS.fullmatch(steps[-2]))))
    return {
        "url_is_own_root": 2 * (is_user or (not steps and not host.endswith(".edu"))),
        f"url_opens={titled_as(last) if steps else ''}": 1.5,
        "url_named": name.resembles(url),
        "url_ends_named": name.resembles(last),
        "url_ends_handle": last.lstrip("~") in handles,
        "url_ends_user": last.startswith("~"),
        "url_is_file": bool(steps) and "." in steps[-1],
        "url_digits": any(map(str.isdigit, last)),
        f"url_below_owner={min(2, len(steps) - 1 - owners[0]) if owners else 'none'}": 1,
        f"url_steps={min(len(steps), 4)}": 1,
    }


@dataclass(frozen=True)
class Svm:
    features: Array
    weights: Array  # scaled, with the bias, so that the margin is the log-odds
    bias: Array

    def probability(self, features: dict[str, float]) -> float:
        weights = self._by_name
        margin = float(self.bias) + sum(value * weights.get(name, 0.0) for name, value in features.items())
        return 1 / (1 + math.exp(-max(-30, margin)))

    @cached_property
    def _by_name(self) -> dict[str, float]:
        return dict(zip(self.features.tolist(), self.weights.tolist(), strict=True))

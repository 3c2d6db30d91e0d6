"""What a page says of itself to machines: its title, meta tags and JSON-LD."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import orjson
from selectolax.lexbor import LexborHTMLParser

_LONGEST = 1000  # characters of one value
_SCHEMA_ORG = {
    "name": "name",
    "jobTitle": "position",
    "affiliation": "affiliation",
    "worksFor": "affiliation",
    "address": "address",
    "telephone": "phone",
    "faxNumber": "fax",
    "email": "email",
    "image": "photo",
    "url": "homepage",
    "knowsAbout": "interests",
}
_POSTAL = "streetAddress", "addressLocality", "addressRegion", "postalCode", "addressCountry"


@dataclass
class Metadata:
    title: str = ""
    tags: dict[str, str] = field(default_factory=dict)  # meta tags, and "canonical"
    persons: list[dict[str, str]] = field(default_factory=list)  # each by property, with "name"

    @property
    def description(self) -> str:
        return self.tags.get("description") or self.tags.get("og:description", "")


def metadata_of(tree: LexborHTMLParser) -> Metadata:
    found = Metadata()
    for node in tree.css('title, meta[content], link[rel="canonical"], script[type="application/ld+json"]'):
        attributes = node.attributes
        if node.tag == "title":
            found.title = found.title or _text(node.text())
        elif node.tag == "script":
            with suppress(orjson.JSONDecodeError):
                found.persons.extend(_persons(orjson.loads(node.text())))
        elif key := attributes.get("name") or attributes.get("property") or attributes.get("rel"):
            found.tags.setdefault(key.lower(), _text(attributes.get("content") or attributes.get("href")))
    return found


def _persons(data: Any, depth: int = 0) -> Iterator[dict[str, str]]:
    if isinstance(data, dict) and "Person" in str(data.get("@type")):
        yield {prop: text for key, prop in _SCHEMA_ORG.items() if (text := _value(data.get(key), prop))}
    elif isinstance(data, dict | list) and depth < 6:
        for inner in data.values() if isinstance(data, dict) else data:
            yield from _persons(inner, depth + 1)


def _value(data: Any, prop: str) -> str:
    texts = [_named(item, prop) for item in (data if isinstance(data, list) else [data])]
    return "; ".join(list(filter(None, texts))[: 20 if prop == "interests" else 1])


def _named(item: Any, prop: str) -> str:
    if not isinstance(item, dict):
        return _text(item).removeprefix("mailto:").removeprefix("tel:")
    if prop == "address":
        return ", ".join(filter(None, (_text(item.get(part)) for part in _POSTAL)))
    return _text(item.get("url") or item.get("contentUrl") if prop == "photo" else item.get("name"))


def _text(data: Any) -> str:
    return " ".join(data[:_LONGEST].split()) if isinstance(data, str) else ""

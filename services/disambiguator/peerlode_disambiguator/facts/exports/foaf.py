"""FOAF, with schema.org's terms for what it lacks. One description serves JSON-LD and Turtle."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

import orjson

from peerlode_disambiguator.facts.exports.entries import DEGREES, Entry, uri

PREFIXES = {
    "foaf": "http://xmlns.com/foaf/0.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
}
_NUMBER = re.compile(r"\+[\d ().-]{6,20}")  # a tel: URI needs the country's code
Node = dict[str, Any]


def json_ld(entries: Iterable[Entry]) -> Iterator[str]:
    yield f'{{"@context": {_json(PREFIXES)}, "@graph": ['
    for place, entry in enumerate(entries):
        yield f"{',' * bool(place)}\n{_json(_person(entry))}"
    yield "\n]}\n"


def turtle(entries: Iterable[Entry]) -> Iterator[str]:
    yield "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in PREFIXES.items())
    for entry in entries:
        person = _person(entry)
        for node in person, *person.get("foaf:made", ()):
            statements = " ;\n    ".join(_statements(node))
            yield f"\n<{node['@id']}> {statements} .\n"


def _person(entry: Entry) -> Node:
    profile, said = entry.profile, entry.facts.value
    phone = said("phone").replace("(0)", "")
    degrees = [
        _node(
            "schema:EducationalOccupationalCredential",
            {
                "schema:credentialCategory": DEGREES[degree.level],
                "schema:recognizedBy": _organisation(degree.university),
                "schema:about": degree.major and {"rdfs:label": degree.major},
                "dcterms:date": degree.date,
            },
        )
        for degree in profile.degrees
    ]
    papers = [
        _node("foaf:Document", {"@id": f"#{key}", "dcterms:title": entry.titles.get(key)}) for key in profile.paper_ids
    ]
    properties = {
        "@id": f"#{profile.id}",
        "foaf:name": profile.name,
        "schema:alternateName": list(profile.other_names),
        "dcterms:identifier": profile.id,
        "owl:sameAs": _link(entry.orcid),
        "schema:jobTitle": profile.position,
        "schema:affiliation": _organisation(profile.affiliation),
        "foaf:homepage": list(map(_link, entry.homepages)),
        "foaf:img": _link(uri(profile.photo)),
        "foaf:mbox": _link(said("email") and f"mailto:{quote(said('email'), safe='@+')}"),
        "foaf:phone": _link(f"tel:{re.sub(r'[^+0-9]', '', phone)}" if _NUMBER.fullmatch(phone) else ""),
        "schema:telephone": said("phone"),
        "schema:faxNumber": said("fax"),
        "schema:address": said("address"),
        "foaf:topic_interest": [{"rdfs:label": interest} for interest in profile.interests],
        "schema:hasCredential": degrees,
        "foaf:made": papers,
    }
    return _node("foaf:Organization" if entry.is_organisation else "foaf:Person", properties)


def _node(kind: str, properties: Node) -> Node:
    return {"@type": kind} | {name: value for name, value in properties.items() if value}


def _organisation(name: str) -> Node:
    return _node("foaf:Organization", {"foaf:name": name}) if name else {}


def _link(address: str) -> Node:
    return {"@id": address} if address else {}


def _statements(node: Node) -> Iterator[str]:
    for name, value in node.items():
        if name == "@type":
            yield f"a {value}"
        elif name != "@id":
            yield f"{name} {', '.join(map(_term, value if isinstance(value, list) else [value]))}"


def _term(value: str | Node) -> str:
    if isinstance(value, str):
        return _json(value)  # Turtle's strings have all of JSON's escapes
    return f"<{value['@id']}>" if "@id" in value else f"[ {' ; '.join(_statements(value))} ]"


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()

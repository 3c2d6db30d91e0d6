"""The co-author graph as GraphML, which Gephi, Cytoscape and NetworkX read."""

import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from peerlode_core.stubs.common.v1.common_pb2 import PersonSummary
from peerlode_core.stubs.search.v1.connections_pb2 import ExportGraphResponse, Link

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_HEAD = b"""<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="affiliation" for="node" attr.name="affiliation" attr.type="string"/>
<key id="orcid" for="node" attr.name="orcid" attr.type="string"/>
<key id="papers" for="node" attr.name="papers" attr.type="int"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<graph id="coauthors" edgedefault="undirected">
"""


def write(parts: Iterable[ExportGraphResponse]) -> Iterator[bytes]:
    """An edge's weight is the number of papers that its two people share."""
    head = _HEAD
    for part in parts:
        yield head + "".join([*map(_node, part.people), *map(_edge, part.links)]).encode()
        head = b""
    yield head + b"</graph>\n</graphml>\n"


def _node(person: PersonSummary) -> str:
    facts = {"label": person.name, "affiliation": person.affiliation, "orcid": person.orcid}
    data = "".join(f'<data key="{key}">{escape(_NOT_XML.sub(" ", text))}</data>' for key, text in facts.items() if text)
    return f'<node id="{person.id}">{data}<data key="papers">{person.paper_count}</data></node>\n'


def _edge(link: Link) -> str:
    weight = f'<data key="weight">{link.shared_papers}</data>'
    return f'<edge source="{link.person_id}" target="{link.other_id}">{weight}</edge>\n'

"""Concepts, fields, categories and experts as messages. Names come from the disambiguator."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from peerlode_core import pools
from peerlode_core.arrays import Array
from peerlode_core.stubs.disambiguator.v1.network_pb2 import SummarizeRequest
from peerlode_core.stubs.disambiguator.v1.network_pb2_grpc import NetworkServiceStub
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2 as pb
from peerlode_wiki_mapper.efs.concepts import Concept
from peerlode_wiki_mapper.efs.fields import Field
from peerlode_wiki_mapper.efs.ranking import Ranking
from peerlode_wiki_mapper.wikipedia.graph import Graph

PAPERS_SHOWN, TERMS_SHOWN = 3, 5


def concept(found: Concept, graph: Graph | None) -> pb.Concept:
    message = pb.Concept(name=found.terms[0], share=found.weight, terms=found.terms[:TERMS_SHOWN])
    if graph and found.node is not None:
        message.name, message.url = graph.title(found.node), graph.url(found.node)
        message.categories.extend(map(graph.title, graph.parents.at(found.node).tolist()))
    return message


def field(found: Field, graph: Graph | None) -> pb.Field:
    first = found.concepts[0]
    name = Concept(first.key, first.node if found.category is None else found.category, found.share, first.spellings)
    return pb.Field(concept=concept(name, graph), terms=[member.terms[0] for member in found.concepts])


def entries(graph: Graph, nodes: Array, papers: Array, most: int | None = None) -> list[pb.Entry]:
    """Those with the most papers first."""
    order = np.argsort(-papers, kind="stable")[:most]
    pairs = zip(nodes[order].tolist(), papers[order].tolist(), strict=True)
    return [pb.Entry(name=graph.title(node), url=graph.url(node), papers=count) for node, count in pairs]


def experts(
    network: NetworkServiceStub, ranking: Ranking, places: Iterable[int], pool: Mapping[int, str]
) -> Sequence[pb.Expert]:
    scores = {int(ranking.people[place]): ranking.scores[place] for place in places}
    papers = {person: ranking.papers_of(person)[0].tolist() for person in scores}
    best = {paper for own in papers.values() for paper in own[:PAPERS_SHOWN]}
    found = network.Summarize(SummarizeRequest(people=scores, papers=best))
    return [
        pb.Expert(
            person=found.people[person],
            source_id=pools.source_id(pool, person, found.people[person]),
            score=score,
            matching_papers=len(papers[person]),
            papers=[found.papers[paper] for paper in papers[person][:PAPERS_SHOWN] if paper in found.papers],
        )
        for person, score in scores.items()
        if person in found.people  # else merged or erased a moment ago
    ]

"""The wiki mapper's steps on a list of papers, without a server."""

from collections.abc import Sequence
from pathlib import Path

from xopen import xopen

from peerlode_wiki_mapper.efs.index import ExpertiseIndex, Paper
from peerlode_wiki_mapper.efs.reading import Reader
from peerlode_wiki_mapper.wikipedia import tables
from peerlode_wiki_mapper.wikipedia.graph import Graph


def read_slice(data: Path) -> Graph:
    found = tables.Tables()
    for table in tables.REQUIRED + tables.OPTIONAL:
        with xopen(data / f"wikipedia/slice/{table}.tsv.gz", threads=0) as lines:
            setattr(found, table, list(tables.read_pairs(lines, table, table)))
    return found.graph()


def indexed(papers: Sequence[Paper], graph: Graph | None) -> tuple[Reader, ExpertiseIndex]:
    reader = Reader.of_corpus((paper.title for paper in papers), graph)
    return reader, ExpertiseIndex.empty().changed(papers, reader)

"""Derives papers from their records: the best fields, the authors, the citations, and the clues to who is who."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain

import numpy as np
import sqlalchemy as sa

from peerlode_core.database import delete_in, insert_all, rows_in
from peerlode_core.storage import blob, set_blob
from peerlode_disambiguator import authorships, backlog, records, venues
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import clues
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.linkage import fields, teams
from peerlode_disambiguator.linkage.sources import Sourced


def frequencies(connection: sa.Connection) -> clues.Frequencies:
    packed = blob(connection, "frequencies")
    return clues.Frequencies.from_bytes(packed) if packed else clues.Frequencies()


def derive(
    connection: sa.Connection,
    papers: Mapping[int, Sequence[Sourced]],
    commonness: Commonness,
    ended: Collection[int] = (),
    withdrawn: Collection[int] = (),
) -> None:
    """Each paper has its best record first. `ended` are papers, and `withdrawn` records, that are no more."""
    if not (concerned := {*papers, *ended}):
        return
    best = {paper: fields.best([sourced.record for sourced in group]) for paper, group in papers.items()}
    for paper, abstract in records.earlier_abstracts(connection, chain(*papers.values())).items():
        best[paper] = best[paper]._replace(abstract=best[paper].abstract or abstract)
    lined_up = {paper: teams.line_up(group) for paper, group in papers.items()}
    sources = {sourced.id: sourced.source for group in papers.values() for sourced in group}
    places = authorships.store(connection, lined_up, sources, withdrawn)
    venue_ids = venues.spelling_ids(connection, (found.venue for found in best.values()))
    codes, rows = [], []
    for paper, found in best.items():
        team = [same[0].name for same in lined_up[paper].values()]
        codes.append(clues.paper_codes(found.title, found.abstract, found.venue, team, places[paper], commonness))
        rows.append(
            {
                "id": paper,
                "source_id": found.source_id or None,
                "title": found.title,
                "year": found.year or None,
                "venue_id": venue_ids.get(found.venue),
                "doi": found.doi or None,
                "team_size": max(len(team), *(len(sourced.record.authors) for sourced in papers[paper])),
                "clues": codes[-1].astype("<u4").tobytes(),
                "abstract": found.abstract,
            }
        )
    former = dict(rows_in(connection, sa.select(t.papers.c.id, t.papers.c.clues), t.papers.c.id, concerned))
    counted = frequencies(connection)
    counted.add((np.frombuffer(packed, "<u4") for packed in former.values()), times=-1)
    counted.add(codes)
    set_blob(connection, "frequencies", counted.to_bytes())
    for column in t.papers.c.id, t.citations.c.paper_id:
        delete_in(connection, column, former)
    insert_all(connection, t.papers, rows)
    cited = {(paper, key) for paper, group in papers.items() for sourced in group for key in sourced.cited_handles()}
    insert_all(connection, t.citations, ({"paper_id": paper, "handle": key} for paper, key in sorted(cited)))
    backlog.mark_stale(connection, t.stale_papers, concerned)

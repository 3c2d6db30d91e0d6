import pytest

from peerlode_core.stubs.events.v1.internal_pb2 import NetworkPaper
from peerlode_search.catalogue import Catalogue


@pytest.fixture(scope="session")
def catalogue_of():
    """Papers are numbered from 1, so a paper's row is its place in the list."""

    def build(*papers):
        return Catalogue.empty().changed([NetworkPaper(id=n, **paper) for n, paper in enumerate(papers, 1)])

    return build

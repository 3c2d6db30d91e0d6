"""The expertise index seen from Wikipedia's side: a category's papers, and the categories that have the most."""

import numpy as np
from numpy.typing import ArrayLike

from peerlode_core.arrays import Array
from peerlode_wiki_mapper.efs.index import ExpertiseIndex
from peerlode_wiki_mapper.wikipedia.graph import Graph

DEPTH_WEIGHTS = 1.0, 0.45, 0.2  # of a category's own pages, its children's and its grandchildren's; deeper ones drift


def paper_counts(index: ExpertiseIndex, categories: ArrayLike) -> Array:
    """How many papers name one of each category's pages."""
    which, pages = index.categories.under(categories)
    entries, papers = index.pages.under(index.pages.keys[pages])
    return np.bincount(np.unique(which[entries] << 32 | papers) >> 32, minlength=np.size(categories))


def category_scores(index: ExpertiseIndex, graph: Graph, category: int) -> Array:
    """By paper id."""
    scores, level = np.zeros(index.paper_bound), np.array([category])
    for weight in DEPTH_WEIGHTS:
        papers = index.pages.under(index.pages.keys[np.unique(index.categories.under(level)[1])])[1]
        scores[papers] = scores[papers].clip(weight)
        level = np.unique(graph.children.under(level)[1])
    return scores

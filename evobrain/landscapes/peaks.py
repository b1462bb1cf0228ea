"""From an atlas to its plateaus, peaks, basins and the passes between them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.landscapes.atlas import Atlas


@dataclass(frozen=True, eq=False)
class Network:
    """Peaks are numbered from the highest."""

    optima: NDArray  # a cell of each peak
    plateaus: NDArray  # the number of cells in each peak
    basins: NDArray  # the number of cells whose steepest ascent ends there
    links: NDArray  # (links, 2): peaks whose basins touch
    facets: NDArray  # how many those basins share
    passes: NDArray  # the least regret at which one can cross between them


def network(atlas: Atlas) -> Network:
    from scipy.sparse import coo_array, csgraph  # slow to import, and evolution seldom needs it

    cells, level = len(atlas.regrets), atlas.pairs[atlas.gains == 0]
    graph = coo_array((np.ones(len(level), bool), level.T), shape=(cells, cells))
    count, plateau = csgraph.connected_components(graph, directed=False)

    rising = np.where((atlas.gains > 0)[:, None], atlas.pairs, atlas.pairs[:, ::-1])
    low, high = plateau[rising[np.argsort(-np.abs(atlas.gains), kind="stable")[: len(rising) - len(level)]]].T
    slopes, steepest = np.unique(low, return_index=True)
    end = np.arange(count)
    end[slopes] = high[steepest]
    tops = np.setdiff1d(np.arange(count), slopes)
    for _ in range(count.bit_length()):  # each pass doubles the steps taken
        end = end[end]

    optima = np.unique(plateau, return_index=True)[1][tops]
    order = np.argsort(atlas.regrets[optima], kind="stable")
    rank = np.zeros(count, int)
    rank[tops[order]] = np.arange(len(tops))
    basin = rank[end[plateau]]

    borders = atlas.pairs[np.not_equal(*basin[atlas.pairs].T)]
    links, link, facets = np.unique(np.sort(basin[borders]), axis=0, return_inverse=True, return_counts=True)
    passes = np.full(len(links), np.inf)
    np.minimum.at(passes, link, atlas.regrets[borders].max(axis=1))
    return Network(
        optima[order], np.bincount(plateau)[tops[order]], np.bincount(basin), links, facets, passes
    )

"""Every cell of a small landscape, and which are neighbours."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.landscapes.scans import scan
from evobrain.landscapes.space import Space

WALLS_A_CELL = 400  # the work allowed, on average over the most cells allowed
TRIALS = 2048  # random brains, whose repeats show whether the cells are too many to try


@dataclass(frozen=True, eq=False)
class Atlas:
    regrets: NDArray
    pairs: NDArray  # (facets, 2): the cells on either side
    gains: NDArray  # from the first of the pair to the second
    point: Callable[[int], NDArray]  # inside a cell


def enumerate_cells(space: Space, most: int) -> Atlas | None:
    """None if there are more than `most`, or if rounding leaves any facet in doubt."""
    if space.dimensions == 2:
        return circle(space)[1]
    rng = np.random.default_rng(0)
    most = max(1, min(most, most * WALLS_A_CELL // max(1, space.loss.size - len(space.loss))))
    if space.dimensions >= most or (most > TRIALS and _fewest_cells(space, rng) > 1.25 * most):
        return None
    keys = [space.policy(rng.normal(size=space.dimensions)).tobytes()]
    numbers, others, gains, regrets = {keys[0]: 0}, [], [], []
    for key in keys:  # which grows as we go
        policy = np.frombuffer(key, np.uint16).copy()
        sure, policies, gained = space.neighbours(policy)
        if not sure or len(keys) > most:
            return None
        for other in map(np.ndarray.tobytes, policies):
            others.append(numbers.setdefault(other, len(keys)))
            if others[-1] == len(keys):
                keys.append(other)
        gains.append(gained.copy())
        regrets.append(space.regret(policy))
    pairs = np.column_stack([np.repeat(np.arange(len(keys)), list(map(len, gains))), np.array(others, int)])
    # Each facet was sought from both sides, so the two searches check each other.
    if not np.array_equal(np.sort(pairs @ [len(keys), 1]), np.sort(pairs @ [1, len(keys)])):
        return None
    once = pairs[:, 0] < pairs[:, 1]
    return Atlas(
        np.array(regrets),
        pairs[once],
        np.concatenate(gains)[once],
        lambda cell: space.centre(np.frombuffer(keys[cell], np.uint16)),
    )


def circle(space: Space) -> tuple[NDArray, Atlas]:
    """With two dimensions, the angle at which each cell begins, from scans round the sides of a square."""
    starts = 0.5 + np.pi / 2 * np.arange(4)  # askew, so that no corner lies on a wall by symmetry
    corners = space.scores(on_circle(starts))
    corners[:, space.shadowed] = np.minimum(corners.min(), 0) - 1
    # t runs from one corner's direction to the next one's as it runs from 0 to infinity.
    slopes = np.roll(corners, -1, axis=0)
    sides = [scan(*side, space.loss) for side in zip(corners, slopes, strict=True)]
    angles = np.concatenate(
        [start + np.arctan(side.breakpoints) for start, side in zip(starts, sides, strict=True)]
    )
    cells = np.arange(len(angles))
    middles = (angles + np.r_[angles[1:], angles[0] + 2 * np.pi]) / 2
    return angles, Atlas(
        np.concatenate([side.regrets[1:] for side in sides]),
        np.column_stack([np.roll(cells, 1), cells]),
        np.concatenate([side.gains for side in sides]),
        lambda cell: on_circle(middles[cell]),
    )


def on_circle(angles: NDArray) -> NDArray:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def _fewest_cells(space: Space, rng: np.random.Generator) -> float:
    """Chao's lower estimate of how many kinds there are, from those seen once and twice."""
    batches = rng.normal(size=(TRIALS // 32, 32, space.dimensions))
    seen = [hash(policy.tobytes()) for points in batches for policy in space.policy(points)]
    counts = np.unique(seen, return_counts=True)[1]
    once, twice = np.sum(counts == 1), np.sum(counts == 2)
    return len(counts) + once * (once - 1) / (2 * (twice + 1))

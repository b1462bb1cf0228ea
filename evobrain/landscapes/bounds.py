"""The best brain of a large landscape, as a mixed-integer programme over conflicts.

A conflict is a few choices that no brain makes together. The best policy that avoids the known ones
bounds the regret from below; if a brain has that policy it is the best, and if not there are new
conflicts. Unlike a programme over the weights, this needs no margin that could hide a narrow cell.
"""

import numpy as np
from numpy.typing import NDArray

from evobrain.landscapes import cones
from evobrain.landscapes.space import Space

NODES, MOST_CONFLICTS = 50, 1500  # in one programme
SECONDS = 5.0  # for one programme; a backstop, which the limits above seldom leave to act
CLOSED = 1e-9  # of the regret


def least_regret(space: Space, point: NDArray, steps: int, rows: int) -> tuple[NDArray, float]:
    """A point at least as good as this one, and a regret that no brain goes below.

    It may seek `steps` conflicts, and solve programmes of about `rows` conflicts in all.
    """
    regret = float(space.regret(space.policy(point)))
    costs = np.where(space.shadowed, np.inf, space.loss)
    policy, floor = costs.argmin(axis=1), float(costs.min(axis=1).sum())
    conflicts: list[NDArray] = []
    rng = np.random.default_rng(0)
    while rows > 0:
        before = len(conflicts)
        for _ in range(4):
            inside, found = _give_way(space, policy, min(steps, MOST_CONFLICTS - len(conflicts)), rng)
            conflicts, steps = conflicts + found, steps - len(found) - 1
            if inside is not None and (reached := float(space.regret(space.policy(inside)))) < regret:
                point, regret = inside, reached
        if floor >= regret * (1 - CLOSED) or len(conflicts) == before:
            break
        policy, bound = _best_avoiding(costs, conflicts, regret)
        floor, rows = max(floor, bound), rows - len(conflicts)
        if policy is None:
            break
    return point, regret if floor >= regret * (1 - CLOSED) else floor


def _give_way(
    space: Space, policy: NDArray, most: int, rng: np.random.Generator
) -> tuple[NDArray | None, list[NDArray]]:
    """Give up one cheap choice from each conflict, until a brain makes all the rest."""
    walls, datum = space.walls(policy)
    stake = space.loss.max(axis=1) * rng.lognormal(size=len(policy))
    conflicts: list[NDArray] = []
    for _ in range(most):
        point, margin, holding = cones.centre(walls)
        if margin != 0:
            return point if margin > 0 and len(walls) else None, conflicts
        data = np.unique(datum[holding])
        conflicts.append(data * space.loss.shape[1] + policy[data])
        kept = datum != data[stake[data].argmin()]
        walls, datum = walls[kept], datum[kept]
    return None, conflicts


def _best_avoiding(costs: NDArray, conflicts: list[NDArray], scale: float) -> tuple[NDArray | None, float]:
    """The programme has a variable for each action on each datum that is in some conflict."""
    from scipy import optimize, sparse

    actions, sizes = costs.shape[1], np.array(list(map(len, conflicts)))
    datum, action = np.divmod(np.concatenate(conflicts), actions)
    involved, place = np.unique(datum, return_inverse=True)
    shape = len(conflicts), len(involved) * actions
    entries = np.repeat(np.arange(len(sizes)), sizes), place * actions + action
    unit = scale / 1e6  # far above the solver's absolute tolerances
    least = costs.min(axis=1)
    extra = (costs[involved] - least[involved, None]).ravel()
    solved = optimize.milp(
        np.minimum(extra, 2 * scale) / unit,
        integrality=1,
        bounds=optimize.Bounds(0, np.isfinite(extra)),
        constraints=[
            optimize.LinearConstraint(sparse.csr_array((np.ones(len(datum)), entries), shape), ub=sizes - 1),
            optimize.LinearConstraint(sparse.kron(sparse.eye(len(involved)), np.ones((1, actions))), 1, 1),
        ],
        options={"node_limit": NODES, "time_limit": SECONDS, "mip_rel_gap": 0},
    )
    if solved.x is None:
        return None, 0.0
    policy = costs.argmin(axis=1)
    policy[involved] = solved.x.reshape(-1, actions).argmax(axis=1)
    return policy if solved.success else None, float(least.sum() + solved.mip_dual_bound * unit)

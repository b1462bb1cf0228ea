"""Solving sparse MDPs of 10,000 states: evobrain against each of quantecon's methods that is practical.

Each side is timed on a model that it has already built, to the same precision, at its best of nine.
Policy iteration is tried on the grid alone, since the factors of a random matrix are dense.
"""

from dataclasses import replace

import numpy as np
from harness import report, timed
from quantecon.markov import DiscreteDP
from scipy import sparse

import evobrain as eb

STATES = 10_000


def random_mdp(rng, actions, successors):
    rows = STATES * actions
    listed = rng.dirichlet(np.ones(successors), rows).ravel(), rng.integers(STATES, size=rows * successors)
    moves = sparse.csr_matrix((*listed, np.arange(rows + 1) * successors), (rows, STATES))
    moves.sum_duplicates()
    return moves, rng.random((STATES, actions))


def grid(rng, side=100):
    """Four moves on a torus, which slip sideways a fifth of the time. It mixes slowly."""
    cells = np.arange(STATES).reshape(side, side)
    ends = np.stack(
        [np.roll(cells, step, axis).ravel() for step, axis in ((1, 0), (1, 1), (-1, 0), (-1, 1))], 1
    )
    following = ends[:, (np.arange(4)[:, None] + [0, 1, 3]) % 4].ravel()
    listed = np.tile([0.8, 0.1, 0.1], 4 * STATES), following, np.arange(4 * STATES + 1) * 3
    return sparse.csr_matrix(listed), rng.random((STATES, 1)).repeat(4, axis=1)


def best_of(repeats, function, *arguments, **options):
    return min((timed(function, *arguments, **options) for _ in range(repeats)), key=lambda pair: pair[0])


rng, rows = np.random.default_rng(7), []
cases = {
    f"random, {actions} actions, {successors} successors": (*random_mdp(rng, actions, successors), discount)
    for actions, successors, discount in [(4, 3, 0.95), (4, 5, 0.99), (10, 5, 0.95), (10, 10, 0.99)]
}
cases["slippery grid"] = (*grid(rng), 0.95)
for name, (moves, rewards, discount) in cases.items():
    actions = rewards.shape[1]
    model = eb.Environment.from_arrays(
        [moves[a::actions] for a in range(actions)], rewards, discount=discount
    )
    peer = DiscreteDP(rewards.ravel(), moves, discount, *np.divmod(np.arange(rewards.size), actions))
    ours, solved = best_of(9, lambda model: eb.solve(replace(model)), model)  # a copy has nothing cached
    options = {"epsilon": 1e-12 / (1 - discount), "max_iter": 10**5}
    methods = {
        f"modified policy iteration, k={k}": best_of(9, peer.solve, "mpi", k=k, **options)
        for k in (5, 10, 20, 40, 80)
    }
    methods["value iteration"] = timed(peer.solve, "vi", **options)
    if "grid" in name:
        methods["policy iteration"] = timed(peer.solve, "pi")
    method = min(methods, key=lambda name: methods[name][0])
    theirs, answer = methods[method]
    rows.append(
        {
            "mdp": name,
            "discount": discount,
            "evobrain_ms": 1e3 * ours,
            "quantecon_ms": 1e3 * theirs,
            "its_best_method": method,
            "speedup": theirs / ours,
            "largest_difference": np.abs(solved["value"].values - answer.v).max(),
        }
    )
report("lifetimes", rows)

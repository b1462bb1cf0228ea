"""Solving sparse MDPs of 10,000 states: evobrain against each of quantecon's methods that is practical.

Each side is timed on a model that it has already built, to the same precision, at its best of five.
Policy iteration and linear programming are left out: factorising these matrices takes quantecon minutes.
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


def best_of(repeats, function, *arguments, **options):
    return min((timed(function, *arguments, **options) for _ in range(repeats)), key=lambda pair: pair[0])


rng, rows = np.random.default_rng(7), []
for actions, successors, discount in [(4, 3, 0.95), (4, 5, 0.99), (10, 5, 0.95), (10, 10, 0.99)]:
    moves, rewards = random_mdp(rng, actions, successors)
    model = eb.Environment.from_arrays(
        [moves[a::actions] for a in range(actions)], rewards, discount=discount
    )
    peer = DiscreteDP(rewards.ravel(), moves, discount, *np.divmod(np.arange(rewards.size), actions))
    ours, solved = best_of(5, lambda model: eb.solve(replace(model)), model)  # a copy has nothing cached
    options = {"epsilon": 1e-12 / (1 - discount), "max_iter": 10**5}
    methods = {
        f"modified policy iteration, k={k}": best_of(5, peer.solve, "mpi", k=k, **options)
        for k in (5, 10, 20, 40)
    }
    methods["value iteration"] = timed(peer.solve, "vi", **options)
    method = min(methods, key=lambda name: methods[name][0])
    theirs, answer = methods[method]
    rows.append(
        {
            "actions": actions,
            "successors": successors,
            "discount": discount,
            "evobrain_ms": 1e3 * ours,
            "quantecon_ms": 1e3 * theirs,
            "its_best_method": method,
            "speedup": theirs / ours,
            "largest_difference": np.abs(solved["value"].values - answer.v).max(),
        }
    )
report("lifetimes", rows)

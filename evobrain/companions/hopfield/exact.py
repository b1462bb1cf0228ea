"""The least violated weight, by integer programming."""

import numpy as np

from evobrain.companions.hopfield.clauses import HARD, Problem

RESOLVED = 1e10  # the total cost, in units of the least difference, that the solver's tolerances allow


def optimum(problem: Problem, seconds: float) -> float:
    """Infinite if the hard clauses cannot all hold, and NaN if it is not proved in time."""
    from scipy import sparse
    from scipy.optimize import LinearConstraint, milp

    soft, variables = problem.soft, len(problem.variables)
    whole = (soft % 1 == 0).all()
    costs = soft / ((np.gcd.reduce(soft.astype(np.int64)) or 1) if whole else soft[soft > 0].min() / 1000)
    if costs.sum() > RESOLVED:
        return np.nan
    literals, starts = problem.flat
    owner = np.repeat(np.arange(len(soft)), np.diff(starts))
    signs = sparse.csr_array((np.sign(literals), (owner, np.abs(literals) - 1)), (len(soft), variables))
    # A clause has a true literal, or else pays for its slack.
    rows = sparse.hstack([signs, sparse.diags_array(1.0 * ~problem.hard)])
    found = milp(
        np.r_[np.zeros(variables), costs],
        integrality=1,
        bounds=(0, 1),
        constraints=LinearConstraint(rows, lb=1 - np.bincount(owner, literals < 0, len(soft))),
        options={"time_limit": seconds, "mip_rel_gap": 0},
    )
    if found.status:
        return HARD if found.status == 2 else np.nan
    state = np.where(found.x[:variables] > 0.5, 1, -1).astype(np.int8)
    proved = costs @ problem.violated(state) < found.mip_dual_bound + 0.5
    return float(problem.scores(state[None])[0][0]) if proved else np.nan

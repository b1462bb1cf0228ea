"""An equilibrium near a population's strategy, found numerically where a contest is too large to solve.

The population's chances are tilted towards better replies, ever more sharply, and at each sharpness the
strategy that replies to itself is found by Newton's method (logit tracing). The unknowns are the chances
of each action in each state, however many data there are.
"""

import numpy as np
from numpy.typing import NDArray

from evobrain.games.model import Contest

MOST_UNKNOWNS = 2_000  # states x actions
FIRST, LAST = 1.0, 1e6  # sharpness, in units of 1 / the stakes
MOST_STAGES, NEWTON_STEPS, DAMPED_STEPS = 120, 12, 2_000
CLOSE = 1e-7


def equilibrium_near(contest: Contest, strategy: NDArray) -> NDArray | None:
    """None if the contest is too large, or the path is lost."""
    from scipy.special import softmax

    (states, actions), likelihood = contest.payoff.shape[:2], contest.likelihood
    if states * actions > MOST_UNKNOWNS:
        return None
    beliefs, payoff = contest.joint / contest.joint.sum(axis=0), contest.payoff / (contest.stakes() or 1.0)
    leaning = np.where(contest.viable, np.log(strategy + 1e-3), -np.inf)

    def reply(conduct: NDArray, sharpness: float) -> NDArray:
        values = np.einsum("sac,sc->sa", payoff, conduct[contest.rival] * contest.viable)
        return softmax(leaning + sharpness * beliefs.T @ values, axis=1)

    def slope(chances: NDArray, sharpness: float) -> NDArray:
        """Of the reply's conduct, by the conduct replied to."""
        mixed = chances.max(axis=1) < 1 - 1e-12
        chances, rows = chances[mixed], []
        for action in range(actions):
            pull = chances[:, [action]] * (np.eye(actions)[action] - chances)
            effect = beliefs.T[mixed, :, None] * np.tensordot(pull, payoff * contest.viable, (1, 1))
            rows.append(
                likelihood[:, mixed] @ effect[:, contest.rival].reshape(len(chances), states * actions)
            )
        return sharpness * np.stack(rows, axis=1).reshape(states * actions, -1)

    def solved(conduct: NDArray, sharpness: float) -> NDArray | None:
        for _ in range(NEWTON_STEPS):
            chances = reply(conduct, sharpness)
            miss = likelihood @ chances - conduct
            if np.abs(miss).max() < CLOSE:
                return conduct
            try:
                step = np.linalg.solve(np.eye(miss.size) - slope(chances, sharpness), miss.ravel())
            except np.linalg.LinAlgError:
                return None
            conduct = np.clip(conduct + step.reshape(miss.shape), 0, 1)
        return None

    conduct, sharpness, stride = likelihood @ strategy, FIRST / 2, 2.0
    for _ in range(MOST_STAGES):
        found = solved(conduct, sharpness * stride)
        if found is None and stride < 1.05:  # the path turns back, so follow the replies to another branch
            for step in range(DAMPED_STEPS):
                conduct = conduct + (likelihood @ reply(conduct, sharpness * stride) - conduct) * 4 / (
                    step + 40
                )
            if (found := solved(conduct, sharpness * stride)) is None:
                return None
        if found is None:
            stride **= 0.5
            continue
        conduct, sharpness, stride = found, sharpness * stride, min(2.0, stride**2)
        if sharpness >= LAST:
            return reply(conduct, sharpness)
    return None

"""Maynard Smith's second condition, against every mixture of alternative best replies.

A mutant x + z that ties against the resident x does better against itself by z.Az. So x is an ESS when
that form is negative on the whole cone of such steps z, which is a test of copositivity.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from evobrain.games.equilibria import best_replies, continua, extreme_equilibria

ESS, NEUTRAL, INVADABLE = "ess", "neutral", "invadable"


@dataclass(frozen=True, eq=False)
class Equilibrium:
    strategy: NDArray  # Fractions (data, actions)
    payoff: Fraction
    stability: str
    mutant: NDArray | None  # one that invades


def classified(game: NDArray, population: int | None = None) -> tuple[list[Equilibrium], list[list[int]]]:
    """The extreme equilibria, and the groups of them that span continua.

    In a finite population a mutant also gains by what it costs the others (Schaffer's ESS).
    """
    relative = game if population is None else game - game.transpose(2, 3, 0, 1) / (population - 1)
    strategies = extreme_equilibria(relative)
    replies = [best_replies(relative, strategy) for strategy in strategies]
    equilibria = [
        Equilibrium(strategy, _form(game, strategy), *_stability(relative, strategy, best))
        for strategy, best in zip(strategies, replies, strict=True)
    ]
    return equilibria, continua(strategies, replies)


def _form(game: NDArray, vector: NDArray) -> Fraction:
    used = vector != 0
    return vector[used] @ game[used][:, used] @ vector[used]


def _stability(game: NDArray, strategy: NDArray, best: NDArray) -> tuple[str, NDArray | None]:
    # Each basic step moves chance from a datum's likeliest action to another best reply.
    actions, chances = strategy.shape[1], strategy.ravel()
    main = (strategy.argmax(axis=1) + actions * np.arange(len(strategy))).repeat(actions)
    to = np.flatnonzero(best.ravel() & (main != np.arange(len(main))))
    flat, source = game.reshape(len(main), -1), main[to]
    rows = flat[to] - flat[source]
    form = rows[:, to] - rows[:, source]
    stability, amounts = _sign(form + form.T, reversible=chances[to] > 0)
    if amounts is None:
        return stability, None
    step = np.full(len(main), Fraction(0))
    step[to] = amounts
    np.subtract.at(step, source, amounts)
    farthest = min(chances[step < 0] / -step[step < 0])
    return stability, (chances + farthest * step).reshape(strategy.shape)


def _sign(form: NDArray, reversible: NDArray) -> tuple[str, NDArray | None]:
    """Whether a symmetric form is negative, at most 0, or positive at the point returned.

    Coordinates that are not `reversible` stay at or above 0.
    """
    axes, stability = np.eye(len(form), dtype=int) * Fraction(1), ESS
    while len(form):
        diagonal = form.diagonal()
        if diagonal.max() > 0:
            return INVADABLE, axes[diagonal.argmax()]
        if reversible.any():
            i = int(reversible.argmax())
            if diagonal[i]:  # complete the square
                shares = form[i] / diagonal[i]
                form, axes = form - np.outer(shares, form[i]), axes - np.outer(shares, axes[i])
            elif form[i].any():  # linear along i, so that a long enough step makes it positive
                j = np.flatnonzero(form[i])[0]
                return INVADABLE, axes[j] + axes[i] * (abs(form[i, j]) - diagonal[j]) / form[i, j]
        elif (harmless := (form <= 0).all(axis=1)).any():
            i = int(harmless.argmax())
        else:
            # The form's highest point on the simplex is an equilibrium of the game that has it as payoff.
            game = form[None, :, None, :]
            peak = max(extreme_equilibria(game), key=lambda point: _form(game, point))
            height = _form(game, peak)
            return (INVADABLE, peak[0] @ axes) if height > 0 else (stability if height else NEUTRAL, None)
        stability = stability if diagonal[i] else NEUTRAL
        rest = np.arange(len(form)) != i
        form, axes, reversible = form[rest][:, rest], axes[rest], reversible[rest]
    return stability, None

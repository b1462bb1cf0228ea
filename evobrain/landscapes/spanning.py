"""The proof of a single peak: a brain that ranks the actions on every datum as G does.

Along a ray out of any brain, each datum's choice moves only to actions that this brain scores lower
(Worden's 3.7 to 3.9). If it ranks them as G does, fitness never rises. F = G is one such brain.
"""

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.beliefs import Posterior
from evobrain.encounters.bases.fitting import Basis
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.genetics import Genetics
from evobrain.landscapes import cones
from evobrain.landscapes.scans import TIE
from evobrain.landscapes.space import Space, unit


def always_spans(basis: Basis) -> bool:
    """Whether every action has the posterior basis, or every action a table."""
    return all(isinstance(part, Posterior) for part in basis.parts) or all(
        isinstance(part, Lookup) and part.matrix is None for part in basis.parts
    )


def requirement_weights(genetics: Genetics) -> NDArray:
    """F = G, on a basis that `always_spans`."""
    model, parts = genetics.model, genetics.basis.parts
    weights = model.payoff.T if isinstance(parts[0], Posterior) else -model.solution.loss.T
    if len(parts) == 1:
        return weights
    return (np.eye(len(parts))[:, :, None] * weights).reshape(len(parts), -1)


def by_indicators(genetics: Genetics) -> NDArray | None:
    """The genome of F = G, if each datum has a function to itself, as with one categorical sense."""
    terms, loss = genetics.terms, genetics.model.solution.loss
    if not (genetics.whole and genetics.exact and genetics.basis.shared) or terms.functions < len(loss):
        return None
    for columns, values in zip(terms.columns.T, terms.values.T, strict=True):
        if np.all(values == 1) and np.bincount(columns).max() == 1:
            genes = np.zeros((loss.shape[1], terms.functions))
            genes[:, columns] = -loss.T
            return genes.ravel()
    return None


def ranking_point(space: Space) -> NDArray | None:
    """A point that ranks the actions as G does on each listed datum, if there is one."""
    better = space.loss[:, :, None] < space.loss[:, None, :] * (1 - TIE)
    datum, first, second = np.nonzero(better)
    return strictly_inside(space.leads[datum, first] - space.leads[datum, second])


def strictly_inside(walls: NDArray) -> NDArray | None:
    point, margin, _ = cones.centre(np.ascontiguousarray(unit(walls)))
    return point if margin > 0 else None

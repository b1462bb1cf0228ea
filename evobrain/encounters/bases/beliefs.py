"""The posterior basis, which always spans G."""

from dataclasses import dataclass

from numpy.typing import NDArray

from evobrain.encounters.probability import posterior
from evobrain.encounters.senses import Sense, log_likelihood
from evobrain.encounters.terms import Terms


@dataclass(frozen=True, eq=False)
class Posterior:
    """P(state | datum) by the prior and senses of the brain's home world, wherever it is taken."""

    states: tuple[str, ...]
    prior: NDArray
    senses: tuple[Sense, ...]
    name = "posterior"

    def terms(self, data: NDArray) -> Terms:
        return Terms.dense(posterior(self.prior, log_likelihood(self.senses, len(self.prior), data)).T)

    def labels(self) -> list[str]:
        return [f"P({state})" for state in self.states]

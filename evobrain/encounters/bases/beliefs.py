"""The posterior basis, which always spans G."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.senses import Sense, columns_of, log_likelihood
from evobrain.encounters.terms import Terms
from evobrain.foundations.probability import logarithm, posterior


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

    def unexplained(self, data: NDArray) -> NDArray:
        """Which data could not occur in the home world. A missing reading is no evidence, and so explained."""
        log = np.zeros((len(self.prior), len(data))) + logarithm(self.prior)[:, None]
        for sense, readings in columns_of(self.senses, data):
            log += np.where(np.isnan(readings).all(axis=1), 0, sense.log_likelihood(readings))
        return np.isneginf(log).all(axis=0)

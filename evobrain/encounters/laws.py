"""The distribution of one numeric sense in one state."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Law:
    """A family of scipy.stats with its parameters, both under scipy's names."""

    family: str
    parameters: dict[str, float]

    @cached_property
    def frozen(self) -> Any:
        if self.family == "norm":
            return _Normal(**self.parameters)
        from scipy import stats

        return getattr(stats, self.family)(**self.parameters)

    @property
    def is_count(self) -> bool:
        return hasattr(self.frozen, "logpmf")

    def log_density(self, x: NDArray) -> NDArray:
        with np.errstate(all="ignore"):
            log = self.frozen.logpmf(x) if self.is_count else self.frozen.logpdf(x)
        return np.nan_to_num(log, nan=-np.inf, posinf=1e300, neginf=-np.inf)

    def at_scores(self, z: NDArray) -> NDArray:
        """The quantiles that stand at these normal scores, each from its nearer tail."""
        tail = _Normal().sf(np.abs(z))
        with np.errstate(all="ignore"):
            return np.where(z < 0, self.frozen.ppf(tail), self.frozen.isf(tail))

    def mass(self, lower: NDArray, upper: NDArray) -> NDArray:
        """P(lower < x <= upper), from the nearer tail so that small masses keep their digits."""
        law = self.frozen
        with np.errstate(all="ignore"):
            below = law.cdf(lower)
            return np.maximum(np.where(below > 0.5, law.sf(lower) - law.sf(upper), law.cdf(upper) - below), 0)


class _Normal:
    """scipy.stats.norm, without the time that scipy.stats takes to import."""

    def __init__(self, loc: float = 0.0, scale: float = 1.0) -> None:
        from scipy import special

        self.loc, self.scale, self.special = loc, scale if scale > 0 else np.nan, special

    def support(self) -> tuple[float, float]:
        return -np.inf * self.scale, np.inf * self.scale

    def logpdf(self, x: NDArray) -> NDArray:
        return -0.5 * ((x - self.loc) / self.scale) ** 2 - np.log(self.scale * np.sqrt(2 * np.pi))

    def cdf(self, x: NDArray) -> NDArray:
        return self.special.ndtr((x - self.loc) / self.scale)

    def sf(self, x: NDArray) -> NDArray:
        return self.special.ndtr((self.loc - x) / self.scale)

    def ppf(self, q: NDArray) -> NDArray:
        return self.loc + self.scale * self.special.ndtri(q)

    def isf(self, q: NDArray) -> NDArray:
        return self.loc - self.scale * self.special.ndtri(q)

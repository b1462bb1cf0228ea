"""The distribution of one numeric sense in one state."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

OPEN_ENDS = {"truncnorm": {"a": -np.inf, "b": np.inf}}  # parameters that are left out where they are infinite
SMALLEST = np.finfo(float).tiny
FARTHEST_SCORE = 37.0  # beyond which a normal tail underflows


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

        return getattr(stats, self.family)(**OPEN_ENDS.get(self.family, {}) | self.parameters)

    @property
    def is_count(self) -> bool:
        return hasattr(self.frozen, "logpmf")

    def log_density(self, x: NDArray) -> NDArray:
        with np.errstate(all="ignore"):
            log = self.frozen.logpmf(x) if self.is_count else self.frozen.logpdf(x)
        if (piled := np.isposinf(log)).any():  # the mean density of all that rounds to this end
            step = np.maximum(np.spacing(np.abs(x[piled])), SMALLEST)
            log[piled] = np.log(np.maximum(self.mass(x[piled] - step, x[piled] + step), SMALLEST)) - np.log(
                step
            )
        return np.where(np.isnan(log), -np.inf, log)

    def at_scores(self, z: NDArray) -> NDArray:
        """The quantiles that stand at these normal scores, each from its nearer tail."""
        tail, x = _Normal().sf(np.abs(z)), np.empty(z.shape)
        with np.errstate(all="ignore"):
            x[z < 0], x[z >= 0] = self.frozen.ppf(tail[z < 0]), self.frozen.isf(tail[z >= 0])
        return x

    def scores(self, x: NDArray) -> NDArray:
        """The inverse of `at_scores`. A count stands at the middle of its own probability."""
        law, normal = self.frozen, _Normal()
        if isinstance(law, _Normal):
            return np.clip((x - law.loc) / law.scale, -FARTHEST_SCORE, FARTHEST_SCORE)
        with np.errstate(all="ignore"):
            half = law.pmf(x) / 2 if self.is_count else 0
            below, above = law.cdf(x) - half, law.sf(x) + half
            z = np.where(below < above, normal.ppf(below), normal.isf(above))
        return np.clip(np.nan_to_num(z), -FARTHEST_SCORE, FARTHEST_SCORE)

    def mass(self, lower: NDArray, upper: NDArray) -> NDArray:
        """P(lower < x <= upper), from the nearer tail so that small masses keep their digits."""
        law = self.frozen
        with np.errstate(all="ignore"):
            below = law.cdf(lower)
            return np.maximum(np.where(below > 0.5, law.sf(lower) - law.sf(upper), law.cdf(upper) - below), 0)


class _Normal:
    """scipy.stats.norm, without the time that scipy.stats takes to import."""

    def __init__(self, loc: float = 0.0, scale: float = 1.0) -> None:
        self.loc, self.scale = loc, scale if scale > 0 else np.nan

    @property
    def special(self) -> Any:
        return import_module("scipy.special")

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

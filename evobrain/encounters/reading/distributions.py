"""The distributions that a model file can name, and their parameters."""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.laws import OPEN_ENDS, Law
from evobrain.errors import InputError, listing, unknown

CORRELATED = "multivariate_normal"

# Each name has scipy's family, and the sets of parameters that it takes, with what scipy calls them.
FAMILIES: dict[str, tuple[str, list[Callable[..., dict[str, float]]]]] = {
    "normal": ("norm", [lambda mean, sd: {"loc": mean, "scale": sd}]),
    "lognormal": ("lognorm", [lambda meanlog, sdlog: {"s": sdlog, "scale": math.exp(meanlog)}]),
    "exponential": ("expon", [lambda mean: {"scale": mean}, lambda rate: {"scale": 1 / rate}]),
    "uniform": ("uniform", [lambda low, high: {"loc": low, "scale": high - low}]),
    "gamma": (
        "gamma",
        [
            lambda shape, scale: {"a": shape, "scale": scale},
            lambda shape, rate: {"a": shape, "scale": 1 / rate},
        ],
    ),
    "weibull": ("weibull_min", [lambda shape, scale: {"c": shape, "scale": scale}]),
    "poisson": ("poisson", [lambda mean: {"mu": mean}, lambda rate: {"mu": rate}]),
    "binomial": ("binom", []),
    "negative_binomial": ("nbinom", []),
    "geometric": ("geom", []),
}
# Under scipy's own names and parameters: those above, and these.
SCIPY = [family for family, _ in FAMILIES.values()] + [
    *("beta", "cauchy", "chi2", "f", "gumbel_l", "gumbel_r", "halfnorm", "invgamma", "laplace", "logistic"),
    *("pareto", "rayleigh", "skewnorm", "t", "triang", "truncnorm", "bernoulli", "betabinom", "randint"),
]


def law(name: str, parameters: Mapping[str, float]) -> Law:
    family, forms = FAMILIES.get(name, (name, []))
    if family not in SCIPY:
        raise unknown("distribution", name, dict.fromkeys([*FAMILIES, CORRELATED, *SCIPY[len(FAMILIES) :]]))
    signatures = [list(inspect.signature(form).parameters) for form in forms]
    given = listing(f"{key} = {value:g}" for key, value in parameters.items())
    try:
        for form, signature in zip(forms, signatures, strict=True):
            if set(signature) == set(parameters):
                made = Law(family, form(**parameters))
                break
        else:
            made = _in_scipy_terms(name, family, parameters, signatures)
        low, middle, high = made.at_scores(np.array([-1.0, 0, 1])).tolist()
    except ArithmeticError:
        low = middle = high = math.nan
    if not math.isfinite(high - low):
        raise InputError(
            f"no {name} distribution has {given}; expected widths and rates above 0, and chances from 0 to 1"
        )
    if not made.is_count and np.spacing(abs(middle)) > 5e-4 * (high - low):
        raise InputError(
            f"{given} is too narrow for floating point to resolve at that location; subtract an offset from the sense"
        )
    return made


def _in_scipy_terms(
    name: str, family: str, parameters: Mapping[str, float], signatures: list[list[str]]
) -> Law:
    from scipy import stats

    distribution = getattr(stats, family)
    shapes = distribution.shapes.split(", ") if distribution.shapes else []
    optional = ["loc"] if isinstance(distribution, stats.rv_discrete) else ["loc", "scale"]
    # Under one of our names, no parameters at all is more likely a slip than a wish for scipy's defaults.
    if not set(shapes) - set(OPEN_ENDS.get(family, ())) <= set(parameters) <= {*shapes, *optional} or (
        signatures and not parameters
    ):
        forms = [" and ".join(signature) for signature in signatures] + [
            f"scipy's {listing(shapes + optional)}"
        ]
        raise InputError(f"{name} takes {'; or '.join(forms)}; got: {listing(parameters)}")
    if optional == ["loc"] and parameters.get("loc", 0) % 1:
        raise InputError(f"loc: expected a whole number for a count, got {parameters['loc']:g}")
    if family == "betabinom":  # scipy lists every count, for each quantile
        limits.require_within("n", int(parameters["n"]), limits.BETA_BINOMIAL_TRIALS)
    return Law(family, dict(parameters))


def correlated_normal(parameters: Mapping[str, Any]) -> tuple[NDArray, NDArray]:
    """The mean and the Cholesky factor of the covariance."""
    if set(parameters) not in ({"mean", "cov"}, {"mean", "sd"}, {"mean", "sd", "correlation"}):
        raise InputError(
            f"{CORRELATED} takes mean, sd and correlation; or mean and cov; got: {listing(parameters)}"
        )
    size = len(parameters["mean"]) if isinstance(parameters["mean"], list) else 0
    if size < 2:
        raise InputError("mean: expected a list of two or more numbers")

    def shaped(key: str, shape: tuple[int, ...], default: float = 0.0) -> NDArray:
        value = np.array(parameters.get(key, default), object)
        if (
            value.shape not in (shape, ())
            or (key == "cov" and not value.shape)
            or not all(isinstance(x, float) for x in value.flat)
        ):
            raise InputError(f"{key}: expected {' x '.join(map(str, shape))} numbers")
        return value.astype(float)

    if "cov" in parameters:
        covariance = shaped("cov", (size, size))
    else:
        sd, correlation = np.broadcast_to(shaped("sd", (size,)), size), shaped("correlation", (size, size))
        correlation = correlation if correlation.shape else np.where(np.eye(size), 1, correlation)
        if np.any(sd <= 0) or np.any(np.diag(correlation) != 1):
            raise InputError("expected each sd above 0, and 1 on the diagonal of the correlation")
        covariance = correlation * np.outer(sd, sd)
    try:
        if np.allclose(covariance, covariance.T, rtol=1e-9, atol=0):
            return shaped("mean", (size,)), np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        pass
    raise InputError(
        "expected a symmetric, positive definite covariance; correlations lie strictly between -1 and 1"
    )

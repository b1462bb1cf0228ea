"""Which policy generalises? Trials on Bennett's arithmetic, and on a model's held-out sense data."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.companions.weakness import arithmetic as sums
from evobrain.companions.weakness.covers import PROXIES
from evobrain.companions.weakness.results import checked_budget
from evobrain.companions.weakness.rules import MEASURES, Rules
from evobrain.encounters.brain_files import brain_text
from evobrain.encounters.reading import load_encounter
from evobrain.errors import InputError, require_between, require_whole, unknown
from evobrain.files.models import ModelLike
from evobrain.foundations.randomness import resolve_seed, storable_seed
from evobrain.results import datasets
from evobrain.results.datasets import Progress
from evobrain.results.intervals import mean_and_interval, possible_range

CLAUSES = ("prime", "all")
# The extents of arXiv 2301.12987, weakest and then shortest, by the number of examples
PUBLISHED = {
    "addition": {6: (0.75, 0.48), 10: (0.91, 0.69), 14: (0.98, 0.91)},
    "multiplication": {6: (0.74, 0.58), 10: (0.86, 0.78), 14: (0.96, 0.93)},
}


def arithmetic(
    *,
    examples: int | Iterable[int] = (6, 10, 14),
    trials: int = 128,
    clauses: str = "prime",
    seed: int | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Learn one hidden bit of two-bit addition and multiplication from some of their 16 rows, by exact search.

    Parameters
    ----------
    examples : list of int
        The numbers of rows to learn from.
    trials : int
        For each operation and number. The hidden bit takes its eight places in turn.
    clauses : str
        "prime": a policy's clauses are prime implicates of the examples; "all": any that they obey.
    seed : int, optional
        Fixes the result. It is drawn and reported if omitted.
    progress : function, optional
        Called with how much is done, and the most that there is to do.

    Returns
    -------
    xarray.Dataset
        How often the weakest and the shortest policies generalise.
    """
    sizes, seed = _each("examples", examples, require_whole, 1, sums.ROWS), resolve_seed(seed)
    require_whole("trials", trials, 2, limits.TRIALS)
    if clauses not in CLAUSES:
        raise unknown("kind of clauses", clauses, CLAUSES)
    tables = list(map(sums.rows_of, sums.OPERATIONS))
    found = np.empty((len(tables), len(sizes), trials, len(PROXIES), len(sums.MEASURES)))
    for done, (operation, size, trial) in enumerate(np.ndindex(found.shape[:3])):
        rng, rows = np.random.default_rng([seed, operation, sizes[size], trial]), tables[operation]
        seen = rng.choice(rows, sizes[size], replace=False).tolist()
        in_full_round = trial // sums.BITS < trials // sums.BITS
        hidden = trial % sums.BITS if in_full_round else int(rng.integers(sums.BITS))
        found[operation, size, trial] = sums.trial(rows, seen, hidden, clauses == "prime", rng)
        if progress:
            progress(done + 1, len(tables) * len(sizes) * trials)
    published = [[(*PUBLISHED[name].get(k, [np.nan] * 2), np.nan) for k in sizes] for name in sums.OPERATIONS]
    variables = _summaries(("operation", "examples"), found, sums.MEASURES, seed)
    variables["published_extent"] = (("operation", "examples", "proxy"), published)
    settings = {"examples": sizes, "trials": trials, "clauses": clauses}
    asked = datasets.request("arithmetic", None, settings=settings, seed=seed)
    coordinates = {"operation": list(sums.OPERATIONS), "examples": np.array(sizes)}
    return _result("two-bit arithmetic", asked, variables, coordinates, [])


def generalise(
    model: ModelLike,
    *,
    holdout: float | Iterable[float] = 0.5,
    depth: int = 2,
    trials: int = 20,
    budget: int = 500_000,
    seed: int | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Learn the Bayes action from some of a model's sense data, and score each policy's brain on the rest.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    holdout : float or list
        The share of the distinct data that is held out.
    depth : int
        The most readings in a rule's condition.
    trials : int
        For each share.
    budget : int
        The steps allowed for each search. Past it, the result is the best found, with a bound.
    seed : int, optional
        Fixes the result. It is drawn and reported if omitted.
    progress : function, optional
        Called with how much is done, and the most that there is to do.

    Returns
    -------
    xarray.Dataset
        The held-out scores of the weakest and the shortest policies.
    """
    model, seed, budget = load_encounter(model), resolve_seed(seed), checked_budget(budget)
    shares = [float(share) for share in _each("holdout", holdout, require_between, 0, 1)]
    require_whole("trials", trials, 2, limits.TRIALS)
    rules = Rules(model, depth)
    data = len(rules.occurring)
    sizes = [data - round(share * data) for share in shares]
    for share in (share for share, size in zip(shares, sizes, strict=True) if size in (0, data)):
        raise InputError(
            f"holdout: {share:g} of these {data:,} data leaves none to learn from or none to test on"
        )
    found = np.empty((len(shares), trials, len(PROXIES), len(MEASURES)))
    proved, forgotten = np.empty(found.shape[:3], bool), np.empty(found.shape[:2], int)
    for done, (share, trial) in enumerate(np.ndindex(found.shape[:2])):
        rng = np.random.default_rng([seed, sizes[share], trial])
        seen = rng.choice(rules.occurring, sizes[share], replace=False)
        policies, forgotten[share, trial] = rules.learn(seen, budget, rng)
        excluding = [[best.policy for best in policy] for policy in policies]
        found[share, trial] = [rules.measures(policy, seen) for policy in excluding]
        proved[share, trial] = [all(best.proved for best in policy) for policy in policies]
        if not done:
            brain = rules.brain(excluding[0], seen)
        if progress:
            progress(done + 1, len(shares) * trials)
    variables = _summaries(("holdout",), found, MEASURES, seed) | {
        "optimum": model.solution.optimum,
        "blind": model.solution.blind,
        "conditions": len(rules.conditions),
        "examples": ("holdout", np.array(sizes)),
        "proved": (("holdout", "proxy"), proved.mean(axis=1)),
        "forgotten": ("holdout", forgotten.mean(axis=1)),
    }
    notes = []
    if not proved.all():
        notes.append(
            "The budget ran out in some trials, whose policies are correct but only the best found; `proved` is the share of the others."
        )
    if forgotten.any():
        notes.append(
            f"In {np.count_nonzero(forgotten):,} trials no policy was correct, and the wrong choices that no rule excludes were forgotten. A greater depth may help."
        )
    if model.holdout is not None:
        notes.append("The rows that the model's own [table] holds out play no part here.")
    settings = {"holdout": shares, "depth": depth, "trials": trials, "budget": budget}
    asked = datasets.request("generalise", model, settings=settings, seed=seed)
    made = _result(model, asked, variables, {"holdout": np.array(shares)}, notes)
    return made.assign_attrs(basis=brain.basis.name, brain=brain_text(brain))


def _each(name: str, given: Any, require: Callable[..., None], low: int, high: int) -> list[Any]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for value in values or [None]:
        require(name, value, low, high)
    return list(dict.fromkeys(values))


def _summaries(cells: tuple[str, ...], found: NDArray, measures: Sequence[str], seed: int) -> dict[str, Any]:
    """From (cells..., trials, proxies, measures). A lead is the weakest's less the shortest's, trial by trial."""
    variables: dict[str, Any] = {"seed": storable_seed(seed), "trials": found.shape[-3]}
    counted = np.ones(found.shape[:-2], bool)
    for name, values in zip(measures, np.moveaxis(found, -1, 0), strict=True):
        variables[f"{name}_trials"] = ((*cells, "trial", "proxy"), values)
        for label, dimensions, series, yes_or_no in (
            (name, (*cells, "proxy"), values, name.startswith("rate")),
            (f"{name}_lead", cells, values[..., 0] - values[..., 1], False),
        ):
            mean, low, high = mean_and_interval(series, counted, yes_or_no, possible_range(label))
            variables[label] = (dimensions, mean)
            variables[f"{label}_interval"] = ((*dimensions, "bound"), np.stack([low, high], axis=-1))
    return variables


def _result(
    named: Any,
    asked: Mapping[str, Any],
    variables: dict[str, Any],
    coordinates: dict[str, Any],
    notes: list[str],
) -> xr.Dataset:
    coordinates |= {"proxy": PROXIES, "bound": datasets.BOUNDS}
    return datasets.dataset(variables, coordinates, datasets.attributes(named, asked, notes))

"""Self-optimisation of a Hopfield network on weighted clauses, beside their exact optimum."""

from itertools import count
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from evobrain import limits
from evobrain.companions.hopfield import damage, exact, mapping
from evobrain.companions.hopfield.clauses import Problem
from evobrain.companions.hopfield.mapping import Network
from evobrain.companions.hopfield.optimising import PHASES, STRENGTH, Course, Optimiser
from evobrain.companions.hopfield.reading import ProblemLike, load_problem
from evobrain.errors import InputError, require_between, require_whole, unknown
from evobrain.foundations.compilation import in_parallel
from evobrain.foundations.randomness import first_stream, resolve_seed, storable_seed
from evobrain.results import datasets

REPLICATES = 20
DEFAULT_NANOSECONDS = 2 * 10**9  # roughly, for all the replicates
MOST_DECODED = 500  # nodes


def hopfield(
    problem: ProblemLike,
    *,
    learning: str = "always",
    rate: float | None = None,
    resets: int = 1000,
    steps: int = 20,
    replicates: int | None = None,
    solver_seconds: float = 3.0,
    seed: int | None = None,
    colours: int | None = None,
    weighting: str | None = None,
    progress: datasets.Progress | None = None,
) -> xr.Dataset:
    """Relax a Hopfield network before, during and after Hebbian learning, and score it on the original clauses.

    Parameters
    ----------
    problem : path or dict
        A .cnf, .wcnf or .toml file, or a dict with clauses, statements or borders.
    learning : str
        "always", at every step; or "good", only from settled states as good as any so far.
    rate : float, optional
        What a lesson adds to a weight; by default it is scaled to the problem.
    resets : int
        In each phase.
    steps : int
        For each node in a reset.
    replicates : int, optional
        Runs, with seed, seed + 1, and so on.
    solver_seconds : float
        Allowed for proving the optimum.
    seed : int, optional
        Fixes the result. It is drawn and reported if omitted.
    colours : int, optional
        Replaces that of a map.
    weighting : str, optional
        Replaces that of a map.
    progress : function, optional
        Called with how much is done, and the most that there is to do.

    Returns
    -------
    xarray.Dataset
        The first run in full, and the shares of all runs that reach the optimum.
    """
    overrides = {"colours": colours, "weighting": weighting}
    task, description = load_problem(problem, **{k: v for k, v in overrides.items() if v is not None})
    if learning not in STRENGTH:
        raise unknown("learning", learning, STRENGTH)
    require_whole("resets", resets, 1, limits.LESSONS)
    require_whole("steps", steps, 1, limits.STEPS_A_NODE)
    require_between("solver_seconds", solver_seconds, 0, 1e6)
    resets, steps, nodes = int(resets), int(steps), task.nodes
    limits.require_within("resets x steps x nodes", resets * steps * nodes, limits.LESSONS)
    limits.require_within("3 x resets x nodes", len(PHASES) * resets * nodes, limits.ARRAY_ENTRIES)
    nanoseconds = resets * (nodes * (nodes + 100) + 20 * len(task.clauses))
    replicates = (
        max(1, min(REPLICATES, DEFAULT_NANOSECONDS // nanoseconds)) if replicates is None else replicates
    )
    require_whole("replicates", replicates, 1, limits.REPLICATES)
    if rate is not None:
        require_between("rate", rate, 0, 1e20)
    seed, network = resolve_seed(seed), Network.of(task)
    optimiser = Optimiser(network, resets, steps * nodes, learning)
    used_rate = optimiser.default_rate if rate is None else float(rate)

    runs: list[Any] = [None] * replicates
    first: list[Any] = []  # only its course is kept
    done = count(1)

    def run_replicates(start: int, stop: int) -> None:
        for run in range(start, stop):
            course = optimiser.run(used_rate, first_stream(seed + run))
            scores, hard = task.scores(course.states)
            runs[run] = (
                scores[-1],
                scores.min(),
                scores[:resets].min(),
                damage.unstable(network, course.states[-1]).any(),
            )
            if run == 0:
                first.extend((course, scores, hard))
            if progress:
                progress(next(done), len(runs))

    in_parallel(run_replicates, replicates, replicates * nanoseconds)
    course, scores, hard = first
    finals, bests, unlearned, unstable = map(np.array, zip(*runs, strict=True))
    optimum = 0.0 if not bests.min() else exact.optimum(task, solver_seconds) if solver_seconds else np.nan
    optimum = float(np.minimum(optimum, bests.min()))  # the two can differ by rounding

    final, best = course.states[-1], course.states[scores.argmin()]
    learned = network.W + used_rate * course.counts
    decodable = nodes == len(task.variables) and nodes <= MOST_DECODED
    violated = np.flatnonzero(task.violated(final))
    variables: dict[str, Any] = {
        "final": scores[-1],
        "best_seen": scores.min(),
        "optimum": optimum,
        "final_hard_violations": hard[-1],
        "fewest_hard_violations": hard.min(),
        "final_share": _share(finals, optimum),
        "best_seen_share": _share(bests, optimum),
        "best_before_share": _share(unlearned, optimum),
        "local_minimum": not unstable[0],
        "local_minimum_share": 1 - unstable.mean(),
        "recovered": damage.recovered(network.W, learned) if decodable else np.nan,
        "rate": used_rate,
        "replicates": replicates,
        "seed": storable_seed(seed),
        "clauses": len(task.clauses),
        "hard_clauses": task.hard.sum(),
        "assignment": ("variable", _literals(task, best) * np.isfinite(scores.min())),
        "final_assignment": ("variable", _literals(task, final)),
        "violated_weight": (("phase", "reset"), scores.reshape(-1, resets)),
        "energy": (("phase", "reset"), course.energy.reshape(-1, resets)),
        "final_by_replicate": ("replicate", finals),
        "best_seen_by_replicate": ("replicate", bests),
        "weights_before": (("node", "other_node"), network.W),
        "weights_after": (("node", "other_node"), learned),
        "bias": ("node", network.bias),
        "constant": network.constant,
        "clause": ("violated", np.array([task.words(task.clauses[each]) for each in violated], str)),
        "clause_weight": ("violated", task.weights[violated]),
        "broken": ("violated", damage.broken(task, network, final)[violated]),
    }
    axes = {"phase": list(PHASES), "variable": list(task.variables), "violated": violated + 1}
    if task.map:
        variables |= _colouring(task, final)
        axes["region"] = list(task.map.regions)
    settings = {"problem": description, "learning": learning, "rate": rate, "resets": resets, "steps": steps}
    settings |= {"replicates": replicates, "solver_seconds": solver_seconds}
    asked = datasets.request("hopfield", None, settings=settings, seed=seed)
    notes = _notes(scores, optimum, mirrored=_is_mirrored(network, course))
    described = datasets.attributes(description["name"], asked, notes)
    return datasets.dataset(variables, axes, described)


def decode(
    weights: ArrayLike, bias: ArrayLike | None = None, *, learned: bool = False, pairs: int | None = None
) -> dict[str, Any]:
    """Read a Hopfield network's weights as clauses.

    Parameters
    ----------
    weights : array (nodes, nodes)
        A symmetric matrix.
    bias : array (nodes,), optional
        Each node's bias.
    learned : bool
        First remove the top eigen-component, which is most of what learning adds.
    pairs : int, optional
        Keep only this many of the largest weights.

    Returns
    -------
    clauses
        Strongest first, in the form that `hopfield` takes.
    """
    try:
        W = np.asarray(weights, float)
        b = np.zeros(len(W)) if bias is None else np.asarray(bias, float)
    except (TypeError, ValueError):
        raise InputError("expected arrays of numbers") from None
    if (
        not W.size
        or W.shape != b.shape * 2
        or b.ndim != 1
        or not (np.isfinite(W).all() and np.isfinite(b).all())
    ):
        raise InputError(f"expected finite weights (N, N) and a bias (N,), got {W.shape} and {b.shape}")
    limits.require_within("nodes", len(W), limits.NODES)
    if not np.allclose(W, W.T, rtol=1e-9, atol=0):
        raise InputError("weights: expected a symmetric matrix, since no other has an energy")
    if pairs is not None:
        require_whole("pairs", pairs, 0, limits.NODES**2)
    found = mapping.decoded(mapping.without_memory(W) if learned else W, b, pairs)
    clauses, strengths = [list(clause) for clause, _ in found], [weight for _, weight in found]
    return {"clauses": clauses, "weights": strengths, "variables": len(W)}


def _literals(task: Problem, state: NDArray) -> NDArray:
    return np.arange(1, len(task.variables) + 1) * state[: len(task.variables)]


def _share(scores: NDArray, optimum: float) -> float:
    rounding = min(1e-12 * optimum, 0.5)  # sums of whole weights are exact
    return float((scores <= optimum + rounding).mean()) if np.isfinite(optimum) else np.nan


def _colouring(task: Problem, state: NDArray) -> dict[str, Any]:
    """Colour 0 is none, or more than one."""
    assert task.map
    has = state[: len(task.variables)].reshape(-1, task.map.colours) > 0
    ends = np.array(task.map.borders)
    colour, clash = (has.argmax(axis=1) + 1) * (has.sum(axis=1) == 1), has[ends].all(axis=1).any(axis=1)
    return {
        "violated_borders": clash.sum(),
        "uncoloured_regions": (colour == 0).sum(),
        "colour": ("region", colour),
        "border_regions": (("border", "end"), ends),
        "border_violated": ("border", clash),
    }


def _is_mirrored(network: Network, course: Course) -> bool:
    """Whether the final state is worse than all before learning, and its opposite is not."""
    opposite = course.energy[-1] + 2 * network.bias @ course.states[-1]
    return bool(opposite <= course.energy[: len(course.energy) // len(PHASES)].max() < course.energy[-1])


def _notes(scores: NDArray, optimum: float, mirrored: bool) -> list[str]:
    notes = []
    if np.isinf(optimum):
        notes.append("The hard clauses cannot all hold, so there is no solution.")
    elif np.isinf(scores.min()):
        notes.append("Every settled state of this seed violates a hard clause, so it found no solution.")
    elif np.isinf(scores[-1]):
        notes.append("The final state violates a hard clause, so it is no solution.")
    if mirrored:
        notes.append(
            "The last reset fell into the mirror image of a better state, since Hebbian learning stores both alike."
        )
    if np.isnan(optimum):
        notes.append(
            "The optimum was not proved, so there are no shares of replicates; more solver seconds may prove it."
        )
    return notes

"""A Hopfield controller in an encounter: its drives weighed by hand, by evolution or with learning."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from evobrain import limits
from evobrain.companions.hopfield.controllers import LEARNING, Controller
from evobrain.companions.hopfield.drives import Drives
from evobrain.encounters.reading import load_encounter
from evobrain.encounters.results import encounter_result
from evobrain.errors import InputError, listing, require_between, require_whole, unknown
from evobrain.evolution.assembly import assemble_and_run
from evobrain.evolution.checkpoints import SECONDS
from evobrain.evolution.encodings import Encoding
from evobrain.evolution.method import Method
from evobrain.evolution.options import METHOD, checked
from evobrain.evolution.recorders import Series
from evobrain.evolution.run import Run
from evobrain.evolution.verdicts import Verdict
from evobrain.files.disk import PathLike
from evobrain.files.models import ModelLike
from evobrain.foundations.randomness import first_stream, resolve_seed, storable_seed
from evobrain.results import datasets
from evobrain.results.datasets import Progress

GENERATIONS, GENERATIONS_WITH_LEARNING = 1_000, 100
ENCOUNTERS, RATE = 200, 16.0
LIVES = 256  # fresh ones, in which a brain that learns is scored
TRIALS = 16  # lives in which each of the last generation is tried, to find its best
SPARE = 2**40  # random streams from here on are beyond those of any generation


def control(
    model: ModelLike,
    drives: Sequence[str] | None = None,
    *,
    hidden: Sequence[str] = (),
    weights: ArrayLike | None = None,
    learning: str = "none",
    encounters: int | None = None,
    rate: float | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_seconds: float = SECONDS,
    **evolution: Any,
) -> xr.Dataset:
    """Score a Hopfield network of drives against the Bayes optimum of an encounter.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    drives : list of str, optional
        Clauses such as "colour=red and not wary -> eat". By default each sense level urges each action.
    hidden : list of str
        The names of variables that are neither senses nor actions.
    weights : float or list, optional
        One for all drives, or one for each. If omitted, they evolve.
    learning : str
        "habit" reinforces what the brain does, and "reward" tries actions at random and reinforces each
        by its payoff.
    encounters : int, optional
        In the youth in which it learns.
    rate : float, optional
        Of that Hebbian learning.
    seed : int, optional
        Fixes the result. It is drawn and reported if omitted.
    progress : function, optional
        Called with how much is done, and the most that there is to do.
    checkpoint : path, optional
        A file that is kept up to date. The same call then resumes from it.
    checkpoint_seconds : float
        How often that file is written.
    **evolution
        The options of `evolve` that set the method, from `population` to `callback`.

    Returns
    -------
    xarray.Dataset
        The drives' weights, the strategy and its regret.
    """
    controller, own = _controller(model, drives, hidden, learning, encounters, rate)
    if weights is None:
        return assemble_and_run(
            partial(_run, controller, own),
            evolution | {"seed": seed},
            progress,
            checkpoint,
            checkpoint_seconds,
        )
    if evolution or checkpoint:
        raise InputError(
            f"{listing(evolution or ['checkpoint'])}: no effect, since weights that are given do not evolve"
        )
    given, seed = _weights(weights, len(controller.drives.texts)), resolve_seed(seed)
    asked = datasets.request("control", controller.model, settings=own | {"weights": given}, seed=seed)
    return _result(controller, given, asked, {"seed": storable_seed(seed)})


def assemble(
    model: ModelLike,
    drives: Sequence[str] | None = None,
    *,
    hidden: Sequence[str] = (),
    learning: str = "none",
    encounters: int | None = None,
    rate: float | None = None,
    **evolution: Any,
) -> Run:
    return _run(*_controller(model, drives, hidden, learning, encounters, rate), **evolution)


def _controller(
    model: ModelLike,
    drives: Sequence[str] | None,
    hidden: Sequence[str],
    learning: str,
    encounters: int | None,
    rate: float | None,
) -> tuple[Controller, dict[str, Any]]:
    """The controller, and the settings that ask for it again."""
    world = load_encounter(model)
    if learning not in LEARNING:
        raise unknown("learning", learning, LEARNING)
    if learning == "none" and (encounters, rate) != (None, None):
        raise InputError("encounters and rate have no effect without learning; leave them out")
    youth, pace = ENCOUNTERS if encounters is None else encounters, RATE if rate is None else rate
    require_whole("encounters", youth, 1, limits.YOUTH)
    require_between("rate", pace, 0, 1e20)
    texts, names = None if drives is None else _listed(drives), _listed(hidden)
    controller = Controller(Drives.of(world, texts, names), learning, int(youth), float(pace))
    own: dict[str, Any] = {"drives": texts, "hidden": names, "learning": learning}
    own |= {} if learning == "none" else {"encounters": youth, "rate": pace}
    return controller, own


def _run(controller: Controller, own: Mapping[str, Any], **options: Any) -> Run:
    learns = controller.learning != "none"
    method = Method(
        checked(options, METHOD),
        {},
        GENERATIONS_WITH_LEARNING if learns else GENERATIONS,
        can_stop=not learns,
    )
    entries = max(method.settings.population, LIVES) * len(controller.drives.pressing)
    limits.require_within("population x data", entries, limits.ARRAY_ENTRIES // 4)
    verdict = BestDrives(
        controller, method, datasets.request("control", controller.model, **method.details(**own))
    )
    return Run(
        method,
        [verdict.population],
        verdict,
        method.watchers(verdict.population, np.abs),
        verdict.request,
        verdict.report,
    )


class BestDrives(Series, Verdict):
    """A drive's weight is the size of its gene. What is learned is not inherited."""

    def __init__(self, controller: Controller, method: Method, request: dict[str, Any]) -> None:
        super().__init__("history", self._least_and_mean_regret)
        self.controller = controller
        self.method = method
        self.request = request
        self.learns = controller.learning != "none"
        self.population = method.population(self._fitness, Encoding(len(controller.drives.texts)))
        self.best = self.population.genomes[0].copy()
        self.spare_streams = first_stream(method.seed) + SPARE + 1
        self._regrets = np.empty(0)

    def _fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        self._regrets = self.controller.regrets(np.abs(genomes), stream)
        return self.controller.model.solution.optimum - self._regrets

    def _least_and_mean_regret(self, generation: int) -> tuple[float, float]:
        genomes = self.population.genomes
        if self.method.own_fitness:
            self._fitness(genomes, generation, self.spare_streams + TRIALS + generation)
        if self.learns:
            self.regret = self._regrets.mean()
        elif self._regrets.min() < self.regret:
            self.best, self.regret = genomes[self._regrets.argmin()].copy(), self._regrets.min()
        self.stops = self.method.stops_early and self.regret <= self.controller.model.solution.tolerance
        return self._regrets.min(), self._regrets.mean()

    def state(self) -> dict[str, NDArray]:
        return super().state() | {"champion": self.best, "regret": np.array(self.regret)}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        super().restore(state)
        self.best, self.regret = state["champion"], float(state["regret"])

    def report(self) -> xr.Dataset:
        best, history = self.best, self.values
        if self.learns:  # the best of one life is only the luckiest
            weights = np.abs(self.population.genomes)
            tried = [self.controller.regrets(weights, self.spare_streams + trial) for trial in range(TRIALS)]
            best = weights[np.sum(tried, axis=0).argmin()]
        variables = self.method.counts(self.population) | {
            "mean_regret": history[-1, 1],
            "regret_history": ("generation", history[:, 0].copy()),
            "mean_regret_history": ("generation", history[:, 1].copy()),
        }
        weights = np.abs(best).astype(float)
        return _result(self.controller, weights, self.request, variables, generation=np.arange(len(history)))


def _result(
    controller: Controller, weights: NDArray, asked: dict[str, Any], variables: dict[str, Any], **axes: Any
) -> xr.Dataset:
    model, solution, learns = controller.model, controller.model.solution, controller.learning != "none"
    choices = controller.choices(
        np.tile(weights, (LIVES if learns else 1, 1)), first_stream(asked["seed"]) + SPARE
    )
    regrets = solution.loss[np.arange(len(solution.loss)), choices].sum(axis=1)
    strategy = np.transpose([(choices == action).mean(axis=0) for action in range(len(model.actions))])
    variables = variables | {
        "fitness": solution.optimum - regrets.mean(),
        "regret": regrets.mean(),
        "regret_error": regrets.std(ddof=1) / np.sqrt(LIVES) if learns else 0.0,
        "tolerance": solution.tolerance,
        "converged": regrets.mean() <= solution.tolerance,
        "drive_weight": ("drive", weights),
        "strategy": (("datum", "action"), strategy),
    }
    if not learns:
        variables["choice"] = ("datum", choices[0].astype(int))
    notes = [
        f"The regret is the mean of {LIVES} fresh lives, each scored exactly once it has learned."
    ] * learns
    return encounter_result(model, None, asked, variables, notes, drive=list(controller.drives.texts), **axes)


def _listed(given: Sequence[str]) -> list[str]:
    if isinstance(given, Mapping):
        raise InputError("expected a list of drives or names; their weights go in `weights`")
    return [given] if isinstance(given, str) else list(given)


def _weights(given: ArrayLike, drives: int) -> NDArray:
    try:
        weights = np.broadcast_to(np.asarray(given, float), drives).copy()
    except (TypeError, ValueError):
        raise InputError(f"weights: expected one number, or one for each of the {drives} drives") from None
    for weight in weights.tolist():
        require_between("weights", weight, 0, limits.MAGNITUDE)
    return weights

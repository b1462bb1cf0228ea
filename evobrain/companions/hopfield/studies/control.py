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
from evobrain.evolution.checkpoints import SECONDS
from evobrain.files.disk import PathLike
from evobrain.files.models import ModelLike
from evobrain.foundations.randomness import first_stream, resolve_seed
from evobrain.results import datasets
from evobrain.results.datasets import Progress
from evobrain.studies.runs import Run, run_planned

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
    """Score a network of drives against the Bayes optimum of an encounter.

    drives      clauses such as "colour=red and not wary -> eat"; by default each sense level urges each action
    hidden      the names of variables that are neither senses nor actions
    weights     one for all drives, or one for each; if omitted they evolve, with the settings of `evolve`
    learning    Hebbian, in a youth of `encounters` and at `rate`: "habit" reinforces what the brain does, and
                "reward" tries actions at random and reinforces each by its payoff
    """
    controller, own = _controller(model, drives, hidden, learning, encounters, rate)
    if weights is None:
        return run_planned(
            partial(DriveRun, controller, own),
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
    return _result(controller, given, asked, {"seed": datasets.storable_seed(seed)})


def plan(
    model: ModelLike,
    drives: Sequence[str] | None = None,
    *,
    hidden: Sequence[str] = (),
    learning: str = "none",
    encounters: int | None = None,
    rate: float | None = None,
    **evolution: Any,
) -> Run:
    return DriveRun(*_controller(model, drives, hidden, learning, encounters, rate), **evolution)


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


class DriveRun(Run):
    """A drive's weight is the size of its gene. What is learned is not inherited."""

    def __init__(self, controller: Controller, own: Mapping[str, Any], **options: Any) -> None:
        self.controller, self.learns = controller, controller.learning != "none"
        length = GENERATIONS_WITH_LEARNING if self.learns else GENERATIONS
        super().__init__(len(controller.drives.texts), {}, length, **options)
        limits.require_within(
            "population x data",
            max(self.settings.population, LIVES) * len(controller.drives.pressing),
            limits.ARRAY_ENTRIES // 4,
        )
        self.history = np.zeros((self.last_generation + 1, 2))  # the least regret, and the mean
        self.champion, self.regret = self.loop.genomes[0].copy(), np.inf
        self.spare_streams = first_stream(self.seed) + SPARE + 1
        self._scored = -1, np.empty(0)
        self.request = datasets.request("control", controller.model, **self.details(**own))

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        return self.controller.model.solution.optimum - self._regrets(genomes, generation, stream)

    def observe(self, generation: int, genomes: NDArray, fitness: NDArray) -> bool:
        regrets = self._regrets(genomes, generation, self.spare_streams + TRIALS + generation)
        self.history[generation] = regrets.min(), regrets.mean()
        if self.learns:
            self.regret = regrets.mean()
            return False
        if regrets.min() < self.regret:
            self.champion, self.regret = genomes[regrets.argmin()].copy(), regrets.min()
        return self.generations is None and self.regret <= self.controller.model.solution.tolerance

    def _regrets(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        """Kept from `fitness` for `observe`, unless a toolbox's own evaluate took its place."""
        if self._scored[0] != generation:
            self._scored = generation, self.controller.regrets(np.abs(genomes), stream)
        return self._scored[1]

    def memory(self) -> dict[str, NDArray]:
        history = self.history[: self.loop.generation + 1]
        return {"history": history, "champion": self.champion, "regret": np.array(self.regret)}

    def recall(self, memory: Mapping[str, NDArray]) -> None:
        self.history[: len(memory["history"])] = memory["history"]
        self.champion, self.regret = memory["champion"], float(memory["regret"])

    def report(self) -> xr.Dataset:
        champion, history = self.champion, self.history[: self.loop.generation + 1]
        if self.learns:  # the best of one life is only the luckiest
            weights = np.abs(self.loop.genomes)
            tried = [self.controller.regrets(weights, self.spare_streams + trial) for trial in range(TRIALS)]
            champion = weights[np.sum(tried, axis=0).argmin()]
        variables = self.counts() | {
            "mean_regret": history[-1, 1],
            "regret_history": ("generation", history[:, 0].copy()),
            "mean_regret_history": ("generation", history[:, 1].copy()),
        }
        weights = np.abs(champion).astype(float)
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

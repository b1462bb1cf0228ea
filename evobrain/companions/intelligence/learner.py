"""Evolving a learning brain on one sample of programs, and reporting it on another."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.companions.intelligence import studies
from evobrain.companions.intelligence.programs import Programs
from evobrain.companions.intelligence.reference_machine import MID, REWARD_STEP
from evobrain.companions.intelligence.studies import Examination
from evobrain.errors import require_whole
from evobrain.evolution.assembly import assemble_and_run
from evobrain.evolution.checkpoints import SECONDS
from evobrain.evolution.encodings import Encoding
from evobrain.evolution.method import Method
from evobrain.evolution.options import METHOD, checked
from evobrain.evolution.recorders import Series
from evobrain.evolution.run import Run
from evobrain.evolution.verdicts import Verdict
from evobrain.files.disk import PathLike
from evobrain.foundations.randomness import first_stream
from evobrain.results import datasets
from evobrain.results.datasets import Progress
from evobrain.sequential.agents import FEATURES, Learner

DEFAULTS, GENERATIONS = {"algorithm": "cma", "population": 24}, 40
TRAINING, BATCH = 2_000, 64
CANDIDATES = 6  # generations whose mean brain is tried on the whole training sample
RIVAL = "q-lambda"


def evolve_learner(
    *,
    progress: Progress | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_seconds: float = SECONDS,
    **options: Any,
) -> xr.Dataset:
    """Evolve a brain that learns within its life, and score it beside Q(lambda) on programs that it never met.

    Parameters
    ----------
    progress : function, optional
        Called with how much is done, and the most that there is to do.
    checkpoint : path, optional
        A file that is kept up to date. The same call then resumes from it.
    checkpoint_seconds : float
        How often that file is written.
    **options
        `cycles` in a life; `training`, the programs that evolution may use; `batch`, how many of those
        each generation lives in; `programs` in the other sample, which is that of `intelligence` with
        the same seed; and the options of `evolve` that set the method.

    Returns
    -------
    xarray.Dataset
        Its weights, its score and its lead.
    """
    return assemble_and_run(assemble, options, progress, checkpoint, checkpoint_seconds)


def assemble(
    *,
    cycles: int = studies.CYCLES,
    programs: int = studies.PROGRAMS,
    training: int = TRAINING,
    batch: int | None = None,
    **options: Any,
) -> Run:
    method = Method(checked(options, METHOD), DEFAULTS, GENERATIONS)
    verdict = Training(method, cycles, programs, training, batch)
    return Run(
        method,
        [verdict.population],
        verdict,
        method.watchers(verdict.population),
        verdict.request,
        verdict.report,
    )


class Training(Series, Verdict):
    """It keeps each generation's mean fitness and mean brain."""

    def __init__(self, method: Method, cycles: int, programs: int, training: int, batch: int | None) -> None:
        super().__init__("history", self._means)
        self.method = method
        self.seed = method.seed
        self.population = method.population(self.fitness, Encoding(len(FEATURES)))
        Examination([RIVAL, {}], cycles, programs, self.seed)  # refuse now what the report would
        require_whole("training", training, 1, limits.PROGRAMS)
        batch = min(BATCH, training) if batch is None else batch
        require_whole("batch", batch, 1, training)
        length, pairs = method.last_generation + 1, int(batch) * method.settings.population
        limits.require_within("population x batch", pairs, limits.ARRAY_ENTRIES)
        work = 2 * int(cycles) * (length * pairs + CANDIDATES * int(training))
        limits.require_within("cycles in all", work, limits.CYCLES_IN_ALL, "use fewer generations or cycles")
        self.cycles, self.programs, self.batch, self.stream = cycles, programs, batch, first_stream(self.seed)
        self.training = Programs.drawn(training, self.stream + studies.TRAINING_SAMPLE)
        details = method.details(cycles=cycles, programs=programs, training=training, batch=batch)
        self.request = datasets.request("evolve_learner", None, **details)

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        """All live in the same programs with the same luck, so that their differences are their own."""
        chosen = np.random.default_rng(stream).choice(len(self.training.strata), self.batch, replace=False)
        return self._earnings(genomes, chosen, stream)

    def _means(self, generation: int) -> tuple[float, ...]:
        genomes, fitness = self.population.genomes, self.population.fitness
        lengths = np.linalg.norm(genomes.astype(float), axis=1, keepdims=True)  # which change no choice
        self.regret = MID * REWARD_STEP - fitness.mean()
        return fitness.mean(), *(genomes / lengths).mean(axis=0)

    def report(self) -> xr.Dataset:
        # A generation's fittest is mostly its luckiest, so the brain is a generation's mean.
        tried = np.unique(np.linspace(0, self.population.generation, CANDIDATES).round().astype(int))
        everywhere = np.arange(len(self.training.strata))
        trained = self._earnings(self.values[tried, 1:], everywhere, self.stream + studies.TRAINING_LIVES)
        weights = self.values[tried[trained.argmax()], 1:]
        both = Examination([RIVAL, _named(weights)], self.cycles, self.programs, self.seed).run()
        own, rival = both.sel(agent="brain", rival=RIVAL), both.sel(agent=RIVAL)
        shared = ("score", "error", "interval", "discarded", "lead", "lead_interval", "cycles", "programs")
        variables = {
            **{name: (own[name].dims, own[name].values) for name in shared},
            "rival_score": rival["score"].values,
            "rival_interval": ("bound", rival["interval"].values),
            "training": len(everywhere),
            "training_score": trained.max(),
            "chosen_generation": tried[trained.argmax()],
            **self.method.counts(self.population),
            "weights": ("feature", weights.copy()),
            "mean_history": ("generation", self.values[:, 0].copy()),
            "training_history": ("candidate", trained),
        }
        axes = {
            "bound": datasets.BOUNDS,
            "feature": list(FEATURES),
            "generation": np.arange(len(self.values)),
            "candidate": tried,
        }
        described = datasets.attributes(studies.WORLD, self.request, both.attrs["notes"].splitlines())
        return datasets.dataset(variables, axes, described)

    def _earnings(self, genomes: NDArray, chosen: NDArray, stream: int) -> NDArray:
        """A time-out earns 0 here, or a brain could evolve to be rid of the programs that it does badly in."""
        brains = [Learner.brain(_named(genome)) for genome in genomes]
        return np.nan_to_num(self.training.rewards(brains, chosen, np.array([self.cycles]), stream)).mean(
            (0, 2)
        )


def _named(weights: NDArray) -> dict[str, float]:
    return dict(zip(FEATURES, weights.tolist(), strict=True))

"""Evolution in an environment, of brains over features of their history, against the optimal informed agent."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.brain_files import brain_text
from evobrain.encounters.evolving.schedules import WORLDS_KEPT, Schedule
from evobrain.errors import InputError
from evobrain.evolution.encodings import encoding_for
from evobrain.evolution.genotypes import distinct
from evobrain.evolution.method import Method
from evobrain.evolution.operators import at_least
from evobrain.evolution.options import refuse
from evobrain.evolution.run import Run
from evobrain.evolution.settings import mutation_sizes
from evobrain.evolution.verdicts import POPULATION, BestBrain, Target, WholePopulation, population_defaults
from evobrain.landscapes.trajectory import Trajectory
from evobrain.landscapes.views import Landscape
from evobrain.results import datasets
from evobrain.runs.encounters import LEAPS, STEPS
from evobrain.runs.recording import TRACED_BRAINS, asked_for
from evobrain.sequential import policies, results
from evobrain.sequential.arena import arena_for
from evobrain.sequential.brains import brain_of, founding_genes
from evobrain.sequential.mdp import reward_scale
from evobrain.sequential.model import Environment, Lifetime
from evobrain.sequential.optimum import optimum, span

TERMS = ("horizon", "discount", "sees_reward")
GENERATIONS = 500
CONVERGED = 1e-3  # of optimum - blind
REFUSED = {
    "shared": "its states change within each life, by the agent's own actions",
    "prices": "it has one stream of observations, and no separate senses",
    "percepts": "its observations are named, and no numeric sense",
    "new_genes": "a larger basis there is a longer memory, which changes the situations that a brain can be in",
    "split": "`landscape` lists every brain of a basis there, the best included",
}


class Stage:
    """One environment, with the situations that brains of a basis meet in it and the most that can be earned."""

    def __init__(self, model: Lifetime, options: Mapping[str, Any]) -> None:
        self.model = results.on_terms(model, **asked_for(options, *TERMS))
        self.arena = arena_for(self.model, options.get("basis"))
        self.best, self.blind, self.span = optimum(self.model), self.arena.blind(), span(self.model)
        self.rewards = (
            self.model.usual_rewards if isinstance(self.model, Environment) else self.arena.moves.rewards
        )
        self.rounding = 1e-15 * abs(self.best.lower) * min(self.span, 1e4)
        rounding = max(2 * self.best.precision, 1e-11 * reward_scale(self.rewards) * self.span, self.rounding)
        self.tolerance = max(CONVERGED * (self.best.lower - self.blind), rounding)


def assemble(model: Lifetime, options: Mapping[str, Any]) -> Run:
    refuse(options, "an environment", REFUSED)
    schedule, softmax, episodes = (
        Schedule.of(model, options, GENERATIONS),
        "stochastic" in options,
        options.get("encounters"),
    )
    stage_of = lru_cache(WORLDS_KEPT)(partial(Stage, options=options))
    home = stage_of(schedule.world_at(0))
    if any(stage_of(world).arena.functions != home.arena.functions for world in schedule.worlds()):
        raise InputError(
            "schedule: it changes what a brain can remember, so the same weights would not fit every generation"
        )
    founder, record = (
        founding_genes(options["founders"], home.model, home.arena, softmax)
        if "founders" in options
        else (None, None)
    )
    encoding = encoding_for(options, home.arena.genes, founder)
    sparse = home.arena.is_table and "subspace" not in options

    def exact(genomes: NDArray, generation: int = 0) -> NDArray:
        arena, genes = stage_of(schedule.world_at(generation)).arena, encoding.decode(genomes)
        return (
            policies.values(arena, policies.chances(arena, genes, softmax))
            if softmax
            else arena.fitness(genes)
        )

    def fitness(genomes: NDArray, generation: int, stream: int) -> NDArray:
        if episodes:
            arena = stage_of(schedule.world_at(generation)).arena
            earned = policies.lived(
                arena, policies.chances(arena, encoding.decode(genomes), softmax), episodes, stream
            )
        else:
            earned = exact(genomes, generation)
        earned = earned if (cost := encoding.cost(genomes)) is None else earned - cost
        return earned if floor is None else at_least(floor, earned)

    def judge(generation: int) -> tuple[NDArray, float]:
        kinds, kind = distinct(population.genomes)
        return exact(kinds, generation)[kind], stage_of(schedule.world_at(generation)).best.lower

    verdict: BestBrain | WholePopulation
    if episodes or schedule.steps:
        floor = min(stage.rewards.min() * stage.span for stage in map(stage_of, schedule.worlds()))
        defaults, _ = population_defaults(
            floor, home.best.lower - home.blind, home.best.lower, encoding.length, LEAPS if sparse else STEPS
        )
        method = Method(schedule.with_length(options), defaults | {"population": POPULATION}, GENERATIONS)
        population, verdict = (
            method.population(fitness, encoding, founder=founder),
            WholePopulation(judge, floor, method),
        )
    else:
        floor, method = (
            None,
            Method(options, {"mutation_size": mutation_sizes(sparse)}, GENERATIONS, can_stop=True),
        )
        target = Target(
            home.best.lower,
            home.tolerance,
            exact,
            lambda genomes: target.optimum - exact(genomes),
            lambda genome: (target.regrets(genome[None])[0],) * 2,
            doubt=home.best.upper - home.best.lower,
        )
        population = method.population(fitness, encoding, founder=founder)
        verdict = BestBrain(target, population, method, costly=encoding.cost(population.genomes) is not None)
    asked = (
        asked_for(options, *TERMS, "encounters", "stochastic")
        | schedule.settings
        | ({} if founder is None else {"founders": record})
    )
    request = datasets.request("evolve", model, **method.details(basis=home.arena.basis, **asked))

    def report() -> xr.Dataset:
        last, genomes = population.generation, population.genomes
        stage = stage_of(schedule.world_at(last))
        arena, lower, upper = stage.arena, stage.best.lower, stage.best.upper
        if isinstance(verdict, BestBrain):
            # A brain's value is itself a lower bound, and only the upper one can show convergence.
            lower = target.optimum = (
                lower if lower - verdict.history.best > stage.rounding else verdict.history.best
            )
            target.doubt = max(upper - max(lower, stage.best.lower), 0.0)
            upper, (best, figures, notes) = lower + target.doubt, verdict.findings()
            if method.stops_early and not figures["converged"]:
                notes.append(
                    "The optimal agent may use more of its history, or of the time left, than this basis holds."
                )
        else:
            values = judge(last)[0]
            best, figures = (
                genomes[values.argmax()],
                verdict.findings(
                    values, max(lower - stage.blind, 10 * stage.tolerance), margin=upper - lower
                ),
            )
            notes = verdict.notes("a life's mean return" if episodes else "exact fitness") + schedule.notes
        shape = ({"action": len(model.actions)} if arena.labels else {}) | {"function": len(arena.functions)}
        genes = encoding.decode(best[None])[0]
        variables = {
            **results.baselines(stage.model, stage.best),
            "optimum": lower,
            "upper_bound": upper,
            "blind": stage.blind,
            "gap": max(lower - stage.blind, 0.0),
            **figures,
            **method.counts(population),
            **schedule.variables(last),
            "weights": (tuple(shape), genes.astype(float).reshape(*shape.values())),
            "population": (
                ("individual", *shape),
                encoding.decode(genomes).astype(float).reshape(-1, *shape.values()),
            ),
        }
        axes = {"generation": np.arange(last + 1), "function": arena.functions, **schedule.labels}
        if arena.labels:
            variables["choice"], axes["memory"] = ("memory", arena.choices(genes)), arena.labels
            variables |= (
                {"strategy": (("memory", "action"), policies.chances(arena, genes[None], softmax)[0])}
                if softmax
                else {}
            )
        else:
            variables |= policies.exploration(arena, genes, softmax)
        run = results.result(stage.model, request, variables, notes + results.bound_notes(stage.best), **axes)
        return run.assign_attrs(
            basis=arena.basis, brain=brain_text(brain_of(stage.model, arena, genes, softmax))
        )

    recorders = method.watchers(population, encoding.decode)
    if "trace" in options:
        recorders.append(
            Trajectory(
                population,
                method.last_generation,
                lambda: Landscape(partial(exact, generation=population.generation), None, TRACED_BRAINS),
            )
        )
    return Run(method, [population], verdict, recorders, request, report)

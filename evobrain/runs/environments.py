"""Evolution in an environment, of brains over features of their history, against the optimal informed agent."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.brain_files import brain_text
from evobrain.encounters.evolving.schedules import Schedule
from evobrain.evolution.method import Method
from evobrain.evolution.options import refuse
from evobrain.evolution.population import Population
from evobrain.evolution.run import Run
from evobrain.evolution.settings import mutation_sizes
from evobrain.evolution.verdicts import POPULATION, BestBrain, Target, WholePopulation, population_defaults
from evobrain.landscapes.trajectory import Trajectory
from evobrain.landscapes.views import Landscape
from evobrain.results import datasets
from evobrain.runs.encounters import LEAPS, STEPS
from evobrain.runs.recording import TRACED_BRAINS, asked_for
from evobrain.sequential import policies, results
from evobrain.sequential.brains import brain_of
from evobrain.sequential.model import Lifetime
from evobrain.sequential.worlds import TERMS, Episodes

GENERATIONS = 500
REFUSED = {
    "shared": "its states change within each life, by the agent's own actions",
    "prices": "it has one stream of observations, and no separate senses",
    "percepts": "its observations are named, and no numeric sense",
    "new_genes": "a larger basis there is a longer memory, which changes the situations that a brain can be in",
    "split": "`landscape` lists every brain of a basis there, the best included",
}


def assemble(model: Lifetime, options: Mapping[str, Any]) -> Run:
    refuse(options, "an environment", REFUSED)
    world = Episodes(Schedule.of(model, options, GENERATIONS), options)
    home, encoding = world.home, world.encoding
    verdict: BestBrain | WholePopulation
    if world.floor is None:
        method = Method(options, {"mutation_size": mutation_sizes(world.sparse)}, GENERATIONS, can_stop=True)
        population = method.population(world.fitness, encoding, founder=world.founder)
        verdict = BestBrain(_target(world), population, method, costly=encoding.is_costly)
    else:
        sizes, best = LEAPS if world.sparse else STEPS, home.best.lower
        defaults, _ = population_defaults(world.floor, best - home.blind, best, encoding.length, sizes)
        method = Method(
            world.schedule.with_length(options), defaults | {"population": POPULATION}, GENERATIONS
        )
        population = method.population(world.fitness, encoding, founder=world.founder)
        verdict = WholePopulation(lambda at: world.judge(population.genomes, at), world.floor, method)

    def landscape() -> Landscape:
        return Landscape(partial(world.exact, generation=population.generation), None, TRACED_BRAINS)

    recorders = method.watchers(population, encoding.decode)
    if "trace" in options:
        recorders.append(Trajectory(population, method.last_generation, landscape))
    asked = world.settings | asked_for(options, *TERMS, "encounters", "stochastic")
    request = datasets.request("evolve", model, **method.details(**asked))
    return Run(
        method,
        [population],
        verdict,
        recorders,
        request,
        partial(_report, world, population, verdict, method, request),
    )


def _target(world: Episodes) -> Target:
    def regrets(genomes: NDArray) -> NDArray:
        return target.optimum - world.exact(genomes)

    def regret_of(genome: NDArray) -> tuple[float, float]:
        return (regret := regrets(genome[None])[0]), regret

    best = world.home.best
    target = Target(
        best.lower, world.home.tolerance, world.exact, regrets, regret_of, doubt=best.upper - best.lower
    )
    return target


def _report(
    world: Episodes,
    population: Population,
    verdict: BestBrain | WholePopulation,
    method: Method,
    request: Any,
) -> xr.Dataset:
    last, genomes = population.generation, population.genomes
    era, schedule = world.era(last), world.schedule
    arena, lower, upper = era.arena, era.best.lower, era.best.upper
    if isinstance(verdict, BestBrain):
        # A brain's value is itself a lower bound, and only the upper one can show convergence.
        found = verdict.history.best
        lower = verdict.target.optimum = lower if lower - found > era.rounding else found
        verdict.target.doubt = max(upper - max(lower, era.best.lower), 0.0)
        upper, (best, figures, notes) = lower + verdict.target.doubt, verdict.findings()
        if method.stops_early and not figures["converged"]:
            notes.append(
                "The optimal agent may use more of its history, or of the time left, than this basis holds."
            )
    else:
        values = world.judge(genomes, last)[0]
        best = genomes[values.argmax()]
        figures = verdict.findings(values, max(lower - era.blind, 10 * era.tolerance), margin=upper - lower)
        notes = verdict.notes("a life's mean return" if world.count else "exact fitness") + schedule.notes
    shape = ({"action": len(era.model.actions)} if arena.labels else {}) | {"function": len(arena.functions)}
    genes, everyone = world.encoding.decode(best[None])[0], world.encoding.decode(genomes)
    variables = {
        **results.baselines(era.model, era.best),
        "optimum": lower,
        "upper_bound": upper,
        "blind": era.blind,
        "gap": max(lower - era.blind, 0.0),
        **figures,
        **method.counts(population),
        **schedule.variables(last),
        "weights": (tuple(shape), genes.astype(float).reshape(*shape.values())),
        "population": (("individual", *shape), everyone.astype(float).reshape(-1, *shape.values())),
    }
    axes = {"generation": np.arange(last + 1), "function": arena.functions, **schedule.labels}
    if arena.labels:
        variables["choice"], axes["memory"] = ("memory", arena.choices(genes)), arena.labels
        if world.softmax:
            variables["strategy"] = ("memory", "action"), policies.chances(arena, genes[None], True)[0]
    else:
        variables |= policies.exploration(arena, genes, world.softmax)
    run = results.result(era.model, request, variables, notes + results.bound_notes(era.best), **axes)
    return run.assign_attrs(
        basis=arena.basis, brain=brain_text(brain_of(era.model, arena, genes, world.softmax))
    )

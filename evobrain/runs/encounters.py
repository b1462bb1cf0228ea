"""Evolution in an encounter. On exact fitness the best brain is judged, and under luck or change the population."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.brain_files import brain_text
from evobrain.encounters.brains import Brain
from evobrain.encounters.cells import Cells, Sample
from evobrain.encounters.evolving.brains import Brains
from evobrain.encounters.evolving.findings import Findings, brain_findings
from evobrain.encounters.evolving.regrets import Regrets
from evobrain.encounters.evolving.schedules import Schedule
from evobrain.encounters.evolving.worlds import Lives, SharedLives
from evobrain.encounters.lives.habitats import conduct_on
from evobrain.encounters.model import Encounter
from evobrain.encounters.results import encounter_result
from evobrain.encounters.sampling import STUDENT
from evobrain.encounters.scoring import Regret, Scorer
from evobrain.encounters.studies.score import holdout_figures, regret_figures
from evobrain.evolution.genotypes import distinct
from evobrain.evolution.method import Method
from evobrain.evolution.population import Population
from evobrain.evolution.recorders import Average
from evobrain.evolution.run import Run
from evobrain.evolution.verdicts import (
    GENERATION_CAP,
    GENERATIONS,
    BestBrain,
    Target,
    WholePopulation,
    population_defaults,
)
from evobrain.foundations.channels import translate
from evobrain.landscapes.regret_split import split_note
from evobrain.results import datasets
from evobrain.runs.recording import asked_for, landscape_of, population_of, recorders_of, split_of

# Mutation sizes for dense and for sparse genes, under proportional selection
STEPS, LEAPS = (0.02, 1.0), (0.5, 10.0)
# With shared states a varied population chases the latest of them, which costs growth and biases its mean strategy.
SHARED = {"sizes": (0.02, 0.2), "mutations": (0.002, 0.06)}


def assemble(model: Encounter, options: Mapping[str, Any]) -> Run:
    by_population = options.keys() & {"encounters", "schedule", "shared", "stochastic"}
    return _judging_the_population(model, options) if by_population else _judging_the_best(model, options)


def _judging_the_best(model: Encounter, options: Mapping[str, Any]) -> Run:
    brains = Brains(model, options)
    regrets, exact = Regrets(brains, model), brains.weighing.exact and not brains.prices
    method = Method(options, {"mutation_size": brains.mutation_sizes}, GENERATION_CAP, can_stop=True)
    population = population_of(
        brains,
        method,
        lambda genomes, *_: brains.encoding.after_costs(genomes, brains.fitness(genomes)),
        fixed=True,
    )
    target = Target(
        regrets.optimum,
        regrets.tolerance,
        brains.fitness,
        regrets.of_all,
        lambda genome: regrets.of(genome).value_and_bound,
        exact,
    )
    verdict = BestBrain(target, population, method, costly=brains.encoding.is_costly)
    request = datasets.request(
        "evolve", model, **method.details(**brains.settings, **asked_for(options, "split"))
    )

    def report() -> xr.Dataset:
        best, variables, notes = verdict.findings()
        brain, regret = brains.brain(best), Regret(float(variables["regret"]), regrets.of(best).error)
        own, own_notes = brain_findings(brains, model, best, population.genomes, regrets.optima)
        variables |= (
            own
            | regrets.baselines()
            | holdout_figures(model, brain, "holdout_best")
            | method.counts(population)
        )
        variables |= {
            "choice": ("datum", regrets.choice(best)),
            "founder_choice": ("datum", regrets.choice(verdict.history.records[0])),
        }
        if brains.constrained:
            variables |= {"regret_error": regret.error} if regret.error else {}
        else:
            variables |= regret_figures(scorer := regrets.scorers[brains.bodies[0]], regret)
        if not brains.constrained and "encoding" not in options:
            variables |= (split := split_of(brains, method, population, model, regret.value, scorer))
            if not variables["converged"] and not method.own_fitness and split["basis_regret"] != 0:
                notes.append(split_note(split, confined=brains.directions is not None))
        generations = np.arange(population.generation + 1)
        return encounter_result(model, brain, request, variables, own_notes + notes, generation=generations)

    recorders = recorders_of(brains, method, population, lambda: landscape_of(brains, brains.fitness))
    return Run(method, [population], verdict, recorders, request, report)


def _judging_the_population(model: Encounter, options: Mapping[str, Any]) -> Run:
    """The basis is fitted to the founders' world. The report is of the last generation's."""
    schedule, shared = Schedule.of(model, options, GENERATIONS), "shared" in options
    brains = Brains(home := schedule.world_at(0), options)
    lives = (SharedLives if shared else Lives)(schedule, brains, options)
    mutation: dict[str, Any] = (
        SHARED
        if shared
        else {"sizes": brains.mutation_sizes if "percepts" in options else LEAPS if brains.sparse else STEPS}
    )
    defaults, length = population_defaults(
        lives.floor, lives.at_stake(home), max(lives.optima(home)), brains.encoding.length, **mutation
    )
    method = Method(schedule.with_length(options), defaults | {"needs_baseline": shared}, length)
    population = population_of(brains, method, lives.fitness)

    def judge(generation: int) -> tuple[NDArray, float]:
        return lives.exact(population.genomes, generation), max(lives.optima(schedule.world_at(generation)))

    def pooled(rows: NDArray | slice) -> float:
        payoffs = lives.payoffs(population.genomes, population.generation)[rows].mean(axis=0)
        return float(lives.value(schedule.world_at(population.generation), payoffs))

    def moments(generation: int) -> NDArray:
        world = schedule.world_at(generation)
        kinds, kind = distinct(population.genomes, 10 * world.solution.G.size)
        strategy = brains.strategy(world, kinds, np.bincount(kind) / len(kind))
        return np.array([strategy, strategy**2])

    verdict = WholePopulation(judge, lives.floor, method, pooled if brains.softmax else None)
    recorders = recorders_of(
        brains,
        method,
        population,
        lambda: landscape_of(brains, partial(lives.exact, generation=population.generation)),
    )
    findings = partial(_of_choosers, lives, population, verdict, method)
    if brains.softmax:
        limits.require_within(
            "population x states x actions x outcomes",
            method.settings.population * home.outcomes.values.size,
            limits.ARRAY_ENTRIES,
        )
        recorders.append(
            average := Average("sums", moments, schedule.middle_of_last_era(method.last_generation))
        )
        findings = partial(_of_softmax_brains, lives, population, verdict, average)
    asked = (
        asked_for(options, "encounters", "split", "shared" if shared else "stochastic") | schedule.settings
    )
    request = datasets.request("evolve", model, **method.details(**brains.settings, **asked))

    def report() -> xr.Dataset:
        world, (best, (variables, notes)) = schedule.world_at(population.generation), findings()
        own, own_notes = brain_findings(
            brains, world, best, population.genomes, lives.optima(world), percept_optima=not shared
        )
        variables |= own | method.counts(population) | asked_for(options, "encounters")
        return _result(
            world, brains.brain(best), request, variables, own_notes + notes, schedule, population.generation
        )

    return Run(method, [population], verdict, recorders, request, report)


def _of_choosers(
    lives: Lives, population: Population, verdict: WholePopulation, method: Method
) -> tuple[NDArray, Findings]:
    """Brains that take their highest score are judged in the last generation, by their true regrets."""
    brains, world = lives.brains, lives.schedule.world_at(population.generation)
    true, (genomes, kind) = Regrets(brains, world), distinct(population.genomes)
    regrets, shares = true.of_all(genomes), np.bincount(kind) / len(kind)
    best, error = genomes[regrets.argmin()], true.mean_error(genomes, shares)
    brain, regret, at_stake = brains.brain(best), true.of(best), lives.at_stake(world)
    figures = verdict.findings(true.optimum - regrets[kind], at_stake, margin=STUDENT * error)
    figures |= {"regret": regret.value, "best": true.optimum - regret.value} | (
        {"mean_regret_error": error} if error else {}
    )
    figures["regret_history"][1][-1], figures["best_history"][1][-1] = figures["regret"], figures["best"]
    variables = {
        **regret_figures(true.scorers[brains.bodies[-1]], regret),
        **figures,
        **true.baselines(),
        **holdout_figures(world, brain, "holdout_best"),
        **(split_of(brains, method, population, world, regret.value) if "split" in method.options else {}),
        "choice": ("datum", true.choice(best)),
        "strategy": (
            ("datum", "action"),
            brains.strategy(world, genomes, np.bincount(kind).astype(float)) / len(kind),
        ),
    }
    notes = verdict.notes("a life's mean payoff" if lives.encounters else "exact fitness")
    notes += lives.schedule.notes
    if unseen := Scorer(world, brain.channels, brain.basis).share(brain.unseen):
        notes.append(
            f"In {100 * unseen:.3g}% of the last generation's encounters the brains meet sense data that the founders' world lacked, and have no weights for them."
        )
    if "baseline" in figures and not figures["converged"]:
        advantage = (
            at_stake / (true.optimum - figures["baseline"]) if true.optimum > figures["baseline"] else 0.0
        )
        notes.append(
            f"All that is at stake is worth {100 * advantage:.2g}% of an optimal brain's offspring. Weak selection needs a larger population, more generations or longer lives."
        )
    return best, (variables, notes)


def _of_softmax_brains(
    lives: Lives, population: Population, verdict: WholePopulation, average: Average
) -> tuple[NDArray, Findings]:
    """Their chances drift, so they are judged by the population's average over time."""
    last, genomes = population.generation, population.genomes
    world = lives.schedule.world_at(last)
    fitness = lives.exact(genomes, last)
    (strategy, square) = average.mean(last)
    (baselines, notes), error = lives.baselines(world), _sampling_error(lives, world, genomes)
    variables = {
        **baselines,
        **verdict.findings(fitness, lives.at_stake(world), min(average.since, last), STUDENT * error),
        **({"mean_regret_error": error} if error else {}),
        "spread": np.sqrt(np.maximum(square - strategy**2, 0)).max(axis=1) @ world.chances,
        "strategy": (("datum", "action"), strategy),
    }
    span = (
        "in the last generation"
        if last < average.since
        else f"averaged over the last half of the {'last era' if lives.schedule.steps else 'run'}"
    )
    notes += [
        f"The strategy and the mean are the whole population's, {span}.",
        *verdict.notes("a life's mean payoff"),
        *lives.schedule.notes,
    ]
    if type(world.cells) is not Cells:
        notes.append(
            f"Softmax brains are scored on {len(strategy):,} data that stand for the world's continuous senses."
        )
    return genomes[fitness.argmax()], (variables, notes)


def _sampling_error(lives: Lives, world: Encounter, genomes: NDArray) -> float:
    """How far the value of some of these brains on independent samples lies from that on the world's cells."""
    sample, some = world.reference[0], genomes[:: -(-len(genomes) // 32)]
    if not isinstance(sample, Sample):
        return 0.0

    def value_on(cells: Cells) -> NDArray:
        def conduct(body: Any, weights: NDArray) -> NDArray:
            return conduct_on(
                body.basis.terms(translate(cells.data, world.channels, body.home.channels)),
                cells.likelihood,
                weights,
            )

        return lives.value(world, (lives.brains.each(some, conduct).mean(axis=0) * world.payoff).sum(axis=1))

    elsewhere = np.array([value_on(sample.batch(number)) for number in range(sample.batches)])
    return float(np.sqrt(np.mean((elsewhere - value_on(world.cells)) ** 2)))


def _result(
    world: Encounter,
    brain: Brain,
    request: Any,
    variables: Any,
    notes: list[str],
    schedule: Schedule,
    last: int,
) -> xr.Dataset:
    generations = np.arange(last + 1)
    if not schedule.steps and not brain.softmax:
        return encounter_result(world, brain, request, variables, notes, generation=generations)
    # The brain's functions are those of the founders' world, whose data may be others.
    variables |= schedule.variables(last) | {"weights": (("action", "function"), brain.weights)}
    run = encounter_result(
        world,
        None,
        request,
        variables,
        notes,
        generation=generations,
        function=brain.functions,
        **schedule.labels,
    )
    return run.assign_attrs(basis=brain.basis.name, brain=brain_text(brain, with_weights=False))

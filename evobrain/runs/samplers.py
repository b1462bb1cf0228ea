"""Evolution in a world that a Python function draws, whose optimum is therefore unknown.

Histories come from one fixed batch of encounters, and the final figures from a larger, separate sample.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.bases.beliefs import Posterior
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.bases.structures import Structure
from evobrain.encounters.brain_files import brain_text
from evobrain.encounters.evolving.brains import Brains
from evobrain.encounters.evolving.findings import brain_findings
from evobrain.encounters.lives.offspring import lowest_life
from evobrain.encounters.lives.samplers import BATCH, Draw, Sampler
from evobrain.encounters.lotteries import Lotteries
from evobrain.encounters.stakes import viable_actions
from evobrain.errors import InputError
from evobrain.evolution.deap_adapters import signature
from evobrain.evolution.genotypes import distinct
from evobrain.evolution.method import Method
from evobrain.evolution.operators import at_least
from evobrain.evolution.options import refuse
from evobrain.evolution.recorders import Average
from evobrain.evolution.run import Run
from evobrain.evolution.verdicts import WholePopulation, population_defaults
from evobrain.results import datasets
from evobrain.runs.encounters import LEAPS, STEPS
from evobrain.runs.recording import landscape_of, population_of, recorders_of

SCORING_BATCHES = 16
NEED_AN_OPTIMUM = (
    "regret",
    "mean_regret",
    "tolerance",
    "converged",
    "converged_at",
    "regret_history",
    "optimum_history",
)
REFUSED = {
    "schedule": "it has no parameters",
    "shared": "it has no states to share",
    "prices": "brains with priced senses weigh the posterior over states, and it has none",
    "percepts": "the places of boundaries are ranks among all the readings, and it lists none",
    "split": "its optimum is unknown, and so is a brain's regret",
    "stochastic": "softmax brains are judged by their average strategy on listed data, and it lists none",
}


def assemble(function: Draw, options: Mapping[str, Any]) -> Run:
    refuse(options, "a sampler", REFUSED)
    if "encounters" not in options:
        raise InputError("encounters: a world given as a sampler needs the number in each life")
    encounters, sampler = int(options["encounters"]), Sampler.of(function, np.random.default_rng(0))
    data, values = sampler.draw(np.random.default_rng(0), BATCH)
    brains = Brains(outline := sampler.outline(signature(function), data), {"basis": "linear", **options})
    if any(isinstance(part, Lookup | Posterior | Structure) for part in brains.basis.parts):
        raise InputError(
            "basis: a sampler lists no data or states; use a formula such as linear, or a function"
        )
    on_first_batch = brains.basis.terms(data).totaller(values / BATCH)

    def scoring_sample() -> Iterator[tuple[NDArray, NDArray]]:
        return (sampler.draw(np.random.default_rng(1 + i), BATCH) for i in range(SCORING_BATCHES))

    values = np.vstack([values for _, values in scoring_sample()])
    blind = float(values.mean(axis=0).max())
    ceiling = float(values.max(axis=1).mean())
    even = np.full(len(values), 1 / len(values))
    viable = values[:, viable_actions(even, values[..., None], values[..., None])]
    floor = (
        lowest_life(even, Lotteries.certain(viable.min(axis=1, keepdims=True)), encounters)
        - brains.highest_cost
    )
    method = Method(
        options,
        *population_defaults(
            floor, ceiling - blind, ceiling, brains.encoding.length, LEAPS if brains.sparse else STEPS
        ),
    )
    baseline: Any = method.settings.used.get("baseline")
    clips, below = baseline is not None and baseline <= floor, {}

    def fitness(genomes: NDArray, generation: int, stream: int) -> NDArray:
        earned = brains.encoding.after_costs(
            genomes,
            sampler.lived(brains.basis, brains.weights(genomes), encounters, np.random.default_rng(stream)),
        )
        below["latest"] = (earned < baseline - 1e-9 * (ceiling - floor)).sum() if clips else 0
        return at_least(baseline, earned) if clips else earned

    def judge(generation: int) -> tuple[NDArray, float]:
        kinds, kind = distinct(population.genomes)
        return on_first_batch(brains.weights(kinds))[kind], ceiling

    population, verdict = population_of(brains, method, fitness), WholePopulation(judge, floor, method)
    clipped = Average("clipped", lambda _: np.array(below.get("latest", 0)), since=0)
    request = datasets.request("evolve", outline, **method.details(**brains.settings, encounters=encounters))

    def report() -> xr.Dataset:
        kinds, kind = distinct(population.genomes)
        weights = brains.weights(kinds)
        batches = np.array(
            [brains.basis.terms(data).totaller(values / BATCH)(weights) for data, values in scoring_sample()]
        )[:, kind]
        fitness = batches.mean(axis=0)
        brain = brains.brain(best := population.genomes[fitness.argmax()])
        variables = {
            **{
                name: value
                for name, value in verdict.findings(fitness, 0.0).items()
                if name not in NEED_AN_OPTIMUM
            },
            **method.counts(population),
            **brain_findings(brains, outline, best, population.genomes, [])[0],
            "best_error": batches[:, fitness.argmax()].std(ddof=1) / np.sqrt(SCORING_BATCHES),
            "mean_error": batches.mean(axis=1).std(ddof=1) / np.sqrt(SCORING_BATCHES),
            "blind": blind,
            "perfect_information": ceiling,
            "encounters": encounters,
            "weights": (("action", "function"), brain.weights),
        }
        notes = [
            f"A sampler's optimum is unknown. Values are means over {SCORING_BATCHES * BATCH:,} encounters that played no part in selection.",
            *verdict.notes("a life's mean payoff"),
        ]
        if clipped.total:
            notes.append(
                f"{int(clipped.total):,} lives fell below the baseline and counted as no worse than it, which forgives disasters. Set a lower one."
            )
        coordinates = {
            "generation": np.arange(population.generation + 1),
            "action": sampler.actions,
            "function": brain.functions,
        }
        attributes = datasets.attributes(outline, request, notes) | {
            "basis": brain.basis.name,
            "brain": brain_text(brain, with_weights=False),
        }
        return datasets.dataset(variables, coordinates, attributes)

    recorders = recorders_of(
        brains,
        method,
        population,
        lambda: landscape_of(brains, lambda genomes: on_first_batch(brains.weights(genomes))),
    )
    return Run(method, [population], verdict, [*recorders, clipped], request, report)

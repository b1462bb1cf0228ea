"""Evolution in a contest, where brains meet the current population and are judged by an equilibrium."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import default_basis
from evobrain.encounters.brain_files import brain_text
from evobrain.encounters.cells import Intervals, Sample
from evobrain.encounters.evolving.brains import Brains
from evobrain.encounters.evolving.findings import brain_findings
from evobrain.encounters.evolving.schedules import Schedule
from evobrain.encounters.scoring import Scorer
from evobrain.errors import require_whole
from evobrain.evolution.method import Method
from evobrain.evolution.options import refuse
from evobrain.evolution.run import Run
from evobrain.games import results
from evobrain.games.model import Contest
from evobrain.games.rivals import Rivals
from evobrain.games.settling import Settling
from evobrain.games.states import against
from evobrain.results import datasets
from evobrain.runs.recording import asked_for, landscape_of, population_of, recorders_of, split_of

# Where a mixed ESS is a polymorphism, drift blurs it by about 1 / sqrt(population).
POPULATION, GENERATIONS = 8_192, 6_000
# (mutations in a child, their size). Among few data they must be rare, since they drag a polymorphism
# towards even shares. Weights that bear on many data need tuning instead, by more and smaller steps.
RARE, TUNING = (4e-4, 2.0), (4e-3, (0.1, 4.0))
MOST_BELIEFS = 8  # states; with more, the posterior basis has too many weights to tune
REFUSED = {
    "shared": "selection would then be for long-run growth, and a contest's equilibria and ESSs are those of expected payoff"
}


def assemble(model: Contest, options: Mapping[str, Any]) -> Run:
    refuse(options, "a contest", REFUSED)
    require_whole("encounters", options.get("encounters", 1), 1, limits.PAIRINGS)
    schedule = Schedule.of(model, options, GENERATIONS)
    home = schedule.world_at(0)
    too_many = (
        len(home.states) > MOST_BELIEFS
        and default_basis(home.world) == "posterior"
        and not options.keys() & {"prices", "percepts"}
    )
    brains = Brains(home.world, {"basis": "linear", **options} if too_many else options)
    rivals = Rivals(schedule, brains, options.get("encounters"))
    mutations, size = (
        RARE
        if len(home.occurring) <= limits.EXACT_CHANCES and not (brains.softmax or brains.constrained)
        else TUNING
    )
    defaults = {
        "population": POPULATION,
        "selection": "proportional",
        "baseline": rivals.baseline,
        "elite": 0,  # keeping the best would be selection by rank
        "crossover": 0,
        "mutation_rate": mutations / brains.encoding.length,
        "mutation_size": size,
    }
    method = Method(schedule.with_length(options), defaults, GENERATIONS)
    limits.require_within(
        "population x data", method.settings.population * len(home.occurring), limits.ARRAY_ENTRIES
    )
    rivals.select_above(method.settings.used.get("baseline"))
    population = population_of(brains, method, rivals.fitness)
    verdict = Settling(rivals, population, method)
    asked = brains.settings | asked_for(options, "stochastic", "split") | schedule.settings
    request = datasets.request(
        "evolve", model, **method.details(**asked, encounters=options.get("encounters"))
    )

    def against_the_average(genomes: NDArray) -> NDArray:
        return rivals.net_payoffs(genomes, population.generation, verdict.strategy)

    def report() -> xr.Dataset:
        last, genomes = population.generation, population.genomes
        contest, (variables, notes) = schedule.world_at(last), verdict.findings()
        brain = brains.brain(best := genomes[against_the_average(genomes).argmax()])
        own, _ = brain_findings(
            brains,
            contest.world,
            best,
            genomes,
            rivals.best_replies(contest, verdict.strategy),
            percept_optima=False,
        )
        if "percept" in own:
            own = {"percept": ("datum", own["percept"][1][contest.occurring])}
        variables |= own | method.counts(population) | schedule.variables(last)
        variables |= {
            "weights": (("action", "function"), brain.weights),
            "individual_share": (("individual", "action"), rivals.play(genomes, last).shares(contest)),
            "fitness": ("individual", rivals.net_payoffs(genomes, last)),
        }
        if "split" in options:
            world = against(contest, verdict.strategy)
            regret = Scorer(world, brain.channels, brain.basis).regret(brain.weights).value
            variables |= split_of(brains, method, population, world, regret)
        if isinstance(cells := contest.world.cells, Intervals):
            sense = {"sense": contest.world.channels[cells.axis].name}
            variables |= {
                end: ("datum", getattr(cells, end)[contest.occurring], sense) for end in ("lower", "upper")
            }
        if method.settings.by_rank or method.settings.used.get("elite"):
            notes.append(
                "This selection goes by rank, not by expected payoff, so in general it misses the ESS."
            )
        if isinstance(cells, Sample):
            notes.append(
                f"These sense data cannot be listed, so the contest is played on {len(contest.occurring):,} quasi-Monte Carlo points."
            )
        axes = {"generation": np.arange(last + 1), "function": brain.functions, **schedule.labels}
        axes |= {"sense": [channel.name for channel in home.world.channels]} if brains.prices else {}
        run = results.result(contest, request, variables, notes + schedule.notes, **axes)
        return run.assign_attrs(basis=brain.basis.name, brain=brain_text(brain, with_weights=False))

    recorders = recorders_of(brains, method, population, lambda: landscape_of(brains, against_the_average))
    return Run(method, [population], verdict, recorders, request, report)

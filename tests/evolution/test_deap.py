"""Stock operators work, and none of DEAP's traps can bite."""

import inspect
import pickle
import random
import re

import numpy as np
import pytest
from deap import algorithms, base, creator, tools
from worlds import random_arrays, random_world

import evobrain as eb
from evobrain.encounters.genetics import Genetics
from evobrain.evolution.individuals import Individual


def toolbox_with(name, operator, **options):
    toolbox = base.Toolbox()
    toolbox.register(name, operator, **options)
    return toolbox


def shifted_world(shift):
    prior, likelihood, payoff = random_arrays(1)
    return eb.Encounter.from_arrays(prior, likelihood, payoff + shift)


@pytest.mark.parametrize(
    ("name", "operator", "options"),
    [
        ("select", tools.selRoulette, {}),
        ("select", tools.selStochasticUniversalSampling, {}),
        ("select", lambda individuals, k: tools.selRoulette(individuals, k), {}),
        ("select", tools.selTournament, {"tournsize": 3}),
        ("select", tools.selLexicase, {}),
        ("mate", tools.cxTwoPoint, {}),
        ("mate", tools.cxBlend, {"alpha": 0.3}),
        ("mutate", tools.mutGaussian, {"mu": 0, "sigma": 1, "indpb": 0.03}),
        (
            "select",
            eb.whole_population(
                lambda fitness, count, rng: np.argsort(-fitness)[rng.integers(9, size=count)]
            ),
            {},
        ),
        ("mate", eb.whole_population(lambda parents, rng: rng.permuted(parents, axis=0)), {}),
        ("mutate", eb.whole_population(lambda genomes, rng: genomes + rng.normal(0, 0.1, genomes.shape)), {}),
    ],
)
def test_a_replaced_operator_is_used_and_seeded(name, operator, options):
    def evolve(toolbox):
        return eb.evolve(shifted_world(-50), "table", population=41, generations=40, seed=1, toolbox=toolbox)

    state, names = random.getstate(), dir(creator)
    run = evolve(toolbox_with(name, operator, **options))
    assert run["optimum"] - run["mean"] < 0.4 * (run["optimum"] - run["mean_history"][0])
    assert not run["population"].equals(evolve(None)["population"])
    assert run.identical(evolve(toolbox_with(name, operator, **options)))
    assert name in eb.provenance(run)["operators"]
    assert (random.getstate(), dir(creator)) == (state, names)


def test_roulette_with_all_zero_fitness_keeps_the_population():
    flat = eb.Encounter.from_arrays([1], [[0.5, 0.5]], [[0, 0]])
    assert (
        eb.evolve(
            flat, population=10, generations=3, toolbox=toolbox_with("select", tools.selRoulette)
        ).sizes["individual"]
        == 10
    )


def test_a_slice_crossover_loses_no_gene():
    toolbox = toolbox_with("mate", tools.cxTwoPoint)
    toolbox.register("select", lambda individuals, k: individuals[:k])
    before, after = (
        eb.evolve(
            random_world(1), generations=n, population=8, elite=0, mutation_rate=0, seed=1, toolbox=toolbox
        )["population"].values
        for n in (0, 1)
    )
    assert (before != after).any(axis=(1, 2)).all()
    assert np.array_equal(np.sort(before, axis=0), np.sort(after, axis=0))


def test_a_users_evaluate_sees_everyone_each_generation_but_true_fitness_is_reported():
    calls = []

    def perverse(individual):
        calls.append(1)
        return (-honest.evaluate(individual)[0],)

    honest = eb.toolbox("berries", "table")
    run = eb.evolve(
        "berries", "table", population=30, generations=20, seed=1, toolbox=toolbox_with("evaluate", perverse)
    )
    assert len(calls) == 30 * 21
    assert run["mean"] < run["mean_history"][0]
    assert float(run["best"]) == pytest.approx(float(eb.score(run, "berries")["fitness"]))


@pytest.mark.parametrize(
    ("name", "operator", "message"),
    [
        ("evaluate", lambda individual: (float("nan"),), "evaluate: expected finite"),
        ("mutate", lambda individual: ([float("nan")] * len(individual),), "mutate: expected finite"),
        ("mutate", lambda individual: None, "mutate: expected a tuple"),
        ("mate", tools.cxMessyOnePoint, "cxMessyOnePoint changes"),
        ("mate", tools.cxESTwoPoint, "strategy"),
        ("select", lambda individuals, k: individuals[:2], "select: expected 9 of the individuals"),
        (
            "select",
            eb.whole_population(lambda fitness, count, rng: [10] * count),
            "expected indices from 0 to 9",
        ),
        ("crossover", tools.cxOnePoint, "any of select, mate"),
    ],
)
def test_a_faulty_operator_is_named(name, operator, message):
    with pytest.raises(eb.InputError, match=message):
        eb.evolve("berries", population=10, generations=2, seed=1, toolbox=toolbox_with(name, operator))


def test_easimple_runs_in_batches_with_a_roulette_and_a_hall_of_fame(monkeypatch):
    batches, fitness = [], Genetics.fitness
    monkeypatch.setattr(
        Genetics, "fitness", lambda self, genomes: batches.append(len(genomes)) or fitness(self, genomes)
    )
    random.seed(1)
    world = shifted_world(-50)
    toolbox, hall = eb.toolbox(world, "posterior"), tools.HallOfFame(1)
    toolbox.register("select", tools.selRoulette)
    population, _ = algorithms.eaSimple(
        toolbox.population(n=60), toolbox, 0.7, 0.3, 30, halloffame=hall, verbose=False
    )
    scored = eb.score(toolbox.brain(hall[0]), world)
    assert (len(population), len(batches)) == (60, 31)
    assert float(scored["fitness"]) == pytest.approx(hall[0].fitness.values[0], abs=1e-12)
    assert scored["regret"] < 0.05 * scored["gap"]


def test_a_scripts_array_individuals_cross_correctly():
    toolbox = eb.toolbox("berries")
    toolbox.register("mate", tools.cxTwoPoint)
    first, second = toolbox.mate(np.zeros(12), np.ones(12))
    assert first.any()
    assert (first + second == 1).all()


def with_fitness(weights, values):
    kind = type("Fitness", (base.Fitness,), {"weights": weights})
    individuals = [Individual([place]) for place in range(len(values))]
    for individual, own in zip(individuals, values, strict=True):
        individual.fitness = kind(own)
    return individuals


@pytest.mark.parametrize("weights", [(1.0,), (-1.0,), (1.0, -1.0)])
@pytest.mark.parametrize(
    ("operator", "options"),
    [
        (tools.selBest, {}),
        (tools.selWorst, {}),
        (tools.selRandom, {}),
        (tools.selTournament, {"tournsize": 3}),
        (tools.selNSGA2, {}),
        (tools.selSPEA2, {}),
        (tools.selTournamentDCD, {}),
        (tools.selLexicase, {}),
        (tools.selEpsilonLexicase, {"epsilon": 0.1}),
        (tools.selDoubleTournament, {"fitness_size": 3, "parsimony_size": 1.4, "fitness_first": True}),
    ],
)
def test_a_stock_selection_chooses_as_it_does_in_deap(operator, options, weights):
    values = np.random.default_rng(0).normal(size=(12, len(weights)))
    values[0] = -1e18
    individuals, toolbox = with_fitness(weights, list(map(tuple, values))), eb.toolbox("berries")
    toolbox.register("select", operator, **options)
    random.seed(1)
    ours = toolbox.select(individuals, 8)
    random.seed(1)
    assert list(map(id, ours)) == list(map(id, operator(individuals, 8, **options)))


def test_a_roulette_refuses_to_minimise():
    toolbox = eb.toolbox("berries")
    toolbox.register("select", tools.selRoulette)
    with pytest.raises(eb.InputError, match="selRoulette cannot minimise"):
        toolbox.select(with_fitness((-1.0,), [(1,), (2,)]), 2)


ARGUMENTS = {"indpb": 0.2, "alpha": 0.5, "eta": 20.0, "low": -1, "up": 1, "mu": 0, "sigma": 1, "c": 1, "tournsize": 3, "epsilon": 0.1, "fitness_size": 3, "parsimony_size": 1.4, "fitness_first": True, "ref_points": np.ones((1, 1))}  # fmt: skip
SLOTS = {"cx": "mate", "mut": "mutate", "sel": "select"}


@pytest.mark.parametrize("genes", [1, 5])
@pytest.mark.parametrize(
    "name",
    [
        name
        for name in dir(tools)
        if re.match(r"(cx|mut|sel)[A-Z]", name) and inspect.isfunction(getattr(tools, name))
    ],
)
def test_every_stock_operator_runs_or_is_refused_by_name(name, genes):
    operator = getattr(tools, name)
    options = {key: ARGUMENTS[key] for key in inspect.signature(operator).parameters if key in ARGUMENTS}
    toolbox = toolbox_with(SLOTS[re.match("[a-z]+", name)[0]], operator, **options)
    try:
        assert (
            eb.evolve("berries", subspace=genes, population=14, generations=5, seed=1, toolbox=toolbox)[
                "generations"
            ]
            == 5
        )
    except eb.InputError as error:
        assert name in str(error)


def test_evaluate_pickles():
    toolbox = eb.toolbox("mimicry", "polynomial:2")
    individual = toolbox.individual()
    assert pickle.loads(pickle.dumps(toolbox.evaluate))(
        pickle.loads(pickle.dumps(individual))
    ) == toolbox.evaluate(individual)


@pytest.mark.parametrize(
    ("name", "operator", "setting"),
    [
        ("select", tools.selRoulette, {"tournament_size": 2}),
        ("select", tools.selRoulette, {"selection": "truncation"}),
        ("mutate", lambda individual: (individual,), {"mutation_size": 1}),
        ("mate", tools.cxOnePoint, {"crossover": False}),
    ],
)
def test_a_setting_that_an_operator_overrides_is_refused_and_not_recorded(name, operator, setting):
    options = {"population": 8, "generations": 1, "toolbox": toolbox_with(name, operator)}
    with pytest.raises(eb.InputError, match="has no effect"):
        eb.evolve("berries", **options, **setting)
    recorded = eb.provenance(eb.evolve("hawk-dove", **options))["settings"]
    assert recorded["crossover"] == 1 if name == "mate" else not recorded.keys() & setting


def test_a_run_on_its_own_fitness_is_neither_stopped_nor_judged_by_the_model():
    @eb.whole_population
    def scrounging(genomes):
        return (genomes[:, 1] > genomes[:, 0]).astype(float)

    world = {"states": {"any": 1}, "actions": {"produce": {"any": 1}, "scrounge": {"any": 0}}}
    run = eb.evolve(world, toolbox=toolbox_with("evaluate", scrounging), seed=1)
    assert (run["generations"], run["converged"], run["choice"], run["evaluated"].max()) == (
        1000,
        False,
        1,
        1,
    )
    assert "not judged" in eb.plot(run).get_suptitle()

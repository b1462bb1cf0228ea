"""Combinations of options, against answers that are known without evobrain."""

import numpy as np
import pytest
from deap import algorithms, base, tools
from scipy.optimize import minimize

import evobrain as eb
from evobrain.evolution.checkpoints import Checkpoint
from evobrain.evolution.method import Method
from evobrain.evolution.population import Population
from evobrain.evolution.recorders import Series
from evobrain.evolution.run import Run
from evobrain.foundations.randomness import seeded_globals

STAG = {"contest": {"actions": ["stag", "hare"], "payoff": [[4, 0], [3, 3]]}}


def test_hawk_dove_tracks_a_changing_prize():
    run = eb.evolve(eb.load("hawk-dove", V=1, C=4), schedule={"V": {1000: 3}}, generations=2000, seed=1)
    hawks = run["share_history"].sel(action="hawk").values
    assert (hawks[500:1000].mean(), hawks[1500:].mean()) == pytest.approx((0.25, 0.75), abs=0.03)
    assert run["converged"] and run["ess"].values[0] == pytest.approx([0.75, 0.25])


def test_a_rare_mutant_invades_founders_unless_they_are_an_ess():
    doves = eb.evolve(eb.load("hawk-dove", V=1, C=4), founders=[[0], [1]], generations=2000, seed=1)
    assert doves["share_history"].values[0].tolist() == [0, 1]
    assert doves["share"].values == pytest.approx([0.25, 0.75], abs=0.03)
    for founders in np.eye(2):  # both conventions of the stag hunt resist
        run = eb.evolve(STAG, founders=founders[:, None], generations=500, seed=1)
        assert run["share"].values == pytest.approx(founders, abs=0.01)


@pytest.mark.parametrize(("accuracy", "plastic"), [(0.95, True), (0.5, False)])
def test_plasticity_gives_way_to_bet_hedging_as_a_cue_worsens(accuracy, plastic):
    def weather(right):
        cue = {"wet": {"cloud": right, "sun": 1 - right}, "dry": {"cloud": 1 - right, "sun": right}}
        actions = {"for_wet": {"wet": 2, "dry": 0.2}, "for_dry": {"wet": 0.2, "dry": 2}}
        return {"states": {"wet": 0.5, "dry": 0.5}, "senses": {"cue": cue}, "actions": actions}

    def shrinkage(follow):
        matched = (
            accuracy * follow[0] + (1 - accuracy) * (1 - follow[1]),
            accuracy * follow[1] + (1 - accuracy) * (1 - follow[0]),
        )
        return -(np.prod(0.2 + 1.8 * np.array(matched)) ** 0.5)

    run = eb.evolve(weather(accuracy), shared=True, seed=1)
    assert float(run["optimum"]) == pytest.approx(
        -minimize(shrinkage, [0.6, 0.6], bounds=[(0, 1)] * 2).fun, rel=1e-6
    )
    for_wet = run["strategy"].sel(action="for_wet")
    if plastic:
        assert for_wet.sel(datum="cloud") - for_wet.sel(datum="sun") > 0.85
    else:
        assert float(for_wet.mean()) == pytest.approx(0.5, abs=0.1)
    # The cue is bought only while it tells something.
    priced = eb.evolve(weather(accuracy), shared=True, prices={"cue": 0.1}, generations=300, seed=1)
    assert bool(priced["optimal_kept"][0]) == (float(priced["kept_share"][0]) > 0.5) == plastic


def test_percepts_work_beside_another_sense():
    states = ["hungry_small", "hungry_large", "full_small", "full_large"]
    world = {
        "states": dict.fromkeys(states, 0.25),
        "senses": {
            "amount": {state: {"1" if "small" in state else "2": 1} for state in states},
            "task": {state: {state.split("_")[0]: 1} for state in states},
        },
        "actions": {
            "take": dict(zip(states, [-1, 1, 1, -1], strict=True)),
            "leave": dict.fromkeys(states, 0),
        },
    }
    two, one = (eb.evolve(world, percepts=count, seed=1) for count in (2, 1))
    assert (float(two["best"]), float(two["optimum"]), float(one["optimum"])) == (0.5, 0.5, 0)


def test_softmax_brains_in_hawk_dove_mix_at_the_ess():
    run = eb.evolve(
        eb.load("hawk-dove", V=1, C=4), stochastic=True, population=2000, generations=1500, seed=1
    )
    assert run["share"].values == pytest.approx([0.25, 0.75], abs=0.04)


def test_a_softmax_brain_acts_with_its_chances():
    run = eb.evolve("bet-hedging", shared=True, generations=50, seed=1)
    brain = eb.load_brain(run)
    chances = np.exp(brain.weights[:, 0]) / np.exp(brain.weights[:, 0]).sum()
    model = eb.load("bet-hedging")
    assert float(eb.score(brain, model)["fitness"]) == pytest.approx(model.prior @ model.payoff @ chances)
    brain = eb.load_brain(eb.evolve("berries", stochastic=True, generations=0, population=2, seed=1))
    readings = {channel.name: [channel.levels[0]] * 20_000 for channel in brain.channels}
    taken = brain.act(readings, seed=1)
    assert np.mean(taken == brain.actions[0]) == pytest.approx(brain.chances(readings)[0, 0], abs=0.015)


def test_a_contest_is_an_encounter_at_a_population_state():
    game = eb.load("hawk-dove", V=2, C=6)
    at_ess, among_doves = eb.solve(game), eb.solve(game, at="dove")
    assert at_ess["G"].values[0] == pytest.approx([2 / 3, 2 / 3]) and at_ess["gap"] == 0
    assert among_doves["G"].values[0].tolist() == [2, 1]
    assert eb.replay(among_doves).identical(among_doves)
    assert float(
        eb.score(eb.brain(game, [[0], [1]]), game, at={"hawk": 0.1, "dove": 0.9})["regret"]
    ) == pytest.approx(0.7)
    with pytest.raises(eb.InputError, match="has 2 ESSs"):
        eb.solve(STAG)
    state = eb.ess("assessor")["strategy"].values[0]
    assert eb.rays("assessor", at=state, seed=1)["passed"]
    assert (
        eb.landscape("assessor", at=state, seed=1)["basis_optimum"]
        == eb.solve("assessor", at=state)["optimum"]
    )
    assert eb.sense_worth("assessor", at=state)["worth"][0] == pytest.approx(
        float(eb.solve("assessor", at=state)["gap"])
    )


@pytest.mark.parametrize("name", ["tiger", "bandit"])
def test_policies_in_an_environment_agree_with_the_kernel_and_with_sampled_episodes(name):
    from evobrain.sequential import policies
    from evobrain.sequential.arena import arena_for

    arena = arena_for(eb.load(name), None)
    genes = np.random.default_rng(1).normal(size=(6, arena.genes)).astype(np.float32)
    assert policies.values(arena, policies.chances(arena, genes, False)) == pytest.approx(
        arena.fitness(genes)
    )
    soft = policies.chances(arena, genes, True)
    lived = np.array([policies.lived(arena, soft, 100, stream) for stream in range(20)])
    assert (np.abs(lived.mean(axis=0) - policies.values(arena, soft)) < 5 * lived.std(axis=0) / 20**0.5).all()
    run = eb.evolve(name, generations=2, population=8, seed=1)
    assert float(eb.score(run, name)["fitness"]) == pytest.approx(float(run["best"]))
    assert eb.evolve(name, founders=run, generations=0, seed=1)["best"] == pytest.approx(float(run["best"]))


@pytest.mark.parametrize("algorithm", ["eaSimple", "eaMuPlusLambda", "eaMuCommaLambda"])
def test_deaps_algorithms_are_called_and_reach_the_optimum(algorithm, monkeypatch):
    calls, own = [], getattr(algorithms, algorithm)
    monkeypatch.setattr(algorithms, algorithm, lambda *given, **more: calls.append(own(*given, **more)))
    run = eb.evolve("berries", algorithm=algorithm, population=8, seed=2)
    assert run["regret"] == 0 and len(calls) == run["generations"] > 0
    assert eb.replay(run).identical(run)


def test_nsga2_finds_the_fewest_functions():
    run = eb.evolve("berries", algorithm="nsga2", generations=80, seed=1)
    # With no function every score ties, and each function can change the action on one datum.
    G = run["G"].values
    gains = np.sort(G.max(axis=1) - G[:, 0])[::-1]
    best = G[:, 0].sum() + np.r_[0, gains[gains > 0].cumsum()]
    assert run["front_functions"].values.tolist() == list(range(len(best)))
    assert run["front_fitness"].values == pytest.approx(best)


def test_stats_a_hall_of_fame_and_a_callback(tmp_path):
    def watchers():
        stats = tools.Statistics(lambda individual: individual.fitness.values[0])
        stats.register("mean", np.mean)
        return {"stats": stats, "halloffame": tools.HallOfFame(3)}

    def interrupt(generation, _):
        if generation == 3:
            raise KeyboardInterrupt

    options, whole, resumed = {"generations": 5, "population": 8, "seed": 1}, watchers(), watchers()
    run = eb.evolve("berries", **whole, **options)
    assert run["stats_mean"].values == pytest.approx(run["mean_history"].values)
    assert float(
        eb.score(eb.toolbox("berries").brain(whole["halloffame"][0]), "berries")["fitness"]
    ) == pytest.approx(float(run["best"]))
    saving = {"checkpoint": tmp_path / "run.npz", "checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        eb.evolve("berries", progress=interrupt, **watchers(), **saving, **options)
    assert eb.evolve("berries", **resumed, **saving, **options).identical(run)
    assert list(resumed["halloffame"]) == list(whole["halloffame"])
    for model in ("berries", "hawk-dove"):
        assert (
            eb.evolve(model, callback=lambda generation, weights, fitness: generation == 2, **options)[
                "generations"
            ]
            == 2
        )
    assert eb.evolve("mimicry", "constant", max_generations=7, seed=1)["generations"] == 7
    assert eb.evolve("berries", max_generations=700, seed=1)["generations"] < 700


def test_a_script_with_the_toolbox_of_a_contest_reaches_the_ess():
    box = eb.toolbox({"contest": {"actions": ["hawk", "dove"], "payoff": [[0.5, 5.5], [3.5, 4.5]]}})
    box.register("select", tools.selRoulette)
    shares = []
    with seeded_globals(1):
        population = box.population(n=100)
        for _ in range(150):
            algorithms.eaSimple(population, box, 0.5, 0.02, 1, verbose=False)
            shares.append(box.strategy(population)[0, 0])
    assert np.mean(shares[30:]) == pytest.approx(0.25, abs=0.05)
    with pytest.raises(eb.InputError, match="depends on the population"):
        box.evaluate(population[0])


def coin(bias):
    return {
        "states": {"heads": bias, "tails": 1 - bias},
        "actions": {"bet": {"heads": 1, "tails": -1}, "pass": {"heads": 0, "tails": 0}},
    }


def test_a_sweep_varies_toolboxes_function_bases_and_built_models():
    def level(senses):
        return np.ones((len(senses["colour"]), 1))

    box = base.Toolbox()
    box.register("select", tools.selTournament, tournsize=2)
    vary = {"toolbox": {"default": None, "pairs": box}, "basis": [level, "table"]}
    swept = eb.sweep("berries", vary, generations=10, seed=1, workers=1)
    assert (swept["regret"].sel(basis="table") == 0).all() and (swept["regret"].sel(basis="level") > 0).all()
    assert eb.replay(swept, vary=vary).equals(swept)
    with pytest.raises(eb.InputError, match="vary: it was given from Python"):
        eb.replay(swept)
    built = eb.sweep(coin, {"bias": [0.25, 0.75]}, study="solve", workers=1)
    assert built["optimum"].values.ravel().tolist() == [0, 0.5]
    assert eb.replay(built, model=coin).equals(built)


@pytest.mark.parametrize(("price", "kept"), [(0.02, True), (2, False)])
def test_contestants_pay_to_assess_their_rivals_only_while_it_is_cheap(price, kept):
    sense = eb.load("assessor").world.channels[0].name
    run = eb.evolve("assessor", prices={sense: price}, population=2000, generations=800, seed=1)
    # A brain that never escalates has no use for the sense, so only those that sometimes do keep it.
    escalating = float((run["individual_share"].sel(action="hawk") > 0).mean())
    assert float(run["kept_share"][0]) == pytest.approx(escalating * kept, abs=0.1) and escalating > 0.1
    if not kept:  # the ESS of the same contest with no senses
        blind = {key: value for key, value in eb.load("assessor").recipe.items() if key != "senses"}
        assert run["share"].values == pytest.approx(eb.ess(blind)["strategy"].values[0, 0], abs=0.05)


@pytest.mark.parametrize("more", [{}, {"encounters": 100}, {"stochastic": True}])
def test_a_sense_that_costs_more_than_it_is_worth_is_lost_in_any_kind_of_life(more):
    run = eb.evolve("berries", prices={"smell": 0.3}, generations=400, seed=1, **more)
    assert float(run["optimum"]) == pytest.approx(float(eb.solve(eb.without("berries", "smell"))["optimum"]))
    assert float(run["kept_share"].sel(sense="smell")) < 0.5


@pytest.mark.parametrize("algorithm", ["eaSimple", "eaMuPlusLambda", "eaMuCommaLambda", "nsga2", "cma"])
@pytest.mark.parametrize("model", ["berries", "hawk-dove", "tiger"])
def test_every_algorithm_resumes_in_every_world(algorithm, model, tmp_path):
    def interrupt(generation, _):
        if generation == 3:
            raise KeyboardInterrupt

    options = {"algorithm": algorithm, "population": 8, "generations": 6, "seed": 1}
    if algorithm == "nsga2" and model != "berries":
        with pytest.raises(eb.InputError, match="nsga2"):
            eb.evolve(model, **options)
        return
    saving = {"checkpoint": tmp_path / "run.npz", "checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        eb.evolve(model, progress=interrupt, **saving, **options)
    assert eb.evolve(model, **saving, **options).identical(eb.evolve(model, **options))


def test_two_populations_meet_each_other_and_resume(tmp_path):
    def chase(stop=None):
        def closeness(genomes, other, sign):
            return sign * np.abs(genomes[:, 0] - populations[other].genomes[:, 0].mean(), dtype=float)

        def interrupt(generation, _):
            if generation == stop:
                raise KeyboardInterrupt

        method = Method({"seed": 1, "population": 8}, {}, 30)
        populations = [
            method.population(lambda genomes, *_: closeness(genomes, 1, -1), eb.Encoding(1)),
            Population(lambda genomes, *_: closeness(genomes, 0, 1), eb.Encoding(1), method.settings, 2),
        ]
        places = Series("places", lambda _: [each.genomes.mean() for each in populations])
        run = Run(method, populations, places, [], {"model": None}, lambda: places.values)
        return run.run(interrupt, Checkpoint(tmp_path / "run.npz", 0) if stop else None)

    whole = chase()
    assert abs(whole[-1, 1]) > 10 > abs(whole[-1, 1] - whole[-1, 0])  # the prey has fled far, and is followed
    with pytest.raises(KeyboardInterrupt):
        chase(stop=5)
    assert np.array_equal(chase(stop=-1), whole)

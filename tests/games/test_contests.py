"""Evolution in contests, replicator paths and fixation."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.special import expit
from test_equilibria import CASES, game

import evobrain as eb
from evobrain.encounters.terms import Terms
from evobrain.games.genotypes import Genotypes

BAD_RPS = eb.load("rock-paper-scissors", loss=4)
SIZES = {
    "larger": {"distribution": "normal", "mean": 1, "sd": 1},
    "smaller": {"distribution": "normal", "mean": -1, "sd": 1},
}
CONTINUOUS = eb.load("assessor").recipe | {"senses": {"size": SIZES}}
BRIEF = {"population": 60, "generations": 20, "seed": 1}


@pytest.mark.parametrize(("share", "scale"), [(0.05, 1e-60), (0.25, 4), (0.95, 1e60)])
def test_hawk_dove_evolves_to_its_ess(share, scale):
    run = eb.evolve(eb.load("hawk-dove", V=share * scale, C=scale), seed=1)
    assert run["converged"] and run["nearest_stability"] == "ess"
    assert run["strategy"].sel(datum="any", action="hawk") == pytest.approx(share, abs=0.02)
    assert set(run["individual_share"].values.ravel()) == {0, 1}  # a polymorphism


@pytest.mark.parametrize("encounters", [None, 1])
def test_assessor_evolves_to_its_ess(encounters):
    run = eb.evolve("assessor", encounters=encounters, seed=1)
    assert run["converged"]
    assert run["strategy"].sel(action="hawk").values == pytest.approx([25 / 32, 0], abs=0.03)


def test_a_private_random_sense_lets_each_brain_mix():
    run = eb.evolve("hawk-dove-dice", generations=1000, seed=1)
    own = run["individual_share"].sel(action="hawk")
    assert run["converged"] and run["nearest_stability"] == "continuum"
    assert own.mean() == pytest.approx(0.25, abs=0.04)
    assert ((own > 0) & (own < 1)).mean() > 0.5


def test_a_cycle_is_not_convergence_although_its_average_is_right():
    run = eb.evolve(
        eb.load("rock-paper-scissors", loss=2), mutation_rate=0.002, population=2000, generations=4000, seed=1
    )
    assert run["distance"] < 0.03 and run["spread"] > 0.1 and not run["converged"]
    assert "cycles" in run.attrs["notes"] and run["ess"].isnull().all()
    assert eb.evolve("rock-paper-scissors", generations=2000, seed=1)["converged"]


@pytest.mark.parametrize(
    "options", [{"selection": "truncation"}, {"selection": "tournament", "encounters": 1}]
)
def test_rank_based_selection_misses_the_ess(options):
    run = eb.evolve("hawk-dove", generations=400, seed=1, **options)
    assert run["distance"] > 0.1 and not run["converged"]
    assert "goes by rank" in run.attrs["notes"]


def test_founders_that_happen_to_sit_at_the_ess_prove_nothing():
    run = eb.evolve(eb.load("hawk-dove", V=2), generations=10, seed=1)
    assert run["distance"] < 0.03 and not run["converged"]


def test_a_ruinous_action_does_not_loosen_the_verdict():
    matrix = [[-1.5, 1, 0], [0, 0.5, 0], [-1e6, -1e6, -1e6]]
    run = eb.evolve(game(matrix), generations=400, seed=1)
    assert run["tolerance"] < 0.1 and run["converged"] and abs(run["share"][0] - 0.25) < 0.02


def test_a_continuous_sense_is_judged_by_the_best_mutant():
    run = eb.evolve(CONTINUOUS, population=4000, generations=600, seed=1)
    assert run["converged"] and run["distance"] < 0.03
    assert not eb.evolve(CONTINUOUS, "constant", population=4000, generations=600, seed=1)["converged"]
    with pytest.raises(eb.InputError, match="use `evolve`"):
        eb.ess(CONTINUOUS)


def test_overconfidence_evolves_when_the_prize_is_large():
    """Abilities are N(0, 1) and each misjudges its lead by N(0, 1). It pays to claim from a lead of -0.5915."""
    leads = {f"lead {lead:g}": lead for lead in np.linspace(-5.75, 5.75, 24)}
    chances = np.exp(-np.square(list(leads.values())) / 4)
    world = {
        "states": dict(zip(leads, chances / chances.sum(), strict=True)),
        "senses": {"lead": {s: {"distribution": "normal", "mean": x, "sd": 1} for s, x in leads.items()}},
        "contest": {
            "actions": ["claim", "yield"],
            "rival": dict(zip(leads, reversed(leads), strict=True)),
            "payoff": {s: [[1 if x > 0 else -1, 2], [0, 0]] for s, x in leads.items()},
        },
    }
    run = eb.evolve(world, generations=2000, seed=1)
    threshold = run["lower"].values[np.argmax(run["strategy"].values[:, 0] > 0.5)]
    assert run["converged"] and threshold == pytest.approx(-0.5915, abs=0.1)


@pytest.mark.parametrize("basis", ["table", "posterior", {"hawk": "linear", "dove": "constant"}])
def test_fitness_is_the_mean_over_every_rival(basis):
    contest = eb.load("assessor")
    run = eb.evolve(contest, basis, population=30, generations=2, seed=2)
    brains = [eb.brain(contest.world, weights, basis=basis) for weights in run["population"].values]
    acts = [brain.act({"size": run["datum"].values}) == "dove" for brain in brains]
    seen, payoff = run["likelihood"].values, run["matrix"].values

    def meeting(mine, theirs):
        return sum(
            0.5 * seen[s, d] * seen[1 - s, e] * payoff[s, int(mine[d]), int(theirs[e])]
            for s, d, e in np.ndindex(2, 2, 2)
        )

    assert len({tuple(act) for act in acts}) > 1
    assert run["fitness"].values == pytest.approx([np.mean([meeting(a, b) for b in acts]) for a in acts])


def test_genotype_counts_agree_with_one_brain_at_a_time():
    rng = np.random.default_rng(0)
    terms = Terms(rng.integers(5, size=(9, 3)), rng.integers(-2, 3, (9, 3)), 5)  # whole numbers, for ties
    weights = rng.integers(-1, 2, (600, 3, 5)).astype(np.float32)[rng.integers(600, size=1500)]
    genotypes = Genotypes.of(terms, weights)
    slow = np.array([terms.choices(brain[None]) for brain in weights]).T
    assert np.array_equal(genotypes.weights[genotypes.kind], weights)
    assert len(genotypes.weights) == len(np.unique(weights, axis=0))
    assert np.array_equal(genotypes.choices[:, genotypes.kind], slow)
    assert genotypes.strategy == pytest.approx(np.eye(3)[slow].mean(axis=1))


def test_sampled_pairings_average_to_the_expected_payoff():
    contest, terms = eb.load("assessor"), Terms.indicators(np.arange(2), 2)
    weights = np.random.default_rng(1).normal(size=(12, 2, 2)).astype(np.float32)
    genotypes = Genotypes.of(terms, weights)
    expected = terms.totaller(contest.G(genotypes.strategy))(weights)
    assert np.ptp(expected) > 0.5
    assert genotypes.sampled_payoffs(contest, 200_000, 7) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("encounters", [None, 3])
def test_a_run_resumes_bit_for_bit(encounters, tmp_path):
    def interrupt(generation, _):
        if generation == 15:
            raise KeyboardInterrupt

    options = BRIEF | {"encounters": encounters, "mutation_rate": 0.1}
    saving = {"checkpoint": tmp_path / "run.npz", "checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        eb.evolve("assessor", progress=interrupt, **options, **saving)
    assert eb.evolve("assessor", **options, **saving).identical(eb.evolve("assessor", **options))


@pytest.mark.parametrize(
    ("study", "model", "options"),
    [
        ("ess", "retaliator", {}),
        ("ess", "hawk-dove", {"population": 10}),
        ("evolve", "bourgeois", BRIEF),
        ("evolve", CONTINUOUS, BRIEF | {"encounters": 2}),
        ("replicator", BAD_RPS, {"start": np.array([0.5, 0.25, 0.25]), "mutation_rate": 0.01}),
        ("fixation", "assessor", {"population": 10}),
    ],
)
def test_results_save_replay_and_draw(study, model, options, tmp_path):
    result = getattr(eb, study)(model, **options)
    saved = eb.load_result(eb.save(result, tmp_path / "result.nc"))
    assert saved.identical(result)
    made = eb.provenance(saved)
    seed = {"seed": made["seed"]} if "seed" in made else {}
    assert getattr(eb, study)(eb.load(made["recipe"]), **made["settings"], **seed).identical(result)
    assert all(axes.has_data() for axes in eb.plot(saved).axes)


def test_commands(command):
    run = command("evolve", "hawk-dove", "--generations", 400, "--seed", 1, "--json")
    assert run["converged"] and run["spread"] < 0.05
    assert run["strategy"]["any"]["hawk"] == pytest.approx(0.25, abs=0.03)
    assert "Not converged" in command(
        "evolve", "rock-paper-scissors", "--set", "loss=4", "--generations", 400
    )
    path = command("replicator", "stag-hunt", "--start", "stag=0.8", "--start", "Hare=1/5", "--json")
    assert path["strategy"]["any"]["stag"] == pytest.approx(1)
    assert "at time" in command("replicator", "stag-hunt")
    assert "7.6022e-51" in command("fixation", "stag-hunt", "--population", 100)
    assert "lowest payoff, -1.5" in command(
        "fixation", "hawk-dove", "--population", 9, "--process", "moran", status=2
    )


@pytest.mark.parametrize("scale", [1, 1e-40, 1e40])
def test_replicator_follows_the_logistic_curve_into_its_tail(scale):
    path = eb.replicator(game([[0, 0], [scale, scale]]), [0.9, 0.1], time=600 / scale)["path"]
    expected = expit(np.log(9) - scale * path["time"].values)
    assert path.values[:, 0, 0] == pytest.approx(expected, rel=1e-6, abs=0)


def test_rock_paper_scissors_spirals_in_circles_or_spirals_out():
    good, even, bad = (
        eb.replicator(eb.load("rock-paper-scissors", loss=loss), time=100)["path"].prod("action").values[:, 0]
        for loss in (1, 2, 4)
    )
    assert good[-1] == pytest.approx(1 / 27)
    assert even == pytest.approx(even[0], rel=1e-7)
    assert bad[-1] < 1e-20


def test_zeemans_centre_attracts():
    matrix = [row.split() for row in CASES["games"]["zeeman"]["matrix"]]
    assert eb.replicator(game(matrix), [0.3, 0.35, 0.35], time=100)["strategy"].values[0] == pytest.approx(
        [1 / 3] * 3
    )


def test_replicator_with_senses_reaches_the_ess():
    end = eb.replicator("assessor", time=300)["strategy"]
    assert end.sel(action="hawk").values == pytest.approx([25 / 32, 0], abs=1e-8)


def test_mutation_balances_selection_at_the_leading_eigenvector():
    fitness, mutation = np.array([3, 2, 1]), 0.1
    copying = np.where(np.eye(3), 1 - mutation, mutation / 2)
    values, vectors = np.linalg.eig(copying * (fitness + 1))
    leading = vectors[:, values.argmax()]
    end = eb.replicator(game(np.outer(fitness, [1] * 3)), {"a2": 1}, mutation_rate=mutation, baseline=-1)
    assert end["strategy"].values[0] == pytest.approx(leading / leading.sum())


@pytest.mark.parametrize("case", CASES["fixation"])
def test_known_fixation_probabilities(case):
    process = "moran" if case["intensity"] is None else "pairwise"
    result = eb.fixation(
        game(case["matrix"]), case["population"], process=process, intensity=case["intensity"]
    )
    assert result["fixation"].values[0, 1] == pytest.approx(float(Fraction(case["chance"])), rel=1e-11, abs=0)


@pytest.mark.parametrize("size", [996, 100_000])
def test_fixation_keeps_its_digits_far_down(size):
    """A mutant half as fit fixes with chance 1 / (2^N - 1)."""
    result = eb.fixation(game([[0, 0], [1, 1]]), size, process="moran", baseline=-1)
    assert result["log10_fixation"].values[0, 1] == pytest.approx(-size * np.log10(2), rel=1e-11)
    assert result["fixation"].values[0, 1] == pytest.approx(2.0**-size, rel=1e-10, abs=0)
    assert bool(result.attrs["notes"]) == (size > 1000)


def test_fixation_among_policies_matches_the_matrix_game():
    by_role = eb.fixation(eb.load("bourgeois", V=2), 12)["fixation"].values
    matrix = [row.split() for row in CASES["games"]["hawk_dove_bourgeois_antibourgeois"]["matrix"]]
    order = np.ix_([0, 2, 3, 1], [0, 2, 3, 1])
    assert by_role == pytest.approx(eb.fixation(game(matrix), 12)["fixation"].values[order])

"""Founders, subspaces, new genes and the split of regret."""

import numpy as np
import pytest
from worlds import random_world

import evobrain as eb


@pytest.fixture(scope="module")
def on_a_lower_peak():
    founders = eb.landscape("mimicry", "linear", seed=1)["peak_weights"][1]
    return {"basis": "linear", "founders": founders, "mutation_size": (0.02, 0.2), "population": 100}


@pytest.mark.parametrize("seed", range(3))
def test_a_new_gene_frees_a_population_that_is_otherwise_stuck(on_a_lower_peak, seed):
    control = eb.evolve("mimicry", **on_a_lower_peak, generations=300, seed=seed)
    assert control["best_history"].values == pytest.approx(0.014103, abs=1e-6)
    assert float(control["evolution_regret"]) == pytest.approx(0.137019 - 0.014103, abs=2e-6)
    run = eb.evolve("mimicry", **on_a_lower_peak, new_genes="polynomial:2", gene_rate=0.01, seed=seed)
    assert run["converged"]
    assert run["best_history"].values[:3] == pytest.approx(0.014103, abs=1e-6)
    assert run["new_genes_history"][0] == 0 < run["new_genes"]
    assert float(eb.score(run, "mimicry")["regret"]) == pytest.approx(float(run["regret"]), abs=1e-12)


def test_a_gene_joins_without_changing_fitness(on_a_lower_peak):
    options = on_a_lower_peak | {"mutation_size": 0, "new_genes": "polynomial:3", "gene_rate": 1, "elite": 0}
    run = eb.evolve("mimicry", **options, generations=1, seed=1)
    assert run["new_genes"] == 1
    assert run["fitness"].values == pytest.approx(0.014103, abs=1e-6)
    assert run["population"].values[:, :, 2:] == pytest.approx(0, abs=1e-9)


def test_a_gene_spreads_only_if_it_is_worth_its_cost():
    options = {"new_genes": "polynomial:2", "gene_rate": 0.02, "generations": 150, "seed": 1}
    cheap, dear = (eb.evolve("mimicry", "linear", gene_cost=cost, **options) for cost in (0.005, 0.02))
    assert cheap["carriers"].values[2] > 0.8  # it is worth 0.0141
    assert dear["carriers"].values[2] < 0.1
    assert cheap["converged"]  # costs steer selection, but are no part of the report


@pytest.mark.parametrize("basis", ["linear", "table", {"take": "polynomial:2", "leave": "constant"}])
def test_founders_are_the_brain_given(basis):
    brain = eb.evolve("three-peaks", basis, population=2, generations=0, seed=3)
    for confined in ({}, {"subspace": 2}):
        run = eb.evolve("three-peaks", basis, founders=brain, generations=0, seed=1, **confined)
        assert run["choice"].equals(brain["choice"])
        assert run["fitness"].values == pytest.approx(float(brain["best"]))


def test_a_subspace_confines_until_new_genes_arise():
    world = random_world(2, data=8)
    run = eb.evolve(world, "table", subspace=3, generations=200, split=True, seed=1)
    assert np.linalg.matrix_rank(run["population"].values.reshape(256, -1)) == 3
    assert run["at_basis_optimum"]
    assert run["basis_regret"] > run["tolerance"]
    assert "subspace allows" in run.attrs["notes"]
    assert eb.evolve(world, "table", subspace=3, new_genes="table", gene_rate=0.05, seed=1)["converged"]


def test_regret_splits_into_basis_and_evolution():
    done = eb.evolve("mimicry", "linear", generations=30, seed=1)
    assert float(done["basis_optimum"]) == pytest.approx(0.137019, abs=1e-6)
    assert done["at_basis_optimum"]
    assert "running longer cannot help" in done.attrs["notes"]

    begun = eb.evolve(random_world(0, data=256), "table", generations=1, seed=1)
    assert (begun["basis_regret"], begun["evolution_regret"]) == (0, begun["regret"])
    assert not begun["at_basis_optimum"]

    world, features = random_world(1, data=12), np.random.default_rng(0).normal(size=(12, 2))
    unasked, asked = (
        eb.evolve(world, features, population=2, generations=0, split=split, seed=1)
        for split in (False, True)
    )
    assert unasked["basis_optimum"].isnull()
    assert float(asked["basis_optimum"]) == pytest.approx(float(eb.landscape(world, features)["peaks"][0]))
    assert float(asked["basis_regret"] + asked["evolution_regret"]) == pytest.approx(float(asked["regret"]))


def test_a_traced_breakout_resumes_replays_and_is_drawn(on_a_lower_peak, tmp_path):
    options = on_a_lower_peak | {"new_genes": "polynomial:2", "gene_rate": 0.05, "gene_cost": 1e-5}
    options |= {"trace": True, "generations": 40, "seed": 1}
    whole = eb.evolve("mimicry", **options)

    def interrupt(generation, regret):
        if generation == 5:
            raise KeyboardInterrupt

    saving = {"checkpoint": tmp_path / "checkpoint.npz", "checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        eb.evolve("mimicry", **options, **saving, progress=interrupt)
    assert eb.evolve("mimicry", **options, checkpoint=saving["checkpoint"]).identical(whole)
    made = eb.provenance(eb.load_result(eb.save(whole, tmp_path / "run.nc")))
    assert eb.evolve(eb.load(made["recipe"]), **made["settings"], seed=made["seed"]).identical(whole)
    assert whole["path"].values[-1] == pytest.approx([0, 0])
    assert "Breakout by new genes" in [axes.get_title("left") for axes in eb.plot(whole).axes]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"new_genes": "radial:2"}, "new_genes: expected a basis that contains linear"),
        ({"new_genes": "linear"}, "has no function that linear lacks"),
        ({"gene_cost": 1}, "no effect without new_genes"),
        ({"new_genes": "polynomial:2", "gene_rate": 2}, "gene_rate: expected"),
        ({"new_genes": "polynomial:2", "algorithm": "cma"}, "need the ga algorithm"),
        ({"subspace": 5}, "subspace: expected a whole number from 1 to 4"),
        ({"founders": np.ones((2, 3))}, "founders: weights: expected"),
        ({"split": "yes"}, "split: expected True or False"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(eb.InputError, match=message):
        eb.evolve("mimicry", "linear", **options)


def test_founders_must_mean_the_same_here():
    with pytest.raises(eb.InputError, match="its basis, linear"):
        eb.evolve("mimicry", "linear", founders=eb.solve("mimicry"))
    with pytest.raises(eb.InputError, match="fitted to another world"):
        eb.evolve(eb.load("smoke-detector", p=0.05), founders=eb.solve("smoke-detector"))

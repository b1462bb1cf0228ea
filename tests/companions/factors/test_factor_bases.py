"""The bases `factors` and `synergy`."""

import numpy as np
import pandas as pd
import pytest
from factor_worlds import GUESS, every, six_senses

import evobrain as eb

BITS = every(*[2] * 10)


def world(table, state, **options):
    return eb.from_table(table.assign(state=state), "state", GUESS, **options)


def lettered(bits):
    return pd.DataFrame(np.array(["off", "on"])[bits]).rename(columns=lambda i: "abcdefgh"[i])


def picked(model, basis="synergy"):
    labels = eb.evolve(model, basis, generations=0, population=4, seed=1)["function"].values
    return {"".join(part.split("=")[0] for part in label.split(" * ")) for label in labels if " * " in label}


@pytest.mark.parametrize("senses", [2, 3])
def test_parity_needs_its_conjunction(senses):
    bits = every(*[2] * senses)
    model = world(lettered(bits), bits.sum(axis=1) % 2)
    assert picked(model) == {"abc"[:senses]}
    assert eb.evolve(model, "synergy", seed=1)["converged"]
    assert eb.evolve(model, "linear", generations=30, seed=1)["regret"] > 0.1
    assert eb.landscape(model, "synergy", seed=1)["basis_optimum"] == 1


def test_only_the_planted_pairs_are_picked_from_a_sample():
    rng = np.random.default_rng(0)
    bits = rng.integers(2, size=(3000, 8))
    signs = 2 * bits - 1
    cues, noise = signs @ np.full(8, 0.3), rng.logistic(size=3000)
    model = world(
        lettered(bits), 1 * (cues + 1.5 * signs[:, 0] * signs[:, 1] + signs[:, 4] * signs[:, 6] > noise)
    )
    assert (picked(model), picked(model, "synergy:1")) == ({"ab", "eg"}, {"ab"})
    assert not picked(world(lettered(bits), 1 * (cues > noise)))
    assert not picked(world(lettered(bits[:80]), rng.integers(2, size=80)))


def test_independent_cues_show_synergy_but_need_no_conjunction():
    assert eb.atoms("berries")["bits"][-1] > 0.01
    assert not picked("berries")


def test_states_that_call_for_one_action_are_not_told_apart():
    states = ["00", "01", "10", "11"]
    model = {
        "states": dict.fromkeys(states, 0.25),
        "senses": {name: {s: {f"is {s[i]}": 1} for s in states} for i, name in enumerate("ab")},
        "actions": {"stay": dict.fromkeys(states, 0), "go": {s: 1 if s[0] == s[1] else -1 for s in states}},
    }
    assert picked(model) == {"ab"}


def test_shared_nodes_serve_only_where_shared_bits_tell():
    table = six_senses(BITS).map("s{}".format)
    run = eb.evolve(world(table, BITS[:, 0] ^ BITS[:, 2]), "factors:2", seed=1)
    assert run["converged"] and run.sizes["function"] == 1 + 2 + 4 + 8 + 8
    private = world(table, BITS[:, 9])
    assert float(eb.evolve(private, "factors:2", generations=20, seed=1)["regret"]) == pytest.approx(0.5)
    assert eb.evolve(private, "factors", seed=1)["converged"]
    with pytest.raises(eb.InputError, match="no factor is shared by 2"):
        eb.evolve("berries", "factors:2")


def test_noisy_senses_outvote_each_other():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=3000)
    model = world(lettered(truth[:, None] ^ (rng.random((3000, 5)) < 0.1)), truth, holdout=0.3)
    run = eb.evolve(model, "factors:2", generations=10, seed=1)
    assert run.sizes["function"] == 3 and run["holdout_best"] > 0.98


@pytest.mark.parametrize("basis", ["factors", "factors:2", "synergy"])
def test_brains_are_saved_and_act_on_new_readings(basis, tmp_path):
    rng = np.random.default_rng(0)
    size, colour = rng.normal(size=600), rng.integers(2, size=600)
    table = pd.DataFrame({"size": size, "colour": np.array(["red", "blue"])[colour], "hue": 0.5 + colour})
    model = world(table, colour ^ (size > np.median(size)) if basis == "synergy" else colour)
    run = eb.evolve(model, basis, generations=40, seed=1)
    brain = eb.load_brain(eb.save(eb.load_brain(run), tmp_path / "brain.json"))
    assert brain.basis.name == basis and brain.functions == run["function"].values.tolist()
    assert eb.score(brain, model)["fitness"] == pytest.approx(float(run["best"]))
    new = {"size": [-1.234, 1.234], "colour": "blue", "hue": 1.5}
    assert brain.act(new).tolist() == ["yes", "no" if basis == "synergy" else "yes"]
    for strange in ({"colour": "green"}, {"colour": None}, {"hue": 1.0}):
        with pytest.raises(eb.InputError, match=r"unknown level|never occurred"):
            brain.act(new | strange)
        assert len(brain.act(new | strange, allow_unseen=True)) == 2


def test_the_command_line_and_replay(command):
    assert (
        command("evolve", "mimicry", "--basis", "factors", "--generations", 3, "--out", "run", "--json")[
            "basis"
        ]
        == "factors"
    )
    assert command("replay", "run", "--json")["reproduced"]

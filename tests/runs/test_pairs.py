"""Every pair of options, on every kind of world, either works throughout or is refused with its reason."""

from itertools import combinations

import numpy as np
import pytest

import evobrain as eb
from evobrain.evolution.options import CONFLICTS, METHOD, OPTIONS
from evobrain.results.rendering import as_html, as_record
from evobrain.runs import contests, environments, samplers


class Diploid(eb.Encoding):
    """A throw-away encoding: all that one needs is here."""

    def __init__(self, genes):
        self.length = 2 * genes

    def decode(self, genomes):
        return genomes.reshape(len(genomes), 2, -1).mean(axis=1)

    def encode(self, genes):
        return np.tile(genes, 2)


def predators(rng, count):
    present = rng.random(count) < 0.2
    return {"size": rng.normal(2.0 * present)}, {"stay": -5.0 * present, "flee": -1.0}


SENSES = {
    "size": {
        "low": {"1": 0.5, "2": 0.3, "3": 0.1, "4": 0.1},
        "high": {"1": 0.1, "2": 0.1, "3": 0.3, "4": 0.5},
    },
    "smell": {"low": {"faint": 0.7, "strong": 0.3}, "high": {"faint": 0.4, "strong": 0.6}},
}
BOTH = {"parameters": {"V": 3}, "states": {"low": 0.5, "high": 0.5}}
WORLDS = {
    "encounter": BOTH
    | {"senses": SENSES, "actions": {"a": {"low": "V", "high": 1}, "b": {"low": 1, "high": 3}}},
    "contest": BOTH
    | {
        "senses": {"size": SENSES["size"]},
        "contest": {"actions": ["a", "b"], "payoff": [["V / 2 - 4", "V"], [0, "V / 2"]]},
    },
    "environment": "tiger",
    "sampler": predators,
}
REFUSED = {
    "encounter": {},
    "contest": contests.REFUSED,
    "environment": environments.REFUSED,
    "sampler": samplers.REFUSED,
}
VALUES = {
    "founders": [[0, 0.5], [1, 0]],
    "subspace": 2,
    "new_genes": "polynomial:2",
    "encoding": Diploid,
    "split": True,
    "trace": True,
    "encounters": 3,
    "schedule": {"V": {2: 2}},
    "shared": True,
    "stochastic": True,
    "prices": {"size": 0.1},
    "percepts": 2,
}
SEQUENTIAL = {"horizon", "discount", "sees_reward"}


def options_for(kind, names):
    options = {name: VALUES[name] for name in names}
    if kind == "environment":
        options |= {"horizon": 3} | ({} if "percepts" in names else {"basis": "memoryless"})
        options |= {"schedule": {"accuracy": {2: 0.9}}} if "schedule" in names else {}
        return options | ({"founders": np.eye(3)} if "founders" in names else {})
    if not {"prices", "percepts"} & set(names):
        options["basis"] = "linear"
        if "founders" in names and kind == "encounter":
            options["founders"] = [[0, 0.5, 0, 0], [1, 0, 0, 0]]
    return options | ({"encounters": 3} if kind == "sampler" else {})


def test_the_pairs_cover_every_modelling_option():
    assert (
        set(VALUES)
        == {name for name, (_, option) in OPTIONS.items() if not option.needs} - set(METHOD) - SEQUENTIAL
    )


@pytest.mark.parametrize("kind", WORLDS)
@pytest.mark.parametrize("names", list(combinations(VALUES, 2)), ids="+".join)
def test_a_pair_runs_resumes_and_replays_or_is_refused_with_its_reason(kind, names, tmp_path):
    model, options = WORLDS[kind], options_for(kind, names) | {"population": 6, "generations": 4, "seed": 1}
    reasons = [reason for pair, reason in CONFLICTS.items() if set(pair) == set(names)]
    if reasons := reasons + [REFUSED[kind][name] for name in names if name in REFUSED[kind]]:
        with pytest.raises(eb.InputError) as refusal:
            eb.evolve(model, **options)
        assert any(reason in str(refusal.value) for reason in reasons)
        return

    def interrupt(generation, _):
        if generation == 3:
            raise KeyboardInterrupt

    run, saving = eb.evolve(model, **options), {"checkpoint": tmp_path / "run.npz", "checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        eb.evolve(model, progress=interrupt, **saving, **options)
    heard = []
    assert eb.evolve(
        model, progress=lambda generation, _: heard.append(generation), **saving, **options
    ).identical(run)
    assert heard == [2, 3, 4]
    code = ({"encoding": Diploid} if "encoding" in names else {}) | (
        {"model": model} if kind == "sampler" else {}
    )
    assert eb.replay(run, **code).equals(run)
    assert as_html(run) and as_record(run)["seed"] == 1

    brain = eb.load_brain(eb.save(eb.load_brain(run), tmp_path / "brain.json"))
    if kind == "environment":
        assert brain.act({"memory": run["memory"].values}).shape == (3,)
        world = eb.load(model, accuracy=0.9) if "schedule" in names else model
        assert float(eb.score(brain, world, horizon=3)["fitness"]) == pytest.approx(float(run["best"]))
        return
    assert brain.act({channel.name: (channel.levels or [1])[:1] for channel in brain.channels}).size == 1
    world = eb.load(model, V=2) if "schedule" in names else model
    if kind == "encounter" and "shared" not in names:
        paid = float((run["price"] * run["kept"]).sum()) if "prices" in names else 0
        assert float(eb.score(brain, world)["fitness"]) - paid == pytest.approx(float(run["best"]))
        assert run["best"] <= run["optimum"]
    if kind == "contest":
        assert np.isfinite(eb.score(brain, world, at=run)["regret"])


@pytest.mark.parametrize("kind", WORLDS)
def test_each_option_has_a_figure(kind):
    for name in sorted(VALUES.keys() - REFUSED[kind].keys() - {"founders", "subspace", "encoding", "split"}):
        assert eb.plot(
            eb.evolve(WORLDS[kind], population=6, generations=3, seed=1, **options_for(kind, [name]))
        ).axes

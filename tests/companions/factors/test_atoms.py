"""Partial information decomposition, against frozen cases, a slow twin and dit."""

import numpy as np
import pytest
from factor_worlds import CASES, every, weighted
from hypothesis import given
from hypothesis import strategies as st

import evobrain as eb


def atoms(outcomes, chances, measure="williams-beer"):
    return eb.atoms(weighted(outcomes, chances), state=str(len(outcomes[0])), weight="p", measure=measure)


def random_joint(seed, sizes):
    rng = np.random.default_rng(seed)
    outcomes = every(*sizes)
    outcomes = outcomes[rng.random(len(outcomes)) < (0.7 if seed % 2 else 1)]
    return outcomes, rng.dirichlet(np.ones(len(outcomes)))


@pytest.mark.parametrize("gate", CASES["atoms"])
@pytest.mark.parametrize(("measure", "key"), [("williams-beer", "Imin"), ("broja", "BROJA")])
def test_gates(gate, measure, key):
    result = atoms(CASES["atoms"][gate]["outcomes_equiprobable"], 1, measure)
    assert result["bits"].values == pytest.approx(CASES["atoms"][gate][key], abs=1e-6)
    assert result["atom"].values.tolist() == ["{1}{2}", "{1}", "{2}", "{1, 2}"]
    assert result["kind"].values.tolist() == ["redundant", "unique", "unique", "synergistic"]


def test_the_distribution_that_misleads_a_local_search():
    result = atoms(every(2, 2, 2), CASES["broja"]["pmf_000_to_111"], "broja")
    assert result["bits"].values == pytest.approx(CASES["broja"]["atoms"], abs=1e-5)


@given(st.integers(0, 10**6), st.lists(st.integers(2, 3), min_size=2, max_size=5))
def test_the_atoms_that_a_source_tells_sum_to_its_information(seed, sizes):
    outcomes, chances = random_joint(2 * seed, sizes)
    result, joint = atoms(outcomes, chances), chances.reshape(sizes)
    assert result.sizes["atom"] == [1, 4, 18, 166][len(sizes) - 2]
    for senses, tells in zip(result["source_senses"].values, result["told_by"].values.T, strict=True):
        table = joint.sum(axis=tuple(np.flatnonzero(~senses))).reshape(-1, sizes[-1])
        information = (table * np.log2(table / np.outer(table.sum(axis=1), table.sum(axis=0)))).sum()
        assert result["bits"].values[tells].sum() == pytest.approx(information, abs=1e-9)


@pytest.mark.parametrize("seed", range(0, 8, 2))
def test_broja_matches_a_search_of_all_couplings(seed):
    outcomes, chances = random_joint(seed, (2, 2, 2))
    joint, move = chances.reshape(2, 2, 2), np.array([[1, -1], [-1, 1]])
    slices = []
    for own in joint.transpose(2, 0, 1):
        shifts = np.linspace(-own.diagonal().min(), own[::-1].diagonal().min(), 401)
        slices.append(np.maximum(own + shifts[:, None, None] * move, 1e-300))
    first, second = slices[0][:, None], slices[1][None]
    doubt = -sum(each * np.log2(each / (first + second)) for each in (first, second)).sum(axis=(2, 3))
    true = -(joint * np.log2(joint / joint.sum(axis=2, keepdims=True))).sum()
    assert float(atoms(outcomes, chances, "broja")["bits"][-1]) == pytest.approx(doubt.max() - true, abs=1e-5)


@pytest.mark.parametrize(
    ("measure", "sizes", "seeds"),
    [
        ("williams-beer", (3, 2, 3), range(4)),
        ("williams-beer", (2, 3, 2, 2), range(2)),
        ("williams-beer", (2, 2, 2, 2, 2), [1]),
        ("broja", (2, 2, 2), range(6)),
        ("broja", (4, 3, 3), range(6)),
    ],
)
def test_against_dit(measure, sizes, seeds):
    dit = pytest.importorskip("dit")
    sources = [[sense] for sense in range(len(sizes) - 1)]
    for seed in seeds:
        outcomes, chances = random_joint(seed, sizes)
        joint = dit.Distribution(list(map(tuple, outcomes.tolist())), chances)
        if measure == "broja":
            theirs, error = dit.pid.PID_BROJA(joint, sources, [len(sources)], method="cone"), 2e-5
        else:
            theirs, error = dit.pid.PID_WB(joint, sources, [len(sources)]), 1e-8
        for label, bits in atoms(outcomes, chances, measure)["bits"].to_series().items():
            node = tuple(tuple(int(n) - 1 for n in part.split(", ")) for part in label[1:-1].split("}{"))
            assert bits == pytest.approx(theirs.get_pi(node), abs=error)


def test_a_model_with_counts_and_a_continuous_sense():
    def sense(family, **values):
        return {
            state: {"distribution": family} | {k: v[i] for k, v in values.items()}
            for i, state in enumerate("ab")
        }

    model = {
        "states": {"a": 0.5, "b": 0.5},
        "senses": {"calls": sense("poisson", mean=(2, 6)), "size": sense("normal", mean=(-1, 1), sd=(1, 1))},
        "actions": {"stay": {"a": 1, "b": 0}, "go": {"a": 0, "b": 1}},
    }
    assert float(eb.atoms(model, senses=["size"], bins=100)["information"]) == pytest.approx(0.4859, abs=2e-3)
    result = eb.atoms(model, measure="broja")
    assert float(result["bits"].sum()) == pytest.approx(float(result["information"]), abs=1e-6)
    assert "ranges" in result.attrs["notes"]


def test_few_rows_are_flagged_and_bad_requests_refused():
    noise = np.random.default_rng(0).integers(3, size=(60, 6))
    assert "chance alone" in atoms(noise[:, :4], 1).attrs["notes"]
    assert not atoms(every(2, 2, 2), CASES["broja"]["pmf_000_to_111"]).attrs["notes"]
    with pytest.raises(eb.InputError, match="past the limit of 4"):
        atoms(noise, 1)
    with pytest.raises(eb.InputError, match="for two senses"):
        atoms(noise[:, :4], 1, "broja")
    with pytest.raises(eb.InputError, match="`state`"):
        eb.atoms({"a": [0, 1]})

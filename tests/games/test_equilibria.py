"""Exact equilibria: known cases, a slow twin, and the definition of stability."""

import json
from fractions import Fraction
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import evobrain as eb
from evobrain.games import equilibria
from evobrain.games.stability import classified

CASES = json.loads((Path(__file__).parent / "contest_cases.json").read_text())
exact = np.vectorize(Fraction, [object])


def game(matrix):
    return {"contest": {"actions": [f"a{i}" for i in range(len(matrix))], "payoff": matrix}}


def listed(result):
    rows = (result[name].values.tolist() for name in ("exact_strategy", "exact_payoff", "stability"))
    return [[" ".join(np.ravel(x)), payoff, stability] for x, payoff, stability in zip(*rows, strict=True)]


@pytest.mark.parametrize("few_pairs", [0, 100], ids=["pruned", "unpruned"])
@pytest.mark.parametrize("name", CASES["games"])
def test_known_games(name, few_pairs, monkeypatch):
    monkeypatch.setattr(equilibria, "FEW_PAIRS", few_pairs)
    case = CASES["games"][name]
    assert listed(eb.ess(game([row.split() for row in case["matrix"]]))) == case["equilibria"]


@pytest.mark.parametrize("name", CASES["nfg"])
def test_gambits_own_files(name, public_data):
    result, case = eb.ess(public_data / "games" / name), CASES["nfg"][name]
    assert result["matrix"].values[0].tolist() == [list(map(int, row.split())) for row in case["matrix"]]
    assert [[x, stability] for x, _, stability in listed(result)] == case["equilibria"]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"C": 4}, [["1 0 0 1", "17/25", "ess"]]),
        ({}, [["25/32 7/32 0 1", "39/64", "ess"]]),
        (
            {"w": 0.6, "q": 0.9},
            [
                ["1 0 0 1", "16/25", "ess"],
                ["11/60 49/60 7/20 13/20", "11/15", "invadable"],
                ["0 1 1 0", "16/25", "ess"],
            ],
        ),
    ],
)
def test_assessor(parameters, expected):
    assert listed(eb.ess(eb.load("assessor", **parameters))) == expected


def test_roles_make_the_mix_invadable():
    assert listed(eb.ess("bourgeois")) == [
        ["1 0 0 1", "1/2", "ess"],
        ["1/4 3/4 1/4 3/4", "3/8", "invadable"],
        ["0 1 1 0", "1/2", "ess"],
    ]


def test_an_uninformative_sense_gives_a_continuum():
    result = eb.ess("hawk-dove-dice")
    assert result["strategy"].sel(action="hawk").values.tolist() == np.eye(4).tolist()
    assert set(result["stability"].values) == {"neutral"}
    assert result["continua"].values.tolist() == [[True] * 4]
    assert "continuum" in result.attrs["notes"]


def test_an_impossible_datum_is_no_trait():
    written = eb.load("hawk-dove").recipe | {"senses": {"sun": {"any": {"rises": 1, "fails": 0}}}}
    assert listed(eb.ess(written)) == [["1/4 3/4", "3/8", "ess"]]


def test_senses_multiply_exactly():
    """Two looks carry the same evidence as their count."""
    written = eb.load("assessor", q="2/3").recipe
    twice = eb.ess(written | {"senses": dict.fromkeys("ab", written["senses"]["size"])})
    laws = {"larger": "q", "smaller": "1 - q"}
    count = {state: {"distribution": "binomial", "n": 2, "p": p} for state, p in laws.items()}
    assert set(twice["exact_payoff"].values) == set(
        eb.ess(written | {"senses": {"n": count}})["exact_payoff"].values
    )


def test_decimals_are_exact():
    tied = eb.ess(game([["0.1 + 0.2", 1], [0.3, 1]]))
    assert tied.sizes["continuum"] == 1
    assert listed(eb.ess(game([[1 / 3, 1], ["1/3", 1]]))) == [
        ["1 0", "1/3", "neutral"],
        ["0 1", "1", "neutral"],
    ]
    assert eb.ess(game([["0.3 + 1e-40", 1], [0.3, 1]])).sizes["continuum"] == 0


def test_bad_rock_paper_scissors_has_no_ess(command):
    assert "There is no ESS" in command("ess", "rock-paper-scissors", "--set", "loss=4")
    assert "There is no ESS" not in command("ess", "rock-paper-scissors")
    (only,) = command("ess", "rock-paper-scissors", "--set", "loss=4", "--json")["equilibria"]
    assert only["strategy"] == {"any": dict.fromkeys(["rock", "paper", "scissors"], 1 / 3)}
    assert (only["payoff"], only["stability"]) == (-2 / 3, "invadable")
    assert sum(only["mutant"]["any"].values()) == 1


@pytest.mark.parametrize("size", [3, 10, 1000])
def test_finite_population_ess(size):
    result = eb.ess("hawk-dove", population=size)
    assert Fraction(result["exact_strategy"].values[0, 0, 0]) == Fraction(size, 4 * (size - 2))
    assert result["stability"].values.tolist() == ["ess"]


def test_refusals():
    with pytest.raises(eb.InputError, match="past the limit of 20"):
        eb.ess(game(np.eye(22)))
    with pytest.raises(eb.InputError, match="past the limit of 20,000"):
        eb.ess(game(np.zeros((21, 21))))
    with pytest.raises(eb.InputError, match=r"no \[contest\]"):
        eb.ess("berries")
    with pytest.raises(eb.InputError, match="has no ESS"):
        eb.solve({"contest": {"actions": ["a", "b"], "payoff": [[0, 0], [0, 0]]}})


def solved(left, right):
    """Gauss-Jordan in Fractions; None if singular."""
    rows = exact(np.c_[left, right].astype(object))
    for i in range(len(rows)):
        pivots = [j for j in range(i, len(rows)) if rows[j, i]]
        if not pivots:
            return None
        rows[[i, pivots[0]]] = rows[[pivots[0], i]]
        pivot = rows[i] / rows[i, i]
        rows -= np.outer(rows[:, i], pivot)
        rows[i] = pivot
    return rows[:, -1]


def slow_equilibria(matrix, data):
    """Try every corner of {x >= 0, Ax <= v}, and keep those at which only best replies are used."""
    size = len(matrix)
    owner = np.eye(data, dtype=int).repeat(size // data, axis=0)
    walls = np.block([[np.eye(size, dtype=int), 0 * owner], [-matrix, owner]]).astype(object)
    found = set()
    for touched in combinations(range(2 * size), size):
        left = np.r_[walls[list(touched)], np.c_[owner.T, np.zeros((data, data), int)]]
        point = solved(left, [0] * size + [1] * data)
        if point is not None and min(gaps := walls @ point) >= 0 and not any(gaps[:size] * gaps[size:]):
            found.add(tuple(point[:size]))
    return found


@pytest.mark.parametrize("seed", range(24))
def test_the_search_agrees_with_its_slow_twin(seed, monkeypatch):
    monkeypatch.setattr(equilibria, "FEW_PAIRS", 0)
    matrix, data = np.random.default_rng(seed).integers(0, 2 + seed % 3, (4, 4)), 1 + seed % 2
    found = equilibria.extreme_equilibria(exact(matrix.astype(object)).reshape(data, -1, data, 4 // data))
    assert {tuple(x.ravel()) for x in found} == slow_equilibria(matrix, data)


@pytest.mark.parametrize("seed", range(6))
def test_pruning_loses_nothing_at_any_scale(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    hair = Fraction(1, 10 ** (4 * seed))
    matrix = rng.integers(0, 3, (7, 7)).astype(object) + hair * rng.integers(0, 2, (7, 7)) + 10**30
    pruned = listed(eb.ess(game(matrix)))
    monkeypatch.setattr(equilibria, "FEW_PAIRS", 100)
    assert listed(eb.ess(game(matrix))) == pruned


GRID = np.array([x for x in product(range(25), repeat=4) if sum(x) == 24]) / 24


@given(arrays(int, (4, 4), elements=st.integers(-2, 2), fill=st.nothing()), st.booleans())
def test_stability_meets_its_definition(matrix, tied):
    if tied:  # every action is then a best reply to the first
        matrix[:, 0] = 0
    result = eb.ess(game(matrix))
    for x, stability, mutant in zip(
        result["strategy"].values[:, 0],
        result["stability"].values,
        result["mutant"].values[:, 0],
        strict=True,
    ):
        if stability == "invadable":
            assert mutant.min() >= 0 and mutant.sum() == pytest.approx(1)
            assert (mutant - x) @ matrix @ x == pytest.approx(0, abs=1e-12)
            assert (mutant - x) @ matrix @ mutant > 1e-12
            continue
        rivals = GRID[(np.abs((GRID - x) @ matrix @ x) < 1e-12) & (np.abs(GRID - x).max(axis=1) > 1e-9)]
        gains = ((rivals - x) @ matrix * rivals).sum(axis=1)
        assert np.all(gains < (-1e-12 if stability == "ess" else 1e-12))
    for members in result["continua"].values:
        middle = result["strategy"].values[members, 0].mean(axis=0)
        assert middle @ matrix @ middle == pytest.approx(max(matrix @ middle))
        assert "ess" not in result["stability"].values[members]


def test_stability_with_senses_meets_its_definition():
    steps = np.array([x for x in product(range(7), repeat=3) if sum(x) == 6]) / 6
    mutants, rng, seen = (
        np.array([np.r_[a, b] for a, b in product(steps, steps)]),
        np.random.default_rng(1),
        set(),
    )
    for matrix in rng.integers(0, 3, (40, 6, 6)):
        for found in classified(exact(matrix.astype(object)).reshape(2, 3, 2, 3))[0]:
            x = found.strategy.ravel()
            seen.add(found.stability)
            if found.stability == "invadable":
                y = found.mutant.ravel()
                assert min(y) >= 0 and found.mutant.sum(axis=1).tolist() == [1, 1]
                assert (y - x) @ matrix @ x == 0 < (y - x) @ matrix @ y
                continue
            moves = mutants - x.astype(float)
            tied = moves[
                (np.abs(moves @ matrix @ x.astype(float)) < 1e-12) & (np.abs(moves).max(axis=1) > 1e-9)
            ]
            assert np.all(
                (tied @ matrix * tied).sum(axis=1) < (-1e-12 if found.stability == "ess" else 1e-12)
            )
    assert seen == {"ess", "neutral", "invadable"}


@pytest.mark.parametrize(("cross", "stability"), [("0.99", "ess"), (1, "neutral"), ("1.01", "invadable")])
def test_three_mutants_together_can_invade_where_no_two_can(cross, stability):
    matrix = [[0, 0, 0, 0], [0, -2, cross, cross], [0, cross, -2, cross], [0, cross, cross, -2]]
    result = eb.ess(game(matrix))
    assert result["stability"].values[0] == stability
    if stability == "invadable":
        assert result["mutant"].values[0, 0].tolist() == [0, 1 / 3, 1 / 3, 1 / 3]

"""Means, intervals and figures say only what the runs show."""

from pathlib import Path

import numpy as np
import pytest

import evobrain as eb

STAG = {"parameters": {"a": 3}, "contest": {"actions": ["stag", "hare"], "payoff": [["a", 0], [2, 2]]}}


def drawn(axes):
    return [
        (x, y, line.get_linestyle()) for line in axes.lines for x, y in line.get_xydata() if not np.isnan(y)
    ]


def test_a_sweep_of_equilibria_is_a_bifurcation_diagram():
    swept = eb.sweep(STAG, {"a": [1, 1.5, 2.5, 4, 8]}, study="ess", workers=1)
    stability = swept["stability"].isel(replicate=0)
    assert stability.sel(equilibrium="stag + hare").values.tolist() == ["", "", *["invadable"] * 3]
    assert stability.sel(equilibrium="hare").values.tolist() == ["ess"] * 5
    lines = [line.get_xydata() for line in eb.panel("sweep", swept).lines if line.get_linestyle() != "None"]
    branches = sorted(np.nan_to_num(line[:, 1], nan=-1).tolist() for line in lines)
    assert branches == [[-1, -1, 0.8, 0.5, 0.25], [-1, -1, 1, 1, 1], [0] * 5]


def test_different_esss_are_not_averaged(command):
    swept = eb.sweep(
        STAG, {"a": [1, 4]}, replicates=10, population=512, generations=300, seed=1, workers=1, out="out"
    )
    assert swept["ess_mean"].sel(action="stag").values.ravel() == pytest.approx([0, np.nan], nan_ok=True)
    assert "ended by different equilibria" in swept.attrs["notes"]
    assert all(
        min(y, 1 - y) < 0.02 or (y, line) == (0.5, "--") for _, y, line in drawn(eb.panel("sweep", swept))
    )
    assert swept["strategy_low"].min() >= 0 and swept["strategy_high"].max() <= 1
    assert "TRUE" in (table := Path("out/runs.csv").read_text()) and "True" not in table


def test_intervals_stay_within_what_is_possible():
    swept = eb.sweep(
        "mimicry", basis="polynomial:2", population=4, generations=3, replicates=3, seed=1, workers=1
    )
    assert swept["regret_low"] == 0 and swept["best_high"] == swept["optimum_mean"] > swept["best_mean"]
    own = eb.sweep("berries", study=lambda model, seed: {"x": seed % 7}, replicates=2, seed=1, workers=1)
    assert own["x_low"] < 0  # nothing is known of a user's own figure
    compared = eb.compare("two-arms", ["random"], cycles=2, lives=2, seed=2)
    assert 0 <= compared["interval"].min() <= compared["interval"].max() <= 1


def test_a_panel_says_what_it_leaves_out():
    waits = np.arange(21) / 4
    payoff = [[1 - b if a > b else -a if a < b else 0.5 - a for b in waits] for a in waits]
    run = eb.evolve(
        {"contest": {"actions": list(map(str, waits)), "payoff": payoff}},
        population=200,
        generations=20,
        seed=1,
    )
    axes = eb.panel("shares", run)
    assert "8 of 21 actions" in axes.get_title(loc="left")
    shares = [line.get_ydata() for line in axes.lines if len(line.get_ydata()) == 21]
    assert np.sum(shares, axis=0) == pytest.approx(1)

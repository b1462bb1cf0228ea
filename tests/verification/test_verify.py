import re

import pytest
from worlds import guessing

import evobrain as eb
from evobrain.evolution import operators
from evobrain.verification import convergence


def test_the_three_claims_hold_and_every_control_is_caught(command, tmp_path):
    checks = command("verify", "--json", "--out", "report")["checks"]
    assert all(check["passed"] and check["figures"] for check in checks)
    assert (len(checks), sum(check["control"] for check in checks)) == (11, 5)
    page = (tmp_path / "report" / "report.html").read_text()
    assert len(re.findall(r'src="data:image/png', page)) == len(re.findall("src=", page)) == 11
    assert len(list((tmp_path / "report").glob("*.png"))) == 11
    assert "--overwrite" in command("verify", "--seed", 2, "--out", "report", status=2)


def test_a_broken_product_fails_with_status_1(command, monkeypatch):
    tournament = operators.tournament
    monkeypatch.setattr(
        operators,
        "tournament",
        lambda size, genomes, fitness, *rest: tournament(size, genomes, -fitness, *rest),
    )
    checks = command("verify", "berries", "--json", status=1)["checks"]
    assert [check["name"] for check in checks if not check["passed"]] == ["convergence, posterior basis"]


def test_a_lucky_founder_proves_nothing():
    check = convergence.arrival("", [eb.evolve("berries", generations=100, seed=seed) for seed in range(3)])
    assert check.figures["median_arrived"] == 3
    assert not check.passed


@pytest.mark.parametrize(("name", "reached"), [("stag-hunt", True), ("rock-paper-scissors", False)])
def test_a_contest_passes_only_at_an_ess(name, reached):
    model = (
        eb.load(name)
        if reached
        else {"contest": {"actions": ["r", "p", "s"], "payoff": [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]}}
    )
    assert eb.verify(model)["passed"].values.tolist() == [reached, True]


def test_a_models_name_stays_text_and_its_checks_replay(tmp_path):
    result = eb.verify(guessing({}, 0.3) | {"name": "<b>$x^$</b>"}, out=tmp_path)
    assert result["passed"].all()
    assert "<b>" not in (tmp_path / "report.html").read_text()
    assert eb.replay(tmp_path).identical(result)


def test_a_model_in_which_nothing_matters_has_no_checks():
    with pytest.raises(eb.InputError, match="no check applies"):
        eb.verify(eb.Encounter.from_arrays([1], [[1]], [[2, 2]]))

import pytest

import evobrain as eb


def test_solve(command):
    solved = command("solve", "smoke-detector", "--set", "p=1/20", "--json")
    assert [solved[key] for key in ("optimum", "blind", "perfect_information")] == pytest.approx(
        [-62.731533, -100, -5]
    )
    assert list(solved["policy"].values()) == ["stay", "flee"]
    assert "flee when rustle >= 1" in command("solve", "smoke-detector")


def test_evolve_matches_python_and_writes_nothing_unasked(command, tmp_path):
    printed = command(
        "evolve",
        "berries",
        "--basis",
        "linear",
        "--population",
        9,
        "--generations",
        4,
        "--seed",
        1,
        "--no-crossover",
        "--json",
    )
    run = eb.evolve("berries", "linear", population=9, generations=4, seed=1, crossover=False)
    assert all(printed[key] == run[key] for key in ("optimum", "best", "mean", "regret", "converged", "seed"))
    assert not list(tmp_path.iterdir())


def test_the_verdict_and_the_default_basis_are_printed(command):
    assert "posterior basis" in (printed := command("evolve", "mimicry"))
    assert "Converged in generation" in printed
    linear = ["--basis", "ignore=constant", "--basis", "attack=linear", "--seed", 1]
    assert "Reached the best that this basis allows" in command(
        "evolve", "mimicry", *linear, "--generations", 20
    )
    assert "Not converged" in command("evolve", "mimicry", *linear, "--generations", 0, "--population", 2)


def test_a_saved_run_can_be_scored_applied_and_redrawn(command, tmp_path):
    command("evolve", "berries", "--seed", 1, "--out", "run")
    assert sorted(path.name for path in (tmp_path / "run").iterdir()) == [
        "brain.json",
        "figure.png",
        "result.nc",
    ]
    assert command("score", "run/brain.json", "berries", "--json")["fitness"] == pytest.approx(0.399)
    (tmp_path / "new.csv").write_text("id;Smell;Colour\n1;sweet;red\n\n2;bitter;red\n")
    assert command("act", "run", "new.csv") == "line,action\n2,eat\n4,leave\n"
    command("plot", "run", "--out", "figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_a_folder_with_another_result_is_refused(command):
    for _ in range(2):
        command("evolve", "berries", "--seed", 1, "--out", "run")
    assert "--overwrite" in command("evolve", "berries", "--seed", 2, "--out", "run", status=2)
    assert eb.load_result("run")["seed"] == 1
    command("evolve", "berries", "--seed", 2, "--out", "run", "--overwrite")
    assert eb.load_result("run")["seed"] == 2


def test_a_printed_model_can_be_saved_and_solved(command, tmp_path):
    assert "berries" in [model["name"] for model in command("models", "--json")["models"]]
    (tmp_path / "mine.toml").write_text(command("models", "berries"))
    assert command("solve", "mine.toml", "--json")["optimum"] == pytest.approx(0.399)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve nowhere", "nowhere: no such file, and not in the catalogue"),
        ("solve berries --set p", "expected NAME=VALUE"),
        ("evolve berries --population 0", "population: expected"),
        ("evolve cue-combination --basis table", "cannot be listed"),
        ("plot nothing.nc", "nothing.nc: no such file"),
        ("score nothing.json berries", "nothing.json: cannot read it"),
    ],
)
def test_bad_input(command, arguments, message):
    assert message in command(*arguments.split(), status=2)

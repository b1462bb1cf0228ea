"""Every parser on damaged and invented input: only InputError may come out, and what is read is sound."""

import math
import random
import re
import shutil
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import evobrain as eb
from evobrain import catalogue
from evobrain.companions.hopfield.reading import load_problem
from evobrain.files.expressions import fraction, number
from evobrain.results import archives

FORMATS = Path(__file__).parents[1] / "formats"
TOKEN = re.compile(r'"[^"\n]*"|[\w.+-]+|\s+|.')
ODDITIES = [
    *(
        "0",
        "1",
        "2",
        "-1",
        "0.5",
        "1e-320",
        "1e150",
        "1e999",
        "nan",
        "inf",
        "9" * 400,
        "0x" + "f" * 4000,
        "99999",
    ),
    *(
        "\u0663",
        "\u00b2",
        "true",
        "null",
        "NaN",
        "2020-01-01",
        "[]",
        "{}",
        "[[1]]",
        '""',
        '"x"',
        '"1/0"',
        '"9**9**9"',
    ),
    *("*", ":", ",", ";", "{", "}", '"', "\n", " ", "#", "\0", "h", "%", "uniform", "identity", "reset"),
]
MODELS = ("smoke-detector", "berries", "cue-combination", "bourgeois", "tiger", "chain", "bandit")
SAMPLES = {f"{name}.toml": catalogue.paths()[name].read_text() for name in MODELS} | {
    "pump.POMDP": "discount: 0.9\nvalues: cost\nstates: good worn\nactions: run mend\nobservations: 2\n"
    "start: 0.75 0.25\nT: run\n0.8 0.2\n0 1\nT: mend : * reset\nO: * identity\nO: * : worn uniform\n"
    "R: run : * : worn : * 4\nR: mend : good\n1 2\n3 4\n",
    "walk.mdp": "discount: 1\nstates: 2\nactions: 2\nstart include: 0\nT: * : * : 1 1\nR: 0 : 0 : * : * 2\n",
    "payoffs.nfg": 'NFG 1 D "" { "1" "2" } { 2 2 }\n-1.5 -1.5 0 1 1 0 1/2 1/2',
    "outcomes.nfg": 'NFG 1 R "" { "" "" } { { "a" "b" } { "a" "b" } } "" { { "" 1, 1 } { "" 2, 2 } } 1 0 0 2',
    "named.csv": "Title;;\n;hawk;dove\nhawk;-1,5;1\ndove;0;1/2\n",
    "bare.csv": "0,-1,1\n1,0,-1\n-1,1,0\n",
    "plain.cnf": "c three\np cnf 4 3\n1 -2 0\n2 3 -4 1 0\n-1 0\n%\n0\n",
    "weighted.wcnf": "p wcnf 3 3 9\n9 1 -2 0\n2 3 0\n4 -1 -3 0\n",
    "headless.wcnf": "h 1 -2 0\n2.5 3 0\n4 -1 -3 0\n",
    "clauses.problem.toml": 'source = "x"\nvariables = 3\nclauses = [[1, -2], [3]]\nweights = [2, "hard"]\n',
    "liars.problem.toml": 'name = "x"\nstatements = ["Al says Bo lies", "Bo says Al tells the truth"]\n',
    "map.problem.toml": 'colours = 2\nweighting = "length"\nborders = [["a", "b", 4], ["b", "c", 2.5]]\n',
    "brain.json": (FORMATS / "brain-1.json").read_text(),
}


def mutated(text, rng):
    tokens = TOKEN.findall(text)
    for _ in range(rng.choice((1, 1, 2))):
        at = rng.choice([at for at, token in enumerate(tokens) if token.strip()] or [0])
        oddity, other = [rng.choice(ODDITIES)], [rng.choice(tokens or [""])]
        start, stop, new = rng.choice(
            [(at, at + 1, oddity)] * 6
            + [(at, at + 1, other), (at, at + 1, []), (at, at, oddity), (at, len(tokens), [])]
        )
        tokens[start:stop] = new
    return "".join(tokens)


def use(path):
    """Read a file, put it to work, and check what must hold of any answer."""
    if path.suffix == ".json":
        brain = eb.load_brain(path)
        assert set(brain.act({each.name: [0, 2] for each in brain.channels}, allow_unseen=True)) <= set(
            brain.actions
        )
    elif path.name.endswith(("cnf", "problem.toml")):
        if load_problem(path)[0].nodes < 50:
            run = eb.hopfield(path, resets=2, replicates=1, seed=1, solver_seconds=0)
            assert 0 <= run["best_seen"] <= run["final"]
    elif isinstance(model := eb.load(path), eb.Contest):
        assert np.isfinite(eb.ess(model)["payoff"]).all()
    else:
        solved = eb.solve(model) if isinstance(model, eb.Encounter) else eb.solve(model, horizon=3)
        best, informed = float(solved["optimum"]), float(solved["perfect_information"])
        assert math.isfinite(best) and best <= informed + 1e-9 * (1 + abs(informed))


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_text(name, tmp_path, seed=0, rounds=40):
    rng, path, refused = random.Random(f"{name} {seed}"), tmp_path / name, 0
    path.write_text(SAMPLES[name], encoding="utf-8")
    use(path)
    for _ in range(rounds):
        path.write_text(mutated(SAMPLES[name], rng), encoding="utf-8")
        try:
            use(path)
        except eb.InputError:
            refused += 1
    assert refused


def arithmetic(rng, depth):
    """Text, and its value."""
    if not depth or rng.random() < 0.2:
        return rng.choice(
            [("V", Fraction(3, 4)), ("0", Fraction(0)), ("7", Fraction(7)), ("2.5", Fraction(5, 2))]
        )
    (left, x), (right, y) = arithmetic(rng, depth - 1), arithmetic(rng, depth - 1)
    forms = {f"({left} + {right})": x + y, f"({left} - {right})": x - y, f"({left} * -{right})": -x * y}
    forms |= {f"(-({left})^2)": -(x**2), f"min({left}, {right})": min(x, y), f"abs({left})": abs(x)}
    return rng.choice([*forms.items(), *([(f"({left} / {right})", x / y)] if y else [])])


def test_invented_expressions(seed=0, rounds=300):
    rng = random.Random(seed)
    for _ in range(rounds):
        text, value = arithmetic(rng, 3)
        assert fraction(text, {"V": Fraction(3, 4)}) == value
        assert number(text, {"V": 0.75}) == pytest.approx(float(value), abs=1e-9)
        for read in (number, fraction):
            with suppress(eb.InputError):
                assert math.isfinite(read(mutated(text, rng), {"V": read(0.75, {})}))


def test_damaged_drives_and_sentences(seed=0, rounds=40):
    rng, berries = random.Random(seed), eb.load("berries")
    for _ in range(rounds):
        with suppress(eb.InputError):
            drive = mutated("colour=green and not smell=none -> wary or not eat", rng)
            assert eb.control(berries, [drive], hidden=["wary"], weights=1, seed=1)["regret"] >= 0
        with suppress(eb.InputError):
            truth = eb.sentences({"x": mutated("x == (not x or 0.5 and 1)", rng)}, steps=3, seed=1)["truth"]
            assert ((truth >= 0) & (truth <= 1)).all()


def test_invented_pomdp_files_against_dense_tables(tmp_path, seed=0, rounds=40):
    rng = np.random.default_rng(seed)
    for _ in range(rounds):
        actions, states, shown = rng.integers(1, 4, 3)
        tables = {
            "T": np.full((actions, states, states), 1 / states),
            "O": np.full((actions, states, shown), 1 / shown),
            "R": np.zeros((actions, states, states, shown)),
        }
        lines = [
            f"discount: 1 states: {states} actions: {actions} observations: {shown} T: * uniform O: * uniform"
        ]
        for keyword in rng.choice(list("TORR"), 10):
            table = tables[keyword]
            named = table.shape[: rng.integers(2, 5) if keyword == "R" else rng.integers(1, 3)]
            place = [rng.choice([slice(None), rng.integers(size)]) for size in named]
            values = rng.integers(3, size=table.shape[len(named) :])
            if keyword != "R":
                values[..., rng.integers(values.shape[-1])] += 1
                values = values / values.sum(axis=-1, keepdims=True)
            table[tuple(place)] = values
            words = " : ".join("*" if isinstance(index, slice) else str(index) for index in place)
            lines.append(f"{keyword}: {words} {' '.join(map(str, np.ravel(values)))}")
        (path := tmp_path / "invented.pomdp").write_text("\n".join(lines))
        model, joint = eb.load(path), tables["T"][..., None] * tables["O"][:, None]
        place = model.row % actions, model.row // actions, model.following, model.observation
        assert len(model.chance) == np.count_nonzero(joint)
        assert model.chance == pytest.approx(joint[place])
        assert (model.reward == tables["R"][place]).all()


def damaged(content, rng):
    at = rng.randrange(len(content))
    if rng.random() < 0.2:
        return content[:at]
    return content[:at] + bytes([content[at] ^ rng.randrange(1, 256)]) + content[at + 1 :]


def test_a_damaged_bundle_is_refused_or_unchanged(tmp_path, seed=0, rounds=300):
    rng, path = random.Random(seed), Path(shutil.copy(FORMATS / "checkpoint-1.npz", tmp_path))
    content, (header, arrays) = path.read_bytes(), archives.unpack(path)
    for _ in range(rounds):
        path.write_bytes(damaged(content, rng))
        with suppress(eb.InputError):
            np.testing.assert_equal(archives.unpack(path), (header, arrays))


def test_a_damaged_result_is_refused_or_unchanged(tmp_path, seed=0, rounds=8):
    rng, solved = random.Random(seed), eb.solve("berries")
    content = eb.save(solved, tmp_path / "whole.nc", overwrite=True).read_bytes()
    for attempt in range(rounds):
        (path := tmp_path / f"{attempt}.nc").write_bytes(damaged(content, rng))
        with suppress(eb.InputError):
            assert eb.load_result(path).identical(solved)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"order": 2', '"order": 99999'),
        ('"polynomial"', '"cubic"'),
        ("0.334637964774951", "NaN"),
        ('["ignore", "attack"], "parts', '["attack", "ignore"], "parts'),
    ],
)
def test_a_brain_that_contradicts_itself_is_refused(old, new, tmp_path):
    (path := tmp_path / "brain.json").write_text(SAMPLES["brain.json"].replace(old, new))
    with pytest.raises(eb.InputError, match="damaged"):
        eb.load_brain(path)

"""The hierarchy of factors: exact, tolerant, with synergy, and edited."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from factor_worlds import CASES, NODES, bits_of, every, number, six_senses, weighted
from hypothesis import given
from hypothesis import strategies as st

import evobrain as eb

BITS = every(*[2] * 10)
XOR = {"1": [0, 0, 1, 1], "2": [0, 1, 0, 1], "3": [0, 1, 1, 0]}
tables = st.integers(1, 4).flatmap(
    lambda senses: st.lists(st.tuples(*[st.integers(0, 4)] * senses), min_size=1, max_size=9)
)


def entropy(values):
    return -sum(n / len(values) * math.log2(n / len(values)) for n in Counter(values).values())


def common(rows, senses):
    """The slow twin: rows that agree on some member are merged."""
    label = list(range(len(rows)))
    for i, j in combinations(range(len(rows)), 2):
        if any(rows[i][sense] == rows[j][sense] for sense in senses):
            label = [label[i] if each == label[j] else each for each in label]
    return label


def node_on_rows(result, factor, table):
    sense = factor.split(", ")[0]
    own = result.isel(symbol=result["symbol_sense"].values == list(result["sense"].values).index(sense))
    values = dict(zip(own["symbol_label"].values, own["restored"].sel(factor=factor).values, strict=True))
    return [values[str(symbol)] for symbol in table[sense]]


@given(tables)
def test_every_subset_matches_the_slow_twin(rows):
    senses = range(len(rows[0]))
    nodes = {s: common(rows, s) for k in senses for s in combinations(senses, k + 1)}
    result = eb.factors(weighted(rows, 1), weight="p", noise=0)
    abstraction, expected = eb.Abstraction(result), {}
    for members, node in nodes.items():
        names = [str(sense + 1) for sense in members]
        assert abstraction.shared(names) == pytest.approx(entropy(node), abs=1e-9)
        larger = [[0] * len(rows), *(other for wider, other in nodes.items() if set(wider) > set(members))]
        if (bits := entropy(node) - entropy(list(zip(*larger, strict=True)))) > 1e-9:
            expected["".join(names)] = bits
    assert bits_of(result) == pytest.approx(expected)
    for row in rows:
        sample = {str(sense + 1): str(symbol) for sense, symbol in enumerate(row)}
        assert abstraction.recompose(abstraction.decompose(sample)) == sample


@pytest.mark.parametrize("case", ["six_fair", "six_biased"])
@pytest.mark.parametrize("scrambling", range(3))
def test_six_variables(case, scrambling):
    one = np.array(CASES[case]["p_one"])
    table = six_senses(BITS, scrambling).assign(p=np.where(BITS, one, 1 - one).prod(axis=1))
    result = eb.factors(table, weight="p")
    assert bits_of(result) == pytest.approx(CASES[case]["factors"], abs=2e-6)
    assert float(result["entropy"]) == pytest.approx(CASES[case]["H"], abs=1e-5)
    assert result["exact"] and result["overcount"] == 0
    assert set(result["natural_latent"].values) == {"yes"}
    for factor, part in NODES.items():
        found = node_on_rows(result, factor, table)
        assert np.array_equal(pd.factorize(np.array(found))[0], pd.factorize(number(BITS[:, part]))[0])
    parents = result["parent"].sel(factor="3")
    assert parents["other"][parents].values.tolist() == ["1, 2, 3", "3, 4, 5"]


def test_small_cases():
    triple = eb.factors(XOR)
    assert bits_of(triple) == pytest.approx(CASES["xor_triple"]["factors"])
    assert (triple["entropy"], triple["overcount"]) == (2, 1)
    case = CASES["no_independent_complement"]
    result = eb.factors(pd.DataFrame(case["rows"], columns=["1", "2", "chance"]))
    assert bits_of(result) == pytest.approx(case["residual"])
    assert float(result["code_bits"].sel(factor="1")) == pytest.approx(case["H_rank_complement"])


def test_common_variable_matches_dit():
    dit = pytest.importorskip("dit")
    rng = np.random.default_rng(0)
    for _ in range(8):
        rows = np.unique(2 * rng.integers(3, size=(7, 1)) + rng.integers(2, size=(7, 3)), axis=0)
        chances = rng.dirichlet(np.ones(len(rows)))
        expected = dit.multivariate.gk_common_information(
            dit.Distribution(list(map(tuple, rows.tolist())), chances)
        )
        found = eb.Abstraction(eb.factors(weighted(rows, chances), weight="p", noise=0)).shared(
            ["1", "2", "3"]
        )
        assert found == pytest.approx(expected, abs=1e-9)


def test_a_latent_that_leaves_its_children_dependent_is_not_natural():
    a, x, y = every(2, 2, 2).T
    table = np.column_stack([2 * a + x, 2 * a + y, 2 * a + (x ^ y)])
    for weight, verdict in [(1 / 8, "no"), (100, "no"), (1, "unclear")]:
        top = eb.factors(weighted(table, weight), weight="p").sel(factor="1, 2, 3")
        assert (float(top["mediation"]), top["natural_latent"].item()) == (pytest.approx(1), verdict)


def test_cones_and_editing():
    table = six_senses(BITS, 4)
    abstraction = eb.Abstraction(eb.factors(table))
    assert abstraction.cone("1, 2, 3") == abstraction.cone(["1", "2"]) == list(NODES)[:3]
    assert abstraction.cone("6", ["4", "5"]) == [*list(NODES)[:2], "3, 4, 5", "6"]
    sample, occurring = table.iloc[77], set(map(tuple, table.astype(str).values))
    before = abstraction.decompose(sample)
    for factor in abstraction.factors:
        change = {factor: 1 - before[factor]}
        edited = abstraction.edit(sample, change)
        assert [name for name in table if edited[name] != str(sample[name])] == factor.split(", ")
        assert abstraction.decompose(edited) == before | change
        assert tuple(edited.values()) in occurring
    with pytest.raises(eb.InputError, match="disagree"):
        abstraction.decompose({**table.iloc[0], "6": table["6"][1023]})
    with pytest.raises(eb.InputError, match="from 0 to 1"):
        abstraction.edit(sample, {"1": 2})


def test_an_edit_that_never_occurs_is_refused():
    abstraction = eb.Abstraction(eb.factors({"1": [0, 1, 2], "2": [0, 1, 1]}))
    with pytest.raises(eb.InputError, match="does not go with"):
        abstraction.edit({"1": 2, "2": 1}, {"1, 2": 0})


@pytest.mark.parametrize("garbled", [0.002, 0.2])
def test_noise_hides_the_exact_factors_but_not_the_default(garbled):
    bits = np.random.default_rng(1).integers(2, size=(4000, 10))
    table = six_senses(bits, 1, garbled)
    result = eb.factors(table)
    assert not result["exact"] and "noisy" in result.attrs["notes"]
    assert [label for label in result["factor"].values if "," in label] == list(NODES)
    assert result["restored_bits"].values[:4] == pytest.approx([1, 2, 3, 3], abs=0.01)
    assert set(result["natural_latent"].values[:4]) == {"no"}
    assert eb.factors(table, noise=0)["shared"] < result["shared"] - 0.5
    assert eb.factors(table[table.columns[::-1]])["shared"] == pytest.approx(
        float(result["shared"]), abs=0.01
    )
    with pytest.raises(eb.InputError, match="exact hierarchy"):
        eb.Abstraction(result).decompose(table.iloc[0])


def test_noise_of_one_in_a_million():
    result = eb.factors(weighted(every(2, 2), [0.5 - 1e-6, 1e-6, 1e-6, 0.5 - 1e-6]))
    assert bits_of(result) == pytest.approx({"12": 1})


@pytest.mark.parametrize(("rows", "symbols"), [(30, 2), (200, 4), (600, 20), (30_000, 150)])
def test_independent_senses_share_nothing(rows, symbols):
    result = eb.factors(pd.DataFrame(np.random.default_rng(rows).integers(symbols, size=(rows, 8))))
    assert result["shared"] == 0 and "by chance" in result.attrs["notes"]


def test_dependence_that_is_no_factor_is_still_told():
    assert "not independent" in eb.factors("berries").attrs["notes"]
    bits = np.random.default_rng(1).integers(2, size=(4000, 10))
    assert "not independent" in eb.factors(six_senses(bits, 1, 0.6)).attrs["notes"]
    a, x, y = every(2, 2, 2).T
    partly = eb.factors(weighted(np.column_stack([a, a, x, y]), np.where(x == y, 90, 10)), weight="p")
    assert partly["exact"] and "such as 3, 4" in partly.attrs["notes"]


@pytest.mark.parametrize(
    ("case", "margins"),
    [
        ("fair_bits", ([0.5, 0.5], [0.5, 0.5])),
        ("bits_p0.3_p0.3", ([0.7, 0.3], [0.7, 0.3])),
        ("bits_p0.5_p0.3", ([0.5, 0.5], [0.7, 0.3])),
        ("fair_trits", ([1 / 3] * 3, [1 / 3] * 3)),
        ("bit_trit", ([0.5, 0.5], [1 / 3] * 3)),
    ],
)
def test_synergistic_variables(case, margins):
    table, expected = weighted(every(*map(len, margins)), np.outer(*margins).ravel()), CASES["synergy"][case]
    result = eb.factors(table, synergy=True, noise=0)
    for name in ("deterministic_bits", "stochastic_bits"):
        assert result[name].item() == pytest.approx(expected[name], abs=1e-6)
    assert result["equally_good"].item() == expected["n_optimal"]
    assert result["sense"].values[-1] == "synergy(1, 2)" and result["shared"] == 0
    assert float(result["overcount"]) == pytest.approx(float(result["sense_bits"][-1]))
    certain = eb.factors(table, synergy="deterministic", noise=0)
    assert float(certain["overcount"]) == pytest.approx(expected["deterministic_bits"], abs=1e-6)


@given(st.lists(st.integers(0, 3), min_size=6, max_size=6).filter(any))
def test_synergy_tells_nothing_of_a_part_and_beats_every_function(counts):
    from evobrain.information.partitions import Rows, dense
    from evobrain.information.synergy import pooled, synergies

    x, y = map(dense, every(2, 3)[np.array(counts) > 0].T)
    rows = Rows((x, y), np.array([n for n in counts if n]) / sum(counts), math.inf)

    def told(rows, variable, *about):
        return rows.entropy(variable) + rows.entropy(*about) - rows.entropy(variable, *about)

    functions = [f for f in every(*[2] * len(x)) if max(told(rows, f, x), told(rows, f, y)) < 1e-12]
    best, found = max(map(rows.entropy, functions)), synergies(rows, 2)
    assert sum(each.deterministic_bits for each in found) == pytest.approx(best, abs=1e-9)
    for each in found:
        pool = pooled(rows, [each], stochastic=True)
        x, y, variable = pool.codes
        assert [told(pool, variable, x), told(pool, variable, y)] == pytest.approx([0, 0], abs=1e-9)
        assert told(pool, variable, x, y) == pytest.approx(each.stochastic_bits)
        assert each.stochastic_bits > best - 1e-9


def test_synergy_joins_the_sense_that_it_equals():
    result = eb.factors(XOR, synergy=True)
    assert bits_of(result) == {"1synergy(23)": 1, "2synergy(13)": 1, "3synergy(12)": 1}
    assert result["overcount"] == 1


def test_what_is_too_large_is_refused_with_advice():
    with pytest.raises(eb.InputError, match="fewer symbols"):
        eb.factors(six_senses(BITS), synergy=True)
    with pytest.raises(eb.InputError, match="senses: 301 is past"):
        eb.factors(pd.DataFrame(np.eye(301, dtype=int)[:4]))


def test_mushrooms(public_data):
    result = eb.factors(public_data / "tables" / "mushrooms.csv", state="type")
    assert result["exact"] and "nearly" in result.attrs["notes"]
    assert result["example"].values[0].startswith("odor = musty; stalk_color_above_ring = cinnamon")
    assert result["bits"].values[:2] == pytest.approx(
        [entropy([0] * n + [1] * (8124 - n)) for n in (36, 192)]
    )


def test_a_known_distribution_is_answered_exactly_and_its_near_factors_are_named():
    alike = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}
    known = eb.factors(alike | {"p": [0.48, 0.02, 0.02, 0.48]}, weight="p")
    assert (
        known["exact"]
        and known["shared"] == 0
        and "share something nearly, such as a, b" in known.attrs["notes"]
    )
    sampled = eb.factors(alike | {"n": [480, 20, 20, 480]}, weight="n")
    assert not sampled["exact"] and sampled["shared"] == pytest.approx(1)

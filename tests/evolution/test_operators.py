import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evobrain import InputError
from evobrain.evolution import kernels, operators
from evobrain.evolution.history import History


def plain_bits(key, counter):
    x = (key + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def plain_key(seed, individual):
    return plain_bits(plain_bits(seed, 0), individual)


def mutated(shape, sizes, rate, stream=1):
    genomes = np.zeros(shape, np.float32)
    operators.gaussian_mutation(*sizes, rate, genomes, stream)
    return genomes


@given(st.integers(0, 2**62), st.integers(1, 9), st.integers(1, 100))
def test_mutating_every_weight_is_box_muller(seed, children, genes):
    noise = []
    for batch in range(4):
        bits = [plain_bits(plain_key(seed, -2 - batch), i) for i in range(128)]
        radius = np.sqrt(-2 * np.log([((b >> 33) + 0.5) / 2**31 for b in bits]))
        angle = np.array([b % 2**32 for b in bits]) * 2 * np.pi / 2**32
        noise += [*(radius * np.cos(angle)), *(radius * np.sin(angle))]
    assert mutated((children, genes), (2.0, 2.0), 1, seed).ravel() == pytest.approx(
        2 * np.array(noise[: children * genes]), abs=2e-4
    )


@given(st.integers(0, 2**62), st.integers(1, 5))
def test_a_tournament_picks_the_fittest_entrant(seed, size):
    fitness = np.random.default_rng(seed).normal(size=17)
    entrants = np.reshape(
        [(plain_bits(plain_key(seed, 0), i) >> 32) * 17 >> 32 for i in range(10 * size)], (10, size)
    )
    assert kernels.tournament(fitness, 10, seed, size).tolist() == [
        max(row, key=fitness.__getitem__) for row in entrants
    ]


@given(st.integers(0, 2**62), st.integers(1, 7), st.integers(1, 100))
def test_crossover_deals_each_weight_by_a_coin(seed, count, genes):
    rng = np.random.default_rng(seed)
    genomes, parents = rng.normal(size=(5, genes)).astype(np.float32), rng.integers(5, size=count)
    children = np.empty((count, genes), np.float32)
    operators.uniform_crossover(1.0, genomes, parents, children, seed)
    for child, gene in np.ndindex(count, genes):
        coin = plain_bits(plain_key(seed, child // 2), gene // 32 + 1) >> gene % 32 & 1
        assert children[child, gene] == genomes[parents[min(child ^ coin, count - 1)], gene]
    operators.uniform_crossover(0.0, genomes, parents, children, seed)
    assert np.array_equal(children, genomes[parents])


@pytest.mark.parametrize("rate", [1, 0.3, 0.01])
def test_each_weight_mutates_at_the_rate_by_normal_noise(rate):
    noise = mutated((20_000, 30), (0.5, 0.5), rate)
    assert (noise != 0).mean(axis=0) == pytest.approx(
        rate, abs=4.5 * np.sqrt(rate * (1 - rate) / 20_000) + 1e-4
    )
    assert stats.kstest(noise[noise != 0], "norm", (0, 0.5)).pvalue > 1e-3
    assert abs(np.corrcoef(noise.ravel(), mutated((20_000, 30), (0.5, 0.5), rate, 2).ravel())[0, 1]) < 0.01


def test_varied_mutations_have_the_stated_numbers_and_sizes():
    noise = mutated((20_000, 500), (1.0, 1.0), None)
    counts = (noise != 0).sum(axis=1)
    assert [(counts >= n).mean() for n in (1, 2, 5, 10)] == pytest.approx(
        [1, 1 / 2, 1 / 5, 1 / 10], abs=0.015
    )
    assert stats.kstest(noise[counts == 1].sum(axis=1), "norm").pvalue > 1e-3
    assert stats.chisquare(np.bincount(np.nonzero(noise)[1])).pvalue > 1e-3
    octaves = np.log2(mutated((3000, 2000), (0.25, 4.0), 1).std(axis=1))
    assert np.histogram(octaves, [-2.2, -1, 0, 1, 2.2])[0] / 3000 == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(
    ("fitness", "shares"),
    [([-9, -8, -6], [0, 0.25, 0.75]), ([0, 0, 0], [1 / 3] * 3), ([-1, 0, 1], [0, 1 / 3, 2 / 3])],
)
def test_proportional_selection_takes_any_sign(fitness, shares):
    parents = operators.proportional(None, None, np.array(fitness, float), 30_000, 1)
    assert np.bincount(parents, minlength=3) / 30_000 == pytest.approx(shares, abs=0.01)


@given(st.integers(0, 2**62), st.integers(1, 60))
def test_the_roulette_is_a_search_of_the_cumulative_weights(seed, size):
    rng = np.random.default_rng(seed)
    weights = rng.exponential(size=size) ** 4 * (rng.random(size) < 0.6) + np.eye(size)[seed % size]
    points = [((plain_bits(plain_key(seed, 0), i) >> 12) + 0.5) / 2**52 for i in range(200)]
    assert np.array_equal(
        kernels.roulette(weights, 200, seed), np.searchsorted(weights.cumsum() / weights.sum(), points)
    )


def test_a_baseline_fixes_the_map_from_fitness_to_offspring():
    parents = operators.proportional(-10, None, np.array([-9.0, -7.0]), 30_000, 1)
    assert parents.mean() == pytest.approx(0.75, abs=0.01)
    with pytest.raises(InputError, match="below every fitness"):
        operators.proportional(-8, None, np.array([-9.0, -7.0]), 2, 1)


def test_truncation_breeds_only_the_top_share():
    assert set(operators.truncation(0.3, None, -np.arange(10.0), 500, 1)) == {0, 1, 2}


@pytest.mark.parametrize("population", [3, 10_000, 40_000])
def test_history_summarises_every_generation(population):
    fitness = np.random.default_rng(0).normal(size=(9, population))
    history = History(population, keep_all_records=False)
    for row in fitness:
        history.record(row[:, None], row)
    best, mean, median = history.curves()
    assert np.array_equal(best, np.maximum.accumulate(fitness.max(axis=1)))
    assert mean == pytest.approx(fitness.mean(axis=1))
    assert median == pytest.approx(np.median(fitness, axis=1))
    assert [genome[0] for genome in history.records.values()][-1] == fitness.max()

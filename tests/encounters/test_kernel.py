import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import plain_choices, plain_fitness

from evobrain.encounters.terms import Terms

DRAWS = {
    "ordinary": lambda rng, shape: rng.normal(size=shape),
    "full of ties": lambda rng, shape: rng.integers(-1, 2, shape).astype(float),
    "equal in float32": lambda rng, shape: 1 + 1e-9 * rng.normal(size=shape),
    "of every size": lambda rng, shape: rng.normal(size=shape) * 10.0 ** rng.integers(-30, 30, shape),
    "mostly zero": lambda rng, shape: rng.normal(size=shape) * (rng.random(shape) < 0.2),
}


@given(
    st.integers(0, 2**32),
    st.tuples(st.integers(1, 40), st.integers(1, 20), st.integers(1, 19), st.integers(1, 9)),
    st.sampled_from(list(DRAWS)),
    st.sampled_from(list(DRAWS)),
    st.sampled_from([np.float32, np.float64]),
)
def test_the_tiled_kernel_agrees_with_plain_python(seed, shape, of_weights, of_features, dtype):
    rng, (brains, data, actions, functions) = np.random.default_rng(seed), shape
    weights = DRAWS[of_weights](rng, (brains, actions, functions)).astype(dtype)
    features, G = DRAWS[of_features](rng, (data, functions)), rng.normal(size=(data, actions))
    terms = Terms.dense(features)
    assert terms.totaller(G, 3.0)(weights) == pytest.approx(
        [3 + plain_fitness(w, features, G) for w in weights], abs=1e-12
    )
    assert terms.choices(weights, brains - 1).tolist() == plain_choices(weights[-1], features)


@given(st.integers(0, 2**32), st.integers(1, 70), st.integers(1, 6), st.sampled_from(list(DRAWS)))
def test_the_table_kernel_agrees_with_plain_python(seed, data, actions, kind):
    rng = np.random.default_rng(seed)
    weights, G = DRAWS[kind](rng, (5, actions, data)).astype(np.float32), rng.normal(size=(data, actions))
    terms = Terms.indicators(np.arange(data), data)
    assert terms.is_identity
    assert terms.totaller(G)(weights) == pytest.approx(
        [plain_fitness(w, np.eye(data), G) for w in weights], abs=1e-12
    )


@given(st.integers(0, 2**32))
def test_sparse_terms_and_their_products(seed):
    rng = np.random.default_rng(seed)
    levels, numbers = Terms.indicators(rng.integers(-1, 9, 25), 9), Terms.dense(rng.normal(size=(25, 2)))
    product = levels.times(numbers)
    assert np.array_equal(
        product.matrix(), np.einsum("di,dj->dij", levels.matrix(), numbers.matrix()).reshape(25, -1)
    )
    terms = Terms.joined([levels, numbers, product])
    weights, G = rng.normal(size=(3, 3, terms.functions)), rng.normal(size=(25, 3))
    assert terms.totaller(G)(weights) == pytest.approx([plain_fitness(w, terms.matrix(), G) for w in weights])


def test_a_choice_that_float32_gets_wrong_is_made_in_float64():
    features, weights = np.array([[1.0, 1 + 1e-12]]), np.array([[[0, 0], [-1, 1]]], np.float32)
    assert (weights @ features.T.astype(np.float32)).argmax() == 0
    assert Terms.dense(features).totaller(np.array([[0.0, 1.0]]))(weights) == [1]


def test_a_seed_gives_the_same_bits_on_any_number_of_threads():
    script = """
import hashlib, numpy as np, evobrain as eb
from worlds import random_world
world = random_world(1, data=2000, states=6, actions=5)
for basis, options in [("posterior", {}), ("table", {"mutation_rate": 1}), ("table", {"mutation_rate": 0.1}), ("posterior", {"algorithm": "cma"})]:
    run = eb.evolve(world, basis, population=301, generations=4, seed=5, **options)
    print(hashlib.sha256(b"".join(run[name].values.tobytes() for name in ("population", "fitness", "mean_history"))).hexdigest())
"""

    def digests(threads):
        limits = {"NUMBA_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}
        return subprocess.check_output(
            [sys.executable, "-c", script],
            env=os.environ | limits,
            cwd=os.path.dirname(os.path.dirname(__file__)),
        ).split()

    assert len(set(alone := digests("1"))) == 4
    assert digests("3") == alone

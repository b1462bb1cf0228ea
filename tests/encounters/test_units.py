"""A function that is labelled with a sense's name is that sense, in its own units."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from worlds import EAT_OR_LEAVE, guessing, normal

import evobrain as eb
from evobrain.encounters.genetics import Genetics


def test_cues_are_weighted_by_their_reliability():
    senses = {name: {"a": normal(0, sd), "b": normal(1, sd)} for name, sd in [("sight", 1), ("sound", 3)]}
    lead = (
        eb.evolve(guessing(senses), "linear", generations=100, seed=1)["weights"]
        .diff("action")[0]
        .to_series()
    )
    assert lead["sight"] / (lead["sight"] + lead["sound"]) == pytest.approx(0.9, abs=0.01)


def test_a_hand_written_brain_has_the_threshold_written():
    brain = eb.brain("smoke-detector", [[0, 0], [-2, 1]], "linear")
    assert brain.act({"rustle": [1.99, 2.01]}).tolist() == ["stay", "flee"]


@settings(max_examples=40)
@given(
    st.sampled_from(["linear", "pairs", "polynomial:3"]),
    st.sampled_from([0, 50, -1e9]),
    st.sampled_from([1e-40, 0.01, 1, 1e4]),
    st.booleans(),
)
def test_each_label_is_the_formula_of_its_function(basis, offset, unit, gaps):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": (offset + rng.normal(size=40)) * unit, "y": rng.normal(3, 2, 40)})
    frame.loc[: 3 if gaps else -1, "y"] = np.nan
    world = eb.from_table(frame.assign(type=["edible", "poisonous"] * 20), "type", EAT_OR_LEAVE)
    brain = eb.load_brain(eb.evolve(world, basis, generations=0, seed=1))
    x, y = world.cells.data.T
    filler = brain.basis.parts[0].gauges[1].centre if basis.startswith("poly") else 0
    names = {"x": x, "y": np.nan_to_num(y, nan=filler), "absent": np.isnan(y)}
    formulas = [label.replace("y=(missing)", "absent").replace("^", "**") for label in brain.functions]
    plain = np.column_stack([eval(formula, names) + 0 * x for formula in formulas])
    assert brain.basis.terms(world.cells.data).matrix() == pytest.approx(plain, rel=1e-12)
    assert ("x" in brain.functions) == (offset > -1e9 and (unit > 1e-40 or basis == "linear"))
    # The genes, which act on standardised senses, give the same scores as the weights.
    genetics = Genetics(world, brain.basis)
    genome = rng.normal(size=genetics.genes)
    weights = genetics.weights(genome[None])[0]
    assert plain @ weights.T == pytest.approx(
        genetics.terms.scores(genetics.by_action(genome[None])[0]), abs=1e-7
    )
    assert genetics.genome(weights) == pytest.approx(genome, abs=1e-6)

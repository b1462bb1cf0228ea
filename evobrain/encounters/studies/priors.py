"""Learning and priors: repeated observations, the prior that a brain implies, and the cost of a wrong one."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import xarray as xr

from evobrain import limits
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.lives.counts import counted_world
from evobrain.encounters.lives.priors import read_prior
from evobrain.encounters.lives.rules import Rule
from evobrain.encounters.model import Encounter
from evobrain.encounters.reading import load_encounter
from evobrain.encounters.results import encounter_result
from evobrain.encounters.scoring import Scorer
from evobrain.encounters.studies.score import examined
from evobrain.errors import InputError, located, require_between, unknown
from evobrain.files.disk import PathLike
from evobrain.files.models import ModelLike, load
from evobrain.foundations.channels import same_name
from evobrain.results import datasets

LOG_ODDS = np.linspace(-6, 6, 49)  # of the beliefs tried by default, from the truth


def repeated(model: ModelLike, observations: int) -> Encounter:
    """Make the world in which a brain observes one state several times before it acts.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    observations : int
        How many times.

    Returns
    -------
    Encounter
        Each level of each sense becomes a numeric sense, SENSE_LEVEL, that counts how often it was
        seen.
    """
    return counted_world(load_encounter(model), observations)


def implied_prior(brain: Brain | xr.Dataset | PathLike | Rule, model: ModelLike) -> xr.Dataset:
    """Find the prior that best explains a brain's choices, given the world's likelihoods and payoffs.

    Parameters
    ----------
    brain : Brain, result or path
        A brain, or the best brain of a result.
    model : model, path or catalogue name
        The world.

    Returns
    -------
    xarray.Dataset
        A range of priors gives the same choices: `lowest` and `highest` bound each state's chance, and
        `implied` lies amid them. `bayesian` says whether they explain every choice.
    """
    model = load_encounter(model)
    brain, asked, held = examined(brain, model)
    if brain.softmax:
        raise InputError("a softmax brain chooses at random, which no prior explains")
    choice = Scorer(model, brain.channels, brain.basis).choice(brain.weights)
    # Belief in a state that never occurs could excuse any brain.
    held_possible = model.prior > 0 if np.count_nonzero(model.prior) > 1 else np.ones(len(model.prior), bool)
    reading = read_prior(model.cells.likelihood[held_possible], model.payoff[held_possible], choice)
    chances = np.zeros((3, len(model.prior)))
    chances[:, held_possible] = reading.prior, reading.lowest, reading.highest
    variables = {
        "bayesian": reading.bayesian,
        "unexplained": reading.regret,
        "implied": ("state", chances[0]),
        "lowest": ("state", chances[1]),
        "highest": ("state", chances[2]),
        "choice": ("datum", choice),
    }
    notes = [f"No prior makes this brain a Bayesian. Under the nearest, its regret is {reading.regret:.3g}."]
    request = datasets.request("implied_prior", model, **asked)
    return encounter_result(model, None, request, variables, [] if reading.bayesian else notes).assign_attrs(
        held
    )


def wrong_prior(
    model: ModelLike, about: str | None = None, believed: Iterable[float] | None = None
) -> xr.Dataset:
    """Compute the exact fitness and regret of a Bayesian who holds a wrong belief.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    about : str, optional
        A state, by default the rarest, whose chance is mistaken while the others keep their
        proportions; or any of the model's parameters.
    believed : list of float, optional
        The values to try.

    Returns
    -------
    xarray.Dataset
        Both, for each value believed.
    """
    model = load_encounter(model)
    parameters = model.description.get("parameters", {}) if model.recipe else {}
    if about is None:
        about = model.states[int(np.where(model.prior > 0, model.prior, np.inf).argmin())]
    elif about in parameters and about in model.states:
        raise InputError(f"about: {about!r} is both a state and a parameter; rename one")
    state = None if about in parameters else same_name(str(about), model.states)
    if state is None and about not in parameters:
        raise unknown("state or parameter", about, [*model.states, *parameters])
    truth = float(parameters[about] if state is None else model.prior[model.states.index(state)])
    if state is not None and np.count_nonzero(np.delete(model.prior, model.states.index(state))) == 0:
        raise InputError(f"about: no state but {state!r} ever occurs, so there is no other to believe in")
    if believed is None:
        if state is None or truth == 0:
            raise InputError(f"believed: expected the values of {about} to try")
        believed = truth / (truth + (1 - truth) * np.exp(-LOG_ODDS))
    values = list(believed) if isinstance(believed, Iterable) else [believed]
    if not values:
        raise InputError("believed: expected at least one value")

    regrets = []
    for value in values:
        require_between("believed", value, *((0, 1) if state else (-limits.MAGNITUDE, limits.MAGNITUDE)))
        with located(f"believing {about} = {value:g}"):
            imagined = (
                _with_chance(model, state, value)
                if state
                else load_encounter(load(model, **{about: float(value)}))
            )
        scorer = Scorer(model, imagined.channels, fit_basis(imagined, "posterior"))
        regrets.append(scorer.regret(imagined.payoff.T))  # (2.9)
    regret, errors = np.array([(each.value, each.error) for each in regrets]).T.copy()
    variables = {
        "truth": truth,
        **({"regret_error": ("believed", errors)} if errors.any() else {}),
        "regret": ("believed", regret),
        "fitness": ("believed", model.reference[1].optimum - regret),
    }
    request = datasets.request("wrong_prior", model, settings={"about": about, "believed": values})
    curve = encounter_result(model, None, request, variables, [], believed=np.array(values, float))
    return curve.assign_attrs(about=about if state is None else f"P({state})")


def _with_chance(model: Encounter, state: str, chance: float) -> Encounter:
    chosen = np.array(model.states) == state
    return replace(
        model, prior=np.where(chosen, chance, model.prior * (1 - chance) / model.prior[~chosen].sum())
    )

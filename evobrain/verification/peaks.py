"""The second claim: where the basis spans G, there are no local maxima."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from evobrain.encounters.model import Encounter
from evobrain.landscapes.plots import plot_landscape, plot_peaks
from evobrain.landscapes.plots.scans import plot_rays
from evobrain.landscapes.studies.scans import rays
from evobrain.routing import landscape
from evobrain.verification.checks import Check
from evobrain.verification.convergence import random_world

WORLDS, RAYS = 10, 30
MOST_SCANNED = 20_000_000  # rays x data x actions, in a user's model


def in_random_worlds(seeds: Sequence[int]) -> Iterator[Check]:
    fans = [rays(random_world(seed), "table", count=RAYS, seed=seed) for seed in seeds[:WORLDS]]
    yield _never_rising(fans)
    yield _off_centre(random_world(seeds[0]), seeds[0])
    yield _one_peak(landscape("three-peaks", "polynomial:2", seed=seeds[0]))
    trap = _one_peak(landscape("three-peaks", "linear", seed=seeds[0]))
    yield trap.as_control("control: a basis that does not span G", "With the linear basis")


def in_a_model(model: Encounter, seeds: Sequence[int]) -> Iterator[Check]:
    if model.solution.loss.any():
        count = int(np.clip(MOST_SCANNED // model.solution.loss.size, 1, WORLDS * RAYS))
        yield _never_rising([rays(model, "posterior", count=count, seed=seeds[0])])
        yield _off_centre(model, seeds[0], count)


def _off_centre(model: Encounter, seed: int, count: int = RAYS) -> Check:
    fan = rays(model, "posterior", count=count, centre=-model.payoff.T, seed=seed)
    return _never_rising([fan]).as_control("control: rays from another brain", "From F = -G")


def _never_rising(fans: Sequence[xr.Dataset]) -> Check:
    totals = {
        name: sum(int(fan[name]) for fan in fans)
        for name in ("rays", "breakpoints", "rising_rays", "rising_data")
    }
    return Check(
        "fitness never rises along a ray",
        "Along every ray out of F = G, scanned exactly, fitness never rises, overall or on any one datum.",
        f"Fitness rose on {totals['rising_rays']:,} of {totals['rays']:,} rays, which crossed {totals['breakpoints']:,} breakpoints.",
        all(bool(fan["passed"]) for fan in fans),
        totals,
        lambda figure: plot_rays(fans[0], figure.subplots()),
    )


def _one_peak(survey: xr.Dataset) -> Check:
    verdict, peaks = survey["verdict"].item(), survey["peaks"].values.tolist()
    return Check(
        "a basis that spans G has one peak",
        "The three-peaks world, under polynomial:2, is proved to have a single peak.",
        f"The verdict is {verdict}, with peaks at {', '.join(f'{round(peak, 9) + 0.0:g}' for peak in peaks)}.",
        verdict == "single-peak",
        {"verdict": verdict, "peaks": peaks},
        partial(_draw, survey),
    )


def _draw(survey: xr.Dataset, figure: Figure) -> None:
    left, right = figure.subplots(1, 2)
    plot_landscape(survey, left)
    plot_peaks(survey, right)

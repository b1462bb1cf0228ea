"""Exact fitness along a line of brains, F + t * slope, from the corners of each datum's upper envelope."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.machine import compiled

TOGETHER = 1e-12  # breakpoints this close, relative to their size, are one that rounding has split
TIE = 1e-12  # of the losses that a step trades against each other


@dataclass(frozen=True, eq=False)
class Profile:
    breakpoints: NDArray
    regrets: NDArray  # before, between and after them
    gains: NDArray  # of fitness at each, which keep their digits however small; exactly 0 for a tie
    rising_data: int  # how many data gain by some change of their own choice


def scan(scores: NDArray, slopes: NDArray, loss: NDArray, end: float = np.inf) -> Profile:
    """The profile for 0 < t < end. The arrays are (data, actions)."""
    places, steps = np.empty(loss.size - len(loss)), np.empty((loss.size - len(loss), 2))
    arrays = (np.require(array, np.float64, ["C", "W"]) for array in (scores, slopes, loss))
    count, regret, rising = _corners(*arrays, end * (1 - TOGETHER), places, steps)
    breakpoints, gains = _merged(places, steps, np.argsort(places[:count]))
    return Profile(breakpoints, np.maximum(regret - np.r_[0, np.cumsum(gains)], 0), gains, rising)


@compiled
def _corners(
    scores: NDArray, slopes: NDArray, loss: NDArray, end: float, places: NDArray, steps: NDArray
) -> tuple[int, float, int]:
    """Fill in each change of choice: its place, and the loss before and after."""
    count, regret, rising = 0, 0.0, 0
    for datum in range(len(loss)):
        chosen, place, rose = 0, 0.0, False
        for action in range(1, loss.shape[1]):
            lead = scores[datum, action] - scores[datum, chosen]
            if lead > 0 or (lead == 0 and slopes[datum, action] > slopes[datum, chosen]):
                chosen = action
        regret += loss[datum, chosen]
        while True:
            successor, soonest = -1, end
            for action in range(loss.shape[1]):
                closing = slopes[datum, action] - slopes[datum, chosen]
                meeting = (scores[datum, chosen] - scores[datum, action]) / closing
                if closing > 0 and meeting < soonest:
                    successor, soonest = action, meeting
            if successor < 0:
                break
            place = max(place, soonest)
            places[count], steps[count, 0], steps[count, 1] = (
                place,
                loss[datum, chosen],
                loss[datum, successor],
            )
            rose |= loss[datum, successor] < loss[datum, chosen] * (1 - TIE)
            count, chosen = count + 1, successor
        rising += rose
    return count, regret, rising


@compiled
def _merged(places: NDArray, steps: NDArray, order: NDArray) -> tuple[NDArray, NDArray]:
    breakpoints, gains = np.empty(len(order)), np.empty(len(order))
    count, gain, traded = 0, 0.0, 0.0
    for rank, i in enumerate(order):
        gain, traded = gain + (steps[i, 0] - steps[i, 1]), traded + steps[i, 0] + steps[i, 1]
        if rank + 1 == len(order) or places[order[rank + 1]] > places[i] * (1 + TOGETHER):
            breakpoints[count], gains[count] = places[i], gain if abs(gain) > TIE * traded else 0.0
            count, gain, traded = count + 1, 0.0, 0.0
    return breakpoints[:count], gains[:count]

"""Exact fitness along a line of brains, F + t * slope, from the corners of each datum's upper envelope."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.foundations.compilation import compiled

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
    places, steps = np.empty(loss.size - len(loss)), np.empty((loss.size - len(loss), 3))
    arrays = (np.require(array, np.float64, ["C", "W"]) for array in (scores, slopes, loss))
    losses = np.empty(len(loss))
    count, rising = _corners(*arrays, end * (1 - TOGETHER), places, steps, losses)
    breakpoints, gains, regrets = _merged(places, steps, np.argsort(places[:count]), losses)
    return Profile(breakpoints, regrets, gains, rising)


@compiled
def _corners(
    scores: NDArray,
    slopes: NDArray,
    loss: NDArray,
    end: float,
    places: NDArray,
    steps: NDArray,
    losses: NDArray,
) -> tuple[int, int]:
    """Fill in each datum's first loss, and each change of choice: its place, the loss before and after, its datum."""
    count, rising = 0, 0
    for datum in range(len(loss)):
        chosen, place, rose = 0, 0.0, False
        for action in range(1, loss.shape[1]):
            lead = scores[datum, action] - scores[datum, chosen]
            if lead > 0 or (lead == 0 and slopes[datum, action] > slopes[datum, chosen]):
                chosen = action
        losses[datum] = loss[datum, chosen]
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
            places[count] = place
            steps[count, 0] = loss[datum, chosen]
            steps[count, 1] = loss[datum, successor]
            steps[count, 2] = datum
            rose |= loss[datum, successor] < loss[datum, chosen] * (1 - TIE)
            count, chosen = count + 1, successor
        rising += rose
    return count, rising


@compiled
def _merged(
    places: NDArray, steps: NDArray, order: NDArray, losses: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    breakpoints, gains = np.empty(len(order)), np.empty(len(order))
    regrets = np.empty(len(order) + 1)
    regrets[0] = highest = losses.sum()
    count, gain, traded = 0, 0.0, 0.0
    for rank, i in enumerate(order):
        gain, traded = gain + (steps[i, 0] - steps[i, 1]), traded + steps[i, 0] + steps[i, 1]
        losses[int(steps[i, 2])] = steps[i, 1]
        if rank + 1 == len(order) or places[order[rank + 1]] > places[i] * (1 + TOGETHER):
            breakpoints[count], gains[count] = places[i], gain if abs(gain) > TIE * traded else 0.0
            regrets[count + 1], highest = regrets[count] - gains[count], max(highest, regrets[count])
            if regrets[count + 1] < 1e-3 * highest:  # a running sum would keep the rounding of a huge loss
                regrets[count + 1] = highest = losses.sum()
            count, gain, traded = count + 1, 0.0, 0.0
    return breakpoints[:count], gains[:count], regrets[: count + 1]

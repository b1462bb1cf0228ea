"""The points on a line at which a choice of action changes, found within brackets."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

SECANT_STEPS = 6
CONFIRMED = 2.0**-36  # of a bracket's width: how near to a secant's answer the change must be seen
BLOCK = 2**13  # brackets, so that their arrays stay in the cache


def switches(
    choose: Callable[[NDArray, NDArray], NDArray],
    owner: NDArray,
    low: NDArray,
    high: NDArray,
    first: NDArray,
    last: NDArray,
) -> tuple[NDArray, ...]:
    """Bisect brackets across which `choose(owner, x)` changes from `first` to `last`.

    Returns the owner, place, action before and action after of every change on the way.
    """
    found = [(owner[:0], low[:0], first[:0], last[:0])]
    for _ in range(64):  # actions may lie between the first and the last; more than this is rounding noise
        if not len(owner):
            break
        place, after = high, last
        for _ in range(52):
            middle = np.where(_lopsided(low, place), _geometric_mean(low, place), low + (place - low) / 2)
            chosen = choose(owner, middle)
            same = chosen == first
            low = np.where(same, middle, low)
            place = np.where(same, place, middle)
            after = np.where(same, after, chosen)
        found.append((owner, place, first, after))
        owner, low, high, first, last = (part[after != last] for part in (owner, place, high, after, last))
    found.append((owner, high, first, last))
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def smooth_switches(
    choose: Callable[[NDArray, NDArray], NDArray],
    lead: Callable[[NDArray, NDArray, NDArray, NDArray], NDArray],
    *brackets: NDArray,
) -> tuple[NDArray, ...]:
    """As `switches`, in a sixth of the steps wherever `lead(owner, x, first, last)` falls smoothly through 0."""
    owner, _, _, first, last = brackets
    place, sure = np.empty(len(owner)), np.empty(len(owner), bool)
    for start in range(0, len(owner), BLOCK):
        block = slice(start, start + BLOCK)
        who, low, high, before, after = (part[block] for part in brackets)
        old, new, old_lead = low, high, lead(who, low, before, after)
        for _ in range(SECANT_STEPS):
            new_lead = lead(who, new, before, after)
            with np.errstate(all="ignore"):
                step = new_lead * (new - old) / (new_lead - old_lead)
            old, old_lead, new = new, new_lead, np.clip(new - np.where(np.isfinite(step), step, 0), low, high)
        margin, place[block] = CONFIRMED * (high - low), new
        sure[block] = (choose(who, np.maximum(new - margin, low)) == before) & (
            choose(who, np.minimum(new + margin, high)) == after
        )
    sure &= ~_lopsided(*brackets[1:3])
    bisected = switches(choose, *(part[~sure] for part in brackets))
    return tuple(
        np.r_[part[sure], rest] for part, rest in zip((owner, place, first, last), bisected, strict=True)
    )


def _lopsided(low: NDArray, high: NDArray) -> NDArray:
    """Whether a bracket spans orders of magnitude, as it does where a density piles up at 0."""
    return ((low > 0) & (high > 4 * low)) | ((high < 0) & (low < 4 * high))


def _geometric_mean(low: NDArray, high: NDArray) -> NDArray:
    return np.sign(high) * np.sqrt(np.abs(low)) * np.sqrt(np.abs(high))

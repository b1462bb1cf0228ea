"""Columns that are no senses: the rows' counts, and their numbers or names. What is not evident is asked."""

import re
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evobrain.errors import InputError
from evobrain.foundations.channels import Channel

COUNT_NAME = re.compile(r"counts?|freq(uency)?", re.IGNORECASE)
WEIGHT_NAME = re.compile(r"weights?|wt|prob(ability)?|pmf|pr|[npw]", re.IGNORECASE)
ID_NAME = re.compile(
    r"(?i:(.*[ _.])?(id|index|row)|row[ _.]?(names?|id|number|no)|unnamed: \d+|#|\.\.\.1)|.*[a-z]I[dD]"
)
FEW_ROWS = 12  # up to so many, a real sense may well differ in every row
MANY_LABELS = 32
ROUNDED = 0.025  # the most by which written probabilities miss 1, as in a model file
HEAD = 2_000  # rows that settle most questions, before all are looked at


def is_distribution(weights: NDArray) -> bool:
    """Whether these are shares of 1 or of 100, and not counts."""
    total = weights.sum()
    return bool((weights % 1).any() and min(abs(total - 1), abs(total / 100 - 1)) <= ROUNDED)


def evident_weight(frame: pd.DataFrame, numbers: Mapping[str, NDArray], sensed: list[str]) -> str | None:
    """The column of probabilities, among those `numbers`. One that may be counts or may be a sense is refused."""
    for name, values in numbers.items():
        if not values.min() >= 0 or np.isin(values[:HEAD], (0, 1)).all():
            continue
        named, whole = bool(COUNT_NAME.fullmatch(name) or WEIGHT_NAME.fullmatch(name)), _is_whole(values)
        if not whole and (abs(values.sum() - 1) <= ROUNDED or abs(values.sum() - 100) <= 0.1):
            doubtful = named or _tabulates(frame, name, numbers)
            if values.sum() < 2 and (named or (doubtful and frame.shape[1] > 2)):
                return name
        elif COUNT_NAME.fullmatch(name):
            doubtful = name not in sensed or _tabulates(frame, name, numbers)
        elif named:
            doubtful = _tabulates(frame, name, numbers) and all(
                _is_whole(x) for other, x in numbers.items() if other != name
            )
        else:  # under any heading: whole numbers beside a full cross of the other columns' labels
            alone = whole and all(other == name or _counts_up(x) for other, x in numbers.items())
            doubtful = alone and not _counts_up(values) and _tabulates(frame, name, numbers, crossed=True)
        if doubtful:
            raise InputError(
                f"column {name!r} looks like the rows' weights; if it is, name it as `weight`; if not, list it among the `senses`, or set `weight` to false"
            )
    return None


def names_rows(
    channel: Channel,
    values: NDArray,
    places: NDArray,
    weights: NDArray | None,
    others: Callable[[], pd.DataFrame | None],
) -> bool:
    """Whether a column only numbers or names the rows, which stand at those `places`."""
    rows, labels, weighted = len(values), len(channel.levels or ()), weights is not None
    if channel.levels is None and not (_is_whole(values) and pd.Index(values[:HEAD]).is_unique):
        return False
    distinct = rows > 1 and pd.Index(values).is_unique
    if distinct and ID_NAME.fullmatch(channel.name):
        return True
    rest = others() if distinct else None
    if labels:
        evident = distinct and rows > MANY_LABELS and not weighted
        doubtful = not weighted and labels > (FEW_ROWS if distinct else max(MANY_LABELS, rows / 2))
    elif weights is not None:  # each row is an outcome, which a sense may well tell apart
        evident = False
        doubtful = (
            _is_whole(weights)
            and rows > 3
            and _counts_up(values)
            and rest is not None
            and not rest.duplicated().any()
        )
    else:
        running = distinct and (np.ptp(values) == rows - 1 or not np.ptp(values - places))
        evident = bool(running) and rows > FEW_ROWS
        nearly = distinct and rows > FEW_ROWS and (np.ptp(values) < 2 * rows or (np.diff(values) > 0).all())
        doubtful = bool(nearly) or (rows > 3 and rest is not None and _counts_up(values))
    if evident and rest is not None:
        return True
    if evident or doubtful:
        raise InputError(
            f"column {channel.name!r} may only number or name the rows; list the `senses`, with it or without it"
        )
    return False


def _is_whole(values: NDArray) -> bool:
    return not (values[:HEAD] % 1).any() and not (values % 1).any()


def _counts_up(values: NDArray) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _tabulates(frame: pd.DataFrame, name: str, numbers: Mapping[str, NDArray], crossed: bool = False) -> bool:
    """Whether the other columns never repeat a row, as in a table of counts."""
    numbering = [
        other
        for other, x in numbers.items()
        if _counts_up(x) and (crossed or ID_NAME.fullmatch(other) or not other)
    ]
    others = frame.drop(columns=[name, *numbering])
    if others.empty or others.iloc[:HEAD].duplicated().any() or others.duplicated().any():
        return False
    levels = others.nunique(dropna=False).to_numpy(float)
    return not crossed or (
        (levels > 1).sum() > 1 and len(frame) > 3 and np.log(levels).sum() <= np.log(1.5 * len(frame))
    )

"""A task's weakest and shortest policies, and how it splinters if it has none."""

from contextlib import suppress
from typing import Any

import numpy as np
import xarray as xr

from evobrain import limits
from evobrain.companions.weakness.bits import to_rows
from evobrain.companions.weakness.collectives import splintered
from evobrain.companions.weakness.counting import Counter, Uncountable
from evobrain.companions.weakness.reading import TaskFile, TaskLike, read_task_file
from evobrain.companions.weakness.results import checked_budget, result, stored
from evobrain.companions.weakness.search import BUDGET, Found, Weakest, search
from evobrain.companions.weakness.task import PROXIES, Task


def weakness(task: TaskLike, *, budget: int = BUDGET) -> xr.Dataset:
    """Find a task's weakest and shortest correct policies.

    Parameters
    ----------
    task : Task, path or dict
        A task, a TOML file, or a dict laid out like one.
    budget : int
        The steps allowed for each search. Past it, the result is the best found, with a bound.

    Returns
    -------
    xarray.Dataset
        Those, the task's utility, and their chances of generalising.
    """
    file, budget = read_task_file(task), checked_budget(budget)
    task, vocabulary = file.task, file.vocabulary
    found = [best for proxy in PROXIES if (best := task.best(proxy, budget))]
    language = possible = None
    with suppress(Uncountable):
        language = vocabulary.count([0], Counter(max(budget, BUDGET)))
        possible = vocabulary.count(task.given, Counter(max(budget, BUDGET)))
    variables, notes = _policies(task, found, language, possible)
    variables |= {
        "over_constrained": not found,
        "language_size": stored([language])[0],
        "possible_outputs": stored([possible])[0],
        "correct_outputs": stored([task.correct_outputs])[0],
        "truth": (("program", "state"), to_rows(vocabulary.truths, len(vocabulary.states))),
    }
    if possible is None:
        notes.append(
            "The language or the inputs' extension could not be counted within the budget, so there is no probability of generalising."
        )
    if task.gap:
        output, completion = map(vocabulary.text, task.gap)
        notes.append(
            f"No policy can allow the correct output {output} without its completion {completion}, which is not listed. If all completions are correct, set completed = true."
        )
    coordinates = {"program": vocabulary.programs, "state": vocabulary.states, "proxy": list(PROXIES)}
    if file.parts or (not found and 1 < len(task.given) <= limits.TASK_PARTS):
        more, coordinates["part"], remarks = _collectives(file, budget)
        variables, notes = variables | more, notes + remarks
    return result("weakness", file, {"budget": budget}, variables, coordinates, notes)


def _policies(
    task: Task, found: list[Found], language: int | None, possible: int | None
) -> tuple[dict[str, Any], list[str]]:
    vocabulary, policies, notes = task.vocabulary, [0, 0], []
    counts: dict[str, list[Any]] = {
        name: [None, None] for name in ("weakness", "length", "proxy_bound", "log2_probability")
    }
    utility: list[Any] = [None, None]
    proved = [True, True]
    if found:
        # Either search, if cut short, may be beaten by the other's policy.
        sizes = {best.policy: (-vocabulary.count([best.policy]), best.policy.bit_count()) for best in found}
        policies = [min(sizes, key=lambda policy: sizes[policy][::order]) for order in PROXIES.values()]
        weak, length = [-sizes[policy][0] for policy in policies], [sizes[policy][1] for policy in policies]
        counts |= {"weakness": weak, "length": length, "proxy_bound": [best.bound for best in found]}
        if language is not None and possible is not None:
            counts["log2_probability"] = [task.exponent(count, language, possible) for count in weak]
        utility = [count - task.correct_outputs for count in (weak[0], found[0].bound)]
        proved = [weak[0] == found[0].bound, length[1] == found[1].bound]
        if not proved[0]:
            notes.append(
                f"The budget ran out: the weakest policy is only the best found, and the utility a lower bound. None has a weakness above {found[0].bound:,}."
            )
        if not proved[1]:
            notes.append(
                f"The budget ran out: the shortest policy is only the best found. None has fewer than {found[1].bound:,} programs."
            )
    rows = to_rows(policies, len(vocabulary.programs))
    return {
        **{proxy: ("program", row) for proxy, row in zip(PROXIES, rows, strict=True)},
        **{name: ("proxy", stored(values)) for name, values in counts.items()},
        "proved": ("proxy", np.array(proved)),
        "utility": stored(utility[:1])[0],
        "utility_bound": stored(utility[1:])[0],
    }, notes


def _collectives(file: TaskFile, budget: int) -> tuple[dict[str, Any], list[str], list[str]]:
    """Unless the file names parts, each input is one."""
    task, vocabulary = file.task, file.vocabulary
    parts = list(file.parts.values()) or [task.restricted([given]) for given in task.given]
    names = list(file.parts) or ["{" + ", ".join(given) + "}" for given in task.inputs]
    collectives = list(splintered(vocabulary, [part.demands for part in parts], budget))
    member_of, proxy = np.full(len(parts), -1), Weakest(vocabulary)
    for number, collective in enumerate(collectives):
        member_of[list(collective.parts)] = number
    # One proxy counts the steps of all these searches, so they share one budget.
    found = [best for c in collectives if (best := search(vocabulary, c.demands, proxy, budget))]
    proved = [best.proved and len(c.parts) == c.bound for best, c in zip(found, collectives, strict=True)]
    policies = to_rows([best.policy for best in found], len(vocabulary.programs))
    variables = {
        "member_of": ("part", member_of),
        "collective_policy": (("collective", "program"), policies),
        "collective_weakness": ("collective", stored([best.value for best in found])),
        "collective_bound": ("collective", stored([collective.bound for collective in collectives])),
        "collective_proved": ("collective", np.array(proved, bool)),
    }
    note = "The budget ran out: some collectives or their policies are only the best found."
    return variables, names, [] if all(proved) else [note]

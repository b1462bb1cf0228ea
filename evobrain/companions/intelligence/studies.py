"""The universal intelligence of agents, estimated on a sample of programs."""

import hashlib
import os
from collections.abc import Callable, Mapping
from itertools import compress
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.companions.intelligence.estimate import estimate
from evobrain.companions.intelligence.programs import Programs
from evobrain.companions.intelligence.reference_machine import MID, REWARD_STEP
from evobrain.errors import InputError, require_whole, unknown
from evobrain.files.fingerprints import fingerprint
from evobrain.foundations.randomness import first_stream, resolve_seed, storable_seed
from evobrain.results import datasets
from evobrain.results.datasets import Progress
from evobrain.results.saving import load_result
from evobrain.sequential.agents import LEARNERS, Learner

Agent = Learner | Callable[..., Any]

WORLD = "random programs"
CYCLES, PROGRAMS, PYTHON_PROGRAMS = 1_000, 10_000, 1_000
POOL_TIMES, LARGEST_POOL = 10, 40_000  # a larger pool would cost more than it saves
FEW_PROGRAMS = 30
CYCLES_A_BLOCK = 5_000_000  # between reports of progress, and chances to interrupt
# A seed's streams, counted back from those of the evolution loop
SAMPLE, LIVES, TRAINING_SAMPLE, TRAINING_LIVES = range(-4, 0)


def intelligence(
    agent: Any,
    cycles: int = CYCLES,
    programs: int | None = None,
    *,
    seed: int | None = None,
    parameters: Mapping[str, float] | None = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Estimate an agent's mean reward per cycle over random programs.

    Parameters
    ----------
    agent : str, class, result, dict or list
        A built-in's name; a class Agent(actions, observations, rng) with act(observation, reward); a
        result of `evolve_learner`, its path, or {feature: weight}; or a list of those, in which
        "ladder" stands for all the built-ins.
    cycles : int
        In a life.
    programs : int, optional
        Each is lived twice. By default 10,000, or 1,000 if an agent is written in Python.
    seed : int, optional
        Fixes the result. It is drawn and reported if omitted.
    parameters : dict, optional
        epsilon, alpha, gamma or lambda, for each built-in that has it.
    progress : function, optional
        Called with how much is done, and the most that there is to do.

    Returns
    -------
    xarray.Dataset
        The `score`, with a 95% `interval`.
    """
    return Examination(agent, cycles, programs, seed, parameters).run(progress)


class Examination:
    """Checked and ready, so that its `request` is known before the work is done."""

    def __init__(
        self,
        agent: Any,
        cycles: int,
        programs: int | None,
        seed: int | None,
        parameters: Mapping[str, float] | None = None,
    ) -> None:
        given = list(agent) if isinstance(agent, list | tuple) else [agent]
        specs = [spec for each in given for spec in _specs(each)]
        self.single = len(specs) == 1 and not isinstance(agent, list | tuple)
        if not isinstance(parameters, Mapping | None):
            raise InputError(f"parameters: expected {{name: number}}, got {parameters!r}")
        self.agents = _agents(specs, parameters or {})
        if programs is None:
            programs = PYTHON_PROGRAMS if any(map(callable, specs)) else PROGRAMS
        require_whole("cycles", cycles, 1, limits.CYCLES)
        require_whole("programs", programs, 2, limits.PROGRAMS)
        self.cycles, self.programs, self.seed = int(cycles), int(programs), resolve_seed(seed)
        work = 2 * self.cycles * self.programs * len(specs)
        limits.require_within("cycles in all", work, limits.CYCLES_IN_ALL, "use fewer programs or cycles")
        recorded = [_code(spec) if callable(spec) else spec for spec in specs]
        settings = {
            "agent": recorded[0] if self.single else recorded,
            "cycles": cycles,
            "programs": programs,
            "parameters": parameters and dict(parameters),
        }
        used = {label: each.parameters for label, each in self.agents.items() if isinstance(each, Learner)}
        self.request = datasets.request("intelligence", None, settings=settings, agents=used, seed=self.seed)

    def run(self, progress: Progress | None = None) -> xr.Dataset:
        stream, count = first_stream(self.seed), self.programs
        pool = Programs.drawn(max(count, min(POOL_TIMES * count, LARGEST_POOL)), stream + SAMPLE)
        marks = np.outer(10 ** np.arange(8), [1, 2, 5]).ravel()
        ends = np.append(marks[marks < self.cycles], self.cycles)
        rewards, histories = np.empty((len(self.agents), count)), []
        for place, agent in enumerate(self.agents.values()):
            block = max(2, CYCLES_A_BLOCK // self.cycles) if isinstance(agent, Learner) else 1
            parts = []
            for start in range(0, count, block):
                if progress:
                    progress(place * count + start, rewards.size)
                if isinstance(agent, Learner):
                    chosen = np.arange(start, min(start + block, count))
                    parts.append(pool.rewards([agent], chosen, ends, stream + LIVES)[:, 0])
                else:
                    parts.append(pool.python_rewards(agent, start, ends, stream + LIVES)[None])
            earned = np.concatenate(parts)
            rewards[place] = earned[:, -1]
            histories.append([estimate(column, pool.strata) for column in earned.T])

        top = MID * REWARD_STEP  # no reward is larger
        leads = [[estimate(mine - theirs, pool.strata) for theirs in rewards] for mine in rewards]
        variables = {
            "score": ("agent", [history[-1].mean for history in histories]),
            "error": ("agent", [history[-1].error for history in histories]),
            "interval": (
                ("agent", "bound"),
                np.clip([history[-1].interval for history in histories], -top, top),
            ),
            "discarded": ("agent", np.isnan(rewards).sum(axis=1)),
            "cycles": self.cycles,
            "programs": count,
            "pool": len(pool.strata),
            "accepted": len(pool.strata) / pool.tries,
            "seed": storable_seed(self.seed),
            "lead": (("agent", "rival"), _each("mean", leads)),
            "lead_interval": (
                ("agent", "rival", "bound"),
                np.clip(_each("interval", leads), -2 * top, 2 * top),
            ),
            "score_history": (("agent", "cycle"), _each("mean", histories)),
            "interval_history": (
                ("agent", "cycle", "bound"),
                np.clip(_each("interval", histories), -top, top),
            ),
            "reward": (("agent", "program"), rewards),
            "code": ("program", np.array(pool.texts(count), object)),
            "stratum": ("program", pool.strata[:count].copy()),
        }
        axes = {
            "agent": list(self.agents),
            "rival": list(self.agents),
            "bound": datasets.BOUNDS,
            "cycle": ends,
        }
        described = datasets.attributes(WORLD, self.request, self._notes(rewards))
        result = datasets.dataset(variables, axes, described)
        return result.drop_dims("rival").squeeze("agent") if self.single else result

    def _notes(self, rewards: NDArray) -> list[str]:
        notes, scored = [], ~np.isnan(rewards)
        cancelled = scored.any(axis=1) & ~np.nan_to_num(rewards).any(axis=1)
        if blind := list(compress(self.agents, cancelled)):
            notes.append(
                f"{', '.join(blind)}: each pair of lives cancelled exactly, as it does for any agent that ignores rewards."
            )
        if (fewest := scored.sum(axis=1).min()) < FEW_PROGRAMS:
            notes.append(f"With only {fewest} programs scored, the interval is a rough one.")
        return notes


def _each(figure: str, estimates: list[list[Any]]) -> list[list[Any]]:
    return [[getattr(each, figure) for each in row] for row in estimates]


def _specs(agent: Any) -> list[Any]:
    """What was given, as names, {feature: weight} and classes."""
    if isinstance(agent, str) and (name := agent.strip().lower()) in (*LEARNERS, "ladder"):
        return list(LEARNERS) if name == "ladder" else [name]
    if isinstance(agent, str | os.PathLike):
        if not os.path.exists(os.path.expanduser(agent)):
            raise unknown("agent", str(agent), [*LEARNERS, "ladder", "the path of an evolved learner"])
        agent = load_result(agent)
    if isinstance(agent, xr.Dataset):
        if agent.attrs.get("study") != "evolve_learner":
            raise InputError("agent: this result holds no learning brain; expected one from evolve-learner")
        return [agent["weights"].to_series().to_dict()]
    if isinstance(agent, Mapping):
        return [dict(agent)]
    if not callable(agent):
        raise InputError(
            f"agent: expected a name, an evolved learner, or a class (not one of its objects), got {type(agent).__name__}"
        )
    return [agent]


def _agents(specs: list[Any], parameters: Mapping[str, float]) -> dict[str, Agent]:
    """By label."""
    require_whole("the number of agents", len(specs), 1, limits.AGENTS)
    known = {name: None for spec in specs if isinstance(spec, str) for name in LEARNERS[spec]}
    for name in parameters.keys() - known:
        raise unknown("parameter", name, known)
    agents: dict[str, Agent] = {}
    for number, spec in enumerate(specs, 1):
        agent: Agent
        if isinstance(spec, str):
            own = {name: value for name, value in parameters.items() if name in LEARNERS[spec]}
            label, agent = spec, Learner.named(spec, own)
        elif isinstance(spec, dict):
            label, agent = "brain", Learner.brain(spec)
        else:
            label, agent = getattr(getattr(spec, "func", spec), "__name__", "python"), spec
        agents[f"{label} ({number})" if label in agents else label] = agent
    return agents


def _code(agent: Callable[..., Any]) -> dict[str, Any]:
    """A class is told from another by its methods and constants, and those that it inherits."""
    members = [
        {name: member for name, member in vars(kind).items() if name == "__init__" or name[:2] != "__"}
        for kind in getattr(getattr(agent, "func", agent), "__mro__", ())[:-1]
    ]
    digest = hashlib.sha256(repr(fingerprint([agent, members])).encode()).hexdigest()
    return {"python": "Agent", "sha256": digest}

"""The options of an evolution, declared once.

Editors, `help()`, the command line, sweeps and error messages all read this declaration. It imports
nothing heavy, so that `evobrain --help` stays instant.
"""

import inspect
import textwrap
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Annotated, Any, TypedDict, TypeVar, get_args

from evobrain import limits
from evobrain.errors import InputError, listing, require_between, require_switch, require_whole, unknown

Function = TypeVar("Function", bound=Callable[..., Any])

DEAP_ALGORITHMS = ("eaSimple", "eaMuPlusLambda", "eaMuCommaLambda", "nsga2")


@dataclass(frozen=True)
class Option:
    help: str
    default: str = ""  # in words, since the parts of a run choose most defaults
    range: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    needs: str = ""  # the option without which this one has no effect
    typed_as: str | None = ""  # its form on the command line, or None if only Python can give it


# fmt: off
class MethodOptions(TypedDict, total=False):
    """How a population is bred and watched, whatever evolves in it."""

    population: Annotated[int, Option("Brains in a generation.", "256", (2, limits.POPULATION))]
    generations: Annotated[int, Option("Run exactly this many.", "until converged", (0, limits.GENERATIONS))]
    max_generations: Annotated[int, Option("Stop after this many at the latest.", "10000", (0, limits.GENERATIONS))]
    seed: Annotated[int, Option("Fixes the result.", "drawn and reported")]
    algorithm: Annotated[str, Option("The built-in genetic algorithm, CMA-ES, or one of DEAP's algorithms.", "ga", choices=("ga", "cma", *DEAP_ALGORITHMS))]
    offspring: Annotated[int, Option("Lambda, in the (mu, lambda) and (mu + lambda) algorithms.", "twice the population", (2, limits.POPULATION))]
    selection: Annotated[str, Option("How parents are chosen.", "tournament", choices=("tournament", "truncation", "proportional"))]
    tournament_size: Annotated[int, Option("Entrants in each tournament.", "4", (1, limits.TOURNAMENT))]
    truncation: Annotated[float, Option("The share that breeds under truncation.", "0.25", (0, 1))]
    baseline: Annotated[float, Option("The fitness that leaves no offspring under proportional selection.", range=(-limits.MAGNITUDE, limits.MAGNITUDE))]
    elite: Annotated[int, Option("The fittest few, copied unchanged.", "1", (0, limits.POPULATION))]
    crossover: Annotated[float, Option("The chance of uniform crossover for each pair, or a switch.", "on", (0, 1), typed_as="on/off")]
    mutation_size: Annotated[float | tuple[float, float], Option("A mutation's standard deviation, or a range of them.", "varied", typed_as="FLOAT")]
    mutation_rate: Annotated[float, Option("The chance that a gene mutates.", "varied", (0, 1))]
    toolbox: Annotated[Any, Option("A DEAP Toolbox whose select, mate, mutate or evaluate replace the defaults.", typed_as=None)]
    stats: Annotated[Any, Option("DEAP Statistics or MultiStatistics. Each becomes the variable stats_NAME.", typed_as=None)]
    halloffame: Annotated[Any, Option("A DEAP HallOfFame, which is updated in each generation.", typed_as=None)]
    callback: Annotated[Callable[..., Any], Option("Called with (generation, weights, fitness). If it returns True, the run stops.", typed_as=None)]


class Options(MethodOptions, total=False):
    """Those, and what the genes, the brains and the world are like."""

    founders: Annotated[Any, Option("Every founder is a copy of this brain.", "random", typed_as="BRAIN")]
    subspace: Annotated[int, Option("Confine the population to this many random directions of the weights.")]
    new_genes: Annotated[Any, Option("A larger basis, whose other functions may arise as new genes.", typed_as="BASIS")]
    gene_rate: Annotated[float, Option("The chance that a child gains or loses a new gene.", "0.001", (0, 1), needs="new_genes")]
    gene_cost: Annotated[float, Option("What each new gene costs in fitness.", "0", (0, limits.MAGNITUDE), needs="new_genes")]
    encoding: Annotated[Callable[[int], Any], Option("A subclass of Encoding: another map from genomes to brains.", typed_as=None)]
    split: Annotated[bool, Option("Find the best brain that the basis allows, even if that takes long.")]
    trace: Annotated[bool, Option("Record the population's path through the landscape.")]
    encounters: Annotated[int, Option("Sampled encounters, pairings or episodes in each brain's life.", "exact fitness", (1, limits.ENCOUNTERS))]
    schedule: Annotated[Mapping[str, Any], Option("Each parameter's value from each generation on.", typed_as="NAME=GENERATION:VALUE,...")]
    shared: Annotated[bool, Option("A whole generation shares one state. Brains are then stochastic.")]
    stochastic: Annotated[bool, Option("Softmax brains: an action's chance is in proportion to exp F.")]
    prices: Annotated[Mapping[str, float], Option("Senses that brains may do without, and what each costs.", typed_as="SENSE=COST")]
    percepts: Annotated[int, Option("Brains see one numeric sense through this many evolving percepts.", range=(1, limits.PERCEPT_BOUNDARIES // 4))]
    perceived: Annotated[str, Option("That sense. Brains read the others as they are.", "the only numeric one", needs="percepts")]
    boundaries: Annotated[int, Option("The number of boundaries between percepts.", "4 for each percept", (0, limits.PERCEPT_BOUNDARIES), needs="percepts")]
    ordered: Annotated[bool, Option("Percepts keep the order of the readings.", needs="percepts")]
    horizon: Annotated[int, Option("In an environment, a life has this many actions.", "the environment's")]
    discount: Annotated[float, Option("In an environment, the discount of each cycle.", "the environment's")]
    sees_reward: Annotated[bool, Option("In an environment, whether the agent perceives its rewards.", "the environment's", typed_as="on/off")]


OPTIONS: dict[str, tuple[Any, Option]] = {name: get_args(hint) for name, hint in Options.__annotations__.items()}
METHOD = list(MethodOptions.__annotations__)

# Every pair of options that is not listed here combines.
CONFLICTS = {
    ("generations", "max_generations"): "one runs exactly that many, and the other at most that many",
    ("basis", "percepts"): "brains with percepts have a weight for each percept, and no basis",
    ("founders", "percepts"): "a brain does not say where the boundaries of its percepts lie",
    ("new_genes", "percepts"): "new genes extend a basis, and brains with percepts have none",
    ("split", "percepts"): "the result already gives the best that the percepts allow",
    ("boundaries", "ordered"): "ordered percepts have one boundary between each two",
    ("new_genes", "prices"): "brains with priced senses use the posterior basis, which lacks no function",
    ("split", "prices"): "brains with priced senses use the posterior basis, which always reaches the optimum",
    ("split", "stochastic"): "the split searches brains that take their highest score, which softmax brains do not",
    ("split", "shared"): "the split searches for the best expected payoff, and shared states select for growth",
    ("split", "encoding"): "the split cannot know which brains your encoding reaches",
    ("new_genes", "encoding"): "each decides what the genes of a genome are",
    ("new_genes", "toolbox"): "an absent gene is NaN, which DEAP's operators do not expect",
}
# fmt: on


def checked(options: Mapping[str, Any], allowed: Collection[str] = ("basis", *OPTIONS)) -> dict[str, Any]:
    """The options that are set. None is unset, and so is a switch that is off by default and given as off."""
    given = {}
    for name, value in options.items():
        if name not in allowed:
            close = get_close_matches(name, list(allowed), 1)
            advice = f"did you mean {close[0]}?" if close else f"expected one of: {listing(allowed, 50)}"
            raise InputError(f"unknown setting {name!r}; {advice}")
        if value is not None and (name not in OPTIONS or _is_set(name, value, *OPTIONS[name])):
            given[name] = value
    for name in given.keys() & OPTIONS.keys():
        if (needed := OPTIONS[name][1].needs) and needed not in given:
            raise InputError(f"{needed}: missing; {name} has no effect without {needed}")
    for (one, other), reason in CONFLICTS.items():
        if one in given and other in given:
            raise InputError(f"{one} cannot be combined with {other}: {reason}")
    return given


def refuse(options: Mapping[str, Any], world: str, reasons: Mapping[str, str]) -> None:
    """Raise for the first option that has no meaning in this kind of world."""
    for name in reasons:
        if name in options:
            raise InputError(f"{name} does not apply to {world}: {reasons[name]}")


def documented(names: Collection[str]) -> Callable[[Function], Function]:
    """Show these options in a function's signature, and in place of the line `**options` of its docstring."""

    def document(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        added = {name: OPTIONS[name] for name in names if name not in signature.parameters}
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, (kind, _) in added.items()
        ]
        vars(function)["__signature__"] = signature.replace(parameters=own + keywords)
        entries = (_entry(name, *declared) for name, declared in added.items())
        function.__doc__ = (inspect.getdoc(function) or "").replace("**options", "\n".join(entries))
        return function

    return document


def _entry(name: str, kind: Any, option: Option) -> str:
    words = " or ".join(option.choices) or (kind.__name__ if kind in (int, float, str, bool) else "optional")
    text = option.help + f" Default: {option.default}." * bool(option.default)
    return f"{name} : {words}\n{textwrap.fill(text, 100, initial_indent='    ', subsequent_indent='    ')}"


def _is_set(name: str, value: Any, kind: Any, option: Option) -> bool:
    if kind is bool:
        require_switch(name, value)
        return bool(value or option.default)
    if option.choices and value not in option.choices:
        raise unknown(name, value, option.choices)
    if option.range:
        (require_whole if kind is int else require_between)(name, value, *option.range)  # type: ignore[arg-type]
    if name in ("encoding", "callback") and not callable(value):
        raise InputError(f"{name}: expected something to call, got {value!r:.60}")
    return True

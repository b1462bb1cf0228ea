"""Which kind of real life the options of `evolve` ask for."""

from typing import Any

from evobrain.errors import InputError
from evobrain.studies.hedging import Hedging, Stochastic
from evobrain.studies.lifespans import Lifespans
from evobrain.studies.perceiving import Perceiving
from evobrain.studies.pricing import Pricing
from evobrain.studies.runs import Run
from evobrain.studies.unlisted import Unlisted

# Each kind, the options that ask for it, and the others that it takes
KINDS: list[tuple[Any, set[str], set[str]]] = [
    (Perceiving, {"percepts", "boundaries", "ordered"}, set()),
    (Pricing, {"prices"}, set()),
    (Hedging, {"shared"}, {"stochastic", "encounters"}),
    (Stochastic, {"stochastic"}, {"encounters"}),
    (Lifespans, {"encounters", "schedule"}, set()),
]
OPTIONS = {name for _, asking, _ in KINDS for name in asking}
SWITCHES = {"ordered", "shared", "stochastic"}


def plan_lives(model: Any, basis: Any, options: dict[str, Any]) -> Run | None:
    """The run that these options ask for in an Encounter or a sampler, or None if it is plain evolution.

    Options of real lives that are left unset are removed from `options`.
    """
    for name in sorted(OPTIONS & options.keys()):
        value = options[name]
        if name in SWITCHES and value not in (None, False, True):
            raise InputError(f"{name}: expected True or False, got {value!r}")
        if value is None or (name in SWITCHES and not value):
            del options[name]
    given = OPTIONS & options.keys()
    if callable(model):
        for name in sorted(given - {"encounters"}):
            raise InputError(f"{name} needs a model; it cannot be used with a sampler")
        return Unlisted(model, basis, **options)
    for kind, asking, taken in KINDS:
        if given & asking:
            for name in sorted(given - asking - taken):
                raise InputError(f"{name} cannot be combined with {min(given & asking)}")
            return kind(model, basis, **options)
    return None

"""evobrain: evolve decision-making brains, and measure them against the Bayes optimum."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evobrain.contests.model import Contest as Contest
    from evobrain.encounters.brains import Brain as Brain
    from evobrain.encounters.model import Encounter as Encounter
    from evobrain.errors import InputError as InputError
    from evobrain.evolution.stock import whole_population as whole_population
    from evobrain.files.models import from_table as from_table
    from evobrain.files.models import load as load
    from evobrain.files.results import load_brain as load_brain
    from evobrain.files.results import load_result as load_result
    from evobrain.files.results import provenance as provenance
    from evobrain.files.results import save as save
    from evobrain.plots.causation import plot_causation as plot_causation
    from evobrain.plots.figure import plot as plot
    from evobrain.plots.invasibility import plot_invasibility as plot_invasibility
    from evobrain.plots.policy import plot_policy as plot_policy
    from evobrain.plots.regret import plot_regret as plot_regret
    from evobrain.plots.shares import plot_mixing as plot_mixing
    from evobrain.plots.shares import plot_shares as plot_shares
    from evobrain.plots.simplex import plot_simplex as plot_simplex
    from evobrain.plots.sweeps import plot_sweep as plot_sweep
    from evobrain.replaying import replay as replay
    from evobrain.studies.act import act as act
    from evobrain.studies.beliefs import implied_prior as implied_prior
    from evobrain.studies.beliefs import repeated as repeated
    from evobrain.studies.beliefs import wrong_prior as wrong_prior
    from evobrain.studies.dynamics import fixation as fixation
    from evobrain.studies.dynamics import replicator as replicator
    from evobrain.studies.ess import ess as ess
    from evobrain.studies.evolve import evolve as evolve
    from evobrain.studies.models import models as models
    from evobrain.studies.score import brain as brain
    from evobrain.studies.score import score as score
    from evobrain.studies.scripts import toolbox as toolbox
    from evobrain.studies.solve import solve as solve
    from evobrain.studies.worth import sense_worth as sense_worth
    from evobrain.studies.worth import without as without
    from evobrain.sweeps.sweep import sweep as sweep

__version__ = "0.1.0"

# Each name is imported on first use, so that `import evobrain` and `evobrain --help` are instant.
_HOMES = {
    "Brain": "encounters.brains",
    "Contest": "contests.model",
    "Encounter": "encounters.model",
    "InputError": "errors",
    "act": "studies.act",
    "brain": "studies.score",
    "ess": "studies.ess",
    "evolve": "studies.evolve",
    "fixation": "studies.dynamics",
    "from_table": "files.models",
    "implied_prior": "studies.beliefs",
    "load": "files.models",
    "load_brain": "files.results",
    "load_result": "files.results",
    "models": "studies.models",
    "plot": "plots.figure",
    "plot_causation": "plots.causation",
    "plot_invasibility": "plots.invasibility",
    "plot_mixing": "plots.shares",
    "plot_policy": "plots.policy",
    "plot_regret": "plots.regret",
    "plot_shares": "plots.shares",
    "plot_simplex": "plots.simplex",
    "plot_sweep": "plots.sweeps",
    "provenance": "files.results",
    "repeated": "studies.beliefs",
    "replay": "replaying",
    "replicator": "studies.dynamics",
    "save": "files.results",
    "score": "studies.score",
    "sense_worth": "studies.worth",
    "solve": "studies.solve",
    "sweep": "sweeps.sweep",
    "toolbox": "studies.scripts",
    "whole_population": "evolution.stock",
    "without": "studies.worth",
    "wrong_prior": "studies.beliefs",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evobrain' has no attribute {name!r}")
    return getattr(import_module(f"evobrain.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

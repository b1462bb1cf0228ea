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
    from evobrain.lifetimes.model import Environment as Environment
    from evobrain.plots.causation import plot_causation as plot_causation
    from evobrain.plots.figure import plot as plot
    from evobrain.plots.invasibility import plot_invasibility as plot_invasibility
    from evobrain.plots.ladder import plot_ladder as plot_ladder
    from evobrain.plots.landscapes import plot_landscape as plot_landscape
    from evobrain.plots.landscapes import plot_peaks as plot_peaks
    from evobrain.plots.lifetimes import plot_learning as plot_learning
    from evobrain.plots.lifetimes import plot_summits as plot_summits
    from evobrain.plots.networks import plot_energy as plot_energy
    from evobrain.plots.networks import plot_map as plot_map
    from evobrain.plots.networks import plot_weights as plot_weights
    from evobrain.plots.policy import plot_policy as plot_policy
    from evobrain.plots.regret import plot_regret as plot_regret
    from evobrain.plots.scans import plot_breakout as plot_breakout
    from evobrain.plots.scans import plot_rays as plot_rays
    from evobrain.plots.shares import plot_mixing as plot_mixing
    from evobrain.plots.shares import plot_shares as plot_shares
    from evobrain.plots.simplex import plot_simplex as plot_simplex
    from evobrain.plots.style import use_style as use_style
    from evobrain.plots.sweeps import plot_sweep as plot_sweep
    from evobrain.replaying import replay as replay
    from evobrain.studies.act import act as act
    from evobrain.studies.beliefs import implied_prior as implied_prior
    from evobrain.studies.beliefs import repeated as repeated
    from evobrain.studies.beliefs import wrong_prior as wrong_prior
    from evobrain.studies.comparing import compare as compare
    from evobrain.studies.controlling import control as control
    from evobrain.studies.dynamics import fixation as fixation
    from evobrain.studies.dynamics import replicator as replicator
    from evobrain.studies.ess import ess as ess
    from evobrain.studies.evolve import evolve as evolve
    from evobrain.studies.examining import intelligence as intelligence
    from evobrain.studies.learning import evolve_learner as evolve_learner
    from evobrain.studies.lifetimes import classify as classify
    from evobrain.studies.models import models as models
    from evobrain.studies.optimising import decode as decode
    from evobrain.studies.optimising import hopfield as hopfield
    from evobrain.studies.routing import landscape as landscape
    from evobrain.studies.routing import solve as solve
    from evobrain.studies.scanning import rays as rays
    from evobrain.studies.scanning import scan as scan
    from evobrain.studies.score import brain as brain
    from evobrain.studies.score import score as score
    from evobrain.studies.scripts import toolbox as toolbox
    from evobrain.studies.wanting import needs as needs
    from evobrain.studies.wanting import sentences as sentences
    from evobrain.studies.worth import sense_worth as sense_worth
    from evobrain.studies.worth import without as without
    from evobrain.sweeps.sweep import sweep as sweep
    from evobrain.verification.verify import verify as verify

__version__ = "0.1.0"

# Each name is imported on first use, so that `import evobrain` and `evobrain --help` are instant.
_HOMES = {
    "Brain": "encounters.brains",
    "Contest": "contests.model",
    "Encounter": "encounters.model",
    "Environment": "lifetimes.model",
    "InputError": "errors",
    "act": "studies.act",
    "brain": "studies.score",
    "classify": "studies.lifetimes",
    "compare": "studies.comparing",
    "control": "studies.controlling",
    "decode": "studies.optimising",
    "ess": "studies.ess",
    "evolve": "studies.evolve",
    "evolve_learner": "studies.learning",
    "fixation": "studies.dynamics",
    "from_table": "files.models",
    "hopfield": "studies.optimising",
    "implied_prior": "studies.beliefs",
    "intelligence": "studies.examining",
    "landscape": "studies.routing",
    "load": "files.models",
    "load_brain": "files.results",
    "load_result": "files.results",
    "models": "studies.models",
    "needs": "studies.wanting",
    "plot": "plots.figure",
    "plot_breakout": "plots.scans",
    "plot_causation": "plots.causation",
    "plot_energy": "plots.networks",
    "plot_invasibility": "plots.invasibility",
    "plot_ladder": "plots.ladder",
    "plot_landscape": "plots.landscapes",
    "plot_learning": "plots.lifetimes",
    "plot_map": "plots.networks",
    "plot_mixing": "plots.shares",
    "plot_peaks": "plots.landscapes",
    "plot_policy": "plots.policy",
    "plot_rays": "plots.scans",
    "plot_regret": "plots.regret",
    "plot_shares": "plots.shares",
    "plot_simplex": "plots.simplex",
    "plot_summits": "plots.lifetimes",
    "plot_sweep": "plots.sweeps",
    "plot_weights": "plots.networks",
    "provenance": "files.results",
    "rays": "studies.scanning",
    "repeated": "studies.beliefs",
    "replay": "replaying",
    "replicator": "studies.dynamics",
    "save": "files.results",
    "scan": "studies.scanning",
    "score": "studies.score",
    "sense_worth": "studies.worth",
    "sentences": "studies.wanting",
    "solve": "studies.routing",
    "sweep": "sweeps.sweep",
    "toolbox": "studies.scripts",
    "use_style": "plots.style",
    "verify": "verification.verify",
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

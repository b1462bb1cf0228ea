"""evobrain: evolve decision-making brains, and measure them against the Bayes optimum."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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
    from evobrain.plots.figure import plot as plot
    from evobrain.plots.policy import plot_policy as plot_policy
    from evobrain.plots.regret import plot_regret as plot_regret
    from evobrain.studies.act import act as act
    from evobrain.studies.evolve import evolve as evolve
    from evobrain.studies.models import models as models
    from evobrain.studies.score import brain as brain
    from evobrain.studies.score import score as score
    from evobrain.studies.scripts import toolbox as toolbox
    from evobrain.studies.solve import solve as solve

__version__ = "0.1.0"

# Each name is imported on first use, so that `import evobrain` and `evobrain --help` are instant.
_HOMES = {
    "Brain": "encounters.brains",
    "Encounter": "encounters.model",
    "InputError": "errors",
    "act": "studies.act",
    "brain": "studies.score",
    "evolve": "studies.evolve",
    "from_table": "files.models",
    "load": "files.models",
    "load_brain": "files.results",
    "load_result": "files.results",
    "models": "studies.models",
    "plot": "plots.figure",
    "plot_policy": "plots.policy",
    "plot_regret": "plots.regret",
    "provenance": "files.results",
    "save": "files.results",
    "score": "studies.score",
    "solve": "studies.solve",
    "toolbox": "studies.scripts",
    "whole_population": "evolution.stock",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evobrain' has no attribute {name!r}")
    return getattr(import_module(f"evobrain.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

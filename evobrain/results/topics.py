"""The topic of a result, which names the modules that describe it and draw it."""

from importlib import import_module
from typing import Any

import xarray as xr

from evobrain.errors import unknown

# {the start of those modules' names: the studies}
STUDIES = {
    "encounters.": ("solve", "evolve", "score", "wrong_prior", "implied_prior", "sense_worth"),
    "landscapes.": ("landscape", "rays", "scan"),
    "games.": ("ess", "replicator", "fixation"),
    "sequential.": ("classify", "compare"),
    "companions.intelligence.": ("intelligence", "evolve_learner"),
    "companions.hopfield.": ("hopfield",),
    "companions.hopfield.control_": ("control", "needs", "sentences"),
    "companions.weakness.": ("weakness", "stack", "propositions", "arithmetic", "generalise"),
    "companions.factors.": ("factors", "atoms"),
    "sweeps.": ("sweep",),
    "verification.": ("verify",),
}
BY_STUDY = {study: topic for topic, studies in STUDIES.items() for study in studies}
BY_KIND = {"contest": "games.", "environment": "sequential."}  # whichever the study


def module_for(result: xr.Dataset, job: str) -> Any:
    """`job` is description or plots."""
    if (study := result.attrs.get("study")) not in BY_STUDY:
        raise unknown("study", study, BY_STUDY)
    return import_module(f"evobrain.{BY_KIND.get(result.attrs.get('kind', ''), BY_STUDY[study])}{job}")

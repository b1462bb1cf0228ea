"""The landscape of a basis in a world: the verdict, its peaks and its measures."""

from typing import Any

import numpy as np
import xarray as xr

from evobrain import limits
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.reading import load_encounter
from evobrain.encounters.results import encounter_result
from evobrain.encounters.scoring import Scorer
from evobrain.errors import require_whole
from evobrain.files.models import ModelLike
from evobrain.foundations.compilation import serial_blas
from evobrain.foundations.randomness import resolve_seed, storable_seed
from evobrain.landscapes import views
from evobrain.landscapes.atlas import circle
from evobrain.landscapes.measures import measure
from evobrain.landscapes.terrain import MOST_CELLS, Terrain
from evobrain.landscapes.verdicts import Survey, survey
from evobrain.results import datasets

TIES = "This basis has no constant, so a brain balanced on an exact tie, such as all weights zero, may have a policy that no cell has. Such brains are not counted."


def encounter_landscape(
    model: ModelLike,
    basis: Any = None,
    *,
    cells: int = MOST_CELLS,
    climbs: int = 32,
    seed: int | None = None,
    at: Any = None,
) -> xr.Dataset:
    require_whole("cells", cells, 0, limits.CELLS)
    require_whole("climbs", climbs, 1, limits.CLIMBS)
    model, seed = load_encounter(model, at), resolve_seed(seed)
    fitted = fit_basis(model, basis)
    genetics, scorer = Genetics(model, fitted), Scorer(model, model.channels, fitted)
    terrain, optimum = Terrain(genetics, scorer, cells), scorer.solution.optimum
    with serial_blas():
        found = survey(terrain, climbs, seed)
        best, measures = found.best, measure(terrain, found.best.genome, seed)
        brain = Brain(model.channels, fitted, genetics.weights(best.genome[None])[0])
        weights = genetics.weights(np.vstack([best.genome, found.genomes]))[1:]
        picture = _picture(terrain, found)
        notes = [TIES] if best.regret and terrain.ties_matter() else []
    variables = {
        "verdict": np.array(found.verdict, object),
        "complete": found.complete,
        "peak_count": float(len(found.regrets)) if found.complete else np.nan,
        "peaks_found": len(found.regrets),
        "witness": np.nan if found.witness is None else float(found.witness),
        "basis_optimum": optimum - best.regret if best.exact else np.nan,
        "basis_optimum_low": optimum - best.regret,
        "basis_optimum_high": optimum - best.floor,
        "dimensions": float(terrain.space.dimensions) if terrain.space else np.nan,
        "cells": float(found.network.basins.sum()) if found.network else np.nan,
        "neutrality": np.mean(measures.effects == 0),
        "correlation_length": measures.correlation_length,
        "fitness_distance_correlation": measures.fitness_distance_correlation,
        "seed": storable_seed(seed),
        "peaks": ("peak", optimum - found.regrets),
        "peak_weights": (("peak", "action", "function"), weights),
        **_basins(found, optimum),
        "choice": ("datum", scorer.choice(brain.weights)),
        "autocorrelation": ("lag", measures.autocorrelation),
        "mutation_effects": ("mutant", measures.effects),
        "mutation_effects_at_best": ("mutant", measures.effects_at_best),
        **picture,
    }
    settings = {"basis": fitted.spec, "cells": cells, "climbs": climbs}
    asked = datasets.request("landscape", model, settings=settings, seed=seed)
    return encounter_result(model, brain, asked, variables, notes).assign_attrs(evidence=found.evidence)


def _basins(found: Survey, optimum: float) -> dict[str, Any]:
    if found.network is None:
        return {} if found.complete else {"arrivals": ("peak", found.arrivals)}
    return {
        "plateau_cells": ("peak", found.network.plateaus),
        "basin_cells": ("peak", found.network.basins),
        "links": (("link", "end"), found.network.links),
        "link_facets": ("link", found.network.facets),
        "link_pass": ("link", optimum - found.network.passes),
    }


def _picture(terrain: Terrain, found: Survey) -> dict[str, Any]:
    """The whole landscape for two or three effective weights, and otherwise a slice through the best brain."""
    space, genomes = terrain.space, np.vstack([found.best.genome, found.genomes])
    if space and space.dimensions == 2:
        angles, atlas = circle(space)
        return {
            "circle_angle": ("arc", angles),
            "circle_fitness": ("arc", terrain.genetics.model.solution.optimum - atlas.regrets),
            "peak_angle": ("peak", np.angle(found.genomes @ space.from_genes @ [1, 1j])),
        }
    if space and space.dimensions == 3:
        kind, view = "sphere", views.sphere(terrain.genetics, space, genomes)
    else:
        genetics = terrain.genetics
        kind = "slice"
        view = views.plane(
            views.Landscape(genetics.fitness, genetics.centred, genetics.affordable(views.PIXELS**2)),
            genomes,
        )
    return view.variables(kind) | {"peak_place": (("peak", "axis"), view.places[1:])}

"""An evolved brain's regret, split into what the basis cannot do and what evolution has not done."""

from typing import Any

import numpy as np

from evobrain.encounters.genetics import Genetics
from evobrain.encounters.scoring import Scorer
from evobrain.landscapes.spanning import always_spans
from evobrain.landscapes.terrain import Terrain
from evobrain.landscapes.verdicts import survey

CLIMBS = 16


def split_regret(
    genetics: Genetics, scorer: Scorer, regret: float, evaluations: int, requested: bool, seed: int
) -> dict[str, Any]:
    """Unless `requested`, the effort is a small share of the run's `evaluations`, and the answer may be NaN."""
    optimum, tolerance = scorer.solution.optimum, scorer.solution.tolerance
    floor, known = 0.0, regret  # the best brain's regret lies between these
    if genetics.whole and always_spans(genetics.basis):
        floor = known = genetics.model.solution.least_regret
    elif requested:
        best = survey(Terrain(genetics, scorer), CLIMBS, seed).best
        floor, known = best.floor, min(regret, best.regret)
    elif regret > tolerance:
        terrain = Terrain(
            genetics, scorer, min(32 + evaluations // 4000, 2000), 20_000 + min(evaluations // 20, 10**5)
        )
        if (found := terrain.floor()) is not None:
            floor = known = found
    if regret < floor - 1e-6 * tolerance - 1e-12 * floor:  # a brain on an exact tie, which no cell stands for
        floor, known = 0.0, regret
    cannot = min(known, regret) if floor >= known - 1e-9 * tolerance else np.nan
    bounds = {"basis_optimum_low": optimum - known, "basis_optimum_high": optimum - min(floor, known)}
    return {
        "basis_optimum": optimum - cannot,
        **(bounds if requested else {}),
        "basis_regret": cannot,
        "evolution_regret": regret - cannot,
        "at_basis_optimum": regret - floor <= tolerance,
    }


def split_note(split: dict[str, Any], confined: bool) -> str:
    """Why a run has not converged."""
    allows = "subspace" if confined else "basis"
    if split["at_basis_optimum"]:
        return (
            f"Evolution has reached the best brain that this {allows} allows, so running longer cannot help."
        )
    if not np.isnan(split["basis_regret"]):
        return f"Of the regret, the {allows} cannot remove {split['basis_regret']:.4g}, and evolution has not yet removed {split['evolution_regret']:.4g}."
    if "basis_optimum_low" in split:
        return f"The best brain that this {allows} allows has a fitness from {split['basis_optimum_low']:.6g} to {split['basis_optimum_high']:.6g}."
    return f"Either evolution needs longer or the {allows} cannot express the optimum. Ask for the split to see which."

"""The figure of an optimum, an evolution or a score in an encounter."""

import xarray as xr
from matplotlib.figure import Figure

from evobrain.encounters.plots import lives
from evobrain.encounters.plots.regret import plot_regret, plot_values
from evobrain.results.figures import panel
from evobrain.results.style import shortened


def draw(result: xr.Dataset, figure: Figure) -> None:
    if result.attrs["study"] in lives.DRAWINGS:
        lives.DRAWINGS[result.attrs["study"]](result, figure)
    elif "schedule" in result:
        lives.draw_changing(result, figure)
    elif "optimum" not in result:
        lives.draw_unlisted(result, figure)
    else:
        _draw_brain(result, figure)


def _draw_brain(result: xr.Dataset, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
    if "new_genes_history" in result:
        panel("breakout", result, left)
    else:
        (plot_regret if result.attrs["study"] == "evolve" else plot_values)(result, left)
    panel("landscape" if "path" in result else "policy", result, right)
    figure.suptitle(_headline(result), fontweight="bold")


def _headline(result: xr.Dataset) -> str:
    name = shortened(result.attrs["model"])
    optimum = f"{'in-sample ' * bool(result.get('memorised', False))}optimum {float(result['optimum']):.6g}"
    if result.attrs["study"] == "solve":
        return f"{name}: {optimum}"
    judged = "mean_regret" if "mean_regret" in result else "regret"
    headline = f"{name}, {shortened(result.attrs['basis'])} basis: {judged.replace('_', ' ')} {float(result[judged]):.3g} from the {optimum}"
    if result.attrs["study"] != "evolve":
        return headline
    if "evaluated" in result:
        return f"{headline}; not judged"
    if result["converged"]:
        return f"{headline}; converged in generation {int(result['converged_at']):,}"
    return f"{headline}; {'the best in this basis' if result.get('at_basis_optimum', False) else 'not converged'}"

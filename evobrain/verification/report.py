"""The checks as one HTML page that needs no other file."""

import base64
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

import matplotlib as mpl
import xarray as xr
from matplotlib.figure import Figure

from evobrain.files.disk import replacing
from evobrain.results.folders import REPORT_NAME
from evobrain.results.rendering import as_html
from evobrain.results.saving import provenance
from evobrain.results.style import STYLE, save_figure
from evobrain.verification.checks import Check

PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }}
pre {{ font-size: 14px; overflow-x: auto }}
img {{ width: 100% }}
h2 {{ margin: 3rem 0 0 }}
.passed {{ color: #0072b2 }}
.failed {{ color: #d55e00 }}
footer {{ color: #666; margin-top: 3rem }}
</style>
<h1>{title}</h1>
<p><strong>{passed} of {count} checks passed.</strong> A control applies the test before it to something known to be faulty, and passes when the fault is caught.</p>
{summary}
{sections}
<footer>Seed {seed}. {versions}.</footer>
</html>
"""


def write_report(result: xr.Dataset, checks: Sequence[Check], folder: Path) -> None:
    sections = []
    for check in checks:
        anchor, word = re.sub(r"\W+", "-", check.name), "passed" if check.passed else "failed"
        with mpl.rc_context(STYLE):
            check.draw(figure := Figure(figsize=(11, 4.4), layout="constrained"))
        save_figure(figure, path := folder / f"{anchor}.png")
        name = escape(check.name)
        finding = escape(check.finding)
        mark = f'<strong class="{word}">{word}</strong>'
        image = f'<img alt="{finding}" src="data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}">'
        sections.append(
            f'<h2 id="{anchor}">{name}</h2>\n<p>{escape(check.test)}</p>\n<p>{mark} {finding}</p>\n{image}'
        )
    made = provenance(result)
    page = PAGE.format(
        title=escape(f"evobrain: checks of {result.attrs['model']}"),
        passed=int(result["passed"].sum()),
        count=len(checks),
        summary=as_html(result),
        sections="\n".join(sections),
        seed=made["seed"],
        versions=escape(", ".join(f"{name} {version}" for name, version in made["versions"].items())),
    )
    with replacing(folder / REPORT_NAME) as draft:
        draft.write_text(page, encoding="utf-8")

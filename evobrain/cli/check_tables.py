"""The checks of `verify`, for people and as JSON."""

import json
from typing import Any

import xarray as xr
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text


def summary(result: xr.Dataset) -> list[RenderableType]:
    table, checks = Table(box=None, show_header=False, pad_edge=False), record(result)["checks"]
    for check in checks:
        mark = Text("passed", "green") if check["passed"] else Text("FAILED", "bold red")
        table.add_row(mark, Text.assemble(check["name"], "\n", (check["finding"], "dim")))
    total = f"{int(result['passed'].sum())} of {len(checks)} checks passed. A control passes when its fault is caught."
    return [Text(f"Checks of {result.attrs['model']}", "bold"), "", table, "", Text(total, "bold")]


def record(result: xr.Dataset) -> dict[str, Any]:
    checks = result.to_dataframe().rename_axis("name").reset_index().to_dict("records")
    return {
        "passed": bool(result["passed"].all()),
        "checks": [check | {"figures": json.loads(check["figures"])} for check in checks],
    }

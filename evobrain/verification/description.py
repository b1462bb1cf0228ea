"""The checks of `verify`."""

import json
from typing import Any

import xarray as xr

from evobrain.results.description import Parts, Text, columns, heading, table


def summary(result: xr.Dataset) -> Parts:
    rows = [
        (
            Text("passed", "good") if passed else Text("FAILED", "bad"),
            f"{name}\n{finding}",
        )
        for name, passed, finding in columns(result, "check", "passed", "finding")
    ]
    total = f"{int(result['passed'].sum())} of {len(rows)} checks passed. A control passes when its fault is caught."
    return [heading(f"Checks of {result.attrs['model']}"), "", table(("", ""), rows), "", heading(total)]


def record(result: xr.Dataset) -> dict[str, Any]:
    checks = result.to_dataframe().rename_axis("name").reset_index().to_dict("records")
    return {
        "passed": bool(result["passed"].all()),
        "checks": [check | {"figures": json.loads(check["figures"])} for check in checks],
    }

"""The folder that `--out` names holds one result."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from evobrain.errors import InputError
from evobrain.results.saving import RESULT_NAME, load_result, provenance

FIGURE_NAME, BRAIN_NAME, REPORT_NAME = "figure.png", "brain.json", "report.html"
CHECKPOINT_NAME, SWEEP_NAME, WITNESS_NAME = "checkpoint.npz", "sweep.json", "witness.json"
OUTPUTS = (RESULT_NAME, BRAIN_NAME, FIGURE_NAME, REPORT_NAME, CHECKPOINT_NAME, WITNESS_NAME)


def claim(out: Path, request: Mapping[str, Any], overwrite: bool, resuming: bool = False) -> None:
    """Refuse a folder that cannot be written, or whose contents this result would destroy."""
    if os.path.exists(out / SWEEP_NAME):
        raise InputError(f"{out}: it holds a sweep; choose another folder")
    taken = [
        name for name in OUTPUTS if os.path.exists(out / name) and not (resuming and name == CHECKPOINT_NAME)
    ]
    if taken and not overwrite and not _holds(out, request):
        raise InputError(f"{out}: it holds a different {taken[0]}; choose another folder, or add --overwrite")
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise InputError(f"{out}: cannot write there: {error.strerror}") from None


def reserve(out: Path, request: Mapping[str, Any]) -> Path:
    """A folder that was free when a run began or, if another run has finished there since, the first free one beside it."""
    for place in (out, *(Path(f"{out.resolve()}-{number}") for number in range(2, 1_000))):
        with suppress(InputError, OSError):
            claim(place, request, overwrite=False, resuming=place == out)
            if not _holds(place, request):
                (place / RESULT_NAME).touch(exist_ok=False)  # of two that finish at once, only one can
            return place
    raise InputError(f"{out}: cannot write there, or beside it")


def is_free(out: Path) -> bool:
    return not any(os.path.exists(out / name) for name in (*OUTPUTS, SWEEP_NAME) if name != CHECKPOINT_NAME)


def clear_beside_result(out: Path) -> None:
    """Once a new result is in place, nothing of an older one may stay beside it."""
    for name in OUTPUTS[1:]:
        (out / name).unlink(missing_ok=True)


def _holds(out: Path, request: Mapping[str, Any]) -> bool:
    try:
        return request.items() <= provenance(load_result(out)).items()
    except InputError:
        return False

"""A sweep's folder: what it is a sweep of, each finished run, and the tables."""

import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import xarray as xr

from evobrain import limits
from evobrain.errors import InputError, located
from evobrain.files.disk import read_text, replacing
from evobrain.files.fingerprints import unreadable
from evobrain.files.inputs import changed
from evobrain.files.spreadsheets import save_csv
from evobrain.files.versions import FORMAT, require_readable
from evobrain.results import archives
from evobrain.results.folders import OUTPUTS, SWEEP_NAME
from evobrain.results.saving import RESULT_NAME, write_result
from evobrain.sweeps.tables import tidy_rows


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.held: dict[str, Any] = {}
        self._resuming = True
        if os.path.exists(self.path / SWEEP_NAME):
            with located(self.path / SWEEP_NAME):
                self.held = _manifest(read_text(self.path / SWEEP_NAME, limits.DATA_FILE_BYTES))
        elif taken := [
            name for name in (*OUTPUTS, "runs", "runs.csv", "summary.csv") if os.path.exists(self.path / name)
        ]:
            raise InputError(
                f"{self.path}: it holds {taken[0]}, which is not from a sweep; choose another folder"
            )

    def claim(self, identity: Mapping[str, Any], inputs: Mapping[str, str]) -> None:
        """Runs may join only those that are shown to be of the same sweep, though its grid may differ."""
        self._resuming = bool(self.held)
        if not self.held:
            self.held = {"format": FORMAT, **identity, "inputs": dict(inputs)}
            self._write_manifest()
            return
        if differing := [key for key in identity if self.held.get(key) != identity[key]]:
            reason = f"it holds a different sweep (its {differing[0]} is not this one's)"
        elif name := unreadable(dict(identity)):
            reason = f"{name} uses something whose state cannot be read, so its runs cannot be shown to be the same"
        elif names := changed(self.held["inputs"]):
            reason = f"{names[0]} has changed since its runs were made"
        else:
            return
        raise InputError(f"{self.path}: {reason}; choose another folder")

    def note_inputs(self, read: Mapping[str, str], written: Collection[str]) -> None:
        """A file that the runs write is no input, even if the study names it."""
        inputs = {
            name: digest
            for name, digest in {**read, **self.held["inputs"]}.items()
            if os.path.abspath(name) not in written
        }
        if inputs != self.held["inputs"]:
            self.held["inputs"] = inputs
            self._write_manifest()

    def finished(self, seed: int) -> xr.Dataset | None:
        """A run saved earlier. A damaged one is simply made again."""
        try:
            return archives.unpack_result(self._run(seed)) if self._resuming else None
        except InputError:
            return None

    def add(self, seed: int, content: bytes) -> None:
        with replacing(self._run(seed)) as draft:
            draft.write_bytes(content)

    def finish(self, result: xr.Dataset) -> None:
        write_result(result, self.path / RESULT_NAME)
        for name, by_run in (("runs.csv", True), ("summary.csv", False)):
            save_csv(self.path / name, tidy_rows(result, by_run))

    def _write_manifest(self) -> None:
        with replacing(self.path / SWEEP_NAME) as draft:
            draft.write_text(json.dumps(self.held, indent=1), encoding="utf-8")

    def _run(self, seed: int) -> Path:
        return self.path / "runs" / f"{seed}.npz"


def _manifest(text: str) -> dict[str, Any]:
    try:
        held = json.loads(text)
        found, held["inputs"] = int(held["format"]), dict(held.get("inputs", {}))
    except (ValueError, LookupError, TypeError):
        raise InputError("expected a sweep's description; this is something else, or damaged") from None
    require_readable(found)
    return held

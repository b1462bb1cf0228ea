"""Checkpoints: the whole state of an unfinished run."""

import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.errors import InputError, located, require_between
from evobrain.files.disk import replacing
from evobrain.files.fingerprints import unreadable
from evobrain.results import archives

SECONDS = 30.0


class Checkpoint:
    """With `overwrite`, a file that holds anything but the run at hand is replaced, not refused."""

    def __init__(
        self, path: str | os.PathLike[str], seconds: float = SECONDS, overwrite: bool = False
    ) -> None:
        require_between("checkpoint_seconds", seconds, 0, float("inf"))
        self.path, self.seconds, self.overwrite = Path(path).expanduser(), seconds, overwrite
        self.due = time.monotonic() + seconds
        self._identity: dict[str, Any] = {}
        if os.path.exists(self.path):
            with suppress(*[InputError] * overwrite), located(self.path):
                self._identity, self._state = archives.unpack(self.path)

    @property
    def seed(self) -> int | None:
        """That of the run held, so that a command with no seed can resume."""
        return self._identity.get("seed")

    def older_defaults(
        self, request: Mapping[str, Any], given: Collection[str], settable: Collection[str]
    ) -> dict[str, Any]:
        """The settings that this same call had by default when it was saved, where the defaults have changed."""
        then, now = self._identity.get("settings", {}), request["settings"]
        left_out = {name for name in settable if name not in (*given, *self._identity.get("given", ()))}
        older = {name: then[name] for name in left_out & then.keys() & now.keys() if then[name] != now[name]}
        return {} if self._differences({**request, "settings": now | older}) else older

    def state_of(self, request: Mapping[str, Any], founders: NDArray) -> dict[str, NDArray]:
        """What was saved of this run, if anything. A checkpoint that is not shown to be this run's is refused."""
        if not self._identity:
            return {}
        if differing := self._differences(request):
            return self.refuse(f"it holds a run with another {differing[0]}")
        if name := unreadable(request.get("code")):
            return self.refuse(
                f"{name} uses something whose state cannot be read, so this cannot be shown to be its run"
            )
        if from_python(request) and not alike(self._state["founders"], founders):
            return self.refuse("it holds a run with another world or basis")
        return self._state

    def refuse(self, reason: str) -> dict[str, NDArray]:
        if not self.overwrite:
            raise InputError(f"{self.path}: {reason}; choose another place, or delete it")
        return {}

    def write(self, request: Mapping[str, Any], given: Collection[str], state: Mapping[str, NDArray]) -> None:
        with replacing(self.path) as draft:
            draft.write_bytes(archives.pack({**request, "given": sorted(given)}, state))
        self.due = time.monotonic() + self.seconds

    def discard(self, request: Mapping[str, Any]) -> None:
        """Remove the file if it is this run's. Another run on the same folder may have written it since."""
        with suppress(InputError, OSError):
            if (now := Checkpoint(self.path))._identity and not now._differences(request):
                self.path.unlink()

    def _differences(self, request: Mapping[str, Any]) -> list[str]:
        then = dict(self._identity)
        if (
            then and "given" not in then
        ):  # format 1 has no digests, and lists settings that an operator replaced
            model = request["model"] or {}
            digest = {"sha256": model["sha256"]} if "sha256" in model else {}
            then["model"], then["code"] = then.get("model") and digest | then["model"], request.get("code")
            then["settings"] = {
                name: value
                for name, value in then.get("settings", {}).items()
                if name in request["settings"] or not request["operators"]
            }
        return [key for key in request if then.get(key) != request[key]]


def from_python(request: Mapping[str, Any]) -> bool:
    """Whether a run rests on arrays or code, which may have read a file or any other state of the machine."""
    return bool(request.get("code")) or bool(request["model"] and not request["recipe"])


def alike(then: NDArray, now: NDArray) -> bool:
    return then.shape == now.shape and np.allclose(
        then, now, rtol=1e-11, atol=1e-9 * np.median(np.abs(now - np.median(now)))
    )

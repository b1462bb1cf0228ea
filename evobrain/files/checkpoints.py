"""Checkpoints: the whole state of an unfinished run."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.errors import InputError, located, require_between
from evobrain.files import bundles
from evobrain.files.disk import replacing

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
                self._identity, self._state = bundles.unpack(self.path)

    @property
    def seed(self) -> int | None:
        """That of the run held, so that a command with no seed can resume."""
        return self._identity.get("seed")

    def state_of(self, request: Mapping[str, Any], founders: NDArray) -> dict[str, NDArray]:
        """What was saved of this run, if anything. Another run's checkpoint is refused.

        The founders' fitness tells apart arrays and functions, which a request only names.
        """
        if not self._identity:
            return {}
        differing = [key for key in request if self._identity.get(key) != request[key]]
        if differing or not np.allclose(
            self._state["founders"], founders, rtol=1e-13, atol=1e-9 * np.ptp(founders)
        ):
            if self.overwrite:
                return {}
            raise InputError(
                f"{self.path}: it holds a run with another {[*differing, 'world or basis'][0]}; choose another place, or delete it"
            )
        return self._state

    def write(self, request: Mapping[str, Any], founders: NDArray, state: Mapping[str, NDArray]) -> None:
        with replacing(self.path) as draft:
            draft.write_bytes(bundles.pack(request, {**state, "founders": founders}))
        self.due = time.monotonic() + self.seconds

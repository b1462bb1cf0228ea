"""Checkpoints: the whole state of an unfinished run."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from evobrain.errors import InputError, located, require_between
from evobrain.files import bundles
from evobrain.files.disk import replacing

SECONDS = 30.0


class Checkpoint:
    def __init__(self, path: str | os.PathLike[str], seconds: float = SECONDS) -> None:
        require_between("checkpoint_seconds", seconds, 0, float("inf"))
        self.path, self.seconds = Path(path).expanduser(), seconds
        self.due = time.monotonic() + seconds
        with located(self.path):
            self._identity, self._state = bundles.unpack(self.path) if os.path.exists(self.path) else ({}, {})

    @property
    def seed(self) -> int | None:
        """That of the run held, so that a command with no seed can resume."""
        return self._identity.get("seed")

    def state_of(self, identity: Mapping[str, Any]) -> dict[str, NDArray]:
        """What was saved of this run, if anything. Another run's checkpoint is refused."""
        if self._identity and self._identity != identity:
            differing = [key for key in identity if self._identity.get(key) != identity[key]]
            raise InputError(
                f"{self.path}: it holds a run with another {differing[0]}; choose another place, or delete it"
            )
        return self._state

    def write(self, identity: Mapping[str, Any], state: Mapping[str, NDArray]) -> None:
        with replacing(self.path) as draft:
            draft.write_bytes(bundles.pack(identity, state))
        self.due = time.monotonic() + self.seconds

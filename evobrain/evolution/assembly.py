"""From a user's options and any checkpoint to a run that is ready."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from evobrain.evolution.checkpoints import Checkpoint
from evobrain.evolution.run import Run
from evobrain.evolution.settings import SETTINGS
from evobrain.files.disk import PathLike
from evobrain.files.fingerprints import fingerprint
from evobrain.foundations.randomness import resolve_seed

if TYPE_CHECKING:
    import xarray as xr

Assemble = Callable[..., Run]  # takes the options as keywords, with the seed always among them


def assemble_and_run(
    assemble: Assemble,
    options: Mapping[str, Any],
    progress: Callable[[int, int], None] | None,
    checkpoint: PathLike | None,
    seconds: float,
) -> "xr.Dataset":
    saved = None if checkpoint is None else Checkpoint(checkpoint, seconds)
    return assembled(assemble, options, saved).run(progress, saved)


def assembled(assemble: Assemble, options: Mapping[str, Any], checkpoint: Checkpoint | None) -> Run:
    """A checkpoint supplies the seed if there is none, and the defaults that its run had."""
    given = [name for name, value in options.items() if value is not None]
    seed = resolve_seed(checkpoint.seed if checkpoint and "seed" not in given else options.get("seed"))

    def make(**older: Any) -> Run:
        run = assemble(**{**options, **older, "seed": seed})
        code = {name: printed for name in given if (printed := code_in(name, options[name]))}
        run.given = given
        run.request.update({"code": code} if code else {})  # in place, since the report holds it too
        return run

    run = make()
    older = checkpoint and checkpoint.older_defaults(run.request, given, SETTINGS)
    return make(**older) if older else run


def code_in(option: str, value: Any) -> Any:
    """The fingerprint of an option's functions and arrays, which a request only names."""
    if option in ("basis", "new_genes") and not isinstance(value, str):
        parts = value.values() if isinstance(value, Mapping) else [value]
        return [
            fingerprint(part if callable(part) else np.array(part, float))
            for part in parts
            if not isinstance(part, str)
        ]
    is_code = option in ("toolbox", "encoding", "stats") or (option == "model" and callable(value))
    return fingerprint(value) if is_code else None

"""Seeds, and a fence around code that draws from the global random generators."""

import random
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from evobrain.errors import require_whole

_GLOBAL_GENERATORS = threading.RLock()


def resolve_seed(seed: int | None) -> int:
    """The seed given, checked, or else a fresh one that is short enough to retype."""
    if seed is None:
        return secrets.randbits(32)
    require_whole("seed", seed, 0, 2**128)
    return int(seed)


def first_stream(seed: int) -> int:
    """A run numbers its random streams from here, far from those of any other seed."""
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]) >> 2


@contextmanager
def seeded_globals(stream: int) -> Iterator[None]:
    """Seed `random` and `numpy.random`, which DEAP uses, and put the caller's state back after."""
    with _GLOBAL_GENERATORS:
        python_state, numpy_state = random.getstate(), np.random.get_state()
        random.seed(stream)
        np.random.seed([1, *divmod(stream, 2**32)])  # the 1 keeps the two generators' streams apart
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)


def storable_seed(seed: int) -> int | str:
    """netCDF has no integers beyond 64 bits."""
    return seed if seed < 2**63 else str(seed)

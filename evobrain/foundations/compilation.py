"""How kernels are compiled and how their work is shared between cores."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

from threadpoolctl import ThreadpoolController

Kernel = Callable[..., Any]

# Waking a thread takes tens of microseconds, so a shorter share of a job is not worth handing over.
NANOSECONDS_TO_WAKE = 40_000
NANOSECONDS_WORTH_A_THREAD = 75_000
THREAD_NAME = "evobrain"

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []


def compiled(function: Kernel | None = None, **options: Any) -> Kernel:
    """Compile on first use, and keep the machine code on disk wherever that is allowed."""
    if function is None:
        return partial(compiled, **options)
    import numba  # here, so that a study with no kernel starts without it

    options |= {"nogil": True, "error_model": "numpy"}
    with _jit_enabled():
        try:
            kernel = numba.njit(function, cache=True, **options)
        except RuntimeError:  # no writable folder
            kernel = numba.njit(function, **options)
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        kernel.compile = _jit_enabled()(kernel.compile)
    return kernel


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for the user's own functions. These use vector registers, and have no Python form."""
    from numba.core import compiler_lock, config

    with compiler_lock.global_compiler_lock:
        disabled, config.DISABLE_JIT = config.DISABLE_JIT, 0
        try:
            yield
        finally:
            config.DISABLE_JIT = disabled


def in_parallel(kernel: Kernel, count: int, nanoseconds: float, *arguments: Any) -> None:
    """Run `kernel(start, stop, *arguments)` over range(count), a job of about that duration.

    These are plain threads that sleep when idle. Numba's own spin, which ruins a shared machine,
    and do not survive a fork.
    """
    if nanoseconds < 2 * NANOSECONDS_WORTH_A_THREAD:
        kernel(0, count, *arguments)
        return
    threads = min(thread_count(), count, int(nanoseconds / NANOSECONDS_WORTH_A_THREAD))
    # This thread takes extra while the others wake, so that it seldom has to sleep and wake itself.
    extra = round(count * NANOSECONDS_TO_WAKE / nanoseconds)
    cuts = [extra + (count - extra) * share // threads for share in range(threads + 1)]
    others = [_pool(os.getpid()).submit(kernel, *cuts[i : i + 2], *arguments) for i in range(1, threads)]
    kernel(0, cuts[1], *arguments)
    for other in others:
        other.result()


def thread_count() -> int:
    """The cores that this process may use, unless NUMBA_NUM_THREADS or `using_threads` says otherwise."""
    from numba import config

    return _threads.get() or config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    token = _threads.set(count or _threads.get())
    try:
        yield
    finally:
        _threads.reset(token)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Threaded linear algebra rounds differently for each thread count, which would change a run.

    The limit holds for the whole process, so it is lifted only when the last run in any thread is done.
    """
    with _blas_lock:
        _blas_limits.append(_blas_limits[0] if _blas_limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:
            limit = _blas_limits.pop()
            if not _blas_limits:
                limit.restore_original_limits()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Keyed by process, since a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(thread_count(), thread_name_prefix=THREAD_NAME)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")

"""Where runs happen: in this process, in local processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import AbstractContextManager, closing
from itertools import islice
from typing import Any

import loky

from evobrain import limits
from evobrain.errors import require_whole
from evobrain.foundations.compilation import THREAD_NAME, thread_count
from evobrain.sweeps.clusters import Cluster
from evobrain.sweeps.jobs import Job, Outcome, run_batch

BATCH_SECONDS = 0.2  # short runs travel together, and this much of a worker's time is all that a crash loses
MOST_IN_A_BATCH = 100


def outcomes(jobs: Iterator[Job], count: int, workers: Any) -> Generator[Outcome, None, None]:
    """Run `count` jobs, with only a few at a time in memory. Outcomes come in any order."""
    if isinstance(workers, str) or hasattr(workers, "get_executor"):
        pool: _Processes | Cluster = Cluster(workers)
    else:
        workers = thread_count() if workers is None else workers
        require_whole("workers", workers, 1, limits.WORKERS)
        if min(workers, count) <= 1:
            for job in jobs:
                yield from run_batch([job], None)[0]
            return
        pool = _Processes(min(workers, count))
    with pool.open():
        yield from _shared_out(jobs, count, pool)


def _shared_out(jobs: Iterator[Job], left: int, pool: "_Processes | Cluster") -> Iterator[Outcome]:
    flying: dict[Future[Any], list[Job]] = {}
    suspects: deque[Job] = deque()  # were in flight when a worker died; each is tried again on its own
    size, alone = 1, False
    while True:
        if suspects and not flying:
            batch, alone = [suspects.popleft()], True
            flying[pool.submit(batch)] = batch
        room = 2 * pool.slots()
        while (
            not (suspects or alone)
            and len(flying) < room
            and (batch := list(islice(jobs, max(1, min(size, left // room)))))
        ):
            flying[pool.submit(batch)] = batch
            left -= len(batch)
        if not flying:
            return
        for future in wait(flying, timeout=1, return_when=FIRST_COMPLETED).done:
            batch = flying.pop(future)
            try:
                done, seconds = future.result()
            except pool.died:
                done = (
                    [Outcome(batch[0].place, error="its worker died, perhaps out of memory")] if alone else []
                )
                suspects.extend([] if alone else batch)
            else:
                size = min(2 * size, MOST_IN_A_BATCH, int(BATCH_SECONDS * len(batch) / seconds) or 1)
            alone = False
            yield from done


class _Processes:
    died = BrokenExecutor

    def __init__(self, count: int) -> None:
        self.count = count
        self._start()

    def slots(self) -> int:
        return self.count

    def submit(self, batch: list[Job]) -> Future[Any]:
        try:
            return self._executor.submit(run_batch, batch, max(1, thread_count() // self.count))
        except BrokenExecutor:
            self.close()
            self._start()
            return self.submit(batch)

    def open(self) -> AbstractContextManager[Any]:
        return closing(self)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def _start(self) -> None:
        # A fork saves each worker a second or two of imports, but is safe only with no other thread at work.
        context = multiprocessing.get_context("fork") if sys.platform == "linux" and _only_thread() else None
        self._executor = loky.ProcessPoolExecutor(
            self.count, context=context, initializer=_follow, initargs=(os.getpid(),)
        )


def _only_thread() -> bool:
    """Whether no other thread is at work, in Python or in a library such as HiGHS, which would hang in a fork."""
    threads = threading.enumerate()
    if sum(not thread.name.startswith(THREAD_NAME) for thread in threads) > 1:
        return False
    # A library that can survive a fork, as OpenBLAS can, stops its threads for one. Any that remain cannot.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        if not (child := os.fork()):
            os._exit(0)
    os.waitpid(child, 0)
    return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) <= len(threads)


def _follow(coordinator: int) -> None:
    """In a worker: leave Ctrl-C to the coordinator, and do not outlive it even if it is killed."""

    def watch() -> None:
        while os.getppid() == coordinator:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()

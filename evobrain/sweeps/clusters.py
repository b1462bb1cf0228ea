"""Runs on a Dask cluster, whose workers come and go and may have another evobrain."""

import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from typing import Any

import evobrain
from evobrain.errors import InputError
from evobrain.sweeps.jobs import Job, run_batch

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 30  # with no worker, unless the cluster adapts its size


class Cluster:
    def __init__(self, scheduler: Any) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                'workers: a cluster needs Dask; in your clone of evobrain, run pip install ".[cluster]"'
            ) from None
        self.died, self._owned = distributed.KilledWorker, ExitStack()
        if isinstance(scheduler, str):
            try:
                scheduler = self._owned.enter_context(
                    distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise InputError(
                    f"workers: expected a number or a Dask scheduler's address: {error}"
                ) from None
        self._client, self._executor = scheduler, scheduler.get_executor(pure=False)
        self._slots, self._counted, self._checked = 1, -float("inf"), set[str]()
        self._empty_since: float | None = None

    @contextmanager
    def open(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (Exception, CancelledError) as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise InputError(
                f"workers: the Dask scheduler has gone ({type(error).__name__}). With a folder for `out`, the finished runs are saved, and the same call resumes"
            ) from error
        finally:
            with self._owned:
                if self._client.status == "running":
                    self._executor.shutdown(wait=False)

    def slots(self) -> int:
        if self._client.status != "running":
            raise ConnectionError
        if time.monotonic() > self._counted + 2:
            threads = self._client.nthreads()
            self._require_same_version(threads.keys() - self._checked)
            self._wait_no_longer(bool(threads))
            self._slots, self._counted = sum(threads.values()) or 1, time.monotonic()
        return self._slots

    def submit(self, batch: list[Job]) -> Future[Any]:
        return self._executor.submit(_checked_batch(evobrain.__version__), batch)

    def _require_same_version(self, workers: set[str]) -> None:
        answers = (
            self._client.run(
                lambda: __import__("evobrain").__version__, workers=list(workers), on_error="return"
            )
            if workers
            else {}
        )
        for address, version in answers.items():
            if isinstance(version, str | ImportError) and version != evobrain.__version__:
                has = f"evobrain {version}" if isinstance(version, str) else "no evobrain"
                raise InputError(
                    f"workers: {address} has {has}, and this is {evobrain.__version__}; install the same on every machine"
                )
        self._checked |= workers

    def _wait_no_longer(self, any_worker: bool) -> None:
        if any_worker:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = time.monotonic()
            warnings.warn("The Dask cluster has no workers; waiting for one", stacklevel=2)
        elif time.monotonic() > self._empty_since + PATIENCE_SECONDS and not getattr(
            self._client.cluster, "_adaptive", None
        ):
            raise InputError(
                f"workers: the Dask cluster has had none for {PATIENCE_SECONDS} seconds; start some with `dask worker ADDRESS`"
            )


def _checked_batch(version: str) -> Any:
    """A function that travels whole, so that it guards a worker that joins between two counts."""

    def run(batch: list[Job]) -> Any:
        if evobrain.__version__ != version:
            raise InputError(
                f"workers: one has evobrain {evobrain.__version__}, and this is {version}; install the same on every machine"
            )
        return run_batch(batch, 1)

    return run

"""What is remembered of each generation."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

BUFFERED = 2**15  # fitness values; summarising many generations at once costs far less than one by one


class History:
    """The best fitness so far, the population's mean and median, and the genomes that set records."""

    def __init__(self, population: int, keep_all_records: bool) -> None:
        self.best = -np.inf
        self.records: dict[int, NDArray] = {}  # by generation; at least the first and the latest
        self._keep_all = keep_all_records
        self._buffer = np.empty((max(1, BUFFERED // population), population))
        self._summaries: list[NDArray] = []
        self._count = 0
        self._leaders: list[float] = []

    def record(self, genomes: NDArray, fitness: NDArray, leader: int | None = None) -> bool:
        """Whether this generation set a record. A `leader` that is given always does."""
        generation, self._count = self._count, self._count + 1
        row = generation % len(self._buffer)
        if generation and not row:
            self._summaries.append(_summary(self._buffer))
        self._buffer[row] = fitness
        if leader is not None:
            self._leaders.append(fitness[leader])
        elif fitness[leader := int(fitness.argmax())] <= self.best:
            return False
        if len(self.records) > 1 and (self._leaders or not self._keep_all):
            self.records.popitem()
        self.best, self.records[generation] = float(fitness[leader]), genomes[leader].copy()
        return True

    def state(self) -> dict[str, NDArray]:
        return {
            "summaries": np.array(self._summaries).reshape(-1, 3, len(self._buffer)),
            "buffer": self._buffer[: (self._count - 1) % len(self._buffer) + 1],
            "best": np.array(self.best),
            "leaders": np.array(self._leaders),
            "records": np.array(list(self.records)),
            "champions": np.array(list(self.records.values())),
        }

    def restore(self, state: Mapping[str, NDArray]) -> None:
        self._summaries, self.best = list(state["summaries"]), float(state["best"])
        self._leaders = list(state.get("leaders", ()))
        self._buffer[: len(state["buffer"])] = state["buffer"]
        self._count = len(self._summaries) * len(self._buffer) + len(state["buffer"])
        self.records = dict(zip(state["records"].tolist(), state["champions"], strict=True))

    def latest(self) -> NDArray:
        return self._buffer[(self._count - 1) % len(self._buffer)].copy()

    def curves(self) -> tuple[NDArray, NDArray, NDArray]:
        latest = _summary(self._buffer[: (self._count - 1) % len(self._buffer) + 1])
        best, mean, median = np.hstack([*self._summaries, latest])
        best = np.maximum.accumulate(best)
        best[len(best) - len(self._leaders) :] = self._leaders
        return best, mean, median


def _summary(fitness: NDArray) -> NDArray:
    ordered, size = np.sort(fitness), fitness.shape[1]
    return np.array(
        [ordered[:, -1], ordered.mean(axis=1), (ordered[:, size // 2] + ordered[:, (size - 1) // 2]) / 2]
    )

"""Compiled selection and variation, with the random numbers that they draw.

A random number is a hash of (seed, individual, counter), so there is no state to share between
threads, and a loop over weights runs on vector instructions.
"""

import numpy as np
from numpy.typing import NDArray

from evobrain.machine import compiled

U32, U64, F32 = np.uint32, np.uint64, np.float32

BATCH = 256  # normal numbers made at once


@compiled
def _bits(key: np.uint64, counter: int) -> np.uint64:
    """Number `counter` of the SplitMix64 sequence that starts at `key`."""
    x = key + U64(counter + 1) * U64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> U64(27))) * U64(0x94D049BB133111EB)
    return x ^ (x >> U64(31))


@compiled
def _key(seed: int, individual: int) -> np.uint64:
    return _bits(_bits(U64(seed), 0), individual)


@compiled
def _uniform(key: np.uint64, counter: int) -> float:
    """Strictly between 0 and 1."""
    return (np.int64(_bits(key, counter) >> U64(12)) + 0.5) * 2.0**-52


@compiled(inline="always")
def _two_normals(bits: np.uint64) -> tuple[np.float32, np.float32]:
    """Box-Muller, with series for the logarithm and the sine, since library calls do not vectorise."""
    # u = 2**exponent * mantissa, with the mantissa within a factor of sqrt(2) of 1.
    pattern = F32((F32(np.int32(bits >> U64(33))) + F32(0.5)) * F32(2.0**-31)).view(np.int32)
    exponent = np.int32(np.int32(pattern - 0x3F3504F3) >> 23)
    mantissa = np.int32(pattern - (exponent << 23)).view(F32)
    s = (mantissa - F32(1)) / (mantissa + F32(1))
    q = s * s
    log = F32(exponent) * F32(np.log(2)) + s * (F32(2) + q * (F32(2 / 3) + q * (F32(2 / 5) + q * F32(2 / 7))))
    radius = np.sqrt(abs(F32(2) * log))
    # An angle within a quarter turn of 0, doubled, covers the circle.
    x = F32(np.int32(bits)) * F32(np.pi / 2**32)
    q = x * x
    sine = x * (
        F32(1)
        - q
        * (
            F32(1 / 6)
            - q * (F32(1 / 120) - q * (F32(1 / 5040) - q * (F32(1 / 362880) - q * F32(1 / 39916800))))
        )
    )
    cosine = F32(1) - q * (
        F32(1 / 2) - q * (F32(1 / 24) - q * (F32(1 / 720) - q * (F32(1 / 40320) - q * F32(1 / 3628800))))
    )
    return radius * (cosine - sine) * (cosine + sine), radius * F32(2) * sine * cosine


@compiled
def _fill_normals(noise: NDArray, seed: int, batch: int) -> None:
    key = _key(seed, -2 - batch)  # clear of the individuals' keys
    for i in range(BATCH // 2):
        noise[i], noise[i + BATCH // 2] = _two_normals(_bits(key, i))


@compiled
def _below(bits: np.uint64, limit: int) -> np.uint64:
    """From the upper half of the bits."""
    return (bits >> U64(32)) * U64(limit) >> U64(32)


@compiled
def _step(bits: np.uint64, smallest: float, largest: float) -> np.float32:
    """One child's mutation size: any float32 in the range, so that each octave is equally likely."""
    low, high = F32(smallest).view(np.int32), F32(largest).view(np.int32)
    return np.int32(low + np.int32(_below(bits, high - low))).view(F32)


@compiled
def mutate_all(start: int, stop: int, genomes: NDArray, seed: int, smallest: float, largest: float) -> None:
    """Add normal noise to every weight. It is made in batches, so short genomes fill the vectors too."""
    genes = genomes.shape[1]
    noise, made = np.empty(BATCH, F32), -1
    for child in range(start, stop):
        step, gene = _step(_key(seed, child), smallest, largest), 0
        while gene < genes:
            batch, used = (child * genes + gene) // BATCH, (child * genes + gene) % BATCH
            if batch != made:
                _fill_normals(noise, seed, batch)
                made = batch
            count = min(genes - gene, BATCH - used)
            for j in range(U64(count)):
                genomes[child, U64(gene) + j] += step * noise[U64(used) + j]
            gene += count


@compiled
def mutate_some(
    start: int, stop: int, genomes: NDArray, seed: int, smallest: float, largest: float, rate: float
) -> None:
    """Add normal noise to each weight with that chance, skipping from one mutation to the next."""
    for child in range(start, stop):
        key = _key(seed, child)
        step, gene = _step(key, smallest, largest), -1
        for i in range(genomes.shape[1]):
            passed_over = np.log(_uniform(key, 2 * i)) / np.log1p(-rate)
            if not passed_over < genomes.shape[1] - 1 - gene:
                break
            gene += 1 + int(passed_over)
            genomes[child, gene] += step * _two_normals(_bits(key, 2 * i + 1))[0]


@compiled
def mutate_varied(genomes: NDArray, seed: int, smallest: float, largest: float) -> None:
    """A child has n or more mutations with chance 1 / n, up to its number of weights."""
    children, genes = genomes.shape
    steps, counts = np.empty(children, F32), np.empty(children, np.int32)
    for child in range(children):
        bits = _key(seed, child)
        steps[child] = _step(bits, smallest, largest)
        counts[child] = min(F32(genes), F32(2**24) / F32(np.int32(bits & U64(2**24 - 1)) + 1))
    noise, places, drawn = np.empty(BATCH, F32), _key(seed, -1), 0
    for child in range(children):
        for _ in range(counts[child]):
            if drawn % BATCH == 0:
                _fill_normals(noise, seed, drawn // BATCH)
            genomes[child, _below(_bits(places, drawn), genes)] += steps[child] * noise[drawn % BATCH]
            drawn += 1


@compiled
def cross(
    start: int, stop: int, genomes: NDArray, parents: NDArray, children: NDArray, seed: int, chance: float
) -> None:
    """Uniform crossover: with that chance, child i takes each weight from parent i or from its mate."""
    genes = genomes.shape[1]
    for child in range(start, stop):
        key = _key(seed, child // 2)
        mine = theirs = parents[child]
        if child ^ 1 < len(parents) and _uniform(key, 0) < chance:
            theirs = parents[child ^ 1]
        for word in range(-(-genes // 32)):
            coins = U32(_bits(key, word + 1))
            first = U64(32 * word)
            for bit in range(U64(min(32, genes - 32 * word))):
                a, b = genomes[mine, first + bit], genomes[theirs, first + bit]
                children[child, first + bit] = b if U32(coins & U32(U32(1) << U32(bit))) else a


@compiled
def tournament(fitness: NDArray, count: int, seed: int, size: int) -> NDArray:
    winners, key = np.empty(count, np.int64), _key(seed, 0)
    for i in range(count):
        winner = U64(0)
        for entry in range(size):
            rival = _below(_bits(key, i * size + entry), len(fitness))
            winner = rival if (entry == 0) | (fitness[rival] > fitness[winner]) else winner
        winners[i] = winner
    return winners

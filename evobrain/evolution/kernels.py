"""Compiled selection and variation."""

import numpy as np
from numpy.typing import NDArray

from evobrain.foundations.compilation import compiled
from evobrain.foundations.draws import below, random_bits, stream_key, two_normals, uniform

U32, U64, F32 = np.uint32, np.uint64, np.float32

BATCH = 256  # normal numbers made at once


@compiled
def _fill_normals(noise: NDArray, seed: int, batch: int) -> None:
    key = stream_key(seed, -2 - batch)  # clear of the individuals' keys
    for i in range(BATCH // 2):
        noise[i], noise[i + BATCH // 2] = two_normals(random_bits(key, i))


@compiled
def _step(bits: np.uint64, smallest: float, largest: float) -> np.float32:
    """One child's mutation size: any float32 in the range, so that each octave is equally likely."""
    low, high = F32(smallest).view(np.int32), F32(largest).view(np.int32)
    return np.int32(low + np.int32(below(bits, high - low))).view(F32)


@compiled
def mutate_all(start: int, stop: int, genomes: NDArray, seed: int, smallest: float, largest: float) -> None:
    """Add normal noise to every weight. It is made in batches, so short genomes fill the vectors too."""
    genes = genomes.shape[1]
    noise, made = np.empty(BATCH, F32), -1
    for child in range(start, stop):
        step, gene = _step(stream_key(seed, child), smallest, largest), 0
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
    untouched = (1 - rate) ** genomes.shape[1]
    for child in range(start, stop):
        key = stream_key(seed, child)
        if uniform(key, 0) < untouched:  # most children at a low rate, and it saves their logarithm
            continue
        step, gene = _step(key, smallest, largest), -1
        for i in range(genomes.shape[1]):
            passed_over = np.log(uniform(key, 2 * i)) / np.log1p(-rate)
            if not passed_over < genomes.shape[1] - 1 - gene:
                break
            gene += 1 + int(passed_over)
            genomes[child, gene] += step * two_normals(random_bits(key, 2 * i + 1))[0]


@compiled
def mutate_varied(genomes: NDArray, seed: int, smallest: float, largest: float) -> None:
    """A child has n or more mutations with chance 1 / n, up to its number of weights."""
    children, genes = genomes.shape
    steps, counts = np.empty(children, F32), np.empty(children, np.int32)
    for child in range(children):
        bits = stream_key(seed, child)
        steps[child] = _step(bits, smallest, largest)
        counts[child] = min(F32(genes), F32(2**24) / F32(np.int32(bits & U64(2**24 - 1)) + 1))
    noise, places, drawn = np.empty(BATCH, F32), stream_key(seed, -1), 0
    for child in range(children):
        for _ in range(counts[child]):
            if drawn % BATCH == 0:
                _fill_normals(noise, seed, drawn // BATCH)
            genomes[child, below(random_bits(places, drawn), genes)] += steps[child] * noise[drawn % BATCH]
            drawn += 1


@compiled
def cross(
    start: int, stop: int, genomes: NDArray, parents: NDArray, children: NDArray, seed: int, chance: float
) -> None:
    """Uniform crossover: with that chance, child i takes each weight from parent i or from its mate."""
    genes = genomes.shape[1]
    for child in range(start, stop):
        key = stream_key(seed, child // 2)
        mine = theirs = parents[child]
        if child ^ 1 < len(parents) and uniform(key, 0) < chance:
            theirs = parents[child ^ 1]
        for word in range(-(-genes // 32)):
            coins = U32(random_bits(key, word + 1))
            first = U64(32 * word)
            for bit in range(U64(min(32, genes - 32 * word))):
                a, b = genomes[mine, first + bit], genomes[theirs, first + bit]
                children[child, first + bit] = b if U32(coins & U32(U32(1) << U32(bit))) else a


@compiled
def tournament(fitness: NDArray, count: int, seed: int, size: int) -> NDArray:
    winners, key = np.empty(count, np.int64), stream_key(seed, 0)
    for i in range(count):
        winner = U64(0)
        for entry in range(size):
            rival = below(random_bits(key, i * size + entry), len(fitness))
            winner = rival if (entry == 0) | (fitness[rival] > fitness[winner]) else winner
        winners[i] = winner
    return winners


@compiled
def roulette(weights: NDArray, count: int, seed: int) -> NDArray:
    """Independent draws in proportion to the weights, of which some must be above 0."""
    size, cumulative = len(weights), np.cumsum(weights)
    cumulative *= size / cumulative[-1]
    cumulative[-1] = size
    # guide[k] counts those whose stretch ends before k, so a search from there takes a step or two.
    guide = np.zeros(size + 2, np.uint32)
    for i in range(size):
        guide[U64(int(cumulative[i]) + 1)] = i + 1
    for k in range(size):
        guide[k + 1] = max(guide[k + 1], guide[k])
    chosen, key = np.empty(count, np.int64), stream_key(seed, 0)
    for i in range(count):
        point = uniform(key, i) * size
        place = U64(guide[U64(int(point))])
        place += U64(cumulative[place] < point)  # the first steps without a branch to mispredict
        place += U64(cumulative[place] < point)
        while cumulative[place] < point:
            place += U64(1)
        chosen[i] = place
    return chosen

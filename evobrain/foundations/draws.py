"""Random numbers for compiled kernels.

Each is a hash of (seed, individual, counter), so there is no state to share between threads, and a
loop over them runs on vector instructions. A change here alters every seeded run, and numba will not
notice it in the kernels that it has cached: delete them.
"""

import numpy as np

from evobrain.foundations.compilation import compiled

U64, F32 = np.uint64, np.float32


@compiled
def random_bits(key: np.uint64, counter: int) -> np.uint64:
    """Number `counter` of the SplitMix64 sequence that starts at `key`."""
    x = key + U64(counter + 1) * U64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> U64(27))) * U64(0x94D049BB133111EB)
    return x ^ (x >> U64(31))


@compiled
def stream_key(seed: int, individual: int) -> np.uint64:
    return random_bits(random_bits(U64(seed), 0), individual)


@compiled
def uniform(key: np.uint64, counter: int) -> float:
    """Strictly between 0 and 1."""
    return (np.int64(random_bits(key, counter) >> U64(12)) + 0.5) * 2.0**-52


@compiled(inline="always")
def two_normals(bits: np.uint64) -> tuple[np.float32, np.float32]:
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
def below(bits: np.uint64, limit: int) -> np.uint64:
    """From the upper half of the bits."""
    return (bits >> U64(32)) * U64(limit) >> U64(32)

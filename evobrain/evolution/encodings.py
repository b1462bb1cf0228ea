"""Encodings: the maps from a genome to the genes that a brain is built from."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError, require_whole
from evobrain.evolution.individuals import finite


class Encoding:
    """The direct encoding, in which the genome is the brain's genes. Subclass it for any other.

    Pass the subclass to `evolve` as `encoding`. It combines with every kind of brain and world.

    Parameters
    ----------
    genes : int
        The number of genes that a brain is built from.

    Attributes
    ----------
    length : int
        The number of genes in a genome. A subclass sets its own.

    Examples
    --------
    >>> class Diploid(eb.Encoding):
    ...     def __init__(self, genes):
    ...         self.length = 2 * genes
    ...     def decode(self, genomes):
    ...         return genomes.reshape(len(genomes), 2, -1).mean(axis=1)
    >>> bool(eb.evolve("berries", encoding=Diploid, seed=1)["converged"])
    True
    """

    def __init__(self, genes: int) -> None:
        self.length = genes

    def decode(self, genomes: NDArray) -> NDArray:
        """From (individuals, length) to (individuals, genes)."""
        return genomes

    def encode(self, genes: NDArray) -> NDArray:
        """A genome that decodes to these genes. Only `founders` needs it."""
        return genes

    def cost(self, genomes: NDArray) -> NDArray | None:
        """What each genome takes off its fitness, if anything."""
        return None

    @property
    def is_costly(self) -> bool:
        return self.cost(np.zeros((1, self.length), np.float32)) is not None

    def after_costs(self, genomes: NDArray, earned: NDArray) -> NDArray:
        """What selection goes by. Costs are in no reported value."""
        cost = self.cost(genomes)
        return earned if cost is None else earned - cost

    def prepare(self, genomes: NDArray) -> None:
        """Adjust the founders, in place."""

    def mutate(self, genomes: NDArray, stream: int) -> None:
        """Any change beyond ordinary mutation, in place. `stream` is a seed for its random numbers."""


class Subspace(Encoding):
    """Each gene of the genome moves the brain's genes along one direction. NaN is a gene that is absent."""

    def __init__(self, directions: NDArray) -> None:
        self.directions, self.length = directions, len(directions)

    @classmethod
    def at_random(
        cls,
        length: int,
        genes: int,
        founder: NDArray | None,
        centred: Callable[[NDArray], NDArray],
        seed: int,
    ) -> "Subspace":
        """The founder, if there is one, lies along the first direction."""
        require_whole("subspace", length, 1, genes)
        limits.require_within("subspace x weights", length * genes, limits.ARRAY_ENTRIES // 8)
        drawn = centred(np.random.default_rng([seed, 1]).normal(size=(length, genes)))
        if founder is not None:
            drawn[0] = founder
        frame, sizes = np.linalg.qr(drawn.T)
        return cls((frame * np.where(np.diag(sizes) < 0, -1, 1)).T * np.sqrt(genes / length))

    def decode(self, genomes: NDArray) -> NDArray:
        return np.where(np.isnan(genomes), 0.0, genomes) @ self.directions

    def encode(self, genes: NDArray) -> NDArray:
        size = round(
            float(np.linalg.norm(genes) / np.sqrt(len(genes))), 5
        )  # a founder's is 1, but for rounding
        return np.eye(1, self.length)[0] * np.sqrt(self.length) * size


class UsersEncoding(Encoding):
    """A user's encoding in front of another, with what it returns checked."""

    def __init__(self, make: Callable[[int], Any], inner: Encoding) -> None:
        self.own, self.inner = make(inner.length), inner
        if not isinstance(self.own, Encoding):
            raise InputError("encoding: expected a subclass of evobrain.Encoding")
        require_whole("encoding: length", getattr(self.own, "length", None), 1, limits.ARRAY_ENTRIES)
        self.length = self.own.length

    def decode(self, genomes: NDArray) -> NDArray:
        shape = len(genomes), self.inner.length
        return self.inner.decode(
            finite("encoding: decode", self.own.decode(genomes.copy()), shape, np.float32)
        )

    def encode(self, genes: NDArray) -> NDArray:
        wanted = self.inner.encode(genes)
        genome = np.asarray(self.own.encode(wanted.copy()), np.float32)
        if genome.shape != (self.length,) or not np.allclose(
            self.own.decode(genome[None].copy()), wanted, atol=1e-5
        ):
            raise InputError("founders: the encoding needs an `encode` that its `decode` reverses")
        return genome

    def cost(self, genomes: NDArray) -> NDArray | None:
        cost = self.own.cost(genomes.copy())
        return None if cost is None else finite("encoding: cost", cost, (len(genomes),))

    def prepare(self, genomes: NDArray) -> None:
        self.own.prepare(genomes)

    def mutate(self, genomes: NDArray, stream: int) -> None:
        self.own.mutate(genomes, stream)


def encoding_for(
    options: Mapping[str, Any],
    genes: int,
    founder: NDArray | None,
    centred: Callable[[NDArray], NDArray] = np.asarray,
) -> Encoding:
    """What `subspace` and `encoding` ask for. `centred` removes whatever changes no choice."""
    encoding = Encoding(genes)
    if "subspace" in options:
        encoding = Subspace.at_random(options["subspace"], genes, founder, centred, options["seed"])
    return UsersEncoding(options["encoding"], encoding) if "encoding" in options else encoding

"""One peak or several: a proof, a certified trap, or an account of what was tried."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import Sample
from evobrain.evolution.encodings import Encoding
from evobrain.evolution.population import Population
from evobrain.evolution.settings import Settings, mutation_sizes
from evobrain.landscapes import continuous
from evobrain.landscapes.atlas import Atlas, circle
from evobrain.landscapes.climbs import Climber, LocalOptimum
from evobrain.landscapes.peaks import Network, network
from evobrain.landscapes.space import unit
from evobrain.landscapes.terrain import Best, Terrain

SINGLE, TRAPPED, UNKNOWN = "single-peak", "local-maxima", "unknown"
MOST_POLISHED = 8


@dataclass(frozen=True, eq=False)
class Survey:
    """Peaks run from the highest. The `witness` is the number of one that is a certified trap."""

    verdict: str
    evidence: str
    best: Best
    genomes: NDArray
    regrets: NDArray
    complete: bool = False
    witness: int | None = None
    network: Network | None = None
    arrivals: NDArray = field(default_factory=lambda: np.zeros(0, int))  # climbs that ended at each peak


def survey(terrain: Terrain, climbs: int, seed: int) -> Survey:
    if (genome := terrain.requirement) is not None:
        evidence = "The basis spans G: it holds a brain that ranks the actions as G does, and fitness never rises along a ray out of that brain."
        least = terrain.genetics.model.solution.least_regret
        return Survey(
            SINGLE, evidence, Best(genome, least, least), genome[None], np.array([least]), complete=True
        )
    return (terrain.atlas and _enumerated(terrain, terrain.atlas)) or _climbed(terrain, climbs, seed)


def _enumerated(terrain: Terrain, atlas: Atlas) -> Survey | None:
    """None if some peak is too narrow for its weights to survive rounding."""
    peaks = network(atlas)
    regrets, count = atlas.regrets[peaks.optima], len(peaks.optima)
    genomes = terrain.genomes(np.array([atlas.point(cell) for cell in peaks.optima]))
    close = terrain.resolution + 1e-11 * regrets
    if not terrain.binned and (np.abs(terrain.regrets(genomes) - regrets) > close).any():
        return None
    lower = np.flatnonzero(regrets > regrets[0] + close)
    evidence = f"All {len(atlas.regrets):,} cells were enumerated"
    if count == 1:
        verdict, evidence = SINGLE, f"{evidence}, and just one plateau has no fitter neighbour."
    elif len(lower):
        verdict, evidence = TRAPPED, f"{evidence}. {count:,} plateaus have no fitter neighbour."
    else:
        verdict = UNKNOWN
        evidence += (
            f". There are {count:,} separate peaks of equal height: no trap, but no single peak either."
        )
    best = Best(genomes[0], float(regrets[0]), float(regrets[0]))
    return Survey(
        verdict, evidence, best, genomes, regrets, True, int(lower[0]) if len(lower) else None, peaks
    )


def _climbed(terrain: Terrain, climbs: int, seed: int) -> Survey:
    space, evolved_best = terrain.searchable, evolved(terrain, seed)
    if space is None or not space.dimensions:
        if isinstance(terrain.cells, Sample):
            reason = "The sense data are a sample, on which nothing can be proved"
        elif terrain.space:
            reason = "Some basis functions, or some data, are so nearly alike that rounding could hide cells"
        else:
            reason = "The landscape is past the size at which its cells can be searched"
        evidence = f"{reason}. Only a short evolution was tried, for a bound on the best brain."
        return Survey(
            UNKNOWN,
            evidence,
            terrain.bounds(evolved_best, climbs),
            np.zeros((0, len(evolved_best))),
            np.zeros(0),
        )

    rng, steps = np.random.default_rng(seed), terrain.steps(climbs)
    binning = continuous.Binning(space, terrain.binned, terrain.regrets) if terrain.binned else None
    climber = Climber(space, steps, binning)
    starts = unit(
        np.vstack([evolved_best, rng.normal(size=(climbs - 1, len(evolved_best)))]) @ space.from_genes
    )
    if space.dimensions == 2:  # the binned peaks are known, and only need telling from ripples
        atlas = circle(space)[1]
        starts = np.array([atlas.point(cell) for cell in network(atlas).optima[:climbs]])
    optima: list[LocalOptimum] = []
    arrivals: list[int] = []
    tried = 0
    for start in starts:
        if climber.steps <= 0:
            break
        tried += 1
        optimum = climber.climb(start, steps // min(3, climbs), rng, optima)
        if optimum and optimum not in optima:
            optima, arrivals = [*optima, optimum], [*arrivals, 0]
        if optimum:
            arrivals[optima.index(optimum)] += 1

    on_cells = np.array([space.regret(optimum.policy) for optimum in optima])
    kept = np.argsort(on_cells, kind="stable")[: MOST_POLISHED if terrain.binned else None]
    genomes, regrets = np.zeros((0, len(evolved_best))), np.zeros(0)
    if len(kept):
        genomes = terrain.genomes(np.array([space.centre(optima[i].policy) for i in kept]))
        regrets = terrain.regrets(genomes)
    # A witness must be what was certified, by the scorer that every other result uses.
    headroom, close = np.array([optima[i].headroom for i in kept]), terrain.resolution + 1e-11 * regrets
    sound = np.flatnonzero(np.abs(regrets - on_cells[kept]) <= headroom + close)
    order = sound[np.argsort(regrets[sound], kind="stable")]
    candidates = np.vstack([genomes, evolved_best])
    best = terrain.bounds(candidates[terrain.regrets(candidates).argmin()], climbs)
    traps = np.flatnonzero((on_cells[kept] - headroom - close)[order] > best.regret)

    whole = (
        "A continuous sense has no cells to enumerate"
        if terrain.binned
        else "The cells could not all be enumerated"
    )
    evidence = f"No brain was found that ranks the actions as G does. {whole}. {tried:,} exact hill climbs certified {len(order):,} peak{'s' * (len(order) != 1)}"
    evidence += (
        f", {len(traps):,} below a fitter brain."
        if len(traps)
        else ", and found no trap, which does not prove that there is none."
    )
    return Survey(
        TRAPPED if len(traps) else UNKNOWN,
        evidence,
        best,
        genomes[order],
        regrets[order],
        witness=int(traps[0]) if len(traps) else None,
        arrivals=np.array(arrivals, int)[kept[order]],
    )


def evolved(terrain: Terrain, seed: int) -> NDArray:
    """The best genome of a short run."""
    genetics = terrain.genetics
    brains = genetics.affordable(64_000)
    size = int(np.clip(brains // 100, 4, 128))
    settings = Settings(population=size, mutation_size=mutation_sizes(genetics.sparse))
    population = Population(
        lambda genomes, *_: genetics.fitness(genomes), Encoding(genetics.genes), settings, seed
    )
    population.evaluate()
    for _ in range(brains // size):
        population.breed()
        population.evaluate()
    return population.genomes[population.fitness.argmax()].astype(float)

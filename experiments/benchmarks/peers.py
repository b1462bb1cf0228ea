"""evosax on evobrain's fitness, each run compiled whole."""

import jax
import jax.numpy as jnp
import optax
from evosax.algorithms import CMA_ES, SimpleGA


def regret_by_argmax(features, loss):
    """`features` is (data, functions), or None for a table."""
    loss = jnp.asarray(loss.T, jnp.float32)

    def regret(genomes):
        weights = genomes.reshape(len(genomes), len(loss), -1)
        scores = weights if features is None else weights @ jnp.asarray(features.T, jnp.float32)
        return jnp.take_along_axis(loss[None], scores.argmax(axis=1)[:, None], axis=1).sum(axis=(1, 2))

    return regret


def regret_by_running_best(features, loss):
    """The same, an action at a time, which XLA often runs faster."""
    loss = jnp.asarray(loss.T, jnp.float32)

    def regret(genomes):
        weights = genomes.reshape(len(genomes), len(loss), -1).swapaxes(0, 1)
        scores = [w if features is None else w @ jnp.asarray(features.T, jnp.float32) for w in weights]
        best, lost = scores[0], loss[0]
        for score, cost in zip(scores[1:], loss[1:], strict=True):
            best, lost = jnp.maximum(best, score), jnp.where(score > best, cost, lost)
        return lost.sum(axis=1)

    return regret


def simple_ga(regret, population, genes, size):
    """(start, step) for uniform crossover and Gaussian mutation of every weight."""
    algorithm = SimpleGA(population, jnp.zeros(genes), optax.constant_schedule(size))
    parameters = algorithm.default_params.replace(crossover_rate=0.5)

    def start(key):
        founders = jax.random.normal(key, (population, genes))
        return algorithm.init(key, founders, regret(founders), parameters)

    return start, _stepper(algorithm, parameters, regret)


def cma_es(regret, population, genes):
    algorithm = CMA_ES(population, jnp.zeros(genes))
    parameters = algorithm.default_params
    return lambda key: algorithm.init(key, jnp.zeros(genes), parameters), _stepper(
        algorithm, parameters, regret
    )


def _stepper(algorithm, parameters, regret):
    def step(state, key):
        genomes, state = algorithm.ask(key, state, parameters)
        regrets = regret(genomes)
        return algorithm.tell(key, genomes, regrets, state, parameters)[0], (regrets.min(), regrets.mean())

    return step


def for_generations(start, step, generations):
    def run(seed):
        first, rest = jax.random.split(jax.random.key(seed))
        return jax.lax.scan(step, start(first), jax.random.split(rest, generations))

    compiled = jax.jit(run).lower(0).compile()
    return lambda seed: jax.block_until_ready(compiled(seed))


def until_converged(start, step):
    """A compiled function of (seed, tolerance, most generations) that says whether it got there."""

    def run(seed, tolerance, most):
        first, rest = jax.random.split(jax.random.key(seed))

        def advance(carried):
            state, generation = carried
            return step(state, jax.random.fold_in(rest, generation))[0], generation + 1

        def unfinished(carried):
            return (carried[0].best_fitness > tolerance) & (carried[1] < most)

        return jax.lax.while_loop(unfinished, advance, (start(first), 0))[0].best_fitness <= tolerance

    compiled = jax.jit(run).lower(0, 0.0, 0).compile()
    return lambda *arguments: bool(compiled(*arguments))

"""The calls that wrote formats/checkpoints-1, each stopped in generation 4 of 8."""

import numpy as np

SMALL = {"population": 8, "generations": 8, "seed": 1}
DEADLY = {
    "states": {"safe": 0.9, "predator": 0.1},
    "senses": {
        name: {
            "safe": {"distribution": "normal", "mean": 0, "sd": 1},
            "predator": {"distribution": "normal", "mean": 3, "sd": 1},
        }
        for name in "xy"
    },
    "actions": {"flee": {"safe": 0, "predator": 0}, "stay": {"safe": 1, "predator": -1e6}},
}
RUINOUS = {"contest": {"actions": ["hawk", "dove", "die"], "payoff": [[-1, 2, 2], [0, 1, 1], [-1e6] * 3]}}


def predators(rng, count):
    present = rng.random(count) < 0.2
    return {"rustle": rng.normal(2.0 * present)}, {"stay": -5.0 * present, "flee": -1.0}


# name: (function, model, options)
CALLS = {
    "continuous": ("evolve", "mimicry", {"basis": "polynomial:2"}),
    "cma": ("evolve", "berries", {"basis": "linear", "algorithm": "cma"}),
    "array": ("evolve", "berries", {"basis": np.eye(6)}),
    "sampled": ("evolve", "cue-combination", {"basis": "linear"}),
    "deadly": ("evolve", DEADLY, {"basis": "linear"}),
    "founders": ("evolve", "smoke-detector", {"basis": "linear", "founders": [[0, 0], [-1, 1]]}),
    "genes": ("evolve", "mimicry", {"basis": "linear", "new_genes": "polynomial:2", "gene_rate": 0.3, "trace": True}),
    "subspace": ("evolve", "berries", {"subspace": 3}),
    "lives": ("evolve", "red-berries", {"encounters": 20, "schedule": {"risk": {3: 0.05}}}),
    "softmax": ("evolve", "berries", {"stochastic": True}),
    "shared": ("evolve", "bet-hedging", {"shared": True}),
    "sampler": ("evolve", predators, {"encounters": 10}),
    "prices": ("evolve", "berries", {"prices": {"smell": 0.3}}),
    "percepts": ("evolve", "resource", {"percepts": 2}),
    "contest": ("evolve", "assessor", {"mutation_rate": 0.2}),
    "ruinous": ("evolve", RUINOUS, {"mutation_rate": 0.2}),
    "environment": ("evolve", "tiger", {"horizon": 3}),
    "control": ("control", "berries", {}),
    "learner": ("evolve_learner", None, {"cycles": 20, "programs": 50, "training": 20, "batch": 4}),
}  # fmt: skip


def call(eb, name, **more):
    function, model, options = CALLS[name]
    return getattr(eb, function)(*[model] * (model is not None), **SMALL, **options, **more)

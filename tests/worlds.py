"""Worlds that several tests use, and the slow, obvious twins of the fast code."""

import numpy as np

import evobrain as eb

EAT_OR_LEAVE = {"leave": {"edible": 0, "poisonous": 0}, "eat": {"edible": 5, "poisonous": -15}}


def random_arrays(seed, states=4, data=24, actions=3):
    """(prior, likelihood, payoff), in which the senses are worth something."""
    rng = np.random.default_rng(seed)
    payoff = rng.normal(size=(states, actions)) + 2 * np.eye(states, actions)
    return rng.dirichlet(np.full(states, 4.0)), rng.dirichlet(np.full(data, 0.5), states), payoff


def random_world(seed, **shape):
    return eb.Encounter.from_arrays(*random_arrays(seed, **shape))


def normal(mean, sd):
    return {"distribution": "normal", "mean": mean, "sd": sd}


def guessing(senses, prior=0.5):
    """Two states, a and b, and a point for naming the right one."""
    actions = {"say_a": {"a": 1, "b": 0}, "say_b": {"a": 0, "b": 1}}
    return {"states": {"a": prior, "b": 1 - prior}, "senses": senses, "actions": actions}


def mushrooms(public_data, **table):
    file = str(public_data / "tables" / "mushrooms.csv")
    return eb.load({"table": {"file": file, "state": "type", **table}, "actions": EAT_OR_LEAVE})


def plain_choices(weights, features):
    """Python floats, one product at a time; the first of equal actions wins."""
    choices = []
    for datum in features.tolist():
        scores = []
        for row in weights.tolist():
            scores.append(0.0)
            for weight, feature in zip(row, datum, strict=True):
                scores[-1] += weight * feature
        choices.append(scores.index(max(scores)))
    return choices


def plain_fitness(weights, features, G):
    return sum(G[datum, action] for datum, action in enumerate(plain_choices(weights, features)))

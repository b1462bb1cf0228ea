"""The reference machine, the sampling of programs and the compiled learners, each against a slow twin."""

import itertools
import re
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evobrain.companions.intelligence import reference_machine
from evobrain.companions.intelligence.programs import Programs
from evobrain.foundations.draws import below, random_bits, stream_key, uniform
from evobrain.sequential.agents import FEATURES, LEARNERS, Learner, act

KEYS = st.integers(0, 2**64 - 1).map(np.uint64)
ACTIONS = [4, 0, 2, 3, 1, 4]
TRACES = [  # program, rewards, observations, steps
    (",.#", [100, -100, 0, 50, -50, 100], [2, 2, 2, 2, 2, 2], [3, 3, 3, 3, 3, 3]),
    (",,.#", [0, 100, -100, 0, 50, -50], [2, 2, 2, 2, 2, 2], [4, 4, 4, 4, 4, 4]),
    (",+.,.#", [-100, -50, 50, 100, 0, -100], [2, 4, 0, 2, 3, 1], [5, 5, 5, 5, 5, 5]),
    (">,[.-]<-#", [100, -100, -100, 50, -50, 100], [3, 4, 4, 4, 0, 3], [7, 7, 6, 9, 7, 7]),
    ("+.,#", [50, -100, -50, 50, 100, 0], [2, 2, 2, 2, 2, 2], [4, 4, 4, 4, 4, 4]),
    (",[-]+.#", [50, 50, 50, 50, 50, 50], [2, 2, 2, 2, 2, 2], [9, 11, 5, 7, 13, 9]),
    (",>,.<.#", [0, 100, -100, 0, 50, -50], [4, 0, 2, 3, 1, 4], [6, 6, 6, 6, 6, 6]),
    ("+[+-],.#", [0, 0, 0, 0, -50, 100], [2, 2, 2, 2, 2, 2], [1000, 1000, 1000, 1000, 5, 5]),
]


def lot(key, counter, limit):
    return int(below(np.uint64(random_bits(key, counter)), limit))


def machine(text, key):
    """A function from an action to (reward, observation, steps)."""
    code, jumps = np.frombuffer(text.encode(), np.uint8).copy(), np.empty(len(text), np.int64)
    tape, state = np.empty(reference_machine.TAPE, np.uint8), np.empty(reference_machine.STATE, np.int64)
    reference_machine.link(code, jumps)
    reference_machine.reset(tape, state, key)

    def cycle(action):
        steps = reference_machine.cycle(code, jumps, tape, state, action)
        return (
            50 * (state.item(reference_machine.REWARD) - 2),
            state.item(reference_machine.OBSERVATION),
            steps,
        )

    return cycle


class SlowMachine:
    def __init__(self, text, key):
        self.text, self.key, self.draws = text, key, itertools.count()
        self.tape, self.head, self.past, self.outputs = defaultdict(lambda: 2), 0, [], [2, 2]

    def partner(self, place, direction):
        depth = 0
        while depth := depth + {"[": 1, "]": -1}.get(self.text[place], 0):
            place += direction
        return place

    def __call__(self, action):
        self.past = [action, *self.past][:24]
        inputs, tape, place, written, steps = iter(self.past), self.tape, 0, 0, 0
        while steps < 1000 and written < 2 and place < len(self.text):
            character, steps = self.text[place], steps + 1
            self.head = (self.head + (character == ">") - (character == "<")) % 100_000
            tape[self.head] = (tape[self.head] + (character == "+") - (character == "-")) % 5
            if character == "%":
                tape[self.head] = lot(self.key, next(self.draws), 5)
            if character == ",":
                tape[self.head] = next(inputs, 2)
            if character == ".":
                self.outputs[written], written = tape[self.head], written + 1
            if character == "[" and tape[self.head] == 2:
                place = self.partner(place, 1)
            if character == "]" and tape[self.head] != 2:
                place = self.partner(place, -1)
            place += 1
        return 50 * (self.outputs[0] - 2), self.outputs[1], steps


def slow_program(key):
    text = ""
    for draw in itertools.count():
        text += "<>+-%[],.]"[lot(key, draw, 10)]
        if text.count("]") > text.count("["):
            break
    text, cancelled = text[:-1] + "#", 1
    while cancelled:
        text, cancelled = re.subn(r"\+-|-\+|<>|><|\[\]", "", text)
    return text


def slow_screen(text, key):
    if "," not in text or "." not in text:
        return False
    sequences = set()
    for trial in range(5):
        luck, chooser = (np.uint64(random_bits(key, -counter - 2 * trial)) for counter in (2, 3))
        cycle, rewards = machine(text, luck), []
        for time in range(200):
            reward, _, steps = cycle(lot(chooser, time, 5))
            if steps == 1000:
                return False
            rewards.append(reward)
        sequences.add(tuple(rewards[4:]))
    return len(sequences) > 1


@pytest.mark.parametrize("make", [machine, SlowMachine])
@pytest.mark.parametrize(("text", "rewards", "observations", "steps"), TRACES)
def test_reference_traces(make, text, rewards, observations, steps):
    assert list(map(make(text, np.uint64(1)), ACTIONS)) == list(
        zip(rewards, observations, steps, strict=True)
    )


@given(KEYS, st.lists(st.integers(0, 4), min_size=30, max_size=40))
def test_programs_are_written_and_run_as_their_twins_do(key, actions):
    code = np.empty(reference_machine.LONGEST, np.uint8)
    assert code[: reference_machine.write(key, code)].tobytes().decode() == slow_program(key)
    text = Programs.drawn(1, int(key) >> 2).texts(1)[0]
    assert list(map(machine(text, key), actions)) == list(map(SlowMachine(text, key), actions))


@pytest.mark.parametrize("text", ["," * 24 + ".,.#", "<" * 997 + ".,#", "<" * 990 + ".,#", ">" * 500 + ".,#"])
def test_the_ends_of_the_input_and_of_the_tape(text):
    actions, key = np.random.default_rng(1).integers(5, size=230).tolist(), np.uint64(1)
    assert list(map(machine(text, key), actions)) == list(map(SlowMachine(text, key), actions))


def test_a_sample_is_the_first_programs_to_pass():
    expected = []
    for number in range(25):
        keys = (
            np.uint64(random_bits(np.uint64(stream_key(7, number)), tries)) for tries in itertools.count()
        )
        expected.append(next(text for key in keys if slow_screen(text := slow_program(key), key)))
    assert Programs.drawn(25, 7).texts(25) == Programs.drawn(400, 7).texts(25) == expected


def test_about_a_seventh_survive_and_fall_in_their_strata():
    sample = Programs.drawn(4000, 1)
    assert 4000 / sample.tries == pytest.approx(0.14, abs=0.01)
    strata = dict(zip(sample.texts(4000), sample.strata, strict=True))
    assert [strata[text] for text in (",.#", ",,.#", ".,#", ",%.#")] == [0, 1, 1, reference_machine.LAGS]


def slow_choice(values, epsilon, key, cycle):
    exploring = uniform(key, 2 * cycle) < epsilon
    options = [action for action, value in enumerate(values) if exploring or value == max(values)]
    return options[lot(key, 2 * cycle + 1, len(options))]


def slow_means(name, percepts, actions, key):
    observations, rewards = zip(*percepts, strict=True)
    ahead, taken = 2 if name == "forward" else 1, []

    def context(time):
        before = (observations[time - 1], taken[time - 1]) if time else (0, 0)
        return {"freq": None, "table": observations[time]}.get(name, (before, observations[time]))

    for now in range(len(percepts)):
        followed = [[0] for _ in range(actions)]
        for then in range(now - ahead + 1):
            if context(then) == context(now):
                followed[taken[then]].append(sum(rewards[then + 1 : then + 1 + ahead]))
        means = [sum(each) / len(each) for each in followed]
        taken.append(slow_choice(means, LEARNERS[name]["epsilon"], key, now))
    return taken


def slow_q(name, percepts, actions, key):
    settings = {"lambda": 0} | LEARNERS[name]
    values, traces, taken = np.zeros((3, actions)), np.zeros((3, actions)), []
    for now, (observation, reward) in enumerate(percepts):
        action, best = (
            slow_choice(values[observation], settings["epsilon"], key, now),
            values[observation].max(),
        )
        greedy = values[observation, action] == best
        if now:
            last = percepts[now - 1][0], taken[-1]
            traces[last] += 1
            values += settings["alpha"] * (reward + settings["gamma"] * best - values[last]) * traces
            traces *= settings["gamma"] * settings["lambda"] * greedy
        taken.append(action)
    return taken


def slow_brain(weights, percepts, actions, key):
    observations = [observation for observation, _ in percepts]
    rewards, taken = [0] + [reward / 100 for _, reward in percepts[1:]], []

    def faded(values):
        return sum(0.25 * 0.75**age * value for age, value in enumerate(reversed(values)))

    def features(now, action):
        lasts, same = [0, *taken], [0] * len(percepts)
        for contexts, delay in ((same, 1), (observations, 1), (lasts, 1), (rewards, 1), (same, 2), (same, 3)):
            times = [
                t + delay
                for t in range(now - delay + 1)
                if (taken[t], contexts[t]) == (action, contexts[now])
            ]
            yield sum(rewards[time] - np.mean(rewards[:time]) for time in times) / (len(times) + 1)
            yield (len(times) + 1) ** -0.5
        yield faded([rewards[then + 1] for then in range(now) if taken[then] == action])
        repeat, noise = 0.1 * (action == lasts[now]), 0.1 * uniform(key, now * actions + action)
        yield from (repeat, repeat * rewards[now], noise, noise * faded(rewards[: now + 1]))

    for now in range(len(percepts)):
        taken.append(int(np.argmax([weights @ list(features(now, action)) for action in range(actions)])))
    return taken


def taken_by(learner, percepts, actions, key):
    rule, memory = learner.prepare(actions, 3, 100)
    return [act(rule, memory, *percept, key, cycle) for cycle, percept in enumerate(percepts)]


def random_percepts(rng, count):
    return list(zip(rng.integers(3, size=count).tolist(), 50.0 * rng.integers(-2, 3, count), strict=True))


@pytest.mark.parametrize("name", ["freq", "table", "history", "forward", "q", "q-lambda"])
@pytest.mark.parametrize("actions", [1, 2, 5])
def test_learners_act_as_their_twins(name, actions):
    percepts, key = random_percepts(np.random.default_rng(actions), 250), np.uint64(actions)
    twin = slow_q if name.startswith("q") else slow_means
    assert taken_by(Learner.named(name), percepts, actions, key) == twin(name, percepts, actions, key)


@pytest.mark.parametrize("seed", range(12))
def test_a_brain_takes_the_action_with_the_highest_weighted_features(seed):
    rng, key, actions = np.random.default_rng(seed), np.uint64(seed), 2 + seed % 6
    weights, percepts = rng.normal(size=len(FEATURES)), random_percepts(rng, 40)
    brain = Learner.brain(dict(zip(FEATURES, weights, strict=True)))
    assert taken_by(brain, percepts, actions, key) == slow_brain(weights, percepts, actions, key)


def test_pairs_of_lives_equal_their_twin():
    sample, learner, ends = Programs.drawn(30, 3), Learner.named("q-lambda"), np.array([7, 60])
    expected = np.zeros((30, 2))
    for (number, text), sign in itertools.product(enumerate(sample.texts(30)), (1, -1)):
        key, (rule, memory) = np.uint64(stream_key(5, number)), learner.prepare(5, 5)
        cycle, observation, rewards = SlowMachine(text, np.uint64(random_bits(key, -2))), 2, [0.0]
        for time in range(60):
            reward, observation, steps = cycle(act(rule, memory, observation, rewards[-1], key, time))
            rewards.append(sign * float(reward) if steps < 1000 else np.nan)
        expected[number] += np.cumsum(rewards)[ends] / ends / 2
    np.testing.assert_allclose(sample.rewards([learner], np.arange(30), ends, 5)[:, 0], expected)

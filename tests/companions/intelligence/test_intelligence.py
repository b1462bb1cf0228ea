"""Universal intelligence: published scores, the coverage of intervals, users' agents and evolved learners."""

import random
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import evobrain as eb
from evobrain.companions.intelligence.estimate import estimate
from evobrain.companions.intelligence.learner import assemble
from evobrain.companions.intelligence.programs import Programs
from evobrain.foundations.compilation import using_threads
from evobrain.sequential.agents import Learner

PUBLISHED = {"freq": 40.2, "q": 41.8, "q-lambda": 44.3}
SMALL = {"cycles": 50, "programs": 60, "training": 40, "batch": 8, "population": 8, "generations": 6}


class Stay:
    """Keeps an action while it pays."""

    def __init__(self, actions, observations, rng):
        self.actions, self.action = actions, 0

    def act(self, observation, reward):
        if reward <= 0:
            self.action = random.randrange(self.actions)
        return self.action


def reproduces(result, published):
    """To within three standard errors, allowing half a point since the published figure is an estimate too."""
    return abs(result["score"] - published) < np.hypot(3 * result["error"], 0.5)


def test_published_scores():
    result = eb.intelligence(list(PUBLISHED), seed=11)
    for name, published in PUBLISHED.items():
        assert reproduces(result.sel(agent=name), published)
    for better, worse in (("q", "freq"), ("q-lambda", "q")):
        assert result["lead_interval"].sel(agent=better, rival=worse, bound="low") > 0
    assert not reproduces(result.sel(agent="q"), PUBLISHED["q-lambda"])


def test_parameters_reach_the_agents_that_have_them():
    result = eb.intelligence(["q", "q-lambda"], 100, 100, seed=1, parameters={"lambda": 0})
    np.testing.assert_array_equal(*result["reward"].values)
    assert eb.intelligence("freq", 100, 100, seed=1, parameters={"epsilon": 1})["score"] == 0


@pytest.mark.parametrize("name", ["random", "specialised"])
def test_an_agent_blind_to_reward_scores_nothing(name):
    result = eb.intelligence(name, 100, 100, seed=1)
    assert result["interval"].values.tolist() == [0, 0]
    assert "cancelled exactly" in result.attrs["notes"]


@pytest.fixture(scope="module")
def population():
    """Real programs' strata and rewards. Drawing from these with replacement has a known mean."""
    sample = Programs.drawn(20_000, 1)
    return sample.strata, sample.rewards([Learner.named("q")], np.arange(20_000), np.array([100]), 2)[:, 0, 0]


def coverage(estimates, truth, narrowing=1.0):
    return np.mean(
        [abs(each.mean - truth) <= (each.interval[1] - each.mean) / narrowing for each in estimates]
    )


@pytest.mark.parametrize(
    ("count", "pool"), [(30, 300), (100, 1000), (1000, 10_000), (1000, 2000), (300, 300)]
)
def test_intervals_cover_95_percent(population, count, pool):
    strata, rewards = population
    # Many more discards than there really are, and all in one stratum
    rewards = np.where((strata == 0) & (np.arange(len(strata)) % 4 == 0), np.nan, rewards)
    draws = np.random.default_rng(count).integers(len(strata), size=(1500, pool))
    estimates = [estimate(rewards[drawn[:count]], strata[drawn]) for drawn in draws]
    assert coverage(estimates, np.nanmean(rewards)) == pytest.approx(0.95, abs=0.02)
    assert coverage(estimates, np.nanmean(rewards), narrowing=2**0.5) < 0.87  # counting lives, not pairs


def test_intervals_cover_from_seed_to_seed(population):
    truth = np.nanmean(population[1])
    low, high = np.transpose([eb.intelligence("q", 100, 40, seed=seed)["interval"] for seed in range(150)])
    assert 0.9 <= np.mean((low <= truth) & (truth <= high)) < 1


def test_a_pool_narrows_the_interval_and_without_one_it_is_students(population):
    strata, rewards = population[0], np.nan_to_num(population[1][:2000])
    plain = estimate(rewards, strata[:2000])
    assert plain.interval == pytest.approx(stats.ttest_1samp(rewards, 0).confidence_interval())
    assert estimate(rewards, strata).error < 0.8 * plain.error


def test_a_score_depends_on_neither_threads_nor_company_nor_later_cycles():
    with using_threads(1):
        alone = eb.intelligence("q", 100, 300, seed=2**70)
    with using_threads(3):
        together = eb.intelligence("ladder", 100, 300, seed=2**70).sel(agent="q")
    assert alone["reward"].equals(together["reward"])
    assert alone["score"] == together["score"]
    shorter = eb.intelligence("q", 20, 300, seed=2**70)
    assert float(shorter["score"]) == pytest.approx(float(alone["score_history"].sel(cycle=20)), abs=0.3)


def test_a_python_agent_lives_the_same_lives_as_a_compiled_one():
    class Greedy:
        def __init__(self, actions, observations, rng):
            self.recent, self.last = np.zeros(actions), None

        def act(self, observation, reward):
            if self.last is not None:
                self.recent[self.last] += 0.25 * (reward / 100 - self.recent[self.last])
            self.last = self.recent.argmax()
            return self.last

    result = eb.intelligence([Greedy, {"recent reward": 1}], 60, 60, seed=3)
    assert result["agent"].values.tolist() == ["Greedy", "brain"]
    np.testing.assert_allclose(*result["reward"].values)
    assert result["interval"].min() > 0


def test_results_are_saved_replayed_and_drawn(tmp_path):
    results = [
        eb.intelligence("Freq ", 30, 40),
        eb.intelligence(["q", "q", {"noise": 1}], 30, 40, parameters={"alpha": 0.1}),
        eb.evolve_learner(**SMALL),
    ]
    for number, result in enumerate(results):
        path = eb.save(result, tmp_path / f"{number}.nc")
        assert eb.load_result(path).identical(result)
        assert eb.replay(path).identical(result)
        assert all(axes.has_data() for axes in eb.plot(path).axes)


def test_a_python_agent_is_seeded_and_not_saved():
    class Other(Stay):
        patience = 2

    result = eb.intelligence([Stay], 30, 40)
    assert eb.replay(result, agent=[Stay]).identical(result)
    with pytest.raises(eb.InputError, match="pass it again"):
        eb.replay(result)
    assert eb.provenance(eb.intelligence([Other], 30, 40))["settings"] != eb.provenance(result)["settings"]


def test_an_evolved_learner_beats_q_lambda_on_programs_that_it_never_met():
    options = {"cycles": 300, "programs": 1000, "training": 200, "batch": 16, "seed": 4}
    run = eb.evolve_learner(generations=15, **options)
    assert run["lead_interval"].sel(bound="low") > 0
    assert eb.evolve_learner(generations=0, **options)["lead_interval"].sel(bound="high") < 0
    again = eb.intelligence(run, 300, 1000, seed=4)
    assert again["score"] == run["score"]
    trained = {text for text in assemble(**options).verdict.training.texts(200) if len(text) > 15}
    assert trained and not trained & set(again["code"].values)


@pytest.mark.parametrize("algorithm", ["cma", "ga"])
def test_a_resumed_evolution_equals_an_uninterrupted_one(algorithm, tmp_path):
    def stop(generation, regret):
        if generation == 4:
            raise KeyboardInterrupt

    options, seen = SMALL | {"algorithm": algorithm}, []
    with pytest.raises(KeyboardInterrupt):
        eb.evolve_learner(
            **options, seed=5, checkpoint=tmp_path / "c.npz", checkpoint_seconds=0, progress=stop
        )
    resumed = eb.evolve_learner(
        **options, checkpoint=tmp_path / "c.npz", progress=lambda now, _: seen.append(now)
    )
    assert seen[0] > 0
    assert resumed.identical(eb.evolve_learner(**options, seed=5))


def test_the_commands(command):
    small = ("--cycles", 50, "--programs", 60, "--seed", 1)
    record, result = command("intelligence", "q", *small, "--json"), eb.intelligence("q", 50, 60, seed=1)
    assert (record["score"], record["interval"]) == (result["score"], result["interval"].values.tolist())
    assert f"{record['score']:.2f}" in command("intelligence", "q", *small)

    evolved = command(
        "evolve-learner", *small, "--generations", 2, "--training", 20, "--out", "brain", "--json"
    )
    assert "lead" in command("evolve-learner", *small, "--generations", 2, "--training", 20, "--out", "brain")
    Path("mine.py").write_text(
        "class Low:\n def __init__(self, *given): print(given)\n def act(self, observation, reward): return 0\n"
    )
    agents = command("intelligence", "q", "brain", "mine.py:Low", *small, "--json")["agents"]
    assert [each["score"] for each in agents] == [record["score"], evolved["score"], 0]
    assert "q-lambda" in command("intelligence", "ladder", *small, "--set", "epsilon=0.2", "--out", "ladder")
    command("intelligence", "mine.py:Low", *small, "--out", "low")
    assert "--overwrite" in command("intelligence", "mine.py:Low", *small, "--out", "low", status=2)
    assert "no learning brain" in command("intelligence", "ladder/result.nc", status=2)
    assert "Low" in command("intelligence", "mine.py:High", status=2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("intelligence hlq", "expected one of: random"),
        ("intelligence q --cycles 0", "cycles: expected"),
        ("intelligence q --programs 1", "programs: expected"),
        ("intelligence q --cycles 10000000 --programs 1000000", "past the limit"),
        ("intelligence freq --set alpha=0.1", "unknown parameter"),
        ("intelligence q --set alpha=nan", "alpha: expected"),
        ("intelligence q --set alpha=high", "not a valid float"),
        ("intelligence absent.py:Agent", "no such file"),
        ("intelligence absent.py", "FILE.py:CLASS"),
        ("evolve-learner --training 10 --batch 11", "batch: expected"),
        ("evolve-learner --programs 0", "programs: expected"),
    ],
)
def test_bad_input(command, arguments, words):
    assert words in command(*arguments.split(), status=2)


@pytest.mark.parametrize("action", [5, -1, 1.5, None])
def test_a_python_agent_must_return_an_action(action):
    agent = type("Wrong", (Stay,), {"act": lambda self, observation, reward: action})
    with pytest.raises(eb.InputError, match="expected act to return 0 to 4"):
        eb.intelligence(agent, 5, 5)


@pytest.mark.parametrize("agent", [Stay(5, 5, None), lambda observation, reward: 0, [], {"luck": 1}])
def test_what_is_no_agent_is_refused(agent):
    with pytest.raises(eb.InputError, match="expected"):
        eb.intelligence(agent, 5, 5)

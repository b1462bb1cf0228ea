"""Contests as TOML, as a payoff matrix and as Gambit's .nfg."""

import pickle

import pytest

import evobrain as eb

PAYOFF = [[-1.5, 1], [0, 0.5]]
NAMED = {
    "plain": ",hawk,dove\nhawk,-1.5,1\ndove,0,0.5\n",
    "corner": "me \\ rival,hawk,dove\r\nhawk,-3/2,1\r\ndove,0,1/2\r\n",
    "header only": "hawk,dove\n-1.5,1\n0,.5",
    "rows only": "hawk\t-1.5\t1\ndove\t0\t5e-1",
    "from R": '"hawk" "dove"\n"hawk" -1.5 1\n"dove" 0 0.5',
    "numbered rows": '"","hawk","dove"\n"1",-1.5,1\n"2",0,0.5',
    "columns in another order": ",Dove,Hawk\nhawk,1,-1.5\ndove,0.5,0",
    "a long title": "Table 1; from 2020, site 3\nRun 2 of 5\nV = 2, C = 4\n;hawk;dove\nhawk;-1,5;1\ndove;0;0,5\nSmith, 1982, p. 12",
    "decimal commas": "Table 1, in joules;;\n;;\n;hawk;dove\nhawk;\N{MINUS SIGN}1,5;1\n\ndove;0;0,5\nSource: ours;;",
    "a margin": ",,hawk,dove,\n,hawk,-1.5,1,\n,dove,0,0.5,",
}
OUTCOMES = 'NFG 1 R "A \\"game\\"" { "1" "2" } { { "hawk" "dove" } { "hawk" "dove" } } "" { { "" -3/2, -3/2 } { "" 0, 1 } { "" 1, 0 } { "" .5, .5 } } 1 2 3 4'
PAYOFFS = 'NFG 1 D "" { "1" "2" } { 2 2 }\n-1.5 -1.5 0 1 1 0 0.5 0.5'


@pytest.fixture
def load(tmp_path):
    def loaded(text, suffix):
        (path := tmp_path / f"game{suffix}").write_text(text, encoding="utf-8")
        return eb.load(path)

    return loaded


@pytest.mark.parametrize("form", NAMED)
def test_a_named_matrix(form, load):
    contest = load(NAMED[form], ".csv")
    assert (contest.actions, contest.payoff[0].tolist()) == (("hawk", "dove"), PAYOFF)


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("-1.5,1\n0,0.5", "12"),
        ("-1.5  1\n 0  0.5", "12"),
        (",0,1\n0,-1.5,1\n1,0,0.5", "01"),
        ("0,1\n-1.5,1\n0,0.5", None),
    ],
)
def test_a_matrix_with_numbers_for_names(text, actions, load):
    if actions is None:  # or a game of three rows and two columns
        with pytest.raises(eb.InputError, match="expected 3 payoffs"):
            load(text, ".csv")
        return
    contest = load(text, ".csv")
    assert (contest.actions, contest.payoff[0].tolist()) == (tuple(actions), PAYOFF)


@pytest.mark.parametrize(
    "text",
    [
        OUTCOMES,
        PAYOFFS,
        OUTCOMES.replace('{ "hawk" "dove" } }', '{ "dove" "hawk" } }').replace("1 2 3 4", "3 4 1 2"),
    ],
)
def test_nfg(text, load):
    assert load(text, ".NFG").payoff[0].tolist() == PAYOFF


def test_outcome_zero_pays_nothing(load):
    assert load(OUTCOMES.replace("1 2 3 4", "0 2 3 4"), ".nfg").payoff[0].tolist() == [[0, 1], [0, 0.5]]


@pytest.mark.parametrize(
    ("text", "suffix", "message"),
    [
        (PAYOFFS.replace("0 1 1 0", "0 1 2 0"), ".nfg", "asymmetric.*roles states"),
        (PAYOFFS.replace("2 2", "2 3"), ".nfg", "asymmetric.*roles states"),
        (PAYOFFS.replace('"2"', '"2" "3"'), ".nfg", "2 players"),
        (PAYOFFS[:-8], ".nfg", "payoffs for 4 pairs"),
        (OUTCOMES.replace("3 4", "3 9"), ".nfg", "outcomes from 0 to 4"),
        ("EFG 2 R", ".nfg", "begins NFG"),
        ("1,2,3\n4,5,6", ".csv", "line 1.*roles states"),
        (",left,right\nup,1,2\ndown,3,4", ".csv", "same actions.*roles states"),
        ("1,2,3\n4,x,6\n7,8,9", ".csv", "line 2: expected a number, got 'x'"),
        ("3,3;0,5\n5,0;1,1", ".csv", "both players"),
        ("1,500;2\n3;4", ".csv", "thousands separator"),
        ("", ".csv", "expected rows of payoffs"),
    ],
)
def test_bad_files(text, suffix, message, load):
    with pytest.raises(eb.InputError, match=message):
        load(text, suffix)


@pytest.mark.parametrize(
    ("section", "change", "message"),
    [
        ("states", {"owner": 0.7, "intruder": 0.3}, "equal probabilities"),
        ("contest", {"rival": {"owner": "intruder"}}, "rival of 'intruder' to be 'owner'"),
        ("contest", {"rival": {"owner": "guest"}}, "unknown state 'guest'"),
        ("contest", {"payoff": [[1, 2], [3]]}, r"payoff\[1\]: expected 2 payoffs"),
        ("contest", {"payoff": [[[1, 1], [2, 0]], [[0, 2], [1, 1]]]}, "roles states"),
        ("contest", {"payoff": {"owner": PAYOFF}}, "missing state 'intruder'"),
        ("contest", {"payoff": [["1 / 0", 0], [0, 0]]}, r"payoff\[0\]\[0\]: cannot compute"),
        ("contest", {"payoff": [["9 ^ 9 ^ 9", 0], [0, 0]]}, "cannot compute"),
        ("contest", {"payoff": [[float("nan"), 0], [0, 0]]}, "finite number"),
        ("contest", {"actions": ["hawk", "hawk"]}, "different names"),
        ("outcomes", {"fed": 1}, "leave out"),
    ],
)
def test_bad_contests(section, change, message):
    written = eb.load("bourgeois").recipe
    with pytest.raises(eb.InputError, match=message):
        eb.load(written | {section: written.get(section, {}) | change})


def test_a_contest_travels_and_takes_new_parameters():
    contest = pickle.loads(pickle.dumps(eb.load("hawk-dove", V=2)))
    assert eb.ess(eb.load(contest, C="V * 7"))["exact_strategy"].values[0, 0, 0] == "1/7"
    with pytest.raises(eb.InputError, match="unknown parameter 'W'"):
        eb.load(contest, W=1)


@pytest.mark.parametrize(
    ("text", "suffix", "message"),
    [
        (PAYOFFS.replace("0.5 0.5", "1-2 1-2"), ".nfg", "expected a payoff, got '1-2'"),
        (OUTCOMES.replace('"dove"', "{"), ".nfg", "too many"),
        (PAYOFFS.replace("2 2", "1001 1001"), ".nfg", "past the limit"),
        ("1,1\n" * 2001, ".csv", "more rows than the limit"),
        ("1" * 100_000 + "x,1", ".csv", "expected rows of payoffs"),
    ],
    ids=lambda text: text[-12:],
)
def test_slips_and_excesses(text, suffix, message, load):
    with pytest.raises(eb.InputError, match=message):
        load(text, suffix)


def test_fractions_cannot_grow_without_end():
    states = {f"s{i}": f"1/100 + 1/{10**15 + i}^40" for i in range(100)}
    with pytest.raises(eb.InputError, match="bits in the exact sum"):
        eb.load({"states": states, "contest": {"actions": ["a", "b"], "payoff": PAYOFF}})


def test_text_in_no_known_encoding_is_refused(tmp_path):
    (path := tmp_path / "game.csv").write_bytes(b",a\x81,b\na\x81,1,2\nb,3,4\n")
    with pytest.raises(eb.InputError, match="expected text in UTF-8"):
        eb.load(path)

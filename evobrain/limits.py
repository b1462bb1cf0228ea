"""Every size past which input is refused. docs/limits.md states them for users, and a test keeps the two alike."""

from evobrain.errors import InputError

# Files
MODEL_FILE_BYTES = 20_000_000  # bytes in a model, task, game or clause file
DATA_FILE_BYTES = 2_000_000_000  # bytes in a table, an unpacked workbook or a brain file
TITLE_LINES = 200  # lines above a table's header
SHEET_CELLS = 50_000_000  # rows x columns in a sheet, out to its furthest cell
OBSERVATIONS = 999_999_999  # the sum of a table's counts, with a hold-out
NESTING = 32  # tables and lists within one another, in TOML
EXPRESSION_CHARACTERS = 500  # characters in an expression, a liar's statement or a sentence
MATRIX_LINES = 2_000  # rows in a payoff matrix's file
WILDCARD_WRITES = 1_000_000_000  # entries that a .POMDP file's lines write into T, O or R, wildcards expanded

# Worlds
STATES = 10_000
STATES_WITH_UNLISTED_DATA = 500  # states, when the sense data cannot all be listed
ACTIONS = 1_000
SENSES = 1_000
ARRAY_ENTRIES = (
    250_000_000  # entries in one array, such as data x states, data x basis terms or population x weights
)
MAGNITUDE = 1e150  # the size of a payoff or a reading, so that sums and squares stay finite
BETA_BINOMIAL_TRIALS = 100_000  # n of a betabinom

# Evolution
POPULATION = 10_000_000
GENERATIONS = 10_000_000
TOURNAMENT = 1_000  # entrants in a tournament
BASIS_FUNCTIONS = 5_000_000  # functions in a basis
POLYNOMIAL_DEGREE = 20  # the degree of a polynomial basis
BASIS_ORDER = 1_000  # N in fourier:N, radial:N, factors:N and synergy:N
CMA_WEIGHTS = 2_000  # weights under cma
SWEEP_RUNS = 10_000_000  # runs in a sweep
WORKERS = 1_024  # local workers

# Landscapes
CELLS = 5_000_000  # cells enumerated
CLIMBS = 10_000  # hill climbs
RAYS = 100_000
BREAKOUT_WEIGHTS = 2_000  # weights, with new genes

# Contests
CONTEST_PAYOFFS = 1_000_000  # states x actions x actions
EXACT_SUM_BITS = 65_536  # bits in the common denominator of a row of probabilities
EXACT_CHANCES = 20  # data x (actions - 1), to solve exactly
EQUILIBRIUM_CANDIDATES = 20_000  # sets of actions that may hold an equilibrium
PAIRINGS = 1_000_000  # sampled pairings for each brain in a generation
PATH_CHANCES = 1_000  # data x actions, on a replicator path
REPLICATOR_TIME = 100_000  # time x the stakes, on that path
PURE_POLICIES = 256  # pure policies in a table of fixation probabilities

# Real lives
ENCOUNTERS = 10**12  # encounters in a life
SCHEDULED_WORLDS = 100_000  # different worlds in a schedule
PRIOR_CONSTRAINTS = 5_000_000  # data x actions x states x states, to read out a prior
PRICED_SENSES = 8
PERCEPT_BOUNDARIES = 1_000  # boundaries between percepts; a quarter as many percepts
PERCEPT_MAPS = 100_000  # sets of actions searched for the best percepts

# Lifetimes
HORIZON = 1_000_000
HORIZON_STEPS = 5_000_000_000  # horizon x outcomes
OUTCOMES = 50_000_000  # outcomes of all states and actions; entries of a .POMDP file's T or O
STEP_OUTCOMES = 5_000_000  # outcomes from the steps of an [environment]
HIDDEN_STATES = 2_000
HIDDEN_HORIZON = 1_000  # horizon, with a hidden state
HIDDEN_BOUNDS = 10_000_000  # horizon x hidden states x actions
BANDIT_RECORDS = 200_000_000  # A bandit's records of wins and losses (two arms for 261 pulls); 25 times that for records x arms
SITUATIONS = 200_000  # pairs of a state and a memory that a brain can meet (two arms for 45 pulls)
MEMORY_LENGTH = 1_000  # N in window:N, history:N and counts:N
LIFETIME_POLICIES = 200_000  # policies listed for a landscape
LIFETIME_CYCLES = 2_000_000_000  # cycles in one comparison
OPTIMIST_COUNTS = 1_000_000  # observations x actions x observations, for the optimist
REPLICATES = 100_000  # lives in a comparison; replicates of a Hopfield run

# Universal intelligence
CYCLES = 10_000_000  # cycles in a life
PROGRAMS = 1_000_000
AGENTS = 32  # agents compared at once
CYCLES_IN_ALL = 10**12  # cycles in one study

# Hopfield brains
NODES = 5_000  # nodes, hidden ones included, since learning joins every pair
CLAUSES = 1_000_000
TOTAL_WEIGHT = 10**15  # the soft clauses' total weight, so that sums of whole weights are exact
STEPS_A_NODE = 10_000  # steps for each node in a reset
LESSONS = 500_000_000  # resets x steps x nodes, since counts reach twice this and are held in 32 bits
DRIVES = 10_000
FREE_NODES = 200  # A controller's actions and hidden nodes; needs
YOUTH = 10_000_000  # encounters in a controller's youth
STEP_VALUES = 2_000_000  # steps x needs, or steps x sentences and senses

# Weakness and the stack
VOCABULARY = 10_000  # programs, so that a count has at most 3,011 digits
TASK_STATES = 100_000  # states
TASK_STATEMENTS = 100_000  # inputs; correct outputs
TASK_PARTS = 2_000  # parts that may splinter
LAYERS = 100
LISTED_STATEMENTS = 200_000  # statements or policies listed
COUNTING_STEPS = 200_000_000  # steps to count one weakness
SEARCH_STEPS = 10**15  # A search's budget
CHECKED_LANGUAGE = 1_024  # statements, for the propositions
CHECKED_STATES = 64  # states, for the propositions
CHECKED_CASES = 1_000_000  # cases of one claim
TRIALS = 100_000
RULE_DEPTH = 8  # readings in a rule's condition
RULE_CONDITIONS = 100_000  # different conditions

# Abstraction factors
FACTOR_SENSES = 300  # senses, with any synergistic variables
FACTOR_PAIR_ROWS = 2_000_000_000  # pairs of senses x rows
FACTOR_SETS = 30_000  # sets of senses searched
FACTORS = 2_000
BINS = 1_000  # ranges for a measurement
TOLERANT_CELLS = 4_194_304  # one sense's symbols x another's, under noise
SYNERGY_SETS = 255  # sets of senses with a synergistic variable to find
SYNERGY_CELLS = 512  # combinations of symbols in one such set
SYNERGY_FREEDOM = 16  # degrees of freedom in one such set
SYNERGY_CANDIDATES = 300_000  # corners tried, in all those sets
POOLED_ROWS = 1_000_000  # rows, once stochastic variables have divided them
ATOM_SENSES = 4  # senses, for atoms
BROJA_UNKNOWNS = 600  # states x the two senses' symbols, for BROJA


def require_within(what: str, amount: int, limit: int, advice: str = "") -> None:
    if amount > limit:
        raise InputError(f"{what}: {amount:,} is past the limit of {limit:,}" + (advice and f"; {advice}"))

"""The reference machine of Legg and Veness: writing programs, screening them and living in them.

A program is its characters, as bytes. A machine is a work tape and a `state`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.foundations.compilation import compiled
from evobrain.foundations.draws import below, random_bits, stream_key
from evobrain.sequential.agents import act, uncounted

SYMBOLS, MID, REWARD_STEP = 5, 2, 50.0
TAPE, REMEMBERED, STEPS = 100_000, 24, 1_000
LEFT, RIGHT, PLUS, MINUS, CHANCE, OPEN, CLOSE, READ, WRITE, END = CHARACTERS = tuple(b"<>+-%[],.#")
LONGEST = 4_096  # characters; the chance of a longer program is below 1e-30
TRIALS, TRIAL_CYCLES, SETTLING = 5, 200, 4
LAGS = 4  # a program's pattern is the lag of the action that fixes its reward, or LAGS if none does

HEAD, REWARD, OBSERVATION, DRAWS, TIME, KEY, PAST = range(7)  # in a state
RING = 32  # past actions, from PAST on
STATE = PAST + RING


@uncounted
def reset(tape: NDArray, state: NDArray, key: np.uint64) -> None:
    for cell in range(TAPE):
        tape[cell] = MID
    state[:] = MID
    state[HEAD], state[DRAWS], state[TIME], state[KEY] = 0, 0, 0, key


@uncounted
def link(code: NDArray, jumps: NDArray) -> None:
    """Point each bracket at its partner. Until it closes, a loop points at the one around it."""
    innermost = -1
    for place in range(len(code)):
        if code[place] == OPEN:
            jumps[place], innermost = innermost, place
        elif code[place] == CLOSE:
            opening, innermost = innermost, jumps[innermost]
            jumps[opening], jumps[place] = place, opening


@uncounted
def cycle(code: NDArray, jumps: NDArray, tape: NDArray, state: NDArray, action: int) -> int:
    """Run one cycle, and return its steps. STEPS is a time-out."""
    now = state[TIME] = state[TIME] + 1
    state[PAST + now % RING] = action
    head, place, read, written, steps = state[HEAD], 0, 0, 0, 0
    cell: Any = np.int64(tape[head])
    while steps < STEPS:
        character = code[np.uint64(place)]
        steps += 1
        if character == READ:
            cell = state[PAST + (now - read) % RING] if read < REMEMBERED else MID
            read += 1
        elif character == WRITE:
            state[REWARD + written] = cell
            written += 1
            if written == 2:
                break
        elif character in (LEFT, RIGHT):
            tape[np.uint64(head)] = cell
            head += 1 if character == RIGHT else -1
            head = TAPE - 1 if head < 0 else 0 if head == TAPE else head
            cell = np.int64(tape[np.uint64(head)])
        elif character == PLUS:
            cell = 0 if cell == SYMBOLS - 1 else cell + 1
        elif character == MINUS:
            cell = SYMBOLS - 1 if cell == 0 else cell - 1
        elif character == CHANCE:
            cell = np.int64(below(random_bits(np.uint64(state[KEY]), state[DRAWS]), SYMBOLS))
            state[DRAWS] += 1
        elif character == END:
            break
        elif (cell == MID) == (character == OPEN):
            place = jumps[place]
        place += 1
    tape[head], state[HEAD] = cell, head
    return steps


@uncounted
def write(key: np.uint64, code: NDArray) -> int:
    """Draw a program, less the pairs that cancel, and return its length: 0 if it is too long."""
    length = depth = 0
    for draw in range(LONGEST):
        character = CHARACTERS[below(random_bits(key, draw), len(CHARACTERS))]
        if character in (CLOSE, END):
            if not depth:
                code[length] = END
                return length + 1
            character, depth = CLOSE, depth - 1
        depth += character == OPEN
        pair = (code[length - 1] if length else END, character)
        if pair in ((PLUS, MINUS), (MINUS, PLUS), (LEFT, RIGHT), (RIGHT, LEFT), (OPEN, CLOSE)):
            length -= 1
        else:
            code[length] = character
            length += 1
    return 0


@compiled
def screen(code: NDArray, jumps: NDArray, tape: NDArray, state: NDArray, key: np.uint64) -> int:
    """A program's pattern under random actions, or -1 if it is rejected."""
    if READ not in code or WRITE not in code:
        return -1
    link(code, jumps)
    actions, rewards = np.empty((2, TRIALS, TRIAL_CYCLES), np.uint8)
    varied = False
    for trial in range(TRIALS):
        reset(tape, state, random_bits(key, -2 - 2 * trial))  # the program itself took counters from 0 up
        chooser = random_bits(key, -3 - 2 * trial)
        for time in range(TRIAL_CYCLES):
            action = actions[trial, time] = np.int64(below(random_bits(chooser, time), SYMBOLS))
            if cycle(code, jumps, tape, state, action) == STEPS:
                return -1
            rewards[trial, time] = state[REWARD]
            varied |= time >= SETTLING and rewards[trial, time] != rewards[0, time]
    if not varied:
        return -1
    for lag in range(LAGS):
        follows, fixed = np.full(SYMBOLS, -1), True
        for time in range(SETTLING, TRIAL_CYCLES):
            action = actions[0, time - lag]
            fixed &= follows[action] in (-1, np.int64(rewards[0, time]))
            follows[action] = rewards[0, time]
        if fixed:
            return lag
    return LAGS


@compiled
def search(start: int, stop: int, stream: int, keys: NDArray, found: NDArray) -> None:
    """For each place in a sample, the key and the (length, pattern, tries) of the first program to pass."""
    code, jumps = np.empty(LONGEST, np.uint8), np.empty(LONGEST, np.int64)
    tape, state = np.empty(TAPE, np.uint8), np.empty(STATE, np.int64)
    for number in range(start, stop):
        pattern, tries = -1, 0
        while pattern < 0:
            key = random_bits(stream_key(stream, number), tries)
            length, tries = write(key, code), tries + 1
            pattern = screen(code[:length], jumps, tape, state, key)
        keys[number], found[number] = key, (length, pattern, tries)


@compiled
def write_all(keys: NDArray, starts: NDArray) -> NDArray:
    code = np.empty(starts[-1] + LONGEST, np.uint8)
    for number in range(len(keys)):
        write(keys[number], code[starts[number] :])
    return code[: starts[-1]]


@compiled
def live(
    start: int,
    stop: int,
    codes: NDArray,
    starts: NDArray,
    chosen: NDArray,
    rules: NDArray,
    newborn: NDArray,
    ends: NDArray,
    stream: int,
    totals: NDArray,
) -> None:
    """Fill totals[chosen program, rule, end] with a pair of lives' reward by each of the cycles `ends`.

    The second life has its rewards negated and the same random numbers. A time-out leaves NaN.
    """
    jumps, tape, state = np.empty(LONGEST, np.int64), np.empty(TAPE, np.uint8), np.empty(STATE, np.int64)
    memory = newborn.copy()
    for job in range(start, stop):
        place, agent = divmod(job, len(rules))
        number, rule, sums = chosen[place], rules[agent], totals[place, agent]
        code, key = codes[starts[number] : starts[number + 1]], stream_key(stream, number)
        link(code, jumps)
        sums[:] = 0
        for sign in (1, -1):
            reset(tape, state, random_bits(key, -2))
            memory[:] = 0
            if not _one_life(code, jumps, tape, state, rule, memory, key, sign * REWARD_STEP, ends, sums):
                sums[:] = np.nan
                break


@uncounted
def _one_life(
    code: NDArray,
    jumps: NDArray,
    tape: NDArray,
    state: NDArray,
    rule: NDArray,
    memory: NDArray,
    key: np.uint64,
    unit: float,
    ends: NDArray,
    sums: NDArray,
) -> bool:
    reward = total = 0.0
    for stage in range(len(ends)):
        for time in range(ends[stage - 1] if stage else 0, ends[stage]):
            action = act(rule, memory, state[OBSERVATION], reward, key, time)
            if cycle(code, jumps, tape, state, action) == STEPS:
                return False
            reward = unit * (state[REWARD] - MID)
            total += reward
        sums[stage] += total
    return True

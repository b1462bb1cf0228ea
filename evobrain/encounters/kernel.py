"""The compiled fitness kernel: sum_d value[d, argmax_a F_a(d)] for a whole population (2.4).

It has the speed of float32 and the answers of float64. F is computed in float32 for a tile of ROWS
data by LANES brains that stays in vector registers. Wherever the two best actions are closer than
float32's rounding error can vouch for, that one choice is made again in float64. Values are summed
in float64 in the order of the data, so neither threads nor tile sizes change a bit of the result.

The tile operations live here too: numba does not refresh a cached kernel when another file changes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from evobrain.foundations.compilation import compiled

# Those of the processor compiled for, which need not be this one. They are part of the cache's key.
_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]
ROWS, LANES = 6, 32 if "+avx512f" in _FEATURES else 16  # what fits in the registers

GROUP = 8  # actions whose values fit in one register
ROUNDING = 2.0**-24
NEGLIGIBLE = 2.0**-60  # flushed to zero, as subnormal arithmetic is slow


# ---- Vectors that numba keeps in registers --------------------------------------------------------

_ROW = ir.VectorType(ir.FloatType(), LANES)
_TAGS = ir.VectorType(ir.IntType(32), LANES)
_SUMS = ir.VectorType(ir.DoubleType(), LANES)


class _Registers(types.Type):
    def __init__(self, name: str, layout: ir.Type) -> None:
        super().__init__(name)
        self.layout = layout


@register_model(_Registers)
class _RegistersModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Registers) -> None:
        super().__init__(manager, kind, kind.layout)


TILE = _Registers("Tile", ir.ArrayType(_ROW, ROWS))
SUMS = _Registers("Sums", _SUMS)


def _operation(result: types.Type) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(builder, *arguments)` into a function for kernels.

    A tile is passed as a list of its rows, and an array as a pointer to its first element.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            def unwrap(kind: types.Type, value: Any) -> Any:
                if isinstance(kind, types.Array):
                    return context.make_array(kind)(context, builder, value).data
                return cgutils.unpack_tuple(builder, value, ROWS) if kind == TILE else value

            made = emit(builder, *map(unwrap, signature.args[0], cgutils.unpack_tuple(builder, packed[0])))
            return cgutils.pack_array(builder, made) if result == TILE else made or context.get_dummy_value()

        def declare(typing: Any, *kinds: types.Type) -> Any:
            return result(types.StarArgTuple(kinds)), generate

        return intrinsic(declare)

    return define


def _spread(builder: Any, scalar: Any) -> Any:
    indices = ir.VectorType(ir.IntType(32), LANES)(None)
    first = builder.insert_element(ir.VectorType(scalar.type, LANES)(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, indices)


def _vector_at(builder: Any, array: Any, start: Any, kind: ir.Type = _ROW) -> Any:
    return builder.bitcast(builder.gep(array, [start]), kind.as_pointer())


@_operation(TILE)
def _filled(builder: Any, scalar: Any) -> Any:
    return [_spread(builder, scalar)] * ROWS


@_operation(TILE)
def _add_outer(builder: Any, tile: Any, by_row: Any, i: Any, by_lane: Any, j: Any) -> Any:
    """tile + outer(by_row[i : i + ROWS], by_lane[j : j + LANES])"""
    lanes = builder.load(_vector_at(builder, by_lane, j), align=4)
    first = builder.gep(by_row, [i])
    factors = [_spread(builder, builder.load(builder.gep(first, [i.type(r)]))) for r in range(ROWS)]
    fused = ["contract"]
    return [
        builder.fadd(row, builder.fmul(x, lanes, flags=fused), flags=fused)
        for row, x in zip(tile, factors, strict=True)
    ]


@_operation(TILE)
def _if_greater(builder: Any, *tiles: Any) -> Any:
    """where(a > b, x, y)"""
    return [builder.select(builder.fcmp_ordered(">", a, b), x, y) for a, b, x, y in zip(*tiles, strict=True)]


@_operation(TILE)
def _tagged(builder: Any, tile: Any, tag: Any, mask: Any) -> Any:
    """Overwrite the lowest bits of each number, those of `mask`, with `tag`."""
    keep, tags = _spread(builder, builder.not_(mask)), _spread(builder, tag)
    return [
        builder.bitcast(builder.or_(builder.and_(builder.bitcast(row, _TAGS), keep), tags), _ROW)
        for row in tile
    ]


@_operation(TILE)
def _minus(builder: Any, left: Any, right: Any) -> Any:
    return list(map(builder.fsub, left, right))


@_operation(types.boolean)
def _any_negative(builder: Any, tile: Any) -> Any:
    lowest = tile[0]
    for row in tile[1:]:
        lowest = builder.select(builder.fcmp_ordered("<", row, lowest), row, lowest)
    bits = builder.bitcast(builder.fcmp_ordered("<", lowest, _ROW(None)), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@_operation(types.none)
def _store_bits(builder: Any, array: Any, tile: Any, mask: Any) -> None:
    for r, row in enumerate(tile):
        bits = builder.and_(builder.bitcast(row, _TAGS), _spread(builder, mask))
        builder.store(bits, _vector_at(builder, array, ir.IntType(64)(r * LANES), _TAGS), align=4)


@_operation(SUMS)
def _sums_of(builder: Any, scalar: Any) -> Any:
    return _spread(builder, scalar)


@_operation(SUMS)
def _add_chosen(builder: Any, sums: Any, values: Any, i: Any, chosen: Any, j: Any, group: Any) -> Any:
    """Add values[i + action % GROUP] for each lane's action, chosen[j + lane], that is in this group."""
    actions = builder.load(_vector_at(builder, chosen, j, _TAGS), align=4)
    table = builder.load(_vector_at(builder, values, i, ir.VectorType(ir.DoubleType(), GROUP)), align=8)
    places = builder.zext(
        builder.and_(actions, _spread(builder, group.type(GROUP - 1))), ir.VectorType(ir.IntType(64), LANES)
    )
    picked = _SUMS(None)
    for lane in map(ir.IntType(32), range(LANES)):  # LLVM turns this into one permutation a register
        value = builder.extract_element(table, builder.extract_element(places, lane))
        picked = builder.insert_element(picked, value, lane)
    inside = builder.icmp_signed(
        "==", builder.udiv(actions, _spread(builder, group.type(GROUP))), _spread(builder, group)
    )
    return builder.select(inside, builder.fadd(sums, picked), sums)


@_operation(types.none)
def _store_sums(builder: Any, array: Any, sums: Any) -> None:
    builder.store(sums, builder.bitcast(array, _SUMS.as_pointer()), align=8)


# ---- The kernels ----------------------------------------------------------------------------------


@compiled
def choice(weights: NDArray, brain: int, columns: NDArray, terms: NDArray, datum: int) -> int:
    """The definition of a brain's choice: argmax in float64, with ties to the first action."""
    chosen, highest = 0, -np.inf
    for action in range(weights.shape[1]):
        score = 0.0
        for slot in range(terms.shape[1]):
            score += weights[brain, action, columns[datum, slot]] * terms[datum, slot]
        if score > highest:
            chosen, highest = action, score
    return chosen


@compiled
def choices(
    start: int, stop: int, weights: NDArray, brains: NDArray, columns: NDArray, terms: NDArray, out: NDArray
) -> None:
    """out[d] is the action that brain number brains[d] takes on datum d."""
    for datum in range(start, stop):
        out[datum] = choice(weights, brains[datum], columns, terms, datum)


@compiled
def tile_terms(
    columns: NDArray, terms: NDArray, place: NDArray, starts: NDArray, used: NDArray, tiled: NDArray
) -> None:
    """List the functions that each ROWS data use, and their values there, as far as `used` has room.

    Each datum is scaled to a sum of magnitudes of 1, which changes no choice and bounds the error.
    `place` is scratch: where each function was last listed, at first -1.
    """
    count = 0
    for tile in range(len(starts) - 1):
        for row in range(ROWS):
            datum = min(tile * ROWS + row, len(terms) - 1)
            size = 0.0
            for slot in range(terms.shape[1]):
                size += abs(terms[datum, slot])
            for slot in range(terms.shape[1]):
                term, column = terms[datum, slot], columns[datum, slot]
                if abs(term) <= NEGLIGIBLE * size:
                    continue
                if place[column] < starts[tile]:
                    place[column] = count
                    count += 1
                if place[column] < len(used):
                    used[place[column]] = column
                    tiled[place[column] * ROWS + row] += term / size
        starts[tile + 1] = count


@compiled
def _pack_leads(weights: NDArray, first: int, lanes: NDArray, scale: NDArray, leads: NDArray) -> None:
    """Lay LANES brains side by side, as each action's lead over action 0, scaled to at most 1."""
    count, actions, functions = weights.shape
    genomes = weights.reshape(count, actions * functions)
    for lane in range(LANES):
        genome = genomes[min(first + lane, count - 1)]
        for gene in range(len(genome)):
            lanes[gene, lane] = genome[gene]
    scale[:] = 1e-300
    for action in range(1, actions):
        for function in range(functions):
            mine, base = lanes[action * functions + function], lanes[function]
            for lane in range(len(scale)):
                # The second part covers the rounding of choice itself, on large, nearly equal weights.
                size = abs(mine[lane] - np.float64(base[lane])) + ROUNDING * abs(base[lane])
                scale[lane] = max(scale[lane], size)
    for lane in range(len(scale)):
        scale[lane] = 1 / scale[lane]
    for action in range(1, actions):
        for function in range(functions):
            mine, base = lanes[action * functions + function], lanes[function]
            lead = leads[((action - 1) * functions + function) * LANES :]
            for lane in range(len(scale)):
                lead[lane] = (mine[lane] - np.float64(base[lane])) * scale[lane]


@compiled
def tiled_totals(
    start: int,
    stop: int,
    weights: NDArray,
    out: NDArray,
    offset: float,
    values: NDArray,
    columns: NDArray,
    terms: NDArray,
    starts: NDArray,
    used: NDArray,
    tiled: NDArray,
) -> None:
    """Fill `out` for the blocks of LANES brains from `start` to `stop`.

    `values` is (data, actions) flattened, followed by zeros to the end of the last tile and GROUP more.
    """
    count, actions, functions = weights.shape
    area, stride, groups = ROWS * LANES, functions * LANES, -(-actions // GROUP)
    scratch = np.empty(2 * area + (actions - 1) * stride + 16, np.int32)
    skip = -np.intp(scratch.ctypes.data) % 64 // 4  # a vector load across cache lines costs double
    chosen, slack, leads = scratch[skip:], scratch[skip + area :], scratch[skip + 2 * area :].view(np.float32)
    lanes, sums = np.empty((actions * functions, LANES), weights.dtype), np.empty(LANES)
    mask = 1  # each score carries its action's number in these bits, so that the best one names the choice
    while mask < actions - 1:
        mask = 2 * mask + 1
    # Each of two scores is off by at most one rounding a term, a few from packing, and its tag.
    doubt = _filled(np.float32(2 * (terms.shape[1] + 6 + 2 * mask) * ROUNDING))
    zero = _filled(np.float32(0))

    for block in range(start, stop):
        first = block * LANES
        _pack_leads(weights, first, lanes, sums, leads)
        total = _sums_of(0.0)
        for tile in range(len(starts) - 1):
            best, second = zero, _filled(np.float32(-2))
            for action in range(1, actions):
                score = zero
                for j in range(np.uintp(starts[tile]), np.uintp(starts[tile + 1])):
                    score = _add_outer(
                        score, tiled, np.intp(j) * ROWS, leads, (action - 1) * stride + used[j] * LANES
                    )
                score = _tagged(score, np.int32(action), np.int32(mask))
                beaten = _if_greater(best, score, score, best)
                second = _if_greater(beaten, second, beaten, second)
                best = _if_greater(score, best, score, best)
            _store_bits(chosen, best, np.int32(mask))
            rows = min(ROWS, len(terms) - tile * ROWS)
            margin = _minus(_minus(best, second), doubt)
            if _any_negative(margin):
                _store_bits(slack, margin, np.int32(-1))
                for i in range(rows * LANES):
                    if slack[i] < 0:
                        chosen[i] = choice(
                            weights,
                            min(first + i % LANES, count - 1),
                            columns,
                            terms,
                            tile * ROWS + i // LANES,
                        )
            for group in range(groups):
                for row in range(ROWS):
                    place = (tile * ROWS + row) * actions + group * GROUP
                    total = _add_chosen(total, values, place, chosen, row * LANES, np.int32(group))
        _store_sums(sums, total)
        for lane in range(min(LANES, count - first)):
            out[first + lane] = offset + sums[lane]


@compiled(fastmath={"reassoc"})
def table_totals(
    start: int, stop: int, weights: NDArray, out: NDArray, offset: float, values: NDArray
) -> None:
    """The same total when F is the weights themselves. `values` is (actions, data) here."""
    actions, data = values.shape
    best, earned = np.empty(data, weights.dtype), np.empty(data)
    for brain in range(start, stop):
        for datum in range(data):
            best[datum], earned[datum] = weights[brain, 0, datum], values[0, datum]
        for action in range(1, actions):
            for datum in range(data):
                score, highest = weights[brain, action, datum], best[datum]
                value, kept = values[action, datum], earned[datum]
                earned[datum] = value if score > highest else kept
                best[datum] = max(score, highest)
        total = 0.0
        for datum in range(data):
            total += earned[datum]
        out[brain] = total
    for brain in range(start, stop):  # apart, so that reassociation cannot mix the offset into the sum
        out[brain] += offset


@compiled
def scores(weights: NDArray, columns: NDArray, values: NDArray, out: NDArray) -> None:
    """Four actions at a time, so that their sums overlap. Each is summed in the order of `choices`."""
    last = out.shape[1] - 1
    for datum in range(len(out)):
        for a in range(0, last + 1, 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            first = second = third = fourth = 0.0
            for slot in range(values.shape[1]):
                function, value = np.uintp(columns[datum, slot]), values[datum, slot]
                first += weights[function, a] * value
                second += weights[function, b] * value
                third += weights[function, c] * value
                fourth += weights[function, d] * value
            out[datum, a], out[datum, b], out[datum, c], out[datum, d] = first, second, third, fourth

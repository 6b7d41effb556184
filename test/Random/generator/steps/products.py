"""Steps that multiply matrices, alone and in loops that a ring can feed."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from generator.arguments import is_argument
from generator.arithmetic import add, apply
from generator.casts import conform
from generator.copies import (
    choose_indices,
    count_tiles,
    list_rows,
    listable_dims,
    load,
    new_tiling,
)
from generator.elements import (
    BF16,
    E4M3,
    E5M2,
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    INDEX,
    UNBOUNDED,
    Float,
    Integer,
)
from generator.indices import index_between
from generator.loops import branch, for_loop
from generator.operands import condition, obtain, partner
from generator.shapes import elements_per_thread, features_of
from generator.steps.rearranging import permute

_WARP_ROWS = (16, 32, 48, 64, 80, 96, 112)
_WARPGROUP_ROWS = (64, 64, 128, 192)
_MAX_TRIPS = 6
_MAX_OPERAND_BYTES = 16384
#: Once loads could take this much shared memory, products stay small.
_CROWDED_BYTES = 24_000


@dataclass(frozen=True)
class _Kind:
    lhs: Integer | Float
    rhs: Integer | Float
    accumulators: tuple[Integer | Float, ...]
    #: What K must be a multiple of for the tensor cores, if they take these types.
    depth: int | None = None
    tf32: bool = False

    @property
    def name(self):
        elements = dict.fromkeys([self.lhs.name, self.rhs.name])
        return "mma of " + ("tf32" if self.tf32 else " and ".join(elements))

    @property
    def bounds(self):
        """Those of the operands. Sums of their products are exact in f32."""
        if not self.lhs.is_float:
            return UNBOUNDED, UNBOUNDED
        # The low bits that tf32 drops count only in numbers above 2048.
        return (4095, 2) if self.tf32 else (4, 4)


_KINDS = {
    _Kind(F16, F16, (F32,) * 8 + (F16, F16, F64), 16): 5,
    _Kind(BF16, BF16, (F32, F32, F32, F32, BF16), 16): 3,
    _Kind(F32, F32, (F32,), 8, tf32=True): 2,
    _Kind(E4M3, E4M3, (F32, F32, F32, F16, BF16), 32): 2,
    _Kind(E5M2, E5M2, (F32, F32, F16), 32): 1,
    _Kind(E4M3, E5M2, (F32,), 32): 1,
    _Kind(E5M2, E4M3, (F32,), 32): 1,
    _Kind(I8, I8, (I32,) * 8 + (I16, I64), 32): 2,
    _Kind(F32, F32, (F32, F32, F64)): 1,
    _Kind(F64, F64, (F64,)): 0,
    _Kind(I16, I16, (I16, I32)): 0,
    _Kind(I32, I32, (I32, I64)): 0,
    _Kind(I64, I64, (I64,)): 0,
}


def _has_instruction(kind, accumulator):
    return kind.depth and accumulator in (F32, F16, BF16, I32)


def _is_cheap_on_tensor_cores(b, kind, m, n, k):
    fragments = (m // 16) * (n // 8)
    per_warp = fragments // math.gcd(fragments, b.warps)
    largest = _MAX_OPERAND_BYTES // (8 if b.loaded_bytes > _CROWDED_BYTES else 1)
    budget = max(b.thread_budget, 2)
    return (
        per_warp <= budget
        and per_warp * k // kind.depth <= 4 * budget
        and max(elements_per_thread(s, b.warps) for s in [(m, k), (k, n)]) <= 8 * budget
        and max(m, n) * k * kind.lhs.bytes <= largest
        and m * n <= 8192
    )


def _choose_extents(b, kind, accumulator):
    """Returns M, N and K."""
    if _has_instruction(kind, accumulator) and b.dice.chance(0.9):
        for_warpgroups = b.warps % 4 == 0 and b.dice.chance(0.75)
        for _ in range(60):
            m = b.dice.choose(_WARPGROUP_ROWS if for_warpgroups else _WARP_ROWS)
            n = b.dice.choose([8, 16, 16, 24, 32, 32, 40, 48, 64, 80, 96, 112, 192])
            k = kind.depth * b.dice.choose([1, 1, 2, 2, 3, 4, 5, 8])
            if _is_cheap_on_tensor_cores(b, kind, m, n, k):
                return m, n, k
        return 16, 8, kind.depth
    while True:
        m, n, k = (b.dice.choose([1, 2, 3, 4, 5, 7, 8, 12, 16, 24, 32]) for _ in "mnk")
        widest = max(elements_per_thread(s, b.warps) for s in [(m, n), (m, k), (k, n)])
        if widest * k <= 6 * b.thread_budget:
            return m, n, k


def _drop_low_bits(numbers):
    return F32.from_bits(F32.to_bits(numbers) & ~0x1FFF)


def _mma(b, kind, lhs, rhs, accumulator, features=()):
    (m, k), n = lhs.shape, rhs.shape[1]
    element = accumulator.element
    bound = accumulator.bound + k * lhs.bound * rhs.bound
    is_fast = kind.lhs in (E4M3, E5M2) and b.dice.chance(0.4)

    def function(x, y, sums):
        if kind.tf32:
            x, y = _drop_low_bits(x), _drop_low_bits(y)
        x, y = x.astype(np.int64), y.astype(np.int64)
        if element.is_float:
            largest = np.max(np.abs(x) @ np.abs(y) + np.abs(sums))
            assert largest <= F32.exact_limit, f"the sums of {result} must be exact"
        return x @ y + sums

    on_tensor_cores = _has_instruction(kind, element) and not (
        m % 16 or n % 8 or k % kind.depth
    )
    features = [kind.name, *features, *features_of((m, n, k))]
    features.append("mma for tensor cores" if on_tensor_cores else "mma for threads")
    features += ["mma for warpgroups"] * bool(on_tensor_cores and m % 64 == 0)
    features += ["mma with fast"] * is_fast + ["mma into 16 bits"] * (
        element.bits == 16
    )
    result = b.tile(element, (m, n), bound)
    text = (
        f"tile.mma {lhs}, {rhs}, {accumulator}{' tf32' * kind.tf32}{' fast' * is_fast}"
    )
    text += f" : {lhs.type}, {rhs.type} -> {result.type}"
    return b.compute(text, [lhs, rhs, accumulator], result, function, features)


class _Operand:
    """One side of a product: an array that is read in tiles along K."""

    def __init__(self, b, kind, side, shape, steps):
        self._b, self._kind, self._shape = b, kind, shape
        self._element, self._bound = (kind.lhs, kind.rhs)[side], kind.bounds[side]
        self.is_permuted = b.dice.chance(0.3)
        self.is_computed = b.dice.chance(0.15)
        stored = self._element
        if self.is_computed and stored.bytes > 1:
            stored = b.dice.choose([stored, I8])
        depth_dim = side if self.is_permuted else 1 - side
        self.tiling = new_tiling(
            b,
            stored,
            shape[::-1] if self.is_permuted else shape,
            bound=min(self._bound, stored.exact_limit),
            counts={depth_dim: steps},
        )
        self.depth_dim = self.tiling.dim_of(depth_dim)

    def read(self, step):
        b, tiling = self._b, self.tiling
        fixed = {self.depth_dim: step}
        others = [dim for dim in listable_dims(b, tiling) if dim != self.depth_dim]
        if others and b.dice.chance(0.1):
            fixed[others[0]] = list_rows(b, tiling, others[0], distinct=False)
        indices = choose_indices(b, tiling, fixed)
        x = load(b, tiling, indices, feeds_product=not self.is_computed)
        if self.is_permuted:
            x = permute(b, x, [1, 0])
        if self.is_computed:
            x = add(b, x, partner(b, x, 3))
        return conform(b, x, self._element, self._bound)

    @property
    def features(self):
        features = ["mma of a permuted operand"] * self.is_permuted
        return features + ["mma of a computed operand"] * self.is_computed


def _initial_sums(b, element, shape):
    if b.dice.chance(0.6):
        return b.constant(element, 0, shape)
    return obtain(b, element, shape, 1000 if element.is_float else UNBOUNDED)


def _chained_lhs(b, kind, m, k, step, steps):
    """Returns another product's result, as attention feeds its scores to one."""
    depth = kind.depth or b.dice.choose([2, 3, 4])
    lhs = _Operand(b, kind, 0, (m, depth), steps).read(step)
    rhs = _Operand(b, kind, 1, (depth, k), steps).read(step)
    zeros = b.constant(kind.accumulators[0], 0, (m, k))
    return conform(b, _mma(b, kind, lhs, rhs, zeros), kind.lhs, kind.bounds[0])


def _can_chain(b, kind, m, k):
    if kind.depth and m % 16 == 0 and k % 8 == 0:
        return _is_cheap_on_tensor_cores(b, kind, m, k, kind.depth)
    return elements_per_thread((m, k), b.warps) * (kind.depth or 4) <= 64


def _plan(b, kind, steps):
    """Returns the first sums, the right operand, and a function that adds a product."""
    element = b.dice.choose(kind.accumulators)
    m, n, k = _choose_extents(b, kind, element)
    rhs = _Operand(b, kind, 1, (k, n), steps)
    source = b.dice.weigh(
        {"read": 6, "held": 1, "chained": 2 * _can_chain(b, kind, m, k)}
    )
    features = rhs.features
    if source == "read":
        lhs = _Operand(b, kind, 0, (m, k), steps)
        features += lhs.features
        read_lhs = lhs.read
    elif source == "held":
        held = obtain(b, kind.lhs, (m, k), kind.bounds[0])

        def read_lhs(_):
            return held

    else:
        features.append("mma of a product")
        read_lhs = partial(_chained_lhs, b, kind, m, k, steps=steps)

    def accumulate(step, sums):
        return _mma(b, kind, read_lhs(step), rhs.read(step), sums, features)

    return _initial_sums(b, element, (m, n)), rhs, k, accumulate


def _product(kind, b):
    steps = b.dice.between(1, 2)
    sums, _, _, accumulate = _plan(b, kind, steps)
    for step in range(b.dice.choose([1, 1, 1, steps])):
        sums = accumulate(b.constant(INDEX, step), sums)
    b.offer(sums)


def _product_loop(kind, b):
    trips = b.dice.between(1, _MAX_TRIPS if b.nesting.repeats < 4 else 2)
    initial, rhs, k, accumulate = _plan(b, kind, trips)
    if b.dice.chance(0.5):
        upper = count_tiles(b, rhs.tiling, rhs.depth_dim)
        view = rhs.tiling.view
        if not is_argument(b, view) or view.room[rhs.depth_dim] > trips * k:
            upper = apply(b, "arith.minui", upper, trips)
    else:
        upper = index_between(b, b.dice.choose([0, 1, trips]), trips)

    def body(step, sums):
        if b.dice.chance(0.8):
            following = accumulate(step, sums)
        else:
            taken = condition(b, ())
            (following,) = branch(
                b, taken, lambda: [accumulate(step, sums)], lambda _: [sums]
            )
        if b.dice.chance(0.15):
            b.grow(1)
        return [following]

    # Each rounding of a 16-bit accumulator can add a little.
    bound = 2 * (initial.bound + trips * k * math.prod(kind.bounds))
    limits = [b.constant(INDEX, 0), upper, b.constant(INDEX, 1)]
    b.offer(*for_loop(b, limits, trips, [initial], [bound], body))


def _two_product_loops(b):
    b.features.add("several loops of products")
    for _ in range(2):
        _product_loop(b.dice.weigh(_KINDS), b)


STEPS = {
    **{partial(_product, kind): -(-weight // 2) for kind, weight in _KINDS.items()},
    **{partial(_product_loop, kind): weight for kind, weight in _KINDS.items()},
    _two_product_loops: 1,
}
FEATURES = [
    *(kind.name for kind in _KINDS),
    *("tile.mma", "mma for tensor cores", "mma for warpgroups", "mma for threads"),
    *("mma with fast", "mma into 16 bits", "mma of a product"),
    *("mma of a permuted operand", "mma of a computed operand"),
    "several loops of products",
]

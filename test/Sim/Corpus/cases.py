"""The cases of the corpus: kernels, their arguments, and NumPy's answers."""

import dataclasses
import math

import kernels
import numpy as np
import triton
import triton.language as tl
from triton.experimental.gluon import language as gl


@dataclasses.dataclass
class Buffer:
    name: str
    dtype: str
    shape: list
    role: str
    uniform: tuple = (-1, 1)
    whole: bool = False  # only integers, whatever the type


@dataclasses.dataclass
class Descriptor:
    buffer: Buffer
    block: list
    padding: str = "zero"
    layout: object = None  # Gluon only

    @property
    def strides(self):
        return [math.prod(self.buffer.shape[d + 1 :]) for d in range(len(self.block))]


@dataclasses.dataclass
class Case:
    description: str
    kernel: object
    args: list  # run-time arguments: Buffer, Descriptor, int or float
    constants: dict
    grid: list
    reference: dict
    rtol: float
    atol: float
    sm: int = 90
    options: dict = dataclasses.field(default_factory=dict)
    expect: tuple = ()  # regular expressions that the PTX must match

    @property
    def buffers(self):
        return [
            a.buffer if isinstance(a, Descriptor) else a
            for a in self.args
            if not isinstance(a, (int, float))
        ]


def add_case(n):
    args = [
        Buffer("x", "f32", [n], "in"),
        Buffer("y", "f32", [n], "in"),
        Buffer("z", "f32", [n], "out"),
        n,
    ]
    return Case(
        "masked vector add",
        kernels.vector_add,
        args,
        {"TILE": 256},
        [triton.cdiv(n, 256)],
        {"z": "x + y"},
        1e-7,
        0,
    )


def softmax_case(rows, cols):
    args = [
        Buffer("x", "f32", [rows, cols], "in", (-4, 4)),
        Buffer("y", "f32", [rows, cols], "out"),
        cols,
    ]
    return Case(
        "row softmax: shuffles and a reduction through shared memory",
        kernels.row_softmax,
        args,
        {"TILE": 256},
        [rows],
        {"y": "np.exp(x) / np.exp(x).sum(-1, keepdims=True)"},
        1e-5,
        0,
        expect=("shfl.sync",),
    )


def copy_case(dtype, shape, block, padding="zero"):
    rank, elems = len(shape), math.prod(block)
    counts = [triton.cdiv(s, b) for s, b in zip(shape, block, strict=True)]
    ctas = math.prod(counts)
    values = {"i8": (-128, 128), "i32": (-(2**31), 2**31)}.get(dtype, (-1, 1))
    args = [
        Descriptor(Buffer("x", dtype, shape, "in", values), block, padding),
        Descriptor(Buffer("y", dtype, shape, "out"), block),
        Buffer("tiles", dtype, [ctas, elems], "out"),
    ]
    pads = [(0, c * b - s) for c, b, s in zip(counts, block, shape, strict=True)]
    split = [x for pair in zip(counts, block, strict=True) for x in pair]
    order = [*range(0, 2 * rank, 2), *range(1, 2 * rank, 2)]
    fill = "np.nan" if padding == "nan" else "0"
    tiles = f"np.pad(x, {pads}, constant_values={fill}).reshape({split}).transpose({order}).reshape({ctas}, {elems})"
    return Case(
        f"rank-{rank} TMA copy of ragged tiles, {padding} fill; `tiles` is each tile as read from shared memory",
        kernels.tile_copy,
        args,
        {"RANK": rank, "ELEMS": elems},
        [ctas],
        {"y": "x", "tiles": tiles},
        0,
        0,
        expect=(
            rf"tensor\.{rank}d\.shared",
            rf"tensor\.{rank}d\.global",
            r"ld\.shared|ldmatrix",
        ),
    )


def gemm_case(
    dtype,
    out,
    mnk,
    tile,
    a_major="k",
    b_major="k",
    warps=4,
    stages=3,
    sm=90,
    store="tma",
):
    (m, n, k), (bm, bn, bk) = mnk, tile
    values = {"i8": (-128, 128), "e5m2": (-7, 8)}.get(dtype, (-1, 1))

    def operand(name, shape, block, flip):
        step = -1 if flip else 1
        return Descriptor(
            Buffer(name, dtype, shape[::step], "in", values, dtype == "e5m2"),
            block[::step],
        )

    split = 2 if store == "reduce" else 1
    c = Buffer("c", out, [m, n], "inout" if split > 1 else "out")
    args = [
        operand("a", [m, k], [bm, bk], a_major != "k"),
        operand("b", [k, n], [bk, bn], b_major == "k"),
        c if store == "pointer" else Descriptor(c, [bm, bn]),
        k // split,
    ]
    assert store == "tma" or m % bm == n % bn == k % (split * bk) == 0
    constants = {
        "BM": bm,
        "BN": bn,
        "BK": bk,
        "A_K_MAJOR": a_major == "k",
        "B_K_MAJOR": b_major == "k",
        "ACC": tl.int32 if dtype == "i8" else tl.float32,
        "STORE": store,
    }
    product = (
        ("c + " if split > 1 else "")
        + ("a" if a_major == "k" else "a.T")
        + (" @ b.T" if b_major == "k" else " @ b")
    )
    # tf32 drops 13 bits of each input; Hopper accumulates fp8 products in fewer bits than f32.
    rtol, atol = {
        "i8": (0, 0),
        "e5m2": (0, 0),
        "f32": (2e-3, 2e-2),
        "e4m3": (4e-3 if out == "bf16" else 2e-3, 5e-2),
    }.get(dtype, ({"f16": 1e-3, "bf16": 8e-3}.get(out, 1e-5), 1e-3))
    ptx_type = {"f32": "tf32", "i8": "s8"}.get(dtype, dtype)
    expect = (
        (rf"wgmma\.mma_async\S*\.{ptx_type}",)
        if sm == 90 and bm >= 64
        else (rf"mma\.sync\S*\.{ptx_type}", "ldmatrix")
    )
    expect += ("cp.reduce.async.bulk.tensor",) * (split > 1)
    text = (
        f"{ptx_type} GEMM {m}x{n}x{k}, tile {bm}x{bn}x{bk}, A {a_major.upper()}-major, B {b_major.upper()}-major, "
        f"{warps} warps, {stages} stages"
        + f", K split {split} ways with a TMA reduce-add store" * (split > 1)
        + ", stored with st.global" * (store == "pointer")
    )
    return Case(
        text,
        kernels.gemm,
        args,
        constants,
        [triton.cdiv(m, bm), triton.cdiv(n, bn), split],
        {"c": product},
        rtol,
        atol,
        sm,
        {"num_warps": warps, "num_stages": stages},
        expect,
    )


def ring_case(mnk, tile, stages):
    (m, n, k), (bm, bn, bk) = mnk, tile

    def operand(name, shape, block, role):
        layout = gl.NVMMASharedLayout(min(128, 2 * block[1]), 16)
        return Descriptor(Buffer(name, "f16", shape, role), block, layout=layout)

    args = [
        operand("a", [m, k], [bm, bk], "in"),
        operand("b", [k, n], [bk, bn], "in"),
        operand("c", [m, n], [bm, bn], "out"),
        k,
    ]
    return Case(
        f"f16 GEMM {m}x{n}x{k} in Gluon, tile {bm}x{bn}x{bk}: a producer warp, two consumer warpgroups, "
        f"a {stages}-slot full/empty ring",
        kernels.gemm_ring,
        args,
        {"STAGES": stages},
        [m // bm, n // bn],
        {"c": "a @ b"},
        1e-3,
        1e-3,
        90,
        {"num_warps": 8, "maxnreg": 168},
        ("setmaxnreg.inc", "setmaxnreg.dec"),
    )


def attention_case(dtype, heads, seq, d, bm, bn, causal, warps, stages, sm=90):
    shape = [heads, seq, d]
    args = [
        Descriptor(Buffer("q", dtype, shape, "in", (-2, 2)), [1, bm, d]),
        Descriptor(Buffer("k", dtype, shape, "in", (-2, 2)), [1, bn, d]),
        Descriptor(Buffer("v", dtype, shape, "in"), [1, bn, d]),
        Descriptor(Buffer("o", dtype, shape, "out"), [1, bm, d]),
        seq,
        float(np.float32(math.log2(math.e) / d**0.5)),
    ]
    weights = f"np.exp(q @ k.transpose(0, 2, 1) / np.sqrt({d}))"
    weights = f"np.tril({weights})" if causal else weights
    tolerance = {"f16": 1e-3, "bf16": 8e-3}[dtype]
    expect = (
        (r"wgmma\.mma_async\S* \{[^}]*\}, \{",)
        if sm == 90
        else (r"mma\.sync", r"ldmatrix\S*\.trans")
    )
    return Case(
        f"{dtype} {'causal ' * causal}attention forward, {heads} heads, {seq} tokens, d={d}, tile {bm}x{bn}, "
        f"{warps} warps, {stages} stages",
        kernels.attention,
        args,
        {"BM": bm, "BN": bn, "D": d, "CAUSAL": causal},
        [triton.cdiv(seq, bm), heads],
        {"o": f"(lambda p: p / p.sum(-1, keepdims=True))({weights}) @ v"},
        tolerance,
        tolerance / 2,
        sm,
        {"num_warps": warps, "num_stages": stages},
        expect,
    )


def pointer_gemm_case(mnk, tile, sm):
    (m, n, k), (bm, bn, bk) = mnk, tile
    args = [
        Buffer("a", "f16", [m, k], "in"),
        Buffer("b", "f16", [k, n], "in"),
        Buffer("c", "f32", [m, n], "out"),
        m,
        n,
        k,
    ]
    return Case(
        "masked f16 GEMM through cp.async",
        kernels.pointer_gemm,
        args,
        {"BM": bm, "BN": bn, "BK": bk},
        [triton.cdiv(m, bm), triton.cdiv(n, bn)],
        {"c": "a @ b"},
        1e-5,
        1e-3,
        sm,
        expect=(r"cp\.async\.cg",),
    )


def persistent_case(mnk, tile, sm):
    (m, n, k), (bm, bn, bk) = mnk, tile
    args = [
        Descriptor(Buffer("a", "f16", [m, k], "in"), [bm, bk]),
        Descriptor(Buffer("b", "f16", [k, n], "in"), [bk, bn]),
        Descriptor(Buffer("c", "f16", [m, n], "out"), [bm, bn]),
    ]
    return Case(
        "f16 GEMM in which two blocks take all tiles",
        kernels.persistent_gemm,
        args,
        {"BM": bm, "BN": bn, "BK": bk},
        [2],
        {"c": "a @ b"},
        1e-3,
        1e-3,
        sm,
    )


def widening_case(m, n, k, bk):
    args = [
        Descriptor(Buffer("a", "i8", [m, k], "in", (-4, 4)), [m, bk]),
        Descriptor(Buffer("b", "f16", [k, n], "in"), [bk, n]),
        Descriptor(Buffer("c", "f32", [m, n], "out"), [m, n]),
    ]
    return Case(
        "A is widened in registers while earlier products are in flight",
        kernels.widening_gemm,
        args,
        {"BM": m, "BN": n},
        [1],
        {"c": "a @ b"},
        1e-5,
        1e-3,
        expect=(r"wgmma\.mma_async\S* \{[^}]*\}, \{", r"wait_group\S* [1-9]"),
    )


def transposed_case(m, n, k):
    args = [
        Descriptor(Buffer("a", "f16", [m, k], "in"), [m, k]),
        Descriptor(Buffer("b", "f16", [k, n], "in"), [k, n]),
        Descriptor(Buffer("c", "e4m3", [n, m], "out"), [n, m]),
    ]
    # e4m3 has three bits of fraction, and steps of 2^-9 near zero.
    return Case(
        "a product that leaves transposed, as e4m3",
        kernels.transposed_product,
        args,
        {},
        [1],
        {"c": "(a @ b).T"},
        2**-4,
        2**-9,
        120,
        expect=(r"stmatrix\S*\.b8",),
    )


def statistics_case(dtype, rows, cols):
    args = [
        Buffer("x", dtype, [rows, cols], "in", (-4, 4)),
        Buffer("smooth", "f32", [rows, cols], "out"),
        Buffer("scan", "f32", [rows, cols], "out"),
        Buffer("best", "i32", [rows], "out"),
        Buffer("sums", "f32", [cols], "inout"),
    ]
    smooth = "np.sin(x) + np.log(2 + np.cos(x)) / np.linalg.norm(x, axis=1, keepdims=True) + 1 / (1 + np.exp(-x))"
    reference = {
        "smooth": smooth,
        "scan": "x.cumsum(1)",
        "best": "x.argmax(1)",
        "sums": "sums + x.sum(0)",
    }
    return Case(
        "libdevice's functions, a scan, an argmax and atomics",
        kernels.row_statistics,
        args,
        {"TILE": cols},
        [rows],
        reference,
        1e-5,
        1e-4,
        expect=(r"atom\.", r"\.local"),
    )


def chained_case(lhs, rhs, sm):
    out, acc = ("i32", tl.int32) if lhs == "i8" else ("f32", tl.float32)
    args = [
        Buffer("a", lhs, [64, 64], "in", (-1, 2), whole=True),
        Buffer("b", rhs, [64, 64], "in", (-1, 2), whole=True),
        Buffer("c", rhs, [64, 64], "in", (-4, 5), whole=True),
        Buffer("d", out, [64, 64], "out"),
    ]
    # Rounds to the significant bits of fp8. The other types hold the sums.
    digits = {"e4m3": 4, "e5m2": 3}.get(lhs, 8)
    narrow = f"(lambda m, e: np.ldexp(np.rint(m * {2**digits}), e - {digits}))(*np.frexp(a @ b.T))"
    types = r"\.".join({"f32": "tf32", "i8": "s8"}.get(t, t) for t in (lhs, rhs))
    expect = (
        rf"wgmma\S*{types}\S* \{{[^}}]*\}}, \{{"
        if sm == 90
        else rf"mma\.sync\S*{types}"
    )
    return Case(
        "a product whose result is the A of another, in registers",
        kernels.chained_product,
        args,
        {"ACC": acc},
        [1],
        {"d": f"{narrow} @ c.T"},
        0,
        0,
        sm,
        expect=(expect,),
    )


def precise_math_case(dtype, rtol, expect):
    args = [
        Buffer("x", dtype, [2, 128], "in", (-(2**32), 2**32)),
        Buffer("y", dtype, [2, 128], "in", (-3, 3)),
        Buffer("power", dtype, [2, 128], "out"),
        Buffer("sine", dtype, [2, 128], "out"),
        Buffer("steps", "i32", [2], "out"),
    ]
    reference = {
        "power": "np.abs(x) ** y",
        "sine": "np.sin(x)",
        "steps": "np.array([8, 16])",
    }
    return Case(
        "libdevice's slow paths, and a function that is not inlined",
        kernels.precise_math,
        args,
        {"TILE": 128},
        [2],
        reference,
        rtol,
        0,
        expect=(r"call.*collatz", *expect),
    )


def fast_math_case():
    args = [
        Buffer("x", "f32", [128], "in", (0.1, 3)),
        Buffer("y", "f32", [4, 128], "out"),
    ]
    rows = "np.exp2(x), np.log2(x), np.sin(2 * x) / 2, np.sqrt(x * (x + 1))"
    names = "ex2", "lg2", "sin", "cos", "div", "sqrt", "rsqrt"
    return Case(
        "approximate instructions",
        kernels.fast_math,
        args,
        {"TILE": 128},
        [1],
        {"y": f"np.stack([{rows}])"},
        1e-6,
        0,
        expect=tuple(rf"\b{name}\.approx" for name in names),
    )


def narrowing_case():
    def narrow(digits, rounding="rint"):
        return f"(lambda m, e: np.ldexp(np.{rounding}(m * {2**digits}), e - {digits}))(*np.frexp(x))"

    args = [
        Buffer("x", "f32", [1024], "in", (-600, 600), whole=True),
        Buffer("e4m3", "e4m3", [1024], "out"),
        Buffer("e5m2", "e5m2", [1024], "out"),
        Buffer("toward_zero", "bf16", [1024], "out"),
    ]
    reference = {
        "e4m3": f"{narrow(4)}.clip(-448, 448)",
        "e5m2": narrow(3),
        "toward_zero": narrow(8, "trunc"),
    }
    return Case(
        "ties, saturation and rounding toward zero",
        kernels.narrowing,
        args,
        {"TILE": 1024},
        [1],
        reference,
        0,
        0,
        expect=(r"satfinite\.e4m3x2", r"satfinite\.e5m2x2", r"cvt\.rz\.bf16"),
    )


def atomic_sums_case(dtype):
    args = [
        Buffer("x", dtype, [4, 128], "in", (-9, 9), whole=True),
        Buffer("total", dtype, [128], "inout", (-9, 9), whole=True),
    ]
    return Case(
        "masked atomic sums",
        kernels.atomic_sums,
        args,
        {"TILE": 128},
        [4],
        {"total": "total + x.sum(0) * (np.arange(128) < 125)"},
        0,
        0,
        expect=(r"(atom|red)\.\S*add",),
    )


def atomic_integers_case(dtype):
    args = [
        Buffer(name, dtype, [128], "inout", (-3, 3))
        for name in ("x", "low", "high", "bits", "swapped")
    ]
    reference = {
        "x": "swapped",
        "low": "np.minimum(low, x)",
        "high": "np.maximum(high, x)",
        "bits": "(lambda b, v: ((b | v) ^ (v + 1)) & (v + 2))(np.int64(bits), np.int64(x))",
        "swapped": "np.where(swapped == x, x + 9, swapped)",
    }
    return Case(
        "every other atomic operation, in every order",
        kernels.atomic_integers,
        args,
        {"TILE": 128},
        [1],
        reference,
        0,
        0,
        expect=("relaxed", "release", "acquire", "acq_rel", r"\.cas", r"\.exch"),
    )


def print_case(limit):
    return Case(
        "a print and an assertion",
        kernels.checked_print,
        [Buffer("x", "i32", [32], "out"), limit],
        {"TILE": 32},
        [2],
        {"x": "np.arange(32)"},
        0,
        0,
        options={"num_warps": 1, "debug": True},
        expect=("vprintf", "__assertfail"),
    )


CASES = {
    "sm90_vector_add": add_case(1000),
    "sm90_softmax": softmax_case(12, 250),
    "sm90_copy_1d": copy_case("f32", [200], [64]),
    "sm90_copy_2d": copy_case("f16", [72, 200], [32, 128], "nan"),
    "sm90_copy_3d": copy_case("bf16", [3, 20, 56], [2, 16, 32]),
    "sm90_copy_4d": copy_case("i8", [3, 3, 12, 48], [2, 2, 8, 32]),
    "sm90_copy_5d": copy_case("i32", [3, 2, 3, 6, 12], [2, 2, 2, 4, 4]),
    "sm90_gemm_f16_kk_sw128": gemm_case("f16", "f16", (256, 256, 256), (128, 128, 64)),
    "sm90_gemm_f16_kk_sw64": gemm_case(
        "f16", "f32", (128, 128, 256), (64, 64, 32), stages=4
    ),
    "sm90_gemm_f16_kk_sw32": gemm_case(
        "f16", "f16", (128, 128, 192), (64, 64, 16), stages=5
    ),
    "sm90_gemm_f16_kn_sw128": gemm_case(
        "f16", "f16", (128, 256, 256), (64, 128, 64), "k", "n", stages=2
    ),
    "sm90_gemm_f16_mn_sw64": gemm_case(
        "f16", "f32", (256, 64, 256), (128, 32, 32), "m", "n"
    ),
    "sm90_gemm_f16_mn_sw32": gemm_case(
        "f16", "f16", (128, 48, 256), (64, 16, 32), "m", "n"
    ),
    "sm90_gemm_f16_ragged": gemm_case(
        "f16", "f16", (150, 136, 232), (128, 64, 32), "k", "n", warps=8
    ),
    "sm90_gemm_f16_reduce_add": gemm_case(
        "f16", "f32", (128, 128, 256), (64, 64, 32), store="reduce"
    ),
    "sm90_gemm_f16_mk_st_global": gemm_case(
        "f16", "f32", (128, 128, 256), (64, 64, 64), "m", "k", store="pointer"
    ),
    "sm90_gemm_bf16_8warps": gemm_case(
        "bf16", "bf16", (256, 256, 256), (128, 256, 64), warps=8
    ),
    "sm90_gemm_e4m3": gemm_case("e4m3", "f32", (128, 128, 256), (64, 64, 64)),
    "sm90_gemm_tf32": gemm_case("f32", "f32", (128, 128, 256), (64, 64, 32)),
    "sm90_gemm_i8": gemm_case("i8", "i32", (128, 128, 256), (64, 64, 128), stages=2),
    "sm90_gemm_f16_warp_specialized": ring_case((256, 256, 256), (128, 128, 32), 3),
    "sm90_attention_f16": attention_case("f16", 2, 232, 64, 64, 32, False, 4, 3),
    "sm90_attention_bf16_causal": attention_case(
        "bf16", 2, 256, 128, 128, 64, True, 8, 2
    ),
    "sm120_gemm_f16_kk_sw128": gemm_case(
        "f16", "f16", (256, 256, 256), (128, 128, 64), warps=8, sm=120
    ),
    "sm120_gemm_f16_mn_sw64": gemm_case(
        "f16", "f32", (64, 64, 256), (32, 32, 32), "m", "n", sm=120
    ),
    "sm120_gemm_bf16_ragged": gemm_case(
        "bf16", "bf16", (150, 136, 232), (64, 64, 32), "k", "n", stages=4, sm=120
    ),
    "sm120_gemm_e4m3": gemm_case("e4m3", "f32", (128, 128, 256), (64, 64, 64), sm=120),
    "sm120_gemm_tf32": gemm_case("f32", "f32", (128, 128, 256), (64, 64, 32), sm=120),
    "sm120_attention_f16": attention_case(
        "f16", 2, 232, 64, 64, 32, False, 4, 3, sm=120
    ),
    "sm120_attention_bf16_causal": attention_case(
        "bf16", 2, 256, 128, 64, 32, True, 4, 2, sm=120
    ),
    "sm90_gemm_e5m2": gemm_case("e5m2", "f32", (128, 128, 256), (64, 32, 128)),
    "sm90_gemm_e4m3_kn": gemm_case(
        "e4m3", "bf16", (128, 64, 128), (64, 64, 32), "k", "n"
    ),
    "sm90_gemm_f16_small_tile": gemm_case(
        "f16", "f16", (40, 48, 72), (16, 16, 16), warps=1, stages=1
    ),
    "sm120_gemm_i8": gemm_case(
        "i8", "i32", (64, 64, 256), (32, 64, 64), warps=2, sm=120
    ),
    "sm120_gemm_i8_mn": gemm_case(
        "i8", "i32", (64, 64, 128), (64, 64, 64), "m", "n", sm=120
    ),
    "sm120_transposed_e4m3": transposed_case(64, 64, 32),
    "sm90_gemm_register_a": widening_case(64, 64, 256, 64),
    "sm90_gemm_cp_async": pointer_gemm_case((100, 80, 176), (64, 64, 32), 90),
    "sm120_gemm_cp_async": pointer_gemm_case((100, 80, 176), (32, 64, 32), 120),
    "sm90_gemm_persistent": persistent_case((192, 136, 160), (64, 64, 32), 90),
    "sm90_statistics": statistics_case("bf16", 5, 256),
    **{
        f"sm90_chained_{t}": chained_case(t, t, 90)
        for t in ("f32", "e4m3", "e5m2", "i8")
    },
    "sm120_chained_e4m3_e5m2": chained_case("e4m3", "e5m2", 120),
    "sm120_chained_e5m2_e4m3": chained_case("e5m2", "e4m3", 120),
    "sm120_chained_e5m2": chained_case("e5m2", "e5m2", 120),
    "sm90_precise_math_f32": precise_math_case("f32", 5e-7, ()),
    "sm90_precise_math_f64": precise_math_case(
        "f64", 1e-15, ("call.*accurate_pow", "call.*trig_reduction")
    ),
    "sm90_fast_math": fast_math_case(),
    "sm90_narrowing": narrowing_case(),
    **{
        f"sm90_atomic_sums_{t}": atomic_sums_case(t)
        for t in ("i32", "i64", "f16", "bf16", "f64")
    },
    **{f"sm90_atomic_{t}": atomic_integers_case(t) for t in ("i32", "i64")},
    "debug_print": print_case(33),
    "debug_assert": print_case(32),
}

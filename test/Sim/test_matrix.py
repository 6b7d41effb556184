# RUN: %python %s
"""Matrix instructions against NumPy, with the layouts of the PTX ISA."""

import itertools
import unittest

import ml_dtypes
import numpy as np
from numpy.testing import assert_array_equal
from simulate import POISON, run

DTYPES = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "tf32": np.float32,
    "f32": np.float32,
    "f64": np.float64,
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "s8": np.int8,
    "u8": np.uint8,
    "s4": np.int8,
    "u4": np.uint8,
    "s32": np.int32,
}
RNG = np.random.default_rng(0)


def draw(name, *shape):
    """Returns values so small that every product and sum is exact."""
    low, high = {"s8": (-128, 128), "u8": (0, 256), "u4": (0, 16)}.get(name, (-4, 5))
    return RNG.integers(low, high, shape).astype(DTYPES[name])


def to_fragment(matrix, name, per_register=None):
    """Returns the registers of each thread: of A, of C, or of a transposed B.

    Four lanes share a row. A warp's registers run down its 16 rows first.
    """
    rows, columns = matrix.shape
    if name in ("s4", "u4"):
        matrix = (matrix[:, ::2] & 15) | (matrix[:, 1::2] << 4)
        columns //= 2
    run_length = per_register or max(1, 4 // matrix.itemsize)
    halves = min(2, rows // 8)
    split = matrix.reshape(-1, halves, 8, columns // (4 * run_length), 4, run_length)
    words = split.transpose(0, 2, 4, 3, 1, 5).reshape(len(split) * 32, -1)
    return np.ascontiguousarray(words).view(np.uint64 if name == "f64" else np.uint32)


class Registers:
    """The registers that hold a fragment, and the buffer that fills them."""

    def __init__(self, name, words):
        self.buffer, self.size = name, words.itemsize
        self.names = [f"%{name}{i}" for i in range(words.shape[1])]

    def __str__(self):
        return "{" + ", ".join(self.names) + "}"

    def load(self):
        return f".reg .b{8 * self.size} %{self.buffer}<{len(self.names)}>;" + "".join(
            f"ld.global.b{8 * self.size} {name}, [%{self.buffer}_t+{self.size * i}];\n"
            for i, name in enumerate(self.names)
        )

    def store(self):
        return "".join(
            f"st.global.b{8 * self.size} [%{self.buffer}_t+{self.size * i}], {name};\n"
            for i, name in enumerate(self.names)
        )


def assert_sums_equal(words, want, name):
    dtype = DTYPES[name]
    assert_array_equal(
        words.view(dtype), to_fragment(want.astype(dtype), name, 2).view(dtype)
    )


class MmaTest(unittest.TestCase):
    def multiply(self, form, a, b, c):
        a_type, b_type, c_type = form.split(".")[-3:]
        buffers = {
            "a": to_fragment(a, a_type),
            "b": to_fragment(b, b_type),
            "c": to_fragment(c, c_type, 2),
        }
        ra, rb, rc = (Registers(*item) for item in buffers.items())
        shape = f"m{len(a)}n8k{a.shape[1]}"
        body = f"""{ra.load()} {rb.load()} {rc.load()}
        mma.sync.aligned.{shape}.row.col.{form} {rc}, {ra}, {rb}, {rc}; {rc.store()}"""
        return run(body, buffers)["c"]

    def test_shapes_and_types(self):
        for types, shapes in {
            "f32.f16.f16.f32": [(16, 8), (16, 16)],
            "f16.f16.f16.f16": [(16, 8), (16, 16)],
            "f32.bf16.bf16.f32": [(16, 8), (16, 16)],
            "f32.tf32.tf32.f32": [(16, 4), (16, 8)],
            "f32.e4m3.e5m2.f32": [(16, 16), (16, 32)],
            "f32.e4m3.e4m3.f32": [(16, 32)],
            "f32.e5m2.e4m3.f32": [(16, 32)],
            "f32.e5m2.e5m2.f32": [(16, 32)],
            "s32.s8.s8.s32": [(16, 32)],
            "s32.s8.u8.s32": [(8, 16), (16, 16), (16, 32)],
            "s32.u4.s4.s32": [(8, 32), (16, 32), (16, 64)],
            "f64.f64.f64.f64": [(8, 4), (16, 4), (16, 8), (16, 16)],
        }.items():
            _, a_type, b_type, c_type = types.split(".")
            for m, k in shapes:
                with self.subTest(types, m=m, k=k):
                    a, b, c = draw(a_type, m, k), draw(b_type, 8, k), draw(c_type, m, 8)
                    want = a.astype(float) @ b.astype(float).T + c
                    assert_sums_equal(self.multiply(types, a, b, c), want, c_type)

    def test_saturation(self):
        a, b = np.ones((16, 16), np.int8), np.ones((8, 16), np.int8)
        c = np.full((16, 8), 2**31 - 5, np.int32)
        assert_array_equal(self.multiply("satfinite.s32.s8.s8.s32", a, b, c), 2**31 - 1)
        assert_array_equal(self.multiply("s32.s8.s8.s32", a, b, c), 2**31 + 11)

    def test_tf32_drops_low_bits(self):
        a, b = np.full((16, 4), 1 + 2**-11, np.float32), np.ones((8, 4), np.float32)
        got = self.multiply("f32.tf32.tf32.f32", a, b, np.zeros((16, 8), np.float32))
        assert_array_equal(got.view(np.float32), 4)


class MatrixMoveTest(unittest.TestCase):
    matrices = np.arange(256, dtype=np.uint16).reshape(4, 8, 8)

    def fragments(self, count, transposed):
        chosen = self.matrices[:count]
        return np.hstack([to_fragment(m.T if transposed else m, "f16") for m in chosen])

    def test_load_and_store(self):
        # Rows lie in shared memory in reverse, so that each address matters.
        row = "mad.lo.s32 %r1, %t, -16, %smem; add.s32 %r1, %r1, 496;"
        for count, trans in itertools.product((1, 2, 4), ("", ".trans")):
            form = f"sync.aligned.m8n8.x{count}{trans}.shared.b16"
            words = self.fragments(count, trans)
            f = Registers("f", words)
            with self.subTest(form):
                body = f"""{row} {f.load()} ld.global.v4.b32 {{%r4, %r5, %r6, %r7}}, [%m_t];
                st.shared.v4.b32 [%r1], {{%r4, %r5, %r6, %r7}}; bar.warp.sync -1;
                ldmatrix.{form} {f}, [%r1]; {f.store()}"""
                buffers = {"m": self.matrices.reshape(32, 8), "f": np.zeros_like(words)}
                assert_array_equal(run(body, buffers)["f"], words)

                body = f"""{row} {f.load()} stmatrix.{form} [%r1], {f}; bar.warp.sync -1;
                ld.shared.v4.b32 {{%r4, %r5, %r6, %r7}}, [%r1];
                st.global.v4.b32 [%m_t], {{%r4, %r5, %r6, %r7}};"""
                got = run(
                    body,
                    {"m": np.zeros((32, 8), np.uint16), "f": words},
                    sanitize=count == 4,
                )["m"]
                assert_array_equal(got.reshape(4, 8, 8)[:count], self.matrices[:count])
                assert_array_equal(got[8 * count :].view(np.uint32), POISON)

    def test_transpose(self):
        body = """ld.global.b32 %r0, [%f_t]; movmatrix.sync.aligned.m8n8.trans.b16 %r1, %r0;
        st.global.b32 [%f_t], %r1;"""
        assert_array_equal(
            run(body, {"f": self.fragments(1, False)})["f"], self.fragments(1, True)
        )


OPERAND_BYTES = 65536
SHARED_BASE = 1024


def lay_out(matrix, start, swizzle, transposed, first_line=0):
    """Returns the bytes and the descriptor of an operand indexed by m or n first."""
    r, k = np.indices(matrix.shape)
    e = matrix.itemsize
    # Both offsets leave gaps, so that neither can stand in for the other.
    lbo, sbo = (
        (4096, 2048) if swizzle and transposed else (128, 1024 + 1024 * (not swizzle))
    )
    if not swizzle:
        inner = (r % 8 * e + k % 8 * 16) if transposed else (r % 8 * 16 + k * e % 16)
        offset = r // 8 * sbo + k * e // 16 * lbo + inner
    elif transposed:
        offset = (
            r * e // swizzle * lbo + r * e % swizzle + k // 8 * sbo + k % 8 * swizzle
        )
    else:
        offset = r // 8 * sbo + r % 8 * swizzle + k * e
    if swizzle:
        offset ^= (offset >> 7) % (swizzle // 16) << 4
    image = np.zeros(OPERAND_BYTES // e, matrix.dtype)
    image[(offset + 128 * first_line) // e] = matrix
    mode = {0: 0, 128: 1, 64: 2, 32: 3}[swizzle]
    address = SHARED_BASE + start + 128 * first_line
    fields = (
        address >> 4 | lbo >> 4 << 16 | sbo >> 4 << 32 | first_line << 49 | mode << 62
    )
    return image.view(np.uint8), hex(fields)


class WgmmaTest(unittest.TestCase):
    FINISH = "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"

    def multiply(
        self,
        types,
        n,
        *,
        swizzle=128,
        trans=(0, 0),
        in_registers=False,
        scales=(1, 1, 1),
        sanitize=True,
        first_line=0,
        finish=FINISH,
        start=None,
    ):
        """Returns the accumulators after one product, and what they should be."""
        c_type, a_type, b_type = types.split(".")
        k = 32 // np.dtype(DTYPES[a_type]).itemsize
        a, b, c = draw(a_type, 64, k), draw(b_type, n, k), draw(c_type, 64, n)
        if start is not None:
            c[:] = start
        a_bytes, a_descriptor = lay_out(a, 0, swizzle, trans[0], first_line)
        b_bytes, b_descriptor = lay_out(b, OPERAND_BYTES, swizzle, trans[1], first_line)
        buffers = {"a": to_fragment(a, a_type), "c": to_fragment(c, c_type, 2)}
        ra, rc = (Registers(*item) for item in buffers.items())
        buffers["image"] = np.concatenate([a_bytes, b_bytes]).reshape(128, -1)

        operands = [rc, ra if in_registers else a_descriptor, b_descriptor, scales[0]]
        operands += scales[1:] if c_type != "s32" else ()
        operands += trans[in_registers:] if k == 16 else ()
        body = f"""{ra.load()} {rc.load()}
        mad.lo.s32 %r1, %t, 1024, %smem; add.s32 %r2, %r1, 1024;
        copy: cp.async.cg.shared.global [%r1], [%image_t], 16; add.s64 %image_t, %image_t, 16;
        add.s32 %r1, %r1, 16; setp.lt.u32 %p0, %r1, %r2; @%p0 bra copy;
        cp.async.wait_all; fence.proxy.async; bar.sync 0; wgmma.fence.sync.aligned;
        wgmma.mma_async.sync.aligned.m64n{n}k{k}.{types} {", ".join(map(str, operands))};
        {finish} {rc.store()}"""
        got = run(
            body, buffers, threads=128, shared=2 * OPERAND_BYTES, sanitize=sanitize
        )["c"]
        product = a.astype(float) @ b.astype(float).T
        return got, (c if scales[0] else 0) + scales[1] * scales[2] * product

    def check(self, types, n, **arguments):
        with self.subTest(types, n=n, **arguments):
            assert_sums_equal(*self.multiply(types, n, **arguments), types[:3])

    def test_types(self):
        for types in (
            "f16.f16.f16",
            "f32.bf16.bf16",
            "f32.tf32.tf32",
            "f32.e5m2.e4m3",
            "f16.e4m3.e5m2",
            "s32.u8.s8",
        ):
            self.check(types, 24, swizzle=0)
            self.check(types, 48, in_registers=True)

    def test_widths(self):
        for n in (8, 40, 136, 256):
            self.check("f32.f16.f16", n)

    def test_layouts(self):
        for swizzle, trans in itertools.product((0, 32, 64, 128), ((0, 1), (1, 0))):
            self.check("f32.f16.f16", 128, swizzle=swizzle, trans=trans)
        self.check("f32.f16.f16", 16, first_line=3)

    def test_scales(self):
        for scales in ((0, 1, 1), (1, -1, 1), (1, -1, -1)):
            self.check("f32.f16.f16", 8, scales=scales)

    def test_a_false_scale_ignores_the_accumulator(self):
        for name in "f16", "bf16", "tf32", "e4m3", "e5m2", "s8":
            sums, start = ("s32", POISON) if name == "s8" else ("f32", np.nan)
            self.check(
                f"{sums}.{name}.{name}",
                16,
                in_registers=True,
                scales=(0, 1, 1),
                start=start,
            )

    def test_fp8_sums_keep_14_bits(self):
        self.check("f32.e4m3.e4m3", 8, start=2**13)
        self.check("f32.f16.f16", 8, start=2**22)
        for types, sign in ("f32.e4m3.e4m3", 1), ("f32.e5m2.e5m2", -1):
            got, exact = self.multiply(types, 8, start=sign * 3 * 2**15)
            assert_sums_equal(got, np.trunc(exact / 8) * 8, "f32")

    def test_results_are_poison_until_the_wait(self):
        commit, wait = (
            "wgmma.commit_group.sync.aligned;",
            "wgmma.wait_group.sync.aligned",
        )
        for finish in (commit, f"{commit} {wait} 1;", f"{wait} 0;"):
            assert_array_equal(
                self.multiply("f32.f16.f16", 8, finish=finish, sanitize=False)[0],
                POISON,
            )

    def test_register_operand_is_read_at_the_issue(self):
        finish = "".join(f"mov.b32 %a{i}, 0;" for i in range(4)) + self.FINISH
        self.check("f32.f16.f16", 8, in_registers=True, finish=finish)

    def test_result_follows_a_move(self):
        finish = f"mov.b32 %r9, %c0; {self.FINISH} mov.b32 %c0, %r9;"
        self.check("f32.f16.f16", 8, finish=finish)


if __name__ == "__main__":
    unittest.main()

# RUN: %python %s
"""What asynchronous copies move, and when they do."""

import unittest

import ml_dtypes
import numpy as np
from numpy.testing import assert_array_equal
from simulate import POISON, run, run_threads, tensor_map, wait

BARRIER = "smem+4096"
LOAD = "cp.async.bulk.tensor.2d.shared::cta.global.tile.mbarrier::complete_tx::bytes"
STORE = "cp.async.bulk.tensor.2d.global.shared::cta.tile.bulk_group"
DRAIN = "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
# Each thread moves one word between shared memory and `%r0`.
WORD = "mad.lo.s32 %r1, %t, 4, %smem; setp.eq.u32 %p0, %t, 0;"
READ = "ld.shared.b32 %r0, [%r1];"
WRITE = "ld.global.b32 %r0, [%x_t]; st.shared.b32 [%r1], %r0; fence.proxy.async; bar.sync 0;"
TENSOR = np.arange(1, 12 * 36 + 1, dtype=np.uint32).reshape(12, 36)


def expect(size):
    return f"""{WORD} @%p0 mbarrier.init.shared.b64 [{BARRIER}], 1; bar.sync 0;
    @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [{BARRIER}], {size};"""


class LoadTest(unittest.TestCase):
    def load(self, at, box, rows=None, *, start=0, finish=None, **fields):
        """Returns the words of a box, as they lie in shared memory."""
        words = box[0] * (rows or box[1])
        body = f"""{expect(4 * words)} prefetch.tensormap [%map];
        @%p0 {LOAD} [smem+{start}], [%map, {{{at[0]}, {at[1]}}}], [{BARRIER}];
        {wait(BARRIER, 0) if finish is None else finish} ld.shared.b32 %r0, [%r1+{start}];"""
        fields = {"dtype": "u32", "dims": [34, 12], **fields}
        maps = {"map": tensor_map("x", strides_bytes=[144], box=box, **fields)}
        out = run_threads(
            body,
            words,
            buffers={"x": TENSOR},
            maps=maps,
            shared=4104,
            sanitize=finish is None,
        )
        return out.reshape(-1, box[0])

    def test_edges_are_filled(self):
        padded = np.pad(TENSOR[:, :34], 8)
        assert_array_equal(self.load((-4, -1), [8, 4]), padded[7:11, 4:12])
        assert_array_equal(self.load((32, 10), [8, 4]), padded[18:22, 40:48])
        got = self.load((32, 10), [8, 4], dtype="f32", oob_fill="nan")
        assert_array_equal(np.isnan(got.view(np.float32)), padded[18:22, 40:48] == 0)

    def test_element_strides(self):
        got = self.load((4, 1), [8, 10], rows=4, element_strides=[1, 3])
        assert_array_equal(got, TENSOR[1:11:3, 4:12])

    def test_swizzle_follows_the_address(self):
        got = self.load((0, 0), [32, 8], start=384, swizzle="128B").reshape(8, 8, 4)
        row, chunk = np.indices((8, 8))
        assert_array_equal(
            got[row, chunk ^ (row + 3) % 8], TENSOR[:8, :32].reshape(8, 8, 4)
        )

    def test_destination_is_poison_without_a_loop_that_waits(self):
        one_try = f"mbarrier.try_wait.parity.shared.b64 %p1, [{BARRIER}], 0;"
        for finish in ("bar.sync 0;", one_try, wait(BARRIER, 1)):
            assert_array_equal(self.load((0, 0), [8, 4], finish=finish), POISON)

    def test_maps_are_prefetched_from_any_space(self):
        body = """prefetch.tensormap [%map]; prefetch.param.tensormap [map_param];
        prefetch.const.tensormap [stored]; mov.b32 %r0, 1;"""
        maps = {"map": tensor_map("x", "u32", [32], [], [32])}
        stored = ".const .align 64 .b8 stored[128];"
        got = run_threads(body, buffers={"x": TENSOR}, maps=maps, declarations=stored)
        assert_array_equal(got, 1)

    def test_too_few_expected_bytes_leave_a_copy_behind(self):
        copy = "@%p0 cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes"
        body = f"""{expect(64)} st.shared.b32 [%r1], 0;
        {copy} [smem], [%x], 64, [{BARRIER}]; {copy} [smem+64], [%x], 64, [{BARRIER}];
        {wait(BARRIER, 0)} {READ}"""
        got = run_threads(body, buffers={"x": TENSOR}, shared=4104, sanitize=False)
        assert_array_equal(got, [*TENSOR[0, :16], *[POISON] * 16])


class StoreTest(unittest.TestCase):
    tile = np.arange(1000, 1032, dtype=np.uint32)

    def store(self, finish=DRAIN, at="{4, 2}", **arguments):
        body = f"{WORD} {WRITE} @%p0 {STORE} [%map, {at}], [smem]; {finish}"
        maps = {"map": tensor_map("y", "u32", [30, 11], [144], [8, 4])}
        return run(body, {"x": self.tile, "y": TENSOR}, maps=maps, **arguments)["y"]

    def store_broken(self, finish):
        return self.store(finish, sanitize=False)

    def test_rows_are_clipped_at_16_bytes(self):
        want = TENSOR.copy()
        want[9:11, 28:32] = self.tile.reshape(4, 8)[:2, :4]
        assert_array_equal(self.store(at="{28, 9}"), want)

    def test_source_may_be_reused_only_after_the_wait(self):
        reuse = "bar.sync 0; st.shared.b32 [%r1], 5;"
        assert_array_equal(self.store(DRAIN + reuse)[2:6, 4:12].ravel(), self.tile)
        assert_array_equal(self.store_broken(reuse + DRAIN)[2:6, 4:12], 5)
        assert_array_equal(
            self.store_broken(DRAIN.replace("0", "1") + reuse + DRAIN)[2:6, 4:12], 5
        )

    def test_exit_before_the_wait_stores_poison(self):
        assert_array_equal(
            self.store_broken("cp.async.bulk.commit_group;")[2:6, 4:12], POISON
        )

    def test_only_the_full_wait_makes_writes_visible(self):
        peek = "bar.sync 0; ld.global.b32 %r0, [%y+304]; st.global.b32 [%y], %r0;"
        self.assertEqual(self.store_broken(DRAIN + peek)[0, 0], POISON)
        self.assertEqual(
            self.store(DRAIN.replace(".read", "") + peek)[0, 0], self.tile[0]
        )

    def test_reductions(self):
        rng = np.random.default_rng(0)
        for operation, name, dtype, function in (
            ("add", "f16", np.float16, np.add),
            ("max", "bf16", ml_dtypes.bfloat16, np.maximum),
            ("add", "u64", np.uint64, np.add),
            ("min", "i32", np.int32, np.minimum),
            ("max", "u32", np.uint32, np.maximum),
            ("inc", "u32", np.uint32, lambda old, x: np.where(old >= x, 0, old + 1)),
            (
                "dec",
                "u32",
                np.uint32,
                lambda old, x: np.where((old == 0) | (old > x), x, old - 1),
            ),
            ("and", "u32", np.uint32, np.bitwise_and),
            ("or", "u64", np.uint64, np.bitwise_or),
            ("xor", "u32", np.uint32, np.bitwise_xor),
        ):
            count = 128 // np.dtype(dtype).itemsize
            x, y = rng.integers(-5, 6, (2, count)).astype(dtype)
            body = f"""{WORD} {WRITE}
            @%p0 cp.reduce.async.bulk.tensor.1d.global.shared::cta.{operation}.bulk_group
                [%map, {{0}}], [smem]; {DRAIN}"""
            maps = {"map": tensor_map("y", name, [count], [], [count])}
            got = run(body, {"x": x.view(np.uint32), "y": y}, maps=maps)["y"]
            assert_array_equal(
                got.astype(float), function(y, x).astype(float), operation
            )

    def test_contiguous_store_and_reduction(self):
        body = f"""{WORD} {WRITE}
        @%p0 cp.async.bulk.global.shared::cta.bulk_group [%y], [smem], 64;
        @%p0 cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%y+64], [smem+64], 64;
        {DRAIN}"""
        got = run(body, {"x": self.tile, "y": np.ones(32, np.uint32)})["y"]
        assert_array_equal(got, self.tile + np.repeat([0, 1], 16))


class PlainCopyTest(unittest.TestCase):
    x = np.arange(32, dtype=np.uint32) + 0x11223300
    COPY = "cp.async.ca.shared.global [%r1], [%x_t], 4"

    def check(self, body, want, **arguments):
        got = run_threads(
            f"{WORD} {body} {READ}", buffers={"x": self.x}, shared=4104, **arguments
        )
        assert_array_equal(got, want)

    def test_groups(self):
        commit = "cp.async.commit_group;"
        self.check(f"{self.COPY}; {commit} {commit} cp.async.wait_group 1;", self.x)
        self.check(
            f"{self.COPY}; {commit} cp.async.wait_group 1;", POISON, sanitize=False
        )
        self.check(f"{self.COPY}; cp.async.wait_group 0;", POISON, sanitize=False)

    def test_zero_fill(self):
        self.check(f"{self.COPY}, 2; cp.async.wait_all;", self.x & 0xFFFF)
        self.check(f"{self.COPY}, %p0; cp.async.wait_all;", [0, *self.x[1:]])

    def test_completion_through_an_mbarrier(self):
        start = (
            f"@%p0 mbarrier.init.shared.b64 [{BARRIER}], 32; bar.sync 0; {self.COPY};"
        )
        for arrive in (
            f"cp.async.mbarrier.arrive.noinc.shared.b64 [{BARRIER}];",
            f"cp.async.mbarrier.arrive.shared.b64 [{BARRIER}]; mbarrier.arrive.shared.b64 _, [{BARRIER}];",
        ):
            self.check(start + arrive + wait(BARRIER, 0), self.x)


class MaskedCopyTest(unittest.TestCase):
    def test_copies_add_their_own_arrivals(self):
        """One arrival is expected, and each lane's copies hold the phase open."""
        x = np.arange(1, 129, dtype=np.uint32).reshape(32, 4)
        for cache in "ca", "cg":
            # The lanes that copy nothing point nowhere.
            body = f"""setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [smem+512], 1;
            bar.sync 0; rem.u32 %r2, %t, 5; shl.b32 %r2, %r2, 2; setp.eq.u32 %p1, %r2, 0;
            selp.b64 %d0, 3, %x_t, %p1; mad.lo.s32 %r1, %t, 16, %smem;
            cp.async.{cache}.shared.global [%r1], [%d0], 16, %r2;
            cp.async.mbarrier.arrive.shared.b64 [smem+512]; bar.warp.sync -1;
            @%p0 mbarrier.arrive.shared.b64 _, [smem+512]; {wait("smem+512", 0)}
            ld.shared.v4.b32 {{%r4, %r5, %r6, %r7}}, [%r1];
            st.global.v4.b32 [%x_t], {{%r4, %r5, %r6, %r7}};"""
            copied = np.arange(4) < np.arange(32)[:, None] % 5
            assert_array_equal(run(body, {"x": x})["x"], x * copied)

    def test_a_false_predicate_accesses_nothing(self):
        x = np.arange(128, dtype=np.uint32).reshape(32, 4)
        for form, registers in {
            "": "%r4",
            ".v2": "{%r4, %r5}",
            ".v4": "{%r4, %r5, %r6, %r7}",
        }.items():
            body = f"""setp.lt.u32 %p0, %t, 20; selp.b64 %d0, %x_t, 1, %p0; mov.b32 %r4, 7;
            @%p0 ld.global{form}.b32 {registers}, [%d0]; add.s32 %r4, %r4, 1;
            @%p0 st.global{form}.b32 [%d0], {registers}; @!%p0 st.global.b32 [%x_t], %r4;"""
            want = x.copy()
            want[:, 0] = np.where(np.arange(32) < 20, x[:, 0] + 1, 8)
            assert_array_equal(run(body, {"x": x})["x"], want)


if __name__ == "__main__":
    unittest.main()

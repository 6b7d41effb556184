# RUN: env TILERING_TARGET=sm_90a TILERING_SIM_SANITIZE=strict %python %s
# RUN: env TILERING_TARGET=sm_120a TILERING_SIM_SANITIZE=strict %python %s
"""What the examples leave out of `tilering.ring` and `tilering.tma`."""

import unittest

import numpy as np
from Inputs.arrays import RANDOM, layouts, whole
from Inputs.launching import LaunchTest
from numpy.testing import assert_array_equal

import tilering as tr
from tilering import ring, tma

TILE = (8, 32)


@tr.kernel
def halve(x, y, turns: tr.Const, via: tr.Const):
    """With turns, each consumer takes every other tile, and else half of each."""
    queue, steps = ring.Ring(4, [(TILE, x.dtype)], turns=turns), tr.cdiv(len(x), 8)
    with ring.role("load", warps=1):
        at = queue.start()
        for k in range(steps):
            ring.fill(queue.acquire(at), x, (k, 0), via=via)
            queue.commit(at)
            at += 1
    with ring.role("use", warps=1, instances=2):
        own = ring.instance()
        first, stride = (own, 2) if turns else (0, 1)
        at = queue.start() + first
        for k in range(first, steps, stride):
            view = queue.wait(at)
            tile = (view if turns else view.part(own, (4, 32))).read()
            queue.release(at)
            tr.store(y, (k if turns else 2 * k + own, 0), tile // 2, via="threads")
            at += stride


def fetch(source, corner, view, **options):
    full = tma.MBarrier()
    with tma.elect():
        full.init(1)
        source.prefetch()
        source.prefetch(corner)
        full.arrive(expect=view.nbytes)
        source.load(corner, view, full, **options)
    full.wait(0)


class RingTest(LaunchTest):
    def test_consumers_share_or_take_turns(self):
        x = RANDOM.integers(0, 256, (75, 32), "u1")
        for turns in False, True:
            y = 0 * x
            halve[1](x, y, turns, "tma")
            assert_array_equal(y, x // 2)

    def test_threads_fill_from_any_array(self):
        for x in layouts(whole(43, 29, dtype="i4")):
            y = np.zeros(x.shape, "i4")
            halve[1](x, y, True, "cp_async")
            assert_array_equal(y, x // 2)

    def test_a_role_computes_what_it_commits(self):
        @tr.kernel
        def count_positive(x, y):
            queue = ring.Ring(2, [(TILE, tr.bool), (8, x.dtype)])
            with ring.role("test", warps=2):
                for k in range(3):
                    mask, sums = queue.acquire(queue.start() + k)
                    tile = tr.load(x, (k, 0), TILE)
                    mask.write(tile > 0)
                    sums.write(tile.sum(1))
                    queue.commit(queue.start() + k)
            with ring.role("count", warps=1):
                for k in range(3):
                    mask, sums = queue.wait(queue.start() + k)
                    tr.store(y, k, mask.read().sum(1) + sums[2])
                    queue.release(queue.start() + k)

        x, y = whole(24, 32, dtype="f4"), np.zeros(24, "f4")
        count_positive[1](x, y)
        assert_array_equal(y, (x > 0).sum(1) + x.sum(1)[2::8].repeat(8))


class CopyTest(LaunchTest):
    def test_padding_and_steps(self):
        @tr.kernel(warps=1)
        def every_other_row(x, y):
            view = tma.alloc(TILE, x.dtype)
            source = tma.TensorMap(x, TILE, steps=(2, 1), pad_nan=True)
            fetch(source, (-2, 4), view, evict="first")
            tr.store(y, (0, 0), view.T.read())
            tma.free(view)

        x, y = whole(11, 32, dtype="f4"), np.zeros((32, 8), "f4")
        every_other_row[1](x, y)
        expected = np.pad(x[::2, 4:], [(1, 1), (0, 4)], constant_values=np.nan)
        assert_array_equal(y, expected.T)

    def test_reducing_stores(self):
        @tr.kernel(warps=1)
        def combine(x, y, how: tr.Const):
            view, target = tma.alloc(TILE, x.dtype), tma.TensorMap(y, TILE)
            view.write(tr.load(x, (tr.block_id(0), 0, 0), TILE))
            with tma.elect():
                target.store((0, 0), view, reduce=how)
                tma.store_wait(reads=True)
                tma.store_wait()

        for how, function, dtype in [
            ("add", np.add, "f4"),
            ("add", np.add, "u8"),
            ("min", np.minimum, "i4"),
            ("min", np.minimum, "u4"),
            ("xor", np.bitwise_xor, "u4"),
        ]:
            with self.subTest(how, dtype=dtype):
                x = whole(4, 7, 28, dtype=dtype)
                y = x[3].copy()
                combine[3](x, y, how)
                assert_array_equal(y, function.reduce(x))

    def test_a_cluster_passes_tiles_round(self):
        @tr.kernel(warps=1, cluster=4)
        def rotate(x, y):
            own, received = tma.alloc(TILE, x.dtype), tma.alloc(TILE, x.dtype)
            full = tma.MBarrier()
            own.write(tr.load(x, (tr.block_id(0), 0), TILE))
            with tma.elect():
                full.init(1)
                full.arrive(expect=own.nbytes)
            tma.sync("cluster")
            with tma.elect():
                tma.send(own, received, full, rank=(tma.cluster_rank() + 1) % 4)
            full.wait(0)
            tr.store(y, (tr.block_id(0), 0), received, via="tma")

        x = whole(64, 32, dtype="f4")
        y = 0 * x
        rotate[8](x, y)
        assert_array_equal(y.reshape(2, 4, -1), np.roll(x.reshape(2, 4, -1), 1, 1))


class ErrorTest(LaunchTest):
    def test_misuse_is_named(self):
        @tr.kernel
        def apply(x, function: tr.Const):
            function(x)

        def other_sign(x):
            fetch(tma.TensorMap(x, TILE), (0, 0), tma.alloc(TILE, tr.uint32))

        def either_sign(x):
            signed, unsigned = tma.alloc(8, tr.int8), tma.alloc(8, tr.uint8)
            return signed if x[0, 0] else unsigned

        def borrows_a_tile(x):
            tile = tr.load(x, (0, 0), TILE)
            with ring.role("use", warps=1):
                tr.store(x, (0, 0), tile)

        def follows_a_role(x):
            with ring.role("use", warps=1):
                pass
            x[0, 0] = 1

        for cause, function in {
            "holds int32, but is copied with .* uint32": other_sign,
            "differs between paths": either_sign,
            "uses a tile from outside this role": borrows_a_tile,
            "nothing but another role can follow": follows_a_role,
            r"pairs \(shape, type\)": lambda x: ring.Ring(2, [8, tr.int8]),
            "must be inside a role": lambda x: ring.instance(),
            "a buffer of shared memory is needed": lambda x: tma.free(x),
        }.items():
            with self.subTest(cause), self.assertRaisesRegex(tr.CompileError, cause):
                apply[1](whole(8, 32, dtype="i4"), function)


if __name__ == "__main__":
    unittest.main()

# RUN: %python %s
"""The edges of the im2col mode. test_cuda.py has whole convolutions."""

import unittest

import numpy as np
from numpy.testing import assert_array_equal
from simulate import KernelFaultError, im2col_map, run, tensor_map, wait

# Two images of 3 by 5 pixels, with four channels.
X = np.arange(1, 121, dtype=np.float32).reshape(2, 3, 5, 4)
LOAD = "cp.async.bulk.tensor.4d.shared::cta.global.im2col.mbarrier::complete_tx::bytes"
STORE = "cp.async.bulk.tensor.4d.global.shared::cta.im2col_no_offs.bulk_group"
PREFETCH = "cp.async.bulk.prefetch.tensor.4d.L2.global.im2col"


def pixels(lower=(-1, -1), upper=(-1, -1), **fields):
    return im2col_map("x", "f32", X, lower, upper, 4, 32, **fields)


def load(start, offsets=(0, 0), fields=None):
    """Returns 32 pixels from the coordinates c, w, h, n on."""
    body = f"""setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [smem+512], 1; bar.sync 0;
    @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [smem+512], 512;
    mov.b16 %h0, {offsets[0]}; mov.b16 %h1, {offsets[1]};
    @%p0 {PREFETCH} [%map, {{{start}}}], {{%h0, %h1}};
    @%p0 {LOAD} [smem], [%map, {{{start}}}], [smem+512], {{%h0, %h1}}; {wait("smem+512", 0)}
    mad.lo.u32 %r0, %t, 16, %smem; ld.shared.v2.b64 {{%d0, %d1}}, [%r0];
    st.global.v2.b64 [%out_t], {{%d0, %d1}};"""
    buffers = {"x": X, "out": np.zeros((32, 4), np.float32)}
    return run(body, buffers, maps={"map": fields or pixels()})["out"]


class Im2colTest(unittest.TestCase):
    def test_offsets_shift_the_window_and_the_rest_is_filled(self):
        padded = np.pad(X, [(0, 1), (1, 1), (1, 1), (0, 0)], constant_values=np.nan)
        want = padded[:, 1:4, 2:7].reshape(-1, 4)[8:40]
        assert_array_equal(load("0, 2, 0, 0", (2, 1), pixels(oob_fill="nan")), want)

    def test_channels_past_the_end_are_filled(self):
        assert_array_equal(load("4, 0, 0, 0"), 0)

    def test_faults(self):
        tiled = tensor_map("x", "f32", [4, 5, 3, 2], [16, 80, 240], [4, 1, 1, 1])
        skipping = pixels(element_strides=[1, 1, 1, 2])
        for arguments, report in (
            (
                ["0, 4, 0, 0"],
                "dimension 1 must lie between the corners, -1 to 3, but is 4",
            ),
            (
                ["0, 0, -2, 0"],
                "dimension 2 must lie between the corners, -1 to 1, but is -2",
            ),
            (["0, 0, 0, 0", (0, 256)], "must be 0 to 255 at rank 4, but is 256"),
            (["1, 0, 0, 0"], "misaligned box"),
            (["0, 0, 0, 0", (0, 0), tiled], "it is not for the im2col mode"),
            (
                ["0, 0, 0, 0", (0, 0), skipping],
                "does not model im2col maps that skip images",
            ),
        ):
            with self.assertRaisesRegex(KernelFaultError, report):
                load(*arguments)

    def test_faults_of_stores(self):
        for store, fields, report in (
            (STORE, pixels(), "the corners of an im2col store must lie inside"),
            (
                STORE,
                pixels((0, 0), (0, 1)),
                "the corners of an im2col store must lie inside",
            ),
            (
                STORE.replace("im2col_no_offs", "tile"),
                pixels(),
                "not for the tiled mode",
            ),
        ):
            with self.assertRaisesRegex(KernelFaultError, report):
                run(
                    f"{store} [%map, {{0, 0, 0, 0}}], [smem];",
                    {"x": X},
                    maps={"map": fields},
                )


if __name__ == "__main__":
    unittest.main()

# RUN: %python %s
"""A producer and a consumer around a ring: right as written, wrong if mutated."""

import unittest

import numpy as np
from simulate import SCHEDULES, KernelFaultError, run, tensor_map, wait

STEPS = 6
PRODUCER_FIRST = "low-warps-first"

# Two stages of 2048 bytes each hold a 64x16 tile. The consumer multiplies the
# tile by its own first eight rows, and keeps one product in flight.
RING = f"""
setp.eq.u32 %p0, %t, 0;
@%p0 mbarrier.init.shared.b64 [smem+4096], 1; @%p0 mbarrier.init.shared.b64 [smem+4104], 1;
@%p0 mbarrier.init.shared.b64 [smem+4112], 1; @%p0 mbarrier.init.shared.b64 [smem+4120], 1;
fence.mbarrier_init.release.cluster; bar.sync 0;
.reg .b32 step, stage, phase, tile, full, previous;
mov.b32 step, 0;
setp.ge.u32 %p1, %t, 128; @%p1 bra consumer;
@!%p0 ret;

produce:
<cursor> xor.b32 phase, phase, 1;
<acquire>
mbarrier.arrive.expect_tx.shared.b64 _, [full], 2048; shl.b32 %r9, step, 4;
cp.async.bulk.tensor.2d.shared::cta.global.tile.mbarrier::complete_tx::bytes
    [tile], [%map, {{%r9, 0}}], [full];
add.s32 step, step, 1; setp.lt.u32 %p2, step, {STEPS}; @%p2 bra produce;
ret;

consumer:
setp.eq.u32 %p3, %t, 128;
consume:
<cursor> setp.gt.u32 %p4, step, 0; and.pred %p5, %p3, %p4;
<wait>
shr.u32 %r9, tile, 4; cvt.u64.u32 %d0, %r9; or.b64 %d0, %d0, 0xC000001000000000;
wgmma.fence.sync.aligned;
wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {{%r0, %r1, %r2, %r3}}, %d0, %d0, %p4, 1, 1, 0, 0;
wgmma.commit_group.sync.aligned;
<release>
mov.b32 previous, full;
add.s32 step, step, 1; setp.lt.u32 %p2, step, {STEPS}; @%p2 bra consume;
<drain>
st.global.v4.b32 [%out_t], {{%r0, %r1, %r2, %r3}};
"""
KEEP_ONE = "wgmma.wait_group.sync.aligned 1;"
RELEASE_PREVIOUS = "@%p5 mbarrier.arrive.shared.b64 _, [previous+16];"
PARTS = {
    "cursor": """and.b32 stage, step, 1; bfe.u32 phase, step, 1, 1;
        mad.lo.s32 tile, stage, 2048, %smem; mad.lo.s32 full, stage, 8, %smem;
        add.s32 full, full, 4096;""",
    "acquire": wait("full+16", "phase"),
    "wait": wait("full", "phase"),
    "release": KEEP_ONE + RELEASE_PREVIOUS,
    "drain": "wgmma.wait_group.sync.aligned 0;",
}


def is_right(schedule, sanitize=True, **changes):
    body = RING
    for name, text in (PARTS | changes).items():
        body = body.replace(f"<{name}>", text)
    x = np.random.default_rng(0).integers(-3, 4, (64, 16 * STEPS)).astype(np.float16)
    maps = {
        "map": tensor_map(
            "x", "f16", [16 * STEPS, 64], [32 * STEPS], [16, 64], swizzle="32B"
        )
    }
    buffers = {"x": x, "out": np.zeros((256, 4), np.float32)}
    launch = {"threads": 256, "shared": 4128, "schedule": schedule}
    out = run(body, buffers, maps=maps, sanitize=sanitize, **launch)["out"]
    got = out[128:].reshape(4, 8, 4, 2, 2).transpose(0, 3, 1, 2, 4).reshape(64, 8)
    return np.array_equal(got, x @ x[:8].T)


class RingTest(unittest.TestCase):
    def check_wrong(self, report, **changes):
        for schedule in SCHEDULES:
            self.assertFalse(is_right(schedule, sanitize=False, **changes), schedule)
            with self.assertRaisesRegex(KernelFaultError, report):
                is_right(schedule, **changes)

    def test_as_written(self):
        for schedule in SCHEDULES:
            self.assertTrue(is_right(schedule), schedule)

    def test_release_one_step_early(self):
        self.check_wrong(
            "race: .* a wgmma that reads it",
            release=KEEP_ONE + "@%p3 mbarrier.arrive.shared.b64 _, [full+16];",
        )

    def test_release_before_the_product_is_waited_for(self):
        self.check_wrong(
            "race: .* a wgmma that reads it", release=RELEASE_PREVIOUS + KEEP_ONE
        )

    def test_missing_wait_for_the_last_product(self):
        self.check_wrong("accumulator of an unfinished wgmma", drain="")

    def test_missing_wait_for_the_last_stage(self):
        skip = f"setp.eq.u32 %p6, step, {STEPS - 1}; @%p6 bra skip;"
        self.check_wrong("race: ", wait=f"{skip} {PARTS['wait']} skip:")

    def test_missing_wait_for_every_stage(self):
        # The producer comes round to a barrier whose phase nobody has seen end.
        with self.assertRaisesRegex(KernelFaultError, "too many arrivals"):
            is_right(PRODUCER_FIRST, sanitize=False, wait="")

    def test_missing_release(self):
        with self.assertRaisesRegex(KernelFaultError, "deadlock"):
            is_right(PRODUCER_FIRST, release=KEEP_ONE)


if __name__ == "__main__":
    unittest.main()

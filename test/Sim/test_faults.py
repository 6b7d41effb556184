# RUN: %python %s
"""Each fault of a running kernel is reported with its cause and its place."""

import unittest

import numpy as np
from simulate import KernelFaultError, run, tensor_map, wait

INIT = "setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [smem], 1; bar.sync 0;"
LOAD = "cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes"
WGMMA = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r0, %r1, %r2, %r3}"


class FaultTest(unittest.TestCase):
    def check(self, body, report, *, fields=(), **arguments):
        fields = {"dtype": "u32", "dims": [8, 4], "box": [8, 4], **dict(fields)}
        maps = {"map": tensor_map("x", strides_bytes=[32], **fields)}
        with self.assertRaisesRegex(KernelFaultError, report):
            run(body, {"x": np.zeros(32, np.uint32)}, maps=maps, **arguments)

    def test_report_names_line_instruction_and_thread(self):
        self.check(
            "ld.global.b32 %r0, [%x_t+8];",
            r"kernel.ptx': PTX line 16: out-of-bounds read of 4 bytes at global address "
            r"0x\w+: that is offset 128 in an allocation of 128 bytes\n"
            r"  in 'ld.global.b32', kernel 'test', block \(0, 0, 0\), thread \(30, 0, 0\)",
        )

    def test_out_of_bounds(self):
        self.check("st.global.b32 [%x+-4], 0;", "write of 4 bytes .* offset -4 in")
        self.check("mov.b64 %d0, 0; st.b32 [%d0], 0;", "no allocation is near")
        self.check("st.shared.b32 [smem+1024], 0;", "has 1024 bytes from address 0x400")
        self.check("ld.shared.b32 %r0, [%r7];", "shared address 0x7fff7fff")
        self.check(
            ".local .b32 own; mov.u64 %d0, own; ld.local.b32 %r0, [%d0+4];",
            "the thread has 4 bytes",
        )
        self.check("ld.b32 %r0, [%map+128];", "the parameters have 192 bytes")
        self.check("st.b32 [%map], 0;", "the space is read-only")
        self.check(
            "cvta.shared.u64 %d0, smem; ld.shared.b32 %r0, [%d0];", "out-of-bounds"
        )
        self.check(
            f"{WGMMA}, 64, 4096, 0, 1, 1, 0, 0;", "shared address 0x10000", threads=128
        )

    def test_misaligned(self):
        self.check(
            "ld.global.v2.b32 {%r0, %r1}, [%x_t];",
            r"misaligned read of 8 .*\n.*thread \(1, ",
        )
        self.check(
            "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [%smem+8];",
            "multiple of 16",
        )
        self.check("mbarrier.init.shared.b64 [%smem+4], 1;", "multiple of 8")
        self.check(
            f"{INIT} {LOAD} [smem+64], [%map, {{0, 0}}], [smem];", "multiple of 128"
        )
        self.check(
            f"{INIT} {LOAD} [smem+128], [%map, {{1, 0}}], [smem];", "misaligned box"
        )

    def test_tensor_maps(self):
        load = f"{INIT} {LOAD} [smem+128], [%map, {{0, 1}}], [smem];"
        self.check(
            load.replace("%map", "%x"),
            "illegal tensor map: the driver did not encode",
        )
        self.check(
            load.replace("2d", "1d").replace("0, 1}", "0}"), "it has rank 2, not 1"
        )
        self.check("cvta.shared.u64 %map, smem;" + load, "cannot be in shared memory")
        self.check(load, "offset 128 in an allocation of 128", fields={"dims": [8, 5]})
        self.check(load, "out-of-bounds write of 128 bytes at shared", shared=255)
        self.check(
            load, "does not model tensor maps with tf32", fields={"dtype": "tf32"}
        )
        store = "async.bulk.tensor.2d.global.shared::cta"
        self.check(
            f"cp.{store}.bulk_group [%map, {{0, -1}}], [smem];",
            "negative coordinate -1",
        )
        self.check(
            f"cp.reduce.{store}.min.bulk_group [%map, {{0, 0}}], [smem];",
            "cannot work on .f32",
            fields={"dtype": "f32"},
        )
        self.check(
            f"cp.reduce.{store}.add.bulk_group [%map, {{0, 0}}], [smem];",
            "cannot work on .s64",
            fields={"dtype": "i64", "dims": [4, 4], "box": [4, 4]},
        )
        self.check(
            "cp.async.bulk.prefetch.tensor.1d.L2.global [%map, {0}];", "rank 2, not 1"
        )

    def test_copy_sizes(self):
        self.check(
            "cp.async.ca.shared.global [smem], [%x], 4, %t;", "at most 4, but is 5"
        )
        self.check(
            "cp.async.bulk.global.shared::cta.bulk_group [%x], [smem], %t;",
            "multiple of 16, but is 1",
        )

    def test_prefetches(self):
        self.check("cp.async.bulk.prefetch.L2.global [%x], %t;", "of 16, but is 1")
        self.check("cp.async.bulk.prefetch.L2.global [%x+8], 16;", "misaligned read")

    def test_mbarriers(self):
        arrive = "mbarrier.arrive.shared.b64 _, [smem]"
        self.check(f"{arrive};", "mbarrier at shared address 0x400 is not initialized")
        self.check(
            f"{INIT} @%p0 mbarrier.inval.shared.b64 [smem]; {arrive};",
            "not initialized",
        )
        self.check(f"{INIT} @%p0 st.shared.b32 [smem], 0; {arrive};", "was overwritten")
        self.check(f"{INIT} {arrive}, 2;", "too many arrivals: 2 more")
        self.check(
            "mbarrier.init.shared.b64 [smem], %t;", "must be 1 to 1048575, but is 0"
        )
        self.check(
            f"{INIT} mbarrier.expect_tx.shared.b64 [smem], 600000;", "but is 1200000"
        )
        self.check(
            f"{INIT} mbarrier.arrive.noComplete.shared.b64 %d0, [smem], 1;",
            "completed the phase",
        )
        self.check("mbarrier.init.b64 [%x], 1;", "must be in shared memory")

    def test_named_barriers(self):
        self.check("bar.sync %t;", "must be the same in every lane")
        self.check("mov.b32 %r0, 16; bar.sync %r0;", "must be 0 to 15")
        self.check("mov.b32 %r0, 48; bar.sync 0, %r0;", "multiple of 32, but is 48")
        self.check(
            "bar.arrive 1, 64; bar.sync 1, 96;", "is 96, but earlier arrivals gave 64"
        )

    def test_warp_instructions(self):
        self.check("bar.warp.sync 0xffff;", "lane 16 is not in its own member mask")
        self.check(
            "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [smem];",
            "needs all 32 lanes",
            threads=31,
        )
        self.check(
            f"{WGMMA}, 64, 64, 0, 1, 1, 0, 0;", "fewer than four warps", threads=96
        )
        self.check("list: .branchtargets end; brx.idx %t, list; end:", "the index is 1")
        self.check(
            "setp.eq.u32 %p0, %t, 9; @%p0 trap;", r"trapped\n.*thread \(9, 0, 0\)"
        )

    def test_deadlock_lists_who_waits_for_what(self):
        self.check(
            f"""{INIT} @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [smem], 64;
            setp.lt.u32 %p1, %t, 64; @%p1 bar.sync 2;
            {wait("smem", 0)}""",
            r"deadlock in kernel 'test', block \(0, 0, 0\)\n"
            r"  warps  lanes  at           wait for                                         missing\n"
            r"  0, 1   all    PTX line 17  barrier 2                                        1 of 3 warps\n"
            r"  2      all    PTX line 19  phase 0 of the mbarrier at shared address 0x400  0 arrivals and 64 bytes",
            threads=96,
        )

    def test_other_deadlocks(self):
        self.check(
            "setp.lt.u32 %p0, %t, 8; @%p0 bra other; bar.sync 0; ret; other: bar.sync 0;",
            "0x000000ff  PTX line 16  the other lanes of a divergent aligned 'bar.sync'  lanes 0xffffff00",
        )
        self.check(
            """setp.lt.u32 %p0, %t, 128; @%p0 setmaxnreg.dec.sync.aligned.u32 40;
            @!%p0 setmaxnreg.inc.sync.aligned.u32 240;""",
            "the overdrawn register pool, to go from 168 to 240  64 registers a thread",
            threads=384,
        )
        self.check(
            f"""setp.ge.u32 %p0, %t, 96; @%p0 exit; wgmma.fence.sync.aligned;
            {WGMMA}, 64, 64, 0, 1, 1, 0, 0;
            wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;""",
            "a wgmma +its issue by warp 3",
            threads=128,
        )

    def test_step_limit(self):
        self.check("forever: bra forever;", "reached the step limit of 5000000")
        count = "mov.b32 %r0, 0; more: add.s32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 100; @%p0 bra more;"
        self.check(count, "step limit of 300", options=["--step-limit=300"])
        run(count, options=["--step-limit=310"])


if __name__ == "__main__":
    unittest.main()

# RUN: %python %s
"""Unwritten shared memory is a fault only where its value matters."""

import unittest

from sanitize import DRAIN, PROXY_FENCE, STORE, SanitizerTest

UNWRITTEN = "uninitialized read: nothing wrote shared address"
# `%r1` is garbage, and so is the upper half of `%r2`.
READ = "st.shared.b16 [%own], 1; ld.shared.b32 %r1, [%own+1024]; ld.shared.b32 %r2, [%own];"
KEEP = "st.global.b32 [%y_t], %r0;"
MATRIX = "sync.aligned.m8n8.x1"


class GarbageTest(SanitizerTest):
    def flows(self, body, clean, dirty, **arguments):
        self.needs(f"{READ} {body} {KEEP}", clean, UNWRITTEN, [dirty], **arguments)

    def test_report_names_the_read_and_the_use(self):
        self.faults(
            """setp.ne.u32 %p3, %t, 5; @%p3 st.shared.b32 [%own], 1;
            ld.shared.b32 %r1, [%own];
            add.s32 %r0, %r1, 1;
            st.global.b32 [%y_t], %r0;""",
            rf"PTX line 22: {UNWRITTEN} 0x414, but its value reaches this store to global memory\n"
            r".*thread \(5, 0, 0\)\n  the read is at PTX line 20\n.*thread \(5, 0, 0\)",
        )

    def test_arithmetic(self):
        for operation in (
            "add.f32",
            "max.f32",
            "min.f32",
            "max.s32",
            "min.u32",
            "xor.b32",
            "mul.lo.s32",
        ):
            self.flows(f"add.s32 %r3, %t, 1; {operation} %r0, %r3, <>;", "%t", "%r1")

    def test_garbage_does_not_cancel(self):
        self.flows("sub.s32 %r0, <>;", "%t, %t", "%r1, %r2")

    def test_overwritten(self):
        self.flows("mov.b32 %r0, %r1; <> mov.b32 %r0, 0;", "", "@%p0")
        self.flows("mov.b32 %r0, %r1; <> ld.global.b32 %r0, [%x];", "", "@%p0")

    def test_discarded(self):
        self.flows("setp.ne.u32 %p3, %t, <>; selp.b32 %r0, 0, %r1, %p3;", 64, 63)
        self.flows("and.b32 %r0, %r2, <>;", "0xffff", "0x1ffff")
        self.flows("prmt.b32 %r0, %r2, %t, <>;", "0x5410", "0x5420")
        self.flows("mov.b32 {%h0, %h1}, %r2; cvt.f32.f16 %r0, <>;", "%h0", "%h1")
        self.flows("add.f16x2 %r3, %r2, %r2; <> %r0, %r3, 16;", "shl.b32", "shr.u32")

    def test_shuffle(self):
        self.flows(
            "@%p0 mov.b32 %r1, 0; @!%p1 exit; shfl.sync.idx.b32 %r0, %r1, <>, 31, -1;",
            0,
            1,
        )

    def test_control(self):
        self.flows(
            "setp.eq.u32 %p3, <>, 42; @%p3 bra over; mov.b32 %r0, 1; over:", "%t", "%r1"
        )
        self.flows("setp.eq.u32 %p3, <>, 42; @%p3 mov.b32 %r0, 1;", "%t", "%r1")
        self.flows(
            "and.b32 %r3, <>, 4; cvt.u64.u32 %d0, %r3; add.s64 %d0, %d0, %x; ld.global.b32 %r3, [%d0];",
            "%r2",
            "%r1",
        )

    def test_memory(self):
        self.flows(
            "st.shared.b32 [%own+2048], <>; ld.shared.b32 %r0, [%own+2048];",
            "%t",
            "%r1",
        )
        self.flows(
            ".local .b32 slot; st.local.b32 [slot], %r2; ld.local.u16 %r0, [slot+<>];",
            0,
            2,
        )
        self.flows(
            "atom.shared.<> %r3, [%own+1024], 1; ld.shared.b32 %r0, [%own+1024];",
            "exch.b32",
            "add.u32",
        )
        self.flows("red.global.add.u32 [%x], <>;", "%t", "%r1")

    def test_call(self):
        function = """.func (.param .b32 out) pick(.param .b32 a, .reg .b32 b) {
        .reg .b32 r; ld.param.b32 r, [a]; st.param.b32 [out], r; ret; }"""
        body = """{ .param .b32 in; .param .b32 back; st.param.b32 [in], <>;
        call (back), pick, (in, %r1); ld.param.b32 %r0, [back]; }"""
        self.flows(body, "%t", "%r1", declarations=function)

    def test_bulk_store(self):
        body = f"st.shared.b32 [%own], 1; {PROXY_FENCE} bar.sync 0; @%p0 {STORE} [%y], [smem], <>; {DRAIN}"
        self.needs(body, 256, f"{UNWRITTEN} 0x500", [272])

    def test_mma_keeps_rows_apart(self):
        # The second register of A holds its lower eight rows.
        self.flows(
            """mov.b32 %r3, 0; mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32
            {%r4, %r5, %r6, %r7}, {%t, %r1}, {%t}, {%r3, %r3, %r3, %r3}; mov.b32 %r0, <>;""",
            "%r5",
            "%r6",
        )

    def test_transposed_matrix(self):
        # Only the first two of eight rows are written. Every fourth lane gets those.
        body = f"""setp.lt.u32 %p3, %t, 8; @%p3 st.shared.b32 [%own], 1; bar.warp.sync -1;
        mad.lo.s32 %r1, %t, 16, %smem; ldmatrix.{MATRIX}.trans.shared.b16 {{%r0}}, [%r1];
        and.b32 %r3, %t, 3; setp.eq.u32 %p3, %r3, <>; @%p3 {KEEP}"""
        self.needs(body, 0, UNWRITTEN, [1], threads=32)

    def test_wgmma_keeps_rows_and_columns_apart(self):
        # Only the first of the eight rows that the descriptor repeats is written.
        body = f"""setp.lt.u32 %p3, %t, 4; @%p3 st.shared.b32 [%own], 1; {PROXY_FENCE} bar.sync 0;
        wgmma.fence.sync.aligned;
        wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {{%r0, %r1, %r2, %r3}}, 64, 64, 0, 1, 1, 0, 0;
        wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; <>"""
        right = f"@%p0 {KEEP} @%p0 st.global.b32 [%y], %r2;"
        wrong = [
            "@%p0 st.global.b32 [%y], %r1;",
            f"setp.eq.u32 %p3, %t, 4; @%p3 {KEEP}",
        ]
        self.needs(body, right, UNWRITTEN, wrong, threads=128)


if __name__ == "__main__":
    unittest.main()

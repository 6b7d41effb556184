# RUN: %python %s
"""Races between threads, each beside the kernel that has none."""

import unittest

from sanitize import BARRIER, CLUSTER_SYNC, SanitizerTest, arrive, init, only
from simulate import wait

# Each thread reads the word of the thread whose number differs in these bits.
EXCHANGE = """st.shared.b32 [%own], %t; <>
xor.b32 %r1, %t, {}; mad.lo.s32 %r1, %r1, 4, %smem; ld.shared.b32 %r0, [%r1];"""
PEER = (
    ".reg .b32 %peer; xor.b32 %r1, %rank, 1; mapa.shared::cluster.u32 %peer, smem, %r1;"
)
PAIR = {"cluster": [2, 1, 1]}


def spin(load):
    return f"{{ again: {load}; setp.eq.u32 %p3, %r2, 0; @%p3 bra again; }}"


class BlockTest(SanitizerTest):
    def test_report_names_both_source_lines(self):
        self.faults(
            """.loc 1 4 9
            @%p0 st.shared.b32 [smem], 1; bar.arrive 1, 64; setp.eq.u32 %p3, %t, 33;
            .loc 1 7 3
            @%p3 st.shared.b32 [smem], 2;""",
            r"PTX line \d+ \(k.mlir:(4:9|7:3)\): race: this write of shared address 0x400 "
            r"is not ordered after a write by another thread\n"
            r"  in 'st.shared.b32', kernel 'test', block \(0, 0, 0\), thread \((0|33), 0, 0\)\n"
            r"  the earlier write is at PTX line \d+ \(k.mlir:(?!\1)(4:9|7:3)\)\n"
            r"  in 'st.shared.b32', block \(0, 0, 0\), thread \((?!\2)(0|33), 0, 0\)",
            declarations='.file 1 "k.mlir"',
        )

    def test_warps(self):
        wrong = ["", "bar.warp.sync -1;", "fence.sc.cta;", "bar.arrive 1, 64;"]
        self.needs(EXCHANGE.format(32), "bar.sync 0;", "race", wrong)

    def test_lanes(self):
        halves = "and.b32 %r2, %t, 16; shl.b32 %r2, 0xffff, %r2; bar.warp.sync %r2;"
        wrong = ["", halves, "shfl.sync.idx.b32 %r2, %t, 0, 31, -1;"]
        self.needs(EXCHANGE.format(16), "bar.warp.sync -1;", "race", wrong)
        self.needs(EXCHANGE.format(8), halves, "race")

    def test_a_write_waits_for_every_reader(self):
        body = """@%p0 st.shared.b32 [smem], 1; bar.sync 0; ld.shared.b32 %r0, [smem];
        <> @%p0 st.shared.b32 [smem], 2;"""
        wrong = ["", "setp.lt.u32 %p3, %t, 96; @%p3 bar.sync 1, 96;"]
        self.needs(body, "bar.sync 0;", "race", wrong, threads=128)

    def test_many_readers_are_all_kept(self):
        body = """@%p0 st.shared.b32 [smem], 1; bar.sync 0; setp.lt.u32 %p3, %t, <>;
        mov.b32 %r1, 0; again: ld.shared.b32 %r0, [smem]; add.s32 %r1, %r1, 1;
        setp.lt.and.u32 %p4, %r1, 40, %p3; @%p4 bra again;
        @%p3 bar.sync 1, <>; @%p0 st.shared.b32 [smem], 2;"""
        self.needs(body, "1024", "race", ["992"], threads=1024)

    def test_bytes_are_apart(self):
        body = "add.s32 %r1, %smem, %t; and.b32 %r1, %r1, <>; st.shared.b8 [%r1], %t;"
        self.needs(body, "-1", "race", ["-2"])

    def test_arriving_orders_only_one_way(self):
        body = f"""{only("%p1", "<>")}
        {only("!%p1", "bar.sync 1, 64; ld.shared.b32 %r0, [%own+-128];")}"""
        write, signal = "st.shared.b32 [%own], 1;", "bar.arrive 1, 64;"
        self.needs(body, write + signal, "race", [signal + write])

    def test_one_lane_arrives_for_its_warp(self):
        body = f"""{init(1)} @%p1 st.shared.b32 [%own], 1; <> @%p0 {arrive()}
        {wait(BARRIER, 0)} ld.shared.b32 %r0, [smem+20];"""
        self.needs(body, "bar.warp.sync -1;", "race", ["", "fence.acq_rel.cta;"])

    def test_relaxed_arrival(self):
        body = f"""{init(1)} @%p0 st.shared.b32 [smem], 1; <>
        @%p0 mbarrier.arrive.relaxed.cta.shared.b64 _, [{BARRIER}];
        {wait(BARRIER, 0)} ld.shared.b32 %r0, [smem];"""
        wrong = ["", "fence.acquire.cta;", "fence.mbarrier_init.release.cluster;"]
        self.needs(body, "fence.release.cta;", "race", wrong)

    def test_matrix_rows_belong_to_their_holders(self):
        body = """mad.lo.s32 %r1, %t, 16, %smem; st.shared.v4.b32 [%r1], {%t, %t, %t, %t};
        <> ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [%r1];"""
        self.needs(body, "bar.warp.sync -1;", "race")

    def test_same_value(self):
        self.prefers("<> st.shared.b32 [smem], 7;", "@%p0", "store the same value")

    def test_lock(self):
        body = """@%p0 st.shared.v2.b32 [smem], {0, 0}; bar.sync 0;
        again: atom.acquire.cta.shared.cas.b32 %r1, [smem], 0, 1; setp.ne.u32 %p3, %r1, 0; @%p3 bra again;
        ld.shared.b32 %r2, [smem+4]; add.s32 %r2, %r2, 1; st.shared.b32 [smem+4], %r2;
        atom.<>.cta.shared.exch.b32 %r1, [smem], 0;"""
        self.needs(body, "release", "race", ["relaxed", "acquire"])


class ClusterTest(SanitizerTest):
    def test_barrier(self):
        body = f"""{PEER} {CLUSTER_SYNC} @%p0 st.shared.b32 [smem], 1;
        <> barrier.cluster.wait; ld.shared::cluster.b32 %r0, [%peer]; {CLUSTER_SYNC}"""
        relaxed = "barrier.cluster.arrive.relaxed;"
        wrong = [relaxed, f"fence.acq_rel.cta; {relaxed}"]
        self.needs(body, "barrier.cluster.arrive;", "race", wrong, **PAIR)
        self.passes(body.replace("<>", f"fence.acq_rel.cluster; {relaxed}"), **PAIR)

    def test_scope_of_a_remote_arrival(self):
        body = f"""{PEER} {init(1)} {CLUSTER_SYNC} @%p0 st.shared::cluster.b32 [%peer], 1;
        @%p0 mbarrier.arrive.release.<>.shared::cluster.b64 _, [%peer+4096];
        again: mbarrier.try_wait.parity.acquire.cluster.shared.b64 %p3, [{BARRIER}], 0;
        @!%p3 bra again; ld.shared.b32 %r0, [smem];"""
        self.needs(body, "cluster", "race", ["cta"], **PAIR)

    def test_initialization_reaches_a_peer_through_its_fence(self):
        body = f"""{PEER} @%p0 mbarrier.init.shared.b64 [{BARRIER}], 1; <>
        barrier.cluster.arrive.relaxed; barrier.cluster.wait;
        @%p0 mbarrier.arrive.shared::cluster.b64 _, [%peer+4096]; {wait(BARRIER, 0)}"""
        fence = "fence.mbarrier_init.release.cluster;"
        self.needs(body, fence, "initialization of the mbarrier", **PAIR)

    def test_a_peer_must_have_started(self):
        body = f"{PEER} <> @%p0 st.shared::cluster.b32 [%peer], 1; {CLUSTER_SYNC}"
        self.needs(body, CLUSTER_SYNC, "after the start of block", **PAIR)

    def test_a_peer_must_not_exit(self):
        body = f"{PEER} {CLUSTER_SYNC} @%p2 ld.shared::cluster.b32 %r0, [%peer]; <>"
        self.needs(body, CLUSTER_SYNC, "block exits under a peer", **PAIR)


class GridTest(SanitizerTest):
    def test_blocks_write_the_same_value_to_one_place(self):
        body = "mad.wide.u32 %d0, %block, <>, %x_t; st.global.b32 [%d0], 1;"
        report = r"race: this write of global .*\n.*block \(1, 0, 0\).*\n.*\n.*block \(0, 0, 0\)"
        self.needs(body, "256", report, ["0", "252"], grid=[2, 1, 1])

    def test_a_late_block_overwrites_what_an_early_one_read(self):
        body = """setp.eq.u32 %p3, %block, <>; @%p3 ld.global.b32 %r0, [%x_t];
        setp.eq.u32 %p3, %block, 40; @%p3 st.global.b32 [%x_t], 1; ld.global.b32 %r0, [%y];"""
        self.needs(body, "40", "race", ["0", "39"], grid=[41, 1, 1])

    def test_atomics_need_a_common_scope(self):
        body = (
            "atom.relaxed.<>.global.add.u32 %r0, [%x], 1; red.global.add.u32 [%y], 1;"
        )
        self.needs(body, "gpu", "race", ["cta", "cluster"], grid=[2, 1, 1])

    def test_a_plain_read_races_with_an_atomic(self):
        body = "ld<>.global.b32 %r0, [%x]; red.global.add.u32 [%x], 1;"
        self.needs(body, ".relaxed.gpu", "race", grid=[2, 1, 1])

    def test_message(self):
        def kernel(send, receive):
            sender = f"st.global.b32 [%y_t], 1; bar.sync 0; {only('%p0', send)}"
            receiver = f"{only('%p0', receive)} bar.sync 0; ld.global.b32 %r0, [%y_t];"
            return only("%p2", sender) + only("!%p2", receiver)

        release = "st.release.gpu.global.b32 [%x], 1;"
        relaxed = "st.relaxed.gpu.global.b32 [%x], 1;"
        acquire = spin("ld.acquire.gpu.global.b32 %r2, [%x]")
        poll = spin("ld.volatile.global.b32 %r2, [%x]")
        grid = {"grid": [2, 1, 1]}
        wrong = [relaxed, f"fence.acq_rel.cta; {relaxed}", f"{relaxed} membar.gl;"]
        self.needs(kernel("<>", acquire), release, "race", wrong, **grid)
        self.passes(kernel(release + relaxed, acquire), **grid)
        wrong = [poll, f"membar.gl; {poll}", f"{poll} membar.cta;"]
        self.needs(
            kernel(f"membar.gl; {relaxed}", "<>"),
            f"{poll} membar.gl;",
            "race",
            wrong,
            **grid,
        )

    def test_last_block_reads_all_and_resets_the_counter(self):
        last = "ld.global.b32 %r0, [%y]; ld.global.b32 %r0, [%y+600]; st.global.b32 [%x], 0;"
        body = f"""@!%p0 exit; mad.wide.u32 %d0, %block, 4, %y; st.global.b32 [%d0], 1;
        atom.<>.gpu.global.add.u32 %r1, [%x], 1; setp.eq.u32 %p3, %r1, 299; {only("%p3", last)}"""
        wrong = ["relaxed", "acquire", "release"]
        self.needs(body, "acq_rel", "race", wrong, grid=[300, 1, 1], threads=1)

    def test_a_read_of_a_counter_orders_the_counting(self):
        body = """@!%p0 exit; atom.global.add.u32 %r1, [%x], 1;
        setp.eq.u32 %p3, %r1, <>; @%p3 st.global.b32 [%x], 0;"""
        self.needs(body, "3", "race", ["2"], grid=[4, 1, 1])


if __name__ == "__main__":
    unittest.main()

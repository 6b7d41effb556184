# RUN: %python %s
"""The order in which the blocks of a cluster run, and their mistakes."""

import unittest

import numpy as np
from numpy.testing import assert_array_equal
from simulate import POISON, SCHEDULES, KernelFaultError, run, tensor_map, wait

SYNC = "barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;"
# `%peer` and `%far` are the other block's shared memory, the second as a generic
# address. `%p0` holds in each block's first thread, and `%p1` in all of block 0.
START = """.reg .b32 %other, %peer; .reg .b64 %far; xor.b32 %other, %rank, 1;
mapa.shared::cluster.u32 %peer, smem, %other; cvta.shared.u64 %far, smem; mapa.u64 %far, %far, %other;
setp.eq.u32 %p0, %t, 0; setp.eq.u32 %p1, %rank, 0;"""
INIT = f"@%p0 mbarrier.init.shared.b64 [smem], 1; {SYNC}"
COMPLETE = "mbarrier::complete_tx::bytes"
LOAD = f"cp.async.bulk.shared::cluster.global.{COMPLETE}"
MULTICAST = f"{LOAD}.multicast::cluster [smem+128], [%x], 128, [smem]"
SEND = f"cp.async.bulk.shared::cluster.shared::cta.{COMPLETE}"
EXPECT = "@%p0 mbarrier.arrive.expect_tx.shared.b64 _, [smem], 128;"
X = np.arange(1, 33, dtype=np.uint32)


def run_pair(body, **arguments):
    """Returns what the first thread of each of two blocks has in `%r0` at the end."""
    body = f"{START} {body} mad.wide.u32 %d0, %rank, 4, %out; @%p0 st.global.b32 [%d0], %r0;"
    buffers = {"x": X, "out": np.zeros(2, np.uint32)}
    maps = {"map": tensor_map("x", "u32", [32], [], [32])}
    return run(body, buffers, maps=maps, cluster=[2, 1, 1], **arguments)["out"]


class OrderTest(unittest.TestCase):
    def check(self, body, low, high=None, **arguments):
        for schedule, want in zip(SCHEDULES, (low, high or low), strict=True):
            assert_array_equal(run_pair(body, schedule=schedule, **arguments), want)

    def test_the_favoured_block_runs_ahead_even_through_its_copies(self):
        body = f"""{INIT} {EXPECT} @%p0 {LOAD} [smem+128], [%x], 128, [smem]; {wait("smem", 0)}
        ld.global.b32 %r0, [%x+4]; @%p0 st.global.b32 [%x+4], 50;"""
        self.check(body, [2, 50], [50, 2], sanitize=False)

    def test_arriving_does_not_wait(self):
        body = """st.shared.b32 [smem], 7; barrier.cluster.arrive.release;
        ld.shared::cluster.b32 %r0, [%peer]; barrier.cluster.wait.acquire;"""
        self.check(body + SYNC, [POISON, 7], [7, POISON], sanitize=False)

    def test_threads_that_exit_leave_the_barrier(self):
        # One warp exits early, one after it arrives, and half of the last before.
        body = f"""setp.ge.u32 %p2, %t, 64; @%p2 exit;
        setp.ge.u32 %p2, %t, 16; setp.lt.and.u32 %p2, %t, 32, %p2; @%p2 exit;
        @%p0 st.shared.b32 [smem], %rank; barrier.cluster.arrive;
        setp.ge.u32 %p2, %t, 32; @%p2 exit; barrier.cluster.wait;
        ld.b32 %r0, [%far]; {SYNC}"""
        self.check(body, [1, 0], threads=96)
        self.check(f"@%p1 exit; {SYNC} {SYNC} mov.b32 %r0, 5;", [0, 5])

    def test_lanes_may_arrive_from_different_places(self):
        body = f"""@%p0 bra leader; barrier.cluster.arrive; bra joined;
        leader: st.shared.b32 [smem], %rank; barrier.cluster.arrive;
        joined: barrier.cluster.wait; ld.b32 %r0, [%far]; {SYNC}"""
        self.check(body, [1, 0])

    def test_a_block_can_spin_on_its_peer(self):
        body = f"""st.shared.b32 [smem], 0; {SYNC}
        @%p0 atom.shared::cluster.add.u32 %r1, [%peer], 3; @%p0 red.add.u32 [%far], 4;
        spin: ld.acquire.cluster.shared.b32 %r0, [smem]; setp.lt.u32 %p2, %r0, 7; @%p2 bra spin; {SYNC}"""
        self.check(body, [7, 7])

    def test_a_multicast_lands_in_each_block_when_that_waits(self):
        body = f"""st.shared.b32 [smem+128], 0; {INIT} {EXPECT}
        and.pred %p2, %p0, %p1; @%p2 {MULTICAST}, 3; {SYNC} @!%p1 bra skip; {wait("smem", 0)}
        skip: {SYNC} ld.shared.b32 %r0, [smem+128]; {wait("smem", 0)}"""
        self.check(body, [1, POISON], sanitize=False)

    def test_a_multicast_reaches_only_its_mask(self):
        body = f"""@%p0 st.shared.b32 [smem+128], 9; fence.proxy.async; {INIT} and.pred %p2, %p0, %p1;
        createpolicy.fractional.L2::evict_first.b64 %d1;
        @%p2 {LOAD}.multicast::cluster.L2::cache_hint [smem+128], [%x], 128, [smem], 2, %d1;
        @%p1 bra skip; {EXPECT} {wait("smem", 0)} skip: ld.shared.b32 %r0, [smem+128];"""
        self.check(body, [9, 1])

    def test_a_copy_between_blocks_reads_its_source_late(self):
        body = f"""st.shared.b32 [smem+256], 1; {INIT} {EXPECT}
        @%p0 {SEND} [%peer+128], [smem+256], 128, [%peer]; st.shared.b32 [smem+256], 2; {SYNC}
        {wait("smem", 0)} ld.shared.b32 %r0, [smem+128]; {SYNC}"""
        self.check(body, [2, 2], sanitize=False)

    def test_remote_transactions(self):
        body = f"""{INIT} @%p0 mbarrier.expect_tx.relaxed.cluster.b64 [%far], 48;
        @%p0 mbarrier.arrive_drop.release.cluster.shared::cluster.b64 _, [%peer]; {SYNC}
        mbarrier.test_wait.parity.shared.b64 %p2, [smem], 0; selp.b32 %r0, 1, 0, %p2; {SYNC}
        @%p0 mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [%peer], 48;
        {wait("smem", 0)}"""
        self.check(body, [0, 0])

    def test_vectors_are_stored_asynchronously(self):
        body = f"""{INIT} @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [smem], 16;
        @%p0 st.async.{COMPLETE}.v4.b32 [%far+16], {{%t, %t, %t, %rank}}, [%far];
        {wait("smem", 0)} ld.shared.b32 %r0, [smem+28];"""
        self.check(body, [1, 0])

    def test_an_address_in_the_block_is_one_in_the_cluster(self):
        body = """@%p0 st.shared::cluster.b32 [%smem], %rank; mapa.shared::cluster.u32 %r1, %peer, %rank;
        @%p0 ld.shared::cta.b32 %r0, [%r1];"""
        self.check(body, [0, 1])

    def test_wgmma_reads_its_own_block(self):
        # Each block fills both operands with its rank, in f16.
        body = """mul.lo.u32 %r1, %rank, 0x3c003c00; mad.lo.u32 %r2, %t, 4, %smem;
        st.shared.b32 [%r2], %r1; fence.proxy.async; bar.sync 0; wgmma.fence.sync.aligned;
        wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r4, %r5, %r6, %r7}, 64, 64, 0, 1, 1, 0, 0;
        wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; cvt.rni.u32.f32 %r0, %r4;"""
        self.check(body, [0, 16], threads=128)

    def test_bad_addresses_are_harmless_until_they_are_used(self):
        body = "cvta.to.shared.u64 %d1, %x; mapa.u64 %d2, %far, 99; mov.b32 %r0, 1;"
        self.check(body, [1, 1])


class FaultTest(unittest.TestCase):
    def check(self, body, report, schedules=SCHEDULES):
        for schedule in schedules:
            with self.assertRaisesRegex(KernelFaultError, report, msg=body):
                run_pair(body, schedule=schedule)

    def test_a_peer_is_out_of_reach_of_shared_cta(self):
        own = f"cp.async.bulk.tensor.1d.shared::cta.global.{COMPLETE}"
        for use in (
            "ld.shared.b32 %r0, [%peer];",
            "cvta.to.shared.u64 %d1, %far; st.shared::cta.b32 [%d1+64], 0;",
            "cvta.to.shared.u64 %d1, %far; cvt.u32.u64 %r1, %d1; red.shared.add.u32 [%r1+64], 1;",
            "ldmatrix.sync.aligned.m8n8.x1.b16 {%r0}, [%far];",
            "cp.async.ca.shared.global [%peer+64], [%x], 4;",
            "cp.async.bulk.global.shared::cta.bulk_group [%x], [%peer], 16;",
            "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%map, {0}], [%peer];",
            f"{own} [%peer+128], [%map, {{0}}], [smem];",
            f"{own} [smem+128], [%map, {{0}}], [%peer];",
            f"{SEND} [%peer+128], [%peer+256], 16, [%peer];",
            "mbarrier.arrive.shared.b64 _, [%peer];",
            "mbarrier.arrive.b64 %d1, [%far];",
            "mbarrier.init.b64 [%far], 1;",
            "mbarrier.inval.b64 [%far];",
            "mbarrier.try_wait.parity.b64 %p2, [%far], 0;",
            "mbarrier.test_wait.parity.shared.b64 %p2, [%peer], 0;",
            "cp.async.mbarrier.arrive.b64 [%far];",
        ):
            self.check(INIT + use, "the address is in another block of the cluster")

    def test_the_report_names_both_blocks(self):
        self.check(
            "@%p1 ld.shared.b32 %r0, [%peer];",
            r"illegal read of 4 bytes at shared address 0x1000400: the address is in another "
            r"block of the cluster, block \(1, 0, 0\) of rank 1, but this operand must be in "
            r"the block's own shared memory\n  in 'ld.shared.b32', kernel 'test', block \(0, 0, 0\)",
        )

    def test_other_memory_does_not_become_shared(self):
        local = ".local .b32 own; cvta.local.u64 %d1, own;"
        for body in (
            "cvta.to.shared.u64 %d1, %x; ld.shared.b32 %r0, [%d1+1024];",
            f"{local} cvta.to.shared.u64 %d1, %d1; st.shared.b32 [%d1+-4], 0;",
            "cvta.to.shared::cluster.u64 %d1, %map; ld.shared::cluster.b32 %r0, [%d1];",
            "mapa.u64 %d1, %x, 0; ld.b32 %r0, [%d1];",
        ):
            self.check(body, "from a generic pointer that is not in shared memory")

    def test_a_peer_has_exited(self):
        for use in (
            "ld.b32 %r0, [%far];",
            "st.shared::cluster.b32 [%peer+64], 0;",
            "mbarrier.arrive.shared::cluster.b64 _, [%peer];",
            f"{MULTICAST}, 3;",
            f"{LOAD} [%peer+128], [%x], 128, [%peer];",
        ):
            self.check(
                f"{INIT} @%p1 exit; {SYNC} @%p0 {use}",
                r"block exits under a peer: block \(0, 0, 0\) of rank 0 has exited before this",
            )

    def test_only_one_schedule_may_let_a_peer_exit(self):
        body = f"@%p0 st.shared.b32 [smem], 4; {SYNC} mov.b32 %r0, 0; @%p1 ld.b32 %r0, [%far];"
        assert_array_equal(run_pair(body, sanitize=False), [4, 0])
        self.check(body, "has exited before this read", SCHEDULES[1:])
        self.check(body, "nothing orders the exit of block", SCHEDULES[:1])

    def test_a_copy_is_in_flight_at_an_exit(self):
        first = f"{INIT} and.pred %p2, %p0, %p1;"
        self.check(
            f"{first} @%p2 {MULTICAST}, 2; {SYNC}",
            r"block exits under a peer: block \(1, 0, 0\) of rank 1 has exited while this "
            r"copy is in flight toward it\n  in 'cp.async.bulk.*, block \(0, 0, 0\)",
        )
        self.check(
            f"""{first} @%p2 {SEND} [%peer+128], [smem+256], 128, [%peer]; @%p1 exit;
            {SYNC} {EXPECT} {wait("smem", 0)}""",
            r"block \(0, 0, 0\) of rank 0 has exited while this copy has yet to read",
        )

    def test_ranks_and_masks_outside_the_cluster(self):
        load = (
            "mapa.shared::cluster.u32 %r1, smem, {}; ld.shared::cluster.b32 %r0, [%r1];"
        )
        self.check(
            load.format(2), "in rank 2, outside the cluster, whose last rank is 1"
        )
        self.check(load.format(256), "in rank 254 or above, outside the cluster")
        self.check("ld.b32 %r0, [%far+1024];", "the block has 1024 bytes from address")
        self.check(f"{INIT} {MULTICAST}, 5;", "ranks 0 to 1, but is 0x5")
        self.check(
            f"{INIT} mov.b16 %h0, 0; {MULTICAST}, %h0;", "ranks 0 to 1, but is 0x0"
        )

    def test_a_copy_signals_the_block_that_it_writes(self):
        for copy in (
            f"{LOAD} [%peer+128], [%x], 16, [smem];",
            f"{LOAD}.multicast::cluster [smem+128], [%x], 16, [%peer], 3;",
            f"{SEND} [%peer+128], [smem+256], 16, [smem];",
            f"st.async.shared::cluster.{COMPLETE}.b32 [%peer+128], %t, [%smem];",
        ):
            self.check(
                INIT + copy, "the mbarrier must be in the same block as the destination"
            )

    def test_some_copies_need_a_peer(self):
        operands = "[%smem+128], %t, [%smem];"
        for copy in (
            f"{SEND} [smem+128], [smem+256], 16, [smem];",
            f"red.async.relaxed.cluster.shared::cluster.{COMPLETE}.add.u32 {operands}",
        ):
            self.check(INIT + copy, "the destination must be in another block")
        with self.assertRaisesRegex(KernelFaultError, "more than one block"):
            run(f"st.async.shared::cluster.{COMPLETE}.b32 {operands}")

    def test_a_peer_has_yet_to_initialize(self):
        for use in (f"{MULTICAST}, 3;", "mbarrier.arrive.b64 _, [%far];"):
            self.check(
                f"@%p0 mbarrier.init.shared.b64 [smem], 1; bar.sync 0; @%p0 {use}",
                r"the mbarrier at shared address 0x\w+, in block .* of rank \d, is not initialized",
            )

    def test_the_barrier_is_used_in_turns(self):
        self.check("barrier.cluster.arrive; barrier.cluster.arrive;", "arrives twice")
        self.check(f"{SYNC} barrier.cluster.wait;", "without having arrived")

    def test_deadlock_covers_the_cluster(self):
        body = f"""{INIT} setp.eq.u32 %p2, %rank, 2; @%p2 exit; @%p1 bra stuck; {SYNC}
        stuck: {wait("smem", 0)}"""
        with self.assertRaisesRegex(
            KernelFaultError,
            r"deadlock in kernel 'test', cluster \(0, 0, 0\)\n"
            r"  block      warps  lanes  at +wait for +missing\n"
            r"  \(0, 0, 0\)  0, 1   all    PTX line \d+  phase 0 of the mbarrier .*\n"
            r"  \(1, 0, 0\)  0, 1   all    PTX line \d+  the cluster's barrier +2 warps\n"
            r"  \(2, 0, 0\) +nothing: it has exited",
        ):
            run(START + body, threads=64, cluster=[3, 1, 1])


if __name__ == "__main__":
    unittest.main()

# RUN: %python %s
"""Divergence, exchanges within a warp, and barriers."""

import unittest

import numpy as np
from numpy.testing import assert_array_equal
from simulate import POISON, SCHEDULES, run_threads, wait

LANE = np.arange(32)


class ThreadTest(unittest.TestCase):
    def check(self, body, want, threads=32, **arguments):
        for schedule in SCHEDULES:
            assert_array_equal(
                run_threads(body, threads, schedule=schedule, **arguments), want, body
            )


class ExchangeTest(ThreadTest):
    def test_shuffles(self):
        for operands, want in {
            "up.b32 %r0, %t, 3, 0": np.where(LANE < 3, LANE, LANE - 3),
            "down.b32 %r0, %t, 3, 0x181f": np.where(LANE % 8 < 5, LANE + 3, LANE),
            "bfly.b32 %r0, %t, 5, 31": LANE ^ 5,
            "idx.b32 %r0, %t, 2, 0x101f": LANE // 16 * 16 + 2,
        }.items():
            self.check(f"shfl.sync.{operands}, -1;", want)
        self.check(
            "shfl.sync.up.b32 %r1|%p0, %t, 3, 0, -1; selp.b32 %r0, 1, 0, %p0;",
            LANE >= 3,
        )

    def test_shuffle_from_outside_the_mask_is_poison(self):
        body = """mov.b32 %r0, 0; setp.lt.u32 %p0, %t, 16;
        @%p0 shfl.sync.idx.b32 %r0, %t, 20, 31, 0xffff;"""
        self.check(body, np.where(LANE < 16, POISON, 0))

    def test_votes(self):
        self.check(
            "setp.lt.u32 %p0, %t, 4; vote.sync.ballot.b32 %r0, !%p0, -1;", 0xFFFFFFF0
        )
        for mode, want in {
            "all": [0, 0, 1],
            "any": [0, 1, 1],
            "uni": [1, 0, 1],
        }.items():
            body = f"""setp.gt.u32 %p0, %t, 40; vote.sync.{mode}.pred %p1, %p0, -1;
            selp.b32 %r0, 1, 0, %p1;"""
            self.check(body, np.repeat(want, 32), threads=96)

    def test_match_and_redux(self):
        self.check(
            "shr.u32 %r1, %t, 3; match.any.sync.b32 %r0, %r1, -1;", 0xFF << (LANE & 24)
        )
        self.check("match.all.sync.b32 %r0, %t, -1;", 0)
        self.check("sub.s32 %r1, 5, %t; redux.sync.max.s32 %r0, %r1, -1;", 5)
        halves = """setp.lt.u32 %p0, %t, 16; selp.b32 %r1, 0xffff, 0xffff0000, %p0;
        redux.sync.add.u32 %r0, %t, %r1;"""
        self.check(halves, np.where(LANE < 16, 120, 376))

    def test_lane_masks_in_a_partial_warp(self):
        self.check(
            "mov.u32 %r0, %lanemask_le;", (2 << (np.arange(40) % 32)) - 1, threads=40
        )
        self.check("activemask.b32 %r0;", [0xFFFFFFFF] * 32 + [0xFF] * 8, threads=40)


class DivergenceTest(ThreadTest):
    def test_branch_laid_out_after_the_join(self):
        body = """mov.b32 %r1, 0; setp.lt.u32 %p0, %t, 5; @%p0 bra side;
        join: activemask.b32 %r2; shfl.sync.idx.b32 %r0, %r1, 0, 31, -1;
        add.s32 %r0, %r0, %r2; bra end;
        side: mov.b32 %r1, 8; bra join;
        end:"""
        self.check(body, 7)

    def test_loop_with_a_trip_count_for_each_lane(self):
        body = """mov.b32 %r1, 0;
        loop: add.s32 %r1, %r1, 1; setp.le.u32 %p0, %r1, %t; @%p0 bra loop;
        redux.sync.add.u32 %r0, %r1, -1;"""
        self.check(body, (LANE + 1).sum())

    def test_elected_lane_loops_while_the_others_wait(self):
        body = """elect.sync _|%p0, -1; @!%p0 bra join; mov.b32 %r1, 0;
        loop: add.s32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 10000; @%p1 bra loop;
        st.shared.b32 [smem], %r1;
        join: bar.sync 0; ld.shared.b32 %r0, [smem];"""
        self.check(body, 10000, threads=64)

    def test_exited_threads_do_not_hold_up_a_barrier(self):
        body = """setp.ge.u32 %p0, %t, 40; @%p0 exit;
        bar.red.popc.u32 %r0, 0, !%p0;"""
        self.check(body, [40] * 40 + [0] * 56, threads=96)

    def test_lanes_meet_at_different_instructions(self):
        for barrier in ("bar.warp.sync -1", "barrier.sync 1"):
            body = f"""setp.eq.u32 %p0, %t, 7; @%p0 bra writer;
            {barrier}; bra end;
            writer: st.shared.b32 [smem], 3; {barrier};
            end: ld.shared.b32 %r0, [smem];"""
            self.check(body, 3)

    def test_indexed_branch(self):
        body = """and.b32 %r1, %t, 1; list: .branchtargets even, odd; brx.idx %r1, list;
        odd: mov.b32 %r0, 11; bra end;
        even: mov.b32 %r0, 22;
        end:"""
        self.check(body, np.where(LANE % 2, 11, 22))


class BarrierTest(ThreadTest):
    def test_schedule_decides_a_race(self):
        body = """shr.u32 %r1, %t, 5; st.shared.b32 [smem], %r1;
        bar.sync 0; ld.shared.b32 %r0, [smem];"""
        assert_array_equal(
            run_threads(body, 96, schedule="low-warps-first", sanitize=False), 2
        )
        assert_array_equal(
            run_threads(body, 96, schedule="high-warps-first", sanitize=False), 0
        )

    def test_arrive_and_sync(self):
        body = """mov.b32 %r0, 5; setp.lt.u32 %p0, %t, 32;
        @%p0 st.shared.b32 [smem], 5; @%p0 bar.arrive 3, 64;
        @!%p0 barrier.sync.aligned 3, 64; @!%p0 ld.shared.b32 %r0, [smem];"""
        self.check(body, 5, threads=64)

    def test_reducing_barriers(self):
        for mode, want in {"and": 0, "or": 1}.items():
            body = f"""setp.eq.u32 %p0, %t, 33; barrier.red.{mode}.pred %p1, 2, 64, %p0;
            selp.b32 %r0, 1, 0, %p1;"""
            self.check(body, want, threads=64)

    def test_spin_on_a_flag(self):
        body = """st.shared.b32 [smem], 0; bar.sync 0;
        setp.eq.u32 %p0, %t, 40; @%p0 st.volatile.shared.b32 [smem], 9;
        spin: ld.volatile.shared.b32 %r0, [smem]; setp.eq.u32 %p1, %r0, 0; @%p1 bra spin;"""
        self.check(body, 9, threads=96)

    def test_lock_within_a_warp(self):
        body = """st.shared.v2.b32 [smem], {0, 0}; bar.sync 0;
        spin: atom.acquire.cta.shared.cas.b32 %r1, [smem], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra spin;
        ld.shared.b32 %r2, [smem+4]; add.s32 %r2, %r2, 1; st.shared.b32 [smem+4], %r2;
        atom.release.cta.shared.exch.b32 %r1, [smem], 0;
        bar.sync 0; ld.shared.b32 %r0, [smem+4];"""
        self.check(body, 64, threads=64)

    def test_registers_pass_between_warpgroups(self):
        body = """setp.lt.u32 %p0, %t, 128;
        @%p0 st.shared.b32 [smem], 4; @%p0 setmaxnreg.dec.sync.aligned.u32 40;
        @!%p0 setmaxnreg.inc.sync.aligned.u32 232; ld.shared.b32 %r0, [smem];"""
        self.check(body, 4, threads=384, sanitize=False)


class MBarrierTest(ThreadTest):
    def check_with_barrier(self, count, body, want, threads):
        start = f"""setp.eq.u32 %p0, %t, 0;
        @%p0 mbarrier.init.shared.b64 [smem], {count}; bar.sync 0;"""
        self.check(start + body, want, threads)

    def test_state_token(self):
        body = """@%p0 st.shared.b32 [smem+8], 6; mbarrier.arrive.shared.b64 %d0, [smem];
        again: mbarrier.test_wait.shared.b64 %p1, [smem], %d0; @!%p1 bra again;
        ld.shared.b32 %r0, [smem+8];"""
        self.check_with_barrier(64, body, 6, threads=64)

    def test_pending_count(self):
        body = """mbarrier.arrive.noComplete.shared.b64 %d0, [smem], 2;
        mbarrier.arrive.noComplete.shared.b64 %d0, [smem], 1;
        mbarrier.pending_count.b64 %r0, %d0;"""
        self.check_with_barrier(9, body, 7, threads=1)

    def test_bytes_hold_a_phase_open(self):
        body = """mbarrier.expect_tx.shared.b64 [smem], 48; mbarrier.arrive.shared.b64 _, [smem];
        mbarrier.try_wait.parity.shared.b64 %p1, [smem], 0, 1000;
        mbarrier.complete_tx.shared.b64 [smem], 48;
        mbarrier.try_wait.parity.acquire.cta.shared::cta.b64 %p2, [smem], 0;
        selp.b32 %r1, 1, 0, %p1; selp.b32 %r2, 2, 0, %p2; or.b32 %r0, %r1, %r2;"""
        self.check_with_barrier(1, body, 2, threads=1)

    def test_dropped_arrival(self):
        body = f"""mbarrier.arrive_drop.shared.b64 _, [smem]; mbarrier.arrive.shared.b64 _, [smem];
        {wait("smem", 0)} mbarrier.arrive.shared.b64 _, [smem];
        mbarrier.test_wait.parity.shared.b64 %p1, [smem], 1; selp.b32 %r0, 1, 0, %p1;"""
        self.check_with_barrier(2, body, 1, threads=1)

    def test_bounded_polling_ends(self):
        body = """mov.b32 %r0, 0;
        again: mbarrier.try_wait.parity.shared.b64 %p1, [smem], 0; add.s32 %r0, %r0, 1;
        setp.lt.and.u32 %p2, %r0, 100, !%p1; @%p2 bra again;"""
        self.check_with_barrier(1, body, 100, threads=32)


if __name__ == "__main__":
    unittest.main()

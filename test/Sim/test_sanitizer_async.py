# RUN: %python %s
"""Mistakes with copies, products and barriers, each beside the right kernel."""

import unittest

from sanitize import (
    BARRIER,
    CLUSTER_SYNC,
    DRAIN,
    LOAD,
    OTHER_BARRIER,
    PROXY_FENCE,
    STORE,
    SanitizerTest,
    arrive,
    init,
    load,
    only,
)
from simulate import wait

WAIT = wait(BARRIER, 0)
READ = "ld.shared.b32 %r0, [%own];"
WRITE = "st.shared.b32 [%own], %t;"
SYNC = "bar.sync 0;"
COPY = "cp.async.ca.shared.global [%own], [%x_t], 4;"

FENCE = "wgmma.fence.sync.aligned;"
COMMIT = "wgmma.commit_group.sync.aligned;"
FINISH = f"{COMMIT} wgmma.wait_group.sync.aligned 0;"
WGMMA = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16"
# Both operands are the first 128 bytes of shared memory, over and over.
PRODUCT = f"{WGMMA} {{%r4, %r5, %r6, %r7}}, 64, 64, 0, 1, 1, 0, 0;"
FROM_REGISTERS = (
    f"{WGMMA} {{%r4, %r5, %r6, %r7}}, {{%r8, %r8, %r8, %r8}}, 64, 0, 1, 1, 0;"
)
FILL = f"{WRITE} {PROXY_FENCE} {SYNC}"
WARPGROUP = {"threads": 128}


class CopyTest(SanitizerTest):
    def test_read_of_a_load_in_flight(self):
        body = f"{init(1)} {load()} <> {READ} {WAIT}"
        self.needs(body, WAIT, "race", ["", SYNC, wait(BARRIER, 1), only("%p0", WAIT)])

    def test_two_loads_into_one_place(self):
        body = f"""{init(1)} {load(128, 256)} @%p0 {LOAD} [smem+<>], [%x], 128, [{BARRIER}]; {WAIT}"""
        self.needs(body, "128", "race: .* a copy that writes it", ["112"])

    def test_a_load_does_not_release_its_issuers_writes(self):
        body = f"""{init(1)} @%p0 st.shared.b32 [smem+512], 1;
        @%p0 mbarrier.arrive.expect_tx.<>.cta.shared.b64 _, [{BARRIER}], 128;
        @%p0 {LOAD} [smem], [%x], 128, [{BARRIER}]; {WAIT} ld.shared.b32 %r0, [smem+512];"""
        self.needs(body, "release", "race", ["relaxed"])

    def test_write_then_store(self):
        body = f"{WRITE} <> @%p0 {STORE} [%y], [smem], 256; {DRAIN}"
        wrong = [SYNC, f"fence.proxy.async.global; {SYNC}"]
        self.needs(body, PROXY_FENCE + SYNC, "missing proxy fence", wrong)
        self.faults(body.replace("<>", PROXY_FENCE), "race|uninitialized")
        self.prefers(
            body, PROXY_FENCE + SYNC, "comes after the barrier", SYNC + PROXY_FENCE
        )

    def test_read_then_refill(self):
        body = f"{init(1)} {load()} {WAIT} {READ} <> {SYNC} {load()} {wait(BARRIER, 1)}"
        self.needs(body, PROXY_FENCE, "missing proxy fence: .* after a generic read")

    def test_any_signal_orders_a_refill_after_the_end_of_a_product(self):
        relaxed = f"mbarrier.arrive.relaxed.cta.shared.b64 _, [{OTHER_BARRIER}];"
        body = f"""{init(1)} {init(256, OTHER_BARRIER)} {load()} {WAIT} {FENCE} {PRODUCT}
        <> {wait(OTHER_BARRIER, 0)} {load()} {wait(BARRIER, 1)}"""
        # A thread's own read needs a release, though.
        wrong = [relaxed + FINISH, f"{FINISH} ld.shared.b32 %r0, [smem]; {relaxed}"]
        self.needs(body, FINISH + relaxed, "race", wrong, threads=256)

    def test_global_write_then_load(self):
        body = f"{init(1)} st.global.b32 [%x_t], 1; <> {SYNC} {load()} {WAIT}"
        wrong = ["", "fence.proxy.async.shared::cta;"]
        self.needs(body, "fence.proxy.async.global;", "missing proxy fence", wrong)

    def test_reuse_of_a_stores_source(self):
        body = f"""{FILL} @%p0 {STORE} [%y], [smem], 256; cp.async.bulk.commit_group;
        <> {WRITE} {DRAIN}"""
        done = "cp.async.bulk.wait_group.read 0;"
        wrong = [
            SYNC,
            done,
            SYNC + done,
            f"@!%p0 {done} {SYNC}",
            done.replace("0", "1") + SYNC,
        ]
        self.needs(body, done + SYNC, "race", wrong)

    def test_exit_under_a_store(self):
        body = f"{FILL} @%p0 {STORE} [%y], [smem], 256; <>"
        wrong = ["", "cp.async.bulk.commit_group;", "cp.async.bulk.wait_group 0;"]
        self.needs(body, DRAIN, "exits while this store still reads", wrong)
        self.prefers(body, DRAIN, "only for the reads", DRAIN.replace(" 0", ".read 0"))

    def test_exit_under_a_load(self):
        self.needs(
            f"{init(1)} {load()} <>", only("!%p1", WAIT), "after the end of this copy"
        )
        self.prefers(f"{COPY} <>", "cp.async.wait_all;", "before this copy is awaited")

    def test_reductions_commute_and_stores_do_not(self):
        body = f"{FILL} @%p0 <> [%y], [smem], 256; {DRAIN}"
        add = "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32"
        self.needs(body, add, "race", [STORE], grid=[2, 1, 1])

    def test_each_lane_awaits_only_its_own_copies(self):
        body = f"{COPY} <> xor.b32 %r1, %own, 4; ld.shared.b32 %r0, [%r1];"
        done, meet = "cp.async.wait_all;", "bar.warp.sync -1;"
        self.needs(body, done + meet, "race", [done, meet + done])

    def test_an_mbarrier_tracks_only_earlier_copies(self):
        track = f"cp.async.mbarrier.arrive.noinc.shared.b64 [{BARRIER}];"
        body = f"{init(64)} <> {WAIT} ld.shared.b32 %r0, [smem];"
        self.needs(body, COPY + track, "race", [track + COPY])

    def test_multicast_waits_for_every_receiver(self):
        expect = f"@%p0 mbarrier.arrive.expect_tx.shared.b64 _, [{BARRIER}], 128;"
        body = f"""{init(1)} {CLUSTER_SYNC} {READ} {PROXY_FENCE} {expect} <> and.pred %p3, %p0, %p2;
        @%p3 {LOAD}.multicast::cluster [smem], [%x], 128, [{BARRIER}], 3; {WAIT}"""
        self.needs(body, CLUSTER_SYNC, "race", [SYNC], cluster=[2, 1, 1])

    def test_swizzle_needs_alignment(self):
        body = f""".shared .align <> .b8 tile[1024]; .shared .align 8 .b64 full;
        @!%p0 exit; mbarrier.init.shared.b64 [full], 1; {PROXY_FENCE}
        mbarrier.arrive.expect_tx.shared.b64 _, [full], 1024;
        cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes
            [tile], [%map, {{0, 0}}], [full]; {wait("full", 0)}"""
        self.prefers(body, "1024", "repeats every 1024 bytes", "128", alignment=16)


class PhaseTest(SanitizerTest):
    def test_use_before_initialization(self):
        body = f"@%p0 mbarrier.init.shared.b64 [{BARRIER}], 64; <> {arrive()}"
        self.needs(body, SYNC, "(initialization of the mbarrier|is not initialized)")

    def test_initialization_without_a_fence(self):
        body = (
            f"@%p0 mbarrier.init.shared.b64 [{BARRIER}], 1; <> {SYNC} {load()} {WAIT}"
        )
        self.prefers(body, PROXY_FENCE, "neither fence.mbarrier_init nor")

    def test_second_initialization(self):
        body = f"{init(64)} {arrive()} {WAIT} {SYNC} <> {init(64)} {arrive()} {WAIT}"
        self.prefers(
            body, f"@%p0 mbarrier.inval.shared.b64 [{BARRIER}];", "initialized again"
        )

    def test_invalidation_under_a_waiter(self):
        body = f"{init(1)} {wait(BARRIER, 1)} <> @%p0 mbarrier.inval.shared.b64 [{BARRIER}];"
        self.needs(body, SYNC, "(race|is not initialized)")

    def test_too_many_arrivals(self):
        self.needs(
            f"{init('<>')} {arrive()} {WAIT}", "64", "(over-arrived|lapped)", [63, 32]
        )

    def test_too_few_bytes(self):
        body = f"{init(1)} {load(128, '<>')} @%p0 {LOAD} [smem+128], [%x], 128, [{BARRIER}]; {WAIT}"
        self.needs(body, 256, "(over-arrived|lapped)", [128])

    def test_a_waiter_is_lapped(self):
        body = f"""{init(1)} @%p0 {arrive()} {WAIT} <> @%p0 {arrive()}"""
        self.needs(body, SYNC, "(lapped mbarrier|deadlock)", ["", "bar.warp.sync -1;"])

    def test_a_lane_is_lapped(self):
        body = f"""{init(1)} @%p0 {arrive()} {WAIT} <> @%p0 {arrive()}"""
        self.needs(body, "elect.sync _|%p3, -1;", "lapped mbarrier", threads=32)

    def test_a_waiter_comes_a_lap_early(self):
        # The second warp waits for the third phase, and its parity is the first's.
        phases = "".join(f"{arrive()} {wait(BARRIER, phase % 2)}" for phase in range(2))
        first = only("%p0", f"{phases} {arrive(OTHER_BARRIER)} {arrive()}")
        body = (
            f"{init(1)} {init(1, OTHER_BARRIER)} {first} {only('!%p1', f'<> {WAIT}')}"
        )
        self.needs(body, wait(OTHER_BARRIER, 0), "lapped mbarrier")

    def test_two_groups_share_a_named_barrier(self):
        body = "shr.u32 %r1, %t, 6; mad.lo.u32 %r1, %r1, <>, 1; bar.sync %r1, 64;"
        self.needs(body, 1, "over-arrived barrier", [0], threads=128)


class ProductTest(SanitizerTest):
    def test_write_then_product(self):
        body = f"{WRITE} <> {SYNC} {FENCE} {PRODUCT} {FINISH}"
        self.needs(body, PROXY_FENCE, "missing proxy fence", **WARPGROUP)

    def test_copy_then_product(self):
        body = f"{COPY} cp.async.wait_all; {SYNC} <> {FENCE} {PRODUCT} {FINISH}"
        self.prefers(body, PROXY_FENCE, "missing proxy fence", **WARPGROUP)

    def test_write_under_a_product(self):
        body = f"{FILL} {FENCE} {PRODUCT} <> {WRITE} {FINISH}"
        wrong = [SYNC, COMMIT + SYNC, FINISH.replace(" 0", " 1") + SYNC]
        self.needs(body, FINISH, "race: .* a wgmma that reads it", wrong, **WARPGROUP)

    def test_accumulator_in_flight(self):
        body = f"{FILL} {FENCE} {PRODUCT} <> {{}} {FINISH}"
        for touch in ("add.f32 %r0, %r5, %r5;", "ld.global.b32 %r5, [%x];"):
            self.needs(
                body.replace("{}", touch),
                FINISH,
                "touches an accumulator",
                ["", COMMIT],
                **WARPGROUP,
            )
        move = body.replace("{}", "mov.b32 %r0, %r5;")
        self.prefers(move, FINISH, "moves an accumulator", **WARPGROUP)
        copy = body.replace("{}", "mov.b32 %r0, %r5; st.global.b32 [%y_t], %r0;")
        self.faults(copy.replace("<>", ""), "touches an accumulator", **WARPGROUP)

    def test_operand_in_flight(self):
        body = f"{FILL} {FENCE} {FROM_REGISTERS} <> add.s32 %r8, %t, 1; {FINISH}"
        self.prefers(body, FINISH, "reads as A", **WARPGROUP)

    def test_missing_fence(self):
        self.needs(
            f"{FILL} <> {PRODUCT} {PRODUCT} {FINISH}",
            FENCE,
            "before the first",
            **WARPGROUP,
        )
        for register, product in [("%r5", PRODUCT), ("%r8", FROM_REGISTERS)]:
            body = f"{FILL} {FENCE} add.s32 {register}, %t, 1; <> {product} {FINISH}"
            self.needs(
                body, FENCE, "missing wgmma.fence: none lies between", **WARPGROUP
            )
        body = f"{FILL} {FENCE} mov.b32 %r5, 0; <> {PRODUCT} {FINISH}"
        self.prefers(body, FENCE, "a move of one of its registers", **WARPGROUP)

    def test_exit_under_a_product(self):
        self.needs(
            f"{FILL} {FENCE} {PRODUCT} <>",
            FINISH,
            "before this wgmma is awaited",
            **WARPGROUP,
        )

    def test_tf32_bits(self):
        body = """mov.b32 %r1, 0x3f800001; <>
        mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {%r4, %r5, %r6, %r7}, {%r1, %r1}, {%r1}, {%r4, %r5, %r6, %r7};"""
        self.prefers(body, "cvt.rna.tf32.f32 %r1, %r1;", "plain f32 bits")


class AlignmentTest(SanitizerTest):
    def test_guard(self):
        body = "setp.lt.u32 %p3, %t, <>; @%p3 bar.sync 1, 32;"
        self.needs(body, 32, "divergent aligned instruction: its guard", [16])

    def test_lanes_may_exit_but_not_go_around(self):
        body = (
            f"setp.lt.u32 %p3, %t, 48; <> {only('%p3', SYNC)} st.global.b32 [%y_t], 1;"
        )
        self.needs(body, "@!%p3 exit;", "lanes 0xffff0000 have gone on without it")

    def test_warpgroup(self):
        self.needs(
            f"setp.lt.u32 %p3, %t, <>; @%p3 {FENCE}",
            128,
            "never execute it",
            [96],
            threads=256,
        )
        body = f"setp.lt.u32 %p3, %t, <>; @%p3 {FENCE} @!%p3 {FENCE}"
        self.needs(body, 128, "executes another one in its place", [64], threads=256)

    def test_register_counts(self):
        def resize(action, count):
            return f"setmaxnreg.{action}.sync.aligned.u32 {count};"

        shrink, regrow = resize("dec", 64), SYNC + resize("inc", 128)
        self.needs(
            f"{shrink} {SYNC} {resize('dec', '<>')} {regrow}",
            56,
            "cannot shrink",
            [72],
            **WARPGROUP,
        )
        self.needs(
            f"{shrink} {SYNC} {resize('inc', '<>')} {regrow}",
            72,
            "cannot grow",
            [56],
            **WARPGROUP,
        )
        self.prefers(f"{shrink} <> {shrink}", SYNC, "has not synchronized", **WARPGROUP)
        apart = f"@%p1 {shrink} @!%p1 {resize('dec', '<>')} {regrow}"
        self.faults(apart.replace("<>", "56"), "ask for", **WARPGROUP)
        self.prefers(
            "<>", shrink, "at different places", apart.replace("<>", "64"), **WARPGROUP
        )
        split = f"setp.lt.u32 %p3, %t, 128; @%p3 {resize('dec', 40)} @!%p3 {resize('inc', '<>')}"
        self.needs(
            split, 232, r"deadlock[\s\S]*overdrawn register pool", [240], threads=384
        )


if __name__ == "__main__":
    unittest.main()

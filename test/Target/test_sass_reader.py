# RUN: %python %s
"""harness.sass, on listings whose answers can be counted by eye."""

import unittest

from harness import sass

WAIT = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R2"
PRODUCT = "HGMMA.64x256x16.F32.BF16 R24, gdesc[UR8], R24"
COMMITTED = f"{PRODUCT}, gsb0"
DRAIN, KEEP_ONE = (f"WARPGROUP.DEPBAR.LE gsb0, {count}" for count in ("0x0", "0x1"))
STEP = 64 * 256 * 16


def analyze(code, threads=None):
    """`code` has labels such as `top:`, and branches such as `BRA ->top`."""
    lines = []
    if threads:
        lines += ['.section .nv.info.k,"",@"SHT_CUDA_INFO"', "// EIATTR_REQNTID"]
        lines += [f"/*0000*/ .word {extent:#010x}" for extent in (threads, 1, 1)]
    lines.append('\t.section\t.text.k,"ax",@progbits')
    for place, word in enumerate(map(str.strip, code.split(";"))):
        label, _, word = word.rpartition(":")
        if label:
            lines.append(f".L_{label}:")
        start, arrow, target = word.partition("->")
        word = f"{start}`(.L_{target})" if arrow else word
        lines.append(f"    /*{16 * place:04x}*/ {word} ;")
    return sass.analyze(sass.parse("\n".join(lines))["k"])


def loop(body, **options):
    return analyze(f"NOP; top: {body}; @P1 BRA ->top; EXIT", **options).main


def opcodes(path):
    return " ".join(each.opcode.partition(".")[0] for each in path)


class PathTest(unittest.TestCase):
    def test_a_retry_out_of_line_is_left_out(self):
        report = analyze(f"""
            top: {WAIT}; @!P0 BRA ->retry; go: {COMMITTED}; @P1 BRA ->top; EXIT;
            retry: YIELD; {WAIT}; @!P0 BRA ->retry; BRA ->go""")
        self.assertEqual(opcodes(report.main.path), "SYNCS BRA HGMMA BRA")

    def test_a_retry_in_line_is_left_out(self):
        for branch in ("@P0 BRA ->go", "BRA P0, ->go"):
            trip = loop(
                f"{WAIT}; {branch}; spin: {WAIT}; @!P0 BRA ->spin; go: {PRODUCT}"
            )
            self.assertEqual(opcodes(trip.path), "SYNCS BRA HGMMA BRA")

    def test_an_optional_mask_is_no_part_of_the_steady_state(self):
        mask, release = "FSEL R1, R1, R2, P3", "@P4 BRA ->end; NOP; end: NOP"
        trip = loop(f"{PRODUCT}; @P2 BRA ->go; {mask}; go: {release}")
        self.assertEqual(opcodes(trip.path), "HGMMA BRA BRA NOP NOP BRA")
        self.assertEqual(trip.longest, 7)
        for body in f"{PRODUCT}; {mask}", f"@P2 BRA ->go; {mask}; {PRODUCT}; go: NOP":
            self.assertIn("FSEL", opcodes(loop(body).path))

    def test_a_wait_from_the_previous_trip_is_followed(self):
        report = analyze(f"""
            {WAIT}; top: @P0 BRA ->go; NANOSLEEP 0x1; go: {PRODUCT}; {WAIT};
            @P1 BRA ->top; EXIT""")
        self.assertEqual(opcodes(report.main.path), "BRA HGMMA SYNCS BRA")

    def test_an_overwritten_predicate_decides_nothing(self):
        for write in ("ISETP.NE.AND P0, PT, R1, RZ, PT", "IADD3 R1, P0, R1, R2, RZ"):
            trip = loop(f"{WAIT}; {write}; @P0 BRA ->go; MOV R1, R2; go: {PRODUCT}")
            self.assertEqual((len(trip.path), trip.shortest), (6, 5))

    def test_work_out_of_line_counts(self):
        report = analyze(f"""
            top: {COMMITTED}; BRA.U !UP0, ->far; back: @P1 BRA ->top; EXIT;
            far: MOV R1, R2; SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR4], RZ; BRA ->back""")
        self.assertEqual(opcodes(report.main.path), "HGMMA BRA MOV SYNCS BRA BRA")
        self.assertEqual(report.main.shortest, 3)

    def test_the_path_of_a_diverged_warp_is_left_out(self):
        report = analyze(f"""
            top: {PRODUCT}; BRA.DIV UR4, ->slow; back: @P1 BRA ->top; EXIT;
            slow: WARPSYNC.ALL; BRA ->back""")
        self.assertEqual(opcodes(report.main.path), "HGMMA BRA BRA")


class ShapeTest(unittest.TestCase):
    def test_counts_are_scaled_by_work(self):
        self.assertEqual(loop(f"{PRODUCT}; NOP; {PRODUCT}").instructions_per(STEP), 2)
        half = PRODUCT.replace("x256x", "x128x")
        self.assertEqual(loop(half).instructions_per(STEP), 4)
        trip = loop("HMMA.16816.F32.BF16 R4, R8, R12, R4")
        self.assertEqual(trip.multiply_adds, 16 * 8 * 16)

    def test_the_main_loop_is_the_unrolled_one_without_masks(self):
        report = analyze(f"""
            {PRODUCT};
            masked: {PRODUCT}; FSEL R1, R1, -INF, P2; {PRODUCT}; @P1 BRA ->masked;
            whole: {PRODUCT}; {PRODUCT}; @P1 BRA ->whole;
            rest: {PRODUCT}; @P1 BRA ->rest; EXIT""")
        self.assertEqual([len(trip.path) for trip in report.product_loops], [3, 4, 2])

    def test_roles_in_persistent_loops(self):
        report = analyze(f"""
            @P2 BRA ->tile;
            next: MOV R1, R2; fill: {WAIT}; @!P0 BRA ->fill; UTMALDG.2D [UR8], [UR4];
            UTMALDG.2D [UR8], [UR4]; @P1 BRA ->fill; @P3 BRA ->next; EXIT;
            tile: {PRODUCT}; step: {COMMITTED}; {KEEP_ONE}; @P1 BRA ->step;
            {DRAIN}; UTMASTG.2D [UR8], [UR4]; @P3 BRA ->tile; NOP; EXIT""")
        self.assertEqual([len(trip.path) for trip in report.product_loops], [3])
        self.assertEqual((len(report.producer.path), report.producer.copies), (5, 2))
        self.assertEqual(opcodes(report.epilogue), "WARPGROUP UTMASTG BRA")

    def test_an_epilogue_ends_at_the_last_exit_and_no_trap(self):
        report = analyze(f"""
            top: {PRODUCT}; @P1 BRA ->top; @P2 EXIT; @P3 BRA ->bad; STL [R1], R2; EXIT;
            bad: NOP; NOP; CALL.ABS.NOINC R10; BPT.TRAP 0x1""")
        self.assertEqual(opcodes(report.epilogue), "EXIT BRA STL EXIT")
        self.assertEqual((report.calls, report.local_accesses), (1, 1))
        self.assertIsNone(report.producer)

    def test_a_kernel_without_products_has_no_main_loop(self):
        with self.assertRaisesRegex(ValueError, "no loop with a tensor-core product"):
            loop("FADD R1, R1, R2")

    def test_only_a_barrier_of_all_threads_is_block_wide(self):
        for barrier, expected in {
            "BAR.SYNC.DEFER_BLOCKING 0x0": 1,
            "BAR.RED.OR.DEFER_BLOCKING 0x0, P0": 1,
            "BAR.SYNC.DEFER_BLOCKING 0x2, 0x180": 1,
            "UCGABAR_WAIT": 1,
            "BAR.SYNC.DEFER_BLOCKING 0x2, 0x100": 0,
            "BAR.ARV 0x2, 0x180": 0,
        }.items():
            trip = loop(f"{PRODUCT}; {barrier}", threads=384)
            self.assertEqual(trip.block_barriers, expected, barrier)


class FlightTest(unittest.TestCase):
    def test_across_the_back_edge(self):
        commit = "HGMMA.64x8x16.F16 RZ, gdesc[URZ], RZ, !UPT, gsb0"
        for body, expected in {
            f"{PRODUCT}; {COMMITTED}; {KEEP_ONE}": True,
            f"{KEEP_ONE}; {COMMITTED}": True,
            f"{PRODUCT}; {commit}; {KEEP_ONE}": True,
            f"{COMMITTED}; {commit}; {KEEP_ONE}": False,
            f"{COMMITTED}; {DRAIN}": False,
            f"{DRAIN}; {COMMITTED}": False,
            "HMMA.16816.F32 R4, R8, R12, R4": False,
        }.items():
            self.assertEqual(loop(body).keeps_product_in_flight, expected, body)

    def test_exponentials(self):
        exp = "MUFU.EX2 R1, R1"
        for body, expected in {
            f"{COMMITTED}; {DRAIN}; {exp}; {exp}; {COMMITTED}; {DRAIN}": 0,
            f"{COMMITTED}; {COMMITTED}; {KEEP_ONE}; {exp}; {exp}; {DRAIN}": 2,
            f"{exp}; {DRAIN}; {exp}; {COMMITTED}": 1,
        }.items():
            trip = loop(body)
            self.assertEqual(trip.exponentials, 2)
            self.assertEqual(trip.overlapped_exponentials, expected, body)


class LogTest(unittest.TestCase):
    def test_notes_and_spills(self):
        log = """ptxas info    : (C7515) Potential Performance Loss
            8 bytes stack frame, 12 bytes spill stores, 16 bytes spill loads
            k.mlir:3:1: warning: ptxas spills 40 bytes of registers; use smaller"""
        self.assertEqual(sass.find_notes(log), ["C7515"])
        self.assertEqual(sass.count_spilled_bytes(log), 52)


if __name__ == "__main__":
    unittest.main()

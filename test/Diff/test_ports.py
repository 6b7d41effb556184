# RUN: %python %s
"""tile-diff on bytecode of cuTile Python: ports, folders of dumps, and traces."""

import os
import pty
import subprocess
import sys
import unittest
from pathlib import Path

import cuda.tile as ct
from diffing import DiffTest

import harness

sys.path.append(str(Path(__file__).resolve().parents[1] / "TileIR"))
import kernels
from cutile import VERSIONS, array, emit, export, scalar

ZERO = ct.PaddingMode.ZERO
MATRIX = array(ct.float16, 2, aligned=True)
SIGNATURE = [MATRIX] * 3 + [64, 64, 32]
VECTOR = array(ct.float32, 1)


@ct.kernel
def original(a, b, c, m: kernels.Extent, n: kernels.Extent, k: kernels.Extent):
    columns = ct.cdiv(c.shape[1], n)
    row, column = min(ct.bid(0) // columns, 99), ct.bid(0) % columns
    kernels.multiply_tile(a, b, c, row, column, m, n, k)


@ct.kernel
def port(c, a, b, m: kernels.Extent, n: kernels.Extent, k: kernels.Extent):
    block = ct.bid(0)
    columns = (n + c.shape[1] - 1) // n
    column, row = block % columns, block // columns
    if row > 99:
        row = 99
    sums = ct.zeros((m, n), ct.float32)
    for i in range((a.shape[1] + k - 1) // k):
        second = ct.load(b, (i, column), (k, n), padding_mode=ZERO)
        first = ct.load(a, (row, i), (m, k), padding_mode=ZERO)
        sums = ct.mma(first, second, sums)
    ct.store(c, (row, column), sums.astype(ct.float16))


class PortTest(DiffTest):
    def test_a_faithful_port(self):
        old, new = export(original, SIGNATURE), export(port, SIGNATURE)
        self.assertEqual(self.compare(old, new).status, 1)
        for pairs in ("0=1,1=2,2=0", "arg2=%arg0"):
            result = self.compare(old, new, f"--map={pairs}", "--strict")
            self.assertEqual(result.status, 0, result.differences)
            self.assertLessEqual(
                {"ceil-division", "index-space", "min-max", "op-order"},
                result.get_rules(),
            )
        (query,) = (x for x in result.differences if x["rule"] == "index-space")
        self.assertRegex(query["old"]["location"], r"kernels.py:\d+:\d+")
        self.assertRegex(query["new"]["location"], r"test_ports.py:\d+:\d+")

    def test_what_a_signature_can_lose(self):
        old = export(original, SIGNATURE)
        for matrix, rule in [
            (array(ct.float16, 2), "lost-divisibility"),
            (
                array(ct.float16, 2, aligned=True, stride_constant=None),
                "innermost-stride",
            ),
        ]:
            result = self.compare(old, export(original, [matrix, *SIGNATURE[1:]]))
            self.assertEqual(result.get_rules("must-match"), {rule})

    def test_versions_and_text_are_the_same(self):
        signature = [array(ct.float16, 4)] * 4 + [scalar(ct.float32), 64, 64, 64]
        files = [export(kernels.attention, signature, version=x) for x in VERSIONS]
        for other in [*files[1:], emit(files[0])]:
            self.assertEqual(self.compare(files[0], other, "--strict").differences, [])

    def test_against_our_own_dialect(self):
        signature = [array(ct.bfloat16, 2)] * 3 + [128, 256, 32]
        result = self.compare(
            harness.example("gemm.mlir"), export(kernels.matmul_transposed, signature)
        )
        self.assertEqual(result.get_rules("must-match"), {"token-count"})

    def test_without_debug_information(self):
        old, new = (export(original, SIGNATURE, debug_info=x) for x in ("line", "none"))
        (difference,) = self.compare(old, new).differences
        self.assertEqual(difference["rule"], "debug-locations")
        self.assertRegex(difference["new"]["location"], r"new, byte \d+")

    def test_strided_views(self):
        def copying(steps, factor):
            @ct.kernel
            def kernel(x, y):
                tiles = x.tiled_view((8,), traversal_steps=steps)
                ct.store(y, (ct.bid(0),), tiles.load((ct.bid(0) * factor,)))

            return export(kernel, [VECTOR] * 2)

        result = self.compare(copying((16,), 1), copying(None, 2))
        self.assertEqual(
            (result.status, result.get_rules("known-gap")), (0, {"strided-view"})
        )
        self.assertEqual(self.compare(copying((1,), 8), copying(None, 1)).status, 0)
        self.assertEqual(self.compare(copying((12,), 1), copying(None, 2)).status, 1)

    def check_spellings(self, one, other, status=0):
        def storing(function):
            @ct.kernel
            def kernel(x, out, n, m):
                ct.store(out, (ct.bid(0),), function(x, n, m))

            return export(kernel, [VECTOR, array(ct.int32, 1), *[scalar(ct.int32)] * 2])

        result = self.compare(storing(one), storing(other))
        self.assertEqual(result.status, status, result.differences)

    def test_rounding_up_what_may_itself_overflow(self):
        def causal(x, n, m):
            return (ct.bid(0) + 1) * 48

        def difference(x, n, m):
            return n - m

        def shorter(x, n, m):
            return x.shape[0] - 1

        def tiles(x, n, m):
            return ct.num_tiles(x, 0, (16,))

        for value in (causal, difference, shorter, tiles):
            self.check_rounding_up(value)

    def check_rounding_up(self, value):
        def upward(x, n, m):
            return ct.cdiv(value(x, n, m), 64) + ct.cdiv(
                value(x, n, m), ct.num_blocks(0)
            )

        def by_hand(x, n, m):
            a, b = value(x, n, m), ct.num_blocks(0)
            return (a + 63) // 64 + (a + b - 1) // b

        def too_far(x, n, m):
            a, b = value(x, n, m), ct.num_blocks(0)
            return (a + 64) // 64 + (a + b - 1) // b

        self.check_spellings(upward, by_hand)
        self.check_spellings(upward, too_far, status=1)

    def test_other_spellings(self):
        def short(x, n, m):
            return min(n, 99) + ct.bid(0) % 7

        def long(x, n, m):
            return (n if n < 100 else 99) + (ct.bid(0) % 7 + 7) % 7

        def wrong(x, n, m):
            return (n if n < 101 else 99) + ct.bid(0) % 7

        self.check_spellings(short, long)
        self.check_spellings(short, wrong, status=1)

    def test_many_loads_in_another_order(self):
        def adding(order):
            @ct.kernel
            def kernel(x):
                tiles = ()
                for number in ct.static_iter(order):
                    tiles = (*tiles, ct.load(x, (number,), (8,)))
                total = ct.zeros((8,), ct.float32)
                for position in ct.static_iter(
                    sorted(range(80), key=order.__getitem__)
                ):
                    total += tiles[position]
                ct.store(x, (0,), total)

            return export(kernel, [VECTOR])

        order = tuple(range(80))
        self.assertEqual(self.compare(adding(order), adding(order[::-1])).status, 0)

    def test_the_scope_of_an_atomic(self):
        def counting(scope):
            @ct.kernel
            def kernel(x):
                ct.atomic_add(x, 0, 1.0, memory_scope=scope)

            return export(kernel, [VECTOR])

        scopes = ct.MemoryScope.DEVICE, ct.MemoryScope.BLOCK
        self.assertEqual(self.compare(*map(counting, scopes)).status, 1)


class ChoiceTest(DiffTest):
    def setUp(self):
        super().setUp()
        for name, depth in [("thin", 16), ("thick", 32)]:
            signature = [*SIGNATURE[:-1], depth]
            self.write(
                f"dümps 1/{name}.tileirbc",
                export(original, signature, symbol=f"mm_Kt1_{name}"),
            )
        self.write("dümps 1/notes.txt", "not a kernel")
        self.write("new.bc", export(original, SIGNATURE, symbol="port"))

    def assert_trouble(self, pattern, *words):
        process = self.run_tool(*words)
        self.assertEqual((process.returncode, process.stdout), (2, ""))
        self.assertRegex(process.stderr, pattern)

    def test_variants_are_listed_and_not_guessed(self):
        listing = (
            r"--entry\n.*\n  thick.tileirbc:mm_Kt1_thick\n  thin.tileirbc:mm_Kt1_thin\n"
        )
        self.assert_trouble(listing, "dümps 1", "new.bc")
        self.assert_trouble(listing, "dümps 1", "dümps 1")
        self.assert_trouble(listing, "dümps 1", "new.bc", "--entry=mm", "--entry=port")
        self.assert_trouble(
            "has no kernel 'other'; it has", "dümps 1", "new.bc", "--entry=other"
        )
        for entry, status in [
            ("mm_Kt1_thick", 0),
            ("thin.tileirbc", 1),
            ("thick.tileirbc:mm_Kt1_thick", 0),
        ]:
            self.assertEqual(
                self.compare_files("dümps 1", "new.bc", f"--entry={entry}").status,
                status,
            )

    def test_different_kernels_pair_by_name(self):
        first, second = "tile.kernel @a() {}\n", "tile.kernel @b(%x: i32) {}\n"
        result = self.compare(first + second, second + first)
        self.assertEqual((result.status, len(result.comparisons)), (0, 2))
        self.write("new", first)
        self.assert_trouble(
            "old has:\n  old:a\n  old:b\nnew has:\n  new:a", "old", "new"
        )

    def test_a_trace_picks_the_variant_that_ran(self):
        launch = [4, 1, 1], [128, 1, 1]
        new = self.write_trace("new.json", ("port", *launch))
        for ran, status in [("mm_Kt1_thick", 0), ("mm_Kt1_thin", 1)]:
            old = self.write_trace(
                "old.json", ("other", [1, 1, 1], [32, 1, 1]), (ran, *launch)
            )
            result = self.compare_files("dümps 1", "new.bc", old, new)
            (comparison,) = result.comparisons
            self.assertEqual(result.status, status)
            self.assertEqual(
                (comparison["old"]["kernel"], comparison["not_checked"]), (ran, [])
            )
        both = self.write_trace(
            "old.json", ("mm_Kt1_thick", *launch), ("mm_Kt1_thin", *launch)
        )
        self.assert_trouble("pick with --entry", "dümps 1", "new.bc", both, new)
        self.assert_trouble(
            "new.json has no launch of these", "dümps 1", "new.bc", new, new
        )

    def test_without_launch_data_they_are_not_checked(self):
        for flags in [(), [self.write_trace("cpu.json")] * 2]:
            lines = self.run_tool("new.bc", "new.bc", *flags).stdout
            self.assertRegex(lines, r"not checked +grid.*\n +not checked +block-size")

    def test_bad_input(self):
        files = "new.bc", "new.bc"
        for contents, message in [
            (b"\x1f\x8b\x08", "unpack it with gunzip"),
            ("{", r"trace.json.*\[1:1"),
            ("{}", "no 'traceEvents'"),
            ("[" * 10**6, "nested more than"),
            ('[{"cat": "kernel", "args": {"grid": [1]}}]', "three integers"),
        ]:
            flag = f"--profile={self.write('trace.json', contents)}"
            self.assert_trouble(message, *files, flag, flag)
        self.assert_trouble("must be given twice", *files, flag)
        self.assert_trouble(
            "has no parameter '3'; it has arg0, arg1, arg2", *files, "--map=0=3"
        )
        self.assert_trouble("pairs the parameter '1' twice", *files, "--map=0=1,2=1")
        self.assert_trouble("Unknown command line argument", *files, "--quick")
        self.assert_trouble("No such file", "new.bc", "missing")
        self.assert_trouble("has no kernel", "new.bc", self.write("empty.mlir", ""))
        self.assert_trouble(
            "ends too early", "new.bc", self.write("cut.bc", b"\x7fTileIR")
        )

    def test_colours_only_on_a_terminal(self):
        self.assertNotIn("\x1b", self.run_tool("new.bc", "new.bc").stdout)
        reader, writer = pty.openpty()
        with os.fdopen(reader, "rb", 0) as screen, os.fdopen(writer, "wb") as terminal:
            command = ["tile-diff", "new.bc", "new.bc"]
            environment = os.environ | {"TERM": "xterm"}
            subprocess.run(
                command, cwd=self.folder, stdout=terminal, env=environment, check=True
            )
            self.assertIn(b"\x1b[", screen.read(1024))


if __name__ == "__main__":
    unittest.main()

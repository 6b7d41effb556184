# RUN: %python %s
"""Each rule of tile-diff: a pair that it takes, and a near miss that it does not."""

import re
import unittest
from pathlib import Path

from diffing import DiffTest, edit

HERE = Path(__file__).resolve().parent
PRODUCT = (HERE / "Inputs/product.mlir").read_text()
TABLE = (HERE.parents[1] / "docs/reference/tile-diff-rules.md").read_text()
CLASSES = {rule: kind for kind, rule in re.findall(r"\| (\S+) \| `(\S+)` \|", TABLE)}


def changed(*changes):
    return edit(PRODUCT, *changes)


def hinted(hints):
    return changed("occupancy = 2", f"occupancy = 2, {hints}")


def program(body):
    """Returns a kernel that stores the `%r` of `body`, whose ops are on `index`."""
    lines = [line.strip() for line in body.split(";")]
    typed = [
        x if re.search(r" : |gpu\.|scf\.|tile\.assume|^}", x) else f"{x} : index"
        for x in lines
    ]
    constants = [
        f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 3, 4, 7, 8, 64)
    ]
    return "\n".join(
        [
            "!tiles = !tile.partition<8, memref<?xi64>>",
            "tile.kernel @k(%X: memref<?xi64>, %Y: memref<?xi64>, %n: index, %m: index) {",
            *constants,
            "%block = gpu.block_id x",
            "%size = memref.dim %X, %c0 : memref<?xi64>",
            *typed,
            "%stored = arith.index_cast %r : index to i64",
            "memref.store %stored, %Y[%block] : memref<?xi64>",
            "}",
        ]
    )


def assuming(claim):
    return f'%fact = arith.cmpi {claim}; tile.assume %fact, "so"; '


def by_hand(value, addend="%c7"):
    return f"%s = arith.addi {value}, {addend}; %r = arith.divsi %s, %c8"


def floor_remainder(value, divisor):
    return f"""%t = arith.remsi {value}, {divisor}; %low = arith.cmpi slt, %t, %c0;
        %down = arith.cmpi slt, {divisor}, %c0; %other = arith.xori %low, %down : i1;
        %some = arith.cmpi ne, %t, %c0; %fix = arith.andi %other, %some : i1;
        %up = arith.addi %t, {divisor}; %r = arith.select %fix, %up, %t"""


def loop(body, bounds="%c0 to %c8 step %c1"):
    return f"""%r = scf.for %i = {bounds} iter_args(%x = %n) -> index {{; {body}
        %y = arith.muli %x, %i; scf.yield %y : index; }}"""


def stores(*places):
    """Stores a tile of X for each (array, tile number), and then loads one element."""
    text = (
        "%X_tiles = tile.partition %X : !tiles; %Y_tiles = tile.partition %Y : !tiles;"
    )
    for array, number in places:
        tile = f"%{array}{number[1:]}"
        text += f"{tile} = arith.constant dense<{ord(number[-1])}> : tensor<8xi64>;"
        text += f"tile.store {tile}, %{array}_tiles[{number}] : !tiles;"
    return text + "%r = arith.addi %n, %c0"


class RuleTest(DiffTest):
    def assert_rule(self, rule, old, new, *flags):
        """Checks that `rule` is found, and that it alone decides the status."""
        result = self.compare(old, new, *flags)
        self.assertIn(rule, result.get_rules(CLASSES[rule]))
        must_match = CLASSES[rule] == "must-match"
        self.assertEqual(result.status, must_match, result.differences)
        for difference in result.differences:
            for side in ("old", "new"):
                self.assertRegex(difference[side]["location"], rf"^{side}(:\d+:\d+)?$")
        strict = self.compare(old, new, "--strict", *flags)
        self.assertEqual(strict.status, must_match or CLASSES[rule] == "known-gap")
        return result

    def assert_only(self, rule, old, new, *flags):
        result = self.assert_rule(rule, old, new, *flags)
        self.assertEqual(result.get_rules("must-match"), {rule}, result.differences)

    def assert_same(self, old, new, *flags):
        result = self.compare(old, new, *flags)
        self.assertEqual(result.status, 0, result.differences)

    def assert_accepted(self, rule, one, other):
        self.assert_rule(rule, program(one), program(other))
        self.assert_rule(rule, program(other), program(one))

    def assert_missed(self, one, other):
        for old, new in [(one, other), (other, one)]:
            self.assertEqual(self.compare(program(old), program(new)).status, 1)

    def test_every_rule_has_a_test(self):
        self.assertGreater(len(CLASSES), 30)
        for rule in CLASSES:
            self.assertTrue(hasattr(self, f"test_{rule.replace('-', '_')}"), rule)

    def test_names_are_nothing(self):
        renamed = re.sub(r"([%@])(\w)", r"\1other_\2", PRODUCT)
        self.assertEqual(
            self.compare(PRODUCT, "\n\n" + renamed, "--strict").differences, []
        )

    # Must match. The near miss of each is a change that is not that difference.

    def test_launch_hint(self):
        self.assert_only(
            "launch-hint", PRODUCT, changed("occupancy = 2", "occupancy = 3")
        )
        self.assert_only("launch-hint", PRODUCT, hinted("cluster = 2"))
        everywhere = changed(
            "occupancy = 2", "tile.target_hints = {default = {occupancy = 2}}"
        )
        on_one = edit(everywhere, "default", "sm_120")
        self.assert_same(PRODUCT, everywhere)
        self.assert_only("launch-hint", PRODUCT, on_one)
        self.assert_same(PRODUCT, on_one, "--target=sm_120a")

    def test_innermost_stride(self):
        output = "!output = memref<?x?xf16, strided<[?, 1]"
        self.assert_only(
            "innermost-stride", PRODUCT, changed(output, output[:-2] + "?]")
        )
        self.assert_same(PRODUCT, changed(output, output + ", offset: ?"))

    def test_accumulator(self):
        narrow = changed("64x64xf32", "64x64xf16", ", %wide :", ", %old :")
        narrow = re.sub(r"  %(wide|c) = .*\n", "", narrow).replace(
            "store %c,", "store %larger,"
        )
        self.assert_rule("accumulator", PRODUCT, narrow)

    def test_store_conversion(self):
        self.assert_only(
            "store-conversion", PRODUCT, changed("%larger :", "%larger toward_zero :")
        )
        through = "%half = arith.truncf %larger : !sum to tensor<64x64xbf16>\n"
        through += "%back = arith.extf %half : tensor<64x64xbf16> to !sum\n%c = arith.truncf %back"
        self.assert_only(
            "store-conversion", PRODUCT, changed("%c = arith.truncf %larger", through)
        )
        self.assert_same(PRODUCT, changed("%larger :", "%larger to_nearest_even :"))

    def test_product_operands(self):
        wide = changed(
            "x32xf16>, tensor<32x64xf16",
            "x32xf32>, tensor<32x64xf32",
            "!matrix = memref<?x?xf16",
            "!matrix = memref<?x?xf32",
            "memref<f16>",
            "memref<f32>",
        )
        self.assert_rule("product-operands", PRODUCT, wide)
        self.assert_only(
            "product-operands", wide, edit(wide, "%b, %sum :", "%b, %sum tf32 :")
        )

    def test_token_count(self):
        spare = changed(
            "%steps = tile.count", "%other = tile.token\n%steps = tile.count"
        )
        self.assert_same(PRODUCT, spare)
        self.assert_only(
            "token-count",
            PRODUCT,
            edit(
                spare,
                "%b_done = tile.ordered after %start",
                "%b_done = tile.ordered after %other",
            ),
        )

    def test_ordering(self):
        self.assert_only("ordering", PRODUCT, changed("after %read", "after %start"))
        self.assert_only(
            "ordering",
            PRODUCT,
            changed(
                "%b_done = tile.ordered after %start",
                "%b_done = tile.ordered after %a_done",
            ),
        )
        joined = (
            "%both = tile.token after %start, %read\n%stored = tile.ordered after %both"
        )
        self.assert_same(PRODUCT, changed("%stored = tile.ordered after %read", joined))
        places = [("X", "%n"), ("X", "%m")]
        self.assert_only(
            "ordering", program(stores(*places)), program(stores(*places[::-1]))
        )

    def test_loop_step(self):
        self.assert_only("loop-step", PRODUCT, changed("step %c1", "step %c2"))
        self.assert_accepted(
            "dead-code",
            loop(""),
            "%u = arith.subi %c3, %c2;" + loop("", "%c0 to %c8 step %u"),
        )

    def test_tile_shape(self):
        self.assert_rule(
            "tile-shape", PRODUCT, changed("64x32", "64x16", "32x64", "16x64")
        )

    def test_padding(self):
        def padded(value):
            constant = f"%pad = arith.constant {value} : f16\n%start ="
            return changed("%start =", constant, "[%row, %k]", "[%row, %k] pad %pad")

        self.assert_same(PRODUCT, padded("0.0"))
        self.assert_only("padding", PRODUCT, padded("-0.0"))
        self.assert_only(
            "padding", PRODUCT, changed("[%row, %k]", "[%row, %k] {tile.unpadded}")
        )

    def test_rounding(self):
        for other in [
            "tile.rounded maximum %product, %wide to nearest",
            'arith.maximumf %product, %wide {rounding_mode = "zero"}',
            "arith.maximumf %product, %wide fastmath<nnan>",
        ]:
            self.assert_only(
                "rounding", PRODUCT, changed("arith.maximumf %product, %wide", other)
            )
        adding = changed("maximumf", "addf")
        rounded = edit(
            adding,
            "arith.addf %product, %wide",
            "tile.rounded add %wide, %product to nearest",
        )
        self.assert_same(adding, rounded)
        self.assert_only("rounding", adding, edit(rounded, "nearest", "up"))

    def get_traces(self, grid, block):
        old = self.write_trace("old.json", ("product", [4, 2, 1], [128, 1, 1]))
        return old, self.write_trace("new.json", ("tile_product", grid, block))

    def test_grid(self):
        self.assert_only(
            "grid", PRODUCT, changed("tile.grid %n, %c2", "tile.grid %c2, %n")
        )
        self.assert_same(
            PRODUCT, changed("tile.grid %n, %c2", "tile.grid %n, %c2, %c1")
        )
        self.assert_only(
            "grid", PRODUCT, PRODUCT, *self.get_traces([8, 1, 1], [128, 1, 1])
        )
        self.assert_same(PRODUCT, PRODUCT, *self.get_traces([4, 2, 1], [128, 1, 1]))

    def test_block_size(self):
        self.assert_only(
            "block-size", PRODUCT, PRODUCT, *self.get_traces([4, 2, 1], [256, 1, 1])
        )
        self.assert_only("block-size", hinted("warps = 4"), hinted("warps = 8"))

    def test_lost_divisibility(self):
        lost = changed('tile.assume %is_aligned, "rows are aligned"', "")
        self.assert_only("lost-divisibility", PRODUCT, lost)
        self.assert_only("lost-divisibility", PRODUCT, changed("#0, %c8", "#0, %c2"))
        self.assert_only(
            "lost-divisibility", PRODUCT, changed("alignment = 16", "alignment = 8")
        )
        self.assert_same(lost, PRODUCT)
        thirds = changed("%c8 = arith.constant 8", "%c8 = arith.constant 3")
        self.assert_only("assumption", thirds, PRODUCT)
        self.assert_same(changed("alignment = 16", "alignment = 64"), PRODUCT)
        self.assert_same(changed("remsi %strides#0", "remsi %sizes#0"), lost)

    def test_assumption(self):
        plain = "%r = arith.addi %n, %block"
        odd = (
            "%e = arith.addi %n, %n; %o = arith.addi %e, %c1; %t = arith.remsi %o, %c8;"
        )
        for old, new in [
            (plain, odd + assuming("eq, %t, %c0") + plain),
            (plain, assuming("slt, %block, %c8") + plain),
            (plain, assuming("slt, %size, %c0") + plain),
            (assuming("sge, %n, %c0") + plain, assuming("sge, %n, %c1") + plain),
            (plain, assuming("slt, %block, %n") + plain),
        ]:
            self.assert_only("assumption", program(old), program(new))
        self.assert_same(
            *(program(assuming(x) + plain) for x in ("sge, %n, %c1", "slt, %c0, %n"))
        )

    def test_parameters(self):
        self.assert_only(
            "parameters", PRODUCT, changed("%n: index", "%n: index, %unused: f32")
        )
        self.assert_only(
            "parameters",
            PRODUCT,
            changed(
                "!output = memref<?x?xf16, strided<[?, 1]>>",
                "!output = memref<?x?xf16>",
            ),
        )

    def test_other_hint(self):
        self.assert_only("other-hint", PRODUCT, hinted("split = 2"))
        self.assert_only(
            "other-hint", PRODUCT, changed("[%row, %k]", "[%row, %k] via threads")
        )

    def test_computation(self):
        self.assert_only("computation", PRODUCT, changed("maximumf", "maxnumf"))
        self.assert_only("computation", PRODUCT, changed("[%k, %column]", "[%k, %row]"))
        self.assert_only("computation", PRODUCT, re.sub("%stored = .*", "", PRODUCT))
        (difference,) = self.compare(
            PRODUCT, "\n" + changed("maximumf", "minimumf")
        ).differences
        line = PRODUCT[: PRODUCT.index("maximumf")].count("\n") + 1
        self.assertEqual(
            difference["old"], {"location": f"old:{line}:13", "has": "arith.maximumf"}
        )
        self.assertEqual(
            difference["new"],
            {"location": f"new:{line + 1}:13", "has": "arith.minimumf"},
        )

    # Equivalent.

    def test_ceil_division(self):
        for value in ("%block", "%size"):
            self.assert_accepted(
                "ceil-division", f"%r = arith.ceildivsi {value}, %c8", by_hand(value)
            )
        self.assert_missed("%r = arith.ceildivsi %block, %c8", by_hand("%block", "%c8"))
        upward = "%r = arith.ceildivsi %n, %c8"
        self.assert_missed(upward, by_hand("%n"))
        self.assert_accepted(
            "ceil-division", assuming("sge, %n, %c0") + upward, by_hand("%n")
        )
        self.assert_accepted(
            "ceil-division", upward, by_hand("%n").replace("divsi", "floordivsi")
        )

        def dividing_by(b):
            hand = f"%t = arith.addi %block, {b}; %s = arith.subi %t, %c1; %r = arith.divsi %s, {b}"
            return f"%r = arith.ceildivsi %block, {b}", hand

        self.assert_accepted("ceil-division", *dividing_by("%size"))
        self.assert_missed(*dividing_by("%m"))

    def test_ceil_division_that_overflows(self):
        def in_bytes(division):
            return f"""%bits = arith.index_cast %n : index to i8; %most = arith.constant 127 : i8;
                %a = arith.andi %bits, %most : i8; %b = arith.constant 8 : i8; {division};
                %r = arith.index_cast %q : i8 to index"""

        hand = "%c = arith.constant 7 : i8; %s = arith.addi %a, %c : i8; %q = arith.divsi %s, %b : i8"
        self.assert_missed(in_bytes("%q = arith.ceildivsi %a, %b : i8"), in_bytes(hand))

    def test_min_max(self):
        least = "%r = arith.minsi %n, %m"
        selecting = "%less = arith.cmpi slt, %n, %m; %r = arith.select %less, %n, %m"
        branching = """%more = arith.cmpi sge, %n, %m; %r = scf.if %more -> index {;
            scf.yield %m : index; } else {; scf.yield %n : index; }"""
        self.assert_accepted("min-max", least, selecting)
        self.assert_accepted("min-max", least, branching)
        self.assert_missed(least, selecting.replace("slt", "ult"))
        self.assert_missed(least, branching.replace("sge", "sle"))

    def test_index_space(self):
        counting = "%tiles = tile.partition %X : !tiles; %r = tile.count %tiles along 0 : !tiles"
        self.assert_accepted("index-space", counting, by_hand("%size"))
        self.assert_missed(counting, by_hand("%size", "%c0"))
        self.assert_missed(counting.replace("%X", "%Y"), by_hand("%size"))

    def test_floor_remainder(self):
        for divisor in ("%c3", "%size"):
            plain = f"%r = arith.remsi %block, {divisor}"
            self.assert_accepted(
                "floor-remainder", floor_remainder("%block", divisor), plain
            )
        self.assert_missed(floor_remainder("%n", "%c3"), "%r = arith.remsi %n, %c3")
        self.assert_missed(
            floor_remainder("%block", "%m"), "%r = arith.remsi %block, %m"
        )

    def test_assumed_value(self):
        stepping = loop("", "%c0 to %c64 step %m")
        self.assert_accepted(
            "assumed-value", stepping, assuming("sge, %m, %c1") + stepping
        )
        self.assert_missed(
            stepping, assuming("sge, %m, %c1") + stepping.replace("%m", "%n")
        )
        # The fact lets one side drop its correction, so it must let the other too.
        corrected = floor_remainder("%n", "%c3")
        self.assert_accepted(
            "assumed-value", corrected, assuming("sge, %n, %c0") + corrected
        )

    def test_a_fact_in_a_branch_holds_only_there(self):
        guarded = f"%some = arith.cmpi ne, %m, %c0; scf.if %some {{; {assuming('sge, %n, %c0')} }};"
        guarded = guarded.replace("%some", "%taken")
        self.assert_missed(
            guarded + floor_remainder("%n", "%c3"), guarded + "%r = arith.remsi %n, %c3"
        )

    def test_op_order(self):
        lines = "%a = arith.muli %n, %m;", "%b = arith.xori %n, %m;"
        rest = "%r = arith.subi %a, %b"
        self.assert_accepted(
            "op-order", "".join(lines) + rest, "".join(lines[::-1]) + rest
        )
        for places in [("X", "%n"), ("Y", "%m")], [("X", "%c0"), ("X", "%c1")]:
            self.assert_accepted("op-order", stores(*places), stores(*places[::-1]))
        reading = "%v = memref.load %X[%m] : memref<?xi64>; %r = arith.index_cast %v : i64 to index"
        writing = stores(("X", "%n")).replace("%r =", "%u =")
        self.assert_missed(f"{reading}; {writing}", f"{writing}; {reading}")

    def test_stores_to_a_view_that_overlaps_itself(self):
        def viewing(places):
            view = "memref<16xi64, strided<[0]>>"
            cast = f"""%V = memref.reinterpret_cast %X to offset: [0], sizes: [16], strides: [0] : memref<?xi64> to {view};"""
            body = stores(*places).replace("partition %X", "partition %V")
            return cast + body.replace("!tiles", f"!tile.partition<8, {view}>").replace(
                "partition %Y", "partition %V"
            )

        places = [("X", "%c0"), ("X", "%c1")]
        self.assert_missed(viewing(places), viewing(places[::-1]))

    def test_a_tile_whose_position_overflows(self):
        far = f"%far = arith.constant {2**61}; %other = arith.addi %n, %far;"
        self.assert_missed(
            stores(("X", "%n")), far + stores(("X", "%n")).replace("[%n]", "[%other]")
        )

    def test_order_of_carried_values(self):
        def swapping(first, second, result):
            starts = {"%x": "%n", "%y": "%m"}
            return f"""%both:2 = scf.for %i = %c0 to %c8 step %c1 iter_args({first} = {starts[first]}, {second} = {starts[second]}) -> (index, index) {{;
                %x1 = arith.muli %y, %i; %y1 = arith.subi %x, %y;
                scf.yield {first}1, {second}1 : index, index; }}; %r = arith.addi %both#{result}, %c0"""

        self.assert_same(
            program(swapping("%x", "%y", 0)), program(swapping("%y", "%x", 1))
        )
        self.assert_missed(swapping("%x", "%y", 0), swapping("%y", "%x", 0))

    def test_operand_order(self):
        self.assert_accepted(
            "operand-order", "%r = arith.muli %n, %m", "%r = arith.muli %m, %n"
        )
        self.assert_rule(
            "operand-order", PRODUCT, changed("%product, %wide", "%wide, %product")
        )
        self.assert_missed("%r = arith.subi %n, %m", "%r = arith.subi %m, %n")

    def test_spelling(self):
        self.assert_accepted(
            "spelling", "%r = arith.addi %n, %n", "%r = arith.muli %n, %c2"
        )

        def narrowly(value):
            return f"""%a = arith.index_cast {value} : index to i32; %one = arith.constant 1 : i32;
                %b = arith.subi %a, %one : i32; %r = arith.index_cast %b : i32 to index"""

        self.assert_same(
            program("%r = arith.subi %block, %c1"), program(narrowly("%block"))
        )
        self.assert_missed("%r = arith.subi %n, %c1", narrowly("%n"))

    def test_folding(self):
        def starting(value):
            constant = "%zero = arith.constant dense<0.0> : !sum"
            half = f"%half = arith.constant dense<{value}> : !sum\n"
            return changed(constant, half + "%zero = arith.addf %half, %half : !sum")

        whole = changed("dense<0.0>", "dense<1.0>")
        self.assert_rule("folding", whole, starting(0.5))
        self.assert_only("computation", whole, starting(0.25))

    def test_folding_keeps_casts_that_lose_bits(self):
        there = "%a = arith.index_cast %n : index to i32;"
        self.assert_missed(
            "%r = arith.addi %n, %c0", there + "%r = arith.index_cast %a : i32 to index"
        )
        back = "%w = arith.fptosi %h : bf16 to i32; %r = arith.index_cast %w : i32 to index"
        self.assert_missed(
            f"{there} %h = arith.sitofp %a : i32 to bf16; {back}",
            f"{there} %f = arith.sitofp %a : i32 to f32; %h = arith.truncf %f : f32 to bf16; {back}",
        )

    # Noise.

    def test_dead_code(self):
        plain = "%r = arith.addi %n, %c1"
        self.assert_accepted("dead-code", plain, "%c9 = arith.constant 9;" + plain)
        self.assert_missed(plain, "%c9 = arith.constant 9; %r = arith.addi %n, %c9")

    def test_needless_bound(self):
        plain = "%blocks = gpu.grid_dim x; %r = arith.addi %blocks, %block"
        bounded = plain.replace(";", ";{}", 1)
        for claim in ("sge, %block, %c0", "sge, %blocks, %c1"):
            self.assert_accepted(
                "needless-bound", plain, bounded.format(assuming(claim))
            )
        for claim in ("sge, %block, %c1", "sge, %blocks, %c2"):
            self.assert_missed(plain, bounded.format(assuming(claim)))
        for claim in ("sge, %i, %c0", "sle, %i, %c7", "slt, %i, %c8"):
            self.assert_accepted("needless-bound", loop(""), loop(assuming(claim)))
        self.assert_missed(loop(""), loop(assuming("slt, %i, %c7")))
        self.assert_accepted(
            "needless-bound", plain, bounded.format(assuming("slt, %block, %blocks"))
        )
        multiple = "%rest = arith.remsi %i, %c4;" + assuming("eq, %rest, %c0")
        for bounds in ("%c8 to %m step %c4", "%c0 to %m step %c8"):
            self.assert_accepted(
                "needless-bound", loop("", bounds), loop(multiple, bounds)
            )
        self.assert_missed(loop(""), loop(multiple))
        bounds = "%c0 to %m step %c1"
        self.assert_accepted(
            "needless-bound", loop("", bounds), loop(assuming("slt, %i, %m"), bounds)
        )

    # Known gaps.

    def test_strided_view(self):
        strided = changed("tile.partition %A", "tile.partition %A {tile.strided}")
        self.assert_rule("strided-view", PRODUCT, strided)
        self.assert_only(
            "computation", PRODUCT, edit(strided, "[%row, %k]", "[%column, %k]")
        )

    def test_dimension_factor(self):
        factor = "tile.target_hints = {default = {tensor_dim_factor = 2}}"
        self.assert_rule("dimension-factor", hinted(factor), PRODUCT)
        self.assert_rule(
            "dimension-factor",
            PRODUCT,
            changed("[%row, %k]", f"[%row, %k] {{{factor}}}"),
        )
        self.assert_only("other-hint", hinted(factor), hinted(factor.replace("2", "4")))

    def test_warp_count(self):
        traces = self.get_traces([4, 2, 1], [256, 1, 1])
        self.assert_rule("warp-count", PRODUCT, hinted("warps = 8"), *traces)
        theirs = hinted("tile.target_hints = {default = {simt_num_warps_in_cta = 8}}")
        self.assert_rule("warp-count", theirs, PRODUCT)
        self.assert_only("block-size", theirs, hinted("warps = 4"))

    def test_debug_locations(self):
        located = "tile.kernel @k() {\ntile.return loc(unknown)\n}"
        self.assert_rule("debug-locations", located, located + " loc(unknown)")
        self.assertEqual(
            self.compare(located, "\n" + located, "--strict").differences, []
        )


if __name__ == "__main__":
    unittest.main()

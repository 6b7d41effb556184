# RUN: %python %s
"""Shared pointers in control flow, aggregates, memory and calls."""

import re
import unittest

import numpy as np
from common import RNG, garbage
from copy_engine import EngineTest, expand_input, numbers, ptx_of

CARRIERS = [
    "select",
    "branch",
    "for_loop",
    "while_loop",
    "backward",
    "generic",
    "called",
    "tuples",
    "nested",
    "packed",
    "arrays",
    "local_array",
    "shared_array",
]
CLUSTER = "!tma.cluster<!own>"

# LLVM does not know this zero, so it cannot put the pointer into the helpers.
OWN_TABLE = "%zero = gpu.block_id z\n%a = tma.offset %table[%zero] : !p"
PEER_TABLE = "%a = tma.peer %table[%other] : !p"

# Ways to make %alias of %words.
ALIASES = {
    "helper": "%alias = func.call @same(%words) : (!words) -> !words",
    "aggregate": """%byte = arith.constant 0 : i8
      %box = tma.pack(%byte, %words) : !box
      %boxed = scf.for %k = %c0 to %c2 step %c1 iter_args(%kept = %box) -> !box {
        %f:2 = tma.unpack %kept : !box
        %next = tma.pack(%f#0, %f#1) : !box
        scf.yield %next : !box
      }
      %unused, %alias = tma.unpack %boxed : !box""",
    "memory": """%slot = tma.alloca : !tma.local<!words>
      tma.write %words, %slot : !tma.local<!words>
      %alias = tma.read %slot : !tma.local<!words>""",
    "integer": """%generic = tma.to_generic %words : !words
      %bits = llvm.ptrtoint %generic : !llvm.ptr to i64
      %again = llvm.inttoptr %bits : i64 to !llvm.ptr
      %alias = tma.from_generic_unchecked %again : !words""",
}


def record_dtype(align):
    """The record of Inputs/records.mlir, as C lays it out."""
    inner = np.dtype([("byte", "i1"), ("single", "f4")], align=True)
    names = "bit pointer byte short quarter wide inner shorts double last"
    formats = ["u1", "u8", "i1", "i2", "u1", "i8", inner, "3i2", "f8", "i1"]
    return np.dtype({"names": names.split(), "formats": formats}, align=align)


class CarriersTest(EngineTest):
    def check_carriers(self, pointer, define, owners):
        """Block i's %a points into the table of `owners[i]`."""
        cases = "\n".join(
            f"%{name} = func.call @{name}(%a, %b, %flag, %n)"
            f" : (!p, !p, i1, index) -> !p\n"
            f"func.call @report(%{name}, %Y, %c{case}) : (!p, !out, index) -> ()"
            for case, name in enumerate(CARRIERS)
        )
        source = expand_input(
            "carriers.mlir", pointer=pointer, define=define, cases=cases
        )
        x = np.arange(100, 132, dtype=np.int32).reshape(2, 16)
        y = garbage(2, len(CARRIERS), dtype=np.int32)
        for kernel in self.both_levels(source):
            for flag, n in [(1, 3), (0, 6), (1, 0)]:
                results = kernel.run(x, y, flag, n)[1]
                expected = x[owners, n] if flag else x[:, 8 + n]
                for name, result in zip(CARRIERS, results.T, strict=True):
                    self.assert_case(name, result, expected)
            for helper in ("called", "advance", "pick", "turn", "reverse", "look_up"):
                self.assert_calls(kernel, helper)

    def test_own_pointers(self):
        define = f"{OWN_TABLE}\n%b = tma.offset %half[%zero] : !p"
        self.check_carriers("!own", define, [0, 1])

    def test_cluster_pointers(self):
        define = f"{PEER_TABLE}\n%b = tma.to_cluster %half : !p"
        self.check_carriers(CLUSTER, define, [1, 0])

    def check_records(self, opening, closing, align, in_peer):
        source = expand_input(
            "records.mlir",
            pointer=CLUSTER if in_peer else "!own",
            define=PEER_TABLE if in_peer else OWN_TABLE,
            open=opening,
            close=closing,
            stores="\n".join(
                f"memref.store %y{i}, %Y[%k, %c{i}] : !rows" for i in range(11)
            ),
        )
        dtype = record_dtype(align)
        x = RNG.integers(-(2**31), 2**31, (16, 2)).astype(np.int32)
        word, k = x[:, 0], np.arange(16)
        byte, short = word.astype(np.int8), word.astype(np.int16)
        pointee = x[:, int(in_peer)]
        fields = [word & 1, pointee, byte, short, k, word, short, short, word, k]
        outputs = garbage(16, 11, dtype=np.int32), garbage(16 * dtype.itemsize)
        for kernel in self.both_levels(source):
            _, y, raw = kernel.run(x, outputs[0], outputs[1].astype(np.int8))
            self.assert_equal(y.T[:10], fields)
            self.assert_equal(y[:, 10] - y[0, 10], 4 * k)
            records = raw.view(dtype)
            for name, expected in [
                ("bit", word & 1),
                ("byte", byte),
                ("short", short),
                ("quarter", k),
                ("wide", word),
                ("shorts", [[1, 2, each] for each in short]),
                ("double", word),
                ("last", k),
            ]:
                self.assert_case(name, records[name], expected)
            self.assert_equal(records["inner"]["byte"], k)
            self.assert_equal(records["inner"]["single"], short)
            self.assert_equal(records["pointer"].astype(np.int32), y[:, 10])

    def test_struct_in_memory(self):
        self.check_records("!llvm.struct<(", ")>", align=True, in_peer=False)

    def test_tuple_in_memory(self):
        self.check_records("tuple<", ">", align=True, in_peer=True)

    def test_packed_struct_in_memory(self):
        for in_peer in (False, True):
            self.check_records("!llvm.struct<packed (", ")>", False, in_peer)

    def test_own_operands_of_a_load(self):
        source = expand_input(
            "carried_load.mlir",
            view="!tile",
            mbarrier="!tma.mbarrier",
            form="",
            define="""%a = tma.byte_offset %tile[%c0] : !tile
                %b = tma.byte_offset %full[%c0] : !tma.mbarrier""",
        )
        x = numbers(16, 32)
        for kernel in self.both_levels(source):
            self.assert_equal(kernel.run(x, garbage(16, 32))[1], x)
            self.assertNotIn(".shared::cluster", ptx_of(kernel))

    def test_cluster_operands_of_a_load(self):
        source = expand_input(
            "carried_load.mlir",
            view="!tma.cluster<!tile>",
            mbarrier="!tma.cluster<!tma.mbarrier>",
            form="-> cluster",
            define="""%a = tma.peer %tile[%other] : !tma.cluster<!tile>
                %b = tma.peer %full[%other] : !tma.cluster<!tma.mbarrier>""",
        )
        x = numbers(16, 32)
        for kernel in self.both_levels(source):
            self.assert_equal(kernel.run(x, garbage(16, 32))[1], np.roll(x, 8, 0))

    def test_helper_in_several_instances(self):
        x = numbers(5, 8, dtype=np.int32)
        for kernel in self.both_levels(expand_input("role_helpers.mlir")):
            self.assert_equal(kernel.run(x, garbage(5, dtype=np.int32))[1], x.sum(1))
            self.assert_calls(kernel, "sum_row")

    def test_struct_arguments(self):
        a, b = numbers(2, 7, 32)
        u, v = numbers(2, 12, dtype=np.int32)
        words = numbers(2, 5, dtype=np.int32)
        for kernel in self.both_levels(expand_input("struct_arguments.mlir")):
            arguments = 0.5, a, b, -7, u, v, garbage(7, 32), *words
            *_, new_u, new_v, y, first, second = kernel.run(*arguments)
            self.assert_equal(y, (a + b) / 2)
            self.assert_equal(new_u, [*u[:8], *v[:4]])
            self.assert_equal(new_v, [*v[:8], *u[:4]])
            self.assert_equal(first, [*words[0, :4], words[1, 4] + 7])
            self.assert_equal(second, [*words[1, :4], words[0, 4] - 7])

    def assert_fenced(self, ptx):
        """The simulator does not miss a proxy fence, so this looks for them."""
        marks = {
            "w": r"st\.shared",
            "r": r"ld\.shared",
            "f": r"fence\.proxy\.async",
            "b": r"bar(rier)?\.sync",
            "e": r"cp\.async\.bulk\.(shared|global)",
        }

        def trace(name):
            body = re.search(rf"(?ms)^[^\n]*\.(entry|func) {name}[^;{{]*{{.*?^}}$", ptx)
            pattern = "|".join(f"(?P<{key}>{each})" for key, each in marks.items())
            return "".join(
                each.lastgroup or trace(r"\w*put")
                for each in re.finditer(rf"{pattern}|call\.uni\s+\w*put", body[0])
            )

        pattern = r"w[^e]*f[^wre]*b[^wr]*e.*r[^e]*f[^wre]*b[^wr]*e"
        self.assertRegex(trace(r"\w*hidden_alias"), pattern, self.variant)

    def test_fences_see_through_aliases(self):
        x = numbers(2, 256, dtype=np.int32)
        for name, define in ALIASES.items():
            with self.subTest(name):
                source = expand_input("hidden_alias.mlir", define=define)
                for kernel in self.both_levels(source):
                    _, y, z = kernel.run(x, *garbage(2, 2, 256, dtype=np.int32))
                    self.assert_equal(y[0], x[0])
                    self.assert_equal(z[1], x[1] - x[0])
                    self.assert_fenced(ptx_of(kernel))


if __name__ == "__main__":
    unittest.main()

# RUN: %python %s
"""Device functions, initialized data, printing, assertions and source lines."""

import struct
import tempfile
import unittest

import numpy as np
from numpy.testing import assert_array_equal
from simulate import POISON, SCHEDULES, KernelFaultError, run, run_threads

LANES = np.arange(32)

SYSTEM_CALLS = """
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.extern .func __assertfail(.param .b64 message, .param .b64 file, .param .b32 line,
    .param .b64 function, .param .b64 char_size);
"""


def data(name, contents):
    return f".global .align 8 .b8 {name}[] = {{{', '.join(map(str, contents))}}};\n"


def call(function, argument, result="%r0"):
    return f"""{{ .param .b32 in; .param .b32 out; st.param.b32 [in], {argument};
    call (out), {function}, (in); ld.param.b32 {result}, [out]; }}"""


def function(name, body):
    """Returns a function from `%x` to `%y`."""
    return f""".func (.param .b32 result) {name}(.param .b32 argument) {{
    .reg .pred %p; .reg .b32 %x, %y, %z; .reg .b64 %at; ld.param.b32 %x, [argument];
    {body} st.param.b32 [result], %y; ret; }}"""


class CallTest(unittest.TestCase):
    def test_lanes_return_to_their_own_callers(self):
        body = f"""setp.lt.u32 %p0, %t, 11; @%p0 bra low;
        {call("twice", "%t")} add.s32 %r0, %r0, 100; bra done;
        low: {call("twice", "%t")} {call("twice", "%r0")} done:"""
        got = run_threads(body, declarations=function("twice", "add.s32 %y, %x, %x;"))
        assert_array_equal(got, np.where(LANES < 11, 4 * LANES, 2 * LANES + 100))

    def test_parameter_through_its_address(self):
        body = "mov.b64 %at, argument; ld.param.b32 %z, [%at]; add.s32 %y, %x, %z;"
        got = run_threads(call("twice", "%t"), declarations=function("twice", body))
        assert_array_equal(got, 2 * LANES)

    def test_lanes_meet_again_after_a_call(self):
        body = f"""setp.lt.u32 %p0, %t, 11; @%p0 bra done; {call("same", "%t")}
        done: activemask.b32 %r0;"""
        got = run_threads(body, declarations=function("same", "mov.b32 %y, %x;"))
        assert_array_equal(got, 0xFFFFFFFF)

    def test_each_call_has_its_own_registers_and_frame(self):
        total = function(
            "total",
            f""".local .b32 kept; st.local.b32 [kept], %x; mov.b32 %y, 0;
            setp.eq.u32 %p, %x, 0; @%p bra done; sub.s32 %z, %x, 1; {call("total", "%z", "%y")}
            ld.local.b32 %z, [kept]; mad.lo.s32 %y, %z, %x, %y; done:""",
        )
        got = run_threads(call("total", "%t"), declarations=total)
        assert_array_equal(got, np.cumsum(LANES**2))

    def test_a_frame_starts_as_poison(self):
        stale = function(
            "stale", ".local .b32 v; ld.local.b32 %y, [v]; st.local.b32 [v], %x;"
        )
        assert_array_equal(
            run_threads(2 * call("stale", 1), declarations=stale), POISON
        )

    def test_registers_aggregates_and_pointers_as_arguments(self):
        declarations = """.func (.reg .b32 %sum) gather(.reg .b32 %a, .reg .f32 %b,
            .param .align 8 .b8 rest[16]) {
        .reg .b64 %at; .reg .b32 %v; mov.b64 %at, rest; ld.local.b32 %v, [%at+8];
        add.s32 %sum, %a, %v; cvt.rzi.s32.f32 %v, %b; add.s32 %sum, %sum, %v;
        ld.param.b64 %at, [rest]; st.b32 [%at], 1000; ret; }"""
        body = """.local .b32 mine; .param .align 8 .b8 pair[16]; cvta.local.u64 %d0, mine;
        st.param.b64 [pair], %d0; st.param.b32 [pair+8], 200;
        call.uni (%r0), gather, (%t, 0f42200000, pair);
        ld.local.b32 %r1, [mine]; add.s32 %r0, %r0, %r1;"""
        assert_array_equal(run_threads(body, declarations=declarations), LANES + 1240)

    def test_a_barrier_in_a_function(self):
        mirror = function(
            "mirror",
            """mov.u32 %z, smem; mad.lo.s32 %y, %x, 4, %z; st.shared.b32 [%y], %x;
            bar.sync 0; mad.lo.s32 %y, %x, -4, %z; ld.shared.b32 %y, [%y+252];""",
        )
        for schedule in SCHEDULES:
            got = run_threads(
                call("mirror", "%t"), 64, declarations=mirror, schedule=schedule
            )
            assert_array_equal(got, np.arange(64)[::-1])

    def test_endless_recursion(self):
        with self.assertRaisesRegex(
            KernelFaultError, r"(?s)overflows the thread's stack.*called from PTX line"
        ):
            run(
                call("deep", 0),
                threads=1,
                declarations=function("deep", call("deep", 0, "%y")),
            )


class DataTest(unittest.TestCase):
    def test_tables_and_addresses(self):
        masks = ", ".join(f"{0xFF << 8 * i:#x}(generic(grid)+12)" for i in range(8))
        declarations = f""".const .u32 grid[][3] = {{{{1}}, {{4, 5}}}};
        .global .u64 pointers[2] = {{0, generic(grid)+16}};
        .global .align 8 .u8 packed[8] = {{{masks}}};"""
        for body, value in {
            "ld.const.u32 %r0, [grid+4];": 0,
            "ld.const.u32 %r0, [grid+20];": 0,
            "ld.global.u64 %d0, [pointers+8]; ld.u32 %r0, [%d0];": 5,
            "ld.global.u64 %d0, [packed]; ld.u32 %r0, [%d0];": 4,
        }.items():
            assert_array_equal(run_threads(body, 1, declarations=declarations), value)


class PrintTest(unittest.TestCase):
    def printf(self, text, layout="", *values, patch=""):
        """Returns what `vprintf` prints and returns. `layout` is for `struct`."""
        declarations = SYSTEM_CALLS + data("text", text.encode() + b"\0")
        declarations += data("values", struct.pack(layout, *values) or b"\0")
        declarations += data("word", b"tile\0")
        body = f"""cvta.global.u64 %d0, text; cvta.global.u64 %d1, values;
        cvta.global.u64 %d2, word; {patch} call (%r0), vprintf, (%d0, %d1);"""
        with tempfile.TemporaryFile("w+") as file:
            (count,) = run_threads(body, 1, declarations=declarations, stdout=file)
            file.seek(0)
            return file.read(), count.astype(np.int32)

    def test_integers(self):
        self.assertEqual(
            self.printf(
                "%d %llx|%-4u|%+05i %hd %#o %lu%c\n",
                "iqiiiiqi",
                -1,
                -2,
                3,
                4,
                65535,
                8,
                2**40,
                33,
            ),
            ("-1 fffffffffffffffe|3   |+0004 -1 010 1099511627776!\n", 8),
        )

    def test_floats(self):
        self.assertEqual(
            self.printf(
                "%f %.1e %G %a %*.2f|%f", "ddddidd", 0.5, 250, 1e-9, 3, -6, 1, -np.inf
            ),
            ("0.500000 2.5e+02 1E-09 0x1.8p+1 1.00  |-inf", 7),
        )

    def test_strings_and_pointers(self):
        patch = "st.b64 [%d1], %d2; st.b64 [%d1+8], %d2;"
        self.assertEqual(
            self.printf("%s %5.2s %s %p", "qqqq", 0, 0, 0, 255, patch=patch),
            ("tile    ti (null) 0xff", 4),
        )

    def test_other_specifiers_are_only_text(self):
        self.assertEqual(
            self.printf("%% %n %1$s %Lf %hhd %"), ("% %n %1$s %Lf %hhd %", 0)
        )
        self.assertEqual(self.printf("", patch="mov.b64 %d0, 0;"), ("", -1))

    def test_limits(self):
        self.assertEqual(
            self.printf(33 * "%d", "33i", *33 * [7]), (32 * "7" + "%d", 32)
        )
        self.assertEqual(self.printf("%99999999999d", "i", 7), ("7".rjust(4096), 1))

    def test_arguments_are_checked_accesses(self):
        for text in "%d %d %d", "%s":
            with self.assertRaisesRegex(KernelFaultError, "out-of-bounds read"):
                self.printf(text, "q", 5)


class ReportTest(unittest.TestCase):
    FILES = r""".file 1 "caf\303\251.mlir"
    .file 2 "helper.mlir", 1339013327, 64118
    """

    def test_assertion(self):
        declarations = SYSTEM_CALLS + data("message", b"i < n\0")
        declarations += data("file", b"k.cu\0") + data("name", b"scale\0")
        body = """setp.eq.u32 %p0, %t, 7; cvta.global.u64 %d0, message;
        cvta.global.u64 %d1, file; cvta.global.u64 %d2, name;
        @%p0 call __assertfail, (%d0, %d1, 12, %d2, 1);"""
        with self.assertRaisesRegex(
            KernelFaultError,
            r"assertion failed at k.cu:12 in scale: i < n\n.*block \(0, 0, 0\), thread \(7, 0, 0\)",
        ):
            run(body, declarations=declarations)

    def test_source_positions(self):
        strings = ".section .debug_str { label: .b8 102, 0 }"
        stop = function("stop", "trap;")
        for body, report in {
            ".loc 1 4 9\ntrap;": r"PTX line \d+ \(café.mlir:4:9\): the kernel trapped",
            ".loc 1 4 9\n.loc 1 0 9\ntrap;": r"PTX line \d+: the kernel trapped",
            ".loc 1 4 9\n.loc 2 7 1, function_name label, inlined_at 1 4 9\ntrap;": r"\(helper.mlir:7:1, inlined at café.mlir:4:9\)",
            f".loc 2 5 3\n{call('stop', 0)}": r"\d: the kernel trapped\n.*\n  called from PTX line \d+ \(helper.mlir:5:3\)",
            ".loc 2 6 1\nbar.sync 1, 64;": r"PTX line \d+ \(helper.mlir:6:1\) +barrier 1",
        }.items():
            with self.assertRaisesRegex(KernelFaultError, report):
                run(body, declarations=self.FILES + strings + stop)


if __name__ == "__main__":
    unittest.main()

# RUN: %python %s
"""The limits of --tile-inline, which take too many helpers to write out."""

import subprocess
import unittest


def inline(depth, calls_per_helper=1, entries=None):
    """Inlines a chain of `depth` helpers; the kernel calls those in `entries`."""
    lines = ['func.func @f1() { tile.print "innermost" return }']
    for level in range(2, depth + 1):
        calls = f"func.call @f{level - 1}() : () -> ()\n" * calls_per_helper
        lines.append(f"func.func @f{level}() {{\n{calls} return }}")
    calls = "".join(f"func.call @f{i}() : () -> ()\n" for i in entries or [depth])
    lines.append(f"tile.kernel @chain() {{\n{calls}}}")
    return subprocess.run(
        ["tile-opt", "--tile-inline"],
        input="\n".join(lines),
        capture_output=True,
        text=True,
    )


class LimitsTest(unittest.TestCase):
    def assert_refused(self, result, message):
        self.assertEqual(result.returncode, 1)
        self.assertIn(message, result.stderr)

    def test_64_calls_deep(self):
        self.assertRegex(inline(64).stdout, r'@chain\(\) {\s*tile.print "innermost"')

    def test_one_call_deeper(self):
        self.assert_refused(inline(65), "is more than 64 calls deep")

    def test_depth_counts_through_a_helper_met_before(self):
        result = inline(65, entries=[32, 65])
        self.assert_refused(result, "is more than 64 calls deep")

    def test_a_size_of_more_than_64_bits_is_refused_unbuilt(self):
        self.assert_refused(
            inline(64, calls_per_helper=4),
            "with its helpers, the kernel has more than 1048576 ops",
        )


if __name__ == "__main__":
    unittest.main()

# RUN: %python %s
"""Replays the fuzzers' seeds, and every input that once broke a reader."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import corpus


class ReplayTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def replay(self, target, paths):
        """Returns the verdict on each file, and keeps what the process used."""
        command = [f"tilering-replay-{target}", *paths]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            verdicts = process.stdout.read().splitlines()
            _, status, self.usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        self.assertEqual(process.returncode, 0)
        return verdicts

    def check(self, target, text, verdict="accepted"):
        path = self.folder / "input"
        path.write_text(text)
        self.assertIn(verdict, self.replay(target, [path])[0])

    def test_seeds_are_accepted(self):
        """A seed that is refused would leave a fuzzer at the surface."""
        for target in corpus.SEEDS:
            paths = corpus.write_seeds(target, self.folder)
            for path, verdict in zip(paths, self.replay(target, paths), strict=True):
                with self.subTest(target=target, seed=path.read_bytes()[:200]):
                    self.assertEqual(verdict, "accepted")

    def test_dictionaries_find_keywords(self):
        for target, word in {"bundle": '"box"', "npy": "descr", "ptx": ".sat"}.items():
            self.assertIn(word, corpus.WORDS[target]())

    def test_tileir_cut_or_changed_at_any_byte(self):
        whole = corpus.tileir.other_front_ends.copy_by_views()
        cut = [whole[:end] for end in range(len(whole))]
        changed = [
            whole[:at] + bytes([whole[at] ^ bits]) + whole[at + 1 :]
            for at in range(len(whole))
            for bits in (0x01, 0x04, 0x80)
        ]
        paths = [self.folder / str(number) for number in range(len(cut + changed))]
        for path, contents in zip(paths, cut + changed, strict=True):
            path.write_bytes(contents)
        verdicts = self.replay("tileir", paths)
        self.assertEqual(len(verdicts), len(paths))
        for verdict in verdicts[: len(cut)]:
            self.assertIn("the file ends too early", verdict)

    def test_tileir_number_of_many_bytes(self):
        path = self.folder / "input"
        path.write_bytes(b"\x7fTileIR\0\x0d\x03\0\0\x01" + b"\x80" * 20 + b"\0\0")
        self.assertIn("more than 64 bits", self.replay("tileir", [path])[0])

    def test_ptx_long_decimal(self):
        for number in ("0." + "1" * 200_000, "1" * 200_000 + "e-200000"):
            self.check("ptx", f"{{mov.f64 %d0, {number};}}")

    def test_ptx_decimal_out_of_range(self):
        for number in ("1e999", "1e-999", "1e" + "9" * 30, "1" * 200_000 + ".0"):
            self.check("ptx", f"{{mov.f64 %d0, {number};}}", "expected a number")

    def test_ptx_short_rows_take_no_memory(self):
        variable = ".global .u8 x[2][1000][500000] = {{{1}}, {{2}, {3}}};"
        self.check("ptx", corpus.PTX_HEADER + variable)
        self.assertLess(self.usage.ru_maxrss >> 10, 400, "MiB")

    def make_manifest(self):
        bundle = json.loads((corpus.RUNTIME_INPUTS / "version-3.bundle").read_bytes())
        return bundle["kernels"][0]

    def test_bundle_integer_at_2_to_the_63(self):
        manifest = self.make_manifest()
        for value, verdict in [
            (2**63 - 1, "accepted"),
            (-(2**63), "accepted"),
            (2**63, "expected a 64-bit integer"),
            (2.0**63, "expected a 64-bit integer"),
        ]:
            manifest["variants"][0]["steps"][0]["value"] = value
            self.check("bundle", json.dumps(manifest), verdict)

    def test_bundle_of_many_small_objects(self):
        text = "[" + '{"":0},' * 2**19 + "0]"
        self.check("bundle", text, "is limited to 1048576 values")

    def test_bundle_long_name_under_many_maps(self):
        manifest = self.make_manifest()
        variant = manifest["variants"][0]
        tensor_map = next(p for p in variant["parameters"] if p["kind"] == "tensor_map")
        manifest["arguments"][tensor_map["argument"]]["name"] = "a" * 2**22
        variant["parameters"] = [tensor_map] * 5000 + [{"kind": "integer", "step": 999}]
        self.check("bundle", json.dumps(manifest), "parameters[5000]: a step must be")
        self.assertLess(self.usage.ru_utime + self.usage.ru_stime, 2, "seconds")


if __name__ == "__main__":
    unittest.main()

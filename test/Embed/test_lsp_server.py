# RUN: %python %s
"""tile-lsp-server knows the dialects, and locates an error."""

import json
import re
import subprocess
import unittest

from harness import example


def diagnose(text):
    document = {
        "uri": "file:///a.mlir",
        "languageId": "mlir",
        "version": 1,
        "text": text,
    }
    messages = [
        {"id": 0, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 1, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **each}) for each in messages]
    stream = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    output = subprocess.check_output(["tile-lsp-server"], input=stream, text=True)
    replies = map(json.loads, re.split(r"Content-Length: \d+", output)[1:])
    (published,) = (each["params"] for each in replies if "method" in each)
    return published["diagnostics"]


class LspServerTest(unittest.TestCase):
    def test_examples_are_clean(self):
        for name in "gemm_ring.mlir", "gemm_tma.mlir", "prefill_projection.mlir":
            self.assertEqual(diagnose(example(name)), [])

    def test_an_error_has_its_line(self):
        (error,) = diagnose("func.func @f() {\n  tile.launch @absent()\n  return\n}")
        self.assertIn("which is no kernel", error["message"])
        self.assertEqual(error["range"]["start"]["line"], 1)


if __name__ == "__main__":
    unittest.main()

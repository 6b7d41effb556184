"""Runs the GoogleTest programs as part of the lit suite."""

from pathlib import Path

import lit.formats

config.name = "TileRing-Unit"
config.test_format = lit.formats.GoogleTest(".", "Tests")
config.test_source_root = str(Path(config.build_root, "unittests"))
config.test_exec_root = config.test_source_root

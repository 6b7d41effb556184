"""Configures lit. docs/building.md lists what a test may use."""

import os
import shlex
import shutil
import site
from pathlib import Path

TIMEOUT_SECONDS = 600

source_root = Path(config.source_root)
build_root = Path(config.build_root)

config.name = "TileRing"
config.test_source_root = str(source_root / "test")
config.test_exec_root = str(build_root / "test")
config.suffixes = [".mlir", ".py", ".test"]
config.excludes = ["Inputs", "harness", "__pycache__"]

site.addsitedir(config.test_source_root)
from lit_format import TileRingTest  # noqa: E402

config.test_format = TileRingTest()

can_time_out, reason = lit_config.maxIndividualTestTimeIsSupported
if can_time_out:
    lit_config.maxIndividualTestTime = TIMEOUT_SECONDS
else:
    lit_config.warning(f"tests have no time limit. {reason}")

config.environment["PYTHONPATH"] = config.test_source_root
# Tests neither read nor fill the user's cache of kernels.
config.environment["TILERING_CACHE_DIR"] = str(build_root / "test" / "kernel-cache")
config.environment["PATH"] = os.pathsep.join(
    [
        str(build_root / "bin"),
        str(Path(config.ptxas).parent),
        str(Path(config.nvdisasm).parent),
        config.llvm_utilities_dir,
        config.llvm_tools_dir,
        config.environment["PATH"],
    ]
)

for program in ["ccache", "clang++", "clang-tidy", "g++"]:
    if shutil.which(program, path=config.environment["PATH"]):
        config.available_features.add(program)
if (source_root / ".venv").exists():
    config.available_features.add("venv")
if config.has_plugin:
    config.available_features.add("plugin")
if str(build_root).isascii():
    config.available_features.add("ascii-path")

for name, words in {
    "%build_root": [build_root],
    "%cc": [config.c_compiler],
    "%cmake": [config.cmake],
    "%configure": [config.cmake, *config.cmake_options],
    "%cuda_include": [config.cuda_include_dir],
    "%examples": [source_root / "examples"],
    "%nvdisasm": [config.nvdisasm],
    "%ptxas": [config.ptxas],
    "%python": [config.python],
    "%root": [source_root],
    "%sim_driver": [build_root / "lib" / "libTileRingSimDriver.so"],
    "%status": [config.python, source_root / "utils" / "expect_status.py"],
}.items():
    config.substitutions.append((name, shlex.join(map(str, words))))

# lit pastes its own paths into commands as they are, and splits them at spaces.
if " " in f"{source_root}{build_root}":
    config.substitutions.append((r"%[sSt]\b", r"'\g<0>'"))

"""Exports kernels of cuTile Python, and runs what TileRing makes of them."""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import cuda.tile as ct
import numpy as np
from cuda.tile import compilation

import harness

sys.path.append(str(Path(__file__).resolve().parents[1] / "Execution"))
import common

VERSIONS = ("13.1", "13.2", "13.3", "13.4")


def array(dtype, rank, *, aligned=False, **overrides):
    """Describes an array with dense rows. TMA can address an `aligned` one."""
    facts = {
        "index_dtype": ct.int32,
        "stride_lower_bound_incl": 0,
        "alias_groups": (),
        "may_alias_internally": False,
        "stride_constant": [None] * (rank - 1) + [1] * (rank > 0),
    }
    if aligned:
        facts["stride_divisible_by"] = [128 // dtype.bitwidth] * (rank - 1) + [1]
        facts["base_addr_divisible_by"] = 16
    return compilation.ArrayConstraint(dtype, rank, **facts | overrides)


def scalar(dtype):
    return compilation.ScalarConstraint(dtype)


def constraint(value):
    """NumPy's arrays and scalars are arguments, and Python's values constants."""
    if not isinstance(value, np.ndarray | np.generic):
        return value
    dtype = ct.bool_ if value.dtype == bool else getattr(ct, value.dtype.name)
    return array(dtype, value.ndim) if isinstance(value, np.ndarray) else scalar(dtype)


def export(kernel, *signatures, version="13.4", symbol=None, **options):
    """Returns bytecode with a variant for each list of constraints."""
    convention = compilation.CallingConvention.cutile_python_v2()
    file = io.BytesIO()
    compilation.export_kernel(
        kernel,
        [compilation.KernelSignature(each, convention, symbol) for each in signatures],
        file,
        output_format="tileir_bytecode",
        bytecode_version=version,
        gpu_code="sm_90",
        **options,
    )
    return file.getvalue()


def run_tool(name, bytecode, *words):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.tileirbc").write_bytes(bytecode)
        command = [name, "kernel.tileirbc", *words]
        return subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace"
        )


def emit(bytecode, *flags, level="tile"):
    result = run_tool("tile-compile", bytecode, f"--emit={level}", *flags)
    assert result.returncode == 0, result.stderr
    return result.stdout


class ImportTest(common.KernelTest):
    def runs(self, kernel, grid, *values, **options):
        """Yields, for each target, the arguments as `kernel` leaves them."""
        bytecode = export(kernel, list(map(constraint, values)), **options)
        arguments = [x for x in values if isinstance(x, np.ndarray | np.generic)]
        return self.runs_of(bytecode, grid, *arguments)

    def runs_of(self, bytecode, grid, *arguments, flags=()):
        for target in self.targets:
            self.variant = target
            compiled = harness.compile_kernel(bytecode, target, flags=flags)
            yield compiled.run(*arguments, grid=grid)

    def assert_refused(self, bytecode, pattern):
        result = run_tool("tile-compile", bytecode, "--emit=tile")
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        self.assertRegex(result.stderr, pattern)

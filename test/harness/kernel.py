"""Compiles with tile-compile and runs with tile-launch."""

import atexit
import functools
import hashlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.settings import Settings

Value = NDArray[Any] | np.generic | int | float

_SCHEDULES = ("low-warps-first", "high-warps-first")


class CompileError(AssertionError):
    """The compiler failed or printed a diagnostic."""


class RunError(AssertionError):
    """A launch was refused, faulted, or gave results that vary."""


@dataclass(frozen=True)
class Kernel:
    """A bundle that holds one kernel."""

    bundle: Path

    def run(self, *args: Value, grid: Sequence[int] | None = None) -> list[Any]:
        """Returns the arguments as the kernel left them. `args` do not change.

        The bits must be the same under both of the simulator's schedules, or in
        several runs on a GPU.
        """
        settings = Settings.current()
        flags = [f"--device={settings.device}"]
        if grid is not None:
            flags.append(f"--grid={','.join(map(str, grid))}")
        if settings.device != "sim":
            return self._launch(args, [*flags, f"--repeat={settings.repeat}"])

        low, high = (
            self._launch(args, [*flags, f"--schedule={schedule}"])
            for schedule in _SCHEDULES
        )
        for position, (one, other) in enumerate(zip(low, high, strict=True)):
            if isinstance(one, np.ndarray) and one.tobytes() != other.tobytes():
                raise RunError(
                    f"argument {position} differs between {' and '.join(_SCHEDULES)}"
                )
        return low

    def _launch(self, args: Sequence[Value], flags: list[str]) -> list[Any]:
        with tempfile.TemporaryDirectory() as folder:
            command = [*Settings.current().wrapper, "tile-launch", str(self.bundle)]
            command += [*flags, f"--save={folder}"]
            files = [Path(folder, f"arg{i}.npy") for i in range(len(args))]
            for arg, file in zip(args, files, strict=True):
                if isinstance(arg, np.ndarray):
                    np.save(file, arg)
                    command.append(str(file))
                else:
                    command.append(repr(np.asarray(arg).item()))

            result = subprocess.run(
                command, capture_output=True, text=True, errors="replace", check=False
            )
            if result.returncode != 0:
                raise RunError(
                    f"tile-launch {' '.join(flags)} exited with status "
                    f"{result.returncode}:\n{result.stdout}{result.stderr}"
                )
            return [
                np.load(file) if isinstance(arg, np.ndarray) else arg
                for arg, file in zip(args, files, strict=True)
            ]


@functools.cache
def _private_cache() -> str:
    """Returns a folder that ends with the process, so no bundle goes stale."""
    folder = tempfile.mkdtemp(prefix="tilering-bundles-")
    atexit.register(shutil.rmtree, folder)
    return folder


def _compile(source: str, flags: list[str], bundle: Path, log: Path) -> None:
    """Writes `bundle`, or else the compiler's complaint to `log`."""
    with tempfile.TemporaryDirectory(dir=bundle.parent) as folder:
        Path(folder, "kernel.mlir").write_text(source, encoding="utf-8")
        # Relative names keep this machine's paths out of the bundle.
        result = subprocess.run(
            ["tile-compile", "kernel.mlir", *flags, "--emit=bundle", "-o", "out"],
            cwd=folder,
            stderr=subprocess.PIPE,
            check=False,
        )
        output = Path(folder, "out")
        if result.returncode == 0 and not result.stderr:
            output.replace(bundle)
            return
        status = f"tile-compile {' '.join(flags)} exited with {result.returncode}:\n"
        output.write_bytes(status.encode() + result.stderr)
        output.replace(log)


def compile_kernel(
    source: str,
    target: str,
    *,
    stages: int | None = None,
    warp_specialize: bool | None = None,
) -> Kernel:
    """Compiles the MLIR text `source`. Even a warning is a `CompileError`."""
    flags = [f"--target={target}"]
    if stages is not None:
        flags.append(f"--stages={stages}")
    if warp_specialize is not None:
        flags.append(f"--warp-specialize={str(warp_specialize).lower()}")

    settings = Settings.current()
    key = hashlib.sha256(json.dumps([source, flags]).encode()).hexdigest()[:32]
    bundle = Path(settings.bundles or _private_cache(), f"{key}.bundle")
    log = bundle.with_suffix(".log")
    if not bundle.exists() and not log.exists():
        if not settings.may_compile:
            raise LookupError(
                f"the kit has no bundle of this source for {' '.join(flags)}; a test "
                "must compile the same kernels on every run"
            )
        _compile(source, flags, bundle, log)
    if log.exists():
        raise CompileError(log.read_text(encoding="utf-8", errors="replace"))
    return Kernel(bundle)

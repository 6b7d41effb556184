"""Compiles with tile-compile and runs with tile-launch."""

import atexit
import functools
import hashlib
import json
import lzma
import re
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
from harness.views import View

Value = NDArray[Any] | View | np.generic | int | float

SCHEDULES = ("low-warps-first", "high-warps-first")

_STATUS_LINES = re.compile(
    r"device: .*\n(?:variant: (?P<variant>\d+) \(symbol '(?P<symbol>.*)',.*\n)?"
)
_SANITIZER_LINE = re.compile(r"^=========.*\n", re.MULTILINE)
# Notes and quoted source belong to the diagnostic before them.
_DIAGNOSTIC = re.compile(
    r"^(?:\S+: )?(?P<severity>error|warning|remark): (?P<message>.*)", re.MULTILINE
)


class CompileError(AssertionError):
    """The compiler failed or printed a diagnostic."""


class RunError(AssertionError):
    """A launch was refused, faulted, or gave results that vary."""


@dataclass(frozen=True)
class Launch:
    """What one launch did."""

    #: The arguments as the kernel left them.
    values: list[Any]
    #: What the kernel printed.
    stdout: str
    #: The position of the variant that ran, among those for the device.
    variant: int
    #: Its symbol, if there was a choice.
    symbol: str | None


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
        if settings.device != "sim":
            return self._launch(args, grid, f"--repeat={settings.repeat}").values

        low, high = (
            self.launch(*args, grid=grid, schedule=schedule).values
            for schedule in SCHEDULES
        )
        for position, (one, other) in enumerate(zip(low, high, strict=True)):
            if isinstance(one, np.ndarray) and one.tobytes() != other.tobytes():
                raise RunError(
                    f"argument {position} differs between {' and '.join(SCHEDULES)}"
                )
        return low

    def launch(
        self,
        *args: Value,
        grid: Sequence[int] | None = None,
        schedule: str = SCHEDULES[0],
    ) -> Launch:
        """Runs the kernel just once. A GPU ignores `schedule`."""
        return self._launch(args, grid, f"--schedule={schedule}")

    @functools.cached_property
    def _element_types(self) -> list[str | None]:
        """The type of each argument, or None if it takes any."""
        (manifest,) = json.loads(self.bundle.read_bytes())["kernels"]
        return [
            None if argument.get("opaque") else argument["type"]
            for argument in manifest["arguments"]
        ]

    def _store(self, position: int, arg: Value, file: Path) -> str:
        """Returns the word for `arg`, and puts its data in `file` if it has any."""
        if isinstance(arg, View):
            np.save(file, arg.data)
            own_type = f"{arg.data.dtype.kind}{8 * arg.data.itemsize}"
            return arg.spell(self._element_types[position] or own_type, file)
        if isinstance(arg, np.ndarray):
            np.save(file, arg)
            return str(file)
        return repr(np.asarray(arg).item() * 1)  # A Boolean is 0 or 1.

    def _launch(
        self, args: Sequence[Value], grid: Sequence[int] | None, mode: str
    ) -> Launch:
        settings = Settings.current()
        flags = [f"--device={settings.device}"]
        if grid is not None:
            flags.append(f"--grid={','.join(map(str, grid))}")
        if settings.device == "sim":
            flags.append("--strict")
        flags.append(mode)
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"arg{i}.npy") for i in range(len(args))]
            command = [*settings.wrapper, "tile-launch", str(self.bundle), *flags]
            command += ["--summary=false", f"--save={folder}"]
            command += [self._store(i, arg, files[i]) for i, arg in enumerate(args)]
            result = subprocess.run(
                command, capture_output=True, text=True, errors="replace", check=False
            )
            stdout = _SANITIZER_LINE.sub("", result.stdout)
            status = _STATUS_LINES.search(stdout)
            if result.returncode != 0 or not status:
                raise RunError(
                    f"tile-launch {' '.join(flags)} exited with status "
                    f"{result.returncode}:\n{result.stdout}{result.stderr}"
                )
            values = [
                np.load(file) if isinstance(arg, np.ndarray | View) else arg
                for arg, file in zip(args, files, strict=True)
            ]
        variant = int(status["variant"] or 0)
        return Launch(values, stdout[status.end() :], variant, status["symbol"])


@functools.cache
def _private_cache() -> str:
    """Returns a folder that ends with the process, so no bundle goes stale."""
    folder = tempfile.mkdtemp(prefix="tilering-bundles-")
    atexit.register(shutil.rmtree, folder)
    return folder


def _is_allowed(stderr: str, allow_warning: str | None) -> bool:
    """Whether `stderr` holds nothing but warnings that match `allow_warning`."""
    if allow_warning is None or not _DIAGNOSTIC.match(stderr):
        return not stderr
    return all(
        each["severity"] == "warning" and re.search(allow_warning, each["message"])
        for each in _DIAGNOSTIC.finditer(stderr)
    )


def _compile(
    source: bytes, flags: list[str], allow_warning: str | None, bundle: Path, log: Path
) -> None:
    """Writes `bundle`, or else the compiler's complaint to `log`."""
    with tempfile.TemporaryDirectory(dir=bundle.parent) as folder:
        Path(folder, "kernel.mlir").write_bytes(source)
        # Relative names keep this machine's paths out of the bundle.
        result = subprocess.run(
            ["tile-compile", "kernel.mlir", *flags, "--emit=bundle", "-o", "out"],
            cwd=folder,
            stderr=subprocess.PIPE,
            check=False,
        )
        output = Path(folder, "out")
        stderr = result.stderr.decode(errors="replace")
        if result.returncode == 0 and _is_allowed(stderr, allow_warning):
            output.replace(bundle)
            return
        status = f"tile-compile {' '.join(flags)} exited with {result.returncode}:\n"
        output.write_bytes(status.encode() + result.stderr)
        output.replace(log)


def compile_kernel(
    source: str | bytes,
    target: str,
    *,
    stages: int | None = None,
    warp_specialize: bool | None = None,
    flags: Sequence[str] = (),
    allow_warning: str | None = None,
) -> Kernel:
    """Compiles MLIR text or any bytecode, with further `flags` of tile-compile.

    Every diagnostic is a `CompileError`, except a warning in whose message the
    regular expression `allow_warning` is found.
    """
    flags = [f"--target={target}", *flags]
    if stages is not None:
        flags.append(f"--stages={stages}")
    if warp_specialize is not None:
        flags.append(f"--warp-specialize={str(warp_specialize).lower()}")

    settings = Settings.current()
    # The cache keeps the verdict too, which depends on `allow_warning`.
    contents = source.encode() if isinstance(source, str) else source
    request = json.dumps([flags, allow_warning]).encode() + contents
    key = hashlib.sha256(request).hexdigest()[:32]
    bundle = Path(settings.bundles or _private_cache(), f"{key}.bundle")
    log = bundle.with_suffix(".log")
    if (packed := bundle.with_suffix(".xz")).exists():
        bundle = Path(_private_cache(), bundle.name)
        bundle.write_bytes(lzma.decompress(packed.read_bytes()))
    if not bundle.exists() and not log.exists():
        if not settings.may_compile:
            raise LookupError(
                f"the kit has no bundle of this source for {' '.join(flags)}; a test "
                "must compile the same kernels on every run"
            )
        _compile(contents, flags, allow_warning, bundle, log)
    if log.exists():
        raise CompileError(log.read_text(encoding="utf-8", errors="replace"))
    return Kernel(bundle)

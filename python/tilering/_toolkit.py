"""Finds the two parts of CUDA that the compiler needs."""

import os
import shutil
import sys
from pathlib import Path

from tilering._errors import CompileError

_SYSTEM_ROOT = Path("/usr/local/cuda")


def find_ptxas() -> Path:
    """Returns where the assembler is, or else where one would expect it."""
    return _find("bin/ptxas")


def find_libdevice() -> Path:
    """The same for the math library, which few kernels need."""
    return _find("nvvm/libdevice/libdevice.10.bc")


def require(ptxas: Path) -> None:
    if not ptxas.is_file():
        raise CompileError(
            "cannot find ptxas; run `pip install nvidia-cuda-nvcc`, or set CUDA_HOME "
            "to the folder of a CUDA toolkit"
        )


def identify(file: Path) -> str:
    """Returns a text that changes when `file` does, without reading or running it."""
    if not file.is_file():
        return "missing"
    status = file.stat()
    return f"{file.resolve()} {status.st_size} {status.st_mtime_ns}"


def _find(part: str) -> Path:
    candidates = (root / part for root in _roots())
    # Unlike `Path.is_file`, this passes over a folder that may not be entered.
    return next(filter(os.path.isfile, candidates), _SYSTEM_ROOT / part).absolute()


def _roots() -> list[Path]:
    """NVIDIA's wheels are laid out like a toolkit, and come before any."""
    roots = [Path(folder, "nvidia/cu13") for folder in sys.path if folder]
    for variable in ("CUDA_HOME", "CUDA_PATH"):
        if folder := os.environ.get(variable):
            roots.append(Path(folder))
    if ptxas := shutil.which("ptxas"):
        roots.append(Path(ptxas).resolve().parent.parent)
    return [*roots, _SYSTEM_ROOT]

"""Finds the libraries of the build, or of the kit."""

import ctypes
import shutil
from pathlib import Path


def find_library(name: str) -> Path:
    """Both keep them in `lib`, beside the `bin` that is on PATH."""
    launcher = shutil.which("tile-launch")
    if not launcher:
        raise FileNotFoundError("tile-launch is not on PATH")
    return Path(launcher).resolve().parents[1] / "lib" / f"lib{name}.so"


def load_library(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(find_library(name)))

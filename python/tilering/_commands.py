"""The `tile-*` commands on PATH, which start the programs in the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from tilering import _toolkit


def tile_compile() -> NoReturn:
    _become("tile-compile", *_toolkit_options())


def tile_diff() -> NoReturn:
    _become("tile-diff")


def tile_launch() -> NoReturn:
    _become("tile-launch")


def tile_lsp_server() -> NoReturn:
    _become("tile-lsp-server")


def tile_opt() -> NoReturn:
    _become("tile-opt")


def tile_run() -> NoReturn:
    _become("tile-run", *_toolkit_options())


def tile_sim() -> NoReturn:
    _become("tile-sim")


def _toolkit_options() -> list[str]:
    """The user's own come later, and so replace these."""
    return [
        f"--ptxas={_toolkit.find_ptxas()}",
        f"--libdevice={_toolkit.find_libdevice()}",
    ]


def _become(name: str, *options: str) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("bin") / name, [name, *options, *sys.argv[1:]])

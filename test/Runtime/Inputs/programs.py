"""Stand-ins for the programs that the harness starts."""

import shutil
import sys
from pathlib import Path

INPUTS = Path(__file__).resolve().parent


def install_script(path, text):
    """Makes the Python source `text` a program."""
    # A shebang cannot name an interpreter whose path has a space.
    launcher = f'#!/bin/sh\nexec "{sys.executable}" -B "$0.py" "$@"\n'
    path.write_text(launcher)
    path.chmod(0o755)
    path.with_suffix(".py").write_text(text)


def install_tools(folder):
    """Fills a new `folder` with the real tile-launch and a fake tile-compile."""
    folder.mkdir()
    (folder / "tile-launch").symlink_to(shutil.which("tile-launch"))
    install_script(
        folder / "tile-compile",
        f"import sys\nsys.path.insert(0, {str(INPUTS)!r})\nimport fake_compiler\n",
    )

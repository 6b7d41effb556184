"""What the tests of launches share."""

import logging
import os
import re
import runpy
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import tilering as tr
from tilering import _frontend

# Bundles with kernels that the compiler would not make.
sys.path.append(str(Path(__file__).parents[2] / "Runtime" / "Inputs"))
import bundles


@tr.kernel
def add(x, y, z, BLOCK: tr.Const = 128):
    i = tr.block_id(0)
    tr.store(z, i, tr.load(x, i, BLOCK) + tr.load(y, i, BLOCK))


@tr.kernel
def copy(source, target):
    tr.grid(tr.cdiv(source.shape[0], 8), tr.cdiv(source.shape[1], 16))
    at = tr.block_id(0), tr.block_id(1)
    tr.store(target, at, tr.load(source, at, (8, 16)))


def fresh(kernel, **hints):
    """Returns the kernel as it was before its first launch."""
    return tr.kernel(kernel.__wrapped__, **hints)


class LaunchTest(unittest.TestCase):
    """Has a folder and a cache of its own. `traced` lists what has been compiled."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(suffix=" é")
        cls.folder = Path(cls.enterClassContext(folder))
        variables = {"TILERING_CACHE_DIR": str(cls.folder / "cache")}
        cls.enterClassContext(mock.patch.dict(os.environ, variables))
        logging.getLogger("tilering").addHandler(logging.NullHandler())

    def setUp(self):
        spy = mock.patch.object(_frontend, "trace", wraps=_frontend.trace)
        self.traced = self.enterContext(spy).call_args_list

    def refuses(self, pattern):
        return self.assertRaisesRegex(tr.LaunchError, pattern)

    def environment(self, **variables):
        return mock.patch.dict(os.environ, variables)

    def load_ptx_kernel(self, *arguments, **fields):
        """Takes what `bundles.kernel` does."""
        path = self.folder / "ptx.bundle"
        path.write_text(bundles.bundle(bundles.kernel(*arguments, **fields)))
        return tr.load_bundle(path)

    def run_script(self, text, *arguments):
        """Returns the finished process, which must have succeeded."""
        script = self.folder / "script é.py"
        script.write_text(text)
        command = [sys.executable, script, *arguments]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def run_examples(self, name, is_wanted=None):
        """Runs blocks of code from the manual, and returns what they define."""
        page = Path(__file__).parents[3] / "docs" / name
        blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
        script = self.folder / "examples.py"
        script.write_text("\n".join(filter(is_wanted, blocks)))
        return runpy.run_path(str(script))

"""Builds bundles around kernels.ptx, and runs tile-launch on them."""

import base64
import hashlib
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

PTX = Path(__file__).with_name("kernels.ptx").read_text()
CAPABILITIES = {"sm_90a": 90, "sm_120a": 120}


def scalar(name, element):
    return {"name": name, "type": element, "array": False}


def array(name, element, rank=1, *, written=True, strides=None):
    return {
        "name": name,
        "type": element,
        "array": True,
        "written": written,
        "sizes": [None] * rank,
        "strides": strides or [None] * rank,
        "opaque": False,
    }


def pointer(name, *, written=True):
    return array(name, "i8", 0, written=written) | {"opaque": True}


def tensor_map(argument, order, box, **fields):
    return {
        "kind": "tensor_map",
        "argument": argument,
        "order": order,
        "box": box,
        "swizzle_bytes": 0,
        "steps": [],
        "lower_corner": [],
        "upper_corner": [],
        "pads_with_nan": False,
        "unsigned": False,
        "promotion_bytes": 128,
    } | fields


def kernel(symbol, *arguments, **fields):
    """A kernel of one block that takes each argument as one parameter."""
    parameters = [
        {"kind": "pointer" if argument["array"] else "scalar", "argument": position}
        for position, argument in enumerate(arguments)
        if symbol != "nothing"
    ]
    variant = {
        "symbol": symbol,
        "steps": [{"kind": "constant", "value": 1}],
        "assumptions": [],
        "parameters": parameters,
        "grid_steps": [0, 0, 0],
        "block": [1, 1, 1],
        "cluster": [1, 1, 1],
        "shared_bytes": 0,
        "extra_shared_step": None,
        "registers": 0,
        "workspace_step": None,
        "zero_workspace": False,
    }
    return {"name": symbol, "arguments": arguments, "variants": [variant | fields]}


def with_clusters(code, blocks):
    """Gives a kernel a first variant that has clusters."""
    (variant,) = code["variants"]
    return code | {"variants": [variant | {"cluster": [blocks, 1, 1]}, variant]}


def bundle(*kernels, targets=("sm_90a",), cubin=b""):
    """Returns the text of a bundle that has every kernel for every target."""
    modules = [
        {
            "target": target,
            "compute_capability": CAPABILITIES[target],
            "ptxas_version": "13.3.73",
            "ptx": PTX.replace("sm_90a", target),
            "cubin": base64.b64encode(cubin).decode(),
            "cubin_sha256": hashlib.sha256(cubin).hexdigest(),
        }
        for target in targets
    ]
    positions = range(len(modules))
    kernels = [
        each
        | {"variants": [v | {"module": i} for i in positions for v in each["variants"]]}
        for each in kernels
    ]
    header = {"format": "tilering-bundle", "version": 2}
    return json.dumps(header | {"kernels": kernels, "modules": modules})


class LaunchTest(unittest.TestCase):
    """Runs each test in a folder of its own, with no CUDA driver."""

    def setUp(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder)
        self.environment = os.environ | {"TILERING_DRIVER": "./no-driver.so"}

    def tile_launch(self, *words, status=0):
        """Returns what the program printed, which must exit with `status`."""
        result = subprocess.run(
            ["tile-launch", *words],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=self.environment,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def launch(self, code, *args, status=0):
        """Runs a kernel or the text of a bundle on words and arrays."""
        Path("k.bundle").write_text(code if isinstance(code, str) else bundle(code))
        words = []
        for position, arg in enumerate(args):
            if isinstance(arg, np.ndarray):
                np.save(f"in{position}.npy", arg)
                arg = f"in{position}.npy"
            words.append(arg)
        output = self.tile_launch("k.bundle", "--save=out", *words, status=status)
        if status != 0:
            self.assertFalse(Path("out").exists())
        return output

    def assert_refused(self, message, code, *args):
        self.assertIn(f"error: {message}\n", self.launch(code, *args, status=1))

    def assert_saved(self, position, expected):
        actual = np.load(f"out/arg{position}.npy")
        np.testing.assert_array_equal(actual, expected, strict=True)

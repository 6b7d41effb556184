"""What the tests of the tma dialect share."""

import itertools
import json
import re
import string

import numpy as np
from common import RNG, KernelTest

import harness

# ptxas advises against multicast on sm_120a.
ADVISORY = "'.multicast::cluster' modifier"

CONSTANT_TYPES = {"c": "index", "i": "i32", "h": "i16"}


def constant(prefix, value):
    """Returns the name by which `expand` knows a constant."""
    return f"%{prefix}{value}".replace("-", "m")


def expand(template, **values):
    """Fills in `$placeholders`, and then each `$constants`.

    That defines the constants that are used from there to the next one: `%c8` is
    an index, `%i8` an i32, `%h8` an i16, and `%cm8` is -8.
    """
    text = string.Template(template).substitute(values, constants="$constants")
    head, *scopes = text.split("$constants")
    for scope in scopes:
        for prefix, digits in sorted(set(re.findall(r"%([cih])(m?\d+)\b", scope))):
            value, kind = digits.replace("m", "-"), CONSTANT_TYPES[prefix]
            head += f"%{prefix}{digits} = arith.constant {value} : {kind}\n"
        head += scope
    return head


def expand_input(name, **values):
    return expand(harness.inputs(name), **values)


def shaped(shape, element):
    return "x".join([*map(str, shape), element])


def numbers(*shape, dtype=np.float32):
    """Returns whole numbers that f16 holds, and that are neither 0 nor `garbage`."""
    return RNG.integers(100, 2048, shape).astype(dtype)


def ptx_of(kernel):
    (module,) = json.loads(kernel.bundle.read_bytes())["modules"]
    return module["ptx"]


class EngineTest(KernelTest):
    def builds(self, source, label="", levels=((),)):
        """Yields `source` compiled for each target, with each of `levels` as flags."""
        allowed = ADVISORY if " multicast " in source else None
        for target, flags in itertools.product(self.targets, levels):
            self.variant = " ".join([label, target, *flags])
            yield harness.compile_kernel(
                source, target, flags=flags, allow_warning=allowed
            )

    def both_levels(self, source, label=""):
        return self.builds(source, label, levels=[(), ("-O0",)])

    def assert_case(self, name, actual, expected):
        """Compares the result of one of a kernel's cases."""
        with self.subTest(name):
            self.assert_equal(actual, expected)

    def assert_calls(self, kernel, helper):
        pattern = rf"\bcall(\.uni)?\s+(\(\w+\),\s*)?\w*{helper}"
        called = re.search(pattern, ptx_of(kernel))
        self.assertTrue(called, f"{self.variant}: no call of {helper}")

"""Runs one function on NumPy's arrays, and in a kernel on tiles."""

import numpy as np
from Inputs.launching import LaunchTest

import tilering as tr


@tr.kernel(warps=2)
def twin(x, y, z, function: tr.Const, shapes: tr.Const, expected: tr.Const):
    """Stores the function's results one after another."""
    pairs = zip((x, y), shapes, strict=False)
    results = function(tr, *[tr.load(a, (0,) * a.ndim, shape) for a, shape in pairs])
    start = 0
    for number, result in enumerate(results):
        if expected:
            assert (result.shape, result.dtype) == expected[number], f"result {number}"
        tr.store(z[start:], 0, result.reshape(-1).astype(z.dtype))
        start += result.size


class TwinTest(LaunchTest):
    """A function takes `tilering` or `numpy` and up to two tiles, and gives a list."""

    def run_twin(self, function, arrays, out=None, expected=()):
        out = np.zeros(1) if out is None else out.reshape(-1)
        shapes = tuple(array.shape for array in arrays)
        twin[1](*[*arrays, None, None][:2], out, function, shapes, expected)

    def check(self, function, *arrays, rtol=0):
        """Compares shapes, types and values."""
        wanted = [np.asarray(each) for each in function(np, *arrays)]
        # No type holds all results. Large integers are compared by their bits.
        for carrier, kinds in ("f8", "f"), ("u8", "biu"):
            if not any(each.dtype.kind in kinds for each in wanted):
                continue
            out = np.full(sum(each.size for each in wanted), 7, carrier)
            self.run_twin(
                function, arrays, out, tuple((w.shape, w.dtype) for w in wanted)
            )
            parts = np.split(out, np.cumsum([each.size for each in wanted]))
            for number, (part, each) in enumerate(zip(parts, wanted, strict=False)):
                if each.dtype.kind not in kinds:
                    continue
                values, label = each.ravel().astype(carrier), f"result {number}"
                if carrier == "f8":
                    np.testing.assert_allclose(part, values, rtol, err_msg=label)
                else:
                    np.testing.assert_array_equal(part, values, label)

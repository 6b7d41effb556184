"""Tests functions on tiles, by writing the kernel that loads, calls and stores."""

import re
from dataclasses import dataclass

import numpy as np
from common import DTYPES, KernelTest, garbage


@dataclass(frozen=True)
class Accumulated:
    """An f32 matrix that a function gets as the result of a product.

    The other factor is the identity, so f16 must hold the values exactly.
    """

    values: np.ndarray


def _resolve_types(source, names):
    """Returns the types in a list that `source` writes, without aliases."""
    aliases = dict(re.findall(r"^(!\w+) = (.*)$", source, re.MULTILINE))
    types = [name.split(":")[-1].strip() for name in names.split(",") if name]
    return [aliases.get(name, name) for name in types]


def _read_signature(source, function):
    match = re.search(rf"@{function}\((.*?)\)\s*-> \(?(.*?)\)? \{{", source, re.DOTALL)
    return _resolve_types(source, match[1]), _resolve_types(source, match[2])


def _split_type(name):
    """Returns the shape and the element type of a tile or a scalar."""
    tile = re.fullmatch(r"tensor<(.*)>", name)
    if not tile:
        return (), name
    *shape, element = tile[1].split("x")
    return tuple(map(int, shape)), element


class _Caller:
    """A kernel of one block under construction, and the values of its arguments."""

    def __init__(self):
        self.parameters = []
        self.arguments = []
        self.lines = ["%c0 = arith.constant 0 : index"]

    def _add_argument(self, type_name, value):
        name = f"%arg{len(self.arguments)}"
        self.parameters.append(f"{name}: {type_name}")
        self.arguments.append(value)
        return name

    def _define(self, expression):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {expression}")
        return name

    def _add_tile(self, type_name, value):
        """Returns the text by which a load or a store names a new array's one tile."""
        shape, element = _split_type(type_name)
        extents = "x".join(map(str, shape))
        array = f"memref<{extents}x{element}>"
        partition = f"!tile.partition<{extents}, {array}>"
        argument = self._add_argument(array, value.astype(DTYPES[element]))
        tiles = self._define(f"tile.partition {argument} : {partition}")
        return f"{tiles}[{', '.join(['%c0'] * len(shape))}] : {partition}"

    def load(self, type_name, value):
        if isinstance(value, Accumulated):
            return self._multiply_by_identity(type_name, value.values)
        if isinstance(value, np.ndarray):
            return self._define(f"tile.load {self._add_tile(type_name, value)}")
        return self._add_argument(type_name, value)

    def _multiply_by_identity(self, type_name, values):
        m, n = values.shape
        lhs_type, rhs_type = f"tensor<{m}x{m}xf16>", f"tensor<{m}x{n}xf16>"
        lhs, rhs = self.load(lhs_type, np.eye(m)), self.load(rhs_type, values)
        zero = self._define(f"arith.constant dense<0.0> : {type_name}")
        return self._define(
            f"tile.mma {lhs}, {rhs}, {zero} : {lhs_type}, {rhs_type} -> {type_name}"
        )

    def store(self, type_name, value):
        """Returns the position of the argument that gets `value`."""
        shape, element = _split_type(type_name)
        output = garbage(*shape, dtype=DTYPES[element])
        if shape:
            self.lines.append(
                f"tile.store {value}, {self._add_tile(type_name, output)}"
            )
        else:
            array = self._add_argument(f"memref<{element}>", output)
            self.lines.append(f"memref.store {value}, {array}[] : memref<{element}>")
        return len(self.arguments) - 1

    def call(self, function, operands, operand_types, result_types):
        results = [f"%{function}{i}" for i in range(len(result_types))]
        self.lines.append(
            f"{', '.join(results)} = func.call @{function}({', '.join(operands)})"
            f" : ({', '.join(operand_types)}) -> ({', '.join(result_types)})"
        )
        return results

    def spell(self, warps):
        # Without TMA there is one variant to compile, and not two.
        hints = f"tma = false, warps = {warps}" if warps else "tma = false"
        signature = f"@caller({', '.join(self.parameters)}) attributes {{{hints}}}"
        body = "".join(f"  {line}\n" for line in self.lines)
        return f"tile.kernel {signature} {{\n{body}}}\n"


class FunctionTest(KernelTest):
    def call(self, source, functions, *inputs, warps=None):
        """Yields, for each target, the list of each function's results by its name.

        One kernel calls all of `functions`, with the same `inputs`.
        """
        caller = _Caller()
        operand_types = _read_signature(source, next(iter(functions)))[0]
        operands = list(map(caller.load, operand_types, inputs))
        outputs = {}
        for function in functions:
            result_types = _read_signature(source, function)[1]
            results = caller.call(function, operands, operand_types, result_types)
            outputs[function] = list(map(caller.store, result_types, results))

        for kernel in self.default_kernels(source + caller.spell(warps)):
            values = kernel.run(*caller.arguments, grid=(1,))
            yield {name: [values[i] for i in at] for name, at in outputs.items()}

    def assert_results(self, results, expected):
        for function, values in expected.items():
            pairs = zip(results[function], values, strict=True)
            for position, (actual, value) in enumerate(pairs):
                with self.subTest(function=function, result=position):
                    self.assert_equal(actual, value)

    def check_functions(self, source, inputs, expected, warps=None):
        """`expected` gives the list of each function's results by its name."""
        for results in self.call(source, expected, *inputs, warps=warps):
            self.assert_results(results, expected)

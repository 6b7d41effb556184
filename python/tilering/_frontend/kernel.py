"""A Python function and a signature as a `tile.kernel`."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping
from types import FunctionType
from typing import Annotated, Any

from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._diagnostics import quote
from tilering._errors import CompileError, LaunchError
from tilering._frontend import calls
from tilering._language.array import Array
from tilering._language.builder import Builder
from tilering._language.tile import Tile, element_in_memory
from tilering._signature import ArraySpec, ConstSpec, ScalarSpec, Signature

#: Marks a parameter whose value is known when compiling. Each value gets a kernel.
Const = Annotated[Any, "known when compiling"]


def is_const(annotation: object) -> bool:
    # Under `from __future__ import annotations` there is only the text.
    if isinstance(annotation, str):
        return re.fullmatch(r"(\w+\.)*Const", annotation) is not None
    return annotation is Const


def _add_scalar(builder: Builder, spec: ScalarSpec) -> Tile:
    weak = dtypes.WEAK_INT if spec.element == "index" else dtypes.WEAK_FLOAT
    dtype = weak if spec.is_weak else dtypes.BY_ELEMENT[spec.element]
    return Tile(builder.add_argument(builder.body, ir.Scalar(dtype.element)), (), dtype)


def _add_array(builder: Builder, spec: ArraySpec, name: str) -> Array:
    strides = tuple(1 if dim == spec.unit_dim else None for dim in range(spec.rank))
    dtype = dtypes.BY_ELEMENT[spec.element]
    kind = ir.MemRef((None,) * spec.rank, element_in_memory(dtype), strides)
    return Array(builder.add_argument(builder.body, kind), name, dtype)


def _check_in_place(array: Array, other: str, axes: set[int]) -> None:
    """One block keeps to the program's order, but nothing orders two."""
    common = set.intersection(*array._accesses) if array._accesses else None
    if common is not None and not axes <= {axis for axis, _, _ in common}:
        raise LaunchError(
            f"'{array._name}' and '{other}' are one array, but a block might read what "
            "another writes. To work in place, every access must have each "
            "`block_id` as the same index, with the same extent"
        )


def trace(
    function: FunctionType, signature: Signature, hints: Mapping[str, int | bool]
) -> ir.Op:
    code = function.__code__
    location = ir.Location(code.co_filename, code.co_firstlineno, 1)
    builder = Builder(location, calls.call)
    parameters = inspect.signature(function, follow_wrapped=False).parameters
    variables: dict[str, Any] = {}
    names, aliases = [], []
    for name, spec in zip(parameters, signature, strict=True):
        if isinstance(spec, ConstSpec):
            variables[name] = spec.value
        elif isinstance(spec, ArraySpec) and spec.same_as is not None:
            variables[name] = [*variables.values()][spec.same_as]
            aliases.append(name)
        else:
            names.append(name)
            variables[name] = (
                _add_array(builder, spec, name)
                if isinstance(spec, ArraySpec)
                else _add_scalar(builder, spec)
            )

    with builder.activate():
        try:
            if calls.run(function, dict(variables), None) is not None:
                raise TypeError(
                    "a kernel returns nothing; pass it an array to store to"
                )
        except TypeError as error:
            raise CompileError(quote(location, "error", str(error))) from None
    for name in aliases:
        _check_in_place(variables[name], name, builder.axes)

    builder.body.ops.append(ir.Op("tile.return", location))
    attributes: dict[str, ir.Attribute] = {
        "sym_name": function.__name__,
        "function_type": ir.FunctionType(tuple(a.type for a in builder.body.arguments)),
        "arg_names": tuple(names),
    }
    for hint, value in hints.items():
        attributes[hint] = (
            value if isinstance(value, bool) else ir.Number(value, ir.I64)
        )
    return ir.Op("tile.kernel", location, [], [], attributes, [builder.body])

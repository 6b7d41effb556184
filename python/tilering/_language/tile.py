"""Tiles and scalars, with their conversions and broadcasting.

The IR of a tile leaves out its dimensions of extent 1, so that `x[:, None]` and
`keepdims` cost nothing, and a tile of one element is a scalar.
"""

from __future__ import annotations

import math
import numbers
import operator
from typing import Any, NoReturn, Self

import tilering._language as language
from tilering import _dtypes as dtypes
from tilering import _ir as ir
from tilering._dtypes import DType
from tilering._language.builder import Handle, builder, emit, segments

Shape = tuple[int, ...]


def squeeze(shape: Shape) -> Shape:
    return tuple(extent for extent in shape if extent != 1)


def type_of(shape: Shape, dtype: DType) -> ir.Scalar | ir.Tensor:
    element = ir.Scalar(dtype.element)
    return ir.Tensor(squeeze(shape), element) if squeeze(shape) else element


def element_in_memory(dtype: DType) -> ir.Scalar:
    return ir.Scalar(dtypes.stored(dtype).element)


def _operator(name: str, *, is_reflected: bool = False) -> Any:
    def apply(self: Tile, other: Any) -> Any:
        operands = (other, self) if is_reflected else (self, other)
        return getattr(language.operators, name)(*operands)

    return apply


def _comparison(relation: Any) -> Any:
    return lambda self, other: _compare(relation, self, other)


def _compare(relation: Any, lhs: Tile, rhs: Any) -> Tile:
    from tilering._language.comparisons import compare

    return compare(relation, lhs, rhs)


class Tile(Handle):
    """A block of elements in a kernel, of a fixed shape. A scalar has the shape ().

    It has NumPy's operators, broadcasting and indexing, and never changes.
    """

    def __init__(self, value: ir.Value, shape: Shape, dtype: DType) -> None:
        assert value.type == type_of(shape, dtype)
        super().__init__(value)
        self.shape, self.dtype = shape, dtype
        self._is_natural = False
        #: If this is the block's index, the axis of the grid.
        self._axis: int | None = None
        #: If this is a conjunction, its parts, which a launch can check one by one.
        self._parts: tuple[Tile, ...] = ()

    def _rebind(self, value: ir.Value) -> Self:
        return type(self)(value, self.shape, self.dtype)

    def __repr__(self) -> str:
        if not self.shape:
            return f"a run-time {self.dtype}"
        return f"a tile of {'x'.join(map(str, self.shape))} {self.dtype}"

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> Tile:
        return language.shapes.transpose(self)

    def astype(self, dtype: Any) -> Tile:
        """Converts each element. Floats saturate as integers and as fp8."""
        return convert(self, dtypes.as_dtype(dtype), self.shape)

    def view(self, dtype: Any) -> Tile:
        """Takes the bits of each element for another type of the same width."""
        source = convert(self, dtypes.strengthen(self.dtype), self.shape)
        target = dtypes.as_dtype(dtype)
        if target.bits != source.dtype.bits:
            raise TypeError(f"{source.dtype} and {target} differ in width")
        if target.element == source.dtype.element:
            return Tile(source._value, self.shape, target)
        return _cast("bitcast", source, target)

    def reshape(self, *shape: Any) -> Tile:
        return language.shapes.reshape(self, shape[0] if len(shape) == 1 else shape)

    def sum(self, axis: Any = None, *, keepdims: bool = False) -> Tile:
        return language.reductions.sum(self, axis, keepdims=keepdims)

    def max(self, axis: Any = None, *, keepdims: bool = False) -> Tile:
        return language.reductions.max(self, axis, keepdims=keepdims)

    def min(self, axis: Any = None, *, keepdims: bool = False) -> Tile:
        return language.reductions.min(self, axis, keepdims=keepdims)

    def mean(self, axis: Any = None, *, keepdims: bool = False) -> Tile:
        return language.reductions.mean(self, axis, keepdims=keepdims)

    def any(self, axis: Any = None, *, keepdims: bool = False) -> Tile:
        return language.reductions.any(self, axis, keepdims=keepdims)

    def all(self, axis: Any = None, *, keepdims: bool = False) -> Tile:
        return language.reductions.all(self, axis, keepdims=keepdims)

    def __getitem__(self, key: Any) -> Tile:
        return language.shapes.index(self, key)

    def __bool__(self) -> NoReturn:
        raise TypeError(f"the truth of {self} is not known when compiling")

    def __index__(self) -> NoReturn:
        raise TypeError(
            f"{self} is used where Python needs its value when compiling; mark the "
            "parameter `tilering.Const`, or unroll the loop by `tilering.static_range`"
        )

    def __iter__(self) -> NoReturn:
        raise TypeError(
            f"{self} cannot be iterated over; index it, or reduce it by a function "
            "such as `tilering.sum`"
        )

    # NumPy's scalars leave the operation to us.
    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]

    def __neg__(self) -> Tile:
        return language.operators.negative(self)

    def __pos__(self) -> Tile:
        return self

    def __invert__(self) -> Tile:
        return language.operators.invert(self)

    def __abs__(self) -> Tile:
        return language.operators.absolute(self)

    __add__, __radd__ = _operator("add"), _operator("add", is_reflected=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", is_reflected=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", is_reflected=True)
    __truediv__ = _operator("divide")
    __rtruediv__ = _operator("divide", is_reflected=True)
    __floordiv__ = _operator("floor_divide")
    __rfloordiv__ = _operator("floor_divide", is_reflected=True)
    __mod__, __rmod__ = _operator("modulo"), _operator("modulo", is_reflected=True)
    __divmod__ = _operator("divide_with_rest")
    __rdivmod__ = _operator("divide_with_rest", is_reflected=True)
    __pow__, __rpow__ = _operator("power"), _operator("power", is_reflected=True)
    __and__, __rand__ = _operator("and_"), _operator("and_", is_reflected=True)
    __or__, __ror__ = _operator("or_"), _operator("or_", is_reflected=True)
    __xor__, __rxor__ = _operator("xor"), _operator("xor", is_reflected=True)
    __lshift__ = _operator("shift_left")
    __rlshift__ = _operator("shift_left", is_reflected=True)
    __rshift__ = _operator("shift_right")
    __rrshift__ = _operator("shift_right", is_reflected=True)
    __matmul__ = _operator("matmul")
    __rmatmul__ = _operator("matmul", is_reflected=True)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)


#: What can be computed with.
Number = Tile | bool | int | float


def _type_of_constant(value: object) -> DType | None:
    """NumPy's scalars count as Python's, so that `np.sqrt(64)` widens no tile."""
    if type(value).__module__ in ("numpy", "ml_dtypes") and hasattr(value, "item"):
        value = value.item() if getattr(value, "ndim", None) == 0 else None
    if isinstance(value, bool):
        return dtypes.bool_
    if isinstance(value, numbers.Integral):
        return dtypes.WEAK_INT
    return dtypes.WEAK_FLOAT if isinstance(value, numbers.Real) else None


def is_number(value: object) -> bool:
    return isinstance(value, Tile) or _type_of_constant(value) is not None


def dtype_of(value: Any) -> DType:
    if isinstance(value, Tile):
        return value.dtype
    if dtype := _type_of_constant(value):
        return dtype
    cure = ""
    if isinstance(value, language.array.Array):
        cure = "; `tilering.load` reads a tile of it"
    elif hasattr(value, "__dlpack__"):
        raise TypeError("an array from outside the kernel must be one of its arguments")
    raise TypeError(f"a tile or a number is needed, not {value!r}{cure}")


def shape_of(value: Any) -> Shape:
    return value.shape if isinstance(value, Tile) else ()


def is_natural(value: Any) -> bool:
    """Whether `value` is known not to be negative, as an index or a size is."""
    return value._is_natural if isinstance(value, Tile) else bool(value >= 0)


def natural(value: ir.Value) -> Tile:
    scalar = Tile(value, (), dtypes.WEAK_INT)
    scalar._is_natural = True
    return scalar


def broadcast_shapes(*values: Any) -> Shape:
    shapes = [shape_of(value) for value in values]
    rank = max(map(len, shapes))
    columns = [*zip(*((1,) * (rank - len(s)) + s for s in shapes), strict=True)]
    if any(len(set(column) - {1}) > 1 for column in columns):
        listed = " and ".join(map(str, shapes))
        raise ValueError(f"the shapes {listed} cannot be broadcast together")
    return tuple(map(max, columns))


def _cast(op: str, tile: Tile, dtype: DType) -> Tile:
    value = emit(f"arith.{op}", [tile._value], type_of(tile.shape, dtype))
    return Tile(value, tile.shape, dtype)


def _convert_elements(tile: Tile, to: DType) -> Tile:
    source = tile.dtype
    if source.element == to.element:
        return Tile(tile._value, tile.shape, to)
    if to.kind == "b":
        return _compare(operator.ne, tile, 0)
    if dtypes.WEAK_INT in (source, to):
        if "f" in (source.kind, to.kind):
            return _convert_elements(_convert_elements(tile, dtypes.int64), to)
        return _cast("index_cast" if source.kind == "i" else "index_castui", tile, to)
    is_wider = to.bits > source.bits
    if source.kind != "f":
        sign = "si" if source.kind == "i" else "ui"
        resize = f"ext{sign}" if is_wider else "trunci"
        return _cast(f"{sign}tofp" if to.kind == "f" else resize, tile, to)
    if to.kind != "f":
        return _cast("fptosi" if to.kind == "i" else "fptoui", tile, to)
    if source.bits == to.bits:
        return _convert_elements(_convert_elements(tile, dtypes.float32), to)
    return _cast("extf" if is_wider else "truncf", tile, to)


def _constant(number: Any, dtype: DType, shape: Shape) -> Tile:
    if dtype.kind == "f":
        # MLIR overflows a constant of fp8, where the conversion saturates.
        if dtype.bits == 8:
            return convert(_constant(number, dtypes.float64, ()), dtype, shape)
        number = float(number)
    elif dtype.kind == "b":
        number = int(bool(number))
    elif (number := int(number)) not in dtypes.values_of(dtype):
        raise ValueError(
            f"{number} does not fit {dtypes.strengthen(dtype)}; use a wider type, or "
            "one of the other sign"
        )
    tile = Tile(builder().constant(number, type_of(shape, dtype)), shape, dtype)
    tile._is_natural = dtype.kind == "i" and number >= 0
    return tile


def _broadcast(tile: Tile, shape: Shape) -> Tile:
    own = (1,) * (len(shape) - tile.ndim) + tile.shape
    if len(own) > len(shape) or any(
        before not in (1, after) for before, after in zip(own, shape, strict=True)
    ):
        raise ValueError(f"the shape {tile.shape} cannot be broadcast to {shape}")
    value, kind = tile._value, type_of(shape, tile.dtype)
    kept = [before for before, after in zip(own, shape, strict=True) if after != 1]
    if tile.size == 1 and kept:
        value = emit("tensor.splat", [value], kind)
    elif new := tuple(dim for dim, extent in enumerate(kept) if extent == 1):
        value = emit("tile.broadcast", [value], kind, dims=ir.Integers(new))
    return Tile(value, shape, tile.dtype)


def convert(value: Any, dtype: DType, shape: Shape = ()) -> Tile:
    """Returns a tile or a number in this type, broadcast to this shape."""
    source = dtype_of(value)
    if shape:
        dtype = dtypes.strengthen(dtype)
    if not isinstance(value, Tile):
        return _constant(value, dtype, shape)
    if (source, value.shape) == (dtype, shape):
        return value
    result = _broadcast(_convert_elements(value, dtype), shape)
    if dtype.kind == "i" and dtype.bits == 64:
        is_zero_extended = source.kind == "u" and source.bits < 64
        result._is_natural = is_natural(value) or is_zero_extended
    return result


def to_memory(value: Any, dtype: DType, shape: Shape) -> Tile:
    """Converts what is written to memory, unless that would drop fractions."""
    if dtype_of(value).kind == "f" and dtype.kind != "f":
        raise TypeError(f"floats are not stored as {dtype} unless `astype` says so")
    # As NumPy's assignment does, this drops leading axes of extent 1.
    extra = len(shape_of(value)) - len(shape)
    if extra > 0 and not squeeze(value.shape[:extra]):
        value = Tile(value._value, value.shape[extra:], value.dtype)
    return convert(convert(value, dtype, shape), dtypes.stored(dtype), shape)


def from_memory(value: ir.Value, shape: Shape, dtype: DType) -> Tile:
    """Takes what is read from memory, as a tensor or as a scalar."""
    return convert(from_tensor(value, shape, dtypes.stored(dtype)), dtype, shape)


def as_tile(value: Any) -> Tile:
    return convert(value, dtype_of(value), shape_of(value))


def as_integer(value: Any, what: str, dtype: DType = dtypes.WEAK_INT) -> ir.Value:
    is_integer = is_number(value) and dtypes.is_integer(dtype_of(value))
    if not is_integer or squeeze(shape_of(value)):
        raise TypeError(f"{what} must be an integer, not {value!r}")
    if isinstance(value, Tile):
        value = Tile(value._value, (), value.dtype)
    return convert(value, dtype)._value


def to_tensor(tile: Tile, shape: Shape) -> ir.Value:
    """Returns the elements of `tile` as a tensor of exactly this shape."""
    kind = ir.Tensor(shape, ir.Scalar(tile.dtype.element))
    if tile.size == 1:
        return emit("tensor.splat", [tile._value], kind)
    if tile._value.type == kind:
        return tile._value
    return emit("tile.reshape", [tile._value], kind)


def from_tensor(value: ir.Value, shape: Shape, dtype: DType) -> Tile:
    """Undoes `to_tensor`."""
    kind = type_of(shape, dtype)
    if isinstance(kind, ir.Scalar) and isinstance(value.type, ir.Tensor):
        zeros = [builder().constant(0, ir.INDEX)] * len(value.type.shape)
        operands, sizes = segments([value], zeros, [])
        value = emit("tile.extract", operands, kind, operandSegmentSizes=sizes)
    elif value.type != kind:
        value = emit("tile.reshape", [value], kind)
    return Tile(value, shape, dtype)

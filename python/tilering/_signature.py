"""What a kernel is compiled for. No size is part of it."""

from typing import NamedTuple


class ArraySpec(NamedTuple):
    #: As MLIR spells it: `i1` for bools, and `ui8` for unsigned bytes.
    element: str
    rank: int
    #: The dimension whose stride is 1, if any.
    unit_dim: int | None
    #: An earlier parameter that is the very same view, where one of the two is
    #: written. The kernel then has one argument for both.
    same_as: int | None = None


class ScalarSpec(NamedTuple):
    #: A Python `int` is `index` and a Python `float` is `f64`.
    element: str
    #: As in NumPy, a Python number takes on the type of what it is combined with.
    is_weak: bool


class ConstSpec(NamedTuple):
    """A parameter marked `Const`, or any that is given None or a `bool`."""

    value: object


#: One for each parameter of the Python function, in order.
Signature = tuple[ArraySpec | ScalarSpec | ConstSpec, ...]

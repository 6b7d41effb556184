"""What is timed: the arrays of each piece of work, its amount and its true result."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

#: Of NumPy or of PyTorch. The references use only what both have.
Array = Any

_ELEMENT_BYTES = {"float8_e4m3fn": 1, "float16": 2, "bfloat16": 2, "float32": 4}


class Operand(NamedTuple):
    #: As both PyTorch and NumPy, with ml_dtypes, name it.
    element: str
    shape: tuple[int, ...]

    @property
    def size_bytes(self) -> int:
        return _ELEMENT_BYTES[self.element] * math.prod(self.shape)


class Work(ABC):
    #: In units of 10^12 of `amount` in a second.
    unit: ClassVar[str] = "TFLOP/s"

    @property
    @abstractmethod
    def label(self) -> str: ...

    @property
    @abstractmethod
    def operands(self) -> list[Operand]:
        """The kernel's arguments. The last is the result."""

    @property
    @abstractmethod
    def amount(self) -> float: ...

    @property
    def tolerance(self) -> float:
        """For the relative error of a row. Rounding to bf16 gives a fifth of this."""
        return 1e-2

    @abstractmethod
    def compute(self, xp: ModuleType, inputs: list[Array]) -> Array:
        """Returns the result in f32, from inputs in f32."""


@dataclass(frozen=True)
class Gemm(Work):
    m: int
    n: int
    k: int

    @property
    def label(self) -> str:
        return f"{self.m}x{self.n}x{self.k}"

    @property
    def operands(self) -> list[Operand]:
        shapes = (self.m, self.k), (self.n, self.k), (self.m, self.n)
        return [Operand("bfloat16", shape) for shape in shapes]

    @property
    def amount(self) -> float:
        return 2 * self.m * self.n * self.k

    def compute(self, xp: ModuleType, inputs: list[Array]) -> Array:
        a, b = inputs
        return a @ b.T


@dataclass(frozen=True)
class Fp8Gemm(Gemm):
    #: Whether the tensor cores keep the whole sum, in their narrow accumulators.
    is_fast: bool = False

    @property
    def operands(self) -> list[Operand]:
        *inputs, c = super().operands
        return [*(each._replace(element="float8_e4m3fn") for each in inputs), c]

    @property
    def tolerance(self) -> float:
        # Each truncation of a fast sum loses in the same direction.
        return super().tolerance + (self.k * 2**-18 if self.is_fast else 0)


class ScaledGemm(Fp8Gemm):
    BLOCK = 128

    @property
    def operands(self) -> list[Operand]:
        a, b, c = super().operands
        rows, steps = self.n // self.BLOCK, self.k // self.BLOCK
        scales = [Operand("float32", (each, steps)) for each in (self.m, rows)]
        return [a, b, *scales, c]

    def compute(self, xp: ModuleType, inputs: list[Array]) -> Array:
        a, b, a_scales, b_scales = inputs
        a = a.reshape(self.m, -1, self.BLOCK) * a_scales[:, :, None]
        b = b.reshape(len(b_scales), self.BLOCK, -1, self.BLOCK)
        b = b * b_scales[:, None, :, None]
        return a.reshape(self.m, self.k) @ b.reshape(self.n, self.k).T


class GemmBiasRelu(Gemm):
    @property
    def operands(self) -> list[Operand]:
        shapes = (self.m, self.k), (self.k, self.n), (self.m, self.n)
        a, b, c = (Operand("float16", shape) for shape in shapes)
        return [a, b, Operand("float32", (self.n,)), c]

    def compute(self, xp: ModuleType, inputs: list[Array]) -> Array:
        a, b, bias = inputs
        return xp.clip(a @ b + bias, 0, None)


def _softmax(xp: ModuleType, x: Array) -> Array:
    terms = xp.exp(x - xp.amax(x, -1)[:, None])
    return terms / terms.sum(-1)[:, None]


@dataclass(frozen=True)
class Attention(Work):
    batches: int
    heads: int
    length: int
    width: int
    is_causal: bool

    @property
    def label(self) -> str:
        return "x".join(map(str, self.operands[0].shape))

    @property
    def operands(self) -> list[Operand]:
        shape = self.batches, self.heads, self.length, self.width
        return [Operand("float16", shape)] * 4

    @property
    def amount(self) -> float:
        scores = self.batches * self.heads * self.length**2
        return scores * self.width * (2 if self.is_causal else 4)

    def compute(self, xp: ModuleType, inputs: list[Array]) -> Array:
        heads = [each.reshape(-1, self.length, self.width) for each in inputs]
        places = xp.arange(self.length, device=inputs[0].device)
        results = []
        # The scores of all heads would not fit in memory.
        for q, k, v in zip(*heads, strict=True):
            scores = q @ k.T / math.sqrt(self.width)
            if self.is_causal:
                scores = xp.where(places <= places[:, None], scores, -math.inf)
            results.append(_softmax(xp, scores) @ v)
        return xp.stack(results).reshape(inputs[0].shape)


@dataclass(frozen=True)
class Rows(Work):
    unit = "TB/s"

    rows: int
    columns: int

    @property
    def label(self) -> str:
        return f"{self.rows}x{self.columns}"

    @property
    def amount(self) -> float:
        """The bytes that a copy reads and writes."""
        return 2 * self.operands[0].size_bytes


class Softmax(Rows):
    @property
    def operands(self) -> list[Operand]:
        return [Operand("float32", (self.rows, self.columns))] * 2

    @property
    def tolerance(self) -> float:
        return 1e-4

    def compute(self, xp: ModuleType, inputs: list[Array]) -> Array:
        return _softmax(xp, inputs[0])


class RmsNorm(Rows):
    @property
    def operands(self) -> list[Operand]:
        matrix = Operand("float16", (self.rows, self.columns))
        return [matrix, Operand("float16", (self.columns,)), matrix]

    def compute(self, xp: ModuleType, inputs: list[Array]) -> Array:
        x, weights = inputs
        return x / xp.sqrt((x * x).mean(-1)[:, None] + 1e-6) * weights

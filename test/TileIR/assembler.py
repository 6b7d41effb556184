"""Writes bytecode op by op, for what other front ends than cuTile Python emit."""

import contextlib
import struct

from cuda.tile import _bytecode as bc
from cuda.tile._bytecode.debug_info import MISSING_DEBUG_ATTR_ID
from cuda.tile._bytecode.type_base import PtrAttr

DYNAMIC = -(2**63)
WEAK = {
    "memory_ordering_semantics": bc.MemoryOrderingSemantics.WEAK,
    "memory_scope": None,
    "optimization_hints": None,
}


class Assembler:
    """`self.AddI(...)` writes that op. Types are written as in `tile("F32*", 8)`."""

    def __init__(self, types):
        self.types, self.code = types, None
        self.token = types.Token

    def __getattr__(self, name):
        encode = getattr(bc, f"encode_{name}Op")
        return lambda *args, **options: encode(self.code, *args, **options)

    def number(self, name):
        return self.types.simple(bc.SimpleType[name])

    def tile(self, name, *shape):
        element = self.number(name.rstrip("*"))
        if name.endswith("*"):
            element = self.types.pointer(element, PtrAttr.Missing)
        return self.types.tile(element, shape)

    def view(self, name, shape, strides):
        return self.types.tensor_view(
            self.number(name), shape, strides, PtrAttr.Missing
        )

    def integer(self, value, *shape):
        return self.Constant(self.tile("I32", *shape), struct.pack("<i", value))

    def splat(self, value, name, extent):
        return self.Broadcast(
            self.tile(name, extent), self.Reshape(self.tile(name, 1), value)
        )


def assemble(write, *parameters, version=bc.BytecodeVersion.V_13_4, hints=None):
    """Returns a file whose kernel has the ops of `write(assembler, *parameters)`."""
    file = bytearray()
    with contextlib.ExitStack() as stack:
        writer = stack.enter_context(bc.write_bytecode(1, file, version))
        assembler = Assembler(writer.type_table)
        types = [assembler.tile(name) for name in parameters]
        assembler.code, values = stack.enter_context(
            writer.function(
                "kernel", types, (), True, hints or {}, MISSING_DEBUG_ATTR_ID
            )
        )
        write(assembler, *values)
        assembler.Return(())
    return bytes(file)

"""Writes helper functions and calls of them."""

from generator.ir import declared, listed, types

FEATURES = ["func.call"]


def define_function(b, body):
    """Makes a function of a finished region, and returns one that emits a call.

    What the region uses from outside becomes further arguments.
    """
    name, captured = b.name("@helper"), body.captured()
    signature = f"({declared([*body.arguments, *captured])}) -> ({types(body.yields)})"
    b.functions.append(
        f"func.func private {name}{signature} {body.ending_in('func.return')}"
    )

    def execute(block, *data):
        return block.run(body, *data[: len(body.arguments)])

    def call(*arguments, features=()):
        operands = [*arguments, *captured]
        results = [b.tile(x.element, x.shape, x.bound) for x in body.yields]
        text = f"func.call {name}({listed(operands)})"
        text += f" : ({types(operands)}) -> ({types(results)})"
        return b.emit(text, operands, results, execute, features)

    return call

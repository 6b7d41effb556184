"""Everything that a run of programs should exercise."""

from generator import (
    arguments,
    casts,
    copies,
    elements,
    facts,
    functions,
    hints,
    indices,
    loops,
    operands,
    outputs,
    program,
    shapes,
    steps,
    subviews,
)

_MODULES = (
    *(arguments, casts, copies, facts, functions, indices, loops, operands, outputs),
    *(hints, program, shapes, steps, subviews),
)

FEATURES = {
    *(feature for module in _MODULES for feature in module.FEATURES),
    *(f"{kind} of {e.name}" for kind in ("scalar", "tile") for e in elements.ALL),
    *(f"rank {rank}" for rank in range(shapes.MAX_RANK + 1)),
}

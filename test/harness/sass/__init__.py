"""Reads machine code. docs/performance.md says what the counts mean."""

from harness.sass.listing import (
    Function,
    Instruction,
    count_spilled_bytes,
    disassemble,
    find_notes,
    parse,
)
from harness.sass.report import Report, analyze
from harness.sass.trip import Trip

__all__ = [
    "Function",
    "Instruction",
    "Report",
    "Trip",
    "analyze",
    "count_spilled_bytes",
    "disassemble",
    "find_notes",
    "parse",
]

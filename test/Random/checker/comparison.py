"""Compares what a kernel left in its arrays with what the twin did."""

import numpy as np
from generator.ir import View


def _agree(argument, expected, actual):
    """NaNs agree with each other, and so do the two zeros."""
    same = (expected == actual) | ((expected != expected) & (actual != actual))
    if not argument.tolerance:
        return same
    allowed = argument.tolerance * argument.value.element.ulp(expected)
    return same | (np.abs(expected - actual) <= allowed)


def find_differences(program, expected, actual):
    """Returns a line about each array that is not as the twin left it."""
    lines = []
    for position, argument in enumerate(program.arguments):
        if not isinstance(argument.value, View):
            continue
        wanted = expected[position]
        with np.errstate(invalid="ignore"):
            got = actual[position].astype(wanted.dtype)
            wrong = np.argwhere(~_agree(argument, wanted, got))
        if len(wrong):
            first = tuple(wrong[0].tolist())
            lines.append(
                f"argument {position} ({argument.value}): {len(wrong)} of {got.size}"
                f" elements differ; at {list(first)}, expected {wanted[first]} and got"
                f" {got[first]}, where {argument.data[first]} was"
            )
    return lines

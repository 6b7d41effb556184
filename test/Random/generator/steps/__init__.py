"""The steps of which programs are made.

A step takes the builder and appends a few ops. Each module has `STEPS`, which
maps its steps to their weights, and `FEATURES`, which names what they exercise.
"""

from generator.steps import (
    checks,
    combining,
    control,
    element_access,
    elementwise,
    inexact,
    products,
    rearranging,
    tile_access,
)

_MODULES = (
    checks,
    combining,
    control,
    element_access,
    elementwise,
    inexact,
    products,
    rearranging,
    tile_access,
)

STEPS = {step: weight for module in _MODULES for step, weight in module.STEPS.items()}
FEATURES = [feature for module in _MODULES for feature in module.FEATURES]

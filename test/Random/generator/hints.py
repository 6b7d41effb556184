"""Chooses among the hints that leave a finished body room."""

_LOADING_WARPS = 4
#: That of sm_120a, less some for barriers and alignment.
_SHARED_BYTES = 96_000
#: With more warps on a multiprocessor, a thread has under 80 registers.
_MAX_RESIDENT_WARPS = 24

#: The hints that suit any body, each with its chance and the weights of its values.
_FREE = {
    "specialize": (0.35, {"false": 4, "true": 1}),
    "tma": (0.12, {"false": 4, "true": 1}),
    "persistent": (0.4, {"false": 1, "true": 4}),
    # So few that the blocks of a small grid have several places each.
    "multiprocessors": (0.5, {1: 2, 2: 2, 3: 1, 8: 1}),
    "band": (0.2, {1: 1, 2: 1, 3: 1}),
    "multicast": (0.5, {"false": 1, "true": 8}),
    "split": (0.4, {1: 1, 2: 3, 3: 3, 7: 1}),
    "batch_invariant": (0.08, {"false": 1, "true": 1}),
    "overlap": (0.1, {"false": 4, "true": 1}),
    "slices": (0.25, {1: 1, 2: 2, 3: 1, 4: 2}),
    "keep": (0.25, {0: 1, 1: 1, 2: 2, 3: 1}),
    "early_launch": (0.15, {"false": 1, "true": 2}),
}

FEATURES = [
    f"hint {name}"
    for name in ("stages", "occupancy", "merge", "cluster", "pingpong", *_FREE)
]


def choose_hints(b, has_default_warps):
    hints = {}

    def fits(stages, occupancy):
        scratch_bytes = 3 * b.largest_tile_bytes
        return (stages * b.loaded_bytes + scratch_bytes) * occupancy <= _SHARED_BYTES

    stages, occupancy = b.dice.choose([1, 2, 2, 3, 4, 5]), b.dice.between(2, 3)
    if b.dice.chance(0.45) and fits(stages, 1):
        hints["stages"] = stages
    depth = hints.get("stages", 1)
    is_resident = (b.warps + _LOADING_WARPS) * occupancy <= _MAX_RESIDENT_WARPS
    if b.dice.chance(0.2) and is_resident and fits(depth, occupancy):
        hints["occupancy"] = occupancy
    merge = b.dice.between(1, 3)
    if b.dice.chance(0.2) and fits(depth * merge, hints.get("occupancy", 1)):
        hints["merge"] = merge
    if b.dice.chance(0.08):
        hints["cluster"] = b.dice.choose([2, b.grid[0]])
    # It doubles the default warps.
    if b.dice.chance(0.3) and not (has_default_warps and "occupancy" in hints):
        hints["pingpong"] = "true"
    for name, (chance, values) in _FREE.items():
        if b.dice.chance(chance):
            hints[name] = b.dice.weigh(values)
    b.features.update(f"hint {name}" for name in hints)
    return hints

"""Finds the main loop, the producer and the epilogue of a kernel."""

from collections.abc import Callable
from dataclasses import dataclass

from harness.sass.flow import Flow, Loop
from harness.sass.listing import Function, Instruction
from harness.sass.trip import Trip, count_multiply_adds, is_block_barrier, is_copy


@dataclass(frozen=True)
class Report:
    #: The innermost loops with products. The main loop is the first.
    product_loops: list[Trip]
    #: The innermost loop with the most copies and no product.
    producer: Trip | None
    #: The longest way from the main loop to the exit, or to the next tile.
    epilogue: list[Instruction]
    #: These two are of the whole function.
    calls: int
    #: Spills, and whatever else uses the stack.
    local_accesses: int

    @property
    def main(self) -> Trip:
        if not self.product_loops:
            raise ValueError("the kernel has no loop with a tensor-core product")
        return self.product_loops[0]


def _find_innermost(flow: Flow, matches: Callable[[Instruction], int]) -> list[Loop]:
    loops = [
        loop for loop in flow.loops if any(matches(flow.code[at]) for at in loop.body)
    ]
    return [loop for loop in loops if not any(each.body < loop.body for each in loops)]


def _count_work(path: list[Instruction]) -> int:
    return sum(count_multiply_adds(each) + each.is_a("MUFU") for each in path)


def _take_trip(flow: Flow, loop: Loop, threads: int | None) -> Trip:
    longest = flow.find_path([loop.header], loop.latches)
    masks = {at for at in loop.body if flow.code[at].is_a("FSEL")}
    path = flow.find_path([loop.header], loop.latches, avoiding=masks)
    # A way around the mask must not go around any of the work too.
    if _count_work(path) != _count_work(longest) or not path:
        path = longest
    shortest = flow.find_path([loop.header], loop.latches, longest=False)
    barriers = sum(is_block_barrier(each, threads) for each in path)
    return Trip(path, len(shortest), len(longest), barriers)


def _find_epilogue(flow: Flow, loop: Loop) -> list[Instruction]:
    exits = {to for at in loop.body for to in flow.successors[at]} - loop.body
    if outer := [each for each in flow.loops if loop.body < each.body]:
        tile_loop = min(outer, key=lambda each: len(each.body))
        return flow.find_path(exits, tile_loop.latches)
    ends = {at for at, each in enumerate(flow.code) if each.is_a("EXIT")}
    return flow.find_path(exits, ends)


def analyze(function: Function) -> Report:
    flow = Flow(function)
    trips = {loop: _take_trip(flow, loop, function.threads) for loop in flow.loops}
    # An unrolled loop does more than the one for its remainder, and a loop over
    # whole tiles is shorter than its masked twin.
    product_loops = sorted(
        _find_innermost(flow, count_multiply_adds),
        key=lambda loop: (-trips[loop].multiply_adds, len(trips[loop].path)),
    )
    copy_loops = [trips[loop] for loop in _find_innermost(flow, is_copy)]
    producers = [trip for trip in copy_loops if trip.copies and not trip.products]
    return Report(
        product_loops=[trips[loop] for loop in product_loops],
        producer=max(producers, key=lambda trip: trip.copies, default=None),
        epilogue=_find_epilogue(flow, product_loops[0]) if product_loops else [],
        calls=sum(each.is_a("CALL") for each in flow.code),
        local_accesses=sum(each.is_a("LDL", "STL") for each in flow.code),
    )

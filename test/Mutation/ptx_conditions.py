"""The facts about a mutant's surroundings that the rules ask for."""

import re
from collections.abc import Callable

from ptx_listing import Line, reachable
from ptx_mutants import Mutant
from ptx_subjects import Compiled

BARRIER = r"(bar|barrier)\.sync"
TEST = r"mbarrier\.try_wait"
RELEASE = r"mbarrier\.arrive(?!\.expect_tx)"
_READ = r"ld\.(.*\.)?shared|ldmatrix|wgmma\.mma"
WARP_BARRIER = r"bar\.warp\.sync"

Condition = Callable[[Mutant, Compiled], bool]


def passes(opcode: str) -> Condition:
    return lambda mutant, _: mutant.lines[mutant.passed].matches(opcode)


def _has_effect(line: Line) -> bool:
    return line.synchronizes or line.accesses_shared


def _neighbours(
    kernel: Compiled, index: int, until: Callable[[Line], bool]
) -> tuple[list[Line], list[Line]]:
    """Returns the nearest executed lines with `until`, before and after `index`."""
    lines = kernel.lines
    ends = [other for other in kernel.executed if until(lines[other])]
    after = reachable(lines, index, until)
    return (
        [lines[other] for other in ends if index in reachable(lines, other, until)],
        [lines[other] for other in ends if other in after],
    )


def _later(kernel: Compiled, index: int) -> list[Line]:
    """Returns the executed lines that can follow the one at `index`."""
    after = reachable(kernel.lines, index)
    return [kernel.lines[other] for other in kernel.executed if other in after]


def _always_holds(kernel: Compiled, claims: dict[int, str]) -> bool:
    """Runs each of `claims`, which sets `holds`, before its line in the original."""
    edits = {
        index: f"{{ .reg .pred holds; {claim} @!holds trap; }} {kernel.lines[index].text}"
        for index, claim in claims.items()
    }
    probe = Mutant("probe", "", kernel.lines, 0, edits)
    return kernel.run(probe.ptx, "--sanitize=false").status == 0


def _fences_only_initializations(index: int, kernel: Compiled) -> bool:
    def stops(line: Line) -> bool:
        return line.accesses_shared or line.matches(r"mbarrier\.init")

    before, _ = _neighbours(kernel, index, stops)
    return all(line.matches(r"mbarrier\.init") for line in before)


def swaps_fence_of_initializations(mutant: Mutant, kernel: Compiled) -> bool:
    fence, other = mutant.index, mutant.passed
    if not mutant.line.matches("fence"):
        fence, other = other, fence
    return (
        fence < other
        and mutant.lines[fence].matches(r"fence\.proxy")
        and mutant.lines[other].matches(BARRIER)
        and _fences_only_initializations(fence, kernel)
    )


def has_no_async_proxy(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether a proxy fence is dropped or moved where no access needs one."""
    involved = {mutant.index, mutant.passed}
    return any(mutant.lines[index].matches(r"fence\.proxy") for index in involved) and (
        not kernel.find(r"wgmma|cp\.(reduce\.)?async\.bulk")
    )


def only_accumulates(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether the next product's registers were last used by another one like it."""
    product = next(
        line for line in mutant.lines[mutant.index :] if line.matches(r"wgmma\.mma")
    )
    registers = product.vector_registers

    def touches(line: Line) -> bool:
        return bool(registers & line.registers)

    before, _ = _neighbours(kernel, mutant.index, touches)
    return bool(before) and all(line.opcode == product.opcode for line in before)


def _is_first_lap(index: int, kernel: Compiled) -> bool:
    """Whether a wait is always for parity 1, and its thread has yet to release a stage."""
    before = [
        release
        for release in kernel.find(RELEASE)
        if index in reachable(kernel.lines, release)
        and _neighbours(kernel, release, lambda line: line.matches(_READ))[0]
    ]
    parity = kernel.lines[index].operands[-1]
    return not before and _always_holds(
        kernel, {index: f"setp.eq.u32 holds, {parity}, 1;"}
    )


def waits_on_first_lap(mutant: Mutant, kernel: Compiled) -> bool:
    return _is_first_lap(mutant.index, kernel)


def is_awaited_only_on_first_lap(mutant: Mutant, kernel: Compiled) -> bool:
    tests = [
        index
        for index in kernel.find(TEST)
        if kernel.lines[index].operands[1] == mutant.line.operands[0]
    ]
    return len(tests) == 1 and _is_first_lap(tests[0], kernel)


def is_last_release(mutant: Mutant, kernel: Compiled) -> bool:
    return not any(line.matches("mbarrier") for line in _later(kernel, mutant.index))


def has_seen_last_fill(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether the producer passes its own arrival, and is the ring's consumer too."""
    return mutant.lines[mutant.passed].matches(r"mbarrier\.arrive\.expect_tx") and (
        any(line.matches(_READ) for line in _later(kernel, mutant.index))
    )


def follows_cluster_barrier(mutant: Mutant, kernel: Compiled) -> bool:
    before, _ = _neighbours(
        kernel,
        mutant.index,
        lambda line: _has_effect(line) and not line.matches("fence"),
    )
    return bool(before) and all(
        line.matches(r"barrier\.cluster\.wait") for line in before
    )


def _only_exits(index: int, kernel: Compiled) -> bool:
    return not any(map(_has_effect, _later(kernel, index)))


def another_role_stays(mutant: Mutant, kernel: Compiled) -> bool:
    waits = [
        index
        for index in kernel.executed
        if kernel.lines[index].opcode == mutant.line.opcode
        and _only_exits(index, kernel)
    ]
    return mutant.index in waits and len(waits) > 1


def precedes_warp_barrier(mutant: Mutant, kernel: Compiled) -> bool:
    def stops(line: Line) -> bool:
        return line.matches(rf"{RELEASE}|{_READ}|{WARP_BARRIER}")

    _, after = _neighbours(kernel, mutant.index, stops)
    return bool(after) and all(line.matches(WARP_BARRIER) for line in after)


def follows_only_copies(mutant: Mutant, kernel: Compiled) -> bool:
    def stops(line: Line) -> bool:
        return _has_effect(line) and not line.matches(r"cp\.async\.(c[ag]|mbarrier)")

    before, _ = _neighbours(kernel, mutant.index, stops)
    return bool(before) and all(line.matches(WARP_BARRIER) for line in before)


def reader_fills_next_stage(mutant: Mutant, kernel: Compiled) -> bool:
    before, _ = _neighbours(kernel, mutant.index, _has_effect)
    return all(line.matches(_READ) for line in before) and any(
        line.matches(r"cp\.async\.mbarrier") for line in _later(kernel, mutant.index)
    )


def separates_disjoint_accesses(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether, up to the barriers around it, all before lies above all after."""

    def is_barrier(line: Line) -> bool:
        return line.matches(BARRIER)

    lines = kernel.lines
    effects = [
        i for i in kernel.executed if _has_effect(lines[i]) and not is_barrier(lines[i])
    ]
    region = reachable(lines, mutant.index, is_barrier)
    before = [i for i in effects if mutant.index in reachable(lines, i, is_barrier)]
    after = [i for i in effects if i in region]
    addresses = {
        i: address
        for i in before + after
        if lines[i].matches(r"(ld|st)\.shared")
        and (address := re.search(r"\[(%rd\d+)\+(\d+)\]", lines[i].text))
    }
    if not before or len(addresses) != len(before + after):
        return False
    bound = min(int(addresses[i][2]) for i in before)
    claims = {
        i: f""".reg .b64 at, bound; add.s64 at, {address[1]}, {address[2]};
        mov.b64 bound, shared_memory+{bound};
        setp.{"ge" if i in before else "lt"}.u64 holds, at, bound;"""
        for i, address in addresses.items()
    }
    return _always_holds(kernel, claims)


def drains_tracked_copies(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether this is the group before an exit, of copies that mbarriers track."""
    drain = r"cp\.async\.(commit|wait)_group"
    return all(
        line.matches(drain) or not _has_effect(line)
        for line in _later(kernel, mutant.index)
    ) and bool(kernel.find(r"cp\.async\.mbarrier"))


def stages_stay_in_async_proxy(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether an acquiring fence is dropped or moved where no thread reads."""
    involved = {mutant.index, mutant.passed}
    return any(
        mutant.lines[index].matches(r"fence\.acquire") for index in involved
    ) and (not kernel.find(r"ld\.(.*\.)?shared|ldmatrix"))


def joins_the_last_group(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether one more group is committed, and then all are awaited."""
    later = [
        kernel.lines[index]
        for index in kernel.find(r"cp\.async\.bulk\.(commit|wait)_group")
        if index > mutant.index
    ]
    opcodes = " ".join(line.opcode.removeprefix("cp.async.bulk.") for line in later)
    # An early commit leaves an empty group, which keeps a wait's count right.
    counted = r"(wait_group\.read )?" if mutant.kind == "move" else ""
    return bool(re.fullmatch(rf"{counted}commit_group wait_group", opcodes))


def has_awaited_a_later_ring(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether the producer passes its arrival at the first of several rings."""
    arrivals = kernel.find(r"mbarrier\.arrive\.expect_tx")
    return len(arrivals) > 1 and mutant.passed == min(arrivals)

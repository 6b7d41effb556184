"""Why a mutant is harmless, by the sections of the PTX ISA 9.1.

A rule looks at the PTX and never at the sanitizer's verdict.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ptx_listing import Line, reachable
from ptx_mutants import Mutant
from ptx_subjects import Compiled

_BARRIER = r"(bar|barrier)\.sync"
_TEST = r"mbarrier\.try_wait"
_RELEASE = r"mbarrier\.arrive(?!\.expect_tx)"
_READ = r"ld\.(.*\.)?shared|ldmatrix|wgmma\.mma"
_WARP_BARRIER = r"bar\.warp\.sync"

Condition = Callable[[Mutant, Compiled], bool]


@dataclass(frozen=True)
class Rule:
    section: str
    reason: str
    #: The start of the mutant's kind and detail, and of its opcode.
    change: str
    opcode: str
    condition: Condition = lambda _mutant, _kernel: True

    def covers(self, mutant: Mutant, kernel: Compiled) -> bool:
        return (
            bool(re.match(self.change, f"{mutant.kind} {mutant.detail}"))
            and mutant.line.matches(self.opcode)
            and self.condition(mutant, kernel)
        )


def _passes(opcode: str) -> Condition:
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


def _swaps_fence_of_initializations(mutant: Mutant, kernel: Compiled) -> bool:
    fence, other = mutant.index, mutant.passed
    if not mutant.line.matches("fence"):
        fence, other = other, fence
    return (
        fence < other
        and mutant.lines[fence].matches(r"fence\.proxy")
        and mutant.lines[other].matches(_BARRIER)
        and _fences_only_initializations(fence, kernel)
    )


def _has_no_async_proxy(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether a proxy fence is dropped or moved where no access needs one."""
    involved = {mutant.index, mutant.passed or mutant.index}
    return any(mutant.lines[index].matches(r"fence\.proxy") for index in involved) and (
        not kernel.find(r"wgmma|cp\.(reduce\.)?async\.bulk")
    )


def _only_accumulates(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether the next product's registers were last used by another one like it."""
    product = next(
        line for line in mutant.lines[mutant.index :] if line.matches(r"wgmma\.mma")
    )
    registers = product.vector_registers

    def touches(line: Line) -> bool:
        return bool(registers & line.registers)

    before, _ = _neighbours(kernel, mutant.index, touches)
    return all(line.opcode == product.opcode for line in before)


def _is_first_lap(index: int, kernel: Compiled) -> bool:
    """Whether a wait is always for parity 1, and its thread has yet to release a stage."""
    before = [
        release
        for release in kernel.find(_RELEASE)
        if index in reachable(kernel.lines, release)
        and _neighbours(kernel, release, lambda line: line.matches(_READ))[0]
    ]
    parity = kernel.lines[index].operands[-1]
    return not before and _always_holds(
        kernel, {index: f"setp.eq.u32 holds, {parity}, 1;"}
    )


def _is_awaited_only_on_first_lap(mutant: Mutant, kernel: Compiled) -> bool:
    tests = [
        index
        for index in kernel.find(_TEST)
        if kernel.lines[index].operands[1] == mutant.line.operands[0]
    ]
    return len(tests) == 1 and _is_first_lap(tests[0], kernel)


def _is_last_release(mutant: Mutant, kernel: Compiled) -> bool:
    return not any(line.matches("mbarrier") for line in _later(kernel, mutant.index))


def _has_seen_last_fill(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether the producer passes its own arrival, and is the ring's consumer too."""
    return mutant.lines[mutant.passed].matches(r"mbarrier\.arrive\.expect_tx") and (
        any(line.matches(_READ) for line in _later(kernel, mutant.index))
    )


def _follows_cluster_barrier(mutant: Mutant, kernel: Compiled) -> bool:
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


def _another_role_stays(mutant: Mutant, kernel: Compiled) -> bool:
    waits = [
        index
        for index in kernel.executed
        if kernel.lines[index].opcode == mutant.line.opcode
        and _only_exits(index, kernel)
    ]
    return mutant.index in waits and len(waits) > 1


def _precedes_warp_barrier(mutant: Mutant, kernel: Compiled) -> bool:
    def stops(line: Line) -> bool:
        return line.matches(rf"{_RELEASE}|{_READ}|{_WARP_BARRIER}")

    _, after = _neighbours(kernel, mutant.index, stops)
    return bool(after) and all(line.matches(_WARP_BARRIER) for line in after)


def _follows_only_copies(mutant: Mutant, kernel: Compiled) -> bool:
    def stops(line: Line) -> bool:
        return _has_effect(line) and not line.matches(r"cp\.async\.(c[ag]|mbarrier)")

    before, _ = _neighbours(kernel, mutant.index, stops)
    return bool(before) and all(line.matches(_WARP_BARRIER) for line in before)


def _reader_fills_next_stage(mutant: Mutant, kernel: Compiled) -> bool:
    before, _ = _neighbours(kernel, mutant.index, _has_effect)
    return all(line.matches(_READ) for line in before) and any(
        line.matches(r"cp\.async\.mbarrier") for line in _later(kernel, mutant.index)
    )


def _separates_disjoint_accesses(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether, up to the barriers around it, all before lies above all after."""

    def is_barrier(line: Line) -> bool:
        return line.matches(_BARRIER)

    lines = kernel.lines
    effects = [
        i for i in kernel.executed if _has_effect(lines[i]) and not is_barrier(lines[i])
    ]
    region = reachable(lines, mutant.index, is_barrier)
    before = [i for i in effects if mutant.index in reachable(lines, i, is_barrier)]
    after = [i for i in effects if i in region]
    addresses = {
        i: re.search(r"\[(%rd\d+)\+(\d+)\]", lines[i].text) for i in before + after
    }
    if not before or not all(
        address and lines[i].matches(r"(ld|st)\.shared")
        for i, address in addresses.items()
    ):
        return False
    bound = min(int(addresses[i][2]) for i in before)
    claims = {
        i: f""".reg .b64 at, bound; add.s64 at, {address[1]}, {address[2]};
        mov.b64 bound, shared_memory+{bound};
        setp.{"ge" if i in before else "lt"}.u64 holds, at, bound;"""
        for i, address in addresses.items()
    }
    return _always_holds(kernel, claims)


def _drains_tracked_copies(mutant: Mutant, kernel: Compiled) -> bool:
    """Whether this is the group before an exit, of copies that mbarriers track."""
    drain = r"cp\.async\.(commit|wait)_group"
    return all(
        line.matches(drain) or not _has_effect(line)
        for line in _later(kernel, mutant.index)
    ) and bool(kernel.find(r"cp\.async\.mbarrier"))


RULES = (
    Rule(
        "9.7.13.1, 9.7.13.2",
        "The same threads meet again at once",
        "double",
        rf"{_BARRIER}|{_WARP_BARRIER}",
    ),
    Rule(
        "9.7.13.4, 9.7.15.7.1",
        "No access lies between the two fences",
        "double",
        r"fence\.|wgmma\.fence",
    ),
    Rule(
        "9.7.9.25.1.1, 9.7.15.7.2",
        "An empty group is complete, and only makes waits cover more",
        "double",
        r".*commit_group",
    ),
    Rule(
        "9.7.13.15.16, 9.7.15.7.3",
        "A wait changes no state",
        "double",
        rf"{_TEST}|.*wait_group",
    ),
    Rule(
        "9.7.13.15.15",
        "Without .noinc, the arrival nets to zero",
        "double",
        r"cp\.async\.mbarrier\.arrive(?!\.noinc)",
    ),
    Rule(
        "9.7.13.15.9",
        "Initializations of different mbarriers commute",
        "move",
        r"mbarrier\.init",
        _passes(r"mbarrier\.init"),
    ),
    Rule(
        "9.7.13.15.13",
        "Arrivals at different mbarriers commute",
        "move",
        _RELEASE,
        _passes(_RELEASE),
    ),
    Rule(
        "9.7.13.15.2, 9.7.13.15.6",
        "The count of bytes may be negative while an arrival is pending",
        "move",
        r"mbarrier\.arrive\.expect_tx",
        _passes(r"cp\.async\.bulk|fence\.proxy"),
    ),
    Rule(
        "9.7.9.25.4.1",
        "A copy reaches its mbarrier through the generic proxy",
        "move",
        rf"fence\.proxy|{_BARRIER}",
        _swaps_fence_of_initializations,
    ),
    Rule(
        "9.7.9.25.4.1",
        "The same holds for an arrival before the copy",
        "move up",
        r"fence\.proxy",
        _passes(r"mbarrier\.arrive\.expect_tx"),
    ),
    Rule(
        "9.7.15.7.1",
        "wgmma.fence orders registers, and the wait shared memory",
        "move",
        _TEST,
        _passes(r"wgmma\.fence"),
    ),
    Rule(
        "9.7.15.7.1",
        "One fence orders registers, and the other memory",
        "move",
        r"fence\.proxy|wgmma\.fence",
        _passes(r"fence\.proxy|wgmma\.fence"),
    ),
    Rule(
        "9.7.9.25.2",
        "Nothing in the kernel uses the async proxy",
        "drop|move",
        "",
        _has_no_async_proxy,
    ),
    Rule(
        "9.7.15.7.1",
        "Products of one shape need no fence between their accumulations",
        "drop|move down",
        r"wgmma\.fence",
        _only_accumulates,
    ),
    Rule(
        "9.7.13.15.16",
        "A wait for the phase before the first passes at once",
        "drop|move",
        _TEST,
        lambda mutant, kernel: _is_first_lap(mutant.index, kernel),
    ),
    Rule(
        "9.7.13.15.16",
        "No wait is for a phase that would need the arrivals",
        "miscount one more",
        r"mbarrier\.init",
        _is_awaited_only_on_first_lap,
    ),
    Rule(
        "9.7.13.15.4",
        "Nothing waits for the phase of the last release",
        "drop",
        _RELEASE,
        _is_last_release,
    ),
    Rule(
        "9.7.13.15.4",
        "The thread has seen the previous phase end, and its copy holds this one open",
        "move",
        _TEST,
        _has_seen_last_fill,
    ),
    Rule("9.7.19.5", "Asking for more registers is a hint", "drop", r"setmaxnreg\.inc"),
    Rule(
        "9.7.13.3",
        "The cluster's barrier has ordered the block's threads too",
        "drop",
        _BARRIER,
        _follows_cluster_barrier,
    ),
    Rule(
        "9.7.13.3, 2.2.2",
        "The wait of another role keeps the block alive",
        "drop",
        r"barrier\.cluster\.wait",
        _another_role_stays,
    ),
    Rule(
        "9.7.13.2",
        "The warp meets again before a lane reads or arrives",
        "drop",
        _WARP_BARRIER,
        _precedes_warp_barrier,
    ),
    Rule(
        "9.7.13.15.15",
        "Since the last one, the lanes have only issued copies, which arrive by themselves",
        "drop",
        _WARP_BARRIER,
        _follows_only_copies,
    ),
    Rule(
        "9.7.13.2, 8.9.5",
        "The warp meets again to fill the next stage, which all await before they refill this one",
        "drop|move up",
        _WARP_BARRIER,
        _reader_fills_next_stage,
    ),
    Rule(
        "8.7.1",
        "The accesses on its two sides do not overlap",
        "drop",
        _BARRIER,
        _separates_disjoint_accesses,
    ),
    Rule(
        "9.7.13.15.15",
        "The consumers wait for these copies at an mbarrier",
        "drop|move|miscount",
        r"cp\.async\.(commit|wait)_group",
        _drains_tracked_copies,
    ),
)


def find_rule(mutant: Mutant, kernel: Compiled) -> Rule | None:
    return next((rule for rule in RULES if rule.covers(mutant, kernel)), None)

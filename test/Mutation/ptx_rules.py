"""Why a mutant is harmless, by the sections of the PTX ISA 9.1.

A rule looks at the PTX and never at the sanitizer's verdict.
"""

import re
from dataclasses import dataclass

import ptx_conditions as when
from ptx_conditions import BARRIER, RELEASE, TEST, WARP_BARRIER, Condition
from ptx_mutants import Mutant
from ptx_subjects import Compiled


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


RULES = (
    Rule(
        "9.7.13.1, 9.7.13.2",
        "The same threads meet again at once",
        "double",
        rf"{BARRIER}|{WARP_BARRIER}",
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
        rf"{TEST}|.*wait_group",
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
        when.passes(r"mbarrier\.init"),
    ),
    Rule(
        "9.7.13.15.13",
        "Arrivals at different mbarriers commute",
        "move",
        RELEASE,
        when.passes(RELEASE),
    ),
    Rule(
        "9.7.13.15.2, 9.7.13.15.6",
        "The count of bytes may be negative while an arrival is pending",
        "move",
        r"mbarrier\.arrive\.expect_tx",
        when.passes(r"cp\.async\.bulk|fence\.proxy"),
    ),
    Rule(
        "9.7.9.25.4.1",
        "A copy reaches its mbarrier through the generic proxy",
        "move",
        rf"fence\.proxy|{BARRIER}",
        when.swaps_fence_of_initializations,
    ),
    Rule(
        "9.7.9.25.4.1",
        "The same holds for an arrival before the copy",
        "move up",
        r"fence\.proxy",
        when.passes(r"mbarrier\.arrive\.expect_tx"),
    ),
    Rule(
        "9.7.15.7.1",
        "wgmma.fence orders registers, and the wait shared memory",
        "move",
        TEST,
        when.passes(r"wgmma\.fence"),
    ),
    Rule(
        "9.7.15.7.1",
        "One fence orders registers, and the other memory",
        "move",
        r"fence\.proxy|wgmma\.fence",
        when.passes(r"fence\.proxy|wgmma\.fence"),
    ),
    Rule(
        "9.7.9.25.2",
        "Nothing in the kernel uses the async proxy",
        "drop|move",
        "",
        when.has_no_async_proxy,
    ),
    Rule(
        "9.7.15.7.1",
        "Products of one shape need no fence between their accumulations",
        "drop|move down",
        r"wgmma\.fence",
        when.only_accumulates,
    ),
    Rule(
        "9.7.13.15.16",
        "A wait for the phase before the first passes at once",
        "drop|move",
        TEST,
        when.waits_on_first_lap,
    ),
    Rule(
        "9.7.13.15.16",
        "No wait is for a phase that would need the arrivals",
        "miscount one more",
        r"mbarrier\.init",
        when.is_awaited_only_on_first_lap,
    ),
    Rule(
        "9.7.13.15.4",
        "Nothing waits for the phase of the last release",
        "drop",
        RELEASE,
        when.is_last_release,
    ),
    Rule(
        "9.7.13.15.4",
        "The thread has seen the previous phase end, and its copy holds this one open",
        "move",
        TEST,
        when.has_seen_last_fill,
    ),
    Rule("9.7.19.5", "Asking for more registers is a hint", "drop", r"setmaxnreg\.inc"),
    Rule(
        "9.7.13.3",
        "The cluster's barrier has ordered the block's threads too",
        "drop",
        BARRIER,
        when.follows_cluster_barrier,
    ),
    Rule(
        "9.7.13.3, 2.2.2",
        "The wait of another role keeps the block alive",
        "drop",
        r"barrier\.cluster\.wait",
        when.another_role_stays,
    ),
    Rule(
        "9.7.13.2",
        "The warp meets again before a lane reads or arrives",
        "drop",
        WARP_BARRIER,
        when.precedes_warp_barrier,
    ),
    Rule(
        "9.7.13.15.15",
        "Since the last one, the lanes have only issued copies, which arrive by themselves",
        "drop",
        WARP_BARRIER,
        when.follows_only_copies,
    ),
    Rule(
        "9.7.13.2, 8.9.5",
        "The warp meets again to fill the next stage, which all await before they refill this one",
        "drop|move up",
        WARP_BARRIER,
        when.reader_fills_next_stage,
    ),
    Rule(
        "8.7.1",
        "The accesses on its two sides do not overlap",
        "drop",
        BARRIER,
        when.separates_disjoint_accesses,
    ),
    Rule(
        "9.7.13.15.15",
        "The consumers wait for these copies at an mbarrier",
        "drop|move|miscount",
        r"cp\.async\.(commit|wait)_group",
        when.drains_tracked_copies,
    ),
    Rule(
        "9.7.15.7.3, 9.7.9.25.2",
        "Only copies and products use the stages, and those have ended",
        "drop|move",
        "",
        when.stages_stay_in_async_proxy,
    ),
    Rule(
        "9.7.9.25.1.1",
        "The store joins the next group, before any wait needs it",
        "drop|move up",
        r"cp\.async\.bulk\.commit_group",
        when.joins_the_last_group,
    ),
    Rule(
        "9.7.15.7.1",
        "wgmma.fence starts no product, so the group is the same",
        "move",
        r"wgmma\.commit_group",
        when.passes(r"wgmma\.fence"),
    ),
    Rule(
        "9.7.13.15.16, 9.7.15.7.3",
        "Two waits commute",
        "move",
        TEST,
        when.passes(r"wgmma\.wait_group"),
    ),
    Rule(
        "9.7.13.15.4",
        "A release of a later ring has shown that the previous phase has ended",
        "move",
        TEST,
        when.has_awaited_a_later_ring,
    ),
)


def find_rule(mutant: Mutant, kernel: Compiled) -> Rule | None:
    return next((rule for rule in RULES if rule.covers(mutant, kernel)), None)

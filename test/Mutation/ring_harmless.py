"""Why each mutant that the static checks accept is still a right kernel.

A pattern matches all of "kernel: role: op in its holder: change". The quotations
are from the ops' descriptions in docs/reference.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    pattern: str
    reason: str

    def covers(self, trial: object) -> bool:
        return bool(re.fullmatch(self.pattern, str(trial)))


_ANY = r"\w+: \w+: "
_SEVERAL_RINGS = r"(attention|chained_one_role): \w+: "

RULES = [
    Rule(
        r"(?!turns)\w+: block: ring.create: one stage more",
        'A ring is "a queue of stages", and a longer queue only lets ring.acquire '
        "return sooner. Consumers that take turns must also divide the stages.",
    ),
    Rule(
        r"(gemm|split_k|attention|persistent|cumsum|copy|cp_async|gemm_ring): "
        r"block: ring.create: one stage fewer",
        "The producer has a role of its own, and the ring still has as many stages "
        'as the consumer holds at once. ring.acquire "waits until a stage is free".',
    ),
    Rule(
        r"chained_one_role: block: ring.create: one stage fewer",
        "Each ring's stage is released before the same step acquires the next, so "
        "one stage is enough.",
    ),
    Rule(
        _ANY + r"(tile.mma_wait|tma.store_wait)( in \S+)?: (doubled|one fewer pending)",
        'Each waits until all but "the latest `pending`" are done, so one more wait '
        "or a lower count only waits for more (PTX ISA, wgmma.wait_group and "
        "cp.async.bulk.wait_group).",
    ),
    Rule(
        r"(gemm|pingpong|persistent|cumsum|staged_table|turns|shared_stage): math: tma.store_wait: "
        r"earlier into scf.for",
        "The last wait now ends each step, so every store is complete before the "
        "next. A loop of no steps starts none.",
    ),
    Rule(
        r"(persistent|cumsum|staged_table): math: tma.store_wait in scf.for: "
        r"earlier past (scf.for|scf.if|ring.release)",
        "The wait is still between each store and the next write of its buffer, on "
        "every path: what it passes does neither.",
    ),
    Rule(
        r"(gemm|pingpong): math: tma.store_wait in scf.if: "
        r"(earlier past scf.if|earlier out of it|later out of it)",
        "The wait before a place's first slice is still between the last store of "
        "one place and the first write of the next.",
    ),
    Rule(
        _ANY + r"tile.mma_wait in scf.if: "
        r"(dropped|(earlier|later) out of it|one more pending)",
        "This is the wait on the side without a step, which starts no product.",
    ),
    Rule(
        r"(split_k|gemm_ring): math: ring.release in scf.for: earlier past tile.mma",
        "That product's fragments have been read into registers.",
    ),
    Rule(
        r"attention: math: ring.(wait|release)( in scf.if)?: "
        r"((earlier|later) into scf.if|earlier out of it)",
        "The grid covers the queries, so every block has a step and takes the branch.",
    ),
    Rule(
        r"attention: math: (ring.wait in scf.for: later past tile.mma_wait"
        r"|tile.mma_wait in scf.for: earlier past ring.wait)",
        "Neither of two waits changes what the other waits for.",
    ),
    Rule(
        _ANY + r"ring.release( in scf.for)?: later past (tma.store_wait|tile.write)",
        'The consumer "may use" a stage "until it releases", and what it does '
        "meanwhile waits for no other role and has a buffer of its own.",
    ),
    Rule(
        _SEVERAL_RINGS + r"ring.\w+ in scf.(for|if): (later past ring.(acquire|wait)"
        r"|earlier past ring.(commit|release))",
        "The ops are on the rings of K and of V. The other side comes to V's stage "
        "of a step without needing K's stage of that step to be closed first.",
    ),
    Rule(
        r"chained_one_role: block: ring.release in scf.for: later past scf.if",
        "V's next stage is acquired one ahead in a ring of two, so it is not the "
        "stage that is still held.",
    ),
    Rule(
        r"chained_one_role: block: ring.release: later past scf.if",
        "Q's ring has no further stage to fill.",
    ),
    Rule(
        r"chained_one_role: block: ring.wait: later past scf.for",
        "Q's stage is committed already, and that loop only fills another ring.",
    ),
    Rule(
        r"chained_one_role: block: ring.(acquire|commit|wait|release): "
        r"with another cursor",
        'Q has one stage, so both cursors are results of ring.start, "the cursor at '
        'which each side of a ring begins".',
    ),
    Rule(
        r"shared_stage: \w+: ring.advance in scf.for: by 3",
        'A cursor is an index "with the parity of the laps that came before", so '
        "in a ring of one stage three steps are the same as one.",
    ),
    Rule(
        r"staged_table: load: ring.acquire in scf.for: earlier past tile.read_element",
        "The read is of the table, which is no part of the stage, and it stays "
        "before the commit.",
    ),
    Rule(
        r"staged_table: math: tma.sync in scf.for: later past tile.write",
        "The producer reads each entry before it commits that entry's stage, and the "
        "consumer has waited for all of those: the ring orders the reads before the "
        "next row's write (PTX ISA, mbarrier.arrive releases and "
        "mbarrier.try_wait acquires).",
    ),
    Rule(
        r"staged_table: math: tma.sync in scf.for: later past tile.read_element",
        "The role reads its own write, which --tma-insert-fences orders, and the "
        "barrier is still between that write and the producer's reads.",
    ),
]

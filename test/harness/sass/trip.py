"""What a warp does on one trip around a loop."""

import re
from dataclasses import dataclass

from harness.sass.listing import Instruction

_WARPGROUP_PRODUCT = re.compile(r"[HQI]GMMA\.(\d+)x(\d+)x(\d+)")
_WARP_PRODUCT = re.compile(r"[HQI]MMA\.(?:SF\.)?(16|8)(8)(\d+)")


def count_multiply_adds(instruction: Instruction) -> int:
    """Returns M * N * K for a tensor-core product, and otherwise 0."""
    opcode = instruction.opcode
    shape = _WARPGROUP_PRODUCT.match(opcode) or _WARP_PRODUCT.match(opcode)
    # A product into RZ is how ptxas commits a group at a distance.
    if not shape or instruction.operands[0] == "RZ":
        return 0
    m, n, k = map(int, shape.groups())
    return m * n * k


def is_copy(instruction: Instruction) -> bool:
    """Whether it starts a copy into shared memory."""
    return instruction.is_a("UTMALDG", "UBLKCP.S.G", "LDGSTS")


def is_block_barrier(instruction: Instruction, threads: int | None) -> bool:
    """Whether it waits for all of a block's `threads`."""
    if instruction.is_a("UCGABAR_WAIT"):
        return True
    if not instruction.is_a("BAR.SYNC", "BAR.RED"):
        return False
    counts = [word for word in instruction.operands[1:] if "P" not in word]
    return not counts or (threads is not None and counts[0] == hex(threads))


@dataclass(frozen=True)
class Trip:
    #: The steady state: the longest way around that passes by any optional mask.
    path: list[Instruction]
    #: The instructions on the shortest way, and on the longest with the mask.
    shortest: int
    longest: int
    block_barriers: int

    @property
    def products(self) -> int:
        return sum(count_multiply_adds(each) > 0 for each in self.path)

    @property
    def multiply_adds(self) -> int:
        return sum(map(count_multiply_adds, self.path))

    @property
    def copies(self) -> int:
        return sum(map(is_copy, self.path))

    @property
    def exponentials(self) -> int:
        return sum(each.is_a("MUFU.EX2") for each in self.path)

    def instructions_per(self, multiply_adds: int) -> float:
        """Scales the count to a step of that much work, however it is unrolled."""
        return len(self.path) * multiply_adds / self.multiply_adds

    @property
    def keeps_product_in_flight(self) -> bool:
        """Whether a wgmma runs from the back edge until the next one is issued."""
        for instruction, is_busy in self._follow_products():
            if not is_busy:
                return False
            if count_multiply_adds(instruction):
                return True
        return False

    @property
    def overlapped_exponentials(self) -> int:
        """Those that lie between the issue of a wgmma and the wait for it."""
        steps = self._follow_products()
        return sum(is_busy and each.is_a("MUFU.EX2") for each, is_busy in steps)

    def _follow_products(self) -> list[tuple[Instruction, bool]]:
        """Says whether a wgmma is in flight before each instruction of a later trip."""
        # The work in each committed group, and last in the open one.
        groups = [0]
        steps = []
        for instruction in self.path * 2:
            steps.append((instruction, any(groups)))
            if _WARPGROUP_PRODUCT.match(instruction.opcode):
                groups[-1] += count_multiply_adds(instruction)
                if "gsb0" in instruction.operands:
                    groups.append(0)
            elif instruction.is_a("WARPGROUP.DEPBAR"):
                groups = groups[-1 - int(instruction.operands[1], 0) :]
        return steps[len(self.path) :]

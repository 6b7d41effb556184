"""One kernel's PTX as lines, and what the mutations need to know of them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_INSTRUCTION = re.compile(
    r"(?:(?P<guard>@!?%?\w+) )?(?P<opcode>[a-z][\w.:]*) ?(?P<operands>.*);"
)
_SYNCHRONIZING = re.compile(
    r"bar\.|barrier\.|mbarrier\.|fence\.|setmaxnreg\.|wgmma\.(fence|commit|wait)"
    r"|cp\.async\.(bulk\.)?(commit|wait|mbarrier)"
)
_SHARED_ACCESS = re.compile(
    r"(ld|st|atom|red)\.(.*\.)?shared|(ld|st)matrix|wgmma\.mma|cp\.(reduce\.)?async"
)


@dataclass(frozen=True)
class Line:
    """A line of PTX. Its opcode is empty unless it is an instruction."""

    text: str
    guard: str = ""
    opcode: str = ""
    operands: tuple[str, ...] = ()

    @staticmethod
    def parse(raw: str) -> "Line":
        text = " ".join(raw.split("//")[0].split())
        match = _INSTRUCTION.fullmatch(text)
        if not match:
            return Line(text)
        operands = tuple(match["operands"].split(", ")) if match["operands"] else ()
        return Line(text, match["guard"] or "", match["opcode"], operands)

    def with_operands(self, *operands: str) -> str:
        return f"{self.guard} {self.opcode} {', '.join(operands)};"

    def matches(self, pattern: str) -> bool:
        """Whether `pattern` matches the start of the opcode."""
        return bool(self.opcode and re.match(pattern, self.opcode))

    @property
    def registers(self) -> set[str]:
        return set(re.findall(r"%\w+", self.text))

    @property
    def vector_registers(self) -> set[str]:
        return set(re.findall(r"%\w+", "".join(re.findall(r"\{.*?\}", self.text))))

    @property
    def synchronizes(self) -> bool:
        return bool(_SYNCHRONIZING.match(self.opcode))

    @property
    def accesses_shared(self) -> bool:
        return not self.synchronizes and bool(_SHARED_ACCESS.match(self.opcode))

    @property
    def ends_block(self) -> bool:
        is_label = self.text.endswith(":") and not self.text.startswith("$L__tmp")
        return is_label or self.matches("bra|ret|exit|call")


def parse(ptx: str) -> list[Line]:
    """Blanks the source positions, so that reports and statistics name PTX lines."""
    return [
        Line("") if re.match(r"\s*\.(loc|file)\s", raw) else Line.parse(raw)
        for raw in ptx.splitlines()
    ]


def walk_block(lines: list[Line], start: int, step: int) -> Iterator[int]:
    """Yields the lines after or before `start`, to the edge of its basic block."""
    index = start + step
    while not lines[index].ends_block:
        yield index
        index += step


def _successors(lines: list[Line], index: int) -> Iterator[int]:
    line = lines[index]
    if line.matches("bra"):
        yield lines.index(Line(f"{line.operands[0]}:"))
    if line.guard or not line.matches("bra|ret|exit"):
        yield index + 1


def reachable(
    lines: list[Line], start: int, until: Callable[[Line], bool] = lambda _: False
) -> set[int]:
    """Returns the lines that can follow `start`. Paths end at a line with `until`."""
    found: set[int] = set()
    work = [start]
    while work:
        fresh = set(_successors(lines, work.pop())) - found
        found |= fresh
        work += [index for index in fresh if not until(lines[index])]
    return found

"""Drops, doubles, moves and miscounts synchronizing instructions."""

from collections.abc import Iterator
from dataclasses import dataclass

from ptx_listing import Line, walk_block

KINDS = ("drop", "double", "move", "miscount")


@dataclass(frozen=True)
class Mutant:
    kind: str
    #: How, among several of one kind.
    detail: str
    lines: list[Line]
    index: int
    #: The new text of some lines. No line changes its number.
    edits: dict[int, str]

    @property
    def passed(self) -> int:
        """The line that a moved instruction has passed, or else its own."""
        return next((index for index in self.edits if index != self.index), self.index)

    @property
    def line(self) -> Line:
        return self.lines[self.index]

    @property
    def ptx(self) -> str:
        texts = (self.edits.get(i, line.text) for i, line in enumerate(self.lines))
        return "\n".join(texts) + "\n"

    def __str__(self) -> str:
        name = f"{self.kind} {self.detail}".strip()
        return f"{name} at PTX line {self.index + 1}: {self.line.text}"


def _is_test(line: Line) -> bool:
    return line.matches(r"mbarrier\.try_wait")


def _dropped(line: Line) -> str:
    return f"setp.eq.u32 {line.operands[0]}, 0, 0;" if _is_test(line) else ""


def _standalone(line: Line) -> str:
    """Returns text that does the work of `line` anywhere: for a test, its loop."""
    if not _is_test(line):
        return line.text
    test = line.with_operands("done", *line.operands[1:])
    return f"{{ .reg .pred done; again: {test} @!done bra again; }}"


def _moves(lines: list[Line], index: int) -> Iterator[Mutant]:
    """Passes the nearest instruction that synchronizes or accesses shared memory."""
    line = lines[index]
    # A wait leaves its loop. Registers are not defined further up.
    start = index
    while _is_test(line) and not lines[start].ends_block:
        start += 1
    has_registers = any("%" in word for word in (line.guard, *line.operands))
    for detail, step in [("down", 1), ("up", -1)][: 1 if has_registers else 2]:
        for other in walk_block(lines, start, step):
            if lines[other].synchronizes or lines[other].accesses_shared:
                pair = [lines[other].text, _standalone(line)][::step]
                edits = {index: _dropped(line), other: " ".join(pair)}
                yield Mutant("move", detail, lines, index, edits)
                break


def _with_last(line: Line, operation: str, amount: int) -> str:
    """Applies an integer `operation` to the last operand."""
    *others, last = line.operands
    change = f"{operation} wrong, {last}, {amount};"
    return f"{{ .reg .b32 wrong; {change} {line.with_operands(*others, 'wrong')} }}"


def _miscounts(line: Line) -> Iterator[tuple[str, str]]:
    if line.matches(r"mbarrier\.init"):
        yield "one more", _with_last(line, "add.s32", 1)
        yield "one fewer", _with_last(line, "sub.s32", 1)
    elif line.matches(r"mbarrier.*expect_tx"):
        yield "16 bytes more", _with_last(line, "add.s32", 16)
        yield "half the bytes", _with_last(line, "shr.u32", 1)
    elif line.matches(r"mbarrier\.arrive"):
        yield "two arrivals", line.with_operands(*line.operands[:2], "2")
    elif _is_test(line):
        yield "other parity", _with_last(line, "xor.b32", 1)
    elif line.matches(r"cp\.async\.mbarrier"):
        other = ".arrive" if ".noinc" in line.opcode else ".arrive.noinc"
        yield (
            "other increment",
            line.text.replace(".noinc", "").replace(".arrive", other),
        )
    elif line.matches(r".*wait_group"):
        yield "one more", line.with_operands(str(int(line.operands[0]) + 1))
    elif line.matches(r"setmaxnreg"):
        yield "16 more", line.with_operands(str(int(line.operands[0]) + 16))
    elif line.matches(r"bar\.warp\.sync"):
        yield "half the lanes", line.with_operands("0xffff")
    elif line.matches(r"bar\.sync") and len(line.operands) == 2:
        yield "a warp more", _with_last(line, "add.s32", 32)
        yield "a warp fewer", _with_last(line, "sub.s32", 32)


def mutate(lines: list[Line], index: int) -> Iterator[Mutant]:
    """Yields the mutants of the synchronizing instruction at `index`."""
    line = lines[index]
    yield Mutant("drop", "", lines, index, {index: _dropped(line)})
    yield Mutant("double", "", lines, index, {index: _standalone(line) + line.text})
    yield from _moves(lines, index)
    for detail, text in _miscounts(line):
        yield Mutant("miscount", detail, lines, index, {index: text})

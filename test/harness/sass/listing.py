"""Parses what nvdisasm and ptxas print."""

import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

_INSTRUCTION = re.compile(
    r"\s*/\*(?P<address>[0-9a-f]+)\*/\s+(?:@(?P<guard>\S+)\s+)?"
    r"(?P<opcode>[A-Z][\w.]*)\s*(?P<operands>[^;]*);"
)
_LABEL = re.compile(r"\s*(\S+):\s*$")
_SECTION = re.compile(r"^\s*\.section\s+([^,\s]+).*$", re.MULTILINE)
_BLOCK_SHAPE = re.compile(
    r"EIATTR_(?:REQNTID|MAX_THREADS)\b.*?" + r"\.word\s+(\w+).*?" * 3, re.DOTALL
)


@dataclass(frozen=True)
class Instruction:
    address: int
    #: The predicate that enables it, such as `!P0`.
    guard: str | None
    #: With its modifiers, such as `MUFU.EX2`.
    opcode: str
    operands: tuple[str, ...]

    def is_a(self, *opcodes: str) -> bool:
        """Whether it is one of `opcodes`, with any further modifiers."""
        return any(f"{self.opcode}.".startswith(f"{each}.") for each in opcodes)

    def __str__(self) -> str:
        guard = f"@{self.guard}" if self.guard else ""
        operands = ", ".join(self.operands)
        return f"/*{self.address:04x}*/ {guard:>5} {self.opcode} {operands}".rstrip()


@dataclass
class Function:
    """A kernel, with the subroutines that ptxas has put after it."""

    name: str
    #: Of a block, if the kernel fixes them.
    threads: int | None = None
    instructions: list[Instruction] = field(default_factory=list)
    #: Positions in `instructions`.
    labels: dict[str, int] = field(default_factory=dict)


def _parse_code(function: Function, code: str) -> None:
    for line in code.splitlines():
        if match := _INSTRUCTION.match(line):
            words = (word.strip() for word in match["operands"].split(","))
            address, operands = int(match["address"], 16), tuple(filter(None, words))
            function.instructions.append(
                Instruction(address, match["guard"], match["opcode"], operands)
            )
        elif match := _LABEL.match(line):
            function.labels[match[1]] = len(function.instructions)


def parse(listing: str) -> dict[str, Function]:
    """Returns the functions in nvdisasm's output, by name."""
    _, *parts = _SECTION.split(listing)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    functions = {}
    for section, code in sections.items():
        if not section.startswith(".text."):
            continue
        function = Function(section.removeprefix(".text."))
        if shape := _BLOCK_SHAPE.search(sections.get(f".nv.info.{function.name}", "")):
            function.threads = math.prod(int(extent, 0) for extent in shape.groups())
        _parse_code(function, code)
        functions[function.name] = function
    return functions


def disassemble(cubin: bytes) -> str:
    """Runs the nvdisasm on PATH, or else the one in NVIDIA's wheel."""
    wheels = [str(Path(folder, "nvidia/cu13/bin")) for folder in sys.path]
    folders = os.pathsep.join([*os.get_exec_path(), *wheels])
    program = shutil.which("nvdisasm", path=folders)
    if not program:
        raise FileNotFoundError("cannot find nvdisasm; `make setup` installs it")
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(cubin)
        file.flush()
        result = subprocess.run(
            [program, file.name], capture_output=True, text=True, check=False
        )
    if result.returncode != 0:
        raise ValueError(result.stderr.strip())
    return result.stdout


def find_notes(log: str) -> list[str]:
    """Returns the C75xx notes in the output of `ptxas -v` or of tile-compile."""
    return re.findall(r"\((C75\d\d)\)", log)


def count_spilled_bytes(log: str) -> int:
    """Sums the spills in the same output."""
    figures = re.findall(r"(\d+) bytes (?:spill stores|of registers)", log)
    return sum(map(int, figures))

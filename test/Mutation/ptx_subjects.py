"""The kernels whose PTX is mutated, and how they are run."""

import functools
import json
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import ptx_listing

import harness


@dataclass(frozen=True)
class Subject:
    example: str
    target: str
    #: For tile-launch. Every ring goes round twice, and every staged tile is stored.
    arguments: str
    flags: tuple[str, ...] = ()
    hints: dict[str, harness.Hint] = field(default_factory=dict)

    def __str__(self) -> str:
        return " ".join([self.example, self.target, *self.flags, *self.hints])


_TWO_STAGES = ("--stages=2",)
_ONE_ROLE = (*_TWO_STAGES, "--warp-specialize=false")
_GEMM = "128x160xbf16 256x160xbf16 128x256xbf16"
# TMA cannot follow the pitch of A, so threads move it, and cp.async moves B.
_UNALIGNED_GEMM = "128x164xbf16[:,:160] 8x160xbf16 128x8xbf16"
_LONE_BLOCKS = {"persistent": False, "multicast": False}
# Two blocks have three places each.
_PAIR = "256x96xbf16 768x96xbf16 256x768xbf16"
_ATTENTION = " ".join(["1x1x640x128xf16"] * 4)
_ROLES = {"specialize": True, "keep": 0}

SUBJECTS = (
    Subject("gemm", "sm_90a", _GEMM, _TWO_STAGES, _LONE_BLOCKS),
    Subject("gemm", "sm_90a", _PAIR, _TWO_STAGES, {"multiprocessors": 2}),
    Subject("gemm", "sm_120a", _GEMM, _TWO_STAGES),
    Subject("gemm", "sm_90a", _GEMM, _ONE_ROLE),
    Subject("gemm", "sm_90a", _UNALIGNED_GEMM, _TWO_STAGES),
    Subject("gemm", "sm_120a", _UNALIGNED_GEMM, _ONE_ROLE),
    Subject("gemm_tma", "sm_90a", "128x192xf16 192x256xf16 256xf32 128x256xf16"),
    Subject("gemm_multicast", "sm_90a", "8x384xf16 384x8xf16 8x8xf16"),
    Subject("attention", "sm_90a", _ATTENTION, _TWO_STAGES, {"multiprocessors": 1}),
    Subject("softmax", "sm_90a", "1x5001xf32 1x5001xf32", _TWO_STAGES, _ROLES),
    Subject("cumsum", "sm_120a", "1x5000xf32 1x5000xf32", _TWO_STAGES, _ROLES),
    Subject("transpose", "sm_90a", "64x64xf32 64x64xf32"),
    Subject("copy_2d", "sm_120a", "8x32xf32 8x32xf32"),
)


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    report: str
    #: The arrays after the run.
    results: list[bytes]


class Compiled:
    """A subject's bundle, whose PTX can be replaced."""

    def __init__(self, subject: Subject) -> None:
        self._arguments = subject.arguments.split()
        source = harness.example(f"{subject.example}.mlir")
        source = harness.with_hints(source, **subject.hints)
        kernel = harness.compile_kernel(source, subject.target, flags=subject.flags)
        self._bundle = json.loads(kernel.bundle.read_bytes())
        (self._module,) = self._bundle["modules"]
        self.lines = ptx_listing.parse(self._module["ptx"])
        self.original = self.run(
            "\n".join(line.text for line in self.lines), "--strict", "--stats"
        )

    @functools.cached_property
    def executed(self) -> list[int]:
        """The indices of the lines that the original executes."""
        numbers = re.findall(r"^  PTX line (\d+) ", self.original.stdout, re.MULTILINE)
        return [int(number) - 1 for number in numbers]

    def find(self, opcode: str) -> list[int]:
        return [index for index in self.executed if self.lines[index].matches(opcode)]

    def run(self, ptx: str, *flags: str) -> Outcome:
        self._module["ptx"] = ptx
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "bundle").write_text(json.dumps(self._bundle))
            command = ["tile-launch", "bundle", "--device=sim", "--save=."]
            result = subprocess.run(
                [*command, *flags, *self._arguments],
                cwd=folder,
                capture_output=True,
                text=True,
                check=False,
            )
            results = [path.read_bytes() for path in sorted(Path(folder).glob("*.npy"))]
        return Outcome(result.returncode, result.stdout, result.stderr, results)

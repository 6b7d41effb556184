"""The rows that come from machine code, and from the simulator's statistics."""

import base64
import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from Benchmark.speed.subjects import Subject, list_subjects
from Benchmark.speed.suites import TRITON
from Benchmark.speed.table import Row, Value
from Benchmark.speed.variants import HOPPER
from harness import sass

#: Of 128 by 128, over eight warps.
_SCORES_OF_A_THREAD = 64


@dataclass(frozen=True)
class _Code:
    report: sass.Report
    ptxas_log: str
    bank_conflicts: int

    def count_defects(self) -> dict[str, int]:
        return {
            "barriers": self.report.main.block_barriers,
            "spilled bytes": sass.count_spilled_bytes(self.ptxas_log),
            "notes": len(sass.find_notes(self.ptxas_log)),
            "calls": self.report.calls,
            "conflicts": self.bank_conflicts,
        }


def _run(command: list[str], folder: Path) -> str:
    result = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} has failed:\n{result.stderr}")
    return result.stdout + result.stderr


def count_conflicts(command: list[str], folder: Path) -> int:
    """Runs the simulator, and returns its total of bank conflicts."""
    output = _run([*command, "--stats", "--sanitize=false"], folder)
    (total,) = re.findall(r"^\s*total\s.*\s(\d+)$", output, re.MULTILINE)
    return int(total)


def _analyze(cubin: bytes, symbol: str) -> sass.Report:
    return sass.analyze(sass.parse(sass.disassemble(cubin))[symbol])


def _inspect_ours(subject: Subject, folder: Path) -> _Code:
    (folder / "kernel.mlir").write_text(subject.source, encoding="utf-8")
    flags = [f"--target={subject.target}", "--emit=bundle", "-o", "bundle"]
    log = _run(["tile-compile", "kernel.mlir", *flags], folder)
    bundle = json.loads((folder / "bundle").read_bytes())
    variant = bundle["kernels"][0]["variants"][0]
    cubin = base64.b64decode(bundle["modules"][variant["module"]]["cubin"])
    conflicts = count_conflicts(["tile-launch", "bundle", *subject.arguments], folder)
    return _Code(_analyze(cubin, variant["symbol"]), log, conflicts)


def _inspect_peer(subject: Subject, folder: Path) -> _Code:
    compiled = subject.peer.compile()
    (folder / "kernel.ptx").write_text(compiled.ptx, encoding="utf-8")
    launch = json.dumps(subject.peer.describe_launch(compiled))
    (folder / "launch.json").write_text(launch, encoding="utf-8")
    conflicts = count_conflicts(["tile-sim", "launch.json", "--buffers", "."], folder)
    report = _analyze(compiled.cubin, compiled.metadata.name)
    return _Code(report, compiled.ptxas_log, conflicts)


def _compare(subject: Subject, ours: _Code, peer: _Code) -> Iterator[Row]:
    def make_row(
        figure: str,
        read: Callable[[_Code], Value],
        target: str = "",
        is_met: bool | None = None,
    ) -> Row:
        return Row(
            figure, subject.name, read(ours), {TRITON: read(peer)}, target, is_met
        )

    main, budget = ours.report.main, subject.budget
    yield make_row(
        "Main loop, instructions in a standard step",
        lambda code: code.report.main.instructions_per(subject.step),
        f"at most {budget}" if budget else "",
        main.instructions_per(subject.step) <= budget if budget else None,
    )
    if main.longest > len(main.path):
        yield Row(
            "The same in a step that needs its mask",
            subject.name,
            main.longest * subject.step / main.multiply_adds,
        )
    if producer := ours.report.producer:
        yield Row(
            "Producer loop, instructions for each copy",
            subject.name,
            len(producer.path) / producer.copies,
            note=f"{len(producer.path)} for {producer.copies} copies",
        )
    yield make_row("Epilogue, instructions", lambda code: len(code.report.epilogue))
    if subject.target == HOPPER and main.exponentials:
        yield make_row(
            "MUFU.EX2 between a product's issue and its wait, in a standard step",
            lambda code: (
                code.report.main.overlapped_exponentials
                * subject.step
                / code.report.main.multiply_adds
            ),
            f"{_SCORES_OF_A_THREAD}, one for each score",
            main.overlapped_exponentials * subject.step
            >= _SCORES_OF_A_THREAD * main.multiply_adds,
        )
    elif subject.target == HOPPER:
        yield make_row(
            "A product in flight across the back edge",
            lambda code: code.report.main.keeps_product_in_flight,
            "yes",
            main.keeps_product_in_flight,
        )
    yield make_row(
        "Block-wide barriers in the loop, spills, C75xx notes, calls, bank conflicts",
        _Code.count_defects,
        "none",
        not any(ours.count_defects().values()),
    )


def measure() -> Iterator[Row]:
    for subject in list_subjects():
        with tempfile.TemporaryDirectory() as folder:
            ours = _inspect_ours(subject, Path(folder))
            peer = _inspect_peer(subject, Path(folder))
        yield from _compare(subject, ours, peer)

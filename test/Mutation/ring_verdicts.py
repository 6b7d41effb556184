"""What the static checks say of each mutant of a kernel."""

import enum
from dataclasses import dataclass

from ring_kernels import SUBJECTS
from ring_mutants import Mutant, mutate
from ring_pipeline import Pipeline, diagnose, prove


class Verdict(enum.Enum):
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    CAUGHT_LATER = "caught later"
    SURVIVED = "survived"


@dataclass(frozen=True)
class Trial:
    #: A key of `SUBJECTS`.
    kernel: str
    mutant: Mutant
    verdict: Verdict
    message: str

    def __str__(self) -> str:
        return f"{self.kernel}: {self.mutant.description}"


def _judge(kernel: str) -> list[Trial]:
    subject = SUBJECTS[kernel]
    # A twin without TMA would be a second kernel, which no aligned input runs.
    pipeline = Pipeline(subject.options, without="tile-add-variants")
    original = pipeline.schedule(subject.source)
    candidates = mutate(original)
    verified = diagnose([each.source for each in candidates])
    mutants = [m for m, v in zip(candidates, verified, strict=True) if not v.error]

    control, *proofs = prove([original, *(each.source for each in mutants)])
    assert control.remark == "schedule proved", f"{kernel}: {control}"
    trials, proved = [], []
    for mutant, proof in zip(mutants, proofs, strict=True):
        if proof.error:
            trials.append(Trial(kernel, mutant, Verdict.REFUTED, proof.error))
        elif proof.warning:
            trials.append(Trial(kernel, mutant, Verdict.UNKNOWN, proof.warning))
        else:
            proved.append(mutant)

    control, *checks = pipeline.check_resources([original, *(m.source for m in proved)])
    assert not control.error, f"{kernel}: {control}"
    for mutant, check in zip(proved, checks, strict=True):
        verdict = Verdict.CAUGHT_LATER if check.error else Verdict.SURVIVED
        trials.append(Trial(kernel, mutant, verdict, check.error))
    return trials


def judge_all() -> list[Trial]:
    """Returns a trial of each mutant that verifies."""
    return [trial for kernel in SUBJECTS for trial in _judge(kernel)]

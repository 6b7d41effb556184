"""Sums up outcomes."""

import textwrap
from collections import Counter, defaultdict

from generator.features import FEATURES

from checker.case import Verdict
from checker.diagnostics import normalize

#: A run fails if this share of its cases, or more, is refused.
REFUSED_SHARE_LIMIT = 0.02

LAUNCH_FEATURES = {"launch of the first variant", "launch of a later variant"}

_DETAIL_LINES = 8


def describe(outcome):
    detail = "\n".join(outcome.detail.splitlines()[:_DETAIL_LINES])
    heading = f"seed {outcome.seed} on {outcome.target} {outcome.verdict.value}"
    return f"{heading}\n{textwrap.indent(detail, '    ')}"


class Report:
    def __init__(self, outcomes):
        self._outcomes = list(outcomes)
        self._counts = Counter(outcome.verdict for outcome in self._outcomes)

    @property
    def refused_share(self):
        return self._counts[Verdict.REFUSAL] / len(self._outcomes)

    @property
    def passed(self):
        failures = self._counts[Verdict.MISMATCH] + self._counts[Verdict.CRASH]
        return not failures and self.refused_share < REFUSED_SHARE_LIMIT

    @property
    def exercised(self):
        """Counts, for each feature, the matching cases that executed it."""
        return Counter(
            feature
            for outcome in self._outcomes
            if outcome.verdict == Verdict.MATCH
            for feature in outcome.features
        )

    def summary(self):
        total = len(self._outcomes)
        counts = ", ".join(f"{self._counts[v]} {v.value}" for v in Verdict)
        lines = [f"{total} cases: {counts} ({self.refused_share:.2%})"]

        refused = defaultdict(list)
        seconds = Counter()
        for outcome in self._outcomes:
            seconds.update(outcome.seconds)
            if outcome.verdict == Verdict.REFUSAL:
                refused[normalize(outcome.detail)].append(outcome.seed)
        for reason, seeds in sorted(refused.items(), key=lambda item: -len(item[1])):
            share = f"{len(seeds) / total:.2%}"
            lines.append(f"  {len(seeds)} ({share}), such as seed {seeds[0]}: {reason}")

        phases = ", ".join(f"{phase} {n / total:.3f}" for phase, n in seconds.items())
        lines.append(f"CPU seconds per case: {phases}")
        missing = sorted((FEATURES | LAUNCH_FEATURES) - set(self.exercised))
        lines.append(f"features that no matching case exercised: {len(missing)}")
        return "\n".join(lines)

    def feature_table(self):
        exercised = self.exercised
        names = sorted(FEATURES | LAUNCH_FEATURES)
        return "\n".join(f"{exercised[name]:6}  {name}" for name in names)

"""The rows of the benchmark's one table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

OURS = "TileRing"

#: A dictionary counts several kinds of thing. None is what was not measured.
Value = float | bool | dict[str, int] | None


@dataclass(frozen=True)
class Row:
    #: What is measured, with its unit. Rows of one figure can be compared.
    figure: str
    subject: str
    value: Value
    peers: dict[str, Value] = field(default_factory=dict)
    target: str = ""
    #: None without a target, or without a measurement.
    is_met: bool | None = None
    note: str = ""
    #: Whether a result was wrong, or there was none.
    has_failed: bool = False
    #: Only for the JSON.
    details: dict[str, Any] = field(default_factory=dict)


def _show(value: Value) -> str:
    if value is None:
        return "not measured"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        counts = [f"{count} {kind}" for kind, count in value.items() if count]
        return ", ".join(counts) or "none"
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def group_by_figure(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.figure, []).append(row)
    return groups


def _list_cells(row: Row) -> list[str]:
    peers = ", ".join(f"{name} {_show(value)}" for name, value in row.peers.items())
    verdict = {None: "", True: "met", False: "MISSED"}[row.is_met]
    verdict = "FAILED" if row.has_failed else verdict
    return [f"  {row.subject}", _show(row.value), row.target, verdict, peers, row.note]


def render(rows: list[Row]) -> str:
    header = ["", OURS, "Target", "", "Peers", ""]
    columns = zip(header, *map(_list_cells, rows), strict=True)
    widths = [max(map(len, column)) for column in columns]

    def align(cells: list[str]) -> str:
        return "  ".join(map(str.ljust, cells, widths)).rstrip()

    lines = [align(header)]
    for figure, group in group_by_figure(rows).items():
        lines += [figure, *(align(_list_cells(row)) for row in group)]
    verdicts = [row.is_met for row in rows]
    unknown = sum(bool(row.target) and row.is_met is None for row in rows)
    summary = (
        f"{verdicts.count(True)} targets met, {verdicts.count(False)} missed, "
        f"{unknown} not measured; {sum(row.has_failed for row in rows)} failed"
    )
    return "\n".join([*lines, "", summary])

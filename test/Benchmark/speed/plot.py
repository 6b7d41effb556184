"""Draws each figure that is a number as bars, beside its peers."""

from pathlib import Path

from matplotlib.figure import Figure

from Benchmark.speed.table import OURS, Row, Value, group_by_figure

_INCHES_PER_ROW = 0.3
#: For a panel's title and axis.
_MARGIN_ROWS = 3


def _is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def draw(rows: list[Row], title: str, file: Path) -> None:
    """Writes nothing if no row has a number."""
    groups = group_by_figure(row for row in rows if _is_number(row.value))
    if not groups:
        return
    heights = [len(group) + _MARGIN_ROWS for group in groups.values()]
    figure = Figure((10, _INCHES_PER_ROW * (sum(heights) + 1)), layout="constrained")
    figure.suptitle(title)
    panels = figure.subplots(len(groups), height_ratios=heights, squeeze=False)
    for axes, (name, group) in zip(panels.flat, groups.items(), strict=True):
        values = [{OURS: row.value, **row.peers} for row in group]
        measured = (who for each in values for who in each if _is_number(each[who]))
        contenders = list(dict.fromkeys(measured))
        thickness = 0.8 / len(contenders)
        for position, contender in enumerate(contenders):
            offset = (position + 0.5) * thickness - 0.4
            bars = {
                place + offset: each[contender]
                for place, each in enumerate(values)
                if _is_number(each.get(contender))
            }
            axes.barh(list(bars), list(bars.values()), thickness, label=contender)
        axes.set_yticks(range(len(group)), [row.subject for row in group])
        axes.invert_yaxis()
        axes.set_xlim(left=0)
        axes.set_title(name, loc="left", fontsize="medium")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(file)

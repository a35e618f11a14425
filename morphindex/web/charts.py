"""Where the marks of a chart go, in percent of its frame, so that its text keeps its size at any width."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from morphindex.results import FieldSummary
from morphindex.settings import Condition
from morphindex.store.subcorpus import DATE
from morphindex.web.views import MAX_SHOWN

# A field with more values than this is grouped into steps, or not offered.
MAX_VALUES = 60
_TICKS = 4


class Mark(NamedTuple):
    x: float
    y: float
    label: Any  # a tick's text, or the row behind a point


class Curve(NamedTuple):
    name: str
    points: list[Mark]
    band: list[Mark]  # the outline of its intervals


class Chart(NamedTuple):
    curves: list[Curve]
    across: list[Mark]
    upward: list[Mark]


def line_chart(lines: Mapping[str, Sequence[tuple[float, float, float, float, Any]]], unit: str = "") -> Chart:
    """From each line's points: x, y, the ends of its interval, and a label."""
    points = [point for own in lines.values() for point in own]
    left, right = min(point[0] for point in points), max(point[0] for point in points)
    # One wide interval must not flatten the lines.
    heights = [point[1] for point in points]
    levels = _levels(min(0, *heights), min(max(point[3] for point in points), 1.5 * max(heights)) or 1)

    def mark(x: float, y: float, label: Any = None) -> Mark:
        height = min(max((y - levels[0]) / (levels[-1] - levels[0]), 0), 1)
        return Mark(
            round(100 * (x - left) / (right - left), 2) if right > left else 50, round(100 - 100 * height, 2), label
        )

    curves = [
        Curve(
            name,
            [mark(x, y, label) for x, y, _, _, label in own],
            [mark(point[0], point[2]) for point in own] + [mark(point[0], point[3]) for point in reversed(own)],
        )
        for name, own in lines.items()
    ]
    ticks = [x for x in _levels(left, right, 5) if left <= x <= right] if right > left else [left]
    if right - left < _TICKS and len(steps := sorted({point[0] for point in points})) <= _TICKS:
        ticks = steps
    across = [mark(x, 0, f"{x:g}{unit}") for x in ticks]
    return Chart(curves, across, [mark(left, y, f"{y:,g}") for y in levels])


def _levels(low: float, high: float, most: int = _TICKS) -> list[float]:
    """Round numbers that span these."""
    span = (high - low) / most or 1
    size = 10.0 ** math.floor(math.log10(span))
    step = next(size * factor for factor in (1, 2, 5, 10) if size * factor >= span * 0.999)
    first = math.floor(low / step + 1e-9)
    return [round(at * step, 10) for at in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]


def trend_chart(rows: Sequence[Mapping[str, Any]]) -> Chart | None:
    """None unless the values are numbers or dates, and neither too few nor too many."""
    values = list(dict.fromkeys(row["value"] for row in rows))
    places = dict(zip(values, map(_place, values), strict=True))
    if not 3 <= len(values) <= MAX_SHOWN or None in places.values():
        return None
    chart = line_chart(
        {
            word: [(places[row["value"]] or 0, row["per_million"], row["low"], row["high"], row) for row in own]
            for word, own in groupby(rows, itemgetter("word"))
        }
    )
    if not isinstance(values[0], str):
        return chart
    points = chart.curves[0].points
    ends = points[0], min(points, key=lambda point: abs(point.x - 50)), points[-1]
    return chart._replace(across=[point._replace(label=point.label["value"][:10]) for point in ends])


def _place(value: Any) -> float | None:
    if isinstance(value, int | float):
        return value if math.isfinite(value) else None
    try:
        return date.fromisoformat(f"{value[:10]}-01"[:10]).toordinal() if DATE.fullmatch(value) else None
    except ValueError:
        return None


def trend_field(fields: Iterable[FieldSummary]) -> tuple[str, str | None] | None:
    """The one that makes the most readable trend, with its step. One of time comes first."""
    found: list[tuple[bool, int, str, str | None]] = []
    for field in fields:
        first, last = field.values[0], field.values[-1]
        is_year = all(isinstance(value, int) and 500 <= value <= 2500 for value in (first, last))
        is_date = all(isinstance(value, str) and DATE.fullmatch(value) for value in (first, last))
        if 1 < field.distinct <= MAX_VALUES:
            found.append((not (is_year or is_date), field.distinct, field.name, None))
        elif field.distinct > 1 and (is_year or is_date):
            years = int(str(last)[:4]) - int(str(first)[:4])
            step = (
                "100" if years > 10 * MAX_VALUES else "10" if years > MAX_VALUES else "year" if years > 4 else "month"
            )
            found.append((False, field.distinct, field.name, "day" if is_date and first[:7] == last[:7] else step))
    return min(found)[2:] if found else None


def having(field: str, value: Any, step: str | None = None) -> tuple[Condition, ...]:
    """The conditions that give the snippets behind a value of a trend."""
    if step is None or step.isalpha():
        return (Condition(field, "=", str(value)),)
    return Condition(field, ">=", str(value)), Condition(field, "<", f"{Decimal(str(value)) + Decimal(step):f}")


def others_than(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """None, unless one condition can say it."""
    opposites = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
    return tuple(own._replace(operator=opposites[own.operator]) for own in conditions if len(conditions) == 1)

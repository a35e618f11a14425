"""The figure of a trend."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from morphindex.errors import OptionError
from morphindex.files.writing import Destination, figure
from morphindex.results import Rate
from morphindex.runtime.arrays import Array
from morphindex.store.subcorpus import DATE

_MOST_ROWS = 100


def draw_trend(out: Destination, rows: Sequence[Rate], by: str) -> None:
    """Lines over numbers and dates, and else a row for each value."""
    curves = {word: list(own) for word, own in groupby(rows, attrgetter("word"))}
    values = [row.value for row in next(iter(curves.values()), [])]
    places = _axis(values)
    if places is None and len(values) > _MOST_ROWS:
        raise OptionError(f"A plot takes at most {_MOST_ROWS} values that are no numbers or dates. Narrow --where.")
    height = 4.5 if places is not None else 1.6 + len(values) * (0.14 + 0.09 * len(curves))
    with figure(out, 9, min(height, 60)) as drawn:
        axes, handles = drawn.subplots(), []
        for at, own in enumerate(curves.values()):
            rate, low, high = np.array([(row.per_million, row.low, row.high) for row in own]).T
            if places is None:
                heights = np.arange(len(values)) + 0.6 * (at + 0.5) / len(curves) - 0.3
                handles.append(axes.errorbar(rate, heights, xerr=[rate - low, high - rate], fmt="o", markersize=4))
            else:
                handles += axes.plot(places, rate, marker="o" if len(values) <= 60 else "", markersize=3, lw=1.4)
                axes.fill_between(places, low, high, color=handles[-1].get_color(), alpha=0.18, lw=0)
        measure = "Per million tokens, with 95% intervals"
        if places is None:
            axes.set_yticks(range(len(values)), [str(value)[-40:] for value in values])
            axes.set(xlabel=measure, ylabel=by, xlim=(0, None), ylim=(max(len(values), 1) - 0.5, -0.5))
        else:
            axes.set(xlabel=by, ylabel=measure, ylim=(0, None))
            axes.ticklabel_format(axis="y", useOffset=False)
            if isinstance(values[0], int):
                axes.locator_params(axis="x", integer=True)
                axes.ticklabel_format(axis="x", useOffset=False)
        axes.grid(alpha=0.3)
        drawn.legend(handles, [word[:40] for word in curves], loc="outside upper center", ncols=5, frameon=False)


def _axis(values: list[Any]) -> Array | None:
    if len(values) < 2 or not isinstance(values[0], str):
        return np.array(values) if len(values) > 1 else None
    try:
        return np.array([value[:10] for value in values], "datetime64[D]") if all(map(DATE.fullmatch, values)) else None
    except ValueError:
        return None

"""Figures, drawn without a display."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from morphindex.errors import OptionError
from morphindex.extras import require
from morphindex.readers.files import FilePath
from morphindex.writing import Destination

_FORMATS = (".png", ".svg", ".pdf")
_STYLES = {"both": ("#0072b2", "o"), "targets": ("#d55e00", "s"), "contexts": ("#009e73", "^")}


def check_plot(path: FilePath) -> None:
    """Fail before the work whose result is to be drawn."""
    require("matplotlib", "plot")
    if Path(path).suffix.lower() not in _FORMATS:
        raise OptionError(f"{path} names no image format. End it in {', '.join(_FORMATS)}.")


@contextmanager
def figure(out: Destination, width: float, height: float) -> Iterator[Any]:
    """A matplotlib figure, sized in inches, which is saved on leaving. A `$` in a label is plain text."""
    with require("matplotlib", "plot").rc_context({"text.parse_math": False}):
        drawn = require("matplotlib.figure", "plot").Figure((width, height), dpi=110, layout="constrained")
        yield drawn
        with out.open() as file:
            drawn.savefig(file, format=out.path.suffix[1:].lower())


def draw_sweep(out: Destination, rows: Sequence[Any], by: str) -> None:
    """Figures 1 and 2 of Zervanou et al. (2014): a correlation against the share of rules, for Dice and for context."""
    with figure(out, 10, 4) as drawn:
        panels = dict(zip(("dice", "context"), drawn.subplots(1, 2, sharey=True), strict=True))
        for (measure, apply_to), curve in groupby(rows, attrgetter("measure", "apply_to")):
            points = [(row.rules, *(getattr(row, by + end) for end in ("", "_low", "_high"))) for row in curve]
            shares, values, low, high = np.array(points, float).T
            colour, marker = _STYLES[apply_to]
            panels[measure].plot(shares, values, color=colour, marker=marker, label=f"{apply_to} stemmed")
            if apply_to == "both":
                panels[measure].fill_between(shares, low, high, color=colour, alpha=0.1, lw=0, label="95% interval")
        for measure, panel in panels.items():
            panel.set(title=measure.title(), xlabel="Rules applied, least harmful first (%)")
            panel.grid(alpha=0.3)
        panels["dice"].set_ylabel(f"{by.title()} correlation with the ratings")
        drawn.legend(*panels["context"].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
        drawn.suptitle(f"{rows[0].dataset}: {rows[0].stemmer}, {rows[0].covered} of {rows[0].pairs} pairs")

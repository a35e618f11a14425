"""A study's plots, after Figures 2 to 5 of the paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from morphindex.errors import OptionError
from morphindex.files.writing import Destination, figure
from morphindex.results import Finding
from morphindex.settings import NO_STEMMER
from morphindex.sts.choices import TITLES, short_name

_COLUMNS = 4


def draw(findings: Sequence[Finding], files: dict[str, Destination], regressor: str) -> list[Path]:
    """A file for each experiment, with a panel for each set of features, and one file of all the gains."""
    findings = [row for row in findings if row.experiment in TITLES and row.pearson is not None]
    paths = []
    for experiment, title in TITLES.items():
        if rows := [row for row in findings if row.experiment == experiment]:
            paths.append(files[experiment].path)
            _panels(rows, files[experiment], title, regressor)
    if gains := [row for row in findings if row.model == regressor and row.gain is not None]:
        paths.append(files["gains"].path)
        _gains(gains, files["gains"], regressor)
    return paths


def plot_files(folder: Path) -> dict[str, Path]:
    """Make the folder, and name the file of each figure."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OptionError(f"--plots names {folder}, which cannot be a folder ({error.strerror}).") from error
    return {
        name: folder / (f"experiment-{name}.png" if name.isupper() else f"{name}.png") for name in (*TITLES, "gains")
    }


def _panels(rows: list[Finding], out: Destination, title: str, regressor: str) -> None:
    sets, stemmers = _distinct(rows, "features"), _distinct(rows, "stemmer")
    columns = min(len(sets), _COLUMNS + (len(sets) == _COLUMNS + 1))
    height = -(-len(sets) // columns)
    with figure(out, max(1.5 + 2.7 * columns, 7), 1.2 + height * (0.7 + 0.27 * len(stemmers))) as drawn:
        panels = drawn.subplots(height, columns, sharey=True, squeeze=False).ravel()
        for axes, features in zip(panels, sets, strict=False):
            _panel(axes, [row for row in rows if row.features == features], stemmers, regressor)
            axes.set_title(short_name(features), fontsize=10, wrap=True)
        for axes in panels[len(sets) :]:
            axes.remove()
        panels[0].set_yticks(range(len(stemmers)), [name[:30] for name in stemmers])
        panels[0].set_ylim(len(stemmers) - 0.5, -0.5)
        drawn.suptitle(f"{title}. Pearson's r × 100")
        drawn.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)


def _panel(axes: Any, rows: list[Finding], stemmers: list[str], regressor: str) -> None:
    for model, marker in zip(_distinct(rows, "model"), "^vos", strict=False):
        own = [row for row in rows if row.model == model]
        places = [stemmers.index(row.stemmer) for row in own]
        axes.plot([row.pearson for row in own], places, marker, markersize=5, fillstyle="none", label=model)
    shown = [row for row in rows if row.model == regressor]
    if base := next((row.pearson for row in shown if row.stemmer == NO_STEMMER), None):
        axes.axvline(base, color="0.3", linestyle="--", linewidth=0.8, label=f"no stemming ({regressor})")
        bars = [
            (stemmers.index(row.stemmer), base + row.gain_low, base + row.gain_high)
            for row in shown
            if row.gain_low is not None and row.gain_high is not None
        ]
        if bars:
            axes.hlines(*zip(*bars, strict=True), color="0.75", zorder=0, label="95% interval of the paired gain")


def _gains(rows: list[Finding], out: Destination, regressor: str) -> None:
    stemmers = _distinct(rows, "stemmer")
    sets = list(dict.fromkeys((row.experiment, row.features) for row in rows))
    gains = np.full((len(sets), len(stemmers)), np.nan)
    with figure(out, max(3.5 + 0.65 * len(stemmers), 7.5), 2.2 + 0.3 * len(sets)) as drawn:
        # One wild gain must not wash out the other colours.
        axes, reach = drawn.subplots(), np.percentile([abs(row.gain or 0) for row in rows], 80) or 1
        for row in rows:
            y, x = sets.index((row.experiment, row.features)), stemmers.index(row.stemmer)
            gains[y, x] = row.gain
            mark = "*" if row.is_clear else ""
            axes.text(x, y, f"{row.gain:+.1f}{mark}", ha="center", va="center", fontsize=8)
        axes.imshow(gains.clip(-reach, reach), cmap="RdBu", vmin=-1.8 * reach, vmax=1.8 * reach, aspect="auto")
        axes.set_xticks(range(len(stemmers)), [name[:30] for name in stemmers], rotation=35, ha="right")
        axes.set_yticks(range(len(sets)), [f"{experiment}: {short_name(names)[:40]}" for experiment, names in sets])
        drawn.suptitle(
            f"Gain in Pearson's r × 100 over no stemming ({regressor})\n* the paired 95% interval excludes 0"
        )


def _distinct(rows: list[Finding], field: str) -> list[str]:
    return list(dict.fromkeys(getattr(row, field) for row in rows))

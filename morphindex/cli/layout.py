"""Tables that fit a width.

A table that is too wide gives way in steps, and stops at the first that is enough:

1. Titles are abbreviated, or broken over two lines.
2. A column with one value goes above the table, or above each run of rows with the same first cell.
3. Long text wraps within its column.
4. Long text, and then the last columns, go to indented lines under their row.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from morphindex.cli.wrapping import flowed, shares, width_of, words_of, wrapped

GAP = 2
_INDENT = 4
_PROSE = 18  # text is not wrapped to fewer cells than this
_RUN = 3  # the mean rows of a run that earns a heading of its own


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    cells: Sequence[str]
    flush_right: bool = False
    short_title: str | None = None
    rises: bool = False  # a wrapped cell ends on its row's line, as the text before a keyword does

    @property
    def label(self) -> str:
        return f"{self.title}: " if self.title else ""

    @cached_property
    def widths(self) -> list[int]:
        return list(map(len if all(map(str.isascii, self.cells)) else width_of, self.cells))

    @cached_property
    def widest(self) -> int:
        return max(self.widths, default=0)

    @cached_property
    def wide(self) -> int:
        """Its width under its whole title."""
        return max(self.widest, width_of(self.title))

    @cached_property
    def narrow_title(self) -> list[str]:
        title = self.short_title or self.title
        cuts = [[title[: at.start()], title[at.end() :]] for at in re.finditer(r"(?<=[^\W_])[_ ](?=[^\W_])", title)]
        return min([[title], *cuts], key=lambda lines: max(self.widest, *map(width_of, lines)))

    @cached_property
    def narrow(self) -> int:
        """Its width under its narrow title."""
        return max(self.widest, *map(width_of, self.narrow_title))

    @cached_property
    def least(self) -> int:
        """Its width when wrapped."""
        if self.narrow <= _PROSE:
            return self.narrow
        long = (cell for cell, width in zip(self.cells, self.widths, strict=True) if width > _PROSE)
        words = {word for cell in long for word in words_of(cell)}
        return max(_PROSE, *map(width_of, self.narrow_title), *map(width_of, words))


class Block(NamedTuple):
    """Rows, and the lines that head them."""

    head: list[str]
    body: list[str]


class _Plan(NamedTuple):
    bounds: list[int]  # of the runs of rows
    lifted: list[Column]
    kept: list[Column]


@dataclass(frozen=True)
class Screen:
    width: int
    guard: Callable[[str], str] | None = None  # marks a cell's text without adding to its width

    def table(self, columns: list[Column], pinned: int = 0) -> list[Block]:
        """The first `pinned` columns never go above the table, and are the last to go under their row."""
        if self._fits([column.narrow for column in columns]):
            return [self._block([], columns, pinned)]
        plans = list(_plans(columns, pinned))
        enough = chain(
            (plan for plan in plans if self._fits([column.narrow for column in plan.kept])),
            (plan for plan in plans if self._fits([column.least for column in plan.kept])),
        )
        bounds, lifted, kept = next(enough, plans[-1])
        blocks = []
        for start, stop in pairwise(bounds):
            values = [column.label + self._guarded(column.cells[start]) for column in lifted if column.cells[start]]
            run = kept if len(bounds) == 2 else [replace(column, cells=column.cells[start:stop]) for column in kept]
            blocks.append(self._block(flowed(values, self.width, gap=" " * (GAP + 1)), run, pinned))
        return blocks

    def _fits(self, widths: list[int], indent: int = 0) -> bool:
        return indent + sum(widths) + GAP * (len(widths) - 1) <= self.width

    def _guarded(self, text: str) -> str:
        return self.guard(text) if self.guard else text

    def _block(self, above: list[str], columns: list[Column], pinned: int) -> Block:
        kept = self._staying(columns, max(pinned, 1))
        moved, widths = [column for column in columns if column not in kept], self._widths(kept)
        sized = list(zip(kept, widths, strict=True))
        titles = [
            self._padded(c, width, [c.title] if width_of(c.title) <= width else c.narrow_title) for c, width in sized
        ]
        head = above + list(filter(None, _stacked(titles, [True] * len(kept))))
        if moved and not columns[0].cells:
            head += flowed([column.title for column in moved], self.width, gap=" " * GAP)
        if all(column.widest <= width for column, width in sized):
            body = _joined(*(self._padded(column, width, column.cells, column.widths) for column, width in sized))
            if not moved:
                return Block(head, body)
            rows = [[line] for line in body] if kept else [[""] * bool(at) for at in range(len(columns[0].cells))]
        else:
            cells = ([self._padded(c, width, wrapped(cell, width)) for cell in c.cells] for c, width in sized)
            rising = [column.rises for column in kept]
            rows = [_stacked(row, rising) for row in zip(*cells, strict=True)]
        under = self._labelled(moved, _INDENT if kept else 0)
        return Block(head, [line for row in zip(rows, *under, strict=True) for lines in row for line in lines])

    def _staying(self, columns: list[Column], pinned: int) -> list[Column]:
        """The columns that stay in the row."""
        if self._fits([column.narrow for column in columns]) or self._fits([column.least for column in columns]):
            return columns
        groups = [
            group
            for group in _siblings(columns)
            if group[0] in columns[:pinned] or all(column.least == column.narrow for column in group)
        ]
        while not self._fits([column.least for group in groups for column in group]):
            groups.pop()
        return [column for group in groups for column in group]

    def _widths(self, columns: list[Column]) -> list[int]:
        room = self.width - GAP * (len(columns) - 1)
        widths = [column.narrow for column in columns]
        if sum(widths) > room:
            return shares([column.least for column in columns], widths, room)
        wide = [column.wide for column in columns]
        return wide if sum(wide) <= room else widths

    def _padded(self, column: Column, width: int, texts: Sequence[str], sizes: list[int] | None = None) -> list[str]:
        sized = zip(map(self.guard, texts) if self.guard else texts, sizes or map(width_of, texts), strict=True)
        if column.flush_right:
            return [" " * (width - size) + text for text, size in sized]
        return [text + " " * (width - size) for text, size in sized]

    def _labelled(self, columns: list[Column], indent: int) -> list[list[list[str]]]:
        """Cells as `title: value`, at the same place in every row. For each such line, what each row has of it."""
        lines: list[list[Column]] = []
        for group in _siblings(columns):
            if lines and self._fit_labelled([*lines[-1], *group], indent):
                lines[-1] += group
            else:
                lines += [group] if self._fit_labelled(group, indent) else [[column] for column in group]
        return [self._labelled_line(line, indent) for line in lines]

    def _fit_labelled(self, columns: list[Column], indent: int) -> bool:
        return self._fits([width_of(column.label) + column.widest for column in columns], indent)

    def _labelled_line(self, columns: list[Column], indent: int) -> list[list[str]]:
        parts = []
        for column in columns:
            blank = " " * width_of(column.label)
            padded = self._padded(column, column.widest if len(columns) > 1 else 0, column.cells, column.widths)
            parts.append(
                [(column.label if cell else blank) + text for cell, text in zip(column.cells, padded, strict=True)]
            )
        margin, room = " " * indent, self.width - indent
        return [
            [margin + line] if 0 < width_of(line) <= room else flowed(words_of(line), self.width, margin, indent + GAP)
            for line in _joined(*parts)
        ]


def _siblings(columns: list[Column]) -> list[list[Column]]:
    """Columns such as `rule1` and `rule2` are read together."""
    return [list(run) for _, run in groupby(columns, lambda column: column.title.rstrip("12"))]


def _plans(columns: list[Column], pinned: int) -> Iterator[_Plan]:
    """Lift no column, or those with one value in all rows, or those with one in each run of the first column."""
    rows = len(columns[0].cells)
    yield _Plan([0, rows], [], columns)
    runs = [0, *(at for at, (a, b) in enumerate(pairwise(columns[0].cells), 1) if a != b), rows]
    for bounds in [[0, rows]] * (rows > 1) + [runs] * (not pinned and (len(runs) - 1) * _RUN <= rows):
        lifted = [c for c in columns[pinned:] if all(len(set(c.cells[a:b])) == 1 for a, b in pairwise(bounds))]
        if kept := [column for column in columns if column not in lifted]:
            yield _Plan(bounds, lifted, kept)


def _stacked(cells: Sequence[list[str]], rising: list[bool]) -> list[str]:
    """The lines of one row, from the padded lines of its cells."""
    if all(len(cell) == 1 for cell in cells):
        return _joined(*cells)
    ups = [len(cell) - 1 if rises else 0 for cell, rises in zip(cells, rising, strict=True)]
    above, below = max(ups), max(len(cell) - up for cell, up in zip(cells, ups, strict=True))
    filled = zip(cells, ups, ([" " * width_of(cell[0])] for cell in cells), strict=True)
    return _joined(*(blank * (above - up) + cell + blank * (below + up - len(cell)) for cell, up, blank in filled))


def _joined(*columns: list[str]) -> list[str]:
    return [line.rstrip(" ") for line in map((" " * GAP).join, zip(*columns, strict=True))]

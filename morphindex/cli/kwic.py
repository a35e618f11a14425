"""Concordance lines as columns: mirrored for right-to-left text, and cut to one line each."""

from bisect import bisect
from dataclasses import replace
from itertools import accumulate

from morphindex.cli.layout import GAP, Column
from morphindex.cli.wrapping import shares, shortened, width_of, words_of
from morphindex.text.languages import right_to_left

OWN_COLUMNS = 4  # snippet_id, left, word and right. The rest are metadata
_CONTEXT = 20  # the cells that each side keeps, before metadata gets more than its least
_LEAST = 5


def arranged(columns: list[Column], width: int | None) -> list[Column]:
    """With a `width`, drop the outer words and shorten the metadata until the columns fit it."""
    number, before, word, after, *fields = columns
    if width is not None and sum(column.wide + GAP for column in columns) - GAP > width:
        room = width - GAP * (len(columns) - 1) - number.narrow - word.wide
        fields = _shorter(fields, room - min(before.wide + after.wide, max(2 * _CONTEXT, room * 2 // 3)))
        room -= sum(field.wide for field in fields)
        left, right = shares([_LEAST, _LEAST], [before.wide, after.wide], room)
        before = replace(before, cells=[_nearest(cell, left, -1) for cell in before.cells])
        after = replace(after, cells=[_nearest(cell, right, 1) for cell in after.cells])
    if word.cells and all(map(right_to_left, word.cells)):
        # What comes before the keyword is read first, so it goes to its right.
        sides = Column(before.title, after.cells, flush_right=True), Column(after.title, before.cells, rises=True)
    else:
        sides = Column(before.title, before.cells, flush_right=True, rises=True), Column(after.title, after.cells)
    return [number, sides[0], word, sides[1], *fields]


def _shorter(fields: list[Column], room: int) -> list[Column]:
    least = [max(min(field.wide, _LEAST), *map(len, filter(_is_number, field.cells)), 0) for field in fields]
    widths = shares(least, [field.wide for field in fields], room)
    return [
        replace(field, title=shortened(field.title, width), cells=[shortened(cell, width) for cell in field.cells])
        for field, width in zip(fields, widths, strict=True)
    ]


def _is_number(cell: str) -> bool:
    """Or a date. Metadata from a CSV file is all text."""
    return not cell.strip("0123456789.,+-e:/")


def _nearest(text: str, width: int, direction: int) -> str:
    """The words that fit, from the start of the text, or with a `direction` of -1 from its end."""
    if width_of(text) <= width:
        return text
    words = words_of(text)[::direction]
    count = bisect(list(accumulate(width_of(word) + 1 for word in words)), width + 1)
    return " ".join(words[:count][::direction])

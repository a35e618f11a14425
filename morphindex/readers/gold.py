"""Word pairs with human ratings, as their authors published them."""

from typing import NamedTuple

from morphindex.readers.cells import as_number
from morphindex.readers.columns import Shape
from morphindex.readers.files import FilePath
from morphindex.readers.tables import read_table
from morphindex.readers.words import PAIR_NAMES

_RATINGS = Shape("two words and a score", "ratings", PAIR_NAMES, rated=True)


class Rating(NamedTuple):
    word1: str  # as written
    word2: str
    score: float


def read_gold(
    path: FilePath, columns: str | None = None, encoding: str | None = None, notes: list[str] | None = None
) -> list[Rating]:
    """Every row. `columns` names those of the two words and the score. `notes` is told how the file was read."""
    sheet = read_table(path, _RATINGS, columns, encoding)
    if (at := sheet.score_column()) is None:
        raise sheet.error(f"expected {_RATINGS.expected}, but no column holds scores.")
    ratings = []
    for (number, cells), words in zip(sheet.rows, sheet.cells(), strict=True):
        if (score := as_number(cells[at])) is None:
            raise sheet.error(f"expected {_RATINGS.expected}, but {cells[at][:40]!r} is no number.", number)
        ratings.append(Rating(words[0], words[1], score))
    if notes is not None:
        notes += sheet.notes
    return ratings

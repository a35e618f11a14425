"""A user's own decisions about words, which the repaired stemmer obeys.

together  ran run        # one stem, whatever the corpus says
apart     animal anime   # never one stem
"""

import re
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from morphindex.errors import InputError, explaining_paths
from morphindex.readers.files import read_lines
from morphindex.text.normalisation import normalise

MAX_WORDS = 100
OVERRIDES_ENDING = ".overrides.txt"
_CELL = re.compile(r'[^\s,;|"]+')


class Overrides(NamedTuple):
    """In one order, so that files with the same decisions give equal values."""

    together: tuple[tuple[str, ...], ...] = ()  # no word is in two of these sets
    apart: tuple[tuple[str, str], ...] = ()

    @property
    def words(self) -> list[str]:
        return sorted({word for words in (*self.together, *self.apart) for word in words})


def overrides_path(index: Path) -> Path:
    """`news.overrides.txt` belongs to `news.duckdb`."""
    return index.with_name(index.name.removesuffix(".duckdb") + OVERRIDES_ENDING)


def read_overrides(path: Path, lang: str) -> Overrides:
    """No file means no overrides."""
    sets: dict[str, frozenset[str]] = {}
    apart: dict[tuple[str, str], int] = {}
    with explaining_paths():
        exists = path.exists()
    for number, line in read_lines(path) if exists else ():
        cells = _CELL.findall(line.partition("#")[0])
        if not cells or line.lower().startswith("sep="):
            continue
        verb, words = cells[0].lower().rstrip(":"), sorted({normalise(cell, lang) for cell in cells[1:]})
        if verb not in ("together", "apart") or len(words) < 2:
            problem = f"expected `together` or `apart` and two or more words, but found {line.strip()[:60]!r}."
            raise InputError(path, f"{problem} Start a comment with #.", number)
        if len(words) > MAX_WORDS:
            raise InputError(path, f"more than {MAX_WORDS} words. Use several lines.", number)
        if verb == "apart":
            apart.update(dict.fromkeys(combinations(words, 2), number))
        else:
            united = frozenset(words).union(*(sets.get(word, ()) for word in words))
            sets.update(dict.fromkeys(united, united))
    for (first, second), number in apart.items():
        if second in sets.get(first, ()):
            problem = f"'{first}' and '{second}' are apart here, but `together` lines unite them. Keep one decision."
            raise InputError(path, problem, number)
    return Overrides(tuple(sorted(tuple(sorted(words)) for words in set(sets.values()))), tuple(sorted(apart)))

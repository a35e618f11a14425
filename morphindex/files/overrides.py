"""The file of a user's own decisions on lemmas and compounds, which lies beside the index."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from morphindex.errors import InputError, explaining_paths, mode_of
from morphindex.files.reading import read_lines
from morphindex.results import Decision
from morphindex.text.normalisation import normalise

OVERRIDES_ENDING = ".overrides.txt"
# The comment that marks a line as one that morphindex wrote, and so may take out again.
REVIEWED = "from the review"
MAX_WORDS = 100

_FEWEST_WORDS = {"together": 2, "apart": 2, "split": 3, "whole": 1}
_CELL = re.compile(r'[^\s,;|"]+')


class Overrides(NamedTuple):
    """A user's `together ran run` and `apart animal anime`, in one order, so that like files give equal values."""

    together: tuple[tuple[str, ...], ...] = ()  # no word is in two of these sets
    apart: tuple[tuple[str, str], ...] = ()
    parts: tuple[tuple[str, tuple[str, ...]], ...] = ()  # from `split` lines, and with none from `whole` lines

    @property
    def words(self) -> list[str]:
        return sorted({word for words in (*self.together, *self.apart, dict(self.parts)) for word in words})

    @property
    def whole(self) -> set[str]:
        return {word for word, parts in self.parts if not parts}


def overrides_path(index: Path) -> Path:
    """`news.overrides.txt` belongs to `news.duckdb`."""
    return index.with_name(index.name.removesuffix(".duckdb") + OVERRIDES_ENDING)


def read_overrides(path: Path, lang: str) -> Overrides:
    return overrides_from(read_decisions(path, lang), path)


def read_decisions(path: Path, lang: str) -> Iterator[Decision]:
    """No file means none."""
    with explaining_paths():
        exists = mode_of(path)
    return (
        filter(None, (decision_in(line, number, path, lang) for number, line in read_lines(path)))
        if exists
        else iter(())
    )


def decision_in(line: str, number: int, path: Path, lang: str) -> Decision | None:
    text, _, comment = line.partition("#")
    if not (cells := _CELL.findall(text)) or line.lower().startswith("sep="):
        return None
    verb, listed = cells[0].lower().rstrip(":"), [normalise(cell, lang) for cell in cells[1:]]
    words = tuple(listed if verb == "split" else dict.fromkeys(listed))
    if len(words) < _FEWEST_WORDS.get(verb, len(words) + 1):
        expected = "`together` or `apart` and two or more words, `split` and a word and its parts, or `whole` and words"
        problem = f"expected {expected}, but found {line.strip()[:60]!r}."
        raise InputError(path, f"{problem} Start a comment with #.", number)
    if len(words) > MAX_WORDS:
        raise InputError(path, f"more than {MAX_WORDS} words. Use several lines.", number)
    return Decision(number, verb, words, comment.strip() == REVIEWED)


def overrides_from(decisions: Iterable[Decision], path: Path) -> Overrides:
    """Decisions that contradict each other are refused."""
    sets: dict[str, frozenset[str]] = {}
    apart: dict[tuple[str, str], int] = {}
    parts: dict[str, tuple[str, ...]] = {}
    for number, verb, words, _ in decisions:
        if verb == "apart":
            apart.update(dict.fromkeys(combinations(sorted(words), 2), number))
        elif verb != "together":
            for word, own in [(words[0], words[1:])] if verb == "split" else [(word, ()) for word in words]:
                if parts.setdefault(word, own) != own:
                    raise InputError(path, f"an earlier line gives '{word}' other parts. Keep one decision.", number)
        else:
            united = frozenset(words).union(*(sets.get(word, ()) for word in words))
            sets.update(dict.fromkeys(united, united))
    for (first, second), number in apart.items():
        if second in sets.get(first, ()):
            problem = f"'{first}' and '{second}' are apart here, but `together` lines unite them. Keep one decision."
            raise InputError(path, problem, number)
    together = (tuple(sorted(words)) for words in set(sets.values()))
    return Overrides(tuple(sorted(together)), tuple(sorted(apart)), tuple(sorted(parts.items())))

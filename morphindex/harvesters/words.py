"""The words of a word list or of a gold file."""

import os
from collections.abc import Iterable
from contextlib import suppress

from morphindex.errors import InputError
from morphindex.readers.files import FilePath
from morphindex.readers.gold import Rating, read_gold
from morphindex.readers.words import read_words


def words_to_ask(
    words: FilePath | Iterable[str], lang: str, columns: str | None, encoding: str | None
) -> tuple[list[str], list[str]]:
    """The distinct normalised words, and notes on how they were read."""
    if not isinstance(words, str | os.PathLike):
        return read_words(words, lang), []
    ratings = read_gold(words, columns, encoding) if columns else _ratings(words, encoding)
    if not ratings:
        return read_words(words, lang, encoding), []
    both = (word for rating in ratings for word in (rating.word1, rating.word2))
    return read_words(both, lang), [f"Read {words} as a gold file, and took both words of its {len(ratings):,} pairs."]


def _ratings(path: FilePath, encoding: str | None) -> list[Rating]:
    """None unless the rows are rated pairs. A pipe cannot be read twice, so it is taken for a list."""
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in a folder that cannot be entered
        return []
    try:
        ratings = read_gold(path, None, encoding)
    except InputError as error:
        if "--columns" in str(error):  # rated pairs, but unclear ones
            raise
        return []
    with suppress(InputError):
        # One odd line at the end of a list also reads as a rated pair, below a very long title.
        if len(read_words(path, "en", encoding)) > 2 * len(ratings) + 1:
            return []
    return ratings

"""Wildcards and regular expressions. DuckDB matches them, in a time that is linear in the text."""

import re
from collections.abc import Callable

import duckdb

from morphindex.errors import OptionError
from morphindex.runtime.arrays import Array, Texts
from morphindex.store.connection import first_line
from morphindex.store.corpus import Corpus
from morphindex.store.database import numbers_from

MAX_PATTERN = 1000
# DuckDB takes these classes for ASCII alone.
_CLASSES = {r"\w": r"\pL\pM\pN_", r"\d": r"\p{Nd}"}
# A class in brackets, an escape, or letters that lower-casing alone may not spell as the index does.
_PIECE = re.compile(r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]|\\[pP]\{\w+\}|\\.|[A-Za-z]?[^\0-\x7f]+|I", re.DOTALL)
# Before a wildcard, a Greek sigma may be the word's last letter or not.
_WILDCARDS = {"*": "[^ ]*", "?": "[^ ]", " ": " ", "σ": "[σς]", "ς": "[σς]"}


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text


def from_wildcards(text: str) -> str:
    """`*` is any run of letters, and `?` one. Neither takes in a space."""
    return "".join(_WILDCARDS.get(sign) or re.escape(sign) for sign in text)


def from_regex(text: str, spelling: Callable[[str], str]) -> str:
    """For any letter case and script. `spelling` gives letters as the index has them."""

    def rewritten(piece: re.Match[str]) -> str:
        if (found := piece[0]).startswith("["):
            return re.sub(r"\\.", lambda escape: _CLASSES.get(escape[0], escape[0]), found)
        if not found.startswith("\\"):
            return spelling(found)
        return f"[{'^' * found[1].isupper()}{own}]" if (own := _CLASSES.get(found.lower())) else found

    return "(?i)" + _PIECE.sub(rewritten, checked_pattern(text))


def checked_pattern(text: str) -> str:
    if not text.strip() or len(text) > MAX_PATTERN:
        raise OptionError(f"Give a word or a pattern of 1 to {MAX_PATTERN:,} characters.")
    return text.encode(errors="replace").decode().replace("\0", " ")


def matching_classes(corpus: Corpus, pattern: str) -> Array:
    """The words that it matches whole or, under a stemmer, the classes with such a stem."""
    stemmer = corpus.targets and corpus.targets.stemmer
    return _matching(corpus, "stems.matching" if stemmer else "words.matching", pattern, id=stemmer)


def matching_texts(corpus: Corpus, pattern: str, texts: Texts, places: Array) -> Array:
    """The places of those that it matches whole."""
    return _matching(corpus, "words.matching_batch", pattern, batch={"id": places, "word": texts})


def _matching(corpus: Corpus, statement: str, pattern: str, **values: object) -> Array:
    try:
        return numbers_from(corpus.store.arrow(statement, pattern=pattern, **values)["id"])
    except duckdb.InvalidInputException as error:
        problem = first_line(error).removeprefix("Invalid Input Error: ").replace("(?i)", "")[:200]
        raise OptionError(f"The pattern is no regular expression in RE2's syntax: {problem}") from error

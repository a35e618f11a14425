"""Errors that a user can mend. Each message says what is wrong and what to do."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

# As a path, a URL loses its second slash.
_CREDENTIALS = re.compile(r"(?<=://)\S*@|(?<=:/)[^\s/]+:\S*@")


class MorphindexError(Exception):
    """The base of every error that morphindex raises on purpose."""

    def __init__(self, *parts: object) -> None:
        super().__init__(
            *(without_credentials(str(part)) if isinstance(part, str | PathLike) else part for part in parts)
        )


class InputError(MorphindexError):
    """A file that cannot be read as it stands."""

    def __init__(self, source: object, problem: str, line: int | None = None) -> None:
        super().__init__(source, problem, line)

    def __str__(self) -> str:
        source, problem, line = self.args
        return f"{source}: {problem}" if line is None else f"{source}, line {line}: {problem}"


class OptionError(MorphindexError):
    """An option that is out of range, or contradicts another."""


class UnknownWordError(MorphindexError):
    """A word that the corpus lacks."""


class StoreError(MorphindexError):
    """An index that cannot be opened or written."""


class IndexInUseError(StoreError):
    """Another process holds the index."""


class StemmerError(MorphindexError):
    """A stemmer that is unknown, or that failed."""


class ServiceError(MorphindexError):
    """A server that cannot be reached, or that refused a request."""


class MissingExtraError(MorphindexError):
    """An optional package that is not installed."""


def without_credentials(text: str) -> str:
    """A message may repeat what was typed, and a URL there may hold a password."""
    return _CREDENTIALS.sub("***@", text)


@contextmanager
def explaining_paths() -> Iterator[None]:
    """Turn the system's refusal of a path, such as one in a folder that cannot be entered, into an InputError."""
    try:
        yield
    except OSError as error:
        raise InputError(error.filename or "A path", f"{error.strerror}. Check the path.") from error

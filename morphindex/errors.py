"""Errors that a user can mend. Each message says what is wrong and what to do."""

import errno
import importlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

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


def mode_of(path: str | PathLike[str]) -> int:
    """A path's `st_mode`, or 0 if nothing is there. `Path.exists` and its like take what is out of reach for absent."""
    try:
        return Path(path).stat().st_mode
    except ValueError:  # no name holds a null character
        return 0
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            return 0
        raise


def require(module: str, extra: str) -> Any:
    """Import `module`, or name the extra that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs the '{extra}' extra ({error}). In the morphindex folder, run: pip install '.[{extra}]'"
        ) from error


def first_few(texts: Sequence[str], most: int) -> str:
    """For a message: the start of a list."""
    return ", ".join(texts[:most]) + ", …" * (len(texts) > most)


def some(words: Sequence[str]) -> str:
    """A count, with the first few."""
    return f"{len(words):,} ({first_few([word[:30] for word in words[:4]], 3)})"

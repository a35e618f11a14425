"""Files and stdin as numbered lines of text."""

import codecs
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib import import_module
from itertools import chain, repeat
from operator import add
from pathlib import Path
from typing import IO, Any

from morphindex.errors import InputError, OptionError
from morphindex.settings import FilePath

Lines = Iterator[tuple[int, str]]
Runs = Iterator[tuple[int, list[str]]]

STDIN = "-"
MAX_RECORD_CHARACTERS = 16_000_000
TOO_LONG = f"a record is longer than {MAX_RECORD_CHARACTERS:,} characters. Split it into smaller ones."
_PIECE_BYTES = 1 << 16
_ZSTD = "compression.zstd"
_COMPRESSIONS = {".gz": "gzip", ".zst": _ZSTD, ".zstd": _ZSTD, ".bz2": "bz2", ".xz": "lzma"}
_MENDING = "Save it as UTF-8, or name its encoding with --encoding, such as utf-16 or cp1252."


def name_of(path: FilePath) -> str:
    """A path as messages show it."""
    return "stdin" if path == STDIN else os.fspath(path)


def suffix_of(path: FilePath) -> str:
    """The ending that tells a file's format, in lower case and under any compression."""
    # Path takes several times as long, which a folder of many small files feels.
    stem, suffix = os.path.splitext(os.fspath(path).lower())  # noqa: PTH122
    return (suffix_of(stem) if suffix in _COMPRESSIONS else suffix).rstrip(".")


def compression_of(path: FilePath) -> Any:
    """The module that reads and writes a file with this ending, if it is compressed."""
    module = _COMPRESSIONS.get(Path(path).suffix.lower())
    return module and import_module(module)


def decompressed(raw: IO[bytes], path: FilePath) -> IO[bytes]:
    """An open file's content, by the ending of its name."""
    module = compression_of(path)
    if module and module.__name__ == _ZSTD:  # large public dumps are written with --long=31
        return module.open(raw, options={module.DecompressionParameter.window_log_max: 31})
    return module.open(raw) if module else raw


def read_errors() -> tuple[type[Exception], ...]:
    """What reading a broken file raises."""
    return OSError, EOFError, zlib.error, lzma.LZMAError, getattr(sys.modules.get(_ZSTD), "ZstdError", OSError)


@contextmanager
def reading(name: str, *others: type[Exception]) -> Iterator[None]:
    """Explain a file that breaks off. `others` are what a library raises for one."""
    try:
        yield
    except (*read_errors(), *others) as error:
        raise InputError(name, f"cannot be read to its end ({error}). Fetch or compress the file again.") from error


def open_bytes(path: FilePath) -> AbstractContextManager[IO[bytes]]:
    """Open a file, or stdin for `-`."""
    try:
        return nullcontext(sys.stdin.buffer) if path == STDIN else Path(path).open("rb")
    except OSError as error:
        raise InputError(name_of(path), f"{error.strerror}. Check the path.") from error


def read_lines(path: FilePath, encoding: str | None = None) -> Lines:
    """Each line with its number. A line ends in a newline, whichever line ends the file has."""
    with open_bytes(path) as raw, reading(name_of(path)):
        yield from decode_lines(decompressed(raw, path), name_of(path), encoding)


def decode_lines(raw: IO[bytes], name: str, encoding: str | None = None) -> Lines:
    """As `read_lines`, on open bytes."""
    runs = decode_runs(raw, name, encoding)
    return chain.from_iterable(enumerate(map(add, lines, repeat("\n"), strict=False), first) for first, lines in runs)


def decode_runs(raw: IO[bytes], name: str, encoding: str | None) -> Runs:
    """Runs of lines without their newlines, each with the number of its first line."""
    held: list[str] = []  # the start of a line
    size = 0
    for number, piece in decode_pieces(raw, name, encoding):
        *lines, rest = piece.split("\n")
        if size + len(lines[0] if lines else rest) > MAX_RECORD_CHARACTERS:
            raise InputError(name, TOO_LONG, number)
        if lines:
            lines[0], held, size = "".join([*held, lines[0]]), [], 0
            yield number, lines
        held.append(rest)
        size += len(rest)
    if size:
        yield number + len(lines), ["".join(held)]


def decode_pieces(raw: IO[bytes], name: str, encoding: str | None) -> Lines:
    """The text in pieces that may end anywhere, each with the number of the line in which it starts.

    A fault is raised only after all the text before it.
    """
    decoder, newlines = decoder_of(encoding), io.IncrementalNewlineDecoder(None, translate=True)
    number, last, block = 1, "\n", b"."
    while block:
        block = raw.read(_PIECE_BYTES)
        text, valid = _decoded(decoder, block)
        piece, nul, _ = newlines.decode(text, final=not (block and valid)).partition("\0")
        if "\ufeff" in piece:  # files that were joined with `cat` have a byte-order mark at each seam
            piece = (last + piece).replace("\n\ufeff", "\n")[1:]
        if piece:
            yield number, piece
            number, last = number + piece.count("\n"), piece[-1]
        if nul:
            raise InputError(name, f"a NUL byte, so this is not UTF-8 text. {_MENDING}", number)
        if not valid:
            raise InputError(name, f"invalid {encoding or 'UTF-8'} bytes. {_MENDING}", number)


def _decoded(decoder: codecs.IncrementalDecoder, block: bytes) -> tuple[str, bool]:
    """A block's text up to its first invalid byte, and whether it has none. An empty block is the last."""
    state = decoder.getstate()
    try:
        return decoder.decode(block, final=not block), True
    except UnicodeDecodeError as error:
        decoder.setstate(state)
        with suppress(UnicodeError):
            return decoder.decode(block[: error.start - len(error.object)]), False
    except UnicodeError:
        pass
    return "", False


def decoder_of(encoding: str | None, errors: str = "strict") -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding := encoding or "utf-8")  # which refuses a codec that is not for text
        return codecs.getincrementaldecoder(encoding)(errors)
    except (LookupError, ValueError) as error:
        raise OptionError(f"Unknown encoding '{encoding}'. Try utf-8, utf-16 or cp1252.") from error

"""Files and stdin as numbered lines of text."""

import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from morphindex.errors import InputError, OptionError

FilePath = str | os.PathLike[str]

STDIN = "-"
MAX_RECORD_CHARACTERS = 16_000_000
TOO_LONG = f"a record is longer than {MAX_RECORD_CHARACTERS:,} characters. Split it into smaller ones."
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_COMPRESSIONS = {".gz": "gzip", ".zst": _ZSTD, ".zstd": _ZSTD, ".bz2": "bz2"}
_BLOCK_BYTES = 1 << 18


def name_of(path: FilePath) -> str:
    """A path as messages show it."""
    return "stdin" if path == STDIN else os.fspath(path)


def suffix_of(path: FilePath) -> str:
    """The ending that tells a file's format, in lower case and under any compression."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in _COMPRESSIONS else name.suffix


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


def read_errors(path: FilePath) -> tuple[type[Exception], ...]:
    """What reading a broken file raises."""
    return OSError, EOFError, zlib.error, getattr(compression_of(path), "ZstdError", OSError)


def open_bytes(path: FilePath) -> AbstractContextManager[IO[bytes]]:
    """Open a file, or stdin for `-`."""
    try:
        return nullcontext(sys.stdin.buffer) if path == STDIN else Path(path).open("rb")
    except OSError as error:
        raise InputError(name_of(path), f"{error.strerror}. Check the path.") from error


def read_lines(path: FilePath, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Each line with its number. A line ends in a newline, whichever line ends the file has."""
    with open_bytes(path) as raw:
        yield from decode_lines(raw, path, encoding)


def decode_lines(raw: IO[bytes], path: FilePath, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """As `read_lines`, on a file that is already open."""
    number, name = 0, name_of(path)
    remedy = "Save it as UTF-8, or name its encoding with --encoding, such as utf-16 or cp1252."
    try:
        with _as_text(raw, path, encoding) as text:
            while line := text.readline(MAX_RECORD_CHARACTERS + 2):
                number += 1
                if len(line) > MAX_RECORD_CHARACTERS + 1:
                    raise InputError(name, TOO_LONG, number)
                if "\0" in line:
                    raise InputError(name, f"a NUL byte, so this is not UTF-8 text. {remedy}", number)
                # Files that were joined with `cat` have a byte-order mark at each seam.
                yield number, line.removeprefix("\ufeff")
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += len((error.object[: error.start] + b".").splitlines()) - 1
        raise InputError(name, f"invalid {encoding or 'UTF-8'} bytes. {remedy}", number + 1) from error
    except read_errors(path) as error:
        problem = f"cannot be read to its end ({error}). Fetch or compress the file again."
        raise InputError(name, problem, number + 1) from error


class _Blocks(io.BufferedReader):
    """A text wrapper asks for 8 KB at a time, and a system call for each would starve other threads of the GIL."""

    def read1(self, size: int = -1) -> bytes:
        self.peek(0)  # refills an empty buffer, which `read1` alone would bypass
        return super().read1(size)


@contextmanager
def _as_text(raw: IO[bytes], path: FilePath, encoding: str | None) -> Iterator[IO[str]]:
    blocks = _Blocks(decompressed(raw, path), _BLOCK_BYTES)  # type: ignore[arg-type]
    try:
        try:
            text = io.TextIOWrapper(blocks, encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise OptionError(f"Unknown encoding '{encoding}'. Try utf-8, utf-16 or cp1252.") from error
        yield text
    finally:
        if not blocks.closed:
            blocks.detach()  # stdin is not ours to close

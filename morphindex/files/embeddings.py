"""Word vectors in the files of word2vec, GloVe and fastText. Only the rows of the words asked for are kept."""

import mmap
import re
import struct
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np

from morphindex.errors import InputError
from morphindex.files.reading import (
    compression_of,
    decompressed,
    name_of,
    open_bytes,
    read_errors,
    read_lines,
    suffix_of,
)
from morphindex.files.writing import Destination
from morphindex.runtime.arrays import Array
from morphindex.settings import FilePath
from morphindex.text.normalisation import normalise

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_HEADER = re.compile(r"(\d+)\s+(\d+)\s*")
_MAX_DIMENSIONS = 10_000


class WordVectors(NamedTuple):
    rows: Array  # one for each word that was asked for; zeros where there is none
    source: str  # tells one set of vectors from another


def read_vectors(path: FilePath, words: list[str], lang: str) -> WordVectors:
    """A `.bin` file is fastText's model or word2vec's binary; any other is text.

    Where several spellings normalise to one word, the first counts: these files list the most frequent first.
    """
    errors: tuple[type[Exception], ...] = (ValueError, struct.error, *read_errors())
    try:
        if suffix_of(path) != ".bin":
            return _gather(_text_entries(path), words, lang)
        with open_bytes(path) as raw:
            if compression_of(path):
                return _gather(_binary_entries(decompressed(raw, path)), words, lang)
            is_fasttext = raw.read(4) == _FASTTEXT_MAGIC
            raw.seek(0)
            return _fasttext(raw, words, lang) if is_fasttext else _gather(_binary_entries(raw), words, lang)
    except errors as error:
        problem = f"cannot be read as word vectors ({str(error)[:100]}). Give a whole word2vec or fastText file."
        raise InputError(name_of(path), problem) from error


def write_vectors(out: Destination, words: Sequence[str], vectors: Array) -> bool:
    """In word2vec's format: binary if the name ends in .bin, else text. Returns whether it is binary."""
    binary = suffix_of(out.path) == ".bin"
    line = " ".join(["%.7g"] * vectors.shape[1]).encode()
    with out.open() as file:
        file.write(b"%d %d\n" % vectors.shape)
        for word, vector in zip(words, vectors.astype("<f4", copy=False), strict=True):
            file.write(b"%s %s\n" % (word.encode(), vector.tobytes() if binary else line % tuple(vector.tolist())))
    return binary


def _gather(entries: Iterator[tuple[str, str | bytes]], words: list[str], lang: str) -> WordVectors:
    wanted = {word: at for at, word in enumerate(words)}
    rows, count = np.empty((0, 0), np.float32), 0
    for word, values in entries:
        if not count:
            rows = np.zeros((len(words), len(_parsed(values))), np.float32)
        count += 1
        if (at := wanted.pop(normalise(word, lang), None)) is not None:
            vector = _parsed(values)
            if len(vector) != rows.shape[1] or not np.isfinite(vector).all():
                raise ValueError(f"'{word}' lacks {rows.shape[1]} finite numbers")
            rows[at] = vector
    if not rows.shape[1]:
        raise ValueError("it holds none")
    return WordVectors(rows, _described(count, rows.shape[1]))


def _described(words: int, dimensions: int) -> str:
    return f"{words:,} words in {dimensions} dimensions"


def _parsed(values: str | bytes) -> Array:
    return np.frombuffer(values, "<f4") if isinstance(values, bytes) else np.array(values.split(), np.float32)


def _text_entries(path: FilePath) -> Iterator[tuple[str, str]]:
    promised, count = None, 0
    for number, line in read_lines(path):
        if number == 1 and (header := _HEADER.fullmatch(line)):
            promised = int(header[1])
        elif not line.isspace():
            count += 1
            word, _, values = line.replace("\t", " ").partition(" ")
            yield word, values
    if promised not in (None, count):
        raise ValueError(f"its first line promises {promised:,} words, and it has {count:,}")


def _binary_entries(raw: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    first = raw.readline(100)
    header = _HEADER.fullmatch(first.decode("latin-1"))
    if not header or int(header[2]) > _MAX_DIMENSIONS:
        raise ValueError("a fastText model must be decompressed" if first[:4] == _FASTTEXT_MAGIC else "no header")
    size, buffer, at = 4 * int(header[2]), b"", 0
    for _ in range(int(header[1])):
        while (space := buffer.find(b" ", at)) < 0 or space + size >= len(buffer):
            if not (more := raw.read(1 << 22)):
                raise EOFError("it ends early")
            buffer, at = buffer[at:] + more, 0
        yield buffer[at:space].lstrip(b"\n").decode(errors="replace"), buffer[space + 1 : space + 1 + size]
        at = space + 1 + size


def _fasttext(raw: IO[bytes], words: list[str], lang: str) -> WordVectors:
    """A word's vector is the mean of its own row and those of its character n-grams, so any word has one."""
    data = mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ)
    buckets, shortest, longest = struct.unpack_from("<3i", data, 40)
    entries, count, _, _, pruned = struct.unpack_from("<3i2q", data, 64)
    at, known, wanted = 92, {}, set(words)
    for row in range(entries):
        if (end := data.find(b"\0", at)) < 0:
            raise EOFError("it ends early")
        spelling, at = data[at:end].decode(errors="replace"), end + 10
        if row < count and (word := normalise(spelling, lang)) in wanted and word not in known:
            known[word] = spelling, [row]
    quantised, height, width = struct.unpack_from("<?2q", data, at)
    if quantised or pruned >= 0 or height < count + buckets:
        raise ValueError("a quantised model is not supported")
    matrix = np.frombuffer(data, "<f4", height * width, at + 17).reshape(height, width)
    rows = np.zeros((len(words), width), np.float32)
    for place, word in enumerate(words):
        spelling, own = known.get(word, (word, []))
        marked, sizes = f"<{spelling}>", range(shortest, min(longest, len(spelling) + 2) + 1) if buckets else ()
        grams = [marked[start : start + size] for size in sizes for start in range(len(marked) - size + 1)]
        if parts := own + [count + _hash(gram) % buckets for gram in grams if gram not in "<>"]:
            rows[place] = matrix[parts].mean(axis=0)
    return WordVectors(rows, _described(count, width))


def _hash(gram: str) -> int:
    """FNV-1a over signed bytes, as fastText has it."""
    value = 2166136261
    for byte in gram.encode():
        value = (value ^ (byte | 0xFFFFFF00 if byte > 127 else byte)) * 16777619 & 0xFFFFFFFF
    return value

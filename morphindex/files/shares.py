"""Input files as tokenised batches, which the workers of a cluster read for themselves where they can."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice, repeat
from pathlib import Path

import numpy as np

from morphindex.errors import MorphindexError
from morphindex.files.batches import Batch, batches_of
from morphindex.files.inputs import InputFiles
from morphindex.files.reading import compression_of
from morphindex.runtime.arrays import blocks, bounds_of
from morphindex.runtime.budget import Budget
from morphindex.runtime.workers import Workers
from morphindex.text.tokeniser import Tokenised, tokenise

# About how many times a compressed file's size its text has.
_EXPANSION = 4

_Stamps = dict[Path, tuple[int, int]]
_Read = tuple[InputFiles, list[tuple[Batch, Tokenised]]]


def shared_batches(inputs: InputFiles, cluster: Workers, budget: Budget, lang: str) -> Iterator[Batch]:
    """In the order of the files. What a worker cannot read is read here, and sent to be tokenised."""
    held = deque[Batch]()
    for batch in _batches(inputs, cluster, budget, lang):
        held.append(batch)
        while held and (len(held) > cluster.count or not (first := held[0].tokenised) or first.done()):
            yield held.popleft()
    while held:
        yield held.popleft()


def _batches(inputs: InputFiles, cluster: Workers, budget: Budget, lang: str) -> Iterator[Batch]:
    names, most = list(inputs.files), budget.largest_batch
    weights = np.array([_weight(inputs.regular[name]) if name in inputs.regular else most for name in names])
    size = min(budget.batch_bytes, most // 3, max(weights.sum() // (2 * cluster.count), 1))
    shares = [(names[own], weights[own].sum() < most) for own in blocks(weights, size)]
    calls = ((inputs.share(own), _stamps(inputs, own) if fits else None, most, lang) for own, fits in shares)
    for (own, _), found in zip(shares, cluster.map(_read, calls), strict=True):
        if found:
            inputs.absorb(found[0])
            for batch, tokenised in found[1]:
                batch.tokenised, batch.full = Future(), True
                batch.tokenised.set_result(tokenised)
                yield batch
            continue
        for batch in batches_of(
            inputs.read(own), repeat(min(budget.batch_bytes, 3 * most // cluster.count)), log=inputs.log
        ):
            batch.tokenised, batch.full = (
                cluster.submit(_tokenised, bytes(batch.text), batch.sizes, lang),
                True,
            )
            yield batch


def _weight(file: Path) -> int:
    return file.stat().st_size * (_EXPANSION if compression_of(file) else 1)


def _stamps(inputs: InputFiles, names: list[str]) -> _Stamps:
    return {(file := inputs.regular[name].absolute()): _stamp(file) for name in names}


def _stamp(file: Path) -> tuple[int, int]:
    return (state := file.stat()).st_size, state.st_mtime_ns


def _read(share: InputFiles, stamps: _Stamps | None, most: int, lang: str) -> _Read | None:
    """None if this worker sees other files, or if they have a fault or hold more than one batch."""
    with suppress(OSError, MorphindexError):
        if stamps and all(_stamp(file) == stamp for file, stamp in stamps.items()):
            found = list(islice(batches_of(share, repeat(most), log=share.log), 1))
            if not any(batch.full for batch in found):
                return share, [(batch, _tokenised(batch.text, batch.sizes, lang)) for batch in found]
    return None


def _tokenised(text: bytes | bytearray, sizes: list[int], lang: str) -> Tokenised:
    return tokenise(np.frombuffer(text, np.uint8), bounds_of(sizes), lang)

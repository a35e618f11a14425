"""A local collection, read once. The text of the sample waits in a temporary file, not in memory."""

import json
import tempfile
from collections.abc import Callable, Iterator
from itertools import repeat
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from morphindex.errors import InputError
from morphindex.files.batches import Batch, batches_of
from morphindex.files.inputs import InputFiles
from morphindex.harvest.harvester import Answers, Estimate, Harvester, Page, Query, keys_of, page_keys
from morphindex.runtime.arrays import Array, blocks, bounds_of, distinct, marks, owners_of, ranges
from morphindex.runtime.workers import start_workers
from morphindex.text.markup import without_markup
from morphindex.text.normalisation import normalise_all
from morphindex.text.packed import PackedWords
from morphindex.text.scanner import Scan, scan
from morphindex.text.tokeniser import MAX_WORD_CHARACTERS, sentence_ends, words_of

_BLOCK_BYTES = 8 * 10**6
_HITS_AT_ONCE = 5_000

# Where a snippet came from, and where its text and then its metadata wait on disk.
SNIPPET = np.dtype([(name, np.int64) for name in ("hash", "file", "position", "start", "middle", "stop")])
_LOW_HALF = (1 << 32) - 1
_FIRST_PRUNING = 2_000_000


class Matches(NamedTuple):
    """The snippets of a batch that hold a wanted word."""

    batch: Batch
    records: Array  # for each snippet, its record
    texts: list[bytes]
    hashes: Array
    words: Array  # for each occurrence, the number of the word
    within: Array  # and of its snippet


class Reservoir:
    """A bottom-k sample for many words at once: each keeps the snippets whose hashes are lowest.

    A word's sample is uniform, and depends neither on the other words nor on the order of the text. Since all words
    rank the snippets alike, they share as many as they can, and fewer are stored.
    """

    def __init__(self, words: int, limit: int) -> None:
        self._limit = limit
        self.ceilings = np.full(words, np.iinfo(np.int64).max)  # a snippet must hash below its word's, to enter
        self._snippets = [np.empty(0, SNIPPET)]
        self._hits = [np.empty(0, np.int64)]  # word << 32 | snippet

    def add(self, snippets: Array, words: Array, within: Array) -> None:
        """Note that `words[k]` occurs in `snippets[within[k]]`."""
        self._hits.append(distinct(words.astype(np.int64) << 32 | within + sum(map(len, self._snippets))))
        self._snippets.append(snippets)
        if sum(map(len, self._hits[1:])) > max(len(self._hits[0]), _FIRST_PRUNING):
            self.prune()

    def prune(self) -> tuple[Array, Array, Array]:
        """Drop all but the sample. Returns its snippets, each word's range of hits, and each hit's snippet."""
        snippets, hits = np.concatenate(self._snippets), np.concatenate(self._hits)
        hashes, firsts, ranks = np.unique(snippets["hash"], return_index=True, return_inverse=True)
        hits = distinct(hits & ~_LOW_HALF | ranks[hits & _LOW_HALF])
        bounds = np.searchsorted(hits, np.arange(len(self.ceilings) + 1) << 32)
        sizes = np.minimum(np.diff(bounds), self._limit)
        kept = bounds_of(sizes)
        hits = hits[ranges(bounds[:-1], sizes)]
        within, full = hits & _LOW_HALF, sizes == self._limit
        self.ceilings[full] = hashes[within[kept[1:][full] - 1]]
        used, within = _renumbered(within, len(hashes))
        self._snippets, self._hits = [snippets[firsts[used]]], [hits & ~_LOW_HALF | within]
        return self._snippets[0], kept, within


class Files(Harvester):
    def __init__(
        self, inputs: InputFiles, location: str, lang: str, limit: int, sentences: bool, after_block: Callable[[], None]
    ) -> None:
        super().__init__(location, lang, limit)
        self._inputs, self._sentences, self._after_block = inputs, sentences, after_block
        self._files = [(Path(name).name, "" if name == "stdin" else Path(name).as_uri()) for name in inputs.sources]
        self.files = list(inputs.regular)

    def askable(self, words: list[str]) -> list[str]:
        words = super().askable(words)
        return [word for word, tokens in zip(words, words_of(words, self.lang), strict=True) if tokens == [word]]

    def estimate(self, words: int) -> Estimate:
        return Estimate(0, None, None)

    def answers(self, words: list[str]) -> Iterator[Answers]:
        try:
            with tempfile.TemporaryFile() as spill:
                snippets, bounds, hits = self._sample(words, spill).prune()
                spill.flush()
                self.notes += self._inputs.log.notes
                yield from self._deal(words, snippets, bounds, hits, spill)
        except OSError as error:
            problem = f"cannot hold the sample ({error.strerror}). Set $TMPDIR to a folder with more room."
            raise InputError(tempfile.gettempdir(), problem) from error

    def _sample(self, words: list[str], spill: IO[bytes]) -> Reservoir:
        reservoir = Reservoir(len(words), self.limit)
        numbers = {word: at for at, word in enumerate(words)}
        files = {name: at for at, name in enumerate(self._inputs.sources)}
        batches = batches_of(self._inputs, repeat(_BLOCK_BYTES), log=self._inputs.log)
        jobs = ((batch, numbers, self.lang, self._sentences) for batch in batches)
        with start_workers() as workers:
            for batch, records, texts, hashes, found, within in workers.map(_matches, jobs):
                entering = hashes[within] < reservoir.ceilings[found]
                chosen, within = _renumbered(within[entering], len(texts))
                rows = records[chosen].tolist()
                parts = [
                    part for at, row in zip(chosen, rows, strict=True) for part in (texts[at], batch.metadata[row])
                ]
                places = bounds_of(list(map(len, parts))) + spill.tell()
                spill.write(b"".join(parts))
                origins = [files[batch.sources[row]] for row in rows], [batch.positions[row] for row in rows]
                columns = hashes[chosen], *origins, places[:-1:2], places[1::2], places[2::2]
                reservoir.add(np.rec.fromarrays(list(columns), SNIPPET), found[entering], within)
                self._after_block()
        return reservoir

    def _deal(
        self, words: list[str], snippets: Array, bounds: Array, hits: Array, spill: IO[bytes]
    ) -> Iterator[Answers]:
        """Give out the sample a few words at a time. A snippet's text goes with the first word that has it."""
        keys, dealt, sizes = np.zeros(len(snippets), np.int64), np.zeros(len(snippets), bool), np.diff(bounds)
        for block in blocks(sizes + 1, _HITS_AT_ONCE):
            own = hits[bounds[block.start] : bounds[block.stop]]
            new = own[~dealt[own]]
            new = new[np.sort(np.unique(new, return_index=True)[1])]
            pages = [self._page(spill, *snippet[1:]) for snippet in snippets[new].tolist()]
            keys[new], dealt[new] = page_keys(pages), True
            yield Answers(
                list(map(Query, words[block], sizes[block].tolist(), strict=True)), keys[own], pages, keys[new]
            )

    def _page(self, spill: IO[bytes], file: int, position: int, start: int, middle: int, stop: int) -> Page:
        spill.seek(start)
        stored = spill.read(stop - start)
        text, metadata = stored[: middle - start].decode(), stored[middle - start :].decode()
        name, address = self._files[file]
        fields = json.loads(metadata) if metadata else {}
        title, url = fields.get("title") or name, fields.get("url") or f"{address}#{position}"
        return Page(text, str(title), str(url), metadata)


def _matches(batch: Batch, numbers: dict[str, int], lang: str, sentences: bool) -> Matches:
    data, offsets = np.frombuffer(batch.text, np.uint8), bounds_of(batch.sizes)
    if sentences:
        data, offsets = without_markup(data, offsets)
    text, found = data.tobytes(), scan(data, offsets, lang, has_markup=not sentences)
    forms = normalise_all(found.forms, lang)
    if long := forms.longer_than(MAX_WORD_CHARACTERS):
        token = np.argmax(found.form == min(long))
        row = owners_of(token, found.bounds)
        problem = f"a word is longer than {MAX_WORD_CHARACTERS:,} characters. Remove it."
        raise InputError(batch.sources[row], problem, batch.positions[row])
    if sentences and forms:
        bounds, records, starts, stops = _sentences(found, forms, data, offsets, lang)
    else:
        bounds, records, starts, stops = found.bounds, np.arange(len(batch.sizes)), offsets[:-1], offsets[1:]
    words = np.array([numbers.get(form, -1) for form in forms.tolist()], np.int32)[found.form]
    wanted = np.flatnonzero(words >= 0)
    holding, within = _renumbered(np.repeat(np.arange(len(records)), np.diff(bounds))[wanted], len(records))
    spans = zip(starts[holding].tolist(), stops[holding].tolist(), strict=True)
    texts = [text[start:stop].strip() for start, stop in spans]
    return Matches(batch, records[holding], texts, keys_of(iter(texts)), words[wanted], within)


def _sentences(found: Scan, forms: PackedWords, data: Array, offsets: Array, lang: str) -> tuple[Array, ...]:
    """The bounds of the sentences among the tokens, and each one's record, first byte and end."""
    bounds = np.concatenate([[0], sentence_ends(found, forms, lang) + 1])
    firsts = bounds[:-1]
    records = owners_of(firsts, found.bounds)
    # A sentence starts after the last space before its first word, which keeps an opening quote with it.
    spaces = np.concatenate([[-1], np.flatnonzero(data <= 32)])
    places = found.start + offsets[:-1].repeat(np.diff(found.bounds))
    starts = spaces[np.searchsorted(spaces, places[firsts]) - 1] + 1
    starts = np.where(starts > places[firsts - 1], starts, places[firsts])
    starts = np.where(firsts == found.bounds[records], offsets[records], starts)
    return bounds, records, starts, np.minimum(np.append(starts[1:], len(data)), offsets[records + 1])


def _renumbered(numbers: Array, size: int) -> tuple[Array, Array]:
    """The distinct numbers, and the place of each number among them."""
    used = marks(numbers, size)
    return np.flatnonzero(used), (np.cumsum(used) - 1)[numbers]

"""A local collection, read once. The text of the sample waits in a temporary file, not in memory."""

import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from morphindex.arrays import Array, blocks, bounds_of
from morphindex.errors import InputError
from morphindex.harvesters.base import Answers, Estimate, Harvester, Page, Query, keys_of, page_keys
from morphindex.harvesters.reservoir import SNIPPET, Reservoir, renumbered
from morphindex.readers.batches import Batch, batches_of
from morphindex.readers.corpus import Corpus
from morphindex.text.masks import without_markup
from morphindex.text.normalisation import normalise_all
from morphindex.text.scanner import Scan, scan
from morphindex.text.sentences import sentence_ends
from morphindex.text.tokeniser import MAX_WORD_CHARACTERS, words_of
from morphindex.workers import start_workers

_BLOCK_BYTES = 8 * 10**6
_HITS_AT_ONCE = 5_000


class Matches(NamedTuple):
    """The snippets of a batch that hold a wanted word."""

    batch: Batch
    records: Array  # for each snippet, its record
    texts: list[bytes]
    hashes: Array
    words: Array  # for each occurrence, the number of the word
    within: Array  # and of its snippet


class Files(Harvester):
    def __init__(
        self, corpus: Corpus, location: str, lang: str, limit: int, sentences: bool, after_block: Callable[[], None]
    ) -> None:
        super().__init__(location, lang, limit)
        self._corpus, self._sentences, self._after_block = corpus, sentences, after_block
        self._files = [(Path(name).name, "" if name == "stdin" else Path(name).as_uri()) for name in corpus.sources]
        self.files = list(corpus.regular)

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
                self.notes += self._corpus.log.notes
                yield from self._deal(words, snippets, bounds, hits, spill)
        except OSError as error:
            problem = f"cannot hold the sample ({error.strerror}). Set $TMPDIR to a folder with more room."
            raise InputError(tempfile.gettempdir(), problem) from error

    def _sample(self, words: list[str], spill: IO[bytes]) -> Reservoir:
        reservoir = Reservoir(len(words), self.limit)
        numbers = {word: at for at, word in enumerate(words)}
        files = {name: at for at, name in enumerate(self._corpus.sources)}
        batches = batches_of(self._corpus, _BLOCK_BYTES, log=self._corpus.log)
        jobs = ((batch, numbers, self.lang, self._sentences) for batch in batches)
        with start_workers() as workers:
            for batch, records, texts, hashes, found, within in workers.map(_matches, jobs):
                entering = hashes[within] < reservoir.ceilings[found]
                chosen, within = renumbered(within[entering], len(texts))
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
            yield Answers(list(map(Query, words[block], sizes[block].tolist())), keys[own], pages, keys[new])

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
    text, found = data.tobytes(), scan(data, offsets, lang, places=sentences)
    forms = normalise_all(found.forms, lang)
    if max(map(len, forms), default=0) > MAX_WORD_CHARACTERS:
        token = np.argmax(found.form == forms.index(max(forms, key=len)))
        row = np.searchsorted(found.bounds, token, side="right") - 1
        problem = f"a word is longer than {MAX_WORD_CHARACTERS:,} characters. Remove it."
        raise InputError(batch.sources[row], problem, batch.positions[row])
    if sentences and forms:
        bounds, records, starts, stops = _sentences(found, forms, data, offsets, lang)
    else:
        bounds, records, starts, stops = found.bounds, np.arange(len(batch.sizes)), offsets[:-1], offsets[1:]
    words = np.array([numbers.get(form, -1) for form in forms], np.int32)[found.form]
    wanted = np.flatnonzero(words >= 0)
    holding, within = renumbered(np.repeat(np.arange(len(records)), np.diff(bounds))[wanted], len(records))
    spans = zip(starts[holding].tolist(), stops[holding].tolist(), strict=True)
    texts = [text[start:stop].strip() for start, stop in spans]
    return Matches(batch, records[holding], texts, keys_of(iter(texts)), words[wanted], within)


def _sentences(found: Scan, forms: list[str], data: Array, offsets: Array, lang: str) -> tuple[Array, ...]:
    """The bounds of the sentences among the tokens, and each one's record, first byte and end."""
    bounds = np.concatenate([[0], sentence_ends(found, forms, lang) + 1])
    firsts = bounds[:-1]
    records = np.searchsorted(found.bounds, firsts, side="right") - 1
    # A sentence starts after the last space before its first word, which keeps an opening quote with it.
    spaces = np.concatenate([[-1], np.flatnonzero(data <= 32)])
    starts = spaces[np.searchsorted(spaces, found.start[firsts]) - 1] + 1
    starts = np.where(starts > found.start[firsts - 1], starts, found.start[firsts])
    starts = np.where(firsts == found.bounds[records], offsets[records], starts)
    return bounds, records, starts, np.minimum(np.append(starts[1:], len(data)), offsets[records + 1])

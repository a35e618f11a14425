"""Stored sentences as they were written: where each of their tokens stands in its snippet."""

from itertools import pairwise
from typing import NamedTuple
lazy from difflib import SequenceMatcher

import numpy as np

from morphindex.runtime.arrays import Array, Sentences, Texts, distinct, marks, ranges
from morphindex.runtime.workers import start_workers
from morphindex.store.connection import Store
from morphindex.store.database import lists_from, numbers_from
from morphindex.text.cutting import prepare_for, spans_of
from morphindex.text.markup import LONG_SNIPPET, plain
from morphindex.text.normalisation import normalise

# Where one sentence in so many is wanted, it is quicker to read them all.
_DENSE = 3


class Located(NamedTuple):
    """Some sentences, in the order of their ids."""

    ids: Array
    snippets: Array  # for each, the id of its snippet
    text: Sentences


class Passages(NamedTuple):
    sentences: Located
    texts: list[bytes]  # for each sentence, its whole snippet without markup
    start: Array  # for each token, its bytes in that
    stop: Array
    ends: Array  # for each sentence, where the next one's first token starts, or the snippet ends


def read_sentences(store: Store, ids: Array) -> Located:
    """Those of the sorted, distinct ids that are in use."""
    if is_dense := len(ids) > 1 and len(ids) * _DENSE > ids[-1] - ids[0]:
        stored = store.arrow("snippets.sentences_between", first=int(ids[0]), last=int(ids[-1]))
    else:
        stored = store.arrow("snippets.sentences", wanted={"id": ids})
    found, snippets = numbers_from(stored["id"]), numbers_from(stored["snippet_id"])
    text = Sentences(*lists_from(stored["words"]))
    del stored
    if is_dense and not (kept := marks(ids, int(ids[-1]) + 1).take(found)).all():
        return Located(found[kept], snippets[kept], text.select(kept))
    return Located(found, snippets, text)


def read_passages(store: Store, ids: Array) -> Passages:
    """Only the sentences themselves are cut into tokens again, however long their snippets are."""
    sentences, lang = read_sentences(store, ids), store.header.language
    with start_workers() as workers:  # the kernels load while DuckDB unpacks the text
        loaded = workers.submit(prepare_for, len(sentences.text.tokens), lang)
        written = _plain_texts(store, distinct(sentences.snippets))
        loaded.result()
    texts = [written[snippet] for snippet in sentences.snippets.tolist()]
    begins, ends = _extents(store, sentences, np.array(list(map(len, texts)), np.int64))
    pieces = (text[begin:end] for text, begin, end in zip(texts, begins.tolist(), ends.tolist(), strict=True))
    found = spans_of(Texts.of(list(pieces) if store.header.has_current_text_rules else [b""] * len(texts)), lang)
    lengths, bounds = sentences.text.lengths, sentences.text.bounds
    agree = np.diff(found.bounds) == lengths
    own, taken = ranges(bounds[:-1][agree], lengths[agree]), ranges(found.bounds[:-1][agree], lengths[agree])
    start, stop = np.zeros((2, bounds[-1]), np.int64)
    shift = (begins - found.written.bounds[:-1])[agree].repeat(lengths[agree])
    start[own], stop[own] = found.start[taken] + shift, found.stop[taken] + shift
    passages = Passages(sentences, texts, start, stop, ends)
    if not agree.all():
        _align(store, passages, np.flatnonzero(~agree))
    return passages


def _plain_texts(store: Store, ids: Array) -> dict[int, bytes]:
    """A long one that is not stored without markup has none."""
    texts = dict(store.rows("snippets.chosen_texts", snippets="_plain_snippets", wanted={"id": ids}))
    others = {"id": ids[~np.isin(ids, list(texts))]}
    for snippet, text in store.rows("snippets.chosen_texts", snippets="_snippets", wanted=others):
        is_plain = len(text) >= LONG_SNIPPET and store.header.has_current_text_rules
        texts[snippet] = text if is_plain else plain(text.decode()).encode()
    return texts


def _extents(store: Store, sentences: Located, sizes: Array) -> tuple[Array, Array]:
    stored = store.arrow("snippets.starts", wanted={"id": np.append(sentences.ids, sentences.ids + 1)})
    ids, snippets, starts = map(numbers_from, stored.columns)
    own = ids.searchsorted(sentences.ids)
    after = np.minimum(own + 1, len(ids) - 1)
    goes_on = (ids[after] == sentences.ids + 1) & (snippets[after] == sentences.snippets)
    return starts[own], np.where(goes_on, starts[after], sizes)


def _align(store: Store, passages: Passages, rows: Array) -> None:
    """Find sentences that were cut by other text rules than today's, by their words."""
    (_, snippets, text), lang, last = passages.sentences, store.header.language, None
    labels = dict(store.rows("words.labels", wanted={"id": distinct(text.tokens)}))
    bounds = list(pairwise(text.bounds.tolist()))
    for row in rows.tolist():
        if snippets[row] != last:
            last, written = snippets[row], passages.texts[row]
            found = spans_of(Texts.of([written]), lang)
            spans = list(zip(found.start.tolist(), found.stop.tolist(), strict=True)) or [(0, len(written))]
            today = SequenceMatcher(None, [], [normalise(written[a:b].decode(), lang) for a, b in spans], False)
        first, stop = bounds[row]
        today.set_seq1([normalise(labels[word], lang) for word in text.tokens[first:stop].tolist()])
        for _, begin, end, other, other_end in today.get_opcodes():
            for at in range(begin, end):
                near = other_end - end + at if begin == 0 else other + at - begin
                a, b = spans[min(max(near, 0), len(spans) - 1)]
                if other == other_end:  # it is no word today, as a tag is not
                    a = b = spans[other - 1][1] if other else a
                passages.start[first + at], passages.stop[first + at] = a, b
        passages.ends[row] = passages.stop[stop - 1]

"""Each word's tokens and sentences. Their sums over the segments are stored, once that spares a query much reading."""

import numpy as np

from morphindex.runtime.arrays import Array
from morphindex.store.connection import Store
from morphindex.store.database import numbers_from

# They are summed anew when there are this many rows more than words, and half as many more.
_SPARED_ROWS = 500_000


def read_totals(store: Store, statement: str = "words.counts") -> Array:
    totals = np.zeros((2, store.header.next_word), np.int64)
    for part in store.arrow(statement).to_batches():
        words, frequency, sentences = map(numbers_from, part.columns)
        np.add.at(totals[0], words, frequency)
        np.add.at(totals[1], words, sentences)
    return totals


def sum_totals(store: Store) -> None:
    """Within the transaction that has changed the segments."""
    words = store.header.next_word
    if store.rows("words.parts")[0][0] - words > max(words // 2, _SPARED_ROWS):
        frequency, sentences = read_totals(store)
        ids = np.flatnonzero(frequency).astype(np.int32)
        store.run("words.forget_totals")
        stop = np.full(len(ids), store.header.next_sentence)
        store.append(
            "_word_totals", {"stop": stop, "word_id": ids, "frequency": frequency[ids], "sentences": sentences[ids]}
        )

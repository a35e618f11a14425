"""The stored form of counts, at sizes that a small corpus does not reach."""

from collections import Counter as Tally

import numpy as np
import pyarrow as pa
import pytest

from morphindex.runtime.arrays import Sentences, summed
from morphindex.store.counting import RowCounter
from morphindex.store.database import Blobs, Frame, blobs_from, unpack


def test_ids_of_every_width_come_back_in_python_and_in_sql(worked):
    rng = np.random.default_rng(0)
    words = np.unique((2 ** rng.uniform(0, 24.2, 900)).astype(np.int32))
    sentences = rng.choice(words, (300, 30))
    sentences[:, 0] = words[0]
    counter = RowCounter(Sentences(sentences.ravel(), np.arange(301) * 30), int(words[-1]) + 1, None)
    expected = Tally((a, b) for row in map(set, sentences.tolist()) for a in row for b in row if a != b)
    owners, n, widths, bounds, others = counter.packed(words)
    assert set(widths) == {1, 2, 3, 4}
    blobs = pa.table(Frame({"others": Blobs(others, bounds)}))["others"]
    ids, bounds = unpack(blobs_from(blobs), np.arange(len(n)), widths)
    pairs = zip(np.repeat(owners, np.diff(bounds)), ids, strict=True)
    assert dict(zip(pairs, np.repeat(n, np.diff(bounds)), strict=True)) == expected
    query = "SELECT unnest(_ids(b, w)) FROM (SELECT unnest(?) AS b, unnest(?) AS w)"
    assert [at for (at,) in worked.sql(query, [blobs.to_pylist(), widths.tolist()])] == ids.tolist()


@pytest.mark.parametrize(("ids", "counts"), [(1, 1), (2**26, 2**31)])
def test_sums_of_rows_at_any_size(ids, counts):
    rng, expected = np.random.default_rng(0), Tally()
    row, others, values = rng.integers(0, 40, 500), rng.integers(0, 8, 500) * ids, rng.integers(1, 4, 500) * counts
    for at, other, value in zip(row, others, values, strict=True):
        expected[at, other] += value
    found = summed(np.arange(45), row, others, values)
    assert {(at, other): n for at, own in found.items() for other, n in zip(*own, strict=True)} == expected

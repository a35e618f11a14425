"""Each way of counting gives the naive counts, whichever of them the sizes of a corpus would choose."""

from collections import Counter as Tally

import numpy as np
import pytest
from naive import Naive, random_snippets, snowball
from test_measures import assert_scores, batched

from morphindex.runtime.arrays import summed

WAYS = {
    "from stored rows": {"segments.LEAST_COUNTED": 1, "segments.COUNTED_SHARE": 0, "segments._LIST_LENGTH": 2},
    "from sentences": {"segments.LEAST_COUNTED": 10**6, "postings._KEPT_SENTENCES": 0},
    "in many parts": {"counts._PART_ENTRIES": 20, "counts._READ_ENTRIES": 900, "segments._BLOCK_ENTRIES": 50},
    "by passes": {"counts.KERNEL_ENTRIES": -(10**9), "counts._PASS_COST": -1},
    "in pieces": {
        "counts.KERNEL_ENTRIES": -(10**9),
        "counts._PASS_COST": -1,
        "connection.Store.room": 8000,
        "recount._COUNTED_ENTRIES": 150,
    },
}


@pytest.mark.parametrize("way", WAYS)
def test_measures_by_any_way(way, monkeypatch):
    for name, value in WAYS[way].items():
        monkeypatch.setattr(f"morphindex.store.{name}", value)
    snippets = random_snippets(len(way))
    index, sizes = batched(snippets, 0), {"n": 3, "min_count": 2}
    for window in 1, 2, 3:
        assert_scores(index, snippets, Naive(snippets, window=window, **sizes), window=window, **sizes)
        for apply_to, context in ("both", snowball), ("targets", str):
            naive = Naive(snippets, snowball, context, window, **sizes)
            assert_scores(index, snippets, naive, snowball, apply_to=apply_to, window=window, **sizes)


@pytest.mark.parametrize(("ids", "counts"), [(1, 1), (2**26, 2**31)])
def test_sums_of_rows_at_any_size(ids, counts):
    rng, expected = np.random.default_rng(0), Tally()
    row, others, values = rng.integers(0, 40, 500), rng.integers(0, 8, 500) * ids, rng.integers(1, 4, 500) * counts
    for at, other, value in zip(row, others, values, strict=True):
        expected[at, other] += value
    found = summed(np.arange(45), row, others, values)
    assert {(at, other): n for at, own in found.items() for other, n in zip(*own, strict=True)} == expected

"""Neighbourhoods for a whole vocabulary. These kernels restate the measures; property tests hold them to those."""

from collections.abc import Iterator

import numpy as np

from morphindex.runtime.arrays import Array, Row, Rows, bounds_of, marks, sparse_rows, stacked
from morphindex.runtime.kernels import kernel
from morphindex.runtime.workers import start_workers
from morphindex.similarity.all_pairs import compare_all
from morphindex.similarity.blend import Similarity, scaled
from morphindex.store.counts import Counts, alphabetical_order
from morphindex.store.refrains import WithoutRepeats

_CONTEXT_BLOCK_WORDS = 2048
_BISECTIONS = 12


def dice_neighbourhoods(counts: Counts, ids: Array, candidates: Array, n: int) -> Iterator[Rows]:
    """The ranked neighbours of the sorted `ids`, a block at a time."""
    ordered, place = _alphabetical(counts, candidates)
    sentences, n = counts.sentences.astype(np.float64), min(n, len(ordered))

    def rank(rows: Rows) -> Rows:
        return _as_rows(rows.words, ordered, *_best_by_dice(*rows, sentences, place, n))

    with start_workers() as workers:
        yield from workers.map(rank, ((rows,) for rows in counts.cooccurrences(ids)))


def context_neighbourhoods(counts: Counts, ids: Array, candidates: Array, n: int) -> Iterator[Rows]:
    """As `dice_neighbourhoods`. Nearly all words share some context, so the work is |ids| × |candidates|."""
    ordered, place = _alphabetical(counts, candidates)
    holders, bounds, sizes = _holders(counts, candidates, place)
    n = min(n, len(ordered))

    def rank(words: Array, row_bounds: Array, contexts: Array) -> Rows:
        return _as_rows(
            words, ordered, *_best_by_context(place[words], row_bounds, contexts, holders, bounds, sizes, n)
        )

    step = _CONTEXT_BLOCK_WORDS
    calls = (
        (rows.words[at : at + step], rows.bounds[at : at + step + 1], rows.ids)
        for rows in counts.context_sets(ids)
        for at in range(0, len(rows.words), step)
    )
    with start_workers() as workers:
        yield from workers.map(rank, calls)


def _alphabetical(counts: Counts | WithoutRepeats, candidates: Array) -> tuple[Array, Array]:
    """The candidates in code-point order, and each id's place among them or -1."""
    ids = np.flatnonzero(candidates).astype(np.int32)
    ordered, place = ids[alphabetical_order(counts.labels(ids))], np.full(len(candidates), -1, np.int32)
    place[ordered] = np.arange(len(ordered))
    return ordered, place


def _holders(counts: Counts, candidates: Array, place: Array) -> tuple[Array, Array, Array]:
    """For each context, the candidates that have it; and each candidate's number of contexts."""
    read = [(rows.words, np.diff(rows.bounds), rows.ids) for rows in counts.context_sets(np.flatnonzero(candidates))]
    words, sizes, contexts = map(np.concatenate, zip(np.empty((3, 0), np.int32), *read, strict=True))
    held = sparse_rows(np.ones(len(contexts), bool), contexts, bounds_of(sizes), len(candidates)).tocsc()
    return place[words].view(np.uint32)[held.indices], held.indptr, sizes[np.argsort(place[words])].astype(float)


def _as_rows(words: Array, ordered: Array, places: Array, scores: Array) -> Rows:
    found = scores > 0
    return Rows(words, bounds_of(found.sum(axis=1)), ordered[places[found]], scores[found])


@kernel
def _drop_losers(places: Array, scores: Array, count: int, n: int) -> tuple[int, float]:
    """Keep the entries that reach the n-th best score, or a little less. Returns how many they are, and that floor."""
    low = high = scores[0]
    for k in range(count):
        low, high = min(low, scores[k]), max(high, scores[k])
    for _ in range(_BISECTIONS):  # counting is far quicker than partitioning, since it has no branches
        middle, reached = (low + high) / 2, 0
        for k in range(count):
            reached += scores[k] >= middle
        low, high = (middle, high) if reached >= n else (low, middle)
    kept = 0
    for k in range(count):
        places[kept], scores[kept] = places[k], scores[k]
        kept += scores[k] >= low
    return kept, low


@kernel
def _keep_best(places: Array, scores: Array, count: int, best: Array, best_scores: Array) -> None:
    """Fill one row of the result from the first `count` entries, by falling score and then by place."""
    if count > len(best):
        count, _ = _drop_losers(places, scores, count, len(best))
    order = np.argsort(-scores[:count])
    places, scores, start = places[order], scores[order], 0
    for stop in range(1, count + 1):
        if stop == count or scores[stop] != scores[start]:
            if stop - start > 1:
                places[start:stop].sort()
            start = stop
    for k in range(min(count, len(best))):
        best[k], best_scores[k] = places[k], scores[k]


# These two keep only the best of each row. scipy's products, with a selection after them, take twice as long for Dice,
# and about ten times for context.
@kernel
def _best_by_dice(
    words: Array, bounds: Array, ids: Array, together: Array, sentences: Array, place: Array, n: int
) -> tuple[Array, Array]:
    best, best_scores = np.zeros((len(words), n), np.int32), np.zeros((len(words), n))
    places, scores = np.empty(len(place) + 1, np.int32), np.empty(len(place) + 1)
    for row in range(len(words) if n else 0):
        count, floor, full, own = 0, 0.0, 3 * n, sentences[words[row]]
        for k in range(bounds[row], bounds[row + 1]):
            other = np.uint32(ids[np.uint64(k)])
            score = 2.0 * together[np.uint64(k)] / (own + sentences[other])
            if score >= floor and place[other] >= 0:
                places[count], scores[count] = place[other], score
                count += 1
                if count == full:
                    count, floor = _drop_losers(places, scores, count, n)
                    full = 3 * count
        _keep_best(places, scores, count, best[row], best_scores[row])
    return best, best_scores


@kernel
def _best_by_context(
    own_places: Array, bounds: Array, contexts: Array, holders: Array, held: Array, sizes: Array, n: int
) -> tuple[Array, Array]:
    best, best_scores = np.zeros((len(own_places), n), np.int32), np.zeros((len(own_places), n))
    places, scores = np.empty(len(sizes) + 1, np.int32), np.empty(len(sizes) + 1)
    shared = np.zeros(len(sizes), np.int32)
    for row in range(len(own_places) if n else 0):
        for context in contexts[bounds[row] : bounds[row + 1]]:
            for holder in holders[held[context] : held[context + 1]]:
                shared[holder] += 1
        if own_places[row] >= 0:
            shared[own_places[row]] = 0
        count, full, own = 0, 3 * n, bounds[row + 1] - bounds[row]
        bar = 1e-300  # shared² / size must reach this: a test without a division, and a little too lenient
        for other in range(len(sizes)):
            square = float(shared[other]) ** 2
            if square > bar * sizes[other]:
                places[count], scores[count] = other, square / (own * sizes[other])
                count += 1
                if count == full:
                    count, floor = _drop_losers(places, scores, count, n)
                    full, bar = 3 * count, floor * own * (1 - 1e-9)
        shared[:] = 0
        _keep_best(places, scores, count, best[row], best_scores[row])
    return best, np.sqrt(best_scores)


def similarity_neighbourhoods(similarity: Similarity, ids: Array, candidates: Array, n: int) -> Iterator[Rows]:
    """For each word, one form of each usage of another stem, by exact products. `ids` include the candidates."""
    source, wanted = similarity.profiles, marks(ids, len(candidates))
    profiles = list({profile.head: profile for profile in similarity.profiles_of(ids)}.values())
    _, place = _alphabetical(source.forms, candidates)
    shown = np.array([[*p.usage.members[candidates[p.usage.members]], -1][0] for p in profiles], np.int32)
    listed = np.flatnonzero(shown >= 0)
    listed, classes = listed[np.argsort(place[shown[listed]])], source.classes[[p.head for p in profiles]]

    def rank(rows: slice, evidence: Array) -> Rows:
        evidence[classes[rows, None] == classes[listed]] = -np.inf
        best, evidence = _best_of_rows(evidence, min(n, len(listed)))
        order, found = np.lexsort((best, -(scores := scaled(evidence)))), dict[int, Row]()
        ranked = (np.take_along_axis(own, order, 1) for own in (best, scores))
        for at, row in _as_rows(np.arange(rows.start, rows.stop), shown[listed], *ranked).items():
            members = profiles[at].usage.members
            found |= dict.fromkeys(members[wanted[members]].tolist(), row)
        return stacked(found)

    return compare_all(source, profiles, [profiles[at] for at in listed], rank) if len(listed) else iter(())


@kernel
def _best_of_rows(evidence: Array, n: int) -> tuple[Array, Array]:
    best, best_scores = np.zeros((len(evidence), n), np.int32), np.full((len(evidence), n), -np.inf)
    places, scores = np.empty(evidence.shape[1] + 1, np.int32), np.empty(evidence.shape[1] + 1)
    for row in range(len(evidence) if n else 0):
        count, floor, full = 0, -1e300, 3 * n
        for seat in range(evidence.shape[1]):
            if evidence[row, seat] >= floor:
                places[count], scores[count] = seat, evidence[row, seat]
                count += 1
                if count == full:
                    count, floor = _drop_losers(places, scores, count, n)
                    full = 3 * count
        _keep_best(places, scores, count, best[row], best_scores[row])
    return best, best_scores

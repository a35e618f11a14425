"""Neighbourhoods for a whole vocabulary. These kernels restate the measures; property tests hold them to those."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Row, Rows, bounds_of, gathered, marks, sparse_rows, stacked
from morphindex.runtime.kernels import kernel
from morphindex.runtime.workers import start_workers
from morphindex.similarity.all_pairs import Comparison, Shelved, Stack, evidence_steps
from morphindex.similarity.blend import Similarity, scaled
from morphindex.similarity.tiles import crossed
from morphindex.store.connection import Store
from morphindex.store.counts import Counts, alphabetical_order
from morphindex.store.recount import Recount
from morphindex.store.refrains import WithoutRepeats

# A task ranks at most so many words, and so many neighbours in all.
_TASK_WORDS, _TASK_NEIGHBOURS = 2048, 500_000
# The room that a candidate's context takes while the candidates are sorted by context.
_HOLDER_BYTES = 80
_BISECTIONS = 12


class _Best(NamedTuple):
    """For each word, the places of its best candidates in their alphabetical order, and their scores."""

    words: Array
    places: Array
    scores: Array

    def merged(self, other: _Best) -> _Best:
        places, scores = np.hstack([self.places, other.places]), np.hstack([self.scores, other.scores])
        order = np.lexsort((places, -scores))[:, : self.places.shape[1]]
        return _Best(self.words, np.take_along_axis(places, order, 1), np.take_along_axis(scores, order, 1))


class _Holders(NamedTuple):
    """Some candidates, and for each context those of them that have it."""

    places: Array  # rising
    sizes: Array  # each one's number of contexts
    holders: Array
    bounds: Array


def dice_neighbourhoods(
    counts: Counts, ids: Array, candidates: Array, n: int, cluster: str | None = None
) -> Iterator[Rows]:
    """The ranked neighbours of the sorted `ids`, a block at a time. For a cluster, the counts are a `Recount`."""
    ordered, place = _alphabetical(counts, candidates)
    n = min(n, len(ordered))
    with start_workers(cluster) as workers:
        shared = workers.share(counts.sentences.astype(np.float64)), workers.share(place), workers.share(ordered), n
        if cluster and isinstance(counts, Recount):
            found = counts.spread(workers, ids, _by_dice, *shared)
        else:
            step = _TASK_NEIGHBOURS // max(n, 1) + 1
            found = workers.map(
                _by_dice, ((own, *shared) for rows in counts.cooccurrences(ids) for own in rows.parts(step))
            )
        yield from chain.from_iterable(found)


def _by_dice(rows: Rows, sentences: Array, place: Array, ordered: Array, n: int) -> list[Rows]:
    parts = rows.parts(_TASK_NEIGHBOURS // max(n, 1) + 1)
    return [_as_rows(own.words, ordered, *_best_by_dice(*own, sentences, place, n)) for own in parts]


def context_neighbourhoods(
    store: Store, counts: Counts, ids: Array, candidates: Array, n: int, cluster: str | None = None
) -> Iterator[Rows]:
    """As `dice_neighbourhoods`. Nearly all words share some context, so the work is |ids| × |candidates|."""
    (ordered, place), shelf = _alphabetical(counts, candidates), store.shelf()
    sets, n = counts.context_sets(np.flatnonzero(candidates)), min(n, len(ordered))
    sets = (own for rows in sets for own in rows.parts(_TASK_WORDS))
    columns = [
        shelf.put(own := _holders(held, place), own.holders.nbytes)
        for held in gathered(sets, lambda rows: len(rows.ids), store.room // _HOLDER_BYTES)
    ]
    step = min(_TASK_WORDS, _TASK_NEIGHBOURS // max(n, 1) + 1)
    calls = (
        (own.words, place[own.words], *own[1:3], n) for rows in counts.context_sets(ids) for own in rows.parts(step)
    )
    rows: Iterable[Callable[[], tuple[object, ...]]] = (partial(tuple, call) for call in calls)
    if len(columns) > 1:
        store.hold(len(ids) * n * 12)
        rows = [shelf.put(call, call[3].nbytes) for call in calls]
    with start_workers(cluster) as workers:
        for words, places, squares in crossed(workers, _by_context, columns, rows, _Best.merged):
            yield _as_rows(words, ordered, places, np.sqrt(squares))


def _by_context(held: _Holders, words: Array, places: Array, bounds: Array, contexts: Array, n: int) -> _Best:
    own = held.places.searchsorted(places).astype(np.int32)
    own[held.places.take(own, mode="clip") != places] = -1
    best, squares = _best_by_context(own, bounds, contexts, held.holders, held.bounds, held.sizes, n)
    return _Best(words, held.places[best], squares)


def _alphabetical(counts: Counts | WithoutRepeats, candidates: Array) -> tuple[Array, Array]:
    """The candidates in code-point order, and each id's place among them or -1."""
    ids = np.flatnonzero(candidates).astype(np.int32)
    ordered, place = ids[alphabetical_order(counts.labels(ids))], np.full(len(candidates), -1, np.int32)
    place[ordered] = np.arange(len(ordered))
    return ordered, place


def _holders(sets: list[Rows], place: Array) -> _Holders:
    read = [(place[rows.words], np.diff(rows.bounds), rows.ids) for rows in sets]
    places, sizes, contexts = map(np.concatenate, zip(*read, strict=True))
    held, order = (
        sparse_rows(np.ones(len(contexts), bool), contexts, bounds_of(sizes), len(place)).tocsc(),
        places.argsort(),
    )
    return _Holders(
        places[order], sizes[order].astype(float), order.argsort().astype(np.uint32)[held.indices], held.indptr
    )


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
    return best, best_scores


def similarity_neighbourhoods(
    similarity: Similarity, ids: Array, candidates: Array, n: int, cluster: str | None = None
) -> Iterator[Rows]:
    """For each word, one form of each usage of another stem, by exact products. `ids` include the candidates."""
    source, store, wanted = similarity.profiles, similarity.store, marks(ids, len(candidates))
    made, shelf = similarity.pooling.profiles(source.classes[ids]), store.shelf()
    profiles = [Shelved.of(own, shelf) for own in made if wanted[own.usage.members].any()]
    ordered, place = _alphabetical(source.forms, candidates)
    shown = np.array([[*place[own.members[candidates[own.members]]], -1][0] for own in profiles], np.int32)
    if not len(listed := np.argsort(shown)[np.count_nonzero(shown < 0) :]):
        return
    comparison, n = Comparison(source, [profiles[at] for at in listed], store), min(n, len(listed))
    store.hold(len(profiles) * n * 12 * comparison.has_blocks)
    with start_workers(cluster) as workers:
        for rows, best, evidence in comparison.run(workers, profiles, _by_similarity, _Best.merged, n):
            order, found = np.lexsort((best, -(scores := scaled(evidence)))), dict[int, Row]()
            ranked = (np.take_along_axis(own, order, 1) for own in (best, scores))
            for at, row in _as_rows(rows, ordered[shown[listed]], *ranked).items():
                members = profiles[at].members
                found |= dict.fromkeys(members[wanted[members]].tolist(), row)
            yield stacked(found)


def _by_similarity(columns: Stack, rows: Stack, n: int) -> _Best:
    found = []
    for own, evidence in evidence_steps(columns, rows):
        evidence[rows.classes[own, None] == columns.classes] = -np.inf
        found.append(_best_of_rows(evidence, n))
    best, scores = map(np.concatenate, zip(*found, strict=True))
    return _Best(rows.first + np.arange(len(best)), columns.first + best, scores)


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

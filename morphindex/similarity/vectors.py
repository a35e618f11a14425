"""Dense vectors: a truncated SVD of the sentence profiles, by the randomised method of Halko et al. (2011)."""

import math
import time
from typing import Any

import numpy as np

from morphindex.results import Vectors
from morphindex.runtime.arrays import Array, Row, blocks, sparse_rows, stacked
from morphindex.runtime.kernels import kernel
from morphindex.runtime.workers import Workers, start_workers
from morphindex.settings import MAX_DIMENSIONS, STEMMING, at_least
from morphindex.similarity.profiles import Profiles
from morphindex.store.corpus import Corpus
from morphindex.store.runs import save_vectors, start_run

# Singular values enter at this power: below 1, the weaker directions count for more.
_POWER = 0.25
_ITERATIONS, _OVERSAMPLING = 2, 24
# A profile keeps about this many of its weights at most, which bounds the memory at any size of corpus.
_STRONGEST = 2000
_RAREST_CONTEXT = 5


def materialize_vectors(corpus: Corpus, dimensions: int, max_words: int) -> Vectors:
    at_least("--dimensions", dimensions, 1, MAX_DIMENSIONS)
    corpus.refuse_idle("on vectors", (*STEMMING, "min_count"))
    store, stemmer = corpus.store, corpus.stemmer.name if corpus.stemmer else None
    made_from = corpus.made_from("vectors", stemmer)
    floor, notes = corpus.floor_within(corpus.forms.frequency, max_words)
    ids = np.flatnonzero(corpus.forms.frequency >= floor).astype(np.int32)
    words, vectors = _dense_vectors(Profiles(corpus.recount(), *corpus.classes), ids, dimensions)
    with store.transaction():
        settings = corpus.recorded | {"min_count": floor, "dimensions": dimensions}
        save_vectors(
            store, start_run(store, "vectors", "", stemmer, settings, made_from, lambda _: True), words, vectors
        )
    return Vectors(len(words), dimensions, time.perf_counter() - store.opened, (*corpus.notes, *notes))


def _dense_vectors(profiles: Profiles, ids: Array, dimensions: int) -> tuple[list[str], Array]:
    """Those of the words that have a profile, most frequent first, and a vector of length 1 for each."""
    tokens = dict(zip(ids.tolist(), profiles.forms.frequency[ids].tolist(), strict=True))
    usable = profiles.totals >= min([_RAREST_CONTEXT, *tokens.values()])
    rows, words = {}, []
    for pool in profiles.pools(profiles.classes[ids]):
        contexts, weights = pool.sentence
        kept = usable.take(contexts)
        if len(kept) > _STRONGEST:
            # The margin keeps equal weights together, whatever their order of summation.
            kept &= weights >= np.partition(weights * kept, -_STRONGEST)[-_STRONGEST] * (1 - 1e-9)
        if pool.head in tokens and len(contexts := contexts[kept]):
            weights = weights[kept]
            rows[pool.words[0]] = Row(contexts, (weights / math.sqrt(weights.dot(weights))).astype(np.float32))
            members = zip(pool.members.tolist(), pool.words, strict=True)
            words += [(-tokens[at], word, pool.words[0]) for at, word in members if at in tokens]
    if not rows:
        return [], np.empty((0, dimensions), np.float32)
    # Rows in spelling order meet the same random numbers, whatever the order of ingest.
    places = {head: at for at, head in enumerate(sorted(rows))}
    _, bounds, contexts, weights = stacked({at: rows.pop(head) for head, at in places.items()})
    matrix = sparse_rows(weights, contexts, bounds, len(usable))
    with start_workers() as workers:
        vectors = _reduce(matrix, dimensions, workers)
    words.sort()
    return [word for _, word, _ in words], vectors[[places[head] for _, _, head in words]]


def _reduce(matrix: Any, dimensions: int, workers: Workers) -> Array:
    def times(sparse: Any, dense: Array) -> Array:
        product = np.zeros((sparse.shape[0], dense.shape[1]), np.float32)
        parts = blocks(np.diff(sparse.indptr), sparse.nnz / workers.count / 4 + 1)
        arrays = sparse.indices, sparse.data, *_quantised(dense)
        list(workers.map(_multiply, [(sparse.indptr[part.start :], *arrays, product[part]) for part in parts]))
        return product

    # Ordering the contexts by their content makes every sum the same, whatever ids they were given.
    random, width = np.random.default_rng(0), min(dimensions + _OVERSAMPLING, matrix.shape[0])
    signatures = (matrix.T @ (1 + random.random((matrix.shape[0], 2), np.float32))).T
    used, columns = np.flatnonzero(signatures[0]), np.zeros(matrix.shape[1], np.int32)
    columns[used[np.lexsort(-signatures[:, used])]] = np.arange(len(used))
    transposed = sparse_rows(matrix.data, columns.take(matrix.indices), matrix.indptr, len(used)).T.tocsr()
    ordered = workers.submit(transposed.T.tocsr)
    basis = random.random((matrix.shape[0], width), np.float32) - 0.5
    for power in *[0] * (_ITERATIONS - 1), _POWER:
        by_context = times(transposed, basis)
        basis = times(ordered.result(), by_context)
        squares, turn = _axes(basis)
        # The basis has passed through the matrix twice, so these squares are fourth powers of its singular values.
        scales = squares ** (power / 4 - 0.5)
        basis = basis @ (turn * scales).astype(np.float32)
    vectors = np.zeros((len(basis), dimensions), np.float32)
    vectors[:, : basis.shape[1]] = basis[:, :dimensions]
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    return vectors


def _axes(tall: Array) -> tuple[Array, Array]:
    """The squared singular values that are more than rounding error, largest first, and their right vectors."""
    squares, turn = np.linalg.eigh((tall.T @ tall).astype(np.float64))
    kept = np.flatnonzero(squares > squares[-1] * 1e-6)[::-1]
    return squares[kept], turn[:, kept]


# With scipy's product in place of these two, `materialize vectors` takes half as long again.
@kernel
def _quantised(dense: Array) -> tuple[Array, Array]:
    """Each row as bytes and a scale. The product waits on memory, and the error is far below the method's own."""
    rounded, scales = np.empty(dense.shape, np.int8), np.empty(len(dense), np.float32)
    for row in range(len(dense)):
        largest = np.float32(1e-30)
        for value in dense[row]:
            largest = max(largest, abs(value))
        scales[row], factor = largest / 127, np.float32(127) / largest
        for k in range(dense.shape[1]):
            rounded[row, k] = np.rint(dense[row, k] * factor)
    return rounded, scales


@kernel
def _multiply(bounds: Array, columns: Array, weights: Array, dense: Array, scales: Array, product: Array) -> None:
    """Sparse times dense. Reading four rows at once overlaps their cache misses, which scipy's product does not."""
    for row in range(len(product)):
        total, at, stop = product[row], bounds[row], bounds[row + 1]
        while at + 4 <= stop:
            i, j, m, n = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
            a, b, c, d = dense[i], dense[j], dense[m], dense[n]
            p, q = weights[at] * scales[i], weights[at + 1] * scales[j]
            r, s = weights[at + 2] * scales[m], weights[at + 3] * scales[n]
            for k in range(len(total)):
                total[k] += (p * a[k] + q * b[k]) + (r * c[k] + s * d[k])
            at += 4
        for last in range(at, stop):
            a, p = dense[columns[last]], weights[last] * scales[columns[last]]
            for k in range(len(total)):
                total[k] += p * a[k]

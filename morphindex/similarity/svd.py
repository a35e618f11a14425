"""A truncated SVD of a sparse matrix, by the randomised method of Halko et al. (2011)."""

from typing import Any

import numpy as np

from morphindex.runtime.arrays import Array, blocks, sparse_rows
from morphindex.runtime.kernels import kernel
from morphindex.runtime.workers import Workers, start_workers

# Singular values enter at this power: below 1, the weaker directions count for more.
_POWER = 0.25
_ITERATIONS, _OVERSAMPLING = 2, 24


def reduced(matrix: Any, dimensions: int) -> Array:
    """A vector of length 1 for each row, or of 0 for an empty one."""
    vectors = np.zeros((matrix.shape[0], dimensions), np.float32)
    if matrix.nnz and dimensions:
        with start_workers() as workers:
            basis = _reduce(matrix, dimensions, workers)
        vectors[:, : basis.shape[1]] = basis[:, :dimensions]
    return unit_rows(vectors)


def unit_rows(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)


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
    return basis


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

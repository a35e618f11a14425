"""The evidence of `similarity` between many profiles and many others, by sparse products."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Row, sparse_rows, stacked
from morphindex.runtime.kernels import kernel
from morphindex.runtime.workers import start_workers
from morphindex.similarity.blend import CONSTANTS, KINDS, as_rarer, as_topical, doubt, length_of, support, trust
from morphindex.similarity.pools import Profile
from morphindex.similarity.profiles import Profiles
from morphindex.store.counts import PLACES

_BLOCK_PAIRS = 500_000
_KINDS = (*KINDS, "direct")
_support, _doubt = kernel(support), kernel(doubt)

# The bounds of some runs, and the ids and values in them.
_Sparse = tuple[Array, Array, Array]


class _Figures(NamedTuple):
    contexts: Array  # each profile's own stem
    factors: Array  # a row each for `trust`, `as_rarer`, `as_topical` and scarcity


def compare_all[T](
    source: Profiles, profiles: list[Profile], listed: list[Profile], work: Callable[[slice, Array], T]
) -> Iterator[T]:
    """Call `work` on all cores, in order, with some of the profiles and their evidence: a column for each one `listed`.

    Two profiles of one pool get no special score.
    """
    step, width = _BLOCK_PAIRS // len(listed) + 1, len(PLACES) * len(source.totals)

    def by_context(kind: str) -> _Sparse:
        bounds, ids, values = _rows(listed, kind)
        matrix = sparse_rows(values, ids, bounds, width).tocsc()
        return matrix.indptr, matrix.indices, matrix.data

    def block(rows: slice) -> T:
        own, sums = profiles[rows], np.zeros((len(_KINDS), len(profiles[rows]), len(listed)))
        *weights, met = (_rows(own, kind) for kind in _KINDS)
        for kind, matrix in enumerate(weights):
            _add_products(matrix, held[kind], sums[kind])
        contexts, factors = _figures(source, own)
        _add_direct(met, held[-1], contexts, theirs.contexts, sums[-1])
        return work(slice(rows.start, rows.start + len(own)), _weighed(sums, factors, theirs.factors, CONSTANTS.direct))

    with start_workers() as workers:
        held, theirs = list(workers.map(by_context, zip(_KINDS, strict=True))), _figures(source, listed)
        yield from workers.map(block, [(slice(first, first + step),) for first in range(0, len(profiles), step)])


def _rows(profiles: list[Profile], kind: str) -> _Sparse:
    return stacked({at: Row(*getattr(profile, kind)[:2]) for at, profile in enumerate(profiles)})[1:]


def _figures(source: Profiles, profiles: list[Profile]) -> _Figures:
    figures = ((length_of(p.pool), p.pool.frequency, p.usage.frequency, p.head) for p in profiles)
    lengths, tokens, placed, heads = map(np.array, zip(*figures, strict=True))
    factors = trust(placed), as_rarer(tokens), as_topical(lengths), CONSTANTS.scarce / tokens
    return _Figures(source.contexts[heads], np.array(factors))


# scipy's sparse product would build a sparse result, though nearly all pairs share a context.
@kernel
def _add_products(rows: _Sparse, columns: _Sparse, sums: Array) -> None:
    (bounds, contexts, weights), (held, holders, held_weights) = rows, columns
    for row in range(len(sums)):
        products = sums[row]
        for k in range(bounds[row], bounds[row + 1]):
            context, weight = contexts[k], np.float64(weights[k])
            for at in range(np.uint64(held[context]), np.uint64(held[context + 1])):
                products[np.uint32(holders[at])] += weight * held_weights[at]


@kernel
def _add_direct(rows: _Sparse, columns: _Sparse, own_contexts: Array, their_contexts: Array, direct: Array) -> None:
    (bounds, contexts, weights), (held, holders, held_weights) = rows, columns
    spread = np.zeros(len(held) // len(PLACES))
    for row in range(len(direct)):
        own = slice(bounds[row], bounds[row + 1])
        spread[contexts[own]] = weights[own]
        for at in range(held[own_contexts[row]], held[own_contexts[row] + 1]):
            direct[row, holders[at]] = np.sqrt(held_weights[at] * spread[their_contexts[holders[at]]])
        spread[contexts[own]] = 0


@kernel
def _weighed(sums: Array, own: Array, theirs: Array, direct_weight: float) -> Array:
    """The evidence, in the place of the first of the sums."""
    trusts, if_rarer, topical, scarcity = theirs[0], theirs[1], theirs[2], theirs[3]
    for row in range(own.shape[1]):
        left, right, sentence, direct = sums[0, row], sums[1, row], sums[2, row], sums[3, row]
        own_trust, rarer, own_topical, own_scarcity = own[:, row]
        for seat in range(len(left)):
            factor = min(rarer, if_rarer[seat]) * own_topical * topical[seat]
            left[seat] = _support(left[seat], right[seat], own_trust * trusts[seat]) - _doubt(
                left[seat],
                right[seat],
                sentence[seat],
                direct_weight * direct[seat],
                factor,
                max(own_scarcity, scarcity[seat]),
            )
    return sums[0]

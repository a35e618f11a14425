"""The evidence of `similarity` between many profiles and many others, by sparse products."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import batched, chain
from typing import Any, NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Row, blocks, sparse_rows, stacked
from morphindex.runtime.kernels import kernel
from morphindex.runtime.shelf import Shelf
from morphindex.runtime.workers import Workers
from morphindex.similarity.blend import CONSTANTS, KINDS, as_rarer, as_topical, doubt, length_of, support, trust
from morphindex.similarity.pools import Profile
from morphindex.similarity.profiles import Profiles
from morphindex.similarity.tiles import crossed
from morphindex.store.connection import Store
from morphindex.store.counts import PLACES

# The pairs whose sums are held at once; and a task takes so many of those steps, or about so many weights.
_STEP_PAIRS, _TASK_STEPS, _TASK_WEIGHTS = 500_000, 8, 1_000_000
_KINDS = (*KINDS, "direct")
_support, _doubt = kernel(support), kernel(doubt)

# The bounds of some runs, and the ids and values in them.
_Sparse = tuple[Array, Array, Array]


class Shelved(NamedTuple):
    """A profile that is put aside."""

    members: Array  # of its usage
    frequency: int
    size: int  # in bytes
    profile: Callable[[], Profile]

    @classmethod
    def of(cls, profile: Profile, shelf: Shelf) -> Shelved:
        size = sum(column.nbytes for kind in _KINDS for column in getattr(profile, kind)[:2])
        return cls(profile.usage.members, profile.usage.frequency, size, shelf.put(profile, size))


class Stack(NamedTuple):
    """Some profiles as a sparse matrix of each kind: as rows by profile, or as columns by context."""

    first: int  # the place of the first in its list
    weights: list[_Sparse]
    classes: Array
    contexts: Array  # each profile's own stem
    factors: Array  # a row each for `trust`, `as_rarer`, `as_topical` and scarcity

    @classmethod
    def of(cls, source: Profiles, shelved: list[Shelved], part: slice, by_context: bool = False) -> Stack:
        def matrix(kind: str) -> _Sparse:
            _, bounds, ids, values = stacked({at: Row(*getattr(own, kind)[:2]) for at, own in enumerate(profiles)})
            if not by_context:
                return bounds, ids, values
            width = len(source.totals) * (len(PLACES) if kind in KINDS[:2] else 1)
            turned = sparse_rows(values, ids, bounds, width).tocsc()
            return turned.indptr, turned.indices, turned.data

        profiles = [own.profile() for own in shelved[part]]
        figures = ((length_of(p.pool), p.pool.frequency, p.usage.frequency, p.head) for p in profiles)
        lengths, tokens, placed, heads = map(np.array, zip(*figures, strict=True))
        factors = np.array([trust(placed), as_rarer(tokens), as_topical(lengths), CONSTANTS.scarce / tokens])
        return cls(part.start, list(map(matrix, _KINDS)), source.classes[heads], source.contexts[heads], factors)


class Comparison:
    """Profiles beside those that are `listed`, which are in memory a block at a time."""

    def __init__(self, source: Profiles, listed: list[Shelved], store: Store) -> None:
        self._source, self._listed, self._room, shelf = source, len(listed), store.room, store.shelf()
        self.step, sizes = _STEP_PAIRS // len(listed) + 1, np.array([own.size for own in listed])
        parts = blocks(sizes + 1, self._room / 8)
        self._columns = [
            shelf.put(Stack.of(source, listed, part, by_context=True), sizes[part].sum() * (len(parts) > 1))
            for part in parts
        ]

    @property
    def has_blocks(self) -> bool:
        """Whether all results of a run are held until its last block of columns."""
        return len(self._columns) > 1

    def run[T](
        self,
        workers: Workers,
        profiles: list[Shelved],
        task: Callable[..., T],
        merge: Callable[[T, T], T],
        *others: Any,
    ) -> Iterator[T]:
        """In order, the merged results of a task on each `Stack` of columns, one of rows, and the `others`."""
        return self._run(workers, profiles, self._parts(profiles), task, merge, *others)

    def evidence(self, workers: Workers, profiles: list[Shelved]) -> Iterator[tuple[slice, Array]]:
        """For some profiles at a time, with a column for each one listed. Two of one pool get no special score."""
        parts, held = self._parts(profiles), self._room // (16 * _TASK_STEPS * max(_STEP_PAIRS, self._listed)) + 1
        found = chain.from_iterable(
            self._run(workers, profiles, own, _all_evidence, lambda a, b: np.hstack([a, b]))
            for own in batched(parts, held, strict=False)
        )
        for part, rows in zip(parts, found, strict=True):
            for first in range(0, len(rows), self.step):
                yield (
                    slice(part.start + first, min(part.start + first + self.step, part.stop)),
                    rows[first:][: self.step],
                )

    def _parts(self, profiles: list[Shelved]) -> list[slice]:
        """Of whole steps."""
        sizes = np.add.reduceat([own.size for own in profiles], range(0, len(profiles), self.step))
        parts = blocks(np.maximum(sizes / (12 * _TASK_WEIGHTS), 1 / _TASK_STEPS), 1)
        return [slice(part.start * self.step, min(part.stop * self.step, len(profiles))) for part in parts]

    def _run[T](
        self,
        workers: Workers,
        profiles: list[Shelved],
        parts: Sequence[slice],
        task: Callable[..., T],
        merge: Callable[[T, T], T],
        *others: Any,
    ) -> Iterator[T]:
        def arguments(part: slice) -> tuple[Any, ...]:
            return Stack.of(self._source, profiles, part), *others

        return crossed(workers, task, self._columns, [partial(arguments, part) for part in parts], merge)


def evidence_steps(columns: Stack, rows: Stack) -> Iterator[tuple[slice, Array]]:
    size, step = len(rows.classes), _STEP_PAIRS // len(columns.classes) + 1
    for own in (slice(first, min(first + step, size)) for first in range(0, size, step)):
        sums = np.zeros((len(_KINDS), own.stop - own.start, len(columns.classes)))
        *weights, met = ((bounds[own.start : own.stop + 1], ids, values) for bounds, ids, values in rows.weights)
        for kind, matrix in enumerate(weights):
            _add_products(matrix, columns.weights[kind], sums[kind])
        _add_direct(met, columns.weights[-1], rows.contexts[own], columns.contexts, sums[-1])
        yield own, _weighed(sums, rows.factors[:, own].copy(), columns.factors, CONSTANTS.direct)


def _all_evidence(columns: Stack, rows: Stack) -> Array:
    return np.concatenate([evidence.astype(np.float32) for _, evidence in evidence_steps(columns, rows)])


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
    spread = np.zeros(len(held))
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

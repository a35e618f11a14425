"""Compiled counting of whole runs of sentences: for segments, and for work on a large part of the vocabulary."""

import numpy as np

from morphindex.runtime.arrays import Array, Rows, Sentences, bounds_of
from morphindex.runtime.kernels import inlined_kernel, kernel

# No sentence is longer, so a span fits a byte.
WIDEST = 255


class RowCounter:
    """Counts any word's row on demand, from a list of the word's places in the text."""

    def __init__(
        self,
        sentences: Sentences,
        size: int,
        window: int | None,
        contexts: Array | None = None,
        wanted: Array | None = None,
        apart: int = 0,
    ) -> None:
        """With no `window`, a row counts shared sentences, which must be `once_each`; else the tokens that near.

        `size` exceeds every id. `contexts` gives each token of `sentences` another id to be counted under.
        `wanted` marks the only words that will be asked for. Places are told `apart` up to that distance, which also
        stands for any further: `size * (apart + place)` is added to each id.
        """
        tokens, bounds = sentences
        wanted = np.ones(size, bool) if wanted is None else wanted
        self.occurrences = histogram(tokens, size)
        self._window, self._width = min(window or WIDEST, WIDEST), size * (2 * apart + 1)
        self._shifts = (size * (np.arange(-self._window, self._window + 1).clip(-apart, apart) + apart)).astype(
            np.uint32
        )
        self._text = (tokens if contexts is None else contexts).view(np.uint32)
        self._bounds = bounds_of(self.occurrences * wanted)
        self._places = np.empty(self._bounds[-1], np.uint32)
        self._spans = np.empty((self._bounds[-1], 2), np.uint8)  # how many tokens before and after a place count
        reach = np.zeros(size, np.int64)
        _post(tokens, bounds, wanted, self._window, self._bounds[:-1].copy(), self._places, self._spans, reach)
        self.row_limits = np.minimum(reach, self._width)  # a length that each word's row cannot exceed

    def rows(self, words: Array, earlier: Rows | None = None) -> Rows:
        """With any `earlier` rows of the same words, from other text, added in."""
        words, posted = words.astype(np.int32), (self._places, self._spans, self._bounds)
        seed = earlier[1:] if earlier else (np.zeros(len(words) + 1, np.int64), words[:0], np.empty(0, np.uint32))
        room = int(np.minimum(self.row_limits[words] + np.diff(seed[0]), self._width).sum()) + 1
        ids, values, tally = np.empty(room, np.int32), np.empty(room, np.uint32), np.zeros(self._width, np.uint32)
        bounds = _tally(self._text, *posted, self._window, self._shifts, words, seed, tally, ids, values)
        for column in ids, values:
            column.resize(bounds[-1], refcheck=False)
        return Rows(words, bounds, ids, values)


def once_each(runs: Sentences, size: int, in_place: bool = False, wanted: Array | None = None) -> Sentences:
    """Drop the repeats within each run of ids below `size`, and empty each run that has no id that is `wanted`."""
    kept, bounds = runs.tokens if in_place else np.empty_like(runs.tokens), np.zeros_like(runs.bounds)
    _once_each(*runs, np.empty(0, bool) if wanted is None else wanted, np.full(size, -1, np.int32), kept, bounds)
    return Sentences(kept[: bounds[-1]], bounds)


def histogram(ids: Array, size: int) -> Array:
    _count(ids, counts := np.zeros(size, np.uint32))
    return counts.astype(np.int64)


def grouped(keys: Array, values: Array, size: int) -> Sentences:
    """For each key below `size`, its values in their order."""
    bounds, ordered = bounds_of(histogram(keys, size)), np.empty_like(values)
    _group(keys, values, bounds[:-1].copy(), ordered)
    return Sentences(ordered, bounds)


def run_digests(ids: Array, starts: Array, stops: Array) -> Array:
    """64 bits for each run of ids. Indexes store them, so a change here needs a new format version."""
    _digest(ids, starts, stops, digests := np.empty(len(starts), np.uint64))
    return digests.view(np.int64)


# With the kernels from here on, an ingest is several times as fast as one by scikit-learn's sparse product.
@kernel
def _once_each(tokens: Array, bounds: Array, wanted: Array, last: Array, kept: Array, kept_bounds: Array) -> None:
    at = np.uint64(0)
    for run in range(len(bounds) - 1):
        start, stop, held = np.uint64(bounds[run]), np.uint64(bounds[run + 1]), not len(wanted)
        for k in range(start, start if held else stop):
            held |= wanted[np.uint32(tokens[k])]
        for k in range(start, stop if held else start):
            word = np.uint32(tokens[k])
            kept[at] = word
            at += np.uint64(last[word] != run)
            last[word] = run
        kept_bounds[run + 1] = at


@kernel
def _count(ids: Array, counts: Array) -> None:
    for k in range(len(ids)):
        counts[np.uint32(ids[k])] += 1


@kernel
def _group(keys: Array, values: Array, cursors: Array, ordered: Array) -> None:
    for k in range(len(keys)):
        key = np.uint32(keys[k])
        ordered[np.uint64(cursors[key])] = values[k]
        cursors[key] += 1


@kernel
def _digest(tokens: Array, starts: Array, stops: Array, digests: Array) -> None:
    # The sum of SplitMix64 over each id with its place, so that no token waits for the one before.
    for run in range(len(digests)):
        start, total = np.uint64(starts[run]), np.uint64(0)
        for k in range(start, np.uint64(stops[run])):
            mixed = (k - start << np.uint64(32) | np.uint64(tokens[k])) + np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            total += mixed ^ mixed >> np.uint64(31)
        digests[run] = total


@kernel
def mark_known(
    ids: Array, bounds: Array, owners: Array, others: Array, held: Array, seats: Array, known: Array
) -> None:
    """Mark those `ids`, in a run for each word, that are also in a list of `others` whose owner is that word."""
    for row in range(len(owners)):
        start, stop = bounds[owners[row]], bounds[owners[row] + 1]
        for k in range(start, stop):
            seats[np.uint32(ids[np.uint64(k)])] = k
        for k in range(held[row], held[row + 1] if stop > start else 0):
            other = others[np.uint64(k)]
            seat = seats[np.uint32(other)]
            if start <= seat < stop and ids[seat] == other:
                known[seat] = True


@inlined_kernel
def find_wanted(tokens: Array, start: int, stop: int, wanted: Array, found: Array) -> np.uint64:
    """Put the places of the wanted tokens in a range first in `found`. Returns how many they are."""
    count = np.uint64(0)
    for at in range(start, stop):  # without a branch, which would be taken at random
        found[count] = at
        count += np.uint64(wanted[np.uint32(tokens[np.uint64(at)])])
    return count


@kernel
def _post(
    tokens: Array, bounds: Array, wanted: Array, window: int, cursors: Array, places: Array, spans: Array, reach: Array
) -> None:
    found = np.empty(WIDEST + 1, np.int64)
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        for k in range(find_wanted(tokens, start, stop, wanted, found)):
            at = found[k]
            word = np.uint32(tokens[np.uint64(at)])
            before, after = min(window, at - start), min(window, stop - 1 - at)
            slot = np.uint64(cursors[word])
            places[slot], spans[slot, 0], spans[slot, 1] = at, before, after
            cursors[word] += 1
            reach[word] += before + after


@kernel
def _tally(
    text: Array,
    places: Array,
    spans: Array,
    posted: Array,
    window: int,
    shifts: Array,
    words: Array,
    earlier: tuple[Array, Array, Array],
    tally: Array,
    ids: Array,
    values: Array,
) -> Array:
    # Copying 64 spans before counting them lets their cache misses overlap, which is three times as fast.
    # Unsigned indexes spare the test for negative ones, and adding a comparison spares a branch.
    one = np.uint64(1)
    near = np.empty(64 * 2 * (WIDEST + 1), np.uint32)
    bounds = np.zeros(len(words) + 1, np.int64)
    count, (earlier_bounds, earlier_ids, earlier_values) = np.uint64(0), earlier
    for row in range(len(words)):
        for k in range(np.uint64(earlier_bounds[row]), np.uint64(earlier_bounds[row + 1])):
            ids[count], tally[np.uint32(earlier_ids[k])] = earlier_ids[k], earlier_values[k]
            count += one
        stop = posted[words[row] + 1]
        for first in range(posted[words[row]], stop, 64):
            size = np.uint64(0)
            for slot in range(first, min(first + 64, stop)):
                before, after = np.uint64(spans[slot, 0]), np.uint64(spans[slot, 1])
                start, place = np.uint64(places[slot]) - before, np.uint64(window) - before
                for k in range(before + after):
                    near[size + np.uint64(k)] = text[start + np.uint64(k)] + shifts[place + np.uint64(k)]
                # The last token takes the word's own slot.
                near[size + before] = text[start + before + after] + shifts[place + before + after]
                size += before + after
            for k in range(size):
                other = near[np.uint64(k)]
                seen = tally[other]
                tally[other] = seen + one
                ids[count] = other
                count += np.uint64(seen == 0)
        for k in range(np.uint64(bounds[row]), count):
            other = np.uint32(ids[k])
            values[k], tally[other] = tally[other], 0
        bounds[row + 1] = count
    return bounds

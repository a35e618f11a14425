"""Which records of a batch are news to an index: as snippets, or only as a source of one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from morphindex.files.batches import Batch
from morphindex.runtime.arrays import Array, Texts, marks, numbered
from morphindex.store.connection import Store
from morphindex.store.database import Column
from morphindex.text.interner import first_seen


class Sorted(NamedTuple):
    """A batch's records, as rows of it."""

    digests: Array  # for each, two numbers
    sources: Array  # for each, the run's number for its source
    snippets: Array  # for each, the id of its snippet
    fresh: Array  # the first record of each new snippet
    origins: Array  # those that link a snippet to a source, or to other fields, for the first time


class Arrivals:
    """The records of one run. This only reads the index."""

    def __init__(self, store: Store) -> None:
        self._store, self._expecting = store, False
        self._sources: dict[str, int] = {}

    def expect(self, sources: Sequence[str]) -> None:
        """Begin to tick off the stored records of these sources as they arrive again."""
        self._store.run("sources.expect", names={"source": numbered(sources, self._sources), "name": list(sources)})
        self._expecting = True

    def unseen(self) -> tuple[str, int, int] | None:
        """A source whose expected records have not all arrived, with their number and the first one's place."""
        found = self._store.rows("sources.unseen") if self._expecting else []
        self._expecting = bool(found)
        return found[0] if found else None

    def sort(self, batch: Batch) -> Sorted:
        store, rows = self._store, np.arange(len(batch.sizes))
        digests, sources = (
            np.frombuffer(batch.digests, "<i8").reshape(-1, 2).copy(),
            numbered(batch.sources, self._sources),
        )
        keys: dict[str, Column] = {
            "at_row": rows,
            "digest_high": digests[:, 0],
            "digest_low": digests[:, 1],
            "source": sources,
        }
        if store.header.keep_duplicates:
            # The k-th copy of a text in a source is a snippet of its own, the same one in every source.
            store.run("snippets.start_repeats")
            repeats = store.arrays("snippets.repeats", batch=keys)["repeat"]
            store.run("snippets.note_repeats", batch=keys)
            digests[:, 1] ^= repeats
        if self._expecting:
            store.run("sources.see", batch=keys | {"metadata": batch.metadata})
        stored, firsts = store.arrays("snippets.stored", batch=keys), _firsts(digests)
        is_fresh = (firsts == rows) & ~marks(stored["at_row"], len(rows))
        snippets = (np.cumsum(is_fresh) + (store.header.next_snippet - 1))[firsts]
        snippets[stored["at_row"]] = stored["id"]
        is_origin = is_fresh.copy()
        if not is_fresh.all():
            again = np.flatnonzero(marks(firsts[~is_fresh], len(rows))[firsts])
            metadata = [batch.metadata[at] for at in again.tolist()]
            repeated = {"at_row": again, "snippet_id": snippets[again], "source": sources[again], "metadata": metadata}
            is_origin[store.arrays("snippets.new_origins", batch=repeated, names=self._names(sources))["at_row"]] = True
        origins = np.flatnonzero(is_origin)
        return Sorted(
            digests, sources, snippets, np.flatnonzero(is_fresh), origins[np.argsort(snippets[origins], kind="stable")]
        )

    def add_origins(self, batch: Batch, records: Sorted) -> None:
        """Within a transaction."""
        store, rows, names = self._store, records.origins, self._names(records.sources)
        store.run("snippets.add_sources", names=names)
        ids = np.zeros(len(self._sources), np.int32)
        for name, number in store.rows("snippets.source_ids", names=names):
            ids[self._sources[name]] = number
        origins = {
            "snippet_id": records.snippets[rows],
            "source_id": ids[records.sources[rows]],
            "position": np.array(batch.positions, np.int64)[rows],
            "metadata": list(map(batch.metadata.__getitem__, rows.tolist())),
        }
        store.run("snippets.add_origins", batch=origins)

    def _names(self, sources: Array) -> dict[str, Column]:
        names, used = list(self._sources), np.flatnonzero(marks(sources, len(self._sources)))
        return {"source": used, "name": [names[at] for at in used.tolist()]}


def _firsts(digests: Array) -> Array:
    """For each row, the first with the same digest."""
    numbers, firsts = first_seen(Texts(digests.view(np.uint8).ravel(), np.arange(len(digests) + 1) * 16))
    return firsts[numbers]

"""From columns of figures to the first rows of a list."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from morphindex.errors import OptionError
from morphindex.runtime.arrays import Array
from morphindex.store.connection import Store
from morphindex.store.counts import alphabetical_order

MAX_ROWS, _ROW_BYTES = 5_000_000, 500


def check_rows(store: Store, rows: int, advice: str, size: int = _ROW_BYTES) -> None:
    """Refuse a result that is too long, or too large for the memory at so many bytes a row."""
    if rows > (most := min(MAX_ROWS, store.room // size)):
        others = "" if most == MAX_ROWS else ", or raise --memory-limit"
        raise OptionError(f"That would be {rows:,} rows, and the most is {most:,}. {advice}{others}.")


def best_first(
    store: Store, scores: Array, limit: int | None, labels: Callable[[Array], list[str]]
) -> tuple[Array, list[str]]:
    """The places of the highest scores, and their labels. Ties go to the earlier label by code point."""
    scores = scores.round(10)  # equal scores may differ in their last bits
    least = np.partition(scores, -limit)[-limit] if limit and limit < len(scores) else -np.inf
    places = np.flatnonzero(scores >= least)
    check_rows(store, len(places), "Raise --min-count")
    named = labels(places)
    order = alphabetical_order(named)
    order = order[np.argsort(-scores[places[order]], kind="stable")][:limit]
    return places[order], [named[at] for at in order.tolist()]


def rows_of[R](row_type: Callable[..., R], *columns: Array | list[Any]) -> Iterator[R]:
    return map(row_type, *(own if isinstance(own, list) else own.tolist() for own in columns), strict=True)


def cut_note(shown: int, total: int) -> list[str]:
    return [f"These are the first {shown:,} of {total:,}. --limit shows more."] * (shown < total)

"""The fields of the corpus's records, and the values that each takes."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple
lazy from difflib import get_close_matches

import numpy as np

from morphindex.errors import OptionError, first_few
from morphindex.results import FieldSummary
from morphindex.runtime.arrays import Array, Sentences, distinct
from morphindex.store.database import Database, Lists, lists_from, numbers_from

SOURCE = "source"
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?", re.ASCII)
# `stats` reads this many fields, and names this many values of each.
_SUMMARISED, _NAMED_VALUES = 100, 50


class Field(NamedTuple):
    """A record may have no value, or several."""

    name: str
    values: list[str]  # numbers by size, then texts by code point
    records: Lists  # for each value

    def having(self, values: Sequence[int]) -> Array:
        """The records with the values at these places."""
        return Sentences(*self.records).take(np.array(values, np.int64)).tokens


def field_named(store: Database, typed: str) -> Field:
    """By its name or dotted path, in any letter case. `source` is the source's name, unless records have their own."""
    if found := _stored(store, typed):
        return found
    own = _pointers(store).values()
    if typed.lower() == SOURCE and not any(name.lower() == SOURCE for name in own):
        return source_field(store)
    names = list(dict.fromkeys([*own, SOURCE]))
    alike = [name for name in names if name.lower() == typed.lower()]
    if len(alike) == 1 and (found := _stored(store, alike[0])):
        return found
    if typed in names:
        raise OptionError(f"The field '{typed}' is empty in every record.")
    near = get_close_matches(typed, names, 1)
    advice = f" Did you mean {near[0]}?" if near else ""
    raise OptionError(f"The corpus has no field '{typed[:100]}'.{advice} Its fields: {first_few(names, 12)}.")


def source_field(store: Database) -> Field:
    return _field(SOURCE, store.arrow("fields.sources"))


def snippets_of_records(store: Database) -> Array:
    """By record, its snippet's id. No snippet has the id 0, which fills the gaps."""
    records, ids = map(numbers_from, store.arrow("fields.records").columns)
    snippets = np.zeros(records.max(initial=0) + 1, np.int64)
    snippets[records] = ids
    return snippets


def summaries(store: Database) -> Iterator[FieldSummary]:
    pointers = dict(list(_pointers(store).items())[:_SUMMARISED])
    stored, at = store.arrow("fields.values", pointers=list(pointers) or ["/"]), 0
    fields = {}
    for pointer, rows in groupby(stored["pointer"].to_pylist()):
        fields[pointer] = stored.slice(at, size := len(list(rows)))
        at += size
    named = [(name, fields[pointer]) for pointer, name in pointers.items() if pointer in fields]
    if all(name != SOURCE for name, _ in named):
        named.append((SOURCE, store.arrow("fields.sources")))
    for name, rows in named:
        values, size = rows["value"], len(rows)
        shown = values[:_NAMED_VALUES].to_pylist()[:-1] + values[-1:].to_pylist()
        if size:
            yield FieldSummary(
                name, len(distinct(lists_from(rows["records"]).values)), size, tuple(typed_values(shown))
            )


def typed_values(values: list[str]) -> list[Any]:
    """As numbers, if each is written as Python would write it."""
    if all(NUMBER.fullmatch(value) and len(value) < 25 for value in values):
        numbers = [int(value) if value.lstrip("-").isdigit() else float(value) for value in values]
        if list(map(str, numbers)) == values:
            return numbers
    return values


def _stored(store: Database, name: str) -> Field | None:
    """A dot may be part of a key, or lead into an object."""
    if not name.isprintable():
        return None
    pointers = list(dict.fromkeys([_pointer([name]), _pointer(name.split("."))]))
    stored = store.arrow("fields.values", pointers=pointers)
    return _field(name, stored) if len(stored) else None


def _field(name: str, stored: Any) -> Field:
    return Field(name, stored["value"].to_pylist(), lists_from(stored["records"]))


def _pointer(keys: Sequence[str]) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)


def _pointers(store: Database) -> dict[str, str]:
    """Each field's name, in order, by its JSON pointer."""

    def paths(shape: dict[str, Any], *above: str) -> Iterator[tuple[str, ...]]:
        for key, inner in shape.items():
            yield from paths(inner, *above, key) if isinstance(inner, dict) else [(*above, key)]

    found = {path for (shape,) in store.rows("fields.shapes") for path in paths(json.loads(shape))}
    return {_pointer(path): ".".join(path) for path in sorted(found)}

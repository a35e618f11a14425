"""The records, snippets and sentences that meet the conditions of `--where`."""

import operator
import os
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from morphindex.errors import OptionError, first_few
from morphindex.runtime.arrays import Array, marks
from morphindex.settings import Condition
from morphindex.store.database import Database, numbers_from
from morphindex.store.fields import NUMBER, SOURCE, Field, field_named, snippets_of_records, source_field
from morphindex.text.normalisation import fold
lazy from morphindex.files.inputs import sources_named

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_READ_SENTENCES = 2_000_000
DATE = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[T ].*)?)?")
_YEAR = re.compile(r"\d{4}")
_OTHER_DATE = re.compile(r"\d{1,2}[./-]\d{1,2}[./-]\d{2,4}\b.*")


class Subcorpus:
    """A snippet belongs to it if one of its records meets all the conditions."""

    def __init__(self, store: Database, conditions: Sequence[Condition]) -> None:
        self._store, self.label = store, " and ".join(map(str, conditions))
        owners, fields = snippets_of_records(store), dict[str, Field]()
        self.records = owners > 0
        for condition in conditions:
            if condition.field not in fields:
                fields[condition.field] = field_named(store, condition.field)
            self.records &= _meeting(store, fields[condition.field], condition, len(owners))
        if not self.records.any():
            known = " ".join(f"{name}: {_outline(field.values)}." for name, field in fields.items())
            raise OptionError(f"No snippet has {self.label}. The values of {known}")
        self.snippets = marks(owners[self.records], store.header.next_snippet)

    @cached_property
    def sentences(self) -> Array:
        """Marks their ids."""
        marked = np.zeros(self._store.header.next_sentence, bool)
        for ids, snippets in _by_sentence(self._store, "fields.sentences"):
            marked[ids[self.snippets.take(snippets)]] = True
        return marked


def _by_sentence(store: Database, statement: str) -> Iterator[list[Array]]:
    for first in range(0, store.header.next_sentence, _READ_SENTENCES):
        yield list(map(numbers_from, store.arrow(statement, id=first, stop=first + _READ_SENTENCES).columns))


def snippet_sizes(store: Database, subcorpus: Subcorpus | None) -> Array:
    """By its id, each snippet's tokens. One outside the subcorpus has none."""
    sizes = np.zeros(store.header.next_snippet, np.int64)
    for snippets, lengths in _by_sentence(store, "fields.lengths"):
        np.add.at(sizes, snippets, lengths)
    return sizes * subcorpus.snippets if subcorpus else sizes


def _meeting(store: Database, field: Field, condition: Condition, size: int) -> Array:
    """Marks records. One that lacks the field meets no condition on it."""
    if condition.operator in _ORDERS:
        return marks(field.having(_in_order(field, condition)), size)
    equal = marks(field.having(_equal(field.values, condition.value)), size)
    if field.name.lower() == SOURCE:
        field = source_field(store)
        named = sources_named(field.values, condition.value) if condition.by_path else {condition.value}
        names = set(field.values).intersection(named) or {
            name for name in field.values if name.endswith(os.sep + condition.value)
        }
        equal |= marks(field.having([at for at, name in enumerate(field.values) if name in names]), size)
    if not equal.any() and condition.operator == "!=":
        raise OptionError(f"No snippet has {condition.field}={condition.value}. Its values: {_outline(field.values)}.")
    return equal if condition.operator == "=" else marks(field.records.values, size) & ~equal


def _equal(values: list[str], wanted: str) -> list[int]:
    """Those written so and the dates within it, or else the same number, or else the same but for case and accents."""
    is_date, number, folded = _is_date(wanted), _number(wanted), fold(wanted.casefold())
    tests: list[Callable[[str], object]] = [
        lambda value: value == wanted or (is_date and value.startswith(wanted) and DATE.fullmatch(value)),
        lambda value: number is not None and _number(value) == number,
        lambda value: fold(value.strip().casefold()) == folded,
    ]
    return next(filter(None, ([at for at, value in enumerate(values) if test(value)] for test in tests)), [])


def _in_order(field: Field, condition: Condition) -> list[int]:
    """A number is compared with numbers, and a date or year with as much of a date. A value such as n/a is neither."""
    holds, wanted = _ORDERS[condition.operator], condition.value
    if odd := next(filter(_OTHER_DATE.fullmatch, [wanted, *field.values]), None):
        raise OptionError(f"{condition} cannot put a date such as {odd[:30]} in order. Write dates as 2024-12-31.")
    is_date, number = _is_date(wanted), _number(wanted)

    def meets(value: str) -> bool:
        if number is not None and (own := _number(value)) is not None:
            return holds(own, number)
        if is_date:
            return bool(_is_date(value)) and holds(value[: len(wanted)], wanted)
        return number is None and _number(value) is None and holds(value, wanted)

    return [at for at, value in enumerate(field.values) if meets(value)]


def _is_date(text: str) -> bool:
    return bool(_YEAR.fullmatch(text) or DATE.fullmatch(text))


def _number(text: str) -> Decimal | None:
    return Decimal(text) if NUMBER.fullmatch(text.strip()) else None


def _outline(values: list[str]) -> str:
    short = [value[:60] for value in values[:9]]
    return first_few(short, 8) + (f" {values[-1][:60]}" if len(values) > 8 else "")

"""The audit's three lists in one shape, for the review and the report."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

KINDS = ("splits", "joins", "compounds")


class Side(NamedTuple):
    word: str
    frequency: int
    contexts: tuple[str, ...]
    form: str  # the one that its example shows


class Proposal(NamedTuple):
    row: Mapping[str, Any]
    sides: list[Side]
    accept: tuple[str, ...]  # the line of the overrides that says so
    reject: tuple[str, ...]


def proposals(kind: str, rows: Iterable[Mapping[str, Any]]) -> list[Proposal]:
    return [_compound(row) if kind == "compounds" else _pair(row, kind == "joins") for row in rows]


def _pair(row: Mapping[str, Any], joins: bool) -> Proposal:
    sides = [Side(row[f"word{at}"], row[f"frequency{at}"], row[f"contexts{at}"], row[f"word{at}"]) for at in (1, 2)]
    together, apart = ((verb, row["word1"], row["word2"]) for verb in ("together", "apart"))
    return Proposal(row, sides, *((together, apart) if joins else (apart, together)))


def _compound(row: Mapping[str, Any]) -> Proposal:
    side = Side(row["word"], row["frequency"], (), row["form"])
    return Proposal(row, [side], ("split", row["word"], *row["parts"]), ("whole", row["word"]))


def contexts_of(found: Iterable[Proposal]) -> dict[str, tuple[str, ...]]:
    """What `Index.examples` takes."""
    return {side.form: side.contexts for proposal in found for side in proposal.sides}

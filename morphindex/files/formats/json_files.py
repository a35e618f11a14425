"""JSON Lines, and JSON: an array of records, which objects may wrap, as in the answer of a search engine."""

import json
import re
from collections.abc import Iterator
from typing import Any

from morphindex.files.document import Document, Entry, Format
from morphindex.files.reading import MAX_RECORD_CHARACTERS, TOO_LONG
from morphindex.files.records import DEFAULT_COLUMNS, Fields, entries_of, has_column

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_START = re.compile(rf"\s*(?:(?:\[\s*)?\{{\s*{_STRING}\s*:|\[\s*{_STRING}\s*(?:,\s*\"|\]\s*$))")
_BLANKS = re.compile(r"\s*")
_MAX_WRAPPERS = 8


def _read_lines(document: Document) -> Iterator[Entry]:
    def records() -> Iterator[tuple[int, Fields]]:
        for number, line in document.lines():
            if not line.isspace():
                try:
                    fields = json.loads(line)
                except (ValueError, RecursionError) as error:
                    raise document.error(f"{_broken(error)} Each line must hold one whole object.", number) from error
                if not isinstance(fields, dict | None):
                    raise document.error('not a JSON object. Each line must be like {"text": "..."}.', number)
                yield number, fields or {}

    return entries_of(records(), document.layout.column, document.name, document.log)


def _read(document: Document) -> Iterator[Entry]:
    cursor, columns = _Cursor(document), document.layout.column or DEFAULT_COLUMNS

    def records() -> Iterator[Fields]:
        for later, sign in enumerate(iter(cursor.sign, "")):
            if sign == "[":
                for item in cursor.items():
                    # One array may list texts. Several are likelier to be rows, or the words of sentences.
                    if not isinstance(item, dict | None) and (later or not isinstance(item, str)):
                        raise cursor.error('not a JSON object. Each item must be like {"text": "..."}.')
                    yield item if isinstance(item, dict) else {"text": item}
            elif sign != "{":
                raise cursor.error("not JSON. For plain text, give --input-format text.")
            elif (whole := cursor.ahead()) and any(has_column(whole, name) for name in columns if "." not in name):
                yield cursor.value()
            else:
                found = False
                for keys, item in _wrapped(cursor, ()):
                    found, wrapped = True, item
                    for key in reversed(keys):  # a column's path may start at the record, or at the top
                        wrapped = {key: wrapped}
                    yield wrapped if has_column(wrapped, columns[0]) else item
                if not found:
                    yield whole or {}

    return entries_of(enumerate(records(), 1), columns, document.name, document.log)


def _wrapped(cursor: _Cursor, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Fields]]:
    """The objects in an object's arrays, with the keys that lead to them."""
    for _ in cursor.each("{", "}"):
        key = str(cursor.value())
        cursor.expect(":")
        if cursor.sign() == "[":
            yield from (((*keys, key), item) for item in cursor.items() if isinstance(item, dict))
        elif cursor.sign() == "{" and len(keys) < _MAX_WRAPPERS:
            yield from _wrapped(cursor, (*keys, key))
        else:
            cursor.value()


class _Cursor:
    """Steps over the punctuation between values, and has `json` decode each of them.

    ijson would do both, but it turns half an emoji into another character, and refuses the NaN that Python writes.
    """

    def __init__(self, document: Document) -> None:
        self._document, self._pieces = document, document.pieces()
        self._text, self._at, self._line = "", 0, 1
        self._decode = json.JSONDecoder().raw_decode

    def sign(self) -> str:
        """The next character that is not blank, or an empty string at the end."""
        while True:
            self._at = _BLANKS.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._more():
                return self._text[self._at : self._at + 1]

    def expect(self, sign: str) -> None:
        if self.sign() != sign:
            raise self.error(f"broken JSON (expected '{sign}'). Mend it, or fetch the file again.")
        self._at += 1

    def each(self, opening: str, closing: str) -> Iterator[None]:
        self.expect(opening)
        while self.sign() != closing:
            yield
            if self.sign() != closing:
                self.expect(",")
        self._at += 1

    def items(self) -> Iterator[Any]:
        return (self.value() for _ in self.each("[", "]"))

    def value(self) -> Any:
        if not (found := self._next()):
            raise self.error(TOO_LONG)
        value, self._at = found
        return value

    def ahead(self) -> Any:
        """The next value, without passing it, or None if it is too long for a record."""
        return (found := self._next()) and found[0]

    def error(self, problem: str, at: int | None = None) -> Exception:
        return self._document.error(problem, self._line + self._text.count("\n", 0, at or self._at))

    def _next(self) -> tuple[Any, int] | None:
        self.sign()
        while True:
            try:
                found = self._decode(self._text, self._at)
                if found[1] < len(self._text) - 2 or not self._more():  # a number may go on
                    return found
            except (ValueError, RecursionError) as error:
                at = getattr(error, "pos", 0)
                cut = at > len(self._text) - 12 or "Unterminated" in str(error)
                if cut and len(self._text) - self._at > MAX_RECORD_CHARACTERS:
                    return None
                if not cut or not self._more():
                    raise self.error(f"{_broken(error)} Mend it, or fetch the file again.", at) from error

    def _more(self) -> bool:
        """At least double what is still to be passed, so that a long value is decoded only a few times."""
        parts, wanted = [], max(len(self._text) - self._at, 1 << 16)
        while wanted > 0 and (piece := next(self._pieces, None)):
            parts.append(piece)
            wanted -= len(piece)
        if parts:
            self._line += self._text.count("\n", 0, self._at)
            self._text, self._at = "".join([self._text[self._at :], *parts]), 0
        return bool(parts)


def _broken(error: Exception) -> str:
    return f"broken JSON ({getattr(error, 'msg', 'too large or too deep')})."


def _has_lines(document: Document) -> bool:
    """A whole object on the first line, and another after it. One object alone may wrap the records."""
    first, _, rest = document.head.lstrip().partition("\n")
    return first[:1] == rest.lstrip()[:1] == "{" and first.rstrip().endswith("}") and bool(_START.match(first))


FORMATS = [
    Format("jsonl", ".jsonl .ndjson", "column encoding", _read_lines, _has_lines),
    Format("json", ".json", "column encoding", _read, lambda file: _START.match(file.head) and not _has_lines(file)),
]

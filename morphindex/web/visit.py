"""One request, as its template sees it: its parameters, the views that it asks for, and links that keep the filter."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from morphindex.errors import MorphindexError, UnknownWordError
from morphindex.web.answers import AnswerCache
from morphindex.web.views import LEARNING, MAX_DOWNLOADED, MAX_SHOWN, VIEWS, Call, spelled

# A page waits so many seconds from its start for its main view, and for the others. Its script fetches the rest.
_MAIN_WAIT, _LATER_WAIT = 1.0, 0.15
_KEPT = ("where", "stemmer")


def _pairs(parameters: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    """As an address or a form has them."""
    for name, value in parameters.items():
        if isinstance(value, tuple | list):
            yield from ((name, spelled(condition)) for condition in value)
        elif value is not None and value is not False:
            yield name, 1 if value is True else value


def address(page: str, parameters: Mapping[str, Any]) -> str:
    query = urlencode(list(_pairs(parameters)), safe="*,:/", quote_via=quote)
    return f"/{page}?{query}" if query else f"/{page}"


@dataclass
class Panel:
    """A view on a page: pending, failed or done."""

    view: str
    parameters: dict[str, Any]
    call: Call | None = None
    result: Any = None
    error: MorphindexError | None = None
    learning: bool = False
    outdated: bool = False  # whether the overrides have changed since it was made

    @property
    def done(self) -> bool:
        return self.result is not None

    @property
    def pending(self) -> bool:
        return not (self.done or self.error)

    @property
    def unknown(self) -> bool:
        return isinstance(self.error, UnknownWordError)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return self.result.to_dicts() if self.done else []

    def link(self, ending: str = "", **changes: Any) -> str:
        return address(self.view + ending, self.parameters | changes)

    @property
    def is_cut(self) -> bool:
        return (getattr(self.result, "total", None) or 0) > len(self.rows) and "sample" not in self.parameters

    @property
    def more(self) -> int | None:
        """The limit that a link to more rows has."""
        return min(4 * len(self.rows), MAX_SHOWN) if self.is_cut and len(self.rows) < MAX_SHOWN else None

    @property
    def most(self) -> int:
        return min(self.result.total, MAX_DOWNLOADED)


class Visit:
    def __init__(self, answers: AnswerCache, page: str, given: dict[str, Any]) -> None:
        self.answers, self.page, self.given, self.file = answers, page, given, answers.file
        self.edition, self.is_pending = answers.edition(), False
        self._start, self._wait = time.monotonic(), _MAIN_WAIT
        self._said: set[str] = set()

    def panel(self, view: str, seconds: float | None = None, /, **parameters: Any) -> Panel:
        """Under the filter. The first that a page asks for without `seconds` of its own is its main one."""
        kept, asked = {name: self.given.get(name) for name in _KEPT}, VIEWS[view]
        named = (parameters | kept | parameters).items()
        panel = Panel(view, {name: own for name, own in named if asked.takes(name) and own not in (None, ())})
        if seconds is None:
            seconds, self._wait = self._start + self._wait - time.monotonic(), _LATER_WAIT
        try:
            panel.call = asked.call(panel.parameters)
            job = self.answers.job(asked, panel.call, self.edition)
            if job.wait(seconds):
                panel.result = self.answers.result(job)
            panel.learning, panel.outdated = job.lane == LEARNING, job.overrides != self.edition.overrides
        except MorphindexError as error:
            panel.error = error
        self.is_pending |= panel.pending
        return panel

    def main(self, **defaults: Any) -> Panel:
        """The view that the page is named after."""
        return self.panel(self.page, **defaults | self.given)

    def unsaid(self, notes: tuple[str, ...]) -> list[str]:
        """Those that no earlier view on the page has had."""
        new = [note for note in notes if note not in self._said]
        self._said.update(new)
        return new

    def link(self, page: str, /, **parameters: Any) -> str:
        return address(page, parameters | {name: self.given.get(name) for name in _KEPT} | parameters)

    def here(self, **changes: Any) -> str:
        return address(self.page, self.given | changes)

    def hidden(self, *names: str, but: str = "") -> list[tuple[str, object]]:
        """For a form: the parameters that are named, or else all `but` some."""
        kept = names or [name for name in self.given if name not in but.split()]
        return list(_pairs({name: self.given.get(name) for name in kept}))

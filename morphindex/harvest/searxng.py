"""The user's own SearXNG instance."""

from typing import Any

from morphindex.errors import ServiceError
from morphindex.harvest.harvester import Estimate, Hits, Service, add_new, from_text, page_of
from morphindex.runtime.http import Pace, UnusableError

# Each request goes on to the instance's engines, which suspend a client that hurries.
PACE = Pace(gap=1.0, back_off=5.0)
_MAX_PAGES = 50  # the deepest that any of its engines pages


class SearXNG(Service):
    page_size = 20  # a guess, for the estimate: it depends on the engines

    def estimate(self, words: int) -> Estimate:
        pages = -(-self.limit // self.page_size)
        return super().estimate(words * min(pages, _MAX_PAGES) // pages)

    def search(self, word: str, hits: Hits) -> None:
        silent: set[str] = set()
        for number in range(1, _MAX_PAGES + 1):
            found, unresponsive = self._page(word, number)
            silent |= unresponsive
            # There is no total and no flag for the last page.
            if not add_new(hits, found) or len(hits) >= self.limit:
                break
        if silent and len(hits) < self.limit:
            # An engine stays suspended for minutes at least, so asking again is left to the next run.
            engines = self.client.quote(", ".join(sorted(silent)))
            raise ServiceError(f"Some engines of {self.location} did not answer: {engines}.")

    def _page(self, word: str, number: int) -> tuple[Hits, set[str]]:
        question = {"q": f'"{word}"', "format": "json", "language": self.lang, "pageno": number}
        try:
            return self.client.json("/search", params=question, read=_read)
        except UnusableError as error:
            if error.status != 403:
                raise
            raise UnusableError(f"{error} Add json to search.formats in the instance's settings.yml.") from error


def _read(answer: Any) -> tuple[Hits, set[str]]:
    hits: Hits = {}
    for hit in answer["results"]:
        if url := hit.get("url"):
            hits.setdefault(url, page_of(from_text(hit.get("content") or ""), from_text(hit.get("title") or ""), url))
    engines = answer.get("unresponsive_engines") or []
    return hits, {engine if isinstance(engine, str) else str(engine[0]) for engine in engines}

"""One text field of an OpenSearch or Elasticsearch index."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from morphindex.errors import OptionError, ServiceError
from morphindex.harvest.harvester import BETWEEN_FRAGMENTS, Answers, Estimate, Hits, PartialError, Service, page_of
from morphindex.runtime.http import API_KEY, PASSWORD, USER, Client, UnusableError
from morphindex.text.tokeniser import words_of

_TEXT_TYPES = ("text", "match_only_text", "search_as_you_type")
_UNSTEMMED = (None, "standard", "simple", "whitespace")
# A document longer than the index's limit, by default a million characters, fails the search unless the request cuts
# it. OpenSearch and Elasticsearch each refuse the other's name for that, and old versions refuse both.
_CUT_NAMES = ("max_analyzer_offset", "max_analyzed_offset")
_CUT_CHARACTERS = 999_999


class OpenSearch(Service):
    page_size = Service.most_hits

    def __init__(self, client: Client, index: str, field: str, lang: str, limit: int) -> None:
        if not index.strip(". "):
            raise OptionError("--from opensearch needs --index, the name of an index or alias on the server.")
        self._index, self._field, self._path = index, field, "/" + quote(index, safe="*,")
        self._cut_names = list(_CUT_NAMES)
        location = f"{client.url.rstrip('/')}{self._path}#{field}"
        super().__init__(client.sign_in_to_opensearch(), location, lang, limit)

    def estimate(self, words: int) -> Estimate:
        estimate = super().estimate(words)
        return estimate._replace(requests=estimate.requests + bool(words))  # the mapping

    def answers(self, words: list[str]) -> Iterator[Answers]:
        self._check_field()
        yield from super().answers(words)

    def _check_field(self) -> None:
        """A search in a mistyped field succeeds, with no hits."""
        try:
            fields = self.client.json(f"{self._path}/_mapping", read=_text_fields)
        except UnusableError as error:
            login = f"Check ${USER} and ${PASSWORD}, or ${API_KEY}."
            remedies = {401: login, 403: "The user must be allowed to read the mapping.", 404: "Check --index."}
            raise UnusableError(f"{error} {remedies.get(error.status or 0, '')}".strip()) from error
        if self._field not in fields:
            known = self.client.quote(", ".join(fields)) or "none"
            raise OptionError(f"'{self._index}' has no text field '{self._field}'. Give --field one of: {known}.")
        if (analyzer := fields[self._field]) not in _UNSTEMMED:
            self.notes.append(
                f"'{self._field}' has the analyzer '{self.client.quote(analyzer)}'. If that stems, hits may hold "
                "other forms than the word; an unstemmed field avoids this."
            )

    def search(self, word: str, hits: Hits) -> None:
        # `match` would find any one part of `e-mail`.
        kind = "match" if len(words_of([word], self.lang)[0]) == 1 else "match_phrase"
        fragment = {"fragment_size": 150, "number_of_fragments": 1}
        cut = dict.fromkeys(self._cut_names[:1], _CUT_CHARACTERS)
        question = {
            "size": self.limit,
            "_source": ["title", "url"],
            "query": {kind: {self._field: word}},
            "highlight": {"pre_tags": [""], "post_tags": [""], "fields": {self._field: fragment}, **cut},
        }
        try:
            hits.update(self.client.json(f"{self._path}/_search", body=question, read=self._read))
        except ServiceError as error:
            if not any(f"unknown field [{name}]" in str(error) for name in cut):
                raise
            del self._cut_names[0]
            self.search(word, hits)

    def _read(self, answer: Any) -> Hits:
        hits: Hits = {}
        for hit in answer["hits"]["hits"]:
            index, name, fields = hit.get("_index", self._index), hit["_id"], hit.get("_source", {})
            address = f"{self.client.url.rstrip('/')}/{quote(index, safe='')}/_doc/{quote(name, safe='')}"
            # With empty tags and no encoder, a fragment is the stored text itself.
            text = BETWEEN_FRAGMENTS.join(hit.get("highlight", {}).get(self._field, []))
            hits[index, name] = page_of(text, fields.get("title") or name, fields.get("url") or address)
        if answer.get("timed_out") or answer.get("_shards", {}).get("failed"):
            cause = "timed out" if answer.get("timed_out") else "failed on some shards"
            raise PartialError(f"The search {cause} on {self.client.url}, which gave only part of the hits.", hits)
        return hits


def _text_fields(mappings: Any) -> dict[str, str | None]:
    """The analyzer of each field that `match` can search, in any of the indexes."""

    def below(parent: Any, prefix: str) -> Iterator[tuple[str, str | None]]:
        for name, field in (parent.get("properties", {}) | parent.get("fields", {})).items():
            if field.get("type") in _TEXT_TYPES:
                yield prefix + name, field.get("analyzer")
            if field.get("type") != "nested":
                yield from below(field, f"{prefix}{name}.")

    return dict(field for index in mappings.values() for field in below(index["mappings"], ""))

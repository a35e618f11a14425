"""The stemmer that people really run: an OpenSearch or Elasticsearch analyser, asked through `_analyze`."""

import json
import re
import uuid
from bisect import bisect_right
from itertools import accumulate
from typing import Any
from urllib.parse import parse_qsl, quote

from morphindex.errors import StemmerError
from morphindex.runtime.http import Client, checked_url
from morphindex.stemmers.base import Stemmer

# An answer may hold 10,000 tokens (`index.analyze.max_token_count`), and one word can give several.
_BATCH_WORDS = 500
# Settings that name a file, a synonym set or a dictionary, whose content can change while they stay the same.
_OUTSIDE_SETTINGS = re.compile(r'_path":|"synonyms_set":|"hunspell"|"user_dictionary":')

_Token = dict[str, Any]


def analyser_stemmer(argument: str, lang: str) -> Stemmer:
    """`argument` is URL/INDEX?field=NAME, URL/INDEX?analyzer=NAME or, for a built-in one, URL?analyzer=NAME."""
    address, _, query = argument.partition("?")
    url = checked_url(address).rstrip("/").removesuffix("/_analyze")
    match parse_qsl(query, keep_blank_values=True):
        case [("analyzer" | "analyser" | "field" as given, name)] if name:
            kind = given.replace("analyser", "analyzer")
        case _:
            raise StemmerError(f"Name one analyser after {url}: add ?analyzer=NAME, or /INDEX?field=NAME.")

    def stem(words: list[str]) -> list[str]:
        with Client(url).sign_in_to_opensearch() as client:
            batches = (words[start : start + _BATCH_WORDS] for start in range(0, len(words), _BATCH_WORDS))
            return [stem for batch in batches for stem in _stems(client, {kind: name, "text": batch})]

    with Client(url).sign_in_to_opensearch() as client:
        settings = client.json(read=_settings)
        if kind == "field":
            settings += _field_mapping(client, name)
    version = uuid.uuid4() if _OUTSIDE_SETTINGS.search(settings) else uuid.uuid5(uuid.NAMESPACE_URL, settings)
    return Stemmer(f"opensearch:{url}?{kind}={quote(name)}", version.hex, stem)


def _settings(answer: dict[str, Any]) -> str:
    """What decides the stems: a server's version, or an index's analysis settings."""
    if "cluster_name" in answer:
        return json.dumps(answer["version"], sort_keys=True)
    indexes = [index["settings"]["index"] for index in answer.values()]
    return json.dumps(
        [[index.get(key) for key in ("uuid", "version", "analysis")] for index in indexes], sort_keys=True
    )


def _field_mapping(client: Client, field: str) -> str:
    """`_analyze` answers for a mistyped field too, with the default analyser."""
    mappings = client.json(
        f"/_mapping/field/{quote(field, safe='')}",
        read=lambda answer: [index["mappings"].get(field) for index in answer.values()],
    )
    if not mappings or not all(mappings):
        raise StemmerError(f"{client.url} has no field '{field}'. Give the URL of an index, and one of its fields.")
    return json.dumps(mappings, sort_keys=True)


def _stems(client: Client, request: dict[str, Any]) -> list[str]:
    def grouped(tokens: list[_Token]) -> list[list[_Token]]:
        return _by_word(request["text"], tokens)

    def explained(answer: dict[str, Any]) -> list[list[_Token]]:
        detail = answer["detail"]
        last = (detail.get("tokenfilters") or [detail.get("analyzer") or detail["tokenizer"]])[-1]
        return grouped(last["tokens"])

    found = client.json("/_analyze", body=request, read=lambda answer: grouped(answer["tokens"]))
    if any(len({token["position"] for token in tokens}) < len(tokens) for tokens in found):
        # Only the long answer tells the unstemmed copy that `keyword_repeat` keeps from the stem beside it.
        found = client.json("/_analyze", body=request | {"explain": True, "attributes": ["keyword"]}, read=explained)
    return list(map(_stem, found))


def _by_word(words: list[str], tokens: list[_Token]) -> list[list[_Token]]:
    """Offsets count UTF-16 units, and run on through the texts of a request with a gap of one."""
    stops = list(accumulate(len(word.encode("utf-16-le")) // 2 + 1 for word in words))
    found: list[list[_Token]] = [[] for _ in words]
    for token in tokens:
        kept = {"text": str(token["token"]), "position": int(token["position"]), "keyword": token.get("keyword", False)}
        found[bisect_right(stops, token["start_offset"])].append(kept | {"synonym": token.get("type") == "SYNONYM"})
    return found


def _stem(tokens: list[_Token]) -> str:
    """One token for each position. Added synonyms are no stems, nor are a compound's parts, which are shorter."""
    best: dict[int, str] = {}
    own = [token for token in tokens if not token["synonym"]] or tokens
    for token in sorted(own, key=lambda token: (token["position"], token["keyword"], -len(token["text"]))):
        best.setdefault(token["position"], token["text"])
    return " ".join(best.values())

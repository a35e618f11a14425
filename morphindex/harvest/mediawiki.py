"""Wikipedia and other wikis, through the Action API's `list=search`."""

import re
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

from morphindex.errors import ServiceError
from morphindex.harvest.harvester import (
    BETWEEN_FRAGMENTS,
    MAX_MARKUP,
    Hits,
    PartialError,
    Service,
    add_new,
    from_html,
    page_of,
    tidy,
    untagged,
)
from morphindex.runtime.http import Pace, PassingError, UnusableError
from morphindex.text.markup import decoded

# Wikimedia allows an identified client 200 requests a minute, and asks for 5 s after a slow answer or a refusal.
PACE = Pace(gap=0.3, after_slow=5.0, back_off=5.0)
_WIKIMEDIA = re.compile(
    r"(.+\.)?(wiki(pedia|books|data|media|news|quote|source|versity|voyage)|wiktionary|mediawiki)\.org\.?"
)
_SUBDOMAINS = {"nb": "no"}
_PASSING = {"maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error"}
_UNUSABLE = {"search-text-disabled", "readapidenied"}
_MAX_BARREN_PAGES = 3


# MediaWiki's own search cuts a line 75 characters from the match, even within a word (SearchHighlighter.php).
_CUT_START = re.compile(r"^\.\.\.\S*(?=[^<]{30})")
# It marks the end only if that makes the line shorter, so 76 characters after the last match are a cut too.
_AFTER_MATCH = 76
_LAST_WORD = re.compile(r"\s[^\s<>]*$")
_TEMPLATE = re.compile(r"\{\{[^{}]*\}\}")
# In order. A fragment can start or end inside any construct.
_WIKITEXT = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"<!--.*?(?:-->|$)|<ref\b[^<>]*/>|<ref\b.*?(?:</ref>|$)", ""),
        (r"^.*(?:\}\}|</ref>|-->)|\{\{.*", "…"),
        (r"\[\[(?:category|file|image):[^\[\]]*(?:\]\]|$)", ""),
        (r"^[^\[\]]*\|(?=[^\[\]]*\]\])", "…"),
        (r"\[\[(?:[^\[\]]*\|)?|\]\]|'{2,}|__[A-Z]+__", ""),
        (r"\[(?:https?:)?//[^\s\]]*\s*([^\]]*)\]?", r"\1"),
        (r"^(?:\{\||\|[-}]).*|^[*#:;=|!]+|=+\s*$", ""),
        (r"\|\||!!", BETWEEN_FRAGMENTS),
        (r"&(?:nbsp|thinsp);", " "),
        (r"&[nm]dash;", "–"),
    )
]


def wikipedia_url(lang: str) -> str:
    return f"https://{_SUBDOMAINS.get(lang, lang)}.wikipedia.org/w/api.php"


def is_wikimedia(url: str) -> bool:
    return _WIKIMEDIA.fullmatch(urlsplit(url).hostname or "") is not None


class MediaWiki(Service):
    page_size = 500

    def search(self, word: str, hits: Hits) -> None:
        question = {
            "action": "query",
            "list": "search",
            "format": "json",
            "formatversion": 2,
            "errorformat": "plaintext",  # gives warnings a code
            "maxlag": 5,
            "srsearch": f'"{word}"',  # without quotes the wiki's stemmer would shape the corpus
            "srwhat": "text",
            "srnamespace": 0,
            "srprop": "snippet",
            "srlimit": min(self.limit, self.page_size),
        }
        onward: dict[str, Any] = {}
        barren = 0
        while barren < _MAX_BARREN_PAGES:
            found, onward = self.client.json(params=onward | question, read=self._read)
            barren = 0 if add_new(hits, found) else barren + 1
            if not onward or len(hits) >= self.limit:
                return
        raise ServiceError(f"{self.location} keeps offering more pages, but they hold no new hits.")

    def _read(self, answer: Any) -> tuple[Hits, dict[str, Any]]:
        for error in [answer["error"]] if "error" in answer else answer.get("errors", []):
            code = error["code"]
            if code == "cirrussearch-offset-too-large":
                return {}, {}
            kind = PassingError if code in _PASSING else UnusableError if code in _UNUSABLE else ServiceError
            said = self.client.quote(f"{code}: {error.get('text') or error.get('info')}")
            raise kind(f"{self.location} answered {said}.")
        hits: Hits = {}
        for hit in answer["query"]["search"]:
            snippet = hit.get("snippet") or ""
            text = from_wikitext(snippet) if snippet.endswith("\n") else from_html(snippet)
            place = urlencode({"title": hit["title"].replace(" ", "_"), "curid": hit["pageid"]})
            hits[hit["pageid"]] = page_of(text, hit["title"], urljoin(self.location, f"index.php?{place}"))
        if re.search("timed?.?out|partial", str(answer.get("warnings")), re.IGNORECASE):
            raise PartialError(f"The search timed out on {self.location}, which gave only part of the hits.", hits)
        return hits, dict(answer.get("continue", {}))


def from_wikitext(snippet: str) -> str:
    """A wiki without CirrusSearch gives lines of the page's source, as HTML."""
    lines = []
    for line in snippet[:MAX_MARKUP].splitlines():
        line = decoded(untagged(_whole_words(line)))
        while (shorter := _TEMPLATE.sub("", line)) != line:
            line = shorter
        for pattern, replacement in _WIKITEXT:
            line = pattern.sub(replacement, line)
        lines.append(untagged(line).strip())
    return re.sub("…(?: ?…)+", "…", tidy(BETWEEN_FRAGMENTS.join(filter(None, lines))))


def _whole_words(line: str) -> str:
    _, match, after = line.rpartition("</span>")
    if match and len(decoded(after)) >= _AFTER_MATCH:
        line = _LAST_WORD.sub(" …", line)
    return _CUT_START.sub("…", line)

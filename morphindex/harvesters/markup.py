"""Snippets as plain text. Fragments are parted by an ellipsis, which no sentence runs across."""

import re

from morphindex.text.markup import decoded

BETWEEN_FRAGMENTS = " … "
# No snippet is this long, and the patterns below would be slow on one that was.
_MAX_CHARACTERS = 10_000

_BREAK = re.compile(r"</?(?:br|p|div|li|tr|td|h[1-6])\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_SPACED_ELLIPSIS = re.compile(r"\. \. \.|[⋯᠁]")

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


def from_text(snippet: str) -> str:
    return _tidy(snippet[:_MAX_CHARACTERS])


def from_html(snippet: str) -> str:
    """Tags go first, so that escaped ones stay text. They leave no space, as a highlight can end within a word."""
    return _tidy(decoded(_untagged(snippet[:_MAX_CHARACTERS])))


def from_wikitext(snippet: str) -> str:
    """A wiki without CirrusSearch gives lines of the page's source, as HTML."""
    lines = []
    for line in snippet[:_MAX_CHARACTERS].splitlines():
        line = decoded(_untagged(_whole_words(line)))
        while (shorter := _TEMPLATE.sub("", line)) != line:
            line = shorter
        for pattern, replacement in _WIKITEXT:
            line = pattern.sub(replacement, line)
        lines.append(_untagged(line).strip())
    return re.sub("…(?: ?…)+", "…", _tidy(BETWEEN_FRAGMENTS.join(filter(None, lines))))


def _whole_words(line: str) -> str:
    _, match, after = line.rpartition("</span>")
    if match and len(decoded(after)) >= _AFTER_MATCH:
        line = _LAST_WORD.sub(" …", line)
    return _CUT_START.sub("…", line)


def _untagged(text: str) -> str:
    return _TAG.sub("", _BREAK.sub(BETWEEN_FRAGMENTS, text))


def _tidy(text: str) -> str:
    return _SPACED_ELLIPSIS.sub("…", " ".join(text.split()))

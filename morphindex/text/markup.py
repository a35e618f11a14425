"""A snippet as its reader would see it: without tags, entities, or the hyphens of words that a line end broke."""

import html
import re
from html.entities import html5

BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main menu nav ol option p pre section summary table "
    "tbody td tfoot th thead title tr ul".split()
)
# These may stand within a word.
INLINE_TAGS = frozenset(
    "a abbr b bdi bdo big cite code del dfn em font i ins kbd mark q ruby s samp small span strike strong sub sup "
    "time tt u var wbr".split()
)
_OTHER_TAGS = "audio br button iframe img input label link meta noscript nowiki picture ref source svg video".split()
HTML_TAGS = BLOCK_TAGS.union(INLINE_TAGS, _OTHER_TAGS)

# Comments, declarations, code, note numbers, a terminal's colours and WikiExtractor's labels.
# No scan passes the next opening of its kind.
_UNSEEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1\s*>|<[!?](?:doctype|xml)[^<>]*>|<!\[CDATA\[|\]\]>"
    r"|<sup\b[^<>]*>(?:<a\b[^<>]*>)?[\d,\[\]]+(?:</a>)?</sup>|\x1b\[[\d;]*m|(?:Section|BULLET)::::",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(
    r"""<(/?)([a-z][\w:-]*+)((?:\s*+[\w:-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))?+)*+)\s*+(/?)>""",
    re.IGNORECASE | re.ASCII,
)
_END_TAG = re.compile(r"</([\w:-]+)>")
# Without a whole name and its semicolon, `html.unescape` would also rewrite text such as `x&notes`.
_ENTITY = re.compile(r"&(#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,6};|\w{1,32};|(?:nbsp|quot|amp)\b)")
_AMPERSAND = re.compile("&(?:amp;)+")
_BROKEN_WORD = re.compile(r"[-\u00ad\u2010](?<=[^\W\d].)[ \t]*\r?\n[ \t]*(?=([^\W\d]+))")
# Before these a hyphen stands for what two compounds share: Ein- und Ausgang.
CONJUNCTIONS = frozenset("and or und oder bzw sowie och og eller ja tai sekä és vagy".split())


def plain(text: str) -> str:
    """A tag that ends a paragraph leaves a blank line. A bare `a<b and c>d` is no tag."""
    text = _untagged(text)
    if "&" in text and (unescaped := decoded(_AMPERSAND.sub("&", text))) != text:
        text = _untagged(unescaped)  # feeds and dumps escape their markup, some more than once
    return unbroken(text)


def decoded(text: str) -> str:
    return _ENTITY.sub(lambda name: html.unescape(name[0]) if name[1][0] == "#" or name[1] in html5 else name[0], text)


def unbroken(text: str) -> str:
    return _BROKEN_WORD.sub(_mended, text) if "\n" in text else text


def _mended(hyphen: re.Match[str]) -> str:
    rest = hyphen[1]
    capitals = rest.isupper() and hyphen.string[hyphen.start() - 1].isupper()
    parted = rest in CONJUNCTIONS or (rest[0].isupper() and not capitals)
    return hyphen[0] if parted and hyphen[0][0] != "\u00ad" else ""


def _untagged(text: str) -> str:
    if "<" not in text and "\x1b" not in text and "::::" not in text:
        return text
    closed = set(_END_TAG.findall(text))

    def replacement(tag: re.Match[str]) -> str:
        end, written, attributes, empty = tag.groups()
        name = written.lower()
        # `List<String>` and `<unk>` are text.
        if not ("=" in attributes or (not attributes and (name in HTML_TAGS or end or empty or written in closed))):
            return tag[0]
        return "\n\n" if name in BLOCK_TAGS else "" if name in INLINE_TAGS else "\n" if name == "br" else " "

    return _TAG.sub(replacement, _UNSEEN.sub(lambda unseen: "" if unseen[0][0] == "\x1b" else " ", text))

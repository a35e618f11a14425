"""A snippet as its reader would see it: without tags, entities, addresses, or the hyphens that line ends put in."""

import html
import re
from collections.abc import Callable, Iterable
from functools import cache
from html.entities import html5
from itertools import product
from string import ascii_letters, digits
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, bounds_of
from morphindex.runtime.kernels import late_kernel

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

# Comments, declarations, code, note numbers and a terminal's colours.
# No scan passes the next opening of its kind.
_UNSEEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1\s*>|<[!?](?:doctype|xml)[^<>]*>|<!\[CDATA\[|\]\]>"
    r"|<sup\b[^<>]*>(?:<a\b[^<>]*>)?[\d,\[\]]+(?:</a>)?</sup>|\x1b\[[\d;]*m",
    re.IGNORECASE | re.DOTALL,
)
# With WikiExtractor's labels. A pattern that can start with a letter is searched for ten times as slowly.
_UNSEEN_OR_LABEL = re.compile(f"{_UNSEEN.pattern}|(?:Section|BULLET)::::", _UNSEEN.flags)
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
# A snippet of this many bytes is also stored without its markup, since to remove that again would slow a query.
LONG_SNIPPET = 100_000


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

    unseen = _UNSEEN_OR_LABEL if "::::" in text else _UNSEEN
    return _TAG.sub(replacement, unseen.sub(lambda found: "" if found[0][0] == "\x1b" else " ", text))


class Mask(NamedTuple):
    """An exception to "a word is a run of letters": what looks like words and is none, or a sign that is part of one.

    The scanner cuts a masked copy of the text, which has the same length in bytes: blanks in place of the first kind,
    and letters in place of the second. One compiled pass finds the few texts that a pattern can match at all.
    """

    cues: list[bytes]  # every match has one of these pairs of bytes
    apply: Callable[[str], str]
    lang: str | None = None


def _pairs(firsts: str, seconds: Iterable[int] | str) -> list[bytes]:
    seconds = seconds.encode() if isinstance(seconds, str) else seconds
    return list(map(bytes, product(firsts.encode(), seconds)))


def _filled(filler: str, pattern: str, part: str = "") -> Callable[[str], str]:
    """A search is quick only for a pattern that starts with a fixed sign. Any other names such a `part` of itself."""
    return lambda text: (
        re.sub(pattern, lambda found: filler * len(found[0].encode()), text) if re.search(part, text) else text
    )


_MARKUP = [
    *_pairs("<", ascii_letters + "/!?"),
    *_pairs("&", ascii_letters + "#"),
    b"\x1b[",
    b"::",
    *(bytes([byte, 10]) for byte in b"- \t\r\xad\x90"),  # a line's end after a hyphen, which blanks may follow
]
# An address ends before the punctuation that follows it. Text without spaces goes on straight after one.
_PATH = r"""[^\s<>"\[\]…“”«»\u3000-\u9fff\uff00-\uffef]*(?<![.,;:!?')’،؟])"""
_WEB = rf"(?i)(?:(?:https?|s?ftp|file)://|(?<!\w)www\d?\.(?=[\w-]+\.\w)){_PATH}"
_DOMAIN = r"\.(?:com|org|net|edu|gov|info|io|ly|co|be|me|de)/"
_BARE_WEB = rf"(?<![\w.@-])[a-z\d-]{{1,63}}(?:\.[a-z\d-]{{1,63}}){{0,4}}{_DOMAIN}{_PATH}"
_MAIL = r"(?a)(?:mailto:|(?<![\w.%+-]))[\w.%+-]{1,64}@(?:[\w-]{1,63}\.){1,5}(?:[a-z]{2,24}|[A-Z]{2,24})\b"
# Numbers of notes, Wikipedia's remarks, and any short bracket that clings to the end of a clause. `[he] said` is text.
_NOTE = (
    r"\[(?:(?:(?:(?:[nN]ote|nb|Anm\.|[a-zA-Z]) )?\^?\d{1,3}(?: ?[-–,] ?\d{1,3}){0,20}"
    r"|[a-z ]{1,30}(?: needed|\?)|edit)\]"
    r"""|(?:(?<=[.,;:!?)\]]\[)(?<!\.\.\[)|(?<=[.!?]["”»]\[))[^\[\]\n]{1,40}\](?![(a-z])"""
    r"|(?<=\w\[)(?:[a-z]|[^\[\]\s]{1,20}(?: [^\[\]\s]{1,20}){1,4})\](?![(\w]))"
)
# A colon before `in` and more words is mostly a colon that lacks its space.
_GENDER = r"[*:_/](?<=[a-zäöüß]{3}.)(?<!ßen.)(?<!ussen.)-?(?=innen|Innen\b|in\b(?:(?<!:in)|(?<=er:in)|(?! \w)))"
_MASKS = [
    Mask([b":/", b"ww", b"WW"], _filled(" ", _WEB, r"[:.](?://|(?<=[wW]{3}.)|(?<=www\d.))")),
    Mask(_pairs("mgtuvoye", "/"), _filled(" ", _BARE_WEB, _DOMAIN)),
    Mask(_pairs("@", ascii_letters + digits), _filled(" ", _MAIL)),
    Mask(_pairs("[", range(256)), _filled(" ", _NOTE)),
    Mask([b"++"], _filled("x", r"\+\+(?<=[a-zA-Z]\+\+)(?![+a-zA-Z])")),
    Mask([f"{letter}#".encode() for letter in ascii_letters], _filled("x", r"#(?<=\b[a-zA-Z]#)(?![\w#])")),
    Mask([b'"\xd7'], _filled("x", '"(?<=[\u0591-\u05c7א-ת]")(?=[א-ת])')),
    Mask([b",\xcf", b",\xce"], _filled("x", r"(?i),(?:(?<=\b[όο\u1f79ὅ],)|(?<=\bο\u0301,))(?=τι(?:\b|δ))")),
    Mask([*_pairs("*:_/", "iI"), b"/-"], _filled("x", _GENDER), "de"),
]
_HAS_MARKUP = 1 << len(_MASKS)


def without_markup(data: Array, offsets: Array) -> tuple[Array, Array]:
    """Packed texts, each made `plain`."""
    return _plain(data, offsets, _cues(data, offsets, _cue_table("")))


def masked(data: Array, offsets: Array, lang: str, has_markup: bool) -> tuple[Array, Array, Array]:
    """Packed texts without markup, their masked copy, and the offsets in both."""
    cues = _cues(data, offsets, _cue_table(lang))
    if has_markup and (found := _plain(data, offsets, cues))[0] is not data:
        return masked(*found, lang, False)
    copy, rows = data.copy(), np.flatnonzero(cues % _HAS_MARKUP)
    for bits, start, stop in zip(cues[rows].tolist(), offsets[rows].tolist(), offsets[rows + 1].tolist(), strict=True):
        text = before = str(data[start:stop].data, "utf-8")
        for bit, mask in enumerate(_MASKS):
            if bits >> bit & 1:
                text = mask.apply(text)
        if text is not before:
            copy[start:stop] = np.frombuffer(text.encode(), np.uint8)
    return data, copy, offsets


def _plain(data: Array, offsets: Array, cues: Array) -> tuple[Array, Array]:
    parts: list[bytes | memoryview] = []
    done, sizes = 0, np.diff(offsets)
    for row in np.flatnonzero(cues & _HAS_MARKUP).tolist():
        start, stop = offsets[row : row + 2].tolist()
        text = str(data[start:stop].data, "utf-8")
        if (changed := plain(text)) != text:
            parts += [data[done:start].data, encoded := changed.encode()]
            done, sizes[row] = stop, len(encoded)
    if not parts:
        return data, offsets
    return np.frombuffer(bytearray().join([*parts, data[done:].data]), np.uint8), bounds_of(sizes)


@cache
def _cue_table(lang: str) -> Array:
    """For each pair of bytes, a bit for each mask that it is a cue of."""
    table = np.zeros(1 << 16, np.uint16)
    for bit, mask in enumerate([*_MASKS, Mask(_MARKUP, plain)]):
        if mask.lang in (None, lang):
            table[np.frombuffer(b"".join(mask.cues), "<u2")] |= 1 << bit
    return table


@late_kernel
def _cues(data: Array, offsets: Array, table: Array) -> Array:
    """For each text, the bits of all its pairs of bytes. numpy's lookup takes three to five times as long."""
    cues = np.zeros(len(offsets) - 1, np.uint16)
    for text in range(len(cues)):
        bits = np.uint16(0)
        for at in range(np.uint64(offsets[text] + 1), np.uint64(offsets[text + 1])):
            bits |= table[np.uint64(data[at - np.uint64(1)]) | np.uint64(data[at]) << np.uint64(8)]
        cues[text] = bits
    return cues

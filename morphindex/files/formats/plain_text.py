"""Plain text: by the line, or by the paragraph if it is hard-wrapped."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress, count, pairwise, starmap

from morphindex.files.document import Document, Entries, Entry, Format, Gathering, paragraphs
from morphindex.text.markup import CONJUNCTIONS, unbroken

UNITS = ("line", "paragraph", "file")
_CLOSED = re.compile(r"""[.!?…:;؟۔।。！？][\s"'’”“»«)\]]*$""")
_STOP = re.compile(r"""[.!?؟۔।]["'’”“»«)\]]*(?:\s|$)""")
_HYPHENS = "-\u00ad\u2010"
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)?")
_PARTS = re.compile(r"\b([^\W\d]+)-\n([^\W\d]+)")
_LAST = 60  # so many characters at a line's end tell how it ends
# Where nothing else ends a wrapped paragraph, a line that ends a sentence does, after this many lines.
_LONG_PARAGRAPH = 200


def _read(document: Document) -> Iterator[Entry | Entries]:
    unit = document.layout.unit
    if unit == "file":
        return _whole(document)
    if unit == "paragraph":
        found = paragraphs(document)
    elif unit is None and (width := wrapped_at(document)):
        document.log.add("Joined the lines of hard-wrapped files, which --unit line prevents", document.name)
        found = _wrapped_paragraphs(document, width)
    else:
        return starmap(_filled, document.runs())
    join = _joiner(document)
    return ((start, join(lines), "") for start, lines in found)


def _filled(first: int, lines: list[str]) -> Entries:
    texts = list(map(str.strip, lines))
    numbers = list(compress(count(first), texts))
    return Entries(numbers, list(filter(None, texts)), [""] * len(numbers))


def wrapped_at(document: Document) -> int | None:
    """The width of a text whose lines mostly break off in mid-sentence, and only where they are full."""
    lines = document.sample[:2000]
    pairs = [(line, after.lstrip()) for line, after in pairwise(lines) if line and after]
    lengths = sorted(len(line) for line, _ in pairs)
    if not pairs or not 25 <= (width := lengths[len(lengths) * 9 // 10]) <= 200:
        return None
    unclosed = [(line, after) for line, after in pairs if not _CLOSED.search(line[-_LAST:])]
    broken = [after for line, after in unclosed if _is_full(line, after, width)]
    longest = sorted(map(len, filter(None, lines)))
    # Headlines start with capitals, and lists of queries or lower-cased sentences have no stops.
    running = sum(not after[0].isupper() for after in broken)
    stops = sum(len(_STOP.findall(line)) for line in lines)
    plainly = (
        len(broken) >= max(0.75 * len(unclosed), 0.25 * len(pairs), 3 if pairs[0][0].islower() else 1)
        and 4 * running > len(broken)
        and 12 * stops >= len(pairs)
        and longest[min(len(longest) * 95 // 100, len(longest) - 1 - (len(broken) > 1))] <= 1.25 * width
    )
    return width if plainly else None


def _is_full(line: str, after: str, width: int) -> bool:
    """Whether the next word had no room, give or take the spread of a proportional font."""
    hyphenated = line[-1] in _HYPHENS and line[-2:-1].isalpha()
    return hyphenated or len(line) + 1 + len(after.partition(" ")[0]) > 0.85 * width


def _wrapped_paragraphs(document: Document, width: int) -> Iterator[tuple[int, list[str]]]:
    """A paragraph also ends at a short line, since many files have no blank ones."""
    held = Gathering[str](document)
    for number, line in document.lines():
        text = line.strip()
        if held.parts and (not text or _ends_paragraph(held.parts, text, width)):
            yield held.take()
        if text:
            held.add(number, line, line.rstrip())
    if held.parts:
        yield held.take()


def _ends_paragraph(held: list[str], after: str, width: int) -> bool:
    if _is_full(held[-1], after, width):
        return len(held) >= _LONG_PARAGRAPH and bool(_CLOSED.search(held[-1][-_LAST:]))
    return not after[0].islower() and (2 * len(held[-1]) < width or bool(_CLOSED.search(held[-1][-_LAST:])))


def _joiner(document: Document) -> Callable[[list[str]], str]:
    @cache
    def evidence() -> tuple[set[str], bool]:
        """The words of the file's head, and whether its lines break only at hyphens that are there anyway."""
        head = "\n".join(map(str.strip, document.sample)).lower()
        words, breaks = set(_WORD.findall(_PARTS.sub("", head))), _PARTS.findall(head)
        broken = sum(first + second in words for first, second in breaks)
        return words, sum(len(second) > 3 and second in words for _, second in breaks) > 2 * broken

    def hyphen(parts: re.Match[str]) -> str:
        """It stays in a word that the head spells with one, or whose parts alone it has as words."""
        first, second, (words, never_breaks) = parts[1].lower(), parts[2].lower(), evidence()
        apart = f"{first}-{second}" in words or (min(len(first), len(second)) > 3 and {first, second} <= words)
        stays = never_breaks or (apart and first + second not in words)
        return f"{parts[1]}-{parts[2]}" if stays and second not in CONJUNCTIONS else parts[0]

    def join(lines: list[str]) -> str:
        text = "\n".join(map(str.strip, lines))
        return unbroken(_PARTS.sub(hyphen, text) if "-\n" in text else text).replace("\n", " ")

    return join


def _whole(document: Document) -> Iterator[Entry]:
    held = Gathering[str](document)
    for number, line in document.lines():
        if held.parts or not line.isspace():
            held.add(number, line, line.strip())
    start, lines = held.take()
    if lines:
        yield start, "\n".join(lines), ""


FORMATS = [Format("text", ".txt .text .md .rst", "unit encoding", _read)]

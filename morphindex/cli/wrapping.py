"""Text measured in terminal cells, and broken between words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

lazy from rich.cells import cell_len

from morphindex.text.languages import right_to_left

# All but the common signs of Latin, Greek, Cyrillic and Arabic text, which take one cell each.
_UNEVEN = re.compile("[^ -~\xa0-\xac\xae-\u02ff\u0370-\u0482\u060c\u0620-\u064a\u2010-\u2027\u2192]")


def isolated(text: str) -> str:
    """An isolate keeps right-to-left text from swapping places with the cells beside it."""
    return f"\u2068{text}\u2069" if right_to_left(text) else text


def width_of(text: str) -> int:
    if text.isascii() or not _UNEVEN.search(text):
        return len(text)
    # rich gives no width to what follows a joiner, though a terminal draws it unless it is an emoji.
    return cell_len(text.replace("\u200d", "").replace("\u2068", "").replace("\u2069", ""))


def words_of(text: str) -> list[str]:
    """A no-break space stays within its word."""
    return list(filter(None, text.split(" ")))


def wrapped(text: str, width: int) -> list[str]:
    """The lines of a text. A word that is wider than `width` has one of its own."""
    if width_of(text) <= width:
        return [text]
    lines, used = [""], -1
    for word in words_of(text):
        size = width_of(word)
        if used < 0:
            lines[-1], used = word, size
        elif used + 1 + size <= width:
            lines[-1] += " " + word
            used += 1 + size
        else:
            lines.append(word)
            used = size
    return lines


def flowed(items: Iterable[str], width: int, start: str = "", indent: int = 0, gap: str = " ") -> list[str]:
    """Fill lines with items, the first after `start` and the rest indented. None is wider than `width`.

    An item stays whole if a line can hold it. A word takes from the indent before it is split.
    """
    lines, used, space = [start], width_of(start), ""
    for item in items:
        whole = width_of(item) <= width - indent
        for piece in [item] if whole else (piece for word in words_of(item) for piece in chopped(word, width)):
            size = width_of(piece)
            if used + len(space) + size <= width:
                lines[-1] += space + piece
                used += len(space) + size
            else:
                margin = max(0, min(indent, width - size))
                lines.append(" " * margin + piece)
                used = margin + size
            space = " "
        space = gap
    return [line.rstrip(" ") for line in lines if line.strip(" ")]


def chopped(text: str, width: int) -> Iterator[str]:
    """Pieces of at most `width` cells. A letter keeps its marks."""
    if width_of(text) <= width:
        yield text
        return
    piece, used = "", 0
    for letter in text if text.isascii() else map(str, unicodedata.iter_graphemes(text)):
        size = width_of(letter)
        if piece and used + size > width:
            yield piece
            piece, used = "", 0
        piece, used = piece + letter, used + size
    yield piece


def shortened(text: str, width: int) -> str:
    return text if width_of(text) <= width else next(chopped(text, width - 1)).rstrip(" ") + "…"


def shares(least: list[int], most: list[int], room: int) -> list[int]:
    """Widths between the two bounds, as even as they can be, that take up to `room` together."""
    widths = list(least)
    for _ in range(room - sum(least)):
        growing = [at for at, width in enumerate(widths) if width < most[at]]
        if not growing:
            break
        widths[min(growing, key=widths.__getitem__)] += 1
    return widths

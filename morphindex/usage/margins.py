"""The text on either side of a place in UTF-8, with each run of white space as one space."""

import re

from morphindex.text.normalisation import ONE_SENTENCE

_SPACE = re.compile(r"\s+")
# Enough for a character, and for the runs of white space in laid-out text.
_BYTES_FOR_EACH = 8


def before(text: bytes, place: int, width: int) -> str:
    start = max(place - _BYTES_FOR_EACH * (width + 1), 0)
    return _within(text[start:place].decode(errors="ignore")[::-1], width, start > 0)[::-1]


def after(text: bytes, place: int, width: int) -> str:
    stop = place + _BYTES_FOR_EACH * (width + 1)
    return _within(text[place:stop].decode(errors="ignore"), width, stop < len(text))


def _within(text: str, width: int, goes_on: bool) -> str:
    """The cut falls at a space, if there is one: half an Arabic word would be drawn with the wrong letter shapes."""
    text = _SPACE.sub(" ", text.replace(ONE_SENTENCE, ""))
    if len(text) <= width and not goes_on:
        return text
    cut = text.rfind(" ", 0, width + 1)
    return text[: cut if cut >= 0 else width]

"""Subtitles. Cues are joined until a sentence ends."""

import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

lazy import pysubs2

from morphindex.files.document import Document, Entry, Format, paragraphs, to_json
from morphindex.text.markup import plain

_TIMES = r"\s*+(?:\d+:)?\d\d?:\d\d[.,]\d+ *--> *\d"
_TIMING = re.compile(_TIMES)
_START = re.compile(rf"\s*+(?:WEBVTT\b|\[Script Info\]|(?:\d+ *\n)?{_TIMES})")
# WebVTT's voices, classes and times within a cue.
_CUE_TAG = re.compile(r"</?(?:v|c|lang)(?:[ .][^<>]*)?>|<[\d:.]+>")
_CLOSED = re.compile(r"""(?<!\.\.)[.!?؟。♪)\]]["'’”»]?$""")
_CUES_AT_ONCE, _MAX_CUE_CHARACTERS = 1000, 10_000
# Without a stop, a pause this long ends a snippet, and so does this number of cues.
_PAUSE_MS, _MAX_CUES = 3000, 8


def _read(document: Document) -> Iterator[Entry]:
    held: list[str] = []
    number = start = end = 0
    last = ""
    for at, cue in enumerate(_cues(document), 1):
        lines = [" ".join(line.split()) for line in plain(_CUE_TAG.sub("", cue.plaintext)).split("\n") if line.strip()]
        if len(lines) > 1 and lines[0] == last:  # automatic captions roll: a cue opens with the line before
            del lines[0]
        if not lines or cue.is_comment or (lines == [last] and cue.end - cue.start <= 50):
            continue
        if held and (
            _CLOSED.search(last[-9:]) or not -_PAUSE_MS < cue.start - end < _PAUSE_MS or len(held) == _MAX_CUES
        ):
            yield _entry(number, held, start, end)
            held = []
        if not held:
            number, start = at, cue.start
        held.append(" ".join(lines))
        end, last = cue.end, lines[-1]
    if held:
        yield _entry(number, held, start, end)


def _entry(number: int, texts: list[str], start: int, end: int) -> Entry:
    return number, " ".join(texts), to_json({"start": start / 1000, "end": end / 1000})


def _cues(document: Document) -> Iterator[Any]:
    """pysubs2 reads a whole text, so it is given a part at a time."""
    warnings.filterwarnings("ignore", module="pysubs2")  # of margins and layers, which hold no text
    scripted = document.head.lstrip().startswith("[Script Info]")
    blocks = (line for _, line in document.lines() if line.startswith("Dialogue:")) if scripted else _blocks(document)
    kind = "ass" if scripted else "vtt" if re.search(r"\d\.\d+ *-->", document.head) else "srt"
    while part := list(islice(blocks, _CUES_AT_ONCE)):
        if max(map(len, part)) > _MAX_CUE_CHARACTERS:
            raise document.error(f"a cue is longer than {_MAX_CUE_CHARACTERS:,} characters. Split it.")
        try:
            cues = pysubs2.SSAFile.from_string("".join(part), kind, keep_html_tags=True)
        except ValueError as error:
            raise document.error(f"broken subtitles ({error}). Mend that line.") from error
        if len(cues) < len(part):
            raise document.error("some cues have broken times. Write them like 00:00:01,200 --> 00:00:03,400.")
        yield from cues


def _blocks(document: Document) -> Iterator[str]:
    """Each cue from its times on. pysubs2 would take the names of cues and WebVTT's notes for speech."""
    cue: list[str] = []
    for number, lines in paragraphs(document):
        timed = next((at for at, line in enumerate(lines) if _TIMING.match(line)), None)
        if timed is not None:
            if cue:
                yield "".join([*cue, *lines[: max(timed - 1, 0)], "\n0\n"])  # it drops a last number as the next cue's
            cue = lines[timed:]
        elif lines[0].startswith(("WEBVTT", "NOTE", "STYLE", "REGION")):
            continue
        elif cue and not any("-->" in line for line in lines):
            cue += lines
        else:
            raise document.error("expected a cue's times, such as 00:00:01,200 --> 00:00:03,400.", number)
    if cue:
        yield "".join([*cue, "\n0\n"])


FORMATS = [Format("subtitles", ".srt .vtt .ass .ssa", "encoding", _read, lambda file: _START.match(file.head))]

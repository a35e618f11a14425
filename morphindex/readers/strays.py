"""Files beside a corpus that are no part of it: morphindex's own outputs, and formats that it cannot read."""

import re
from pathlib import PurePath

from morphindex.readers.document import Document
from morphindex.readers.overrides import OVERRIDES_ENDING

_WORD = r"[^\s,]+"
# A line of each export that is sorted: OpenSearch's rules, the two columns of the others, and synonyms.
_RULE = re.compile(rf"{_WORD}(?:, {_WORD})* => {_WORD}")
_STEM = re.compile(r"\S+\t\S+")
_SYNONYMS = re.compile(r"[^\s,.!?]+(?: [^\s,.!?]+)?, [^\s,.!?]+(?: [^\s,.!?]+)?")
_OWN_START = re.compile(
    rb"word1\tword2\tkeep\t"  # synonyms to review
    rb"|\d+ \d+\n\S+ (?:-?\d[\d.e-]*[ \n]|[^\n]{0,400}[\0-\x08\x0e-\x1f])"  # word2vec
    rb"|<!DOCTYPE html>\n<html lang=\"en\"><head>.{0,600} \xc2\xb7 morphindex</title>"
    rb'|\{\n "format": "morphindex'
)
_LEIPZIG_TABLE = re.compile(r"[a-z]{3}[\w-]*_\d{4}[\w-]*-(words|sources|inv_so|inv_w|co_[ns]|sim_w_co|meta)\.txt")
# By the first part of its zip file, since an archive may also hold such documents whole.
_OFFICE = (
    rb"(?s)PK\x03\x04.{26}(mimetypeapplication/vnd\.oasis"
    rb"|(\[Content_Types]|_rels/|docProps/|word/).*?(word|ppt)/\w+\.xml)"
)
_FOREIGN = {
    rb"%PDF-": "a PDF file. Extract its text first, with pdftotext for one",
    rb"\{\\rtf": "an RTF file. Save it as plain text",
    rb"\xd0\xcf\x11\xe0": "an older Office file. Save it as .xlsx or as plain text",
    _OFFICE: "an office document. Save it as plain text or .xlsx",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive. Unpack it first",
}


def is_hidden(path: str) -> bool:
    """Whether a path within a folder or an archive is one that programs keep for themselves."""
    *folders, name = PurePath(path).parts or [""]
    hidden = any(part.startswith((".", "__MACOSX")) for part in (*folders, name))
    return hidden or ".duckdb" in name or name == "_SUCCESS" or name.startswith("~$")


def is_own_output(document: Document) -> bool:
    if document.name.lower().endswith(OVERRIDES_ENDING) or _OWN_START.match(document.start):
        return True
    lines = document.filled
    if not lines or "" in document.sample[: len(lines)]:
        return False
    if all(map(_RULE.fullmatch, lines)):
        return True
    if not (all(map(_STEM.fullmatch, lines)) or all(map(_SYNONYMS.fullmatch, lines))):
        return False
    words, _, stems = map(list, zip(*(line.partition("\t") for line in lines), strict=True))
    # Numbered words are no stems, but an export may start with hundreds of numbers.
    numbered = any(word.isdecimal() and stem.isalpha() for word, stem in zip(words, stems, strict=True))
    return not numbered and words == sorted(words) and words == [word.lower() for word in words]


def is_leipzig_table(document: Document) -> bool:
    """A download of the Leipzig Corpora Collection has these beside its sentences."""
    return _LEIPZIG_TABLE.fullmatch(document.name.rpartition("/")[2]) is not None


def foreign_format(document: Document) -> str | None:
    return next((advice for start, advice in _FOREIGN.items() if re.match(start, document.start)), None)

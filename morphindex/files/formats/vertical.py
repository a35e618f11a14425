"""Vertical files (Sketch Engine, CWB, TreeTagger, the CoNLL tasks): a token a line, between tags or blank lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from morphindex.files.cells import column_of, most
from morphindex.files.document import Document, Entry, Format, Gathering, attributes_of, one_sentence, to_json
from morphindex.files.records import NO_LEMMA, no_column
from morphindex.text.markup import decoded

_TAG = re.compile(r"<(/?)([A-Za-z_][\w.:-]*+)(\s.*?)??(/?)>|<[!?].*>|-DOCSTART-.*|# ?\w[^\t]* = .*")
_ATTRIBUTE = re.compile(r"""\s([\w.:-]+)=(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_DECLARED = re.compile(r"<!-- #vrt positional-attributes: (.*?) *-->")
_LABEL = re.compile(r"[A-Z$][A-Z\d$]*(?:[-.:_|(,][\w.,:|$=-]*)?|[A-Z][a-z\d-]+|[^\w\s]+")
_USUAL_LABEL = re.compile(r"O|[BIES]-[A-Za-z-]+|NN\w*|V[BV]\w*|JJ\w?|DT|PRP|ART|NOUN|VERB|ADJ|ADP|DET|PRON|PUNCT")
_SENTENCES = {"s", "sentence", "sent"}
_PARAGRAPHS = {"p", "paragraph", "doc", "text", "head", "div", "u", "seg", "file"}
_UNKNOWN = {"<unknown>", "@card@", "@ord@", "_", ""}
_LOOSE = re.compile(r" (?=[.,;:!?)\]]+(?: |$))|(?<=[(\[]) ")


class _Shape(NamedTuple):
    separator: str | None
    rows: list[list[str]]
    word: int  # the column of the token itself
    marked: bool  # whether the file tells where its sentences end


def _read(document: Document) -> Iterator[Entry]:
    shape = _shape(document)
    if not shape.separator and not _recognises(document):
        raise document.error("expected a token a line, with tabs before its tags. For prose, give --input-format text.")
    places = [_place(document, shape, column) for column in document.layout.column or ["word"]]
    # Sketch Engine's lempos is the lemma and its part of speech: goat-n.
    tailed = [most((re.search(".-[a-z]$", cell) for cell in column_of(shape.rows, at)), 0.8) for at in places]
    elements: list[tuple[str, dict[str, str]]] = []
    held = Gathering[list[str]](document)

    def sentence(whole: bool) -> Iterator[Entry]:
        fields, (start, rows) = attributes_of(elements), held.take()
        for at, tail in zip(places, tailed, strict=True):
            text = _text(document, start, rows, at, shape.word, tail)
            yield start, one_sentence(text) if whole else text, to_json(fields) if fields else ""

    for number, line in document.lines():
        text = line.strip()
        if not text:
            if held.parts and not any(name in _SENTENCES for name, _ in elements):
                yield from sentence(whole=True)
        elif text[0] in "<-#" and "\t" not in text[:12] and (tag := _TAG.fullmatch(text)):
            closing, name, attributes, empty = tag[1], (tag[2] or "").lower(), tag[3] or "", tag[4]
            within = [known for known, _ in elements]
            if name == "g" and held.parts:
                held.add(number, line, [])
            # Within a sentence, other tags mark names or phrases.
            if name in _SENTENCES or name in _PARAGRAPHS or not (held.parts or _SENTENCES.intersection(within)):
                if held.parts:
                    yield from sentence(whole=name in _SENTENCES)
                if name in within and (closing or name in _SENTENCES or len(elements) > 30):
                    del elements[len(within) - 1 - within[::-1].index(name) :]
                if name and not closing and not empty and len(elements) <= 30:
                    found = _ATTRIBUTE.findall(attributes)
                    elements.append((name, {key: decoded("".join(values)) for key, *values in found}))
        else:
            held.add(number, line, row := text.split(shape.separator))
            if not shape.marked and row[0] in (".", "!", "?"):
                yield from sentence(whole=False)
    if held.parts:
        yield from sentence(whole=shape.marked)


def _text(document: Document, line: int, rows: list[list[str]], at: int, word: int, tailed: bool) -> str:
    """An empty row glues the tokens on its sides."""
    cells = [(row[at] if at < len(row) else "") if row else "\0" for row in rows]
    if tailed:
        cells = [cell[:-2] if cell[-2:-1] == "-" else cell for cell in cells]
    if at != word and not _UNKNOWN.isdisjoint(cells):
        cells = [
            row[min(word, len(row) - 1)] if cell in _UNKNOWN else cell for row, cell in zip(rows, cells, strict=True)
        ]
        document.log.mend(document.name, line, NO_LEMMA)
    text = " ".join(cells)
    if "\0" in text:
        return text.replace(" \0 ", "" if at == word else " ").replace("\0", "")
    return _LOOSE.sub("", text)


def _shape(document: Document) -> _Shape:
    lines = [line.strip() for line in document.sample[:2000]]
    tokens = [line for line in lines if line and not _TAG.fullmatch(line)]
    separator = None if most(" " in line and "\t" not in line for line in tokens) else "\t"
    rows = [line.split(separator) for line in tokens]
    tags = {tag[2] for line in lines if (tag := _TAG.fullmatch(line))}
    marked = bool(_SENTENCES & tags) or "" in "\n".join(lines).strip().split("\n")
    return _Shape(separator, rows, int(most((row[0].isdecimal() and len(row) > 1 for row in rows), 0.9)), marked)


def _place(document: Document, shape: _Shape, column: str) -> int:
    """The lemma's column is that which starts as the token's does, since corpora differ in their order."""
    declared, name = _DECLARED.search(document.head), column.lower()
    width = max(map(len, shape.rows), default=1)
    names = {key.rstrip("/"): at for at, key in enumerate(declared[1].lower().split())} if declared else {}
    names = {"word": shape.word, **names}
    if "lemma" not in names and width > shape.word + 1:
        rows = [row for row in shape.rows if len(row) == width and row[shape.word].isalpha()]

        def likeness(at: int) -> tuple[int, int]:
            pairs = [(row[at], row[shape.word].lower()) for row in rows]
            alike = [
                cell.lower() != word for cell, word in pairs if cell[:2].lower() == word[:2] and not cell.isupper()
            ]
            return 4 * len(alike) > len(pairs), sum(alike)  # a column of lower-cased tokens has no other forms

        if likeness(best := max(range(shape.word + 1, width), key=likeness))[0]:
            names["lemma"] = best
    known = {"text": shape.word, "form": shape.word, **{str(at + 1): at for at in range(width)}, **names}
    if name not in known:
        raise document.error(no_column(column, [*names, f"or a number up to {width}"]))
    return known[name]


def _recognises(document: Document) -> bool:
    """Single tokens between sentence tags, or beside a column of labels."""
    lines = document.filled
    if not lines or most(len(line) > 150 for line in lines) or most((line.lstrip()[0] == "<" for line in lines), 0.8):
        return False
    shape = _shape(document)
    rows, width = shape.rows, len(shape.rows[0]) if shape.rows else 0
    if not most((len(row) == width and not re.search("[ <]", row[shape.word]) for row in rows), 0.8):
        return False
    tagged = any(line.strip().lower() == "</s>" or _DECLARED.match(line) for line in lines)
    if tagged and shape.separator:
        return True
    columns = (column_of(rows, at) for at in range(shape.word + 1, min(width, 8)))
    # Between spaces, any two words in capitals would pass for a token and its label.
    usual = str.isupper if shape.separator else _USUAL_LABEL.fullmatch
    labelled = any(most(map(_LABEL.fullmatch, cells), 0.9) and most(map(usual, cells)) for cells in columns)
    parted = shape.marked or lines[0][0] == "<" or any(row[0] == "." for row in rows)
    return labelled and parted and len(rows) > 2 and (width < 8 or lines[0][0] == "<")


FORMATS = [Format("vertical", ".vert .vrt .vertical .conll", "column encoding", _read, _recognises)]

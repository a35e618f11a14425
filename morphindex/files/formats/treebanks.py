"""CoNLL-U treebanks: a sentence is a snippet, and its comments are its metadata."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

lazy from conllu.exceptions import ParseException
lazy from conllu.parser import parse_comment_line, parse_token_and_metadata

from morphindex.files.cells import most
from morphindex.files.document import Document, Entry, Format, one_sentence, paragraphs, to_json
from morphindex.files.records import NO_LEMMA, no_column

_FIELDS = "id form lemma upos xpos feats head deprel deps misc".split()
_TOKEN = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]+){7,9}")
_DECLARED = re.compile(r"# *global\.columns *=(.*)")


def _read(document: Document) -> Iterator[Entry]:
    declared = _DECLARED.match(document.head)
    names = declared[1].lower().split() if declared else _FIELDS
    columns = [_column(document, column, names) for column in document.layout.column or ["form"]]
    # The parser stops after the last field that it is given, and would otherwise take each one apart.
    last = len(names) if "form" in columns else max(map(names.index, ["form", *columns])) + 1
    as_text = dict.fromkeys(names[:last], lambda cells, at: cells[at])
    of_document: dict[str, Any] = {}
    for number, lines in paragraphs(document):
        comments = [line for line in lines if line[0] == "#"]
        fields = {key.replace(" ", "_"): value for line in comments for key, value in parse_comment_line(line)}
        if "newdoc" in fields or "newdoc_id" in fields:
            of_document = {key: value for key, value in fields.items() if key.startswith(("newdoc", "meta::"))}
        if len(comments) == len(lines):
            continue
        if not lines[len(comments)].startswith("1") or sum(line.startswith("1\t") for line in lines) > 1:
            raise document.error("expected one sentence of CoNLL-U, with a blank line after it.", number)
        if columns == ["form"] and fields.get("text"):
            texts = [str(fields.pop("text"))]
        else:
            try:
                tokens = parse_token_and_metadata("".join(lines[len(comments) :]), names[:last], as_text)
                texts = [_forms(tokens) if name == "form" else _values(tokens, name) for name in columns]
            except (ParseException, KeyError) as error:
                raise document.error("a token lacks columns. Part them with tabs.", number) from error
            if "lemma" in columns and any(token["lemma"] == "_" != token["form"] for token in _words(tokens)):
                document.log.mend(document.name, number, NO_LEMMA)
        fields = {key: value for key, value in (of_document | fields).items() if value is not None}
        fields.pop("global.columns", None)
        yield from ((number, one_sentence(text), to_json(fields) if fields else "") for text in texts)


def _column(document: Document, column: str, names: Sequence[str]) -> str:
    known = {"text": "form", "word": "form", **{str(at): name for at, name in enumerate(names, 1)}}
    name = known.get(column.lower(), column.lower())
    if name not in names or "form" not in names:
        raise document.error(no_column(column, names))
    return name


def _forms(tokens: Sequence[dict[str, str]]) -> str:
    """The text as it was written: a multiword token stands in place of its words."""
    parts, covered = [], ""
    for token in tokens:
        number = token.get("id", "0")
        if covered:
            covered *= number != covered
        elif "." not in number:
            covered = number.partition("-")[2]
            parts += [token["form"], " " * ("SpaceAfter=No" not in token.get("misc", ""))]
    return "".join(parts).strip()


def _words(tokens: Sequence[dict[str, str]]) -> Iterator[dict[str, str]]:
    """Without multiword tokens and empty nodes."""
    return (token for token in tokens if token.get("id", "0").isdecimal())


def _values(tokens: Sequence[dict[str, str]], name: str) -> str:
    values = (token["form"] if name == "lemma" and token[name] == "_" else token[name] for token in _words(tokens))
    # Finnish and Estonian lemmas mark the parts of a compound.
    return re.sub(r"[#=](?<=\w.)(?=\w)", "", " ".join(values)) if name == "lemma" else " ".join(values)


def _recognises(document: Document) -> bool:
    """Its numbers start again with each sentence, where a table's go on."""
    tokens = [line for line in document.filled if line[0] != "#"]
    parted = len(tokens) < len(document.filled) or "" in document.sample[:-1] or "\t_\t" in document.head
    return bool(_DECLARED.match(document.head)) or (parted and most(map(_TOKEN.fullmatch, tokens), 0.9))


FORMATS = [Format("conllu", ".conllu .conllup .conllx", "column encoding", _read, _recognises)]

"""A collection to search: documents, queries and any judgements, found in a folder and checked against each other."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from morphindex.errors import InputError, OptionError, explaining_paths, first_few, mode_of, some
from morphindex.files.document import Layout
from morphindex.files.inputs import InputFiles, extract, files_below
from morphindex.files.reading import STDIN, name_of
from morphindex.files.topics import DOCUMENT_ID, SearchQuery, place_of, read_judgements, read_queries
from morphindex.files.writing import scratch_folder
from morphindex.settings import FilePath

# What a word of a file's path says that it holds. The first that fits counts.
_ROLES = {
    "judgements": {"qrel", "qrels", "judgements", "judgments", "ratings", "label", "labels"},
    "queries": {"query", "queries", "topics", "questions", "log", "querylog", "searches"},
    "documents": {"corpus", "doc", "docs", "documents", "collection", "passages", "product", "products", "catalog"},
}
# The last is the first column of a table without a header.
_IDS = ("_?id", DOCUMENT_ID, "column1")


class SearchCollection(NamedTuple):
    documents: list[str]
    queries: list[SearchQuery]  # if there are judgements, only those that have some
    # For each query, its documents' grades. One that the collection lacks has a number below 0.
    grades: list[dict[int, int]] | None
    notes: list[str]


def read_collection(
    path: FilePath, queries: FilePath | None, judgements: FilePath | None, layout: Layout
) -> SearchCollection:
    """`path` is a folder, an archive of one, or the documents. A folder's judgements serve only its own queries."""
    with explaining_paths(), scratch_folder() as scratch:
        if not (mode := mode_of(path)) and path != STDIN:
            raise InputError(path, "no such file or folder. Check the path.")
        if S_ISREG(mode):
            extract(path, scratch / Path(path).name)
        folder = Path(path) if S_ISDIR(mode) else next(scratch.iterdir(), None)
        found = _files_by_role(folder) if folder else {"documents": [Path(path)]}
        if not (documents := found.get("documents") or found.get("")):
            raise InputError(path, "found no documents here. Name their file, and give --queries and --judgements.")
        if not queries:
            queries, judgements = _one(found, "queries"), judgements or _one(found, "judgements")
        if not queries:
            raise OptionError(f"Found no queries in {path}. Name their file with --queries.")
        collection = _read(name_of(path), InputFiles(documents if folder else [path], layout), queries, judgements)
    if others := [file.name for file in found.get("", []) if file not in documents]:
        collection.notes.append(f"Passed over files whose names do not say what they hold: {some(others)}.")
    return collection


def _read(name: str, files: InputFiles, queries: FilePath, judgements: FilePath | None) -> SearchCollection:
    notes: list[str] = []
    asked = read_queries(queries, files.layout.encoding, notes)
    judged = read_judgements(judgements, files.layout.encoding, notes) if judgements else None
    texts, numbers = _documents(files, judged is not None)
    if not any(texts):
        raise InputError(name, "no document has any text. Check the file, and --column.")
    files.log.keep_textless()
    notes += files.log.notes
    if empty := texts.count(""):
        notes.append(f"Documents that have no text, and so are never found: {empty:,}.")
    if not judgements or judged is None:
        return SearchCollection(texts, asked, None, notes)
    by_id = _judged_queries(asked, judged, name_of(queries), name_of(judgements), notes)
    grades = _grades([judged[key] for key in by_id], numbers, name_of(judgements), notes)
    return SearchCollection(texts, list(by_id.values()), grades, notes)


def _files_by_role(folder: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    files = [file for _, file in files_below(folder)]
    shared = os.path.commonpath([file.parent for file in files] or [folder])  # an archive has a folder around all
    for file in files:
        names = map(_words_in, file.relative_to(shared).parts)
        roles = (role for words in names for role, own in _ROLES.items() if words & own)
        if not _words_in(file.name) & {"readme", "license", "licence"}:
            found.setdefault(next(roles, ""), []).append(file)
    return found


def _words_in(name: str) -> set[str]:
    return set(re.findall("[a-z]+", name.lower()))


def _one(found: dict[str, list[Path]], role: str) -> Path | None:
    """Of BEIR's splits, the test set."""
    files = found.get(role, [])
    files = [file for file in files if "test" in _words_in(file.name)] or files
    if len(files) > 1:
        raise OptionError(f"Several files may hold the {role}: {first_few(list(map(str, files)), 3)}. Give --{role}.")
    return next(iter(files), None)


def _documents(files: InputFiles, judged: bool) -> tuple[list[str], dict[str, int]]:
    """Each text, after its title unless columns are named; and, if they are to be `judged`, each id's place."""
    texts: list[str] = []
    numbers: dict[str, int] = {}
    for records in files:
        for source, line, text, others in zip(*records, strict=True):
            fields = json.loads(others or "{}")
            key, title = _id_and_title(tuple(fields))
            if judged:
                if fields.get(key) in (None, ""):
                    raise InputError(source, "this document has no id, which judgements need. Add a column `id`.", line)
                if numbers.setdefault(name := str(fields[key]).strip(), len(texts)) != len(texts):
                    raise InputError(source, f"an earlier document has the id '{name}' too. Give each its own.", line)
            texts.append(f"{fields[title]}\n\n{text}" if fields.get(title) and not files.layout.column else text)
    return texts, numbers


@lru_cache
def _id_and_title(keys: tuple[str, ...]) -> list[str | None]:
    places = ([at for name in names if (at := place_of(keys, name)) is not None] for names in (_IDS, ["title"]))
    return [keys[own[0]] if own else None for own in places]


def _judged_queries(
    asked: list[SearchQuery], judged: dict[str, dict[str, int]], source: str, judge: str, notes: list[str]
) -> dict[str, SearchQuery]:
    """By their ids, or by their texts if the judgements have only those."""
    named = any(query.id in judged for query in asked)
    names = [(query.id or "") if named else query.text for query in asked]
    if named and (repeated := [name for name, count in Counter(names).items() if count > 1]):
        raise InputError(source, f"ids that several queries have: {some(repeated)}. Give each its own.")
    if not (found := {name: query for name, query in zip(names, asked, strict=True) if name in judged}):
        raise _strangers(judge, "queries", judged, (query.id or query.text for query in asked))
    if unjudged := [name for name in dict.fromkeys(names) if name not in judged]:
        notes.append(f"Left out queries that have no judgements: {some(unjudged)}.")
    if unknown := [name for name in judged if name not in found]:
        notes.append(f"Left out judged queries that {source} lacks: {some(unknown)}.")
    if hopeless := [name for name in found if not any(judged[name].values())]:
        notes.append(f"Queries without a relevant document score 0, as in trec_eval: {some(hopeless)}.")
    return found


def _grades(
    judged: list[dict[str, int]], numbers: dict[str, int], judge: str, notes: list[str]
) -> list[dict[int, int]]:
    relevant = list(dict.fromkeys(name for own in judged for name, grade in own.items() if grade))
    if not relevant:
        raise InputError(judge, "no document is relevant to any query. Grades above 0 mean relevant.")
    if len(unknown := [name for name in relevant if name not in numbers]) == len(relevant):
        raise _strangers(judge, "relevant documents", relevant, numbers)
    if unknown:
        notes.append(f"Relevant documents that the collection lacks count as never found: {some(unknown)}.")
    return [{numbers.get(name, ~at): grade for at, (name, grade) in enumerate(own.items())} for own in judged]


def _strangers(judge: str, what: str, named: Iterable[str], known: Iterable[str]) -> InputError:
    own, other = (next(iter(names))[:40] for names in (named, known))
    return InputError(judge, f"the collection has none of its {what}: ids are like '{own}' here, and '{other}' there.")

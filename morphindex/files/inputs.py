"""A corpus as records: its files, the documents in them, and which of those are no part of it."""

import copy
import os
import pkgutil
import re
import shutil
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path, PurePath
from stat import S_IFIFO, S_ISDIR, S_ISREG

from morphindex.errors import InputError, OptionError, explaining_paths, mode_of
from morphindex.files import formats
from morphindex.files.batches import Records
from morphindex.files.document import Document, Format, Layout, Log, in_columns, to_json
from morphindex.files.formats.plain_text import UNITS, wrapped_at
from morphindex.files.overrides import OVERRIDES_ENDING
from morphindex.files.reading import STDIN, name_of, open_bytes, suffix_of
from morphindex.settings import FilePath, one_of, refuse_idle

_MAX_DEPTH = 5
_FOREIGN = "Passed over files of unknown format"
_UNKNOWN = f"{_FOREIGN}, which --input-format would read"

_WORD = r"[^\s,]+"
# A line of each export that is sorted: OpenSearch's rules, the two columns of the others, and synonyms.
_RULE = re.compile(rf"{_WORD}(?:, {_WORD})* => {_WORD}")
_STEM = re.compile(r"\S+\t\S+")
_ENTRY = r"[^\s,.!?]+(?: [^\s,.!?]+)?"
_SYNONYMS = re.compile(rf"(?:{_ENTRY} => )?{_ENTRY}, {_ENTRY}")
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
_FOREIGN_STARTS = {
    rb"%PDF-": "a PDF file. Extract its text first, with pdftotext for one",
    rb"\{\\rtf": "an RTF file. Save it as plain text",
    rb"\xd0\xcf\x11\xe0": "an older Office file. Save it as .xlsx or as plain text",
    _OFFICE: "an office document. Save it as plain text or .xlsx",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive. Unpack it first",
}


@cache
def all_formats() -> dict[str, Format]:
    modules = (import_module(f"{formats.__name__}.{module.name}") for module in pkgutil.iter_modules(formats.__path__))
    return {form.name: form for module in modules for form in module.FORMATS}


def layout_of(
    input_format: str | None, unit: str | None, column: str | Iterable[str] | None, encoding: str | None
) -> Layout:
    """Check the options."""
    names = sorted(name for name, form in all_formats().items() if form.read)
    one_of("--input-format", input_format, names)
    one_of("--unit", unit, UNITS)
    columns = [column] if isinstance(column, str | int) else column or ()
    return Layout(input_format, unit, tuple(dict.fromkeys(map(str, columns))), encoding)


class InputFiles:
    """The records of files, folders and stdin (`-`), read a block at a time."""

    def __init__(
        self, paths: Iterable[FilePath], layout: Layout, source: str | None = None, also: Iterable[str] = ()
    ) -> None:
        """Refuses an option of the layout that neither these files use, nor is `also` used by the caller."""
        self.layout, self.source, self.log = layout, source, Log()
        self.folders: list[str] = []
        self.files: dict[str, FilePath] = {}  # by their full names
        self.regular: dict[str, Path] = {}  # those that are no pipes
        self._named: set[str] = set()  # the others were met in a folder
        with explaining_paths():
            for path in paths:
                self._add(path)
            size = sum(file.stat().st_size for file in self.regular.values())
        if not self.files:
            raise OptionError("No input. Name a file, a folder, or - for stdin.")
        self.sources = [source] if source else list(self.files)
        self.total_bytes = size if len(self.regular) == len(self.files) else None
        self._finished_bytes = 0
        self._folder: Path | None = None  # where the paths start, if not in the working folder
        self._open: Document | None = None
        given = {"unit": layout.unit, "column": layout.column, "encoding": layout.encoding}
        self._idle = {name: value for name, value in given.items() if value and name not in also}
        if self._idle and self.total_bytes is not None:  # a pipe tells its format only once it is read
            self._refuse_idle(form for name in self.files for _, form in self._documents(name, Log()))

    @property
    def bytes_read(self) -> int:
        return self._finished_bytes + (self._open.bytes_read if self._open else 0)

    def __iter__(self) -> Iterator[Records]:
        return self.read(self.files)

    def read(self, names: Iterable[str]) -> Iterator[Records]:
        for name in names:
            source = self.source or name
            for document, form in self._documents(name, self.log):
                self._open = document.outermost
                if len(self.files) == 1 and not document.member:
                    self._refuse_idle([form])
                assert form.read
                opening = to_json({"archive_file": document.member})[:-1] if document.member else ""
                for positions, texts, fields in in_columns(form.read(document)):
                    if opening:
                        fields = [f"{opening},{own[1:]}" if own else f"{opening}}}" for own in fields]
                    yield Records([source] * len(texts), positions, texts, fields)
            self._finished_bytes, self._open = self.bytes_read, None

    def share(self, names: list[str]) -> InputFiles:
        """Some of the files, for another process to read. `absorb` takes back what it has to tell."""
        share = copy.copy(self)
        share.files, share._named = {name: self.files[name] for name in names}, self._named.intersection(names)
        share.regular, share.sources, share.log, share._idle = {}, [], Log(), {}
        share._folder, share._finished_bytes, share._open = Path.cwd(), 0, None
        return share

    def absorb(self, share: InputFiles) -> None:
        self.log.absorb(share.log)
        self._finished_bytes += share.bytes_read

    def read_first(self, sources: Container[str]) -> None:
        """Move the files of these sources to the front. Call it before reading."""
        self.files = dict(sorted(self.files.items(), key=lambda item: item[0] not in sources))

    def is_by_line(self, name: str) -> bool:
        """Whether lines that are added to a file leave its earlier snippets as they were."""
        for document, form in self._documents(name, Log()):
            if form.name == "text":
                return self.layout.unit == "line" or not (self.layout.unit or wrapped_at(document))
        return True

    def _refuse_idle(self, forms: Iterable[Format]) -> None:
        names = set()
        for form in forms:
            names.add(form.name)
            self._idle = {name: value for name, value in self._idle.items() if name not in form.options.split()}
            if not self._idle:
                return
        hint = " (--input-format names another format)" * (not self.layout.input_format)
        refuse_idle(f"on {' or '.join(sorted(names)) or 'this'} input{hint}", self._idle)

    def _add(self, path: FilePath) -> None:
        if not (mode := S_IFIFO if path == STDIN else mode_of(path)):
            raise InputError(path, "no such file or folder. Check the path.")
        if not S_ISDIR(mode):
            self.files[name := full_name(path)] = path
            self._named.add(name)
            if S_ISREG(mode):
                self.regular[name] = Path(path)
            return
        self.folders.append(full_name(path))
        files = {}
        for name, file in files_below(Path(path)):
            if not S_ISREG(mode_of(file)):
                self.log.add("Passed over broken or circular links, and special files", str(file))
            elif self._is_known(file):
                files[name] = file
            else:
                self.log.add(_UNKNOWN, str(file))
        if not files:
            raise InputError(path, "no corpus files in this folder. If their endings differ, give --input-format.")
        self.files |= files
        self.regular |= files

    def _is_known(self, path: FilePath) -> bool:
        return bool(self.layout.input_format) or suffix_of(path) in _by_ending()

    def _documents(self, name: str, log: Log) -> Iterator[tuple[Document, Format]]:
        file = self.files[name]
        with open_bytes(self._folder / file if self._folder else file) as raw:
            yield from self._unpacked(Document(raw, name_of(file), self.layout, log), name not in self._named)

    def _unpacked(self, document: Document, found: bool) -> Iterator[tuple[Document, Format]]:
        """What a user has named is read or refused. What was only `found` beside it may be passed over."""
        name, log = document.name, document.log
        if advice := _foreign_format(document):
            if not found:
                raise document.error(f"{advice}.")
            log.add(_FOREIGN, name)
        elif (form := _format_of(document)).unpack:
            if document.depth == _MAX_DEPTH:
                raise document.error(f"packed more than {_MAX_DEPTH} times over. Unpack it first.")
            for inner in form.unpack(document):
                if inner.member == document.member:
                    yield from self._unpacked(inner, found)
                elif _is_hidden(inner.member):
                    continue
                elif self._is_known(inner.member):
                    yield from self._unpacked(inner, True)
                else:
                    log.add(_UNKNOWN, inner.name)
        elif found and _is_own_output(document):
            log.add("Passed over morphindex's own outputs", name)
        elif found and _is_leipzig_table(document):
            log.add("Passed over Leipzig's tables of words and sources", name)
        elif found and not suffix_of(name) and form.name == "text" and "\0" in document.head:
            log.add(_UNKNOWN, name)
        else:
            yield document, form


def sources_named(names: list[str], source: str) -> list[str]:
    """The source of this name, else that of this file, else all those below it."""
    if not source:
        raise OptionError("The source's name is empty. Name a source, a file or a folder.")
    if source in names or "\0" in source:
        return [name for name in names if name == source]
    full, linked = os.path.realpath(source), set()
    with suppress(OSError):
        linked = {name for name, _ in files_below(Path(source))}
    return [name for name in names if name == full] or [
        name for name in names if name.startswith((source.rstrip("/") + "/", full + os.sep)) or name in linked
    ]


def files_below(folder: Path, seen: set[Path] | None = None) -> Iterator[tuple[str, Path]]:
    """All that is not hidden, in order, with its full name. A link to a folder is followed, unless it leads back."""
    seen = {*folder.resolve().parents} if seen is None else seen
    seen.add(real := folder.resolve())
    above = os.fspath(real).rstrip(os.sep) + os.sep
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        if _is_hidden(entry.name):
            continue
        path = folder / entry.name
        if not entry.is_symlink() and not entry.is_dir():
            yield _printable(above + entry.name), path
        elif S_ISDIR(mode_of(path)) and path.resolve() not in seen:
            yield from files_below(path, seen)
        elif entry.is_symlink():
            yield full_name(path), path


def extract(path: FilePath, folder: Path) -> None:
    """Write an archive's files into a folder, as they are. Any other file gives none."""

    def write(document: Document) -> None:
        if document.member and not _is_hidden(document.member):  # which also passes over a name with `..`
            target = folder / document.member.lstrip("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                shutil.copyfileobj(document.stream, file)
        elif not document.member and document.depth < _MAX_DEPTH and (unpack := _format_of(document).unpack):
            for inner in unpack(document):
                write(inner)

    with explaining_paths(), open_bytes(path) as raw:
        write(Document(raw, name_of(path), Layout(), Log()))


def full_name(file: FilePath) -> str:
    """The name of a file's source."""
    return "stdin" if file == STDIN else _printable(os.path.realpath(file))


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


@cache
def _by_ending() -> dict[str, Format]:
    known = all_formats()
    return {"": known["text"], **{ending: form for form in known.values() for ending in form.endings.split()}}


def _format_of(document: Document) -> Format:
    """What the content plainly is, else what the ending says."""
    known, layout = all_formats(), document.layout
    named = (
        known[layout.input_format] if layout.input_format else _by_ending().get(suffix_of(document.name), known["text"])
    )
    return next((form for form in _candidates(named, layout) if form.recognises(document)), named)


@cache
def _candidates(named: Format, layout: Layout) -> list[Format]:
    """In the order in which they are tried. Packing is always told by the content."""
    forms = sorted(
        all_formats().values(), key=lambda form: (not form.unpack, form.vague, form is not named, form.name == "csv")
    )
    # Only plain text takes --unit.
    sure = named.name != "text" or layout.unit
    return [form for form in forms if form.unpack or not (layout.input_format or (form.vague and sure))]


def _is_hidden(path: str) -> bool:
    """Whether a path within a folder or an archive is one that programs keep for themselves."""
    *folders, name = PurePath(path).parts or [""]
    hidden = any(part.startswith((".", "__MACOSX")) for part in (*folders, name))
    return hidden or ".duckdb" in name or name == "_SUCCESS" or name.startswith("~$")


def _is_own_output(document: Document) -> bool:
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


def _is_leipzig_table(document: Document) -> bool:
    """A download of the Leipzig Corpora Collection has these beside its sentences."""
    return _LEIPZIG_TABLE.fullmatch(document.name.rpartition("/")[2]) is not None


def _foreign_format(document: Document) -> str | None:
    return next((advice for start, advice in _FOREIGN_STARTS.items() if re.match(start, document.start)), None)

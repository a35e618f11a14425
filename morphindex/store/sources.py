"""The files that the corpus was read from, which no command may write over."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from morphindex.errors import MorphindexError, explaining_paths
from morphindex.files.document import Layout
from morphindex.files.overrides import overrides_path
from morphindex.files.writing import Destination, check_plot
from morphindex.settings import FilePath
from morphindex.store.connection import Store
from morphindex.store.index_file import IndexFile
lazy from morphindex.files.batches import batches_of
lazy from morphindex.files.inputs import InputFiles

_SAMPLED_RECORDS = 20


class FileState(NamedTuple):
    path: str
    size: int = 0
    digest: str = ""  # of the first `size` bytes; empty until the file has been ingested to its end


def state_of(path: str, file: Path, size: int | None = None) -> FileState:
    digest, done = hashlib.sha256(), 0
    with explaining_paths(), file.open("rb") as raw:
        while block := raw.read(1 << 20 if size is None else min(1 << 20, size - done)):
            digest.update(block)
            done += len(block)
    return FileState(path, done, digest.hexdigest()[:32])


def has_only_grown(file: Path, old: FileState) -> bool:
    """Whether a file still starts with the bytes that were ingested, and their last line has not gone on."""
    with explaining_paths(), file.open("rb") as raw:
        raw.seek(max(old.size - 1, 0))
        seam = raw.read(2)
    return (len(seam) < 2 or b"\n" in seam or b"\r" in seam) and state_of(old.path, file, old.size) == old


def note_files(store: Store, source: str, files: Sequence[FileState]) -> None:
    """Remember the files of a named source or a harvest."""
    if files:
        paths, sizes, digests = map(list, zip(*files, strict=True))
        store.run(
            "sources.note_files", source=source, files={"path": paths, "size": np.array(sizes), "digest": digests}
        )


def files_of(store: Store, source: str | None = None) -> dict[str, FileState]:
    """Those of one named source or harvest, or of all."""
    rows = store.rows("sources.files")
    return {path: FileState(path, *rest) for name, path, *rest in rows if source in (None, name)}


def guarded_destination(file: IndexFile, out: FilePath, inputs: Iterable[FilePath | None]) -> Destination:
    """The guard on a path to write, which here also spares this index's corpus and overrides."""

    destination = Destination(out, inputs)
    destination.spare([overrides_path(file.path)], "the file of your overrides")  # it may be a link
    if destination.path.exists():
        with file.whole.read() as store:
            destination.spare(_source_files(store), "a source of the corpus")
            if _is_corpus_text(store, destination.path):
                raise destination.refusal("text of the corpus")
    return destination


def plot_destination(file: IndexFile, plot: FilePath | None, inputs: Iterable[FilePath | None]) -> Destination | None:
    if not plot:
        return None
    check_plot(plot)
    return guarded_destination(file, plot, inputs)


def _source_files(store: Store) -> Iterator[str]:
    yield from (name for (name,) in store.rows("snippets.source_names") if Path(name).is_absolute())
    yield from files_of(store)


def _is_corpus_text(store: Store, file: Path) -> bool:
    """Whether most of a file's first records are snippets. This knows a source that was piped in, or has moved."""
    for layout in Layout(), Layout("text", "line"):
        with suppress(MorphindexError):
            first = (block.part(slice(_SAMPLED_RECORDS)) for block in InputFiles([file], layout))
            for batch in batches_of(islice(first, 1), repeat(2**62)):
                high, low = np.frombuffer(batch.digests, "<i8").reshape(-1, 2).T
                ((stored,),) = store.rows("sources.stored_digests", batch={"digest_high": high, "digest_low": low})
                if 2 * stored > len(high):
                    return True
    return False

"""Compressed files, zip and tar: documents that hold others."""

import re
import stat
from collections.abc import Iterator
lazy import tarfile
lazy import zipfile

from morphindex.files.cells import is_workbook
from morphindex.files.document import Document, Format
from morphindex.files.reading import decompressed, reading

_SIGNATURES = {
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh\d(1AY&SY|\x17rE8P)",
    ".xz": rb"\xfd7zXZ\x00",
    ".zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
}
_LINK = "Passed over links in archives"


def _compression(document: Document) -> str | None:
    return next((ending for ending, signature in _SIGNATURES.items() if re.match(signature, document.start)), None)


def _decompress(document: Document) -> Iterator[Document]:
    yield document.unpacked(decompressed(document.stream, f"a{_compression(document)}"), document.name, expands=True)


def _unzip(document: Document) -> Iterator[Document]:
    # An encrypted member raises RuntimeError, and an unknown method NotImplementedError, which is one.
    errors = zipfile.BadZipFile, RuntimeError, ValueError
    with document.seekable() as raw, reading(document.name, *errors), zipfile.ZipFile(raw) as archive:
        document.expand(sum(member.file_size for member in archive.infolist()))  # zipfile stops at the stated size
        for member in archive.infolist():
            name = f"{document.name}/{member.filename}"
            if stat.S_ISLNK(member.external_attr >> 16):
                document.log.add(_LINK, name)
            elif not member.is_dir():
                with archive.open(member) as content:
                    yield document.unpacked(content, name, member.filename, errors)


def _untar(document: Document) -> Iterator[Document]:
    errors = tarfile.TarError, ValueError, RecursionError
    with reading(document.name, *errors), tarfile.open(fileobj=document.stream, mode="r|", errors="replace") as archive:
        while member := archive.next():
            name = f"{document.name}/{member.name}"
            if member.isfile() and (content := archive.extractfile(member)):
                document.expand(member.size * member.issparse())
                yield document.unpacked(content, name, member.name.removeprefix("./"), errors)
            elif not member.isdir():
                document.log.add(_LINK, name)
            archive.members.clear()  # type: ignore[attr-defined]
    # tarfile takes any damage after a member for the end, where there should be only zeros.
    size = 0
    while block := document.stream.read(1 << 16):
        size += len(block.strip(b"\0"))
    if size or document.bytes_read < archive.offset + 512:
        raise document.error("cannot be read to its end. Fetch or pack the archive again.")


def _is_zip(document: Document) -> bool:
    return document.start[:4] in (b"PK\x03\x04", b"PK\x05\x06") and not is_workbook(document.start)


FORMATS = [
    Format("compressed", "", "", recognises=_compression, unpack=_decompress),
    Format("zip", ".zip", "", recognises=_is_zip, unpack=_unzip),
    Format("tar", ".tar .tgz .tbz2 .txz", "", recognises=lambda file: file.start[257:262] == b"ustar", unpack=_untar),
]

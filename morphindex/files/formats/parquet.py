"""Parquet files."""

from collections.abc import Iterator

lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from morphindex.files.document import Document, Entry, Format
from morphindex.files.records import arrow_rows, entries_of


def _read(document: Document) -> Iterator[Entry]:
    try:
        with document.seekable() as raw:
            file = pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
            rows = enumerate(arrow_rows(file.iter_batches(batch_size=256, use_threads=False)), 1)
            yield from entries_of(rows, document.layout.column, document.name, document.log)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise document.error(f"not a whole Parquet file ({error}). Write or fetch it again.") from error


FORMATS = [Format("parquet", ".parquet .pq", "column", _read, lambda document: document.start[:5] == b"PAR1\x15")]

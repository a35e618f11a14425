"""Parquet files."""

from collections.abc import Iterator

from morphindex.files.document import Document, Entry, Format
from morphindex.files.records import arrow_rows, entries_of


def _read(document: Document) -> Iterator[Entry]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with document.seekable() as raw:
            file = pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
            rows = enumerate(arrow_rows(file.iter_batches(batch_size=256, use_threads=False)), 1)
            yield from entries_of(rows, document.layout.column, document.name, document.log)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise document.error(f"not a whole Parquet file ({error}). Write or fetch it again.") from error


FORMATS = [Format("parquet", ".parquet .pq", "column", _read, lambda document: document.start[:5] == b"PAR1\x15")]

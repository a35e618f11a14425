"""The rows of a Parquet file, as Python values."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from morphindex.errors import InputError


def parquet_rows(raw: IO[bytes], name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
        batches = file.iter_batches(batch_size=256, use_threads=False)
        yield from enumerate(chain.from_iterable(map(_rows, batches)), 1)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(name, f"not a whole Parquet file ({error}). Write or fetch it again.") from error


def _rows(batch: Any) -> Iterator[dict[str, Any]]:
    names = batch.schema.names
    return (dict(zip(names, row, strict=True)) for row in zip(*map(_values, batch.columns), strict=True))


def _values(column: Any) -> list[Any]:
    try:
        return column.to_pylist()
    except (ValueError, OverflowError, LookupError):
        return list(map(_value, column))


def _value(scalar: Any) -> Any:
    """A time that Python's types cannot hold, for being infinite or in nanoseconds, becomes text."""
    import pyarrow as pa

    try:
        return scalar.as_py()
    except (ValueError, OverflowError, LookupError):
        if pa.types.is_struct(scalar.type):
            return {name: _value(field) for name, field in scalar.items()}
        if pa.types.is_nested(scalar.type):
            return list(map(_value, scalar.values))
        if not pa.types.is_temporal(scalar.type):
            raise
    if abs(scalar.value) >= 2 ** (scalar.type.bit_width - 1) - 1:
        return "infinity" if scalar.value > 0 else "-infinity"
    if pa.types.is_duration(scalar.type):
        return f"{scalar.value} {scalar.type.unit}"
    zoned = pa.types.is_timestamp(scalar.type) and scalar.type.tz
    plain = scalar.cast(pa.timestamp(scalar.type.unit)) if zoned else scalar
    return plain.cast(pa.string()).as_py() + "+00:00" * bool(zoned)

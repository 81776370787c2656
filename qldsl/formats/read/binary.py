"""Opens workbooks and NumPy's files, within limits and without unpickling anything."""

import csv
import io
import math
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from qldsl.formats.read.reading import Misread
from qldsl.support import limits, prices
from qldsl.support.budget import OverBudget, spend
from qldsl.support.extras import require
from qldsl.support.words import listed

UNPACKED_BYTES = 10 * limits.TEXT_BYTES
"""For arrays. A workbook unpacks to text, and has that limit."""
_UNWORKED = re.compile(rb'<c r="([A-Z]+[0-9]+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_DAMAGED = "this file is damaged or cut short", "copy it again, or save it anew"


@contextmanager
def _archive(data: bytes, limit: float) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if (size := sum(member.file_size for member in archive.infolist())) > limit:
                message = f"this file unpacks to {size:,} bytes, past the limit of {limit // 10**6} MB"
                raise Misread(message, "make the world smaller")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise Misread(*_DAMAGED) from None


def members(data: bytes) -> list[str]:
    with _archive(data, math.inf) as archive:
        return archive.namelist()


def arrays(data: bytes) -> dict[str, NDArray[Any]]:
    with _archive(data, UNPACKED_BYTES) as archive:
        spend(prices.ARRAY_PASS * sum(member.file_size for member in archive.infolist()))
        return {
            member.filename.removesuffix(".npy"): array(archive.open(member).read(member.file_size))
            for member in archive.infolist()
        }


def array(data: bytes) -> NDArray[Any]:
    """A view of the bytes, so that no header can ask for more memory than the file has."""
    stream = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
            shape, is_fortran, kind = read_header(stream)
        if kind.kind not in "biufUS" or not kind.itemsize:
            message = "this array holds pickled objects" if kind.hasobject else f"this array holds {kind}"
            raise Misread(f"{message}, and only numbers and text are read", "save it with `array.astype(float)`")
        flat = np.frombuffer(data, kind, math.prod(shape), stream.tell())
        if kind.kind == "U" and flat.view(kind.byteorder + "u4").max(initial=0) > 0x10FFFF:
            raise Misread(*_DAMAGED)
        return flat.reshape(shape, order="F" if is_fortran else "C")
    except (Misread, MemoryError):
        raise
    except Exception:  # a header is Python's own syntax, whose parser fails in many ways
        raise Misread(*_DAMAGED) from None


def array_as_csv(table: NDArray[Any]) -> str:
    if table.ndim != 2 or not table.size:
        hint = "a table has rows and columns; for transition matrices, save `P` and `R` together with `numpy.savez`"
        raise Misread(f"this array has the shape {table.shape}", hint)
    _check_cells(table.size)
    spend(prices.ARRAY_ENTRY * table.size)
    values, which = np.unique(table, return_inverse=True)
    texts = [
        value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value).removesuffix(".0")
        for value in (values.astype(np.int8) if table.dtype == bool else values)
    ]
    return _csv(np.array(texts, object)[which.reshape(table.shape)].tolist())


def workbook_as_csv(data: bytes) -> str:
    """The one sheet that holds anything, with a line for each of its rows."""
    with _archive(data, limits.TEXT_BYTES) as archive:
        spend(prices.SPLIT_CHARACTER * sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if found := _UNWORKED.search(archive.open(member).read(member.file_size)):  # it would pass for empty
                message = f"the formula in {found[1].decode()} has no saved value"
                raise Misread(message, "open the workbook in a spreadsheet program, and save it")
    for module in ("defusedxml", "openpyxl"):  # openpyxl refuses XML entities only if it finds the first
        openpyxl = require(module, "xlsx", "reading a workbook")
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = _sheets(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True))
    except (Misread, OverBudget, MemoryError):
        raise
    except Exception:  # openpyxl lets its parsers' own errors through
        raise Misread(*_DAMAGED) from None
    filled = {name: rows for name, rows in sheets.items() if any(cell is not None for row in rows for cell in row)}
    tables = {name: rows for name, rows in filled.items() if max(map(len, rows)) > 1} or filled
    if len(tables) > 1:
        names = listed([f"`{name}`" for name in tables])
        raise Misread(f"this workbook has several tables: {names}", "save the one that is the world by itself")
    rows = next(iter(tables.values()), [])
    width = max(map(len, rows), default=0)
    _check_cells(width * len(rows))
    return _csv([*map(_cell, row), *[None] * (width - len(row))] for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return " ".join(value[:1000].split())  # one long text may be shared by every cell
    return int(value) if isinstance(value, bool) else value


def _sheets(book: Any) -> dict[str, list[tuple[Any, ...]]]:
    sheets: dict[str, list[tuple[Any, ...]]] = {}
    cells = 0
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # the stated size may be wrong, or vast
        rows = sheets[sheet.title] = []
        for row in sheet.iter_rows(values_only=True):
            cells += len(row) or 1
            _check_cells(cells)
            rows.append(row)
    return sheets


def _check_cells(count: int) -> None:
    if count > limits.STATES:
        raise Misread(f"this table has {count:,} cells or more, past the limit of {limits.STATES:,}", "make it smaller")


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for row in rows:
        writer.writerow(row)
        if out.tell() > limits.TEXT_BYTES:
            raise Misread(
                f"as text, this table is past the limit of {limits.TEXT_BYTES // 10**6} MB", "make it smaller"
            )
    return out.getvalue()

"""Your own data: a table as text, in a workbook or in a DataFrame, or a LIBSVM file."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from siht_edu.datasets.dataset import Dataset, listed
from siht_edu.datasets.reading.choices import Choices, with_every_cause
from siht_edu.datasets.reading.libsvm import is_libsvm, read_libsvm
from siht_edu.datasets.reading.table import read_frame, read_table
from siht_edu.validation import one_of


def read(
    path: Any,
    target: str | int | None = None,
    *,
    missing: str | float | Sequence[str | float] = (),
    drop_missing: bool = False,
    ignore: str | Sequence[str | int] = (),
    categorical: str | Sequence[str | int] = (),
    positive: Any = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a table (CSV, TSV, .xlsx) or a LIBSVM file, plain or as .gz, .bz2, .xz or .zip.

    Where a file could mean two things, one error names every such place and a call that settles
    them. Printing the result shows its notes: rows skipped, columns left out or made indicators.

    Parameters
    ----------
    path : the file, which is never written to; or an open file, or a pandas DataFrame.
    target : the column to predict, by name in any letter case or by position (0, 1, ..., -1).
    missing : further marks for a missing cell, such as "." or -999. They count in every column.
    drop_missing : leave out the rows with missing cells, which are otherwise an error.
    ignore : columns to leave out.
    categorical : columns to read as categories, whatever they look like.
    positive : the class, or list of classes, to label +1; the others get -1.
    decimal : "." or ",", for numbers such as 1,234. The other mark then groups thousands.
    header : whether the table's first row names the columns, if that cannot be told.
    encoding : needed only beyond UTF-8, UTF-16 with a byte-order mark, and Windows-1252.
    """
    one_of("decimal", decimal, (None, ".", ","))
    one_of("header", header, (None, True, False))
    drop = one_of("drop_missing", drop_missing, (True, False)) or None
    ignored, categories = ([c] if np.isscalar(c) else list(c) for c in (ignore, categorical))
    marks = np.asarray(missing, dtype=object).ravel().tolist()
    given = Choices(target, marks, drop, ignored, categories, positive, decimal, header, encoding)
    if hasattr(path, "columns"):
        return with_every_cause(lambda choices: read_frame(path, choices), given, "frame", "frame")
    if isinstance(path, str | PathLike):
        name, shown, stored = Path(path).name, repr(str(path)), Path(path).expanduser().read_bytes()
    elif hasattr(path, "read"):
        name, shown, stored = "file", "file", path.read()
    else:
        raise ValueError(f"path must be a path, an open file or a DataFrame, not {type(path)}")
    return with_every_cause(lambda choices: _read(stored, name, choices), given, name, shown)


def _read(stored: bytes | str, name: str, choices: Choices) -> Dataset:
    suffix, separator = Path(name).suffix.lower(), None
    try:
        stored = _UNPACKERS[suffix](stored) if suffix in _UNPACKERS else stored
        if stored[:4] == b"PK\3\4":
            (stored, note), separator = _first_sheet(stored), ","
    except Exception as why:  # each of these libraries has errors of its own for a damaged file
        kind = suffix if suffix in _UNPACKERS else ".xlsx"
        raise ValueError(f"it cannot be unpacked as {kind}: {why}") from None
    content, notes = _as_utf8(stored, choices.encoding)
    is_table = separator or not is_libsvm(content)
    data = read_table(content, choices, separator) if is_table else read_libsvm(content, choices)
    return replace(data, notes=(*([note] if separator else notes), *data.notes))


def _unzipped(packed: bytes) -> bytes:
    with zipfile.ZipFile(BytesIO(packed)) as archive:
        files = [f for f in archive.namelist() if f[-1] != "/" and not f.startswith("__MACOSX/")]
        if len(files) != 1:
            raise ValueError(f"it holds {len(files)} files; unpack the one you want")
        return archive.read(files[0])


_UNPACKERS: dict[str, Any] = {".gz": gzip.decompress, ".bz2": bz2.decompress}
_UNPACKERS |= {".xz": lzma.decompress, ".zip": _unzipped}


def _first_sheet(workbook: Any) -> tuple[str, str]:
    """As CSV, so that titles and empty rows are dealt with as in any table; and a note."""
    import pandas as pd

    with pd.ExcelFile(BytesIO(workbook), engine="openpyxl") as book:
        cells = pd.read_excel(book, header=None, dtype=object, keep_default_na=False)
        note = f"Read the first of the sheets {listed(book.sheet_names)}."
    return cells.to_csv(header=False, index=False), note


def _as_utf8(stored: bytes | str, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text in UTF-8 with Unix line ends, and a note if its encoding was a guess."""
    from bs4.dammit import UnicodeDammit

    asked = [encoding] if encoding else []
    usual = ["utf-8", "windows-1252", "latin-1"]
    decoded = UnicodeDammit(stored, asked, user_encodings=usual)  # type: ignore[arg-type]
    text, used = decoded.unicode_markup or "", decoded.original_encoding or encoding or "utf-8"
    if encoding and used.lower() != encoding.lower():
        raise ValueError(f"it cannot be read with encoding={encoding!r}")
    if "\0" in text:
        raise ValueError(
            "it is not plain text; save a spreadsheet as .xlsx or CSV, and name a compressed file "
            ".gz, .bz2, .xz or .zip"
        )
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    guess = f"Read the text as {used}; if names look wrong, give an encoding."
    return text.encode(), [] if encoding or used.startswith("utf") else [guess]

"""Where the table lies in a file: its separator, its header and its first row of data."""

import csv
import re
from collections import Counter
from io import BytesIO
from itertools import islice
from typing import NamedTuple

from siht_edu.datasets.reading.choices import Choices, Refusal
from siht_edu.datasets.reading.spelling import decimal_mark, is_number, tidy

LINES_INSPECTED = 100
SEPARATORS = "\t;|,"  # on a tie the first wins, for a comma may be a decimal mark
_SINGLE_QUOTES = re.compile(rb"(^|[,;\t]) *'[^'\n]*' *([,;\t]|$)", re.MULTILINE)  # as Weka writes


class Row(NamedTuple):
    number: int  # from 1, as a spreadsheet counts
    lines_above: int
    cells: list[str]
    filled: int


class Layout(NamedTuple):
    separator: str  # " " stands for any run of white space
    quote: str
    names: list[str] | None  # one for each column, "" if it has none; None without a header
    width: int
    first_row: int  # the number of the first row of data
    offset: int  # where that row starts, in bytes
    decimal: str | None  # the decimal mark, if the first rows prove it
    skipped: int  # rows of text above the table


def find_layout(content: bytes, choices: Choices, separators: str) -> Layout:
    target, header, marks = choices.target, choices.header, choices.missing_marks
    lines = list(islice(BytesIO(content), LINES_INSPECTED))
    lines = lines[: max(20, 200_000 // max(map(len, lines), default=1))]  # fewer if they are long
    start = b"".join(lines)
    quote = "'" if b"'" in start and b'"' not in start and _SINGLE_QUOTES.search(start) else '"'
    separator, rows = _split([line.decode() for line in lines], separators, quote)
    width = _usual([len(row.cells) for row in rows])[0]
    filled = _usual([row.filled for row in rows])[0]
    # A title or a line of export details fills few cells, even if it is padded with separators.
    wide = [row for row in rows if len(row.cells) >= width - 1 and row.filled > max(1, filled / 2)]
    if not wide:
        raise ValueError("found no table of two or more columns, and no LIBSVM lines")

    name = tidy(target).casefold() if isinstance(target, str) and not is_number(target) else ""
    named = [row for row in wide if name and _holds_name(row, name)]
    if named and header is not False and (len(named) == 1 or named[0] is wide[0]):
        top, header = named[0], True
    else:
        top = wide[0]
        header = _is_header(top, wide[1:11], width, marks) if header is None else header
    if not header:  # with no header to mark the start, only a lone cell is surely not data
        top = next(row for row in rows if len(row.cells) > 1 or is_number(row.cells[0]))
    body = rows[rows.index(top) + header :]
    if not body:
        raise ValueError("the table has a header but no rows of data")

    names = _names(top, body, lines) if header else None
    for row in body:
        if any(row.cells[len(names) if names else width :]):
            raise ValueError(
                f"row {row.number} has {len(row.cells)} cells where {len(names or '') or width} "
                f"are expected; is there a {separator!r} inside a cell without quotes?"
            )
    width = max(len(names or ""), *(len(row.cells) for row in body))
    names = names and names + [""] * (width - len(names))
    offset = sum(map(len, lines[: body[0].lines_above]))
    decimal = decimal_mark(cell for row in body[:10] for cell in row.cells[:100])
    return Layout(separator, quote, names, width, body[0].number, offset, decimal, rows.index(top))


def _usual(counts: list[int]) -> tuple[int, int]:
    """The commonest count, the latest on a tie, and how often it occurs."""
    return Counter(reversed(counts)).most_common(1)[0]


def _split(lines: list[str], separators: str, quote: str) -> tuple[str, list[Row]]:
    """The separator that gives the most rows of one width, and the rows that are not empty."""
    best, most = None, 0
    for separator in separators:
        if any(separator in line for line in lines) and (rows := _rows(lines, separator, quote)):
            width, count = _usual([len(row.cells) for row in rows if len(row.cells) > 1] or [1])
            if width > 1 and count > most and count >= len(rows) / 4:
                best, most = (separator, rows), count
    best = best or (" ", _rows([line.replace("\t", " ").strip() for line in lines], " ", quote))
    if not best[1]:
        raise ValueError("the file is empty, or is not a table")
    return best


def _rows(lines: list[str], separator: str, quote: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    rows, lines_above = [], 0
    try:
        for number, cells in enumerate(reader, 1):
            if any(cells):
                cells = [tidy(cell) if "'" in cell else cell.strip() for cell in cells]
                rows.append(Row(number, lines_above, cells, len(cells) - cells.count("")))
            lines_above = reader.line_num
    except csv.Error:  # an enormous cell: this is not the separator
        return []
    return rows


def _holds_name(row: Row, name: str) -> bool:
    may = name in tidy(" ".join(row.cells)).casefold()  # the quick answer for most rows
    return may and name in (tidy(cell).casefold() for cell in row.cells)


def _is_header(top: Row, below: list[Row], width: int, missing: frozenset[str]) -> bool:
    """A header has words where the rows below have numbers, or words that they never repeat."""
    if not below:
        return not any(map(is_number, top.cells))
    shift = max(0, width - len(top.cells))  # R leaves out the name of its first column
    over_numbers, repeated = [], False
    for j, cell in enumerate(top.cells, shift):
        column = [c for row in below for c in row.cells[j : j + 1] if c not in missing]
        if cell not in missing and sum(map(is_number, column)) > len(column) / 2:
            over_numbers.append(is_number(cell))
        repeated |= cell in column
    numbered = [cell for cell in top.cells if cell] == list(map(str, range(top.filled)))
    if len(set(over_numbers)) == 2 or (numbered and top.filled > 2):
        doubt = f"cannot tell if row {top.number} names the columns or is data"
        raise Refusal(f"{doubt}; say header=True or header=False", header=True)
    return not any(over_numbers) if over_numbers else not repeated


def _names(top: Row, body: list[Row], lines: list[bytes]) -> list[str]:
    names = list(map(tidy, top.cells))
    width = _usual([len(row.cells) for row in body])[0]
    if names[0] == "#" and len(names) > width:  # NumPy writes its header as a comment
        names.pop(0)
    names[0] = names[0].removeprefix("# ")
    if width == len(names) + 1 and any(any(row.cells[width - 1 :]) for row in body):
        # R's write.table gives its row names no header cell. Unquoted numbers in no order are
        # likelier to be the front halves of numbers with a decimal comma.
        labels = [row.cells[0] for row in body]
        first = int(labels[0] != "0")  # R counts from 1, pandas from 0
        counted = labels == [str(first + number) for number in range(len(labels))]
        quoted = lines[body[0].lines_above].startswith(b'"')
        if len(set(labels)) == len(labels) and (counted or quoted or not is_number(labels[0])):
            return ["", *names]
    return names

"""How people write numbers, gaps and dates in the cells of a table."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

MISSING = frozenset(["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"])


def _number(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{thousands} '’][0-9]{{3}})+)"
    return re.compile(rf"[-+]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?")


NUMBER = {".": _number(".", ","), ",": _number(",", ".")}  # by decimal mark
TWO_READINGS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234 and 1.234
# A number, perhaps dressed as $12, (12), 12 % or 12 kg, but not 1st.
QUANTITY = re.compile(r"(\W{0,3}|[A-Z]{3} )\d[\d.,'’ ]*([eE][-+]?\d+)?(?!st|nd|rd|th)\D{0,5}")
AMOUNT = re.compile(r"[-+]?[$€£¥] ?[-\d.,]+|[-+]?[\d.,]+ ?[$€£¥%]")  # a quantity, however repeated
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t|\w{0,3}ber)?\.?"
DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}(?!\d)|\d\d?:\d\d|(19|20)\d\d[-/]\d\d$|\d\d?/(19|20)\d\d$"
    rf"|\d\d?[-. ]+{_MONTH}(\W|$)|(\w+, )?{_MONTH}[- ]\d",
    re.IGNORECASE,
)
NO_LABELS = {DATE.match: "a date or a time", QUANTITY.fullmatch: "which is not a plain number"}


def tidy(cell: object) -> str:
    """A cell's text, with one spelling for accents, spaces and minus, and no single quotes."""
    text = " ".join(unicodedata.normalize("NFC", str(cell)).replace("−", "-").split())
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == "'" else text


def loosely(text: str) -> str:
    """The same for texts that a person would take for one: Body mass, body_mass, BODY MASS."""
    return unicodedata.normalize("NFKC", text).casefold().replace("_", " ").rstrip(".")


def is_number(cell: str) -> bool:
    return bool(NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells prove, if any does.

    >>> decimal_mark(["1,234", "2,5"]), decimal_mark(["1,234.5"]), decimal_mark(["1,234", "7"])
    (',', '.', None)
    """
    votes = [bool(NUMBER["."].fullmatch(c)) - bool(NUMBER[","].fullmatch(c)) for c in set(cells)]
    if not any(votes):
        return None
    return "." if sum(votes) >= 0 else ","


@cache
def numbers_among(marks: frozenset[str]) -> list[float]:
    return [value for mark in marks if (value := certain_value(mark)) is not None]


def certain_value(cell: str) -> float | None:
    """The cell's number, if it is one and does not depend on the file's decimal mark."""
    values = {to_float(cell, mark) for mark in NUMBER if NUMBER[mark].fullmatch(cell)}
    return values.pop() if len(values) == 1 else None


def to_float(cell: str, decimal: str) -> float:
    """The value of a cell that NUMBER[decimal] matches."""
    return float(re.sub(rf"[^-+0-9eE{decimal}]", "", cell).replace(",", "."))

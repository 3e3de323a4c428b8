"""From a table, as text or as a DataFrame, to features and a target."""

import re
from collections import Counter
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np

from siht_edu.datasets.dataset import Dataset, listed
from siht_edu.datasets.reading import spelling
from siht_edu.datasets.reading.choices import Choices, Refusal
from siht_edu.datasets.reading.columns import Column
from siht_edu.datasets.reading.layout import SEPARATORS, find_layout
from siht_edu.validation import Array, check_memory, whole_number

_ROW_NAMES = ("", "rownames", "row.names", "...1", "Unnamed: 0")  # as R and pandas head them
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt):?", re.IGNORECASE)


def read_table(content: bytes, choices: Choices, separator: str | None) -> Dataset:
    import pandas as pd

    layout = find_layout(content, choices, separator or SEPARATORS)
    mark = choices.decimal or layout.decimal or ("." if layout.separator in ", " else None)
    try:
        frame = pd.read_csv(
            BytesIO(content[layout.offset :]),
            sep=r"\s+" if layout.separator == " " else layout.separator,
            quotechar=layout.quote,
            names=range(layout.width),
            decimal=mark or "\x01",  # while the mark is in doubt, 1.234 stays text
            na_values=list(choices.missing_marks),
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,  # so that rows keep their numbers
            low_memory=False,  # read in chunks, a column could change its type
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            cells = f"row {int(found[2]) + layout.first_row - 1} has {found[3]} cells"
            raise ValueError(f"{cells} where {found[1]} are expected") from None
        raise ValueError(f"a quotation mark may be unmatched: {str(error).strip()}") from None

    columns = _columns(frame, layout.names, layout.first_row, choices.missing_marks)
    if layout.quote.encode() in content and content.count(b"\n", layout.offset) > len(frame):
        for column in columns:
            if joined := [t for t in column.texts if t.count(layout.separator) >= layout.width - 1]:
                raise ValueError(f"{column.cell(joined)}: a stray quotation mark joins some rows")
    data = _dataset(columns, layout.names, choices, mark)
    notes = [f"Skipped {layout.skipped} row(s) of text above the table."] * bool(layout.skipped)
    notes += ["The table has no header: its columns are column1, column2, ..."] * (not layout.names)
    return replace(data, notes=(*notes, *data.notes))


def read_frame(frame: Any, choices: Choices) -> Dataset:
    if frame.empty:
        raise ValueError("the table is empty")
    names = list(map(spelling.tidy, frame.columns))
    typed = [name for name, dtype in zip(names, frame.dtypes, strict=True) if dtype == "category"]
    choices = choices._replace(categorical=choices.categorical + typed)
    columns = _columns(frame, names, 1, choices.missing_marks)
    return _dataset(columns, names, choices, choices.decimal or ".")


def _columns(
    frame: Any, names: list[str] | None, first_row: int, missing: frozenset[str]
) -> list[Column]:
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise ValueError(f"two columns are named {twice[0]!r}; rename one")
    rows, columns = first_row + np.arange(len(frame)), []
    for j, (_, cells) in enumerate(frame.items()):
        column = Column.of((name := names and names[j]) or f"column{j + 1}", rows, cells, missing)
        if name or j == 0 or not np.isnan(column.values).all():  # not just a trailing separator
            columns.append(column)
    return columns


def _dataset(columns: list[Column], header: Any, choices: Choices, mark: str | None) -> Dataset:
    first, last = columns[0], columns[-1].name
    filled = ~np.all([np.isnan(column.values) for column in columns], axis=0)
    code = first.values[filled][-1:]
    ends_alone = first.texts and (first.values == code).sum() == 1
    if ends_alone and _TOTAL.fullmatch(text := first.texts[int(code[0])]):
        raise ValueError(f"{first.cell([text])}; delete that row, for a total is no sample")
    if choices.target is None:
        cause = f"a table needs the column to predict, as in target={last!r}; its columns are"
        raise Refusal(f"{cause} {listed([c.name for c in columns], 20)}", target=last)

    [response] = _find("target", [choices.target], columns)
    categories = _find("categorical", choices.categorical, columns)
    unused, notes = {response, *_find("ignore", choices.ignore, columns)}, []
    if header and header[0] in _ROW_NAMES and first not in unused:
        notes.append("Left out the first column, which holds row names.")
        unused.add(first)
    if not (features := [column for column in columns if column not in unused]):
        raise ValueError("no column is left to be a feature")
    if header and "" in header and (nameless := [c.name for c in features if c.name not in header]):
        cause = f"{nameless[0]} has values but no name; name it, or say ignore={nameless[0]!r}"
        raise Refusal(cause, ignore=choices.ignore + nameless)

    keep = _complete_rows([*features, response], filled, choices)
    if dropped := filled.sum() - keep.sum():
        notes.append(f"Left out {dropped:,} of {filled.sum():,} rows for missing cells.")
    keep = slice(None) if keep.all() else keep  # which saves a copy
    used = {c.select(keep, c in categories): c in categories for c in [*features, response]}
    *features, response = _interpreted(used, choices, mark)
    y = np.array(response.texts)[response.values.astype(int)] if response.texts else response.values
    remarks = {
        "Turned into 0/1 indicators": [c.name for c in features if c.texts],
        "Constant, so of no use": [c.name for c in features if c.is_constant()],
        "Kept, but only counting the rows": [c.name for c in features if c.counts_rows()],
    }
    notes.append(f"The target is {response.name!r}.")
    notes += [f"{remark}: {listed(names)}." for remark, names in remarks.items() if names]
    V, names = _matrix(features)
    return Dataset(V, y.copy(), names, notes=tuple(notes))


def _find(argument: str, wanted: list[Any], columns: list[Column]) -> list[Column]:
    """Columns by position, by name, or by name in another letter case."""
    found = []
    for key in wanted:
        if not isinstance(key, str):
            found.append(columns[whole_number(argument, key, -len(columns), len(columns) - 1)])
            continue
        name = spelling.tidy(key)
        matches = [column for column in columns if column.name == name]
        loose = spelling.loosely(name)
        matches = matches or [c for c in columns if spelling.loosely(c.name) == loose]
        if len(matches) != 1:
            names = listed([column.name for column in matches or columns], 20)
            hint = "; if the first row names them, say header=True" * spelling.is_number(name)
            raise ValueError(f"{argument} must be one of the columns {names}, not {key!r}{hint}")
        found += matches
    return found


def _complete_rows(columns: list[Column], filled: Any, choices: Choices) -> Any:
    gaps = np.array([np.isnan(column.values) for column in columns]) & filled
    incomplete, counts = gaps.any(axis=0), gaps.sum(axis=1)
    keep = filled & ~incomplete
    if keep.any() and (choices.drop_missing or not incomplete.any()):
        return keep
    if counts[-1] == filled.sum():
        raise ValueError(f"the target {columns[-1].name!r} has no values")
    worst = [j for j in np.argsort(-counts, kind="stable") if counts[j]]
    where = ", ".join(f"{columns[j].name!r} ({counts[j]:,})" for j in worst[:10])
    where += f" and {len(worst) - 10:,} more" * (len(worst) > 10)
    first, row = columns[0], incomplete.argmax()
    cause = f"cells are missing in {incomplete.sum():,} of {filled.sum():,} rows, first in row "
    cause += f"{first.rows[row]}, in the columns {where}"
    if not keep.any():
        names = [columns[j].name for j in worst if 2 * counts[j] >= counts.max()]
        advice = f"no row is complete, so leave out columns, as in ignore={names[0]!r}"
        names *= len(names) < len(columns) - 1  # ignoring every feature would be no way out
        raise Refusal(f"{cause}; {advice}", ignore=[*dict.fromkeys(choices.ignore + names)])
    if first.texts and gaps[1:, row].all() and not gaps[0, row]:  # a footnote, say
        cause += f" (that row holds only {first.texts[int(first.values[row])][:40]!r})"
    raise Refusal(f"{cause}; drop_missing=True leaves those rows out", drop_missing=True)


def _interpreted(used: dict[Column, bool], choices: Choices, mark: str | None) -> list[Column]:
    """The columns as numbers or categories; `used` says which were chosen as categories."""
    texts = [text for column, is_chosen in used.items() if not is_chosen for text in column.texts]
    numbers = list(filter(spelling.is_number, texts))
    mark = mark or spelling.decimal_mark(numbers)
    # Only a number like 1,234.5 or 1,234,567 proves that the file groups thousands.
    if not (choices.decimal or any(text.count(".") + text.count(",") > 1 for text in numbers)):
        unclear = [t for t in numbers if spelling.TWO_READINGS.fullmatch(t) and t[-4] != mark]
        if unclear:
            cell = next(c for c in used if unclear[0] in c.texts).cell(unclear)
            cause = f"{cell}, where the mark may group thousands or start the decimals"
            advice = "give the file's decimal mark as decimal='.' or decimal=','"
            raise Refusal(f"{cause}; {advice}", decimal=mark or unclear[0][-4])

    columns, causes, ignore = list(used), [], list(choices.ignore)
    missing = list(choices.missing)
    for j, (column, is_chosen) in enumerate(used.items()):
        is_feature, name = j < len(used) - 1, column.name
        try:
            columns[j] = column if is_chosen else column.interpreted(mark or ".")
            if not is_chosen and (is_feature or (columns[j].texts and choices.positive is None)):
                columns[j].check_tells_something()
        except ValueError as error:
            advice = f"leave the column out with ignore={name!r}, or " * is_feature
            advice += f"take it as categories with categorical={name!r}"
            if marks := column.marks_among_numbers():
                shown = marks if marks[1:] else marks[0]
                advice = f"if that means a missing value, say missing={shown!r}; if not, {advice}"
                missing += [mark for mark in marks if mark not in missing]
            elif is_feature:
                ignore.append(name)
            causes.append(f"{error}; {advice}")
    if causes:
        is_any_left = len(ignore) - len(choices.ignore) < len(used) - 1
        ignore = ignore if is_any_left else choices.ignore
        raise Refusal("\n".join(causes), missing=missing, ignore=ignore)
    return columns


def _matrix(features: list[Column]) -> tuple[Array, list[str]]:
    """A text column gives an indicator for each value, but just one if it has two values."""
    sources = [
        (c, code) for c in features for code in range(len(c.texts) == 2, len(c.texts)) or [-1]
    ]
    N, n = len(features[0].values), len(sources)
    check_memory(f"{N:,} rows of {n:,} features", N * n, "ignore some columns")
    V = np.empty((N, n))
    for start in range(0, N, 4096):  # a block of rows stays in the cache while it is filled
        block = slice(start, start + 4096)
        for j, (column, code) in enumerate(sources):
            V[block, j] = column.values[block] if code < 0 else column.values[block] == code
    return V, [c.name if code < 0 else f"{c.name}={c.texts[code]}" for c, code in sources]

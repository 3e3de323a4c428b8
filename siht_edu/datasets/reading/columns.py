"""What one column of a table holds: numbers, categories, or something that is no feature."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from siht_edu.datasets.dataset import listed
from siht_edu.datasets.reading import spelling
from siht_edu.validation import Array, Indices

FEW_LABELS, MOST_CATEGORIES, FEW_MARKS = 20, 100, 5
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?(id|date|timestamp)|id[\W_].*)|.*[a-z]I[dD]")
_COUNTER = re.compile(r"index|idx|row|no\.?|nr\.?|#", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, with NaN for a missing cell. If there are `texts`, they are positions in it."""

    name: str
    rows: Indices  # the number of each cell's row in the file
    values: Array
    texts: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, rows: Indices, cells: Any, missing: frozenset[str]) -> "Column":
        """From a pandas Series. Text is examined once for each distinct value, not for each row."""
        numbers = spelling.numbers_among(missing)  # the mark -999 also stands for -999.0
        if cells.dtype.kind in "iuf":
            values = cells.to_numpy(dtype=np.float64)
            if numbers:
                values = np.where(np.isin(values, numbers), np.nan, values)
            return cls(name, rows, values)
        codes, distinct = cells.factorize()
        tidied = [spelling.tidy(cell) for cell in distinct.tolist()]
        if numbers:
            missing |= {text for text in tidied if spelling.certain_value(text) in numbers}
        texts = tuple(sorted(set(tidied) - missing))
        positions = {text: float(position) for position, text in enumerate(texts)}
        table = np.array([*(positions.get(text, np.nan) for text in tidied), np.nan])
        return cls(name, rows, table[codes], texts)

    def select(self, keep: Any, as_categories: bool) -> "Column":
        """Only the rows in `keep`, which are complete, and only the texts that they use."""
        if not (self.texts or as_categories):
            return Column(self.name, self.rows[keep], self.values[keep])
        used = np.unique(values := self.values[keep])
        texts = (self.texts[int(v)] if self.texts else str(v).removesuffix(".0") for v in used)
        return Column(self.name, self.rows[keep], 1.0 * used.searchsorted(values), tuple(texts))

    def cell(self, texts: list[str]) -> str:
        """The first cell that holds one of `texts`, for a message."""
        wanted = set(texts)
        i = np.isin(self.values, [k for k, t in enumerate(self.texts) if t in wanted]).argmax()
        text = self.texts[int(self.values[i])]
        return f"row {self.rows[i]} of column {self.name!r} holds {text[:40]!r}"

    def interpreted(self, mark: str) -> "Column":
        """As numbers with this decimal mark, if it is a column of numbers; else as it is."""
        if not self.texts:
            if (infinite := np.isinf(self.values)).any():
                row = self.rows[infinite][0]
                raise ValueError(f"row {row} of column {self.name!r} is infinite")
            return self
        if {text.lower() for text in self.texts} <= {"true", "false"}:
            numbers = [float(text.lower() == "true") for text in self.texts]
        elif strays := [text for text in self.texts if not spelling.NUMBER[mark].fullmatch(text)]:
            if not self.is_constant():  # else it does not matter what the text means
                self._check_is_text(strays, mark)
            return self
        else:
            numbers = [spelling.to_float(text, mark) for text in self.texts]
        column = replace(self, values=np.array(numbers)[self.values.astype(int)], texts=())
        return column.interpreted(mark)

    def check_tells_something(self) -> None:
        """Refuse what only tells the samples apart: a model would fit it, and learn nothing."""
        if self.is_constant():
            return
        N, count, name = len(self.values), len(self.texts), self.name
        if count > min(MOST_CATEGORIES, max(10, N / 2)) or count == N >= 5:
            texts = f"{count:,} different texts in {N:,} rows ({listed(self.texts, 2)})"
            raise ValueError(f"column {name!r} has {texts}, like an identifier")
        counts = _COUNTER.fullmatch(name) and len(np.unique(self.values)) == N
        counts = counts or (name == "X" and self.counts_rows())  # R's row names, once read back
        if not count and (counts or _IDENTIFIER.fullmatch(name)) and not (self.values % 1).any():
            raise ValueError(f"column {name!r} is named like an identifier or a date")

    def is_constant(self) -> bool:
        return bool((self.values == self.values[0]).all())

    def marks_among_numbers(self) -> list[str]:
        """If the column holds numbers and a few texts without digits, such as ***, those texts."""
        others = [text for text in self.texts if not spelling.is_number(text)]
        are_few = len(others) <= FEW_MARKS and len(others) < len(self.texts)
        return others if are_few and not re.search(r"\d", "".join(others)) else []

    def counts_rows(self) -> bool:
        values = self.values
        return len(values) > 9 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())

    def _check_is_text(self, strays: list[str], mark: str) -> None:
        """Refuse dates, spoilt numbers, and a label that is spelled in two ways."""
        if all(map(spelling.is_number, strays)):
            other = f"if all numbers are written so, say decimal={'.,'.replace(mark, '')!r}"
            raise ValueError(f"{self.cell(strays)}, without the decimal mark {mark!r} ({other})")
        counts = np.bincount(self.values.astype(int))
        are_labels = 1 < len(counts) <= min(FEW_LABELS, counts.sum() / 2)
        if are_labels and len(strays) < len(counts):  # among numbers, "5more" is one, "oops" not
            repeated = [counts[self.texts.index(text)] > 1 for text in strays]
            are_labels = all(repeated) and all(re.search(r"\d", text) for text in strays)
        if not are_labels or any(map(spelling.AMOUNT.fullmatch, strays)):
            for matches, what in spelling.NO_LABELS.items():
                flagged = np.array([bool(matches(text)) for text in self.texts])
                if flagged.mean() > 0.5 or counts[flagged].sum() >= counts.sum() / 2:
                    raise ValueError(f"{self.cell(strays)}, {what}")
        spellings: dict[str, str] = {}
        for text in self.texts:
            if (other := spellings.setdefault(spelling.loosely(text), text)) != text:
                raise ValueError(f"{self.cell([text])} and another {other!r}; spell them alike")

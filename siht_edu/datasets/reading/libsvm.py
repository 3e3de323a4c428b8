"""The LIBSVM format: on each line a label, then index:value for each non-zero feature."""

import re
from array import array
from io import BytesIO
from itertools import islice

import numpy as np

from siht_edu.datasets.dataset import Dataset
from siht_edu.datasets.reading.choices import Choices, Refusal
from siht_edu.validation import check_memory

_SAMPLE = re.compile(rb"\s*[-+]?\d[\d.,]*(e[-+]?\d+)?(\s+(\d+|qid):[-+.\w]+)+\s*(#.*)?\s*", re.I)
_PARTS = re.compile(rb"([^\s:]++)(?:\s+qid:\S+)?((?:\s++\d{1,10}:[^\s:]++)*+)")


def is_libsvm(content: bytes) -> bool:
    return any(b":" in line and _SAMPLE.fullmatch(line) for line in islice(BytesIO(content), 50))


def read_libsvm(content: bytes, choices: Choices) -> Dataset:
    from scipy.sparse import csr_array

    if any([choices.missing, choices.ignore, choices.categorical, choices.decimal, choices.header]):
        raise ValueError("missing, ignore, categorical, decimal and header do not apply to LIBSVM")
    labels, pairs, ends = array("d"), array("d"), [0]
    for number, line in enumerate(BytesIO(content), 1):
        if line := line.partition(b"#")[0].strip():
            try:
                label, rest = _PARTS.fullmatch(line).groups()  # type: ignore[union-attr]
                labels.append(float(label))
                pairs.extend(map(float, rest.replace(b":", b" ").split()))
            except (AttributeError, ValueError):
                form = "one numeric label and then index:value pairs, as LIBSVM asks"
                raise ValueError(f"line {number:,} is not {form}: {line.decode()[:60]!r}") from None
            ends.append(len(pairs) // 2)

    y, (indices, values) = np.array(labels), np.reshape(pairs, (-1, 2)).T
    first = int(indices.min(initial=1))  # indices start at 1, unless the file uses 0
    N, n = len(y), int(indices.max(initial=1)) + 1 - first
    check_memory(f"{n:,} features", 10 * n, "number the features without large gaps")
    V = csr_array((values.copy(), indices.astype("i4") - first, np.array(ends, "i4")), (N, n))
    V.sum_duplicates()  # which also puts each row's indices in order
    if V.nnz < len(values):
        raise ValueError(f"sample {(V.indptr != ends).argmax():,} gives one index two values")

    notes = ["In a LIBSVM file the target is each line's label."] * (choices.target is not None)
    complete = np.isfinite(y)
    complete[np.searchsorted(V.indptr, np.flatnonzero(~np.isfinite(V.data)), "right") - 1] = False
    if count := N - complete.sum():
        if not choices.drop_missing or count == N:
            where = f"{count:,} of {N:,} samples, first in sample {complete.argmin() + 1:,}"
            cause = f"nan or inf stands in {where}; drop_missing=True leaves those out"
            raise Refusal(cause, drop_missing=True)
        V, y = V[np.flatnonzero(complete)], y[complete]
        notes.append(f"Left out {count:,} of {N:,} samples for nan or inf.")
    return Dataset(V, y, [f"x{j}" for j in range(first, first + n)], notes=tuple(notes))

"""What can be read off runs: `of` f, the gap or a watched value, `by` epochs, steps or seconds."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from siht_edu.runs.results import Run
from siht_edu.runs.summaries import known_minimum
from siht_edu.validation import Array, one_of

UNITS = {"epochs": "epochs", "steps": "record_steps", "seconds": "record_seconds"}
Reading = Callable[[Run], Array]  # one number for each record of a run


def spent(run: Run, by: str) -> Array:
    return getattr(run, UNITS[one_of("by", by, UNITS)])


def minimum(runs: Sequence[Run]) -> float | None:
    """f*, if it is known and none of these runs on one problem proves it wrong."""
    best, start = known_minimum(runs[0].problem), float(runs[0].objective[0])
    lowest = min(float(run.objective.min()) for run in runs)
    if best is None or lowest < best - 1e-8 * abs(best) - 1e-12 * abs(start):
        return None
    return min(best, lowest)  # those two differ by rounding error at most


def watched_numbers(runs: Sequence[Run]) -> list[str]:
    """The names of the watchers that gave one number at each record."""
    return [name for name in runs[0].watched if all(_is_numbers(r.watched[name]) for r in runs)]


def _is_numbers(values: object) -> bool:
    return isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "biuf"


def reading(of: str, runs: Sequence[Run]) -> Reading:
    """How to read "objective", "gap" or a watcher's name from any of these runs."""
    if of in watched_numbers(runs):
        return lambda run: run.watched[of]
    if of in list(runs[0].watched):
        raise ValueError(f"the watcher {of!r} must give one number at each record for this")
    if one_of("of", of, ["objective", "gap", *runs[0].watched]) == "objective":
        return lambda run: run.objective
    if (best := minimum(runs)) is None:
        raise ValueError("no minimum f* is known, so there is no gap; ask for of='objective'")
    return lambda run: run.objective - best


def padded(runs: Sequence[Run], read: Reading, records: int) -> Array:
    """A row of `records` values for each run. One that ended early keeps its last, or is inf."""
    rows = np.empty((len(runs), records))
    for row, run in zip(rows, runs, strict=True):
        values = read(run)
        row[: len(values)] = values
        row[len(values) :] = np.inf if run.status == "diverged" else values[-1]
    return rows


def final(run: Run, read: Reading) -> float:
    return np.inf if run.status == "diverged" else float(read(run)[-1])


def value_at(run: Run, read: Reading, cost: float, by: str) -> float:
    """The value at the last record that `cost` pays for; nothing is interpolated."""
    costs = spent(run, by)
    if cost > costs[-1] and run.status == "diverged":
        return np.inf
    within = int(np.searchsorted(costs, cost * (1 + 1e-12), "right"))
    return float(read(run)[max(within - 1, 0)])


def cost_to(run: Run, read: Reading, level: float, by: str) -> float:
    """The cost at the first record with a value of at most `level`; inf if there is none."""
    costs = spent(run, by)[read(run) <= level]
    return float(costs[0]) if len(costs) else np.inf


def spread(values: ArrayLike) -> tuple[Array, Array]:
    """The 10% and 90% quantiles along the first axis, rounded outwards to measured values."""
    ranked = np.sort(values, axis=0)
    last = len(ranked) - 1
    return ranked[last // 10], ranked[last - last // 10]


def median(values: Iterable[float]) -> float:
    return float(np.median(list(values)))

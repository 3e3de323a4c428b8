"""The result of a race: its tables, and how it is joined with another, saved and loaded."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from siht_edu.methods import Method
from siht_edu.problems import Problem
from siht_edu.runs import curves, saving
from siht_edu.runs.curves import median
from siht_edu.runs.entries import run_entries
from siht_edu.runs.plan import make_plan
from siht_edu.runs.results import Run
from siht_edu.runs.summaries import SavedProblem, summary
from siht_edu.runs.tables import Row, Table, Tabulated
from siht_edu.validation import Array, finite_array, one_of, real_number


@dataclass(frozen=True, eq=False, repr=False)
class Race(Tabulated):
    """What `compare` returns. `race[name]` or `race[position]` is a method's runs, one a seed.

    Wherever they appear, `of` is "objective", "gap" (f − f*) or the name of a watcher, and `by`
    is "epochs", "steps" or "seconds"; by default, the unit of the budget. With `spread=True`, a
    table has the 10% and 90% quantiles over the seeds beside each median, as the figure's band.
    """

    runs: dict[str, list[Run]]
    seeds: dict[str, list[int]]
    budget: float
    unit: str  # of the budget
    records: int
    x0: Array

    @property
    def names(self) -> list[str]:
        return list(self.runs)

    @property
    def problem(self) -> Problem:
        return self[0][0].problem

    @property
    def methods(self) -> tuple[Method, ...]:
        return tuple(runs[0].method for runs in self.runs.values())

    @property
    def all_runs(self) -> list[Run]:
        return [run for runs in self.runs.values() for run in runs]

    def __getitem__(self, name: str | int) -> list[Run]:
        if isinstance(name, str) and name not in self.runs:
            raise KeyError(f"no method is named {name!r}; the names are {self.names}")
        return self.runs[name if isinstance(name, str) else self.names[name]]

    def measured_by(self, by: str | None) -> "tuple[Race, str]":
        """The race to read that unit from, and the unit.

        Seconds count only from runs that had the machine to themselves. So when they are first
        asked for, runs that went side by side are repeated one at a time. So is a run that stood
        for several seeds, since one timing may be an accident.
        """
        by = one_of("by", self.unit if by is None else by, curves.UNITS)
        return self._timed if by == "seconds" else self, by

    @cached_property
    def _timed(self) -> "Race":
        runs = {name: list(own) for name, own in self.runs.items()}
        turns = [(k, name) for name, own in runs.items() for k in range(len(own))]
        for k, name in sorted(turns, key=lambda turn: turn[0]):
            run = runs[name][k]
            is_copy = k and run is self[name][k - 1] and not isinstance(run.problem, SavedProblem)
            if is_copy or np.isnan(run.record_seconds[0]):
                runs[name][k] = self._repeated(run, self.seeds[name][k])
        return replace(self, runs=runs)

    def _repeated(self, run: Run, seed: int) -> Run:
        if isinstance(run.problem, SavedProblem):
            raise ValueError(
                "this race was saved from runs that went side by side, so it has no fair seconds; "
                "run it with workers=1 before saving it"
            )
        steps = int(self.budget) if self.unit == "steps" else None
        plan = make_plan(run.problem, self.budget, steps, self.x0, self.records, None, False)
        plan = replace(plan, is_given_x0=False)  # a default start may need thresholding
        [[again]] = run_entries(run.problem, [run.method], plan, [seed], {})
        if len(again.objective) != len(run.objective):
            raise ValueError(f"{run.method.name} does not repeat itself; time it with workers=1")
        return replace(run, record_seconds=again.record_seconds)

    def curves(
        self, name: str | int, of: str = "objective", by: str = "epochs"
    ) -> tuple[Array, Array]:
        """The cost at each record, and values of shape (seeds, records): inf after divergence."""
        race, by = self.measured_by(by)
        runs = race[name]
        spent, counts = np.zeros(self.records), np.zeros(self.records)
        for run in runs:
            spent[: len(run.epochs)] += curves.spent(run, by)
            counts[: len(run.epochs)] += 1
        known, costs = np.count_nonzero(counts), spent / np.maximum(counts, 1)
        if known < self.records:
            end = max(costs[known - 1], *(curves.spent(r[0], by)[-1] for r in race.runs.values()))
            costs[known - 1 :] = np.linspace(costs[known - 1], end, self.records - known + 1)
        read = curves.reading(of, self.all_runs)
        return np.maximum.accumulate(costs), curves.padded(runs, read, self.records)

    def table(self, spread: bool = False) -> list[Row]:
        """One row a method. Numbers are medians over the seeds."""
        rows: list[Row] = []
        watched = {of: curves.reading(of, self[0]) for of in curves.watched_numbers(self.all_runs)}
        for name, runs in self.runs.items():
            statuses = Counter(run.status for run in runs).most_common()
            mixed = ", ".join(f"{count} {status}" for status, count in statuses)
            typical = sorted(runs, key=lambda run: run.final_value)[(len(runs) - 1) // 2]
            row: Row = typical.table()[0]
            row |= {"method": name, "status": mixed if len(statuses) > 1 else typical.status}
            non_zeros = row.pop("non-zeros")  # it moves behind the objective's columns
            row |= _over_seeds("objective", [run.final_value for run in runs], spread)
            row["non-zeros"] = non_zeros
            for of, read in watched.items():
                if of not in row:
                    row |= _over_seeds(of, [curves.final(run, read) for run in runs], spread)
            rows.append(row)
        return rows

    def at(
        self, costs: ArrayLike, of: str = "objective", by: str | None = None, spread: bool = False
    ) -> Table:
        """A table of the median value at each of these costs, from the last record within it.

        It is nan where the budget ended a method's runs before that cost.
        """
        (race, by), read = self.measured_by(by), curves.reading(of, self.all_runs)

        def value(run: Run, cost: float) -> float:
            reach = self.budget if by == self.unit else curves.spent(run, by)[-1]
            is_known = cost <= reach or run.status != "budget"
            return curves.value_at(run, read, cost, by) if is_known else np.nan

        listed = [real_number("each cost", c) for c in finite_array("costs", costs, (0, 1)).flat]
        rows: list[Row] = [{"method": name} for name in race.runs]
        for row, runs in zip(rows, race.runs.values(), strict=True):
            for c in listed:
                row |= _over_seeds(f"{of} at {c:g} {by}", [value(run, c) for run in runs], spread)
        return Table(rows)

    def cost_to(
        self, level: float, of: str = "gap", by: str | None = None, spread: bool = False
    ) -> Table:
        """A table of the median cost until a record is at or below `level`; inf if none is."""
        level = real_number("level", level, -np.inf)
        (race, by), read = self.measured_by(by), curves.reading(of, self.all_runs)
        rows: list[Row] = []
        for name, runs in race.runs.items():
            costs = [curves.cost_to(run, read, level, by) for run in runs]
            count = f"{np.isfinite(costs).sum()} of {len(runs)}"
            columns = _over_seeds(f"{by} to {of} {level:g}", costs, spread)
            rows.append({"method": name, **columns, "seeds": count})
        return Table(rows)

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each record of each run."""
        import pandas as pd

        runs = self._as_timed_as_it_is().all_runs
        counts = [len(run.epochs) for run in runs]
        columns = {
            "method": np.repeat([name for name, own in self.runs.items() for _ in own], counts),
            "seed": np.repeat([seed for own in self.seeds.values() for seed in own], counts),
            "status": np.repeat([run.status for run in runs], counts),
        }
        columns |= {by: np.concatenate([curves.spent(r, by) for r in runs]) for by in curves.UNITS}
        gap = [] if curves.minimum(runs) is None else ["gap"]
        for of in ["objective", *gap, *curves.watched_numbers(runs)]:
            values = np.concatenate(list(map(curves.reading(of, runs), runs)))
            columns[f"watched {of}" if of in columns else of] = values
        return pd.DataFrame(columns)

    def _as_timed_as_it_is(self) -> "Race":
        return self.__dict__.get("_timed", self)

    def __add__(self, other: "Race") -> "Race":
        """Both races' runs, on one problem and the same terms. New seeds join their method's."""
        if not isinstance(other, Race):
            return NotImplemented
        _check_comparable(self, other)
        runs, seeds = dict(self._as_timed_as_it_is().runs), dict(self.seeds)
        for name, added in other._as_timed_as_it_is().runs.items():
            has_new_seeds = name in self.runs and set(seeds[name]).isdisjoint(other.seeds[name])
            joins = has_new_seeds and math.isclose(runs[name][0].step, added[0].step)
            key = name if joins else unused_name(name, runs)
            runs[key] = runs.get(key, []) + added
            seeds[key] = seeds.get(key, []) + other.seeds[name]
        return replace(self, runs=runs, seeds=seeds)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the records and f*, but not the data, to an .npz file for `load`.

        It replaces an earlier saved race of that name, and no other file. To save the figure
        instead, call `race.plot().savefig("race.pdf")`.
        """
        terms = {"budget": self.budget, "unit": self.unit, "records": self.records}
        saving.write(path, self._as_timed_as_it_is().runs, self.seeds, self.x0, terms)

    def notes(self) -> list[str]:
        """Which methods the data's units held back, judging by their first runs."""
        held = {name: runs[0].note for name, runs in self.runs.items() if runs[0].note}
        return [f"{', '.join(held)}: {note}" for note in list(held.values())[:1]]

    def plot(self, *args: Any, **options: Any) -> Any:
        """Draw the race; see `plots.plot_race`."""
        from siht_edu.plots import plot_race

        return plot_race(self, *args, **options)


def load(path: str | PathLike[str]) -> Race:
    """The race that `Race.save` wrote. Nothing in the file is run as code.

    It has its tables and figures, and takes more runs by `+`, but holds no problem or methods.
    """
    return Race(**saving.read(path))


def unused_name(name: str, taken: Collection[str]) -> str:
    unused, copy = name, 1
    while unused in taken:
        unused = f"{name} #{(copy := copy + 1)}"
    return unused


def _over_seeds(column: str, values: list[float], spread: bool) -> Row:
    row: Row = {column: median(values)}
    if one_of("spread", spread, (True, False)):
        low, high = (np.nan, np.nan) if np.isnan(values).any() else curves.spread(values)
        row |= {f"{column}, 10%": float(low), f"{column}, 90%": float(high)}
    return row


def _check_comparable(first: Race, second: Race) -> None:
    terms = [
        {
            "budget": f"{race.unit}={race.budget:.12g}",
            "records": f"records={race.records}",
            "watchers": f"watch {sorted(race[0][0].watched)}",
        }
        for race in (first, second)
    ]
    for term, wanted in terms[0].items():
        if terms[1][term] != wanted:
            raise ValueError(f"races to add need the same {term}: {wanted}, not {terms[1][term]}")
    if first.problem is not second.problem and not _share_a_problem(first, second):
        raise ValueError("races to add need the same problem, but their data or penalties differ")
    if not np.allclose(first.x0, second.x0, 1e-12, 0):
        raise ValueError("races to add need the same start x0")


def _share_a_problem(first: Race, second: Race) -> bool:
    """Judged by f where runs ended, if either problem is at hand; else by f* and f(x0)."""
    if (first.problem.N, first.problem.size) != (second.problem.N, second.problem.size):
        return False
    for one, other in ((first, second), (second, first)):
        if not isinstance(one.problem, SavedProblem):
            firsts = (runs[0] for runs in other.runs.values())
            pairs = [(one.problem.value(run.x), run.objective[-1]) for run in firsts]
            break
    else:
        pairs = [(summary(first.problem).minimum or 0.0, summary(second.problem).minimum or 0.0)]
        pairs.append((first[0][0].objective[0], second[0][0].objective[0]))
    noise = 1e-14 * abs(first[0][0].objective[0])
    return all(math.isclose(*pair, abs_tol=noise) for pair in pairs)

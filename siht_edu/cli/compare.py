"""Race the methods on your own file: a table, and a figure.

FILE is a table (CSV, TSV, .xlsx) or in LIBSVM format, and may be compressed. A target with two
values gets the logistic loss, more classes get softmax, and other numbers get least squares.
"""

import ast
import re
import shlex
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from itertools import chain, count
from pathlib import Path
from typing import Any

FORMATS = (".png", ".pdf", ".svg")
BATCH_SIZE = 32
SEARCH_EPOCHS = 5000  # for the swap search to finish in, if the race's budget cut it short
UNEVEN = 3  # L_max over the mean of the L_i, from which uniform sampling is much the slower


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)

    add = parser.add_argument_group("reading the file").add_argument
    many: dict[str, Any] = {"action": "append", "type": _column, "default": [], "metavar": "COLUMN"}
    add("--target", type=_column, metavar="COLUMN", help="the column to predict; -1 is the last")
    add("--positive", action="append", metavar="CLASS", help="set against the rest; repeatable")
    marks: dict[str, Any] = {"action": "append", "default": [], "metavar": "MARK"}
    add("--missing", help="a further mark for a missing cell; repeatable", **marks)
    add("--drop-missing", action="store_true", help="leave out rows with missing cells")
    add("--ignore", help="leave this column out; repeatable", **many)
    add("--categorical", help="read this column as categories; repeatable", **many)
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', if 1,234 is unclear")
    add("--header", action=BooleanOptionalAction, help="whether a row names the columns")
    add("--encoding", help="such as cp1251; UTF-8 and Windows-1252 need none")

    add = parser.add_argument_group("the race").add_argument
    add("--sparsity", type=int, metavar="S", help="add thresholding methods; name the S features")
    add("--epochs", type=float, default=30, help="each method's budget (default: 30)")
    add("--seeds", type=int, default=8, help="runs of each method (default: 8)")
    add("--l2", type=float, help="ridge weight (default: 1/N for classes, else 0)")
    add("--classes", action="store_true", help="take the target's numbers as classes")
    add("--raw", action="store_true", help="do not standardize the features")
    add("--figure", type=Path, metavar="PATH", help=".png, .pdf or .svg (default: NAME-race.png)")
    add("--overwrite", action="store_true", help="let the figure replace a file of its name")


def run(args: Namespace) -> int:
    import siht_edu as se
    from siht_edu.plots.race import RaceView

    figure = _figure_path(args)
    data = _read(args)
    print(data)
    problem = _problem(data if args.raw else _standardized(data), args.l2, args.classes)
    is_linear = isinstance(problem, se.LinearModel)
    b, s = min(BATCH_SIZE, problem.N), args.sparsity
    fast = se.Catalyst(se.SDCA() if is_linear else se.SAGA(sampling="importance"))
    dense = [se.SGD(), se.SGD(batch_size=b), se.SAG(), se.SAGA(), se.SVRG(), fast]
    sparse = [] if s is None else [se.IHT(s), se.SIHT(s), se.SVRGHT(s, batch_size=b)]
    sparse += [se.SwapSearch(s)] if sparse and is_linear else []

    race = se.compare(problem, dense + sparse, epochs=args.epochs, seeds=args.seeds)
    print(f"\nMedians over {args.seeds} seed(s), at default steps:\n{_standings(race, fast.name)}")
    if sparse:
        _name_features(problem, [race[name] for name in race.names[len(dense) :]], s)
    view = RaceView(race)  # race.plot() would start pyplot, and with it a window system
    view.draw(race)
    with figure.open("wb" if args.overwrite else "xb") as file:
        view.figure.savefig(file, format=figure.suffix[1:].lower(), dpi=150)
    print(f"\nSaved the figure as {figure}")
    return 0


def _column(text: str) -> str | int:
    """Only negative numbers are positions, since 3 might be counted from 0 or from 1."""
    return int(text) if re.fullmatch(r"-[0-9]+", text) else text


def _figure_path(args: Namespace) -> Path:
    """Settled before the race, so that no work is lost to a bad name."""
    if args.figure is None:
        endings = chain([""], (f"-{number}" for number in count(2)))
        paths = (Path(f"{args.file.stem}-race{ending}.png") for ending in endings)
        return next(path for path in paths if args.overwrite or not path.exists())
    path = args.figure
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"--figure must end in one of {', '.join(FORMATS)}, not {path.name!r}")
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {str(path.parent)!r} for the figure")
    if path.exists() and not args.overwrite:
        raise ValueError(f"{path} exists; give another --figure, or add --overwrite")
    return path


def _read(args: Namespace) -> Any:
    from siht_edu.datasets import read

    options = ["missing", "drop_missing", "ignore", "categorical", "positive"]
    options += ["decimal", "header", "encoding"]
    # Before Python 3.13, argparse turns the value of --missing=-- into an empty list.
    args.missing = ["--" if mark == [] else mark for mark in args.missing]
    try:
        return read(args.file, args.target, **{name: getattr(args, name) for name in options})
    except ValueError as error:
        causes, has_call, _ = str(error).partition("\nse.datasets.read(")
        literal = r"""True|False|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
        argument = rf"(?<= )(target|{'|'.join(options)})=({literal}|\[(?:(?:{literal})(?:, )?)+\])"
        causes = re.sub(argument, lambda m: _as_option(m[1], ast.literal_eval(m[2])), causes)
        if has_call:
            add_arguments(parser := ArgumentParser())
            kept = {  # what was asked of the race
                name: getattr(args, name)
                for name, usual in vars(parser.parse_args(["FILE"])).items()
                if name not in ("file", "target", *options) and getattr(args, name) != usual
            }
            needed = [
                _as_option(*pair) for pair in (getattr(error, "arguments", {}) | kept).items()
            ]
            causes += f"\nsiht-edu compare {_quoted(str(args.file))} {' '.join(needed)}"
        raise ValueError(causes) from None


def _as_option(name: str, value: Any) -> str:
    """An argument of `read` as it is typed here: ignore='my id' becomes --ignore 'my id'."""
    if isinstance(value, list):
        return " ".join(_as_option(name, each) for each in value)
    name = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    joint = "=" if isinstance(value, str) and value.startswith("-") else " "
    return f"--{name}{joint}{_quoted(str(value))}"


def _quoted(text: str) -> str:
    """As one word of this system's shell."""
    if sys.platform == "win32":
        return (
            text if re.fullmatch(r"[\w.:\\/-]+", text) else '"{}"'.format(text.replace('"', '""'))
        )
    return repr(text) if text in (".", ",") else shlex.quote(text)


def _standardized(data: Any) -> Any:
    how = "[-1, 1], by scaling alone" if hasattr(data.V, "nnz") else "mean 0 and variance 1"
    print(f"Standardized the features to {how}.")
    return data.standardized()


def _problem(data: Any, l2: float | None, has_classes: bool) -> Any:
    import siht_edu as se

    values = sorted(set(data.y.tolist()))
    if len(values) == 1:
        raise ValueError(f"the target is always {values[0]!r}, so there is nothing to predict")
    kind: Any = se.LeastSquares
    loss = f"least squares, as the target has {len(values):,} different numbers"
    if len(values) == 2:
        kind = se.Logistic
        loss = f"logistic, as the target has two values ({values[1]!r} is positive)"
    elif has_classes or isinstance(values[0], str):
        if 2 * len(values) > len(data.y):
            raise ValueError(f"{len(values):,} classes are too many for {len(data.y):,} samples")
        kind, loss = se.Softmax, f"softmax, as the target has {len(values):,} classes"
    if l2 is None:  # without a ridge term, separable classes have no minimum to measure against
        l2 = 0.0 if kind is se.LeastSquares else 1 / len(data.y)
    problem = kind(data.V, data.y, l2, intercept=True, names=data.names)
    print(f"Loss: {loss}; with an intercept and l2 = {problem.l2:.3g}.")
    if kind is se.LeastSquares and len(values) <= 10:
        print("If those numbers stand for classes, add --classes.")
    return problem


def _standings(race: Any, fast: str) -> Any:
    """The race's table with each method's distance from the minimum, and why some lag."""
    from siht_edu.runs import curves
    from siht_edu.runs.tables import Table

    rows, notes, problem = race.table(), race.notes(), race.problem
    if (best := curves.minimum(race.all_runs)) is None:
        return Table(rows, ["No minimum is known; a ridge term, by --l2, gives one.", *notes])
    gaps = {row["method"]: row["objective"] - best for row in rows}
    notes.insert(0, f"f* = {best:.8g} is the least f with all features.")
    smoothness = problem.sample_smoothness_on(problem.n)
    ratio = smoothness.max() / smoothness.mean()
    lags = gaps["SAGA"] > max(10 * gaps[fast], 1e-8 * (race[0][0].objective[0] - best))
    if ratio >= UNEVEN and lags:
        notes.append(
            "Uneven rows slow the plain methods: their step must suit the longest row, which has "
            f"{ratio:.0f} times the mean curvature. {fast} draws long rows more often."
        )
    return Table([row | {"f - f*": gaps[row["method"]]} for row in rows], notes)


def _name_features(problem: Any, runs_by_method: list[list[Any]], sparsity: int) -> None:
    import siht_edu as se

    last = runs_by_method[-1][0]
    if isinstance(last.method, se.SwapSearch):
        if last.status == "budget":
            last = se.solve(problem, last.method, max(SEARCH_EPOCHS, last.epochs[-1]), records=2)
            end = "was stopped after" if last.status == "budget" else "ended after"
            print(f"\nThe swap search went on, and {end} {last.epochs[-1]:,.0f} epochs.", end="")
        runs_by_method = [[last], *runs_by_method[:-1]]  # first, so that it wins a tie
    best = min(chain(*runs_by_method), key=lambda run: float(f"{run.final_value:.12g}"))
    [runs] = [runs for runs in runs_by_method if runs[0].method is best.method]

    names, noun = problem.names, "feature"
    if isinstance(problem, se.Softmax):
        names, noun = [f"{name}, for {c}" for c in problem.classes for name in names], "weight"
    names = [name if name.isprintable() else repr(name) for name in names]
    chosen = sorted(best.x[: problem.n].nonzero()[0], key=lambda j: -abs(best.x[j]))
    width = max((len(names[j]) for j in chosen), default=0)
    winner = f"{best.method.name}, at f = {best.final_value:.8g}"
    print(f"\nChosen by the best run with at most {sparsity} {noun}(s), {winner}:")
    for j in chosen:
        votes = f"  in {sum(run.x[j] != 0 for run in runs)} of {len(runs)} seeds"
        print(f"  {names[j]:{width}}  {best.x[j]:+10.4g}{votes if runs[1:] else ''}")

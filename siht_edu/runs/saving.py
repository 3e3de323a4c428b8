"""A race in an .npz file: a JSON header, and each kind of record joined into one array.

Every release must read the files of all earlier ones. Raise VERSION when an earlier release could
not read what is written.
"""

import json
import os
import zipfile
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from siht_edu.runs.curves import UNITS
from siht_edu.runs.results import Run
from siht_edu.runs.summaries import Caption, Noted, SavedMethod, SavedProblem, caption, summary
from siht_edu.validation import Array, check_memory, one_of, real_number, whole_number

HEADER, VERSION = "siht_edu_race", 1
_RECORDS = (*UNITS.values(), "objective")  # the fields of a run with one number a record


def write(
    path: str | PathLike[str],
    runs: dict[str, list[Run]],
    seeds: dict[str, list[int]],
    x0: Array,
    terms: dict[str, Any],
) -> None:
    path = Path(path).expanduser()
    if path.suffix.lower() != ".npz":
        figure = str(path) if path.suffix.lower() in (".pdf", ".png", ".svg") else "race.pdf"
        raise ValueError(
            f"save writes a race's numbers, to a name that must end in .npz, unlike {path.name!r}. "
            f"To save its figure, call race.plot().savefig({figure!r}). For a table that a "
            "spreadsheet opens, call race.to_frame().to_csv('race.csv')."
        )
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {str(path.parent)!r} to save the race in")
    if path.exists() and not _has_header(path):
        raise ValueError(f"{path} exists and is not a saved race; choose another name")

    # One run may stand for several seeds, and is stored once.
    distinct = list({id(run): run for own in runs.values() for run in own}.values())
    places = {id(run): place for place, run in enumerate(distinct)}
    arrays = {name: np.concatenate([getattr(r, name) for r in distinct]) for name in _RECORDS}
    arrays |= {"x0": x0, "x": np.array([run.x for run in distinct])}
    if all(run.kept_iterates is not None for run in distinct):
        arrays["iterates"] = np.concatenate([run.iterates for run in distinct])
    for k, name in enumerate(distinct[0].watched):
        arrays[f"watched{k}"] = _joined(name, [run.watched[name] for run in distinct])
    header = {
        "version": VERSION,
        **terms,
        "problem": asdict(summary(distinct[0].problem)),
        "watched": list(distinct[0].watched),
        "runs": [[r.status, len(r.epochs), float(r.step), float(r.seconds)] for r in distinct],
        "methods": [
            {
                "key": key,
                "name": own[0].method.name,
                "settings": {name: _plain(value) for name, value in own[0].method.settings.items()},
                "caption": caption(own[0]),
                "note": own[0].note,
                "seeds": seeds[key],
                "runs": [places[id(run)] for run in own],
            }
            for key, own in runs.items()
        ],
    }
    arrays[HEADER] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    partial = path.with_name(f".{path.name}.{os.getpid()}")  # an interruption spoils no older file
    try:
        with partial.open("wb") as file:
            np.savez_compressed(file, **arrays)  # type: ignore[arg-type]
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _plain(value: Any) -> Any:
    return np.asarray(value).item() if np.isscalar(value) else None


def _joined(name: str, values: list[Any]) -> Array:
    are_numbers = all(isinstance(v, np.ndarray) and v.dtype.kind in "biuf" for v in values)
    if not are_numbers or len({v.shape[1:] for v in values}) > 1:
        raise ValueError(f"to be saved, the watcher {name!r} must give numbers of one shape")
    return np.concatenate(values)


def _has_header(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return f"{HEADER}.npy" in archive.namelist()


def read(path: str | PathLike[str]) -> dict[str, Any]:
    """The fields of the race in this file."""
    path = Path(path).expanduser()
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise ValueError(f"{path.name} is not a saved race: it is no .npz file")
        file.seek(0)
        try:
            with np.load(file, allow_pickle=False) as stored:
                size = sum(member.file_size for member in stored.zip.infolist())
                check_memory("its records", size / 8, "save fewer")
                if HEADER not in stored:
                    cause = "is an .npz file, but not one that race.save wrote"
                elif (header := json.loads(stored[HEADER].tobytes()))["version"] > VERSION:
                    cause = (
                        f"was saved by a newer siht-edu, in format {header['version']}, and this "
                        f"one reads up to {VERSION}; update the course"
                    )
                else:
                    return _fields(header, dict(stored))
        except Exception as error:  # zipfile, zlib, NumPy and json each have their own
            why = f"{error} is missing" if isinstance(error, KeyError) else error
            cause = f"is damaged or was cut short ({why}); copy it or save it again"
    raise ValueError(f"{path.name} {cause}")


def _fields(header: dict[str, Any], arrays: dict[str, Array]) -> dict[str, Any]:
    problem, records = SavedProblem(**header["problem"]), whole_number("records", header["records"])
    counts = [whole_number("a run's length", run[1], high=records) for run in header["runs"]]
    x0, x = arrays.pop("x0"), arrays.pop("x")
    del arrays[HEADER]
    fit = all(len(a) == sum(counts) and a.dtype.kind in "biuf" for a in arrays.values())
    if not fit or x.shape != (len(counts), problem.size) or x0.shape != (problem.size,):
        raise ValueError("its arrays do not match its header")
    pieces = {name: np.split(array, np.cumsum(counts)[:-1]) for name, array in arrays.items()}

    runs, seeds = {}, {}
    for entry in header["methods"]:
        method, made = SavedMethod(entry["name"], entry["settings"], Caption(*entry["caption"])), {}
        for k in set(entry["runs"]):
            status, _, step, seconds = header["runs"][k]
            watched = {name: pieces[f"watched{j}"][k] for j, name in enumerate(header["watched"])}
            fields: dict[str, Any] = {"problem": problem, "method": method, "watched": watched}
            fields |= {name: pieces[name][k] for name in _RECORDS}
            fields["kept_iterates"] = pieces["iterates"][k] if "iterates" in pieces else None
            fields["judge"] = Noted(entry["note"])
            made[k] = Run(status=status, step=step, seconds=seconds, x=x[k], **fields)
        pairs = list(zip(entry["runs"], entry["seeds"], strict=True))
        runs[entry["key"]], seeds[entry["key"]] = [made[k] for k, _ in pairs], [s for _, s in pairs]
    if not (runs and all(runs.values())):
        raise ValueError("it holds no runs")
    budget, unit = real_number("budget", header["budget"]), one_of("unit", header["unit"], UNITS)
    terms = {"budget": budget, "unit": unit, "records": records}
    return {"runs": runs, "seeds": seeds, "x0": x0, **terms}

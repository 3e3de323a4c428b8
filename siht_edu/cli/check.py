"""Score a saved sheet, or show your standing over the whole course.

Runs your answers, as you and without a sandbox. For a notebook it prints the score of each
exercise; for a folder, or by default for your copy of the course, that of each sheet and lesson.
"""

import argparse
from datetime import datetime
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a notebook, a sheet's name or a folder (default: your copy of the course)"
    parser.add_argument("path", type=Path, nargs="?", metavar="PATH", help=about)


def run(args: argparse.Namespace) -> int:
    from siht_edu.checks import read_notebook, standing
    from siht_edu.checks.totals import total_of

    path = _students_own(args.path)
    if path.is_dir():
        if (found := standing(path)) is None:
            return 1
        print(found)
        return 0
    total = total_of(read_notebook(path), path.parent)
    if not total.rows and not total.others:
        raise ValueError(f"{path} holds none of the course's exercises")
    saved = datetime.fromtimestamp(path.stat().st_mtime)
    print(f"{path}, as saved at {saved:%H:%M on %d %b %Y}\n{total}")
    return 0


def _students_own(named: Path | None) -> Path:
    """The path named; but the student's copy of it, if it is missing or a blank original."""
    from siht_edu.course import FOLDERS, course_root, default_folder

    root = course_root()
    copies = [folder for folder in (default_folder(), root / "siht-course") if folder.is_dir()]
    if named is None:
        return (copies[0] if copies else Path()).resolve()
    path = named.resolve()
    if path == root or not {path, path.parent}.isdisjoint(root / part for part in FOLDERS):
        if _has_answers(path):
            return path
        named = path.relative_to(root)
    elif path.exists() or named.is_absolute():
        return path
    guesses = [
        named,
        *(Path(part, f"{named.name.removesuffix('.ipynb')}.ipynb") for part in FOLDERS),
    ]
    found = (copy / guess for copy in copies for guess in guesses if (copy / guess).exists())
    return next(found, path).resolve()


def _has_answers(path: Path) -> bool:
    """Whether a student has written in this original, or in one in this folder."""
    from siht_edu.checks import answer_cell, exercises_in, read_notebook
    from siht_edu.checks.saved import turns_in

    if not path.is_file():
        return any(map(_has_answers, [*path.glob("*.ipynb"), *path.glob("exercises/*.ipynb")]))
    notebook = read_notebook(path)
    tasks = turns_in(notebook) or exercises_in(notebook)
    return any(answer_cell(notebook, task) for task in tasks)

"""Each notebook in a copy remembers, in its own metadata, the cells that were handed out.

So the memory is written in one step with the notebook, and goes wherever the notebook goes. An
older version that comes back from a backup, or from a browser tab left open, is merged again.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from siht_edu.course.merging import cells
from siht_edu.course.merging.cells import Cell, Notebook

KEY = "siht_edu_copy"
FORMAT = 2  # format 1 lacks "prose", so a text that both sides changed is not merged by lines
Memory = dict[str, Any]  # of one cell: see `memory`


class NotOurs(Exception):
    """A notebook that must be left as it is. The message says why."""


def memory(cell: Cell) -> Memory:
    """Enough to tell later what the student changed, and what the course did."""
    found = {
        "fingerprint": cells.fingerprint(cell),
        "code" if cells.is_code(cell) else "prose": cells.text(cell),
        "answer": cells.is_answer(cell),
        "tags": cells.tags(cell),
        "keys": sorted(cell["metadata"]),
    }
    return {name: value for name, value in found.items() if value}


def stamped(course: Notebook) -> Notebook:
    """The course's notebook as it is handed out."""
    memories = {cell["id"]: memory(cell) for cell in course["cells"]}
    stamp = {"format": FORMAT, "version": _version(course), "cells": memories}
    return course | {"metadata": course["metadata"] | {KEY: stamp}}


def is_current(theirs: Notebook, course: Notebook) -> bool:
    return bool(theirs["metadata"].get(KEY, {}).get("version") == _version(course))


def handed_out(theirs: Notebook, name: str) -> dict[str, Memory]:
    """The old cells by id. Release 0.1.0 wrote no stamps, so the package has those for it."""
    if KEY not in theirs["metadata"]:
        return dict(_first_release().get(name, {}))
    if theirs["metadata"][KEY]["format"] > FORMAT:
        raise NotOurs("a later release of the course wrote it")
    return dict(theirs["metadata"][KEY]["cells"])


def _version(course: Notebook) -> str:
    return cells.digest(json.dumps(course, sort_keys=True))


@cache
def _first_release() -> dict[str, dict[str, Memory]]:
    return dict(json.loads(Path(__file__).with_name("first_release.json").read_bytes()))

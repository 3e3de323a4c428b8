"""A student's working copy of the course, which takes every correction and loses no work.

The copy holds a record of each file's SHA-256 as it was handed out. A file that still matches its
record is replaced by a newer release's. Any other notebook is backed up and merged, cell by cell.
"""

import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from siht_edu.course import merging
from siht_edu.course.contents import FOLDERS, course_root

RECORD = ".siht-edu.json"
BACKUPS = "backups"


@dataclass
class Copy:
    """What `copy_course` did. Files are named relative to `folder`."""

    folder: Path
    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)  # untouched here, so simply replaced
    merged: dict[str, bool] = field(default_factory=dict)  # and whether it needs a look
    kept: dict[str, str] = field(default_factory=dict)  # not updated, and why

    def __str__(self) -> str:
        lines = [f"Your copy of the course is in {self.folder}"]
        if updated := len(self.refreshed) + len(self.merged):
            lines.append(f"Files updated: {updated}.")
        if self.added:
            lines.append(f"Files added: {len(self.added)}.")
        if self.merged:
            lines.append(f"Your work in these is kept, and {BACKUPS}/ has them as they were:")
            for name, needs_a_look in self.merged.items():
                lines.append(f"  {name}" + " (read the note at its top)" * needs_a_look)
            lines.append(
                "If one is still open in a browser: save it there, choose Overwrite, close it, "
                "and run this command again."
            )
        if self.kept:
            lines.append(
                "These are not updated. To get the course's version, rename yours and run this "
                "command again."
            )
        return "\n".join(lines + [f"  {name}: {why}" for name, why in self.kept.items()])


def default_folder() -> Path:
    """$SIHT_EDU_COURSE if set; else the copy that we are inside; else ./siht-course."""
    if chosen := os.environ.get("SIHT_EDU_COURSE"):
        return Path(chosen)
    here = Path.cwd()
    copies = (folder for folder in (here, *here.parents) if (folder / RECORD).is_file())
    return next(copies, here / "siht-course")


def copy_course(folder: str | Path) -> Copy:
    """Bring `folder` up to date with the installed course, keeping the student's work."""
    copy = Copy(Path(folder).expanduser().resolve())
    if copy.folder == course_root():  # an author, working on the originals
        return copy
    if copy.folder.is_file():
        raise ValueError(f"{copy.folder} is a file; the course needs a folder")
    record = _read_record(copy.folder / RECORD)
    for name, original in _course_files():
        target, is_notebook = copy.folder / name, name.endswith(".ipynb")
        content = _as_bytes(merging.stamped(json.loads(original))) if is_notebook else original
        if not os.path.lexists(target):
            _write(target, content)
            copy.added.append(name)
        elif target.is_symlink() or not target.is_file():
            copy.kept[name] = "it is a link or a folder"
            continue
        try:
            found = target.read_bytes()
            if found != content and _digest(found) == record.get(name):
                _replace(target, found, content)
                copy.refreshed.append(name)
            elif found != content:
                if is_notebook:
                    _merge(copy, name, found, original)
                elif _digest(content) != record.get(name):
                    copy.kept[name] = "both you and the course have changed it"
                continue  # the record must never vouch for a file with the student's work in it
            record[name] = _digest(content)
        except OSError as error:
            copy.kept[name] = error.strerror or str(error)
    _write(copy.folder / RECORD, json.dumps(record, indent=1, sort_keys=True).encode())
    return copy


def _merge(copy: Copy, name: str, found: bytes, original: bytes) -> None:
    course, today, path = json.loads(original), date.today().isoformat(), PurePosixPath(name)
    backup = BACKUPS / path.with_stem(f"{path.stem}_{today}_{_digest(found)[:8]}")
    link = "../" * len(path.parent.parts) + quote(str(backup))
    try:
        theirs = json.loads(found)
        if merging.is_current(theirs, course):
            return
        merged = merging.merge(theirs, course, name, today, link)
    except merging.NotOurs as reason:
        copy.kept[name] = str(reason)
    except (AttributeError, LookupError, TypeError, ValueError):
        copy.kept[name] = "it is damaged. Look for an earlier save in .ipynb_checkpoints beside it"
    else:
        _write(copy.folder / backup, found, like=copy.folder / name)
        _replace(copy.folder / name, found, _as_bytes(merged.notebook))
        copy.merged[name] = merged.needs_a_look


def _course_files() -> Iterator[tuple[str, bytes]]:
    root = course_root()
    for path in sorted(path for folder in FOLDERS for path in (root / folder).rglob("*")):
        name = path.relative_to(root)
        if path.is_file() and not any(part.startswith((".", "__")) for part in name.parts):
            yield name.as_posix(), path.read_bytes()


def _as_bytes(notebook: dict) -> bytes:
    """Laid out as Jupyter saves it. Half an emoji in an output becomes a JSON escape."""
    layout = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{layout}\n".encode(errors="backslashreplace")


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def _read_record(path: Path) -> dict[str, str]:
    """Without a readable record no file counts as untouched, which loses nothing."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}


def _replace(path: Path, found: bytes, content: bytes) -> None:
    if path.read_bytes() != found:
        raise OSError("it was saved just now; the next start will update it")
    _write(path, content, like=path)


def _write(path: Path, content: bytes, like: Path | None = None) -> None:
    """Write whole or not at all, even in a power cut, and with the permissions of `like`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if like:
                file.flush()
                os.fsync(file.fileno())
                shutil.copymode(like, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)

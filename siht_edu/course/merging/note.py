"""The note at the top of an updated notebook."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from siht_edu.course.merging.cells import Cell, Notebook, as_code_span, is_answer, text


@dataclass
class Note:
    sections: list[str] = field(default_factory=list)  # in which the course has changed something
    joined: int = 0  # cells that hold the changes of both
    set_aside: int = 0  # cells of the student's that are now quoted
    warnings: list[str] = field(default_factory=list)

    def warn(self, cell: Cell, remark: str) -> None:
        lines = [line for line in text(cell).split("\n") if line and not line.startswith("#")]
        which = f"The cell that starts with {as_code_span(''.join(lines[:1])[:60])}"
        if is_answer(cell):
            which = f"Your answer to {as_code_span(cell['id'])}"
        self.warnings.append(f"- {which} {remark}.")

    def lacks(self, cell: Cell, gone: Iterable[str]) -> None:
        self.warn(cell, f"needs {' and '.join(map(as_code_span, sorted(gone)))}, which is gone")

    def text(self, date: str, backup: str) -> str:
        parts = [f"**This notebook was updated on {date}.** Your answers and notes are kept."]
        if self.sections:
            parts.append(f"New or changed: {'; '.join(self.sections)}.")
        else:
            parts.append("Some of the course's cells were removed.")
        if self.joined:
            parts.append(f"Cells that now hold both your changes and the course's: {self.joined}.")
        if self.set_aside:
            parts.append(
                f"Cells in which your changes and the course's conflict: {self.set_aside}. Yours "
                'are kept as text, which does not run, under the words "Your version".'
            )
        if self.warnings:
            parts += ["**Look at these before you go on:**", "\n".join(self.warnings)]
        parts.append(
            f"The notebook as it was is [in your backups]({backup}). You may delete this note."
        )
        return "\n".join(f"> {line}".rstrip() for line in "\n\n".join(parts).split("\n"))


def sections(course: Notebook, changed: Collection[str]) -> list[str]:
    """The headings under which a cell is new or different."""
    heading, found = "the opening", []
    for cell in course["cells"]:
        if cell["cell_type"] == "markdown":
            titles = re.findall(r"^## +(.+)", text(cell), re.MULTILINE)
            heading = f"*{titles[-1]}*" if titles else heading
        if cell["id"] in changed and heading not in found:
            found.append(heading)
    return found

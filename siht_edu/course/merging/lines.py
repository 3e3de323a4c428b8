"""A three-way merge of one cell's lines, for when the student and the course both changed it."""

from siht_edu.checks import names


def merged(old: str, theirs: str, new: str, is_code: bool) -> str | None:
    """The text with the changes of both, or None if they conflict."""
    base, mine, course = old.split("\n"), theirs.split("\n"), new.split("\n")
    lines = _three_way(base, mine, course)
    if lines is None and base[0] in mine and base[-1] in mine:
        # What they wrote above or below all of the course's lines is like a cell of their own, so
        # it does not conflict with a change to the line next to it.
        start, end = mine.index(base[0]), len(mine) - mine[::-1].index(base[-1])
        above, below = mine[:start], mine[end:]
        between = _three_way(base, mine[start:end], course) if start < end else None
        if between is not None and (not is_code or all(map(_stands_alone, (above, below)))):
            lines = above + between + below
    if lines is None or (is_code and names.parse("\n".join(lines)) is None):
        return None
    return "\n".join(lines)


def _three_way(old: list[str], theirs: list[str], new: list[str]) -> list[str] | None:
    from merge3 import Merge3

    groups = list(Merge3(old, theirs, new).merge_groups())
    if any(kind == "conflict" for kind, *_ in groups):
        return None
    return [line for group in groups for line in group[1]]


def _stands_alone(lines: list[str]) -> bool:
    """Whether these are whole statements, and not the rest of a loop or of a call."""
    code = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    return not code or (not code[0][0].isspace() and names.parse("\n".join(lines)) is not None)

"""The text of a page as the search reads and quotes it: its paragraphs, rows and lines of code."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from itertools import groupby

from bs4 import NavigableString, PageElement, Tag

# The book's own controls and remarks, which recur on every page, and what a browser does not show.
_NOT_CONTENT = ".toolbar, .note, .answer, .lab, button, script, style, template"
_BLOCKS = ["p", "li", "tr", "pre", "summary", "dt", "dd", "div", "details", "h5", "h6"]


@dataclass(frozen=True)
class Passage:
    pieces: list[str]  # text and formulas by turns, beginning with text
    is_code: bool = False


def passages(element: PageElement) -> Iterator[Passage]:
    content = Tag(name="div")
    content.append(copy(element))
    for part in content.select(_NOT_CONTENT):
        part.extract()
    for cell in content.select(":is(td, th) + :is(td, th)"):
        cell.insert(0, " · ")
    # Comments are strings of a subclass. Blocks go by id, since Tags that look alike are equal.
    strings = [each for each in content.descendants if type(each) is NavigableString]
    for _, group in groupby(strings, key=lambda string: id(string.find_parent(_BLOCKS))):
        block = list(group)
        if block[0].find_parent("pre"):
            lines = map(str.strip, "".join(block).splitlines())
            yield from (Passage([line], is_code=True) for line in lines if line)
        elif "".join(block).strip():
            yield Passage(_pieces(block))


def _pieces(strings: list[NavigableString]) -> list[str]:
    pieces = [""]
    for string in strings:
        if string.find_parent(class_="math"):
            pieces += [str(string), ""]
        else:
            pieces[-1] += string
    return pieces

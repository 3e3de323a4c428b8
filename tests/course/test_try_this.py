"""Each *Try this* names its settings, and a reader who follows its words arrives at them."""

import re

import pytest
from support.notebooks import LESSONS

from siht_edu.course.book.shots import NAMED, named_settings, read_settings
from siht_edu.course.contents import read_notebook

COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
NUMBER = re.compile(r"(?<![\w.^{])\d+(?:\.\d+)?(?:e-?\d+)?")


def lists(text):
    """The opening and the items of each **Try this**; without a list, its own paragraph."""
    for rest in re.split(r"\*\*Try this", text)[1:]:
        opening, _, below = f"**{rest}".partition("\n\n")
        listed = re.match(r"(?:(?:\d+\.|-) .*\n*(?: +.*\n*)*)+", below)
        yield opening, re.split(r"(?m)^(?:\d+\.|-) ", listed[0])[1:] if listed else [opening]


def items(text):
    return [item for _, listed in lists(text) for item in listed]


def says(words, value):
    numbers = set(map(float, NUMBER.findall(words)))
    return value in words if isinstance(value, str) else abs(value) in numbers


def strays(opening, listed):
    """Where a reader, who moves only what the words name, is not at a comment's setting."""
    moved = {}  # the controls that the reader has moved, with their values
    for item in listed:
        earlier, moved = moved, {} if "Reset" in opening else moved
        parts = NAMED.split(item)
        for words, keywords in zip(parts[::2], parts[1::2], strict=False):
            wanted, moved = read_settings(keywords), {} if "Reset" in words else moved
            if left := moved.keys() - wanted.keys():
                yield f"{keywords.strip()}: nothing puts back {sorted(left)}"
            undone = [name for name in wanted.keys() - moved.keys() if name in earlier]
            kept = [name for name in undone if earlier[name] == wanted[name]]
            if unsaid := [name for name in kept if not says(words, wanted[name])]:
                yield f"{keywords.strip()}: after Reset, nothing sets {sorted(unsaid)} again"
            earlier, moved = {}, wanted


def fault(item):
    if "<!-- no setting -->" in item:
        return None
    if not (named := named_settings(item)):
        return "needs <!-- set name=value --> or <!-- no setting -->"
    if re.search(r"(?m)^ *<!--", item):
        return "a comment that starts a line turns the rest of it into raw HTML"
    values = NUMBER.findall(" ".join(str(value) for each in named for value in each.values()))
    bold = " ".join(re.findall(r"\*\*(.+?)\*\*", COMMENT.sub("", item), re.DOTALL))
    unnamed = set(map(float, NUMBER.findall(bold))) - set(map(float, values))
    return f"no comment sets {sorted(unnamed)}" if unnamed else None


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_item_names_its_settings(path):
    texts = [cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown"]
    found = {item[:70]: fault(item) for text in texts for item in items(text)}
    assert not {item: why for item, why in found.items() if why}


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ("\n\n1. **Set $x_1$ to -0.5.** <!-- set x1=-0.5 --> It is 3.\n\nMore **7**", [False]),
        (
            "\n\n1. **To 2.** <!-- set step=2 --> **To 4.**\n2. Look. <!-- no setting -->",
            [True, False],
        ),
        ("\n\n1. **Raise the step.**", [True]),
        (" Raise the step.\n\nNext", [True]),
        ("\n\n1. Raise it.\n   <!-- set step=2 --> *So.*", [True]),
    ],
)
def test_the_rule_catches_what_it_should(text, faults):
    assert [bool(fault(item)) for item in items(f"**Try this.**{text}")] == faults


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_each_item_can_be_followed_from_the_one_before(path):
    texts = [cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown"]
    assert not [why for text in texts for each in lists(text) for why in strays(*each)]


@pytest.mark.parametrize(
    ("opening", "second", "is_astray"),
    [
        ("", "Set b to 3. <!-- set b=3 -->", True),
        ("", "Press Reset, and set b to 3. <!-- set b=3 -->", False),
        ("", "Set b to 3 too. <!-- set a=2, b=3 -->", False),
        ("Press Reset each time.", "Set b to 3. <!-- set b=3 -->", False),
        ("Press Reset each time.", "Keep a, and set b to 3. <!-- set a=2, b=3 -->", True),
        ("Press Reset each time.", "Set a to 2 and b to 3. <!-- set a=2, b=3 -->", False),
    ],
)
def test_a_reader_who_is_led_astray_is_noticed(opening, second, is_astray):
    assert any(strays(opening, ["Set a to 2. <!-- set a=2 -->", second])) == is_astray

import re
from functools import cache

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output
from nbformat.v4 import new_markdown_cell as text

from siht_edu.course import contents, lessons
from siht_edu.course.contents import find_lesson, read_notebook
from siht_edu.course.merging import stamped
from siht_edu.course.slides import Deck, cells_to_run

FIGURE = new_output("display_data", {"image/png": "AA=="})
LAB = new_output("display_data", {"application/vnd.jupyter.widget-view+json": {"model_id": "a"}})
STILL = new_output("display_data", {"image/png": "AA=="}, metadata={"siht_edu": {"lab": "a"}})
LISTING = new_output("display_data", {"text/markdown": "````python\nkernel\n````"})
PRINTED = new_output("stream", text="42\n")
ERROR = new_output("error", ename="E", evalue="", traceback=[])
PREDICT = """> **Predict.** Is $f (b) + 1$ (a) up or (b) down?

<details>
<summary><b>Answer</b></summary>

Down, since

$$x < 0.$$

More on that.

</details>"""


def code(source="x = 1", *outputs, **metadata):
    return new_code_cell(source, outputs=list(outputs), metadata=metadata)


def words(blocks):
    parts = (f"[{b.kind}]" if b.output else b.html for b in blocks)
    return " ".join(BeautifulSoup(" ".join(parts), "html.parser").get_text().split())


def deck_of(*cells, **metadata):
    return Deck(NotebookNode(cells=list(cells), metadata=metadata))


def shown(*cells, **metadata):
    """For each slide its headline, its text, and the text of each further click."""
    slides = deck_of(*cells, **metadata).slides
    return [(s.headline, words(s.blocks), *map(words, s.steps)) for s in slides]


def test_a_comment_takes_the_displays_and_leaves_the_prose_to_the_page():
    source = "$$0$$\n\n<!-- slide: Idea\n- point\n-->\n\nProse $$a<b$$ prose.\n\n|t|\n|-|\n|u|"
    cell = text(source + "\n\n<!-- notes -->\n\n$$c$$")
    assert shown(cell) == [("Idea", "point $$a<b$$ t u")]
    assert "Prose" in words(deck_of(cell).page)


def test_dots_place_the_displays_and_drop_the_others():
    cell = text("<!-- slide: Idea\none\n...\ntwo\n...\n-->\n\n$$a$$\n\n$$b$$\n\n$$c$$")
    assert shown(cell) == [("Idea", "one $$a$$ two $$b$$")]


@pytest.mark.parametrize("comment", ["", "\n\n<!-- slide: Result -->"])
def test_a_question_comes_alone_before_its_answer_and_its_figure(comment):
    slides = shown(text(f"Before.\n\n{PREDICT}{comment}"), code("plot()", FIGURE))
    question, answer, figure = slides[-3:]
    assert question == ("Predict", "Is $f (b) + 1$(a) up or(b) down?")
    assert "Down, since $$x < 0.$$" in answer[1] and ("More" in answer[1]) == (not comment)
    assert figure == ("Result" if comment else "", "[figure]")


def test_a_theorem_and_each_step_of_its_proof_get_a_slide():
    source = """<!-- slide: Claim\nIf so\n-->\n\n> **Theorem.** T\n\n> **Lemma.** L\n
**Step 1. First.** Prose\n\n$$a$$\n\n<!-- slide: Next\nWhy\n-->\n\n**Step 2. Second.** Prose"""
    assert shown(text(source)) == [
        ("Claim", "If so Theorem. T"),
        ("", "Lemma. L"),
        ("Step 1. First", "$$a$$"),
        ("Step 2. Next", "Why"),
    ]


def test_a_lab_is_shown_once_with_a_click_for_each_setting_to_try():
    items = """**Try this.**\n
1. **Raise it,** <!-- set a=1 --> so, **and again.** <!-- set a=2, b="<'" --> So.
2. **Look.** `<!-- set a=3 -->`
3. Think <!-- set a=4 -->"""
    (slide,) = deck_of(text("<!-- slide: Lab -->"), code("lab", LAB, STILL), text(items)).slides
    assert words(slide.blocks) == "[lab]"
    assert [(words(step), step[0].element.get("data-settings")) for step in slide.steps] == [
        ("Try this. Raise it.", repr({"a": 1})),
        ("Try this. And again.", repr({"a": 2, "b": "<'"})),
        ("Try this. Look.", None),
        ("Try this. Think.", repr({"a": 4})),
    ]


@pytest.mark.parametrize("tags", [[], ["slide-code"]])
def test_the_methods_own_lines_are_shown_and_the_kernels_listing_is_not(tags):
    loop = code("def sgd(x):\n    return x\n\ncompare(sgd)", tags=tags)
    cells = [code("import numpy"), loop, code("se.labs.source(update)", LISTING)]
    assert shown(*cells) == [("", "def sgd(x): return x")]


def test_printed_text_needs_a_comment_and_an_error_is_never_hidden():
    cells = [text("<!-- slide: Sum -->"), code("a", PRINTED, PRINTED), code("b", PRINTED)]
    cells += [text("<!-- slide: Nothing -->"), code("print()", new_output("stream", text="\n"))]
    cells += [code("c", FIGURE, ERROR, tags=["slide-skip"])]
    assert shown(*cells) == [("Sum", "[printed]"), ("Nothing", ""), ("This cell failed", "[error]")]


def test_a_turn_shows_its_task_then_the_solution_and_then_the_figure_that_this_drives():
    fold = "<details><summary>{}</summary>\n\n```python\n{}\n```\n\nWhy.\n\n</details>"
    cells = cells_to_run(
        [
            code("install()", tags=["colab"]),
            text("**Your turn: a step.**\n\nFill the gap.", id="t--task"),
            new_code_cell("y = ...", id="t", metadata={"tags": ["answer", "your-turn"]}),
            new_code_cell("plot(y)", id="t--check", outputs=[PRINTED, FIGURE]),
            text(fold.format("Hint 1", "hint"), id="t--hints"),
            text(fold.format("Solution", "y = 2"), id="t--solution"),
            text("<!-- slide: End -->"),
        ]
    )
    assert [c.source for c in cells if c.cell_type == "code"] == ["y = ...", "y = 2", "plot(y)"]
    assert shown(*cells)[:-1] == [
        ("Your turn: a step", "Fill the gap. y = ..."),
        ("Your turn: a solution", "y = 2"),
        ("Your turn: a step", "[figure]"),
    ]


def test_jupyters_slide_types_decide_where_they_are_given():
    kinds = ["slide", "-", "fragment", "notes", "skip", "subslide"]
    cells = [text(f"is {kind}", metadata={"slideshow": {"slide_type": kind}}) for kind in kinds]
    cells[0].source = "## Part\n\nfirst"
    assert shown(*cells, code("plot()", FIGURE)) == [
        ("Part", "first is -", "is fragment"),
        ("", "is subslide [figure]"),
    ]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(["", "## ", "- ", "1. ", "> "]), st.integers(1, 60))))
def test_a_plain_notebook_loses_no_word_and_crowds_no_slide(parts):
    source = "\n\n".join(start + f"w{k} " * count for k, (start, count) in enumerate(parts))
    slides = shown(text(source))
    found = set(re.findall(r"w\d+", str(slides)))
    assert found >= {f"w{k}" for k, (start, _) in enumerate(parts) if start != "## "}
    assert all(len(slide[1]) < 1400 for slide in slides)


PIECES = [
    "<!-- slide: -->",
    "<!-- slide: A\n...\n-->",
    "<!-- notes -->",
    "<!-- other -->",
    "#",
    "3. a",
]
PIECES += ["**Step 1.**", "**Try this**", "> **Predict.**", "> **A**", "![](attachment:lost.png)"]
PIECES += ["<details>Answer</details>", "<details><summary>Answer</summary>", "</div> a", PREDICT]
PIECES += ["## What to remember", "$$a$$", "---"]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4), max_size=3))
def test_however_a_notebook_is_marked_each_slide_has_its_place_on_the_page(cells):
    deck = deck_of(*[c for parts in cells for c in (text("\n\n".join(parts)), code("lab", LAB))])
    assert {slide.anchor for slide in deck.slides} <= {block.anchor for block in deck.page}
    assert [slide.kind for slide in deck.slides].count("lab") == len(cells)
    assert all(s.blocks or (s.headline and s.kind == "title") for s in deck.slides)


def test_the_recap_comes_one_point_or_table_at_a_click():
    recap = text("## What to remember\n\n|t|\n|-|\n|u|\n\n- one\n- two\n\nNext lesson.")
    assert shown(text("<!-- slide: A -->"), recap)[1:] == [
        ("What to remember", "t u", "one", "two")
    ]


@cache
def slides_of(name):
    """The slides of one of the course's lessons, without outputs."""
    return Deck(read_notebook(find_lesson(name))).slides


def texts_of(name):
    return [f"{slide.headline} {words(slide.blocks)}" for slide in slides_of(name)]


@pytest.mark.parametrize("name", [path.stem for path in lessons() if path.stem[0].isdigit()])
def test_a_lessons_slides_answer_each_question_and_have_whole_formulas(name):
    kinds = [slide.kind for slide in slides_of(name)]
    after = [kinds[k + 1] for k, kind in enumerate(kinds) if kind == "predict"]
    cells = read_notebook(find_lesson(name)).cells
    assert after == ["answer"] * sum(cell.source.count("> **Predict") for cell in cells)
    text = " ".join(texts_of(name))
    relation = re.compile(r"[=<>]|\\(le|ge|ne|in|to|approx|leftarrow)\b")
    formulas = re.findall(r"\$\$(.*?)\$\$", text)
    assert [formula for formula in formulas if not relation.search(formula)] == []


@pytest.mark.parametrize(
    ("name", "use", "definition"),
    [
        ("03", r"\\varepsilon", r"gap \$\\varepsilon"),
        ("03", r"(?i)reshuffl", r"random order"),
        ("03", r"def mini_batch_sgd", r"package"),
        ("07", r"\bP\b(?<!mathbb P)", r"tangent"),
        ("07", r"C_s", r"non-zeros"),
        ("07", r"def siht", r"package"),
        ("12", r"We saw", r"1/\(1 \+ \\beta\)(?!\$ times)"),
        ("12", r"\\zeta", r"\\zeta ="),
    ],
)
def test_a_lessons_slides_say_what_a_thing_is_by_the_time_they_use_it(name, use, definition):
    first = next(k for k, text in enumerate(texts_of(name)) if re.search(use, text))
    assert re.search(definition, " ".join(texts_of(name)[: first + 1]))


def test_a_comment_with_nothing_else_shows_its_prose_and_a_picture_keeps_its_text():
    source = "<!-- slide: A -->\n\nProse.\n\n<!-- slide: B\n- b\n-->\n\n![](a.png) Beside.\n\nOff."
    assert shown(text(source)) == [("A", "Prose."), ("B", "b Beside.")]


@pytest.mark.parametrize(
    "source",
    [
        "![](attachment:a%20b.webp)",
        '<img src="attachment:a b.webp" width="50">',
        "<!-- slide: A\n![](attachment:a%20b.webp)\n-->",
    ],
)
def test_an_attached_picture_is_shown_however_it_is_written(source):
    attachments = {"a": {"image/png": "BB=="}, "a b.webp": {"image/webp": "AA=="}}
    (slide,) = deck_of(text(source, attachments=attachments)).slides
    assert 'src="data:image/webp;base64,AA=="' in slide.blocks[0].html


LESSON = """# Title\n\nProse 1.\n\n## Part\n
<!-- slide: Idea\none\n...\ntwo\n-->\n\nProse 2.\n\n$$a$$\n\n$$b$$\n\n<!-- notes -->\n\nProse 3.\n
<!-- slide: Next -->\n\n**Step 1. First.** Prose 4.\n\n$$c$$\n\n<!-- slide: Lab -->"""


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    """The cells of the only lesson of a small course."""
    cells = [text(LESSON), code("lab", LAB), text("**Try this.**\n\n1. **Go.**"), text("Prose 5.")]
    cells += [text("**Your turn.**\n\nDo it.", id="t--task"), code("print(42)", PRINTED)]
    (tmp_path / "notebooks").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "notebooks/01_a.ipynb")
    monkeypatch.setattr(contents, "course_root", lambda: tmp_path)
    return cells


def with_addition(cells, addition):
    """Each notebook that has `addition` as a new cell, or as a new paragraph of some cell."""
    for at, cell in enumerate(cells):
        yield [*cells[: at + 1], text(addition), *cells[at + 1 :]]
        parts = cell.source.split("\n\n")
        for place in range(len(parts) + 1 if cell.cell_type == "markdown" else 0):
            source = "\n\n".join([*parts[:place], addition, *parts[place:]])
            yield [*cells[:at], text(source, id=cell.id), *cells[at + 1 :]]


@pytest.mark.parametrize(
    "addition",
    ["Mine.", "![](a.webp) Mine.", "$$Mine$$", "<img src='a.png'>\nMine."],
)
def test_an_addition_anywhere_in_a_lesson_is_shown_once_and_disturbs_no_slide(lesson, addition):
    before = shown(*lesson)
    for cells in with_addition(lesson, addition):
        after = shown(*cells)
        assert str(after).count("Mine") == 1 and "Prose" not in str(after)
        for headline, body, *clicks in before:
            assert any(s[0] == headline and body in s[1] and [*s[2:]] == clicks for s in after)


@pytest.mark.parametrize(
    "addition", ["### Mine", "## New\n\nMine.", "<!-- slide: New -->\n\nMine."]
)
def test_a_section_added_anywhere_in_a_lesson_is_shown(lesson, addition):
    for cells in with_addition(lesson, addition):
        after = shown(*cells)
        assert "Mine" in str(after) and ("Lab", "[lab]") in [slide[:2] for slide in after]


def test_a_lecturers_edits_code_and_notes(lesson):
    lesson[0].source = LESSON.replace("$$a$$", "$$z$$").replace("Prose 3.", "Prose 3, and more.")
    lesson[3].source += "\n\n<!-- notes -->\n\nSecret."
    slides = shown(*lesson, code("print(6 * 7)", PRINTED))
    assert slides[1:3] == [("Idea", "one $$z$$ two"), ("Idea", "Prose 3, and more.")]
    assert slides[-1][1] == "print(6 * 7) [printed]" and "Secret" not in str(slides)


def test_the_prose_of_an_earlier_release_is_not_taken_for_the_lecturers(lesson):
    lesson[3].source = "Older prose."
    earlier = stamped({"cells": lesson, "metadata": {}})
    assert "Older" not in str(shown(*lesson, **earlier["metadata"]))


def test_a_paragraph_added_to_each_cell_of_a_real_lesson_is_shown():
    cells = read_notebook(find_lesson("3")).cells
    texts = [cell for cell in cells if cell.cell_type == "markdown"]
    for number, cell in enumerate(texts[1:]):
        cell.source += f"\n\nMine {number}."
    found = re.findall(r"Mine (\d+)", str(shown(*cells)))
    assert list(map(int, found)) == list(range(len(texts) - 1))

"""Which blocks of a notebook go on which slide."""

import re
from dataclasses import dataclass, field, replace
from html import escape

from bs4 import Comment
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from siht_edu.course.slides.additions import Original
from siht_edu.course.slides.blocks import Block, code_blocks, height, text_blocks, to_html
from siht_edu.course.slides.trying import clicks

_ROOM, _SQUEEZED = 15, 18  # lines under a headline; to keep a formula or an output with its lead
_GAP = re.compile(r"^\s*\.\.\.\s*$", re.MULTILINE)  # in a comment, the place of a display
_HEADINGS = ("title", "section", "heading")
_OPENERS = (*_HEADINGS, "comment", "end", "predict", "answer", "theorem", "step", "try")
_SOLUTION = "your-turn-solution"


def cells_to_run(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Without Colab's cell, and with each *Your turn* solved, so that its figure is complete."""
    sources = {cell.get("id"): cell.source for cell in cells}
    chosen = []
    for cell in cells:
        if not _tagged(cell, "colab"):
            chosen.append(cell)
        fold = sources.get(f"{cell.get('id')}--solution", "")
        solutions = re.findall(r"^```python\n(.*?)\n```", fold, re.DOTALL | re.MULTILINE)
        if solutions and _tagged(cell, "your-turn") and not _tagged(cell, "slide-skip"):
            chosen.append(new_code_cell(solutions[-1], metadata={"tags": [_SOLUTION]}))
    return chosen


@dataclass
class Slide:
    kind: str
    section: str
    headline: str  # HTML
    anchor: str  # where the scrolling page has its text
    blocks: list[Block] = field(default_factory=list)
    steps: list[list[Block]] = field(default_factory=list)  # each appears at a click


class Deck:
    """The `slides` of a notebook that has run, and the blocks of its scrolling `page`.

    With slide comments or tags, the author's prose stays off the slides, but not what a lecturer
    has written in a lesson. With Jupyter's slide types, those decide. With neither, all the text
    is shown, cut at its headings and where a slide is full.
    """

    def __init__(self, notebook: NotebookNode) -> None:
        self.slides: list[Slide] = []
        self.page: list[Block] = []
        self._section = self._headline = ""
        self._open: Slide | None = None  # the slide that running text may join
        self._caption: Block | None = None  # a comment that waits for the next code cell
        self._put_off: Block | None = None  # the lesson's, while a lecturer's cells come between
        self._asked: list[Block] = []  # the question that has no answer yet
        cells, original = notebook.cells, Original(notebook)
        read = [(c, original.compared(c, _blocks(c, number))) for number, c in enumerate(cells)]
        typed = any(_slide_type(cell) in ("slide", "subslide") for cell in cells)
        self._marked = any(block.kind == "comment" for _, blocks in read for block in blocks)
        self._marked |= not typed and any(_tagged(cell, "slide-code") for cell in cells)
        for cell, blocks in read:
            blocks = self._put_on_page(cell, blocks)
            self._keep_caption(is_interrupted=original.origin(cell) == "added")
            if _tagged(cell, "slide-skip") or _slide_type(cell) in ("skip", "notes"):
                self._caption = None
                self._pictures([block for block in blocks if block.kind == "error"], "")
            elif typed and not self._marked:
                self._typed_cell(_slide_type(cell), blocks)
            elif cell.cell_type == "code":
                self._code_cell(cell, blocks)
            else:
                self._text_cell(cell.get("id", ""), blocks)
        self._end_caption()
        self.slides = [slide for slide in self.slides if slide.headline or slide.blocks]
        for slide in self.slides:
            if not (slide.blocks or slide.steps):  # a headline alone is shown as a title
                slide.kind = "title"

    def _keep_caption(self, is_interrupted: bool) -> None:
        """A lesson's comment stays with its own figure when cells are added between the two."""
        if is_interrupted and self._caption and self._caption.origin != "added":
            self._put_off, self._caption = self._caption, None
        elif self._put_off and not is_interrupted:
            self._end_caption()
            self._put_off, self._caption = None, self._put_off

    def _put_on_page(self, cell: NotebookNode, blocks: list[Block]) -> list[Block]:
        """Returns the blocks that are left once unwanted code is taken out."""
        hidden = cell.metadata.get("jupyter", {}).get("source_hidden")
        is_new = any(block.origin == "added" for block in blocks)
        if not _code_is_asked_for(cell) and (hidden or (self._marked and not is_new)):
            blocks = [block for block in blocks if block.kind != "code"]
        self.page += blocks
        return blocks

    def _add(self, kind: str, headline: str, anchor: str, *blocks: Block) -> Slide:
        self._open = None
        self.slides.append(Slide(kind, self._section, headline, anchor, list(blocks)))
        return self.slides[-1]

    def _flow(self, blocks: list[Block], by_clicks: bool = False) -> None:
        """Fill the open slide, and then further ones under the same headline."""
        for block in blocks:
            slide = self._open
            room = _SQUEEZED if block.kind in ("display", "printed") else _ROOM
            if slide is None or _filled(slide) > max(0, room - height(block)):
                slide = self._open = self._add("text", self._headline, block.anchor)
            if by_clicks and slide.blocks:
                slide.steps.append([block])
            else:
                slide.blocks.append(block)

    def _pictures(self, blocks: list[Block], headline: str, *points: Block) -> None:
        for block in blocks:
            title = "This cell failed" if block.kind == "error" else headline
            self._add(block.kind, title, block.anchor, block, *points)

    def _typed_cell(self, slide_type: str, blocks: list[Block]) -> None:
        if not blocks:
            return
        if slide_type in ("slide", "subslide") or not self.slides:
            slide = self._add("text", "", blocks[0].anchor)
            if blocks[0].kind in _HEADINGS:
                slide.headline = self._heading(blocks[0])
                slide.section = self._section
                slide.kind = "title" if blocks[0].kind == "title" else "text"
                blocks = blocks[1:]
        slide = self.slides[-1]
        if slide_type == "fragment":
            slide.steps.append([])
        (slide.steps[-1] if slide.steps else slide.blocks).extend(blocks)

    def _code_cell(self, cell: NotebookNode, blocks: list[Block]) -> None:
        pictures = [block for block in blocks if block.kind in ("figure", "lab", "error")]
        wanted = {"code"}
        if self._caption or _tagged(cell, "slide-code"):
            wanted |= {"listing"}
        if self._caption or self._shown(blocks):
            wanted |= {"printed"}
        text = [block for block in blocks if block.kind in wanted]
        if _tagged(cell, "slide-code") and any(block.kind == "listing" for block in text):
            text = [block for block in text if block.kind != "code"]
        if not (text or pictures):
            self._end_caption()
            return
        headline, points = _fill(self._caption, []) if self._caption else (self._headline, [])
        in_turn = _tagged(cell, "your-turn") or cell.get("id", "").endswith("--check")
        if _tagged(cell, _SOLUTION):
            self._add("text", "Your turn: a solution", text[0].anchor, *text)
            text = []
        elif self._marked and not (self._caption or in_turn):
            headline, self._open = self._section, None
        has_code = any(block.kind == "code" for block in text)
        if self._caption and text and (has_code or not pictures):
            self._headline = headline
            self._open = self._add("text", headline, self._caption.anchor, *points)
            points = []
        elif self._caption:  # what a figure's cell prints goes under the figure
            points, text = [*points, *text], []
        self._headline, self._caption = headline, None
        self._flow(text)
        self._pictures(pictures, headline, *points)

    def _end_caption(self) -> None:
        """A comment that found nothing to stand over is a slide by itself."""
        if self._caption:
            self._idea([self._caption])
        self._caption = None

    def _text_cell(self, name: str, blocks: list[Block]) -> None:
        self._end_caption()
        task = [block for block in blocks if block.origin != "added"]
        if self._marked and name.endswith("--task") and task:
            self._task(task)
            blocks = [block for block in blocks if block.origin == "added"]
        if not blocks:
            return
        self._caption = _closing_comment(blocks)
        blocks = [block for block in blocks if block is not self._caption]
        if self._marked:
            blocks = _without_notes(blocks)
        for run in _runs(blocks, self._marked):
            self._run(run)

    def _shown(self, blocks: list[Block]) -> list[Block]:
        """The blocks that are shown although no comment asks for them."""
        return [block for block in blocks if not self._marked or block.origin != "author"]

    def _task(self, blocks: list[Block]) -> None:
        """A *Your turn* opens with its title. Its starting code joins the slide, if it fits."""
        self._headline, self._open = escape(blocks[0].element.get_text().rstrip(".")), None
        self._flow(blocks[1:])

    def _run(self, run: list[Block]) -> None:
        first, rest = run[0], run[1:]
        if first.kind == "comment" or (self._marked and first.kind == "step"):
            self._idea(run)
            return
        if first.kind in _HEADINGS:
            rest = self._start_part(first, rest)
        elif first.kind == "predict":
            self._asked = [_question(first)]
            self._add("predict", "Predict", first.anchor, *self._asked)
        elif first.kind == "answer":
            self._answer(first)
        elif first.kind == "try" and (items := self._try_this(rest)):
            rest = [block for block in rest if block is not items]
            rest = [first, *rest] if first.origin == "edited" else rest
        elif first.kind == "theorem" and self._marked:
            self._headline = self._section
            self._add("text", self._section, first.anchor, first)
        else:
            rest = run
        self._text(self._shown(rest))

    def _text(self, blocks: list[Block]) -> None:
        self._flow([part for block in blocks for part in _items(block) if block.kind != "end"])

    def _heading(self, block: Block) -> str:
        self._headline, self._open = block.element.decode_contents(), None
        if block.kind != "heading":
            self._section = self._headline
        return self._headline

    def _start_part(self, heading: Block, rest: list[Block]) -> list[Block]:
        """Returns the blocks under the heading that still need a slide."""
        title = self._heading(heading)
        if heading.kind == "title":
            aims = [block for block in rest if "<strong>You will be able" in block.html]
            self._add("title", title, heading.anchor, *aims)
            return [block for block in rest if block not in aims]
        if title == "What to remember":
            points = [block for block in rest if block.kind in ("list", "display")]
            self._flow([item for block in points for item in _items(block)], by_clicks=True)
            self._open = None
            return [block for block in rest if block not in points]
        if heading.origin == "added":
            self._open = self._add("text", title, heading.anchor)
        return rest

    def _idea(self, run: list[Block]) -> None:
        """The slide of a comment or of a step of a proof, with the displays that follow."""
        first = run[0]
        step = next((block for block in run if block.kind == "step"), None)
        name = step.element.select("strong, b")[0].decode_contents().rstrip(".") if step else ""
        below = [_without_lead(block) if block is step else block for block in run]
        headline = name
        blocks: list[Block] = []
        more: list[Block] = []  # from a lecturer's first block on: these may need further slides
        if first.kind == "comment":
            displays = [html for block in _subject(run) for html in block.displays]
            places = len(_GAP.findall(first.html))
            headline, blocks = _fill(first, displays[:places])
            if name and not headline.startswith("Step"):
                headline = f"{name.partition('.')[0]}. {headline}"
            below = below[1:]
            if places:
                more = [b for b in self._shown(below) if b.html not in displays[:places]]
                below = []
        for block in below:
            if self._shown([block]):
                more.append(block)
            else:
                (more or blocks).extend(Block("display", h, block.anchor) for h in block.displays)
        if not (blocks or more):  # with nothing else to show, the prose is what was meant
            more = below
        self._headline = headline
        self._open = self._add("text", headline, first.anchor, *blocks)
        self._text(more)
        self._open = None

    def _answer(self, fold: Block) -> None:
        parts = fold.element
        parts.select("summary")[0].decompose()
        texts = [str(part).strip() for part in parts.children if not isinstance(part, Comment)]
        blocks = [Block("prose", html) for html in texts if html]
        if not self._shown(
            [fold]
        ):  # the first paragraph, with any formula that its sentence runs into
            ends = [bool(re.search(r"[.!?]\W*</\w+>$", block.html)) for block in blocks]
            blocks = blocks[: [*ends, True].index(True) + 1]
        self._add("answer", "Answer", fold.anchor, *self._asked, *blocks)
        self._asked = []

    def _try_this(self, following: list[Block]) -> Block | None:
        """Put the first list under the last lab and return it, if it gives any clicks."""
        items = next((block for block in following if block.kind == "list"), None)
        labs = [slide for slide in self.slides if slide.kind == "lab"]
        if not (labs and items and (steps := clicks(items))):
            return None
        labs[-1].steps += [[step] for step in steps]
        return items


def _blocks(cell: NotebookNode, number: int) -> list[Block]:
    if cell.cell_type == "code":
        return code_blocks(cell, number, _code_is_asked_for(cell))
    return text_blocks(cell, number) if cell.cell_type == "markdown" else []


def _tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def _slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type", "")


def _code_is_asked_for(cell: NotebookNode) -> bool:
    starts_a_step = _slide_type(cell) in ("slide", "subslide", "fragment") and not cell.get(
        "outputs"
    )
    return starts_a_step or any(_tagged(cell, t) for t in ("slide-code", "your-turn", _SOLUTION))


def _filled(slide: Slide) -> float:
    return sum(height(block) for blocks in [slide.blocks, *slide.steps] for block in blocks)


def _runs(blocks: list[Block], marked: bool) -> list[list[Block]]:
    """Cut the blocks before each one that opens a slide, unless a comment has claimed it."""
    runs: list[list[Block]] = []
    for block in blocks:
        claimed = False
        if marked and runs and (run := runs[-1])[0].kind == "comment":
            places = max(1, len(_GAP.findall(run[0].html)))
            following = _subject(run)
            claimed = block.kind == "step" and not following
            claimed |= block.kind == "theorem" and sum(len(b.displays) for b in following) < places
        if not runs or (block.kind in _OPENERS and not claimed):
            runs.append([])
        runs[-1].append(block)
    return runs


def _closing_comment(blocks: list[Block]) -> Block | None:
    """The comment that ends a cell, or that ended it before a lecturer wrote more below."""
    if blocks[-1].kind == "comment":
        return blocks[-1]
    before = [block for block in blocks if block.origin != "added"]
    return before[-1] if before and before[-1].kind == "comment" else None


def _without_notes(blocks: list[Block]) -> list[Block]:
    """What a lecturer writes after their own `<!-- notes -->` stays off the slides."""
    kept, is_note = [], False
    for block in blocks:
        if block.kind in _OPENERS:
            is_note = block.kind == "end" and block.origin != "author"
        if not (is_note and block.origin != "author"):
            kept.append(block)
    return kept


def _subject(run: list[Block]) -> list[Block]:
    """The blocks for which a comment was written: not those that were added under it later."""
    return [block for block in run[1:] if block.origin != "added" or run[0].origin != "author"]


def _fill(comment: Block, displays: list[str]) -> tuple[str, list[Block]]:
    """A comment's headline, and its points with the displays in their places."""
    headline, _, points = comment.html.partition("\n")
    first, *others = map(to_html, _GAP.split(points))
    parts = [first] if others else [first, *displays]
    for place, text in enumerate(others):
        parts += [*displays[place : place + 1], text]
    heading = Block("heading", to_html(f"# {headline.strip()}")).element
    for link in heading.select(".anchor-link"):
        link.decompose()
    return heading.decode_contents(), [Block("display", html) for html in parts if html.strip()]


def _items(block: Block) -> list[Block]:
    """A list as one list for each item, so that a slide can end between two."""
    if block.kind != "list":
        return [block]
    whole = block.element
    items = enumerate(whole.find_all("li", recursive=False), int(str(whole.get("start", "1"))))
    name = whole.name
    return [replace(block, html=f'<{name} start="{k}">{item}</{name}>') for k, item in items]


def _without_lead(block: Block) -> Block:
    element = block.element
    element.select("strong, b")[0].decompose()
    return replace(block, html=str(element))


def _question(block: Block) -> Block:
    """Without the word Predict, and with each of (a), (b), (c) on a line of its own."""
    html = _without_lead(block).html
    if " (b) " in html:
        html = re.sub(r"(\$.*?\$)| (\([a-e]\)) ", lambda m: m[1] or f"<br><b>{m[2]}</b> ", html)
    return replace(block, html=html)

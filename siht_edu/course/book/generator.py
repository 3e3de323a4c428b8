"""Sphinx, with the theme Furo, makes a book of the pages: contents, search, previous and next."""

import json
import shutil
from collections.abc import Mapping
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from bs4 import BeautifulSoup, NavigableString, PageElement, Tag
from docutils import nodes
from jupyter_server_mathjax.app import STATIC_ASSETS_PATH
from sphinx.application import Sphinx
from sphinx.parsers import Parser
from sphinx.util.docutils import docutils_namespace, patch_docutils
from sphinx.writers.html5 import HTML5Translator

from siht_edu.course.book.passages import Passage, passages
from siht_edu.course.book.publishing import GENERATOR, MATHJAX
from siht_edu.course.contents import FOLDERS

TITLE = "Stochastic optimization: from SGD to sparse recovery"
_UNUSED_MATHJAX = shutil.ignore_patterns("localization", "a11y", "SVG", "otf", "eot")
_PASSAGES = "passages.js"
_SETTINGS = {
    "project": TITLE,
    "extensions": [__name__, "sphinx.ext.githubpages"],
    "smartquotes": False,
    "pygments_style": "a11y-high-contrast-light",
    "html_theme": "furo",
    "html_title": "Stochastic optimization",
    "html_static_path": [str(Path(__file__).with_name("static"))],
    "html_css_files": ["book.css", "figures.css", "answers.css"],
    "html_js_files": [
        "reading.js",
        "labs.js",
        "worker.js",
        "python.js",
        "storage.js",
        "answers.js",
        "loading.js",
        "sheet.js",
    ],
    "html_copy_source": False,
    "html_show_search_summary": False,  # static/search.js quotes the pages instead
    "html_use_index": False,
    "html_show_copyright": False,
}


def build(site: Path, opening: str, parts: Mapping[str, Mapping[str, str]]) -> None:
    """`parts` holds, under each heading of the contents, the name and the HTML of its pages."""
    with TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        source.mkdir()
        (source / "index.rst").write_text(_index(opening, parts), encoding="utf-8")
        pages = {name: text for part in parts.values() for name, text in part.items()}
        for name, text in pages.items():
            (source / name).parent.mkdir(exist_ok=True)
            (source / f"{name}.page").write_text(text, encoding="utf-8")
        with patch_docutils(), docutils_namespace():
            trees = Path(scratch, "trees")
            app = Sphinx(source, None, site, trees, "html", dict(_SETTINGS), None, StringIO())
            app.build()
            quotes = {f"{name}.html": _quotes(app.env.get_doctree(name)) for name in pages}
    quotes["index.html"] = [
        _quote(each) for each in passages(BeautifulSoup(opening, "html.parser"))
    ]
    script = f"const PASSAGES = {json.dumps(quotes)};\n"  # from disk, only a script can be loaded
    (site / "_static" / _PASSAGES).write_text(script, encoding="ascii")
    # One copy beside the pages of each folder: from disk, Firefox gets no fonts from further up.
    for folder in {(site / name).parent for name in pages}:
        shutil.copytree(STATIC_ASSETS_PATH, folder / MATHJAX, ignore=_UNUSED_MATHJAX)


def _index(opening: str, parts: Mapping[str, Mapping[str, str]]) -> str:
    lines = [TITLE, "=" * len(TITLE), "", ".. raw:: html", ""]
    lines += [f"   {line}" for line in opening.splitlines()]
    for caption, names in parts.items():
        if names:
            lines += ["", ".. toctree::", f"   :caption: {caption}", "   :titlesonly:", ""]
            lines += [f"   {name}" for name in names]
    return "\n".join([*lines, ""])


class Markup(nodes.Element):
    """HTML that goes into the page as it is. Its children are the words that the search finds."""


def _markup(element: PageElement) -> Markup:
    found = list(passages(element))
    words = " ".join(piece for passage in found for piece in passage.pieces)
    html = element.output_ready() if isinstance(element, NavigableString) else str(element)
    return Markup("", nodes.Text(words), html=html, passages=found)


def _write_markup(writer: HTML5Translator, markup: Markup) -> None:
    writer.body.append(markup["html"])
    raise nodes.SkipNode


def _quotes(document: nodes.document) -> list[dict[str, object]]:
    return [
        _quote(passage, section=markup.parent["ids"][0])
        for markup in document.findall(Markup)
        for passage in markup["passages"]
    ]


def _quote(passage: Passage, section: str = "") -> dict[str, object]:
    """A passage as static/search.js reads it."""
    return {"section": section, "pieces": passage.pieces, "isCode": passage.is_code}


class PageParser(Parser):
    """Reads HTML that begins with its title. Headings open sections; all else passes through."""

    supported = ("page",)

    def parse(self, inputstring: str, document: nodes.document) -> None:
        open_sections: list[tuple[int, nodes.Element]] = [(0, document)]
        for element in BeautifulSoup(inputstring, "html.parser").children:
            if not isinstance(element, Tag) or element.name not in ("h1", "h2", "h3", "h4"):
                open_sections[-1][1].append(_markup(element))
                continue
            level = 1 if len(open_sections) == 1 else max(2, int(element.name[1]))
            while open_sections[-1][0] >= level:
                open_sections.pop()
            section = _section(element, document)
            open_sections[-1][1].append(section)
            open_sections.append((level, section))


def _section(heading: Tag, document: nodes.document) -> nodes.Element:
    title = nodes.title()
    for part in heading.children:
        is_formula = isinstance(part, Tag) and "math" in part.get_attribute_list("class")
        title += (
            nodes.inline("", part.text, classes=["math"]) if is_formula else nodes.Text(part.text)
        )
    section = nodes.section("", title, names=[nodes.fully_normalize_name(heading.text)])
    document.set_id(section)
    as_in_jupyter = heading.text.strip().replace(" ", "-")  # links between notebooks use this one
    if as_in_jupyter not in document.ids:
        section["ids"].append(as_in_jupyter)
        document.ids[as_in_jupyter] = section
    return section


def _add_to_head(
    app: Sphinx, name: str, template: str, context: dict[str, object], tree: nodes.document | None
) -> None:
    tags = f'<meta name="generator" content="{GENERATOR}"><link rel="icon" href="data:,">'
    context["metatags"] = f"{context.get('metatags', '')}{tags}"
    if name == "search":
        app.add_js_file(_PASSAGES)
        app.add_js_file("search.js")
    if name != "index":
        folder = name.rpartition("/")[0] or FOLDERS[0]
        app.add_js_file(f"../{folder}/{MATHJAX}/MathJax.js", priority=900)


def setup(app: Sphinx) -> None:
    """What Sphinx calls to load this module as an extension."""
    app.add_source_suffix(".page", "page")
    app.add_source_parser(PageParser)
    app.add_node(Markup, html=(_write_markup, None))
    app.connect("html-page-context", _add_to_head)

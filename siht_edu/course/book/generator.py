"""Sphinx, with the theme Furo, makes a book of the pages: contents, search, previous and next."""

import shutil
from collections.abc import Mapping, Sequence
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bs4 import BeautifulSoup, NavigableString, Tag
from docutils import nodes
from jupyter_server_mathjax.app import STATIC_ASSETS_PATH
from sphinx.application import Sphinx
from sphinx.parsers import Parser
from sphinx.util.docutils import docutils_namespace, patch_docutils

from siht_edu.course.book.publishing import GENERATOR, MATHJAX

TITLE = "Stochastic optimization: from SGD to sparse recovery"
_UNUSED_MATHJAX = shutil.ignore_patterns("localization", "a11y", "SVG", "otf", "eot")
_SETTINGS = {
    "project": TITLE,
    "extensions": [__name__, "sphinx.ext.githubpages"],
    "smartquotes": False,
    "pygments_style": "a11y-high-contrast-light",
    "html_theme": "furo",
    "html_title": "Stochastic optimization",
    "html_static_path": [str(Path(__file__).with_name("static"))],
    "html_css_files": ["book.css", "figures.css", "answers.css"],
    "html_js_files": ["reading.js", "labs.js", "worker.js", "python.js", "answers.js"],
    "html_copy_source": False,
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
            Sphinx(source, None, site, trees, "html", dict(_SETTINGS), None, StringIO()).build()
    # One copy beside the pages of each folder: from disk, Firefox gets no fonts from further up.
    for folder in {(site / name).parent for name in pages}:
        shutil.copytree(STATIC_ASSETS_PATH, folder / MATHJAX, ignore=_UNUSED_MATHJAX)


def _index(opening: str, parts: Mapping[str, Sequence[str] | Mapping[str, str]]) -> str:
    lines = [TITLE, "=" * len(TITLE), "", ".. raw:: html", ""]
    lines += [f"   {line}" for line in opening.splitlines()]
    for caption, names in parts.items():
        if names:
            lines += ["", ".. toctree::", f"   :caption: {caption}", "   :titlesonly:", ""]
            lines += [f"   {name}" for name in names]
    return "\n".join([*lines, ""])


class PageParser(Parser):
    """Reads HTML that begins with its title. Headings open sections; all else passes through."""

    supported = ("page",)

    def parse(self, inputstring: str, document: nodes.document) -> None:
        open_sections: list[tuple[int, nodes.Element]] = [(0, document)]
        for element in BeautifulSoup(inputstring, "html.parser").children:
            if not isinstance(element, Tag) or element.name not in ("h1", "h2", "h3", "h4"):
                text = element.output_ready() if isinstance(element, NavigableString) else element
                open_sections[-1][1].append(nodes.raw("", str(text), format="html"))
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


def setup(app: Sphinx) -> dict[str, Any]:
    """What Sphinx calls to load this module as an extension."""

    def add_to_head(app: Sphinx, name: str, template: str, context: Any, tree: Any) -> None:
        tags = f'<meta name="generator" content="{GENERATOR}"><link rel="icon" href="data:,">'
        context["metatags"] = context.get("metatags", "") + tags
        if "/" in name:
            app.add_js_file(f"../{name.split('/')[0]}/{MATHJAX}/MathJax.js", priority=900)

    app.add_source_suffix(".page", "page")
    app.add_source_parser(PageParser)
    app.connect("html-page-context", add_to_head)
    return {}

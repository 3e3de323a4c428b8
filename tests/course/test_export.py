import json
import shutil
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from support.notebooks import ROOT

from siht_edu.cli import main

FIGURES = """
import io, pathlib, random, ipywidgets, PIL.Image
pathlib.Path("left_behind.txt").write_text("")
PIL.Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "png")
slider = ipywidgets.IntSlider()
view = {"application/vnd.jupyter.widget-view+json": {"model_id": slider.model_id}}
display(view | {"image/png": picture.getvalue()}, raw=True)
display(slider)
print("<b>", pathlib.Path("number.txt").read_text(), random.random())
"""
LAB = """
from siht_edu.labs import Choice, Lab
from siht_edu.plots import View

class Empty(View):
    def draw(self, result): ...

Lab(lambda word: word, Empty, word=Choice("<i>word", ["a", "</script>"]))
"""
TRY = "**Try this.** <!-- set word='</script>' --> Not `<!-- set word=1 -->`."
FOLDED = "<details><summary>Answer</summary>\n\nForty-two\n\n</details>"
LINKS = (
    "[sheet](../exercises/my%20sheet.ipynb#1.-Part) [away](https://example.org/a.ipynb) "
    "[slides](slides.pdf) ![far](https://example.org/far.png)"
)


def write(path, *cells):
    """A notebook of text and code by turns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    made = [(new_code_cell if k % 2 else new_markdown_cell)(cell) for k, cell in enumerate(cells)]
    nbformat.write(new_notebook(cells=made), path)


def export(course, site):
    return main(["export", str(site), "--from", str(course)])


def read(page):
    return BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")


def printed(site):
    return [output.text for output in read(site / "notebooks/00_a.html").select("pre.output")]


@pytest.fixture(scope="module", autouse=True)
def empty_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIHT_EDU_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def site(tmp_path_factory, empty_cache):
    course = tmp_path_factory.mktemp("mon été")
    write(course / "notebooks/00_a.ipynb", f"# When b < N & γ > 0\n\n$x^2$ {LINKS}", FIGURES)
    write(course / "notebooks/01_b.ipynb", f"{FOLDED}\n\n![A dot](a%20dot.svg)", LAB, TRY)
    write(course / "notebooks/glossary.ipynb", "# Glossary")
    write(course / "exercises/my sheet.ipynb", "# Sheet\n## 1. Part\n[<](../notebooks/00_a.ipynb)")
    for name, content in {"a dot.svg": "<svg/>", "slides.pdf": "%PDF", "number.txt": "42"}.items():
        (course / "notebooks" / name).write_text(content)
    assert export(course, course / "site") == 0
    return course / "site"


@pytest.fixture
def again(site, tmp_path):
    """The course and its site, to be changed and exported again."""
    shutil.copytree(site.parent, tmp_path / "course")
    return tmp_path / "course", tmp_path / "course/site"


def test_pages_hold_fresh_output_and_pictures_in_place_of_widgets(site):
    (output,) = printed(site)
    assert output.startswith("<b> 42 0.")
    assert len(read(site / "notebooks/00_a.html").select("article img")) == 1
    assert not list(site.parent.rglob("left_behind.txt"))


def test_answers_stay_folded_and_images_are_copied(site):
    page = read(site / "notebooks/01_b.html")
    assert page.details.p.text == "Forty-two"
    assert (site / "notebooks" / page.select_one("[alt='A dot']")["src"]).read_text() == "<svg/>"


def test_a_lecturers_own_lab_is_filmed_and_its_words_stay_text(site):
    page = read(site / "notebooks/01_b.html")
    film = json.loads(page.select_one(".lab script").string)
    (button,) = page.select("button.show")
    assert page.select_one(".lab label").text == "<i>word"
    assert [option.text for option in page.select(".lab option")] == ["a", "</script>"]
    assert film["frames"][int(button["data-frame"])]["at"] == [1]
    assert all((site / "notebooks" / frame["picture"]).is_file() for frame in film["frames"])


def test_nothing_is_loaded_from_elsewhere_and_every_link_arrives(site):
    for page in site.rglob("*.html"):
        for element in read(page).select("a[href], link[href], [src]"):
            target = urlsplit(element.get("href") or element["src"])
            if target.netloc:
                assert element.name == "a"
            elif target.path and not target.scheme:
                path = (page.parent / unquote(target.path)).resolve()
                assert path.is_relative_to(site) and path.is_file()
                assert not target.fragment or read(path).find(id=target.fragment)
    away = read(site / "notebooks/00_a.html").select("article a[href^=https]")
    assert [link.text for link in away] == ["away", "far"]


def test_the_contents_and_the_navigation_name_each_page(site):
    names = [link.text for link in read(site / "index.html").select("article .toctree-l1 a")]
    assert names == ["When b < N & γ > 0", "01_b", "Sheet", "Glossary"]
    page = read(site / "notebooks/01_b.html")
    assert [title.text for title in page.select(".related-pages .title")] == [names[2], names[0]]


def test_the_site_follows_the_folder_and_unchanged_code_is_not_run(again, capsys):
    course, site = again
    before = printed(site)
    (site / "CNAME").write_text("mine")
    (course / "exercises/my sheet.ipynb").unlink()
    write(course / "notebooks/00_a.ipynb", "# Reworded\n\n[up](../../secret.txt)", FIGURES)
    (course.parent / "secret.txt").write_text("not of the course")
    shutil.copy(ROOT / "exercises/svrg.ipynb", course / "exercises")
    assert export(course, site) == 0

    assert printed(site) == before
    assert read(site / "notebooks/00_a.html").h1.text.startswith("Reworded")
    assert not (site / "exercises/my sheet.html").exists()
    assert not (site / "notebooks/slides.pdf").exists()
    assert (site / "CNAME").read_text() == "mine"
    assert list(course.parent.rglob("secret.txt")) == [course.parent / "secret.txt"]
    warnings = capsys.readouterr().err
    assert "../../secret.txt" in warnings

    # Python for the browser is not in this cache.
    assert "--get-python" in warnings
    sheet = read(site / "exercises/svrg.html")
    assert sheet.select(".answer textarea") and not sheet.select("button.check")
    assert "cannot check" in sheet.select_one(".answer.checked").text


def test_changed_data_are_read_again(again):
    course, site = again
    (course / "notebooks/01_b.ipynb").unlink()
    (course / "notebooks/number.txt").write_text("43")
    assert export(course, site) == 0
    assert printed(site)[0].startswith("<b> 43")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["# New", "1 / 0"], "00_a.ipynb stopped at ZeroDivisionError"),
        (["<!-- set step=1 -->"], "00_a.ipynb: no lab stands above"),
        (["<!-- set step -->"], "00_a.ipynb: <!-- set step --> is not"),
    ],
)
def test_a_failing_lesson_is_named_and_the_last_export_stays(
    site, tmp_path, capsys, cells, message
):
    before = (site / "index.html").read_bytes()
    write(tmp_path / "notebooks/00_a.ipynb", *cells)
    assert export(tmp_path, site) == 1
    assert message in capsys.readouterr().err
    assert (site / "index.html").read_bytes() == before


@pytest.mark.parametrize("name", ["index.html", "search.html"])
def test_someone_elses_page_is_not_overwritten(site, tmp_path, capsys, name):
    (tmp_path / name).write_text("my home page")
    assert export(site.parent, tmp_path) == 1
    assert "is not from an export" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        (name, "my home page")
    ]


@pytest.mark.slow
def test_a_site_of_the_first_release_is_replaced(release_0_1, tmp_path):
    for name in ("00_kept", "01_deleted"):
        write(tmp_path / f"notebooks/{name}.ipynb", f"# {name}")
    release_0_1.siht_edu("export", "site", "--from", ".", cwd=tmp_path)
    (tmp_path / "notebooks/01_deleted.ipynb").unlink()
    assert export(tmp_path, tmp_path / "site") == 0
    assert [page.stem for page in tmp_path.glob("site/notebooks/*.html")] == ["00_kept"]


def test_without_npm_the_download_says_what_to_do(site, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert main(["export", str(tmp_path), "--from", str(site.parent), "--get-python"]) == 1
    assert "Install Node.js" in capsys.readouterr().err


@pytest.mark.parametrize("content", [None, "", "[]", "{}"])
def test_what_is_not_a_course_is_refused(tmp_path, capsys, content):
    if content is not None:
        (tmp_path / "notebooks").mkdir()
        (tmp_path / "notebooks/00.ipynb").write_text(content)
    assert export(tmp_path, tmp_path / "site") == 1
    expected = "not a copy of the course" if content is None else "not a readable notebook"
    assert expected in capsys.readouterr().err

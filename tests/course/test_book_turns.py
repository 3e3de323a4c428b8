"""In the book, what follows a *Your turn* is made with the model answer."""

import nbformat
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from siht_edu.course.export import export_course

WRONG = "def greedy_step(d, h, variance):\n    return 7\n\nmy_own = 'kept'\n1 / 0"
CHECK = "import siht_edu as se\n\nmine = se.your_turn('greedy-step')\nprint(mine(1, 2, 4))"


def test_a_copy_with_a_half_written_answer_shows_the_model_answers_results(tmp_path, monkeypatch):
    monkeypatch.setenv("SIHT_EDU_CACHE", str(tmp_path / "cache"))
    cells = [
        new_code_cell(WRONG, id="greedy-step", metadata={"tags": ["answer", "your-turn"]}),
        new_code_cell(CHECK, id="greedy-step--check"),
        new_markdown_cell("<details><summary>Solution</summary></details>"),
        new_code_cell("print(mine(1, 1, 1), my_own)"),
    ]
    cells[2].id = "greedy-step--solution"
    (tmp_path / "notebooks").mkdir()
    nbformat.write(new_notebook(cells=cells), tmp_path / "notebooks/00_a.ipynb")
    export_course(tmp_path / "site", tmp_path)

    page = BeautifulSoup((tmp_path / "site/notebooks/00_a.html").read_bytes(), "html.parser")
    waiting, later = page.select("pre.output")
    assert waiting.text.strip() == "0.25" and waiting.find_parent(hidden=True)  # h d / (h² d + σ²)
    assert later.text.strip() == "0.5 kept" and not later.find_parent(hidden=True)
    assert page.textarea.text.strip() == WRONG

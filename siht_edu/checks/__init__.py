"""The machinery that sets exercises and marks answers. The exercises are in `siht_edu.content`.

Marking has two halves. `calling` runs a student's answer and returns plain data; `scoring`
compares that data with the truth. The first half is sent inputs and nothing else, and runs in
another process, except under `check_source`. Both need NumPy alone.
"""

from siht_edu.checks.catalogue import (
    SHEET_NAMES,
    exercise,
    exercise_names,
    load_sheet,
    sheet,
    turn_names,
)
from siht_edu.checks.editions import sheet_notebook
from siht_edu.checks.exercises import Exercise, as_printed
from siht_edu.checks.experiments import run_experiments
from siht_edu.checks.helpers import jitable
from siht_edu.checks.notebooks import read_notebook
from siht_edu.checks.questions import Question, answer_to
from siht_edu.checks.result import Result
from siht_edu.checks.runner import answer_cell, check_notebook, check_source
from siht_edu.checks.saved import exercises_in
from siht_edu.checks.sheets import Lesson, Sheet
from siht_edu.checks.standings import standing
from siht_edu.checks.totals import total
from siht_edu.checks.turns import your_turn

__all__ = [
    "SHEET_NAMES",
    "Exercise",
    "Lesson",
    "Question",
    "Result",
    "Sheet",
    "answer_cell",
    "answer_to",
    "as_printed",
    "check_notebook",
    "check_source",
    "exercise",
    "exercise_names",
    "exercises_in",
    "jitable",
    "load_sheet",
    "read_notebook",
    "run_experiments",
    "sheet",
    "sheet_notebook",
    "standing",
    "total",
    "turn_names",
    "your_turn",
]

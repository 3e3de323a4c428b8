import os
import shlex
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import dump_svmlight_file, load_breast_cancer, load_diabetes
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import maxabs_scale, scale

from siht_edu.cli import main

rng = np.random.default_rng(0)
V = rng.standard_normal((120, 4)) * [1, 100, 0.01, 1] + 5
Y = scale(V) @ [0, 2, -1, 0] + rng.standard_normal(120)
FRAME = pd.DataFrame(V, columns=["a", "$b_$", "c", "d"])


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    FRAME.assign(y=Y).to_csv("t.csv", index=False)

    def run(arguments):
        status = main(["compare", *shlex.split(arguments), "--seeds", "2"])
        out, error = capsys.readouterr()
        assert status == ("siht-edu: " in error)
        return error if status else out

    return run


def reaches(output, optimum, rel=1e-5):
    [row] = [line for line in output.splitlines() if line.startswith("SAGA")]
    numbers = [float(cell) for cell in row.split() if cell[0].isdigit()]
    return any(number == pytest.approx(optimum, rel=rel) for number in numbers)


def chosen(output):
    return [line.split()[0] for line in output.splitlines() if line.startswith("  ")]


def gap(output, method):
    return float(next(row for row in output.splitlines() if row.startswith(method)).split()[-1])


def test_on_uneven_rows_the_fast_method_wins_and_the_command_says_why(compare):
    X, labels = load_breast_cancer(return_X_y=True)
    pd.DataFrame(X).add_prefix("x").assign(y=labels).to_csv("t.csv", index=False)
    output = compare("t.csv --target y")
    peer = LogisticRegression(tol=1e-12, solver="newton-cholesky").fit(Z := scale(X), labels)
    best = log_loss(labels, peer.predict_proba(Z)) + np.sum(peer.coef_**2) / (2 * 569)
    assert reaches(output, best + gap(output, "SAGA"), rel=1e-4)
    assert gap(output, "Catalyst") < 1e-6 < 1e-3 < gap(output, "SAGA")
    lengths = np.sum(Z**2, axis=1) + 1
    assert f"{lengths.max() / lengths.mean():.0f} times the mean" in output


def test_the_features_named_are_the_best_subset_even_on_a_short_budget(compare):
    X, y = load_diabetes(return_X_y=True)
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv("t.csv", index=False)
    subsets = map(list, combinations(range(10), 5))
    best = min(subsets, key=lambda S: np.linalg.lstsq(X[:, S], y - y.mean())[1][0])
    output = compare("t.csv --target y --sparsity 5 --epochs 2")
    assert sorted(chosen(output)) == [f"x{j}" for j in best]


def test_three_classes_get_softmax(compare):
    codes = np.digitize(Y, [-1, 1])
    FRAME.assign(code=codes, word=np.array(list("pqr"))[codes]).to_csv("t.csv", index=False)
    assert "add --classes" in compare("t.csv --target code --ignore word --epochs 1")
    assert "Loss: softmax" in compare("t.csv --target word --ignore code --epochs 1")
    output = compare("t.csv --target code --ignore word --classes --sparsity 2")
    peer = LogisticRegression(tol=1e-10).fit(scale(V), codes)
    best = log_loss(codes, peer.predict_proba(scale(V))) + np.sum(peer.coef_**2) / 240
    assert "Loss: softmax" in output and reaches(output, best + gap(output, "SAGA"))
    assert chosen(output) == ["$b_$,", "$b_$,"]


def test_least_squares_with_named_features(compare):
    output = compare("t.csv --target Y --sparsity 2")
    assert "Loss: least squares" in output and "Standardized" in output
    assert reaches(output, np.mean((LinearRegression().fit(V, Y).predict(V) - Y) ** 2))
    assert chosen(output) == ["$b_$", "c"] and "Uneven" not in output
    with Image.open("t-race.png") as picture:
        assert np.asarray(picture).std() > 0


def test_libsvm_needs_no_target_and_gets_the_logistic_loss(compare):
    labels, Z = np.where(Y > 0, 2, 1), maxabs_scale(V - 5)
    dump_svmlight_file(Z * [1, 10, 100, 1000], labels, "t.svm")
    output = compare("t.svm --figure race.PDF")
    peer = LogisticRegression(tol=1e-10).fit(Z, labels)
    assert "Loss: logistic" in output and "sparse" in output
    assert reaches(output, log_loss(labels, peer.predict_proba(Z)) + np.sum(peer.coef_**2) / 240)
    assert Path("race.PDF").read_bytes().startswith(b"%PDF")


def test_no_file_is_replaced_unasked(compare):
    (mine := Path("t-race.png")).write_text("mine")
    assert "t-race-2.png" in compare("t.csv --target -1")
    assert "--overwrite" in compare("t.csv --target y --figure t-race.png")
    assert mine.read_text() == "mine"
    compare("t.csv --target y --figure t-race.png --overwrite")
    assert mine.read_bytes().startswith(b"\x89PNG")


def test_one_error_ends_in_a_command_that_can_be_typed_as_it_stands(compare):
    table = FRAME.assign(**{"Bob's $id": range(120), "kind": ["p q", "r"] * 60})
    table.loc[3, "a"] = np.nan
    table = table.astype({"c": object})
    table.loc[[5, 6], "c"] = ["***", "--"]
    table.to_csv("my t.csv", index=False)
    *causes, command = compare("'my t.csv' --sparsity 2 --raw").splitlines()
    assert "--sparsity 2" in command and "--raw" in command
    quoted = '"Bob\'s $id"' if os.name == "nt" else shlex.quote("Bob's $id")
    for advice in ["--target kind", "--drop-missing", "--missing=--", f"--ignore {quoted}"]:
        assert advice in " ".join(causes) and advice in command
    assert "117 samples, 4 features" in compare(command.removeprefix("siht-edu compare"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "absent.csv"),
        ("t.csv --target z", "one of the columns"),
        ("t.csv --target y --sparsity 9", "sparsity"),
        ("t.csv --target y --figure t.csv --overwrite", "must end in"),
        ("t.csv --target y --figure absent/f.png", "no folder"),
        ("t.csv --target y --classes", "120 classes are too many"),
        ("one.svm", "nothing to predict"),
    ],
)
def test_an_error_is_one_line_and_leaves_no_figure(compare, arguments, message):
    Path("one.svm").write_text("1 1:1\n1 2:1\n")
    assert message in compare(arguments)
    assert not list(Path().glob("*.png"))

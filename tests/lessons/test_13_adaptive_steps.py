from inspect import cleandoc
from unittest.mock import Mock

import numpy as np
from pytest import approx

import siht_edu as se


def shown(lesson, lab, value="result", **settings):
    lesson.run(f"{lab}.reset(); {lab}.set(**{settings}); result = {lab}.result")
    return lesson[value]


def test_adaptive_steps_correct_a_scale_but_not_an_angle(lesson):
    first, larger, turned, short = (
        np.array(shown(lesson, "lab", **settings).paths)
        for settings in [{}, {"scale": 100.0}, {"angle": 45}, {"step": 0.05}]
    )
    assert first[1, 1] - first[1, 0] == approx([0.5, -0.5])
    assert larger[1:] == approx(first[1:], abs=1e-6)
    first, larger, turned, short = np.linalg.norm([first, larger, turned, short], axis=-1)
    assert larger[0, -1] > 0.95 * larger[0, 0]
    assert turned[0] == approx(first[0]) and turned[1, -1] > first[0, -1] > 100 * first[1, -1]
    assert turned[2, 100] > 10 * first[2, 100]
    assert short[1, -1] > short[1, 0] / 2


def test_adagrad_beats_sgd_on_badly_scaled_features(lesson):
    sgd, adagrad = lesson["[race.curves(at)[1][:, -1] for at in range(2)]"]
    assert adagrad.max() < 1e-5 * sgd.min()


def test_the_moves_without_bias_correction(lesson):
    moves = lesson["m / np.sqrt(v)"]
    assert [moves[0], moves.max()] == approx([3.2, 6.6], abs=0.05) and moves[:1000].min() > 1.25
    assert lesson.says(r"3.2\,\gamma") and lesson.says(r"6.6\,\gamma")


def test_adam_moves_uphill(lesson):
    assert lesson["formula"] == approx(lesson["move.mean()"]) and lesson["formula"] > 0
    moves = []
    for settings, side in [
        ({}, 1),
        ({"beta2": 0.99}, -1),
        ({"beta2": 0.99, "N": 200}, 1),
        ({"beta2": 0.99, "N": 200, "beta1": 0.9}, 1),
    ]:
        result = shown(lesson, "drift_lab", **settings)
        assert side * result.move > 0.1 and side * np.median(result.paths[:, -1]) > 0.5
        moves.append(result.move)
    assert moves[3] == approx(moves[2], rel=0.03)


def test_only_the_left_function_meets_the_pl_condition(lesson):
    assert lesson["ends"] == approx([0, 2.76], abs=0.01)
    lesson.run("wide = np.linspace(1e-4, 3, 30_000)")  # beyond 3, (2x − 3)²/(2x² + 6) ≥ 3/8
    assert 0.17 < lesson["min(gradient(wide, 3) ** 2 / (2 * value(wide, 3)))"] < 0.18


def test_the_bounds_hold_in_the_figure_and_over_every_run(lesson):
    (squared, first), (gaps, second) = lesson["list(panels.values())"]
    assert all(squared < first) and all(gaps < second)
    assert first[-1] / squared[-1] == approx(2, abs=0.2)
    for step in 0.02, 1 / 8:
        x, total = np.linspace(-5, 5, 21)[:, None], 0  # a row for each start
        gap = (x**2 + 3 * np.sin(x) ** 2).ravel()
        for T in range(1, 13):
            g = 2 * x + 3 * np.sin(2 * x)
            total += np.mean(g**2, axis=1)
            x = np.hstack([x - step * (g + 1), x - step * (g - 1)])
            assert all(total / T <= 2 * gap / (step * T) + 8 * step)
            bound = (1 - 0.17 * step) ** T * gap + 4 * step / 0.17
            assert all(np.mean(x**2 + 3 * np.sin(x) ** 2, axis=1) <= bound)


def test_the_schedule_lowers_the_networks_loss(lesson):
    assert lesson["network.size, network.N, len(test.y)"] == (1210, 1348, 449)
    packaged = se.WarmUp(se.Cosine(0.1, length=800), fraction=0.1, length=800)
    model = se.exercise("warm-cosine").model_answer
    assert [packaged(k) for k in range(800)] == approx([model(k, 0.1, 80, 800) for k in range(800)])
    lesson.run("warmed = se.Adam(se.WarmUp(se.Cosine(0.1), 0.1), 32)")
    level = np.median(lesson["run.objective[-10:]"])  # any one value depends on the CPU's rounding
    assert 10 * lesson["se.solve(network, warmed, steps=800).final_value"] < level


def test_the_training_lab(lesson):
    def ends(**settings):
        curves = "[[result.curves(at, of=of)[1] for at in range(3)] for of in measures]"
        return np.median(shown(lesson, "training_lab", curves, **settings), axis=2)[..., -1]

    lesson.run("measures = 'objective', 'test error'")
    (loss, error), large = ends(), ends(step=5.0)[1]
    assert loss[0] > 3 * loss[2] and error == approx(0.03, abs=0.012)
    assert all(large > error) and all(ends(step=0.1)[1] > error)
    assert all(ends(step=5.0, schedule="warm-up and cosine")[1] < np.minimum(large, 0.045))


def test_the_sheets_experiment_shows_what_its_answer_says():
    code = se.checks.sheet("adaptive_steps").questions[-1].model_code
    names = {"np": np, "se": se, "plt": (plt := Mock())}
    exec(cleandoc(code).replace("import matplotlib.pyplot as plt", ""), names)
    (h, ridge, _), (_, decay, _) = (call.args for call in plt.semilogx.mock_calls)
    assert ridge == approx(h / (h + 2), abs=1e-3) and decay == approx(0.5, abs=0.02)

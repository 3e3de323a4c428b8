# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries

lesson = Lesson()


def _labelled_rows(rng):
    for n, label in (1, 1.0), (1, -1.0), (2, -1.0), (3, 1.0):
        x = np.array([decimal(rng, 0.1, 0.4) for _ in range(n)])
        yield {"row": np.abs(entries(rng, n)), "label": label, "x": x * rng.choice([-1, 1])}


def _differentiated(row, label, x):
    """The gradient of the loss itself, by a tiny imaginary step in each entry."""
    return np.log(1 + np.exp(-label * ((x + 1e-20j * np.eye(len(x))) @ row))).imag / 1e-20


@lesson.turn(
    title="A logistic sample gradient",
    statement=r"""
    Logistic regression has $\varphi_i(z)=\log(1+e^{-y_iz})$, with the label $y_i=\pm1$. The
    code below sets `slope` to the $\varphi_i'(z)$ of least squares. Change it to the logistic one.
    Here `row` is $V_i$, and `label` is $y_i$.
    """,
    start={"-label / (1 + np.exp(label * z))": "2 * (z - label)"},
    hints=[r"The derivative of $\log u$ is $u'/u$. Here $u'=-y_ie^{-y_iz}$."],
    derivation=r"Take $u'/u$ for $u=1+e^{-y_iz}$, and multiply both $u'$ and $u$ by $e^{y_iz}$.",
    cases=_labelled_rows,
    truth=_differentiated,
    slips={
        "This is still the slope of least squares. Differentiate the logistic loss.": {
            "-label / (1 + np.exp(label * z))": "2 * z - 2 * label"
        },
        "The sign is reversed. The inner derivative is -label.": {"-label /": "label /"},
        "The factor label, from the inner derivative, is missing.": {"-label /": "-1 /"},
        "The inner derivative is missing. Multiply by -label.": {"-label /": "1 /"},
        "Check the exponent. The slope should be small when label * z is large.": {
            "exp(label": "exp(-label"
        },
    },
)
def logistic_sample_gradient(row, label, x):
    """The gradient at x of one sample's logistic loss."""
    z = row @ x
    slope = -label / (1 + np.exp(label * z))
    return slope * row


def _long_and_short(rng):
    for n in 2, 2, 3:
        g = entries(rng, n) + np.array([6, *[0] * (n - 1)])
        yield {"g": g, "level": decimal(rng, 0.1, 0.45)}
        yield {"g": g / 20, "level": decimal(rng, 1.5, 3)}
    yield {"g": np.zeros(2), "level": 1.0, "edge": "g is zero"}


@lesson.turn(
    title="Clip a gradient",
    statement="""
    Return `g` unchanged if its length is at most `level`. Otherwise return the vector of length
    `level` in the same direction. The length is `np.linalg.norm(g)`.
    """,
    start={"level / max(np.linalg.norm(g), level)": "..."},
    hints=["The factor is 1 for a short vector. What is it for a long one?"],
    derivation="With `max` in the denominator, one formula covers both cases, and also $g=0$.",
    cases=_long_and_short,
    slips={
        "This also makes short vectors longer. Leave those as they are.": {
            "max(np.linalg.norm(g), level)": "(np.linalg.norm(g) or 1)"
        },
        "This clips each entry, which changes the direction. Scale the whole vector.": {
            "factor * g": "np.clip(g, -level, level)"
        },
        "A long vector must end with the length level, not 1.": {
            "return factor": "return (factor / level if factor < 1 else 1)"
        },
    },
)
def clip_gradient(g, level):
    """g, shortened if it is longer than level."""
    factor = level / max(np.linalg.norm(g), level)
    return factor * g

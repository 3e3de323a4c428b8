# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries, whole

lesson = Lesson()


def _steps(rng):
    for k, n in enumerate([2, 2, 3], start=1):
        given = {"x": entries(rng, n), "g": entries(rng, n), "step": decimal(rng, 0.1, 0.5), "k": k}
        yield {**given, "squares": abs(entries(rng, n))}
    yield {**given, "k": 0, "squares": np.zeros(3), "edge": "it is the first step"}


@lesson.turn(
    title="Write AdaGrad",
    statement=r"""
    Replace each `...` so that the function takes one step of (1). The vector $v$ is called
    `squares`, and $\varepsilon_0$ is `eps`. Your method then enters a race on ten badly scaled
    features, with batches of 16 samples. You do not need the step number `k`.
    """,
    start={"squares + g**2": "...", "x - step * g / (np.sqrt(new_squares) + eps)": "..."},
    hints=[
        "`g**2` squares each entry, and `np.sqrt` takes the root of each entry.",
        "Divide by the root of the new sum, which includes the present gradient.",
    ],
    derivation=r"""
    Every operation acts on each entry separately. Since the new sum includes $g_j^2$, no entry of
    $x$ can move by more than $\gamma$.
    """,
    cases=_steps,
    is_compiled=True,
    slips={
        "Take the square root of the sum.": {"np.sqrt(new_squares)": "new_squares"},
        "Divide by the new sum, which includes this g.": {"sqrt(new_squares)": "sqrt(squares)"},
        "Each entry needs its own sum: square the entries of g, not its length.": {"g**2": "g @ g"},
        "Add the new squares to the old sum.": {"squares + g**2": "g**2"},
    },
)
def my_adagrad(x, g, step, k, squares, eps=1e-10):
    """The next point and the next sum of squares."""
    new_squares = squares + g**2
    new_x = x - step * g / (np.sqrt(new_squares) + eps)
    return new_x, new_squares


def _averages(rng):
    """The averages of k + 1 gradients, whose entries keep their signs."""
    for k, n in (1, 1), (1, 2), (2, 2), (7, 3), (0, 2):
        beta1, beta2 = decimal(rng, 0.5, 0.8), decimal(rng, 0.9, 0.99)
        G, ages = np.abs(entries(rng, k + 1, n)) * (-1) ** np.arange(n), np.arange(k + 1)
        m, v = (1 - beta1) * beta1**ages @ G, (1 - beta2) * beta2**ages @ G**2
        case = {"m": m.round(12), "v": v.round(12), "k": k, "beta1": beta1, "beta2": beta2}
        yield case if k else {**case, "edge": "it is the first step"}


@lesson.turn(
    title="Correct the bias",
    statement=r"""
    The function gets the vectors $m$ and $v$ just after step `k` has updated them. Change it so
    that it returns Adam's direction $\hat m/\sqrt{\hat v}$. The first step has `k = 0`.
    """,
    start={"m / (1 - beta1 ** (k + 1))": "m", "v / (1 - beta2 ** (k + 1))": "v"},
    hints=[
        "Divide each average by the sum of its weights.",
        r"After step $k$ there are $k+1$ gradients in each average.",
    ],
    derivation=r"""
    For a constant gradient, $\hat m=g$ and $\hat v=g^2$ from the first step on. So the direction
    has the size 1.
    """,
    cases=_averages,
    slips={
        "k counts from 0, so the averages hold k + 1 gradients.": {"(k + 1)": "k"},
        "Put the exponent in brackets: beta ** (k + 1).": {"** (k + 1)": "** k + 1"},
        "Neither average is corrected. Divide each by the sum of its weights.": {
            "m_hat / np.sqrt(v_hat)": "m / np.sqrt(v)"
        },
        "Correct v too.": {"v / (1 - beta2 ** (k + 1))": "v"},
        "Correct m too.": {"m / (1 - beta1 ** (k + 1))": "m"},
        "The weights in v are powers of beta2.": {"1 - beta2": "1 - beta1"},
    },
)
def adam_direction(m, v, k, beta1, beta2):
    """The vector that Adam multiplies by the step size."""
    m_hat = m / (1 - beta1 ** (k + 1))
    v_hat = v / (1 - beta2 ** (k + 1))
    return m_hat / np.sqrt(v_hat)


def _times(rng):
    for low, high in (1, 3), (5, 8), (12, 40), (55, 90):
        yield {"k": whole(rng, low, high), "top": decimal(rng, 0.1, 0.9), "K": 10, "T": 100}
    yield {"k": 0, "top": 0.5, "K": 4, "T": 20, "edge": "it is the first step"}


@lesson.turn(
    title="Warm up, then decay",
    statement=r"""
    Replace each `...` so that the function returns the step size (7). The factor with the minimum
    is `ramp`: use Python's `min(a, b)`. The factor with the cosine is `decay`. The next cell draws
    your schedule, and trains the network with it. Its `top` is too large for a constant step size.
    """,
    start={"min(1, (k + 1) / K)": "...", "(1 + np.cos(np.pi * k / T)) / 2": "..."},
    hints=[
        "The ramp rises in a straight line, and `min` stops it at 1.",
        r"The decay is 1 at $k=0$ and 0 at $k=T$. Use `np.cos` and `np.pi`.",
    ],
    derivation=r"""
    The ramp uses $k+1$, so that the first step is not zero. The package has this schedule as
    `se.WarmUp(se.Cosine(top), fraction=K / T)`.
    """,
    cases=_times,
    slips={
        "The ramp must stop rising at 1.": {"min(1, (k + 1) / K)": "(k + 1) / K"},
        "Use k + 1 in the ramp, or the first step is zero.": {"(k + 1)": "k"},
        "Halve 1 + cos, so that the decay starts at 1.": {"T)) / 2": "T))"},
        "The angle must reach pi at k = T.": {"np.pi * ": ""},
    },
)
def warm_cosine(k, top, K, T):
    """The size of step k, in a run of T steps with a warm-up of K steps."""
    ramp = min(1, (k + 1) / K)
    decay = (1 + np.cos(np.pi * k / T)) / 2
    return top * ramp * decay

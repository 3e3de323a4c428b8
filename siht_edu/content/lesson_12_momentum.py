# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries

lesson = Lesson()


def _steps(rng):
    for k, n in enumerate([1, 2, 3], start=1):
        given = {"x": entries(rng, n), "g": entries(rng, n), "step": decimal(rng, 0.1, 0.5), "k": k}
        yield {**given, "velocity": entries(rng, n), "beta": decimal(rng, 0.55, 0.9)}
    yield {**given, "k": 0, "velocity": np.zeros(3), "edge": "it is the first step"}


@lesson.turn(
    title="Write the heavy ball",
    statement=r"""
    Replace each `...` so that the function takes one step of (1). The vector $m$ is called
    `velocity`. The package starts it at zero, and then passes in the velocity that you returned
    in the previous step. You do not need the step number `k`.
    """,
    start={"beta * velocity + g": "...", "x - step * new_velocity": "..."},
    hints=[
        r"The first line is $m^+=\beta m+g$.",
        "The second line moves x along the new velocity, not the old one.",
    ],
    derivation="Update the velocity first, so that the present gradient is a part of the move.",
    cases=_steps,
    is_compiled=True,
    slips={
        "Multiply the old velocity by beta, or old gradients never lose weight.": {
            "beta * velocity": "velocity"
        },
        "That is the averaged form. Here g has the weight 1, not 1 - beta.": {
            "velocity + g": "velocity + (1 - beta) * g"
        },
        "Move along the new velocity, which includes g.": {
            "step * new_velocity": "step * velocity"
        },
        "The velocity is a sum of gradients, so subtract it from x.": {"x - step": "x + step"},
    },
)
def my_heavy_ball(x, g, step, k, velocity, beta=0.9):
    """The next point and the next velocity."""
    new_velocity = beta * velocity + g
    new_x = x - step * new_velocity
    return new_x, new_velocity


def _parabolas(rng):
    for low, high in (0.01, 0.04), (0.5, 2), (3.3, 4):  # positive, complex and negative roots
        yield {"h": 2.0, "step": decimal(rng, low, high) / 2, "beta": decimal(rng, 0.3, 0.55)}
    yield {"h": 3.0, "step": decimal(rng, 0.4, 0.6), "beta": 0.0, "edge": "beta is zero"}
    yield {"h": 2.0, "step": 0.5, "beta": 0.0, "edge": "both roots are zero"}
    yield {"h": 1.0, "step": 0.0, "beta": decimal(rng, 0.3, 0.55), "edge": "the step is zero"}


def _rate_of_the_matrix(h, step, beta):
    return max(abs(np.linalg.eigvals([[1 - step * h, -step * beta], [h, beta]])))


@lesson.turn(
    title="Compute the rate",
    statement=r"""
    Replace the `...`, and change the last line so that it returns the rate $q(h)$. The call
    `np.roots([1, u, w])` gives both roots of $z^2+uz+w$, which may be complex.
    """,
    start={"[1, -(1 + beta - step * h), beta]": "...", "np.abs(roots).max()": "roots.max()"},
    hints=[
        "Read the three coefficients from (3), with their signs.",
        "`np.abs` gives the modulus of a complex number. The larger modulus is the rate.",
    ],
    derivation=r"""
    The error is a sum of multiples of $z_1^k$ and $z_2^k$. The term with the larger modulus falls
    more slowly, so it decides the rate.
    """,
    cases=_parabolas,
    truth=_rate_of_the_matrix,
    slips={
        "The root of larger modulus decides the rate.": {".max()": ".min()"},
        "Take the modulus of each root: a root may be negative or complex.": {
            "np.abs(roots)": "roots.real"
        },
        "Take the moduli first, and then the larger of them.": {
            "np.abs(roots).max()": "np.abs(roots.max())"
        },
        "The constant term of (3) is +beta.": {"h), beta]": "h), -beta]"},
        "The middle coefficient has a beta in it too.": {"1 + beta - step": "1 - step"},
    },
)
def parabola_rate(h, step, beta):
    """The larger modulus of the two roots of (3)."""
    roots = np.roots([1, -(1 + beta - step * h), beta])
    return np.abs(roots).max()


@lesson.turn(
    title="Change it into Nesterov's method",
    statement="""
    This is the heavy ball. Change one line so that it takes a step of (5). Take care to use the
    *new* velocity: with the old one, the step is that of the heavy ball again.
    """,
    start={"step * (g + beta * new_velocity)": "step * new_velocity"},
    hints=["The velocity is updated as before.", r"Move along $g+\beta m^+$, with the new $m^+$."],
    derivation=r"""
    The direction is $g+\beta m^+=(1+\beta)g+\beta^2m$. Compared with the heavy ball's $g+\beta m$,
    the newest gradient has more weight, and the older ones have less.
    """,
    cases=_steps,
    is_compiled=True,
    slips={
        "This is the heavy ball again: g + beta * velocity is new_velocity. Use the new one.": {
            "g + beta * new_velocity": "g + beta * velocity"
        },
        "Multiply the new velocity by beta.": {"g + beta * new_velocity": "g + new_velocity"},
        "The step size multiplies both terms.": {
            "step * (g + beta * new_velocity)": "step * g - beta * new_velocity"
        },
        "Put brackets around g + beta * new_velocity. The step size multiplies all of it.": {
            "step * (g + beta * new_velocity)": "step * g + beta * new_velocity"
        },
        "The direction has g in it once more.": {"g + beta * new_velocity": "beta * new_velocity"},
    },
)
def my_nesterov(x, g, step, k, velocity, beta=0.9):
    """The next point and the next velocity."""
    new_velocity = beta * velocity + g
    new_x = x - step * (g + beta * new_velocity)
    return new_x, new_velocity

# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import entries, least_squares, row_gradients

lesson = Lesson()


def _snapshots(rng):
    for N, n, b, large in (3, 1, 1, 2), (4, 2, 1, 3), (6, 3, 2, 4):
        points = {"x": entries(rng, n) + 5, "w": entries(rng, n)}
        batches = {"batch": rng.permutation(N)[:b], "large_batch": rng.permutation(N)[:large]}
        yield {**least_squares(rng, N, n), **points, **batches}


def _from_rows(V, y, x, w, batch, large_batch):
    at_x, at_w = row_gradients(V, y, x), row_gradients(V, y, w)
    return (at_x - at_w)[batch].mean(axis=0) + at_w[large_batch].mean(axis=0)


@lesson.turn(
    title="From SVRG-HT to SCSG-HT",
    statement=r"""
    This function returns SVRG-HT's estimate. Change its last line to return that of SCSG-HT.
    `batch` is $B$, and `large_batch` is $B'$.
    """,
    start={"gradient(w, large_batch)": "gradient(w, np.arange(len(y)))"},
    hints=["Only one of the three terms reads all the samples. Change that one."],
    derivation=r"""
    The first two terms keep the same batch, so that they cancel at $x=w$. A real program computes
    the third only once for each snapshot.
    """,
    cases=_snapshots,
    truth=_from_rows,
    slips={
        "This is still SVRG-HT: the last term reads all the samples, not large_batch.": {
            "gradient(w, large_batch)": "gradient(w, np.arange(len(V)))"
        },
        "The large batch is read at the snapshot w, not at x.": {
            "gradient(w, large_batch)": "gradient(x, large_batch)"
        },
        "The two terms at w cancel, which leaves SIHT. The last needs large_batch.": {
            "gradient(w, large_batch)": "gradient(w, batch)"
        },
        "The first two terms must both use batch, or they do not cancel at x = w.": {
            "gradient(w, batch) + gradient(w, large_batch)": (
                "gradient(w, large_batch) + gradient(w, batch)"
            )
        },
    },
)
def scsg_estimate(V, y, x, w, batch, large_batch):
    """The estimate g at x, with the snapshot w."""

    def gradient(point, rows):
        return 2 * V[rows].T @ (V[rows] @ point - y[rows]) / len(rows)

    return gradient(x, batch) - gradient(w, batch) + gradient(w, large_batch)


_HAAR = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]]) / 2


def _patches(rng):
    for _ in range(4):
        values = rng.permutation([1.0, 2.0, 4.0, 8.0]) * rng.integers(1, 9)
        yield dict(zip(["c1", "c2", "c3", "c4"], values.tolist(), strict=True))


@lesson.turn(
    title="Undo the Haar transform",
    statement=r"""
    Replace each `...`, so that the function finds the four pixels from $c_1,\dots,c_4$. The next
    cell uses it to rebuild the picture from its 100 largest coefficients.
    """,
    start={
        "(c1 - c2 + c3 - c4) / 2": "...",
        "(c1 + c2 - c3 - c4) / 2": "...",
        "(c1 - c2 - c3 + c4) / 2": "...",
    },
    hints=[r"Give each $c_j$ the sign that $p_2$ has in it, and add. Which pixels cancel?"],
    derivation=r"""
    The $4\times4$ matrix of the transform is orthogonal and symmetric, so it is its own inverse.
    """,
    cases=_patches,
    truth=lambda c1, c2, c3, c4: tuple(np.linalg.solve(_HAAR, [c1, c2, c3, c4])),
    slips={
        "You have exchanged p2 and p3. The pixel p2 is at the upper right.": {
            "return p1, p2, p3, p4": "return p1, p3, p2, p4"
        },
        "Each signed sum is twice the pixel: divide all four by 2.": {
            "return p1, p2, p3, p4": "return p1, 2 * p2, 2 * p3, 2 * p4"
        },
    },
)
def patch_pixels(c1, c2, c3, c4):
    """The pixels of a patch: p1 and p2 above p3 and p4."""
    p1 = (c1 + c2 + c3 + c4) / 2
    p2 = (c1 - c2 + c3 - c4) / 2
    p3 = (c1 + c2 - c3 - c4) / 2
    p4 = (c1 - c2 - c3 + c4) / 2
    return p1, p2, p3, p4

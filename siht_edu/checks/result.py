"""What a check says, as text and as HTML."""

import html
from dataclasses import dataclass
from typing import Any

from siht_edu.checks.spelling import spelt_out

# Each status has a word and a sign as well as a colour; the text takes the page's own colour.
_LOOKS = {
    "right": ("✓", "#009e73"),
    "partly right": ("◐", "#e69f00"),
    "wrong": ("✗", "#d55e00"),
    "crashed": ("!", "#cc79a7"),
    "stopped": ("■", "#cc79a7"),
    "not attempted": ("○", "#888888"),
}
_ONCE_SAVED = "Once the notebook is saved, this answer gets another result"
_WHY = (
    "A saved notebook is checked from the top in a new kernel, without the lines that start with % "
    "or !, and a sheet is graded without your other files. Put all that the answer needs in cells "
    "above its check. Then save, and check again. As the notebook stands, it gets this:"
)


def count_points(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def box(status: str, headline: str, text: str, more_html: str = "") -> str:
    """A message in the colour of `status`."""
    colour = _LOOKS[status][1]
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="padding:.6em 1em;'
        f'border-left:5px solid {colour};background:{colour}22">'
        f"<strong>{html.escape(headline)}</strong><div>{html.escape(text)}</div>{more_html}</div>"
    )


class Markdown(str):
    """Text that a notebook typesets."""

    def _repr_markdown_(self) -> str:
        return str(self)


@dataclass(frozen=True, repr=False)
class Result:
    """`score` out of `points`. The status is one of right, partly right, wrong, crashed,
    stopped (out of time or memory, or the process died) and not attempted."""

    name: str
    status: str
    score: float
    points: float
    explanation: str
    evidence: str = ""  # the failing input and both values, or the line that crashed
    slip: str = ""  # the message of the known slip, if it is one
    source: str = ""  # in a saved notebook, the cell that was taken as the answer
    once_saved: "Result | None" = None  # what a live answer will get when saved, if that differs

    @property
    def message(self) -> str:
        """For a console, whatever its encoding: mathematical signs are spelt out."""
        text = spelt_out(f"{self.explanation}\n{self.evidence}".strip())
        if saved := self.once_saved:
            return f"{text}\n{_ONCE_SAVED}. {_WHY}\n{saved.headline}. {saved.message}"
        return text

    @property
    def headline(self) -> str:
        marks = f": {self.score:g} of {count_points(self.points)}" if self.points else ""
        return f"{self.status.capitalize()}{marks}"

    def __repr__(self) -> str:
        return f"{self.name}. {self.headline}. {self.message}"

    def html(self) -> str:
        evidence = self.evidence and (
            '<pre style="margin:.6em 0 0;padding:0;background:none;color:inherit;'
            f'white-space:pre-wrap">{html.escape(self.evidence)}</pre>'
        )
        headline = f"{_LOOKS[self.status][0]} {self.headline}"
        page = box(self.status, headline, self.explanation, evidence)
        if saved := self.once_saved:
            page += box("partly right", f"⚠ {_ONCE_SAVED}", _WHY, saved.html())
        return page

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        # nbgrader reads a test cell's marks from its plain text.
        text = repr(float(self.score)) if self.points else repr(self)
        return {"text/html": self.html(), "text/plain": text}

"""The settings at which a lab is filmed: those that the text names, then an ever finer grid."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any

Settings = dict[str, Any]
NAMED = re.compile(r"<!--\s*set\s(.*?)-->", re.DOTALL)
MORE_SEEDS = 3  # "press New seed a few times"
_CODE = re.compile(r"(`+).+?\1", re.DOTALL)


def named_settings(text: str) -> list[Settings]:
    """The settings that a Markdown cell names in comments, which a notebook does not show.

    >>> named_settings("**Lower the step.** <!-- set step=0.1, schedule='constant' -->")
    [{'step': 0.1, 'schedule': 'constant'}]
    """
    return [read_settings(keywords) for keywords in NAMED.findall(_CODE.sub("", text))]


def read_settings(keywords: str) -> Settings:
    try:
        call = ast.parse(f"set({keywords})", mode="eval").body
        if isinstance(call, ast.Call) and not call.args:
            return {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
    except (SyntaxError, ValueError):
        pass
    raise ValueError(f"<!-- set {keywords.strip()} --> is not of the form <!-- set step=0.1 -->")


def essential(
    start: Settings, options: Mapping[str, Sequence[Any]], named: Sequence[Settings]
) -> Iterator[Settings]:
    """The start, each named setting, and a move of every control that those leave alone.

    A reader comes to a named setting from the one before or from the start, and moves one control
    at a time, in any order. So the settings on those ways count too.
    """
    wanted = [start | settings for settings in named]
    yield from (start, *wanted)
    for before, after in pairwise([start, *wanted]):
        yield from (*_between(start, after), *_between(before, after))
        if "seed" in start and after["seed"] != start["seed"]:
            yield from _reseeded(after | {"seed": start["seed"]}, options)
    for name, values in options.items():
        if all(settings[name] == start[name] for settings in wanted):
            yield start | {name: values[-1] if values[0] == start[name] else values[0]}


def further(
    start: Settings, options: Mapping[str, Sequence[Any]], named: Sequence[Settings]
) -> Iterator[Settings]:
    """More settings, the most useful first, so that filming can stop anywhere. Some repeat."""
    first_seed = {name: value for name, value in start.items() if name not in options}
    for parts in (1, 2, 4, 8, 16, 32):
        yield from _drags(start, options, parts)
        if parts == 4:
            yield from _reseeded(start, options)
        if parts >= 4:
            for settings in named:
                yield from _drags(start | settings | first_seed, options, parts // 2)
            stops = [_stops(values, start[name], parts // 2) for name, values in options.items()]
            grid = (start | dict(zip(options, at, strict=True)) for at in product(*stops))
            yield from sorted(grid, key=lambda at: sum(at[name] != start[name] for name in at))


def _between(before: Settings, after: Settings) -> Iterator[Settings]:
    """Every setting in which each control is at one of the two."""
    values = [
        [new] if before.get(name, new) == new else [before[name], new]
        for name, new in after.items()
    ]
    return (dict(zip(after, at, strict=True)) for at in product(*values))


def _reseeded(settings: Settings, options: Mapping[str, Sequence[Any]]) -> Iterator[Settings]:
    """What the button *New seed* gives, if the lab has one."""
    if "seed" in settings and "seed" not in options:
        yield from (settings | {"seed": settings["seed"] + 1 + k} for k in range(MORE_SEEDS))


def _drags(
    settings: Settings, options: Mapping[str, Sequence[Any]], parts: int
) -> Iterator[Settings]:
    """Each control along its range, while the others stay."""
    for name, values in options.items():
        yield from (settings | {name: value} for value in _stops(values, settings[name], parts))


def _stops(values: Sequence[Any], start: Any, parts: int) -> list[Any]:
    """The start, and the values that cut the range into `parts`. Of a few values, all."""
    if len(values) <= 6:
        return list(values)
    return [start, *(values[round(k * (len(values) - 1) / parts)] for k in range(parts + 1))]

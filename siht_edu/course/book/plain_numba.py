"""What `import numba` gives in the reader's browser, where nothing can be compiled.

The decorators leave a function as plain Python. `runtime` packs this file as numba.py.
"""

import functools
import sys
from collections.abc import Callable, Iterable
from typing import NoReturn

import numpy as np

Function = Callable[..., object]

left_uncompiled = 0  # functions so far; by this `marking` knows which answers rely on Numba


class _Type:
    """Such as `float64`. It serves in signatures, as a dtype and to convert a number."""

    def __init__(self, name: str) -> None:
        self.dtype = np.dtype(name)

    def __getitem__(self, axes: object) -> "_Type":
        return self

    def __call__(self, *values: object) -> object:
        is_signature = all(isinstance(value, _Type) for value in values)
        return self if is_signature else self.dtype.type(*values)


class _Uncompiled(functools.partial):
    def __init__(self, function: Function) -> None:
        functools.update_wrapper(self, function)
        self.py_func = function


def _decorator(wrap: Callable[[Function], Function]) -> Function:
    """A decorator that may be used bare, or with signatures and options, which it ignores."""

    def decorate(first: object = None, *signatures: object, **options: object) -> Function:
        global left_uncompiled
        if not callable(first) or isinstance(first, _Type):
            return decorate
        left_uncompiled += 1
        return wrap(first)

    return decorate


class List(list):
    @classmethod
    def empty_list(cls, item_type: object, allocated: int = 0) -> "List":
        return cls()


class Dict(dict):
    @classmethod
    def empty(cls, key_type: object, value_type: object, n_keys: int = 0) -> "Dict":
        return cls()


def _tuple_type(items: _Type | Iterable[_Type], count: int = 0) -> _Type:
    return void


def set_num_threads(n: int) -> None:
    pass


def get_num_threads() -> int:
    return 1


njit = jit = _decorator(_Uncompiled)
vectorize = _decorator(np.vectorize)
register_jitable = jitclass = _decorator(lambda plain: plain)
prange = range
Tuple = UniTuple = _tuple_type

void = none = _Type("object")
boolean = bool_ = b1 = _Type("bool")
float64 = double = f8 = _Type("float64")
float32 = f4 = _Type("float32")
int64 = intp = int_ = i8 = _Type("int64")
int32 = i4 = _Type("int32")
uint64 = u8 = _Type("uint64")

# Numba's submodules are all this one.
types = typed = extending = experimental = sys.modules[__name__]
for _name in ("types", "typed", "extending", "experimental"):
    sys.modules[f"{__name__}.{_name}"] = sys.modules[__name__]


def __getattr__(name: str) -> NoReturn:
    if name.startswith("_"):
        raise AttributeError(name)
    raise ModuleNotFoundError(f"Python in this page has no numba.{name}", name="numba")

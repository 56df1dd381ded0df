"""Tells whether a saved row of a study is of the same solver and task.

A setup is a digest of the task and the solver's `repr`, and then a `name=digest` for each thing that the solver
carries but may not show: a closure's variables, a function's constants, an object's attributes.
"""

import hashlib
import inspect
import re
from collections.abc import Mapping
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

from gramga.experiments.solvers import Solver
from gramga.experiments.tasks import Task

DEEPEST = 8  # which also ends any cycle


def digest(value: object, length: int) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:length]


def steady_repr(value: object) -> str:
    return re.sub(" at 0x[0-9a-f]+", "", repr(value))


def carried(value: Any) -> dict[str, Any]:
    """What a callable holds, by name."""
    if isinstance(value, partial):
        return {"function": value.func, "arguments": value.args, **value.keywords}
    if inspect.ismethod(value):
        return {"function": value.__func__, **carried(value.__self__)}
    if inspect.isfunction(value):
        found = inspect.getclosurevars(value)
        settings = {name: held for name, held in found.globals.items() if not callable(held)}
        defaults = value.__defaults__, value.__kwdefaults__
        return {"<code>": value.__code__, "<defaults>": defaults, **settings, **found.nonlocals}
    return dict(getattr(value, "__dict__", {}))


def contents(value: Any, depth: int = DEEPEST) -> object:
    """Plain data that is the same in every process."""
    inner = partial(contents, depth=depth - 1)
    if isinstance(value, str | int | float):
        return value
    if not depth or inspect.ismodule(value) or inspect.isclass(value):
        return getattr(value, "__name__", None)
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, CodeType):
        return inner(value.co_consts), value.co_names
    if isinstance(value, Mapping):
        return sorted(ascii((inner(key), inner(held))) for key, held in value.items())
    if isinstance(value, set | frozenset):
        return sorted(map(ascii, map(inner, value)))
    if isinstance(value, list | tuple):
        return list(map(inner, value))
    # Other objects, such as pools and files, change as they are used.
    return steady_repr(value), inner(carried(value)) if callable(value) else None


def setup_of(solver: Solver, task: Task) -> str:
    examples = [(part.positive, part.negative) for part in (task.train, task.test) if part is not None]
    shown = digest((steady_repr((solver, sorted(task.settings.items()))), examples, task.target), 12)
    # An empty container holds no setting, and is usually a place for the solver's own notes.
    held = {name: value for name, value in carried(solver).items() if not is_empty_container(value)}
    return " ".join([shown, *(f"{name}={digest(contents(held[name]), 8)}" for name in sorted(held))])


def is_empty_container(value: object) -> bool:
    return isinstance(value, list | set | dict) and not value


def agree(first: str, second: str) -> bool:
    """In all that both of them name."""
    ours, theirs = (dict(part.partition("=")[::2] for part in f"={setup}".split()) for setup in (first, second))
    return all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())

"""Every error that gramga raises is a `GramgaError`."""

from collections.abc import Mapping, Set
from importlib import import_module
from numbers import Integral, Real
from typing import Any, TypeVar

T = TypeVar("T")


class GramgaError(Exception):
    """The root of gramga's errors. From `learn`, `result` is the best so far, if there was a grammar by then."""

    result: Any = None


class InputError(GramgaError, ValueError):
    """A file, grammar or setting that cannot be used."""


class InputTypeError(InputError, TypeError):
    """An argument of the wrong type."""


class LimitError(InputError):
    """Input past one of the stated limits."""


class ParseError(InputError):
    """A string that is not a member. `position` symbols were read, and one of `expected` had to come next."""

    position: int
    expected: Set[str]
    options: str  # the same, in words


class TeacherError(GramgaError):
    """A teacher that cannot be run, keeps hanging or crashing, or contradicts many labels."""


class GramgaWarning(UserWarning):
    """A call did less than it was asked to, as when it skipped some of its strings."""


def choose(what: str, name: object, options: Mapping[str, T]) -> T:
    """`options[name]`, or an error that lists the valid names."""
    if not isinstance(name, str) or name not in options:
        raise InputError(f"unknown {what} {name!r}; choose from {', '.join(options)}")
    return options[name]


def whole_number(what: str, value: object, least: int = 0) -> int:
    """`value` as an int, or an error that names the setting."""
    if not isinstance(value, (int, Integral)) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def number_between(what: str, value: Any, least: float, most: float) -> float:
    """`value` as a float, or an error that names the setting."""
    if not isinstance(value, (float, int, Real)) or not least <= float(value) <= most:
        raise InputError(f"{what} must be a number from {least:g} to {most:g}, not {value!r}")
    return float(value)


def import_extra(module: str, extra: str) -> Any:
    """An optional dependency, or an error that says what to install."""
    try:
        return import_module(module)
    except ImportError as error:
        raise GramgaError(
            f"this needs {module}: install gramga's {extra!r} extra, as with pip install '.[{extra}]' in its folder"
        ) from error

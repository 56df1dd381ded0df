"""Python's `re`: `reading.read_pattern` makes an expression of a pattern, and `write` a pattern of a grammar."""

from gramga.notations.regex.writing import write

__all__ = ["write"]

"""From a pattern for Python's `re` to an expression."""

from gramga.errors import InputError, LimitError
from gramga.grammar.expressions import Item, Repeat, sequence, walk
from gramga.notations.regex.equations import expression_of
from gramga.notations.regex.matching import ALWAYS, AT_END, Backtracker, Matches
from gramga.notations.regex.trees import Look, tree_of, without_looks


def has_looks(tree: Item) -> bool:
    return any(isinstance(item, Look) for item in walk([(tree,)]))


def is_lazy(tree: Item) -> bool:
    return any(isinstance(item, Repeat) and item.lazy for item in walk([(tree,)]))


def fullmatcher(tree: Item) -> Backtracker:
    return Backtracker([sequence([tree, AT_END])])


def deterministic(backtracker: Backtracker) -> Item | None:
    """An expression of the whole texts that it matches, in which each has only one way."""
    matches = Matches(backtracker)
    ends = {state for state, guard in matches.leaves.items() if matches.rows[guard][-1] == ALWAYS}
    return expression_of(matches.alphabet, matches.moves, matches.starts[0][0], ends)


def read_pattern(pattern: str, flags: int = 0, of_bytes: bool = False) -> Item:
    """An expression of just the strings that `re.fullmatch` accepts. Anchors and look-arounds see only that string.

    Lazy repeats stay lazy, which matters only in a token. With `of_bytes`, it is read as a pattern of bytes.
    """
    if of_bytes and not pattern.isascii():
        raise InputError(f"{pattern:.60} is not ASCII, and the symbols are bytes; write a byte as \\xe9")
    tree = tree_of(pattern, flags, of_bytes)
    if has_looks(tree) and is_lazy(tree):
        raise InputError(f"cannot read {pattern:.60}: it holds both a lazy repeat and an anchor or look-around")
    try:
        found = deterministic(fullmatcher(tree)) if has_looks(tree) else without_looks(tree)
    except LimitError as error:
        raise LimitError(f"cannot read {pattern:.60}: {error}") from None
    if found is None:
        raise InputError(f"{pattern:.60} matches nothing")
    return found

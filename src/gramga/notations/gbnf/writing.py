"""A `Syntax` as GBNF that llama.cpp, llguidance and xgrammar all read alike."""

from collections.abc import Callable, Iterable, Mapping
from string import hexdigits

from gramga.grammar.classes import SURROGATES
from gramga.grammar.expressions import (
    Group,
    Item,
    Repeat,
    alternatives_of,
    choice,
    depth_over,
    items_of,
    nonterminals_in,
    sequence,
    walk,
)
from gramga.grammar.syntax import Syntax
from gramga.grammar.tidying import bounds_of, finished, peeled, repeated
from gramga.notations.classes import NAMED_ESCAPES
from gramga.notations.descent import Definitions, for_descent, mapped
from gramga.notations.gbnf.factoring import Factoring, bottom_up, optional
from gramga.notations.gbnf.lexemes import Cut
from gramga.notations.text import write_bounds
from gramga.notations.writing import check_text, filled, safe_names
from gramga.rules import LAST_CODE_POINT, CharClass, Nonterminal, namer

MOST_COPIES = 900  # llama.cpp refuses a repeat that makes 2,000 rules, or takes it as unbounded
DEEPEST = 12  # llguidance refuses 30 levels of brackets
RESERVED = ["root", "start", "nil", "true", "false"]
NO_CHARACTER = f"[^\\x00-{chr(LAST_CODE_POINT)}]"
NIL = f"""
# This matches only the empty string. Its recursion stops llguidance from reading a rule as one greedy lexeme.
nil ::= "" | {NO_CHARACTER} nil"""


def as_loop(head: Nonterminal, item: Item) -> Item:
    """`A -> p (q A | r)` as `p (q p)* r`. Along right recursion, llguidance's items grow until they pass its limit."""
    *start, last = items_of(item) or [item]
    loops, others = peeled(last, head, -1) if start else ([], [])
    if not loops or depth_over([item]) >= DEEPEST:
        return item
    again = sequence([choice(map(sequence, loops)), *start])
    return finished(sequence([*start, repeated(again, 0, None), optional(others)]), True)


def within_limits(rules: Definitions, fresh: Callable[[str], str]) -> None:
    """Give names to the parts that are too deep or too often repeated, and to a repeat in a repeat.

    llguidance drops the brackets round the latter, and then cannot read it.
    """

    def named(item: Item) -> Item:
        if isinstance(item, Group | Repeat):
            rules[name := Nonterminal(fresh(f"{head.name}_part"))] = item
            return name
        return item

    def fitted(item: Item) -> Item:
        if not isinstance(item, Repeat):
            return named(item) if isinstance(item, Group) and item.depth >= DEEPEST else item
        inner, least, most = item.item, item.least, item.most
        made = sum(1 + (bounds_of(part)[2] or 0) for part in walk([(inner,)]) if inner is not part) + 1  # at most
        if made * (most or least or 1) <= MOST_COPIES and item.depth < DEEPEST and type(inner) is not Repeat:
            return item
        inner = named(inner)
        if (most or least) <= MOST_COPIES:
            return Repeat(inner, least, most, False, 1)
        block = named(times(inner, MOST_COPIES, MOST_COPIES))
        if least:
            blocks, odd = divmod(least, MOST_COPIES)
            return sequence(
                [times(block, blocks, blocks), times(inner, odd, odd), times(inner, 0, most and most - least)]
            )
        blocks, odd = divmod(most or 0, MOST_COPIES)
        fewer = sequence([times(block, 0, blocks - 1), times(inner, 0, MOST_COPIES - 1)])
        return choice([fewer, sequence([times(block, blocks, blocks), times(inner, 0, odd)])])

    def times(item: Item, least: int, most: int | None) -> Item:
        found = repeated(item, least, most)
        return fitted(found) if (most or least) > MOST_COPIES else found

    for head, item in list(rules.items()):
        rules[head] = mapped(item, fitted)


def escaped(characters: Iterable[tuple[str, str]], special: str) -> str:
    """Each character with what stands before it.

    xgrammar reads on through the hex digits after `\\x2d`, and llguidance drops the leading zeros of longer codes.
    """
    parts = [""]
    for before, character in characters:
        point = ord(character)
        runs_on = not before and parts[-1].startswith("\\x") and character in hexdigits
        if character in '\\"' and character in special:
            spelled = f"\\{character}"
        elif character in special or runs_on or (point <= 0xFF and not character.isprintable()):
            spelled = NAMED_ESCAPES.get(character) or f"\\x{point:02x}"
        else:
            spelled = f"\\u{point:04x}" if 0x1000 <= point <= 0xFFFF and not character.isprintable() else character
        parts += [before, spelled]
    return "".join(parts)


def write_class(characters: CharClass) -> str:
    if not (~characters - SURROGATES).ranges:
        return '([^\\n] | "\\n")'  # to llguidance, a dot is no line end
    negated = characters.ranges[-1][1] == LAST_CODE_POINT
    listed = ~characters if negated else characters
    if ((SURROGATES | CharClass.of("\ud7ff\ue000")) - listed).ranges:  # a range may span them, but not end in them
        listed -= SURROGATES
    ends = (
        pair
        for low, high in listed.ranges
        for pair in [("", chr(low)), ("-" * (high > low + 1), chr(high))][: 1 + (high > low)]
    )
    return "[" + "^" * negated + escaped(ends, "[]\\^-&~") + "]" if listed.ranges else NO_CHARACTER


def write_alternatives(item: Item, names: Mapping[Nonterminal, str]) -> list[str]:
    def written(part: Item) -> str:
        if isinstance(part, Nonterminal):
            return names[part]
        if isinstance(part, str):
            return '"' + escaped((("", character) for character in part), '"\\') + '"'
        if isinstance(part, CharClass):
            return write_class(part)
        if isinstance(part, Repeat):
            return written(part.item) + write_bounds(part)
        return f"({' | '.join(write_alternatives(part, names))})"

    return [" ".join(map(written, body)) or '""' for body in alternatives_of(item)]


def flat_rules(rules: Definitions) -> list[Nonterminal]:
    return bottom_up((head, nonterminals_in([(item,)])) for head, item in rules.items())


def write(syntax: Syntax) -> str:
    check_text(syntax, "gbnf")
    descent = for_descent(syntax, "gbnf")
    rules, start = descent.rules, next(iter(descent.rules))
    fresh = namer(head.name for head in rules)
    Factoring(descent, flat_rules(rules), fresh).factor()
    rules = {head: as_loop(head, item) for head, item in rules.items()}
    within_limits(rules, fresh)
    cut = Cut(rules, flat_rules(rules), fresh)
    parsed = cut.settled(start)
    uses = {head: nonterminals_in([(item,)]) for head, item in parsed.items()}
    roots = [used for each in (*uses.values(), [start]) for used in each if used not in parsed]
    lexemes = syntax.reached(roots, {head: ((cut.rules[head],),) for head in cut.measures})

    # A rule that is broken, and also part of a lexeme, is written once in each form.
    twins = {head: Nonterminal(fresh(f"{head.name}_whole")) for head in lexemes if head in parsed}
    names = safe_names([*parsed, *(twins.get(head, head) for head in lexemes)], RESERVED, "-")
    lexeme_names = {head: names[twins.get(head, head)] for head in lexemes}
    lines, needs_nil = [f"root ::= {names[start]}"], False
    for head, item in parsed.items():
        alternatives = write_alternatives(item, names)
        if not any(used in parsed for used in uses[head]):
            alternatives[-1], needs_nil = f"{alternatives[-1]} nil", True
        lines.append(filled(f"{names[head]} ::= ", alternatives, " | ", " |\n    "))
    for head, name in lexeme_names.items():
        lines.append(filled(f"{name} ::= ", write_alternatives(cut.rules[head], lexeme_names), " | ", " |\n    "))
    return "\n".join([*lines, *[NIL] * needs_nil, ""])

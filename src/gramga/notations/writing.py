"""What the exports share."""

import re
from collections.abc import Iterable, Sequence

from gramga._support import limits
from gramga.errors import InputError
from gramga.grammar.classes import SURROGATES, with_choices, writable
from gramga.grammar.expressions import START
from gramga.grammar.lexer import Lexer
from gramga.grammar.lowering import lowered
from gramga.grammar.simplification import trim, without_unit_cycles
from gramga.grammar.syntax import Syntax
from gramga.notations.classes import NAMED_ESCAPES, write_class
from gramga.notations.text import WIDTH
from gramga.rules import CharClass, Nonterminal, Rule, namer, terminals_of

LISTED_CLASS = 1000  # characters, for a notation that has no classes
LARGEST_COMPACTED = 3000  # compacting plain rules takes several times as long as all the rest of an export


def is_left_plain(syntax: Syntax) -> bool:
    return syntax.is_plain and syntax.size > LARGEST_COMPACTED


def check_text(syntax: Syntax, to: str) -> None:
    """Refuse what a consumer of text cannot be given."""
    if syntax.symbols == "bytes":
        raise InputError(f"{to} cannot express a grammar of bytes")
    for terminal in syntax.vocabulary:
        if syntax.symbols == "words" and isinstance(terminal, str) and terminal.split() != [terminal]:
            raise InputError(f"{to} cannot express the word {terminal!r}: white space separates words")
        if isinstance(terminal, CharClass):
            terminal = next(iter(writable(terminal)))
        if isinstance(terminal, str) and any(character in SURROGATES for character in terminal):
            raise InputError(f"{to} cannot express {terminal!r}: it is half of a surrogate pair")


def without_lexer(syntax: Syntax) -> Syntax:
    """Exactly the same language. Some of its rules may derive nothing."""
    return Lexer(syntax).scannerless.syntax if syntax.tokens else syntax


def without_start(syntax: Syntax) -> Syntax:
    """For a consumer whose lexer has no `^`."""
    return without_lexer(syntax) if START in syntax.vocabulary else syntax


def trim_rules(syntax: Syntax, to: str) -> list[Rule]:
    """Plain rules with no lexer, no useless rule and no cycle of lone nonterminals."""
    rules = without_unit_cycles(trim(lowered(without_lexer(syntax))))
    if rules[0].body == (rules[0].head,):
        raise InputError(f"the grammar's language is empty, which {to} cannot express")
    return rules


def without_classes(rules: Sequence[Rule], to: str) -> list[Rule]:
    """With each class as a list of its characters."""
    classes = [terminal for terminal in terminals_of(rules) if isinstance(terminal, CharClass)]
    for characters in classes:
        if len(characters) > LISTED_CLASS:
            raise InputError(
                f"{to} has no classes, and {write_class(characters):.60} has over {LISTED_CLASS:,} characters to "
                "list; narrow it, as to [ -~]"
            )
    if not classes:
        return list(rules)
    limits.check_limit("the size of the grammar without classes", sum(map(len, classes)), limits.GRAMMAR_SIZE)
    listed = with_choices(rules, {characters: list(writable(characters)) for characters in classes})
    fresh = namer(head.name for head, _ in rules)
    names = {head: Nonterminal(fresh("Class")) for head in dict.fromkeys(head for head, _ in listed[len(rules) :])}
    return [Rule(names.get(head, head), tuple(names.get(s, s) for s in body)) for head, body in listed]  # type: ignore[arg-type]


def safe_names(heads: Iterable[Nonterminal], reserved: Iterable[str], joiner: str = "_") -> dict[Nonterminal, str]:
    """Distinct lower-case ASCII names."""
    fresh = namer(reserved)
    names = {}
    for head in dict.fromkeys(heads):
        wish = joiner.join(re.findall("[a-z0-9]+", head.name.lower()))
        names[head] = fresh(wish if wish[:1].isalpha() else f"n{wish}")
    return names


def escaped(text: str, special: str, astral: str = "\\U{:08x}") -> str:
    """With a backslash before each special character, and codes for those that do not print."""

    def escape(character: str) -> str:
        if character.isprintable():
            return f"\\{character}" if character in special else character
        code = "\\u{:04x}" if character <= "\uffff" else astral
        return NAMED_ESCAPES.get(character) or code.format(ord(character))

    return "".join(map(escape, text))


def filled(start: str, alternatives: Sequence[str], joint: str, new_line: str) -> str:
    """A rule, with `new_line` in place of `joint` wherever its line would grow too long."""
    parts, width = [start, alternatives[0]], len(start) + len(alternatives[0])
    for alternative in alternatives[1:]:
        fits = width + len(joint) + len(alternative) <= WIDTH
        parts += [joint if fits else new_line, alternative]
        width = (width if fits else 0) + len(parts[-2]) + len(alternative)
    return "".join(parts)

"""The definitions of a Lark file, with those that it imports. Lark's own loader would forget their lines."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lark

from gramga._support import limits
from gramga._support.files import read_utf8
from gramga.errors import InputError
from gramga.notations.reading import at_line, read_tree

NOTATION = r"""
start: (_statement? _NL)*
_statement: definition | override | extend | ignore | declare | imports
definition: _MODIFIERS? _name parameters ("." _PRIORITY)? ":" choice
parameters: ("{" RULE ("," RULE)* "}")?
override: "%override" definition
extend: "%extend" definition
ignore: "%ignore" choice
declare: "%declare" _name+
imports: "%import" [DOT] path ("->" _name | names)?
path: _name ("." _name)*
names: "(" _name ("," _name)* ")"
_name: RULE | TERMINAL

choice: sequence (_OR sequence)*
sequence: (_atom | repeat)* ("->" _ALIAS)?
repeat: _atom (SIGN | "~" NUMBER (".." NUMBER)?)
_atom: "(" choice ")" | optional | _value
optional: "[" choice "]"
_value: _name | STRING | REGEXP | range | instance
range: STRING ".." STRING
instance: RULE "{" _value ("," _value)* "}"

DOT: "."
SIGN: /[?*+]/
RULE: /_?[a-z][_a-z0-9]*/
TERMINAL: /_?[A-Z][_A-Z0-9]*/
NUMBER: /\+?[0-9]{1,18}/
STRING: /"(\\.|[^"\\\n])*+"i?/
REGEXP: /\/(?!\/)(\\[\s\S]|[^\/\\])*+\/[imslux]*/
_ALIAS: /_?[a-z][_a-z0-9]*/
_PRIORITY: /[+-]?[0-9]+/
_MODIFIERS: /!\??|\?!?/
_OR.1: /(\n\s*+)?\|/
_NL: /\n\s*+/
COMMENT.2: /\s*+(\/\/|#)[^\n]*/
%ignore COMMENT
%ignore /[ \t]+|\\ *+\n/
"""
LIBRARY = Path(lark.__file__).with_name("grammars")
MOST_FILES = 500


@dataclass(eq=False)
class Definition:
    """Of a rule or a terminal. Each part is a choice, with the module that wrote it. `%declare` gives it none."""

    name: str
    is_terminal: bool
    source: str
    line: int
    parameters: list[str] = field(default_factory=list)
    parts: list[tuple[Any, "Module"]] = field(default_factory=list)

    @property
    def place(self) -> str:
        return f"{self.source}, line {self.line}"


class Module:
    """`rename` gives what the first file calls a name of this one: `DIGIT` is `common__DIGIT` unless imported."""

    def __init__(self, text: str, source: str, rename: Callable[[str], str], files: list[Path], depth: int = 0) -> None:
        self.source, self.rename, self.files, self.depth = source, rename, files, depth
        self.definitions: dict[str, Definition] = {}
        self.ignored: list[Definition] = []
        text = re.sub(r"\r\n?", "\n", text) + "\n"
        statements = read_tree(NOTATION, text, source, lark.visitors.Transformer_NonRecursive()).children
        self.import_all([statement for statement in statements if statement.data == "imports"])
        for statement in statements:
            with at_line(source, statement.meta.line):
                self.obey(statement)

    def import_all(self, statements: list[Any]) -> None:
        wanted: dict[tuple[bool, tuple[str, ...]], dict[str, tuple[str, int]]] = {}  # with the alias and the line
        for statement in statements:
            dot, path, *rest = statement.children
            if rest and isinstance(rest[0], lark.Tree):
                parts, aliases = path.children, {name: name for name in rest[0].children}
            else:
                *parts, name = path.children
                aliases = {name: rest[0] if rest else name}
            names = wanted.setdefault((dot is not None, tuple(parts)), {})
            names |= {str(name): (str(alias), statement.meta.line) for name, alias in aliases.items()}
        for (relative, parts), names in wanted.items():
            with at_line(self.source, min(line for _, line in names.values())):
                module = self.imported(relative, parts, {name: alias for name, (alias, _) in names.items()})
            for name, (_, line) in names.items():
                if module.rename(name) in self.definitions:
                    raise InputError(f"{self.source}, line {line}: {name} is imported under a name that is taken")
            self.definitions |= module.definitions

    def imported(self, relative: bool, parts: tuple[str, ...], aliases: dict[str, str]) -> "Module":
        if not parts:
            raise InputError("%import needs a file and a name, as in common.NUMBER")
        name = Path(*parts).with_suffix(".lark")
        beside = Path(self.source).parent / name
        path = LIBRARY / name if not relative and (LIBRARY / name).is_file() else beside
        if path.resolve() in self.files[: self.depth + 1]:
            raise InputError(f"{name} imports itself")
        self.files.insert(self.depth + 1, path.resolve())  # the chain of imports comes first, then finished files
        limits.check_limit("the number of imported files", len(self.files), MOST_FILES)
        limits.check_limit("the depth of imports", self.depth, limits.NESTING)
        prefix = "__".join(parts)

        def rename(name: str) -> str:
            return self.rename(aliases.get(name, f"{prefix}__{name}"))

        return Module(read_utf8(path).decode(), str(path), rename, self.files, self.depth + 1)

    def obey(self, statement: Any) -> None:
        line = statement.meta.line
        match statement.data:
            case "ignore":
                self.ignored.append(Definition("%ignore", True, self.source, line, [], [(statement.children[0], self)]))
            case "declare":
                for name in statement.children:
                    self.define(Definition(self.rename(str(name)), name.isupper(), self.source, line), "definition")
            case "definition" | "override" | "extend":
                name, parameters, body = (statement if len(statement.children) > 1 else statement.children[0]).children
                made = Definition(
                    self.rename(str(name)), name.isupper(), self.source, line, parameters.children, [(body, self)]
                )
                self.define(made, statement.data)

    def define(self, new: Definition, how: str) -> None:
        old = self.definitions.get(new.name)
        if old and how == "definition":
            raise InputError(f"{new.name} is defined twice")
        if not old and how != "definition":
            raise InputError(f"%{how} needs an earlier definition of {new.name}")
        if not old or how == "override":
            self.definitions[new.name] = new
        elif old.parameters != new.parameters or not old.parts:
            raise InputError(f"%extend needs an earlier body of {new.name}, with the same parameters")
        else:
            old.parts[:0] = new.parts

    def find(self, name: str, user: "Module") -> Definition:
        """What `user` means by that name."""
        if (found := self.definitions.get(user.rename(name))) is None:
            raise InputError(f"{name} is used but not defined")
        return found


def load(text: str, source: str) -> Module:
    return Module(text, source, str, [Path(source).resolve()])

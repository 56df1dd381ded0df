"""The declarations in `.g4` files, and the files that make up one grammar."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import lark

from gramga._support import limits
from gramga._support.files import read_utf8
from gramga.errors import InputError
from gramga.notations.reading import at_line, read_tree

NOTATION = r"""
start: [KIND] "grammar" NAME ";" (options | imports | names | named_action | rule | mode)*
options: _OPTIONS (option ";")* "}"
option: NAME "=" (NAME ("." NAME)* | STRING | NUMBER | action)
imports: "import" imported ("," imported)* ";"
?imported: (_NAME_IS)? NAME
names: _NAMES (NAME ","?)* "}"
named_action: "@" (NAME "::")? NAME action
mode: "mode" NAME ";"

rule: [FRAGMENT] _modifier? NAME preamble ":" block ";" handler*
_modifier: "public" | "private" | "protected"
preamble: (ARGUMENTS | "returns" ARGUMENTS | "locals" ARGUMENTS | "throws" NAME ("," NAME)* | options | named_action)*
handler: ("catch" ARGUMENTS | "finally") action
block: alternative ("|" alternative)*
alternative: _HINT? _element* [commands] ["#" NAME]
commands: "->" command ("," command)*
command: NAME ["(" (NAME | NUMBER) ")"]
_element: (_NAME_IS)? (_atom | repeat) | action _HINT? | predicate _HINT?
repeat: _atom SIGN
_atom: _leaf | negation | any _HINT? | group
group: "(" (options? ":")? block ")"
_leaf: (NAME | STRING) _HINT? | SET | range
range: STRING ".." STRING
negation: "~" (_leaf | "(" _leaf ("|" _leaf)* ")")
!any: "."
predicate: action "?"
action: OPEN (CODE | braces)* "}"
braces: "{" (CODE | braces)* "}"

KIND: "lexer" | "parser"
FRAGMENT: "fragment"
OPEN: "{"
NAME: /[^\W\d_]\w*/
_NAME_IS.2: /[^\W\d_]\w*+\s*+\+?=/
_OPTIONS.2: /options\s*+\{/
_NAMES.2: /(?:tokens|channels)\s*+\{/
_HINT: /<(?:[^<>']|'(?:[^'\\]|\\.)*+')*+>/
NUMBER: /[0-9]+/
SIGN: /[?*+]\??/
STRING: /'(?:[^'\\\r\n]|\\.)*+'/
SET: /\[(?:[^\]\\\r\n]|\\.)*+\]/
ARGUMENTS: /\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]/
CODE.-1: /"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.){0,8}'|\w+|\\.|[^{}\s]/
%ignore /\s+|\/\/[^\r\n]*+|\/\*(?:[^*]|\*(?!\/))*+(?:\*\/)?/
"""

Tree = lark.Tree[lark.Token]
BRACKET_OR_TEXT = re.compile(r"""[()]|(['"])(?:\\.|(?!\1).)*+\1?|\[(?:\\.|[^\]\n])*+|//.*|/\*(?:[^*]|\*(?!/))*+""")
HOOK = re.compile("nextToken|emit", re.IGNORECASE)


def words_in(tree: Tree) -> list[lark.Token]:
    """From left to right."""
    found = (child for part in tree.iter_subtrees() for child in part.children if isinstance(child, lark.Token))
    return sorted(found, key=lambda word: word.start_pos or 0)


@dataclass(frozen=True)
class Definition:
    """One rule of a file."""

    name: str
    source: str
    line: int
    is_fragment: bool
    options: dict[str, lark.Token]
    body: Tree
    code: list[Tree]  # its actions outside the body

    @property
    def is_lexical(self) -> bool:
        return self.name[0].isupper()

    @property
    def place(self) -> str:
        return f"{self.source}, line {self.line}"

    def error(self, cause: str, at: Tree | lark.Token | None = None) -> InputError:
        line = getattr(getattr(at, "meta", at), "line", self.line)
        return InputError(f"{self.source}, line {line}: the rule {self.name} {cause}")


@dataclass
class File:
    source: str
    kind: str  # lexer, parser or combined
    name: lark.Token
    options: dict[str, lark.Token] = field(default_factory=dict)
    imports: list[lark.Token] = field(default_factory=list)
    rules: dict[str, Definition] = field(default_factory=dict)

    def error(self, at: lark.Token, cause: str) -> InputError:
        return InputError(f"{self.source}, line {at.line}: {cause}")

    def declare(self, part: Any) -> None:
        if part.data == "options":
            self.options |= options_in(part)
        elif part.data == "imports":
            self.imports += part.children
        elif part.data == "mode":
            raise self.error(part.children[0], f"the lexer mode {part.children[0]} is not context-free")
        elif part.data == "named_action":
            for word in filter(HOOK.fullmatch, words_in(part)):
                raise self.error(word, f"the action @{part.children[-2]} uses {word}, so it may change the tokens")
        elif part.data == "rule":
            fragment, name, preamble, body, *handlers = part.children
            if name in self.rules:
                raise self.error(name, f"the rule {name} is defined twice")
            code = [*preamble.find_data("named_action"), *handlers]
            rule = Definition(str(name), self.source, name.line, bool(fragment), options_in(preamble), body, code)
            self.rules[rule.name] = rule

    def beside(self, name: str, at: lark.Token) -> "File":
        path = Path(self.source).parent / f"{name}.g4"
        if not name.isidentifier() or not path.is_file():
            raise self.error(at, f"{self.name} needs {name}.g4, which must be in the same folder")
        return parsed(read_utf8(path).decode(), str(path))


def options_in(tree: Any) -> dict[str, lark.Token]:
    return {str(option.children[0]): words_in(option)[1] for option in tree.find_data("option")}


def check_depth(text: str, source: str) -> None:
    """At a glance, since parsing a flood of brackets would take seconds."""
    depth = 0
    for found in BRACKET_OR_TEXT.finditer(text):
        depth = max(0, depth + (found[0] == "(") - (found[0] == ")"))
        if depth > limits.NESTING:
            with at_line(source, text.count("\n", 0, found.start()) + 1):
                limits.check_limit("the depth of nested groups", depth, limits.NESTING)


def parsed(text: str, source: str) -> File:
    check_depth(text, source)
    kind, name, *parts = read_tree(NOTATION, text, source, lark.visitors.Transformer_NonRecursive()).children
    file = File(source, str(kind or "combined"), name)
    for part in parts:
        file.declare(part)
    if file.kind == "lexer" and (base := file.options.get("superClass")):
        raise file.error(base, f"the lexer's superClass {base} is code that may change the tokens")
    return file


def with_imports(root: File) -> File:
    """Of two rules with one name, the first that a depth-first search meets is kept."""
    rules, seen = dict(root.rules), {root.name}
    pending = [(root, name) for name in reversed(root.imports)]
    while pending:
        importer, name = pending.pop()
        if name not in seen:
            seen.add(name)
            file = importer.beside(name, name)
            rules |= {name: rule for name, rule in file.rules.items() if name not in rules}
            pending += [(file, name) for name in reversed(file.imports)]
    return replace(root, rules=rules)


def parser_for(lexer: File) -> File:
    """The one that is named like it, or else the only one that names it."""
    mention = re.compile(rf"\btokenVocab\s*+=\s*+'?{lexer.name}\b".encode())
    paths = sorted(path for path in Path(lexer.source).parent.glob("*.g4") if path.is_file())
    namesakes = [path for path in paths if path.stem == f"{lexer.name.removesuffix('Lexer')}Parser"]
    found = namesakes or [path for path in paths if mention.search(read_utf8(path))]
    if len(found) != 1:
        advice = f"read one of {', '.join(path.name for path in found)}" if found else "no parser beside it names it"
        raise lexer.error(lexer.name, f"{lexer.name} is only a lexer; {advice}")
    return lexer.beside(found[0].stem, lexer.name)


def lexer_and_parser(text: str, source: str) -> tuple[File, File]:
    """A combined grammar is both."""
    given = parsed(text, source)
    if given.kind == "combined":
        return (whole := with_imports(given)), whole
    parser = parser_for(given) if given.kind == "lexer" else given
    at = parser.options.get("tokenVocab", parser.name)
    name = at.strip("'") if "tokenVocab" in parser.options else f"{parser.name.removesuffix('Parser')}Lexer"
    lexer = given if given.kind == "lexer" and name == given.name else parser.beside(name, at)
    return with_imports(lexer), with_imports(parser)

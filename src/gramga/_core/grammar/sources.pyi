from collections.abc import Iterable
from typing import Any

from gramga.rules import Terminal

class Packed:
    code: bytes
    nonterminals: int
    has_classes: bool
    def __init__(self, code: bytes, nonterminals: int, terminals: tuple[Terminal, ...]) -> None: ...
    @property
    def terminals(self) -> tuple[Any, ...]: ...

class Source:
    count: int

class GrammarList(Source):
    def __init__(self, grammars: Iterable[Packed], alphabet: tuple[str, ...]) -> None: ...

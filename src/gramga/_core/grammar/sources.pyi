from collections.abc import Iterable

class Packed:
    code: bytes
    nonterminals: int
    terminals: tuple[str, ...]
    def __init__(self, code: bytes, nonterminals: int, terminals: tuple[str, ...]) -> None: ...

class Source:
    count: int

class GrammarList(Source):
    def __init__(self, grammars: Iterable[Packed], alphabet: tuple[str, ...]) -> None: ...

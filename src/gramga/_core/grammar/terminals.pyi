from collections.abc import Sequence

from gramga.rules import Terminal

class TerminalMap:
    def __init__(self, terminals: Sequence[Terminal]) -> None: ...
    def number(self, symbol: str) -> int: ...

"""Names that ANTLR takes, and that the code it generates can have."""

import keyword
import re
from collections.abc import Iterable

from gramga.rules import Nonterminal, namer

OF_ANTLR = """EOF HIDDEN SKIP MORE DEFAULT_MODE DEFAULT_TOKEN_CHANNEL MIN_CHAR_VALUE MAX_CHAR_VALUE VOCABULARY
channels fragment grammar lexer locals mode options parser parserRule returns rule tokens"""
OF_JAVA = """abstract boolean byte case catch char const default do double enum extends false final float goto
implements instanceof int interface long native new null package private protected public short static strictfp super
switch synchronized this throw throws transient true void volatile clone consume notify reset wait getText toString"""
OF_PYTHON = """abs all any apply bin bool buffer bytearray bytes callable chr classmethod coerce compile complex
delattr dict dir divmod enumerate eval execfile file filter format frozenset getattr globals hasattr hash help hex id
input intern isinstance issubclass iter len list map max memoryview min next object oct open ord pow print property
range raw_input reduce reload repr reversed round set setattr slice sorted staticmethod str sum tuple type unichr
unicode vars zip literalNames match ruleNames state symbolicNames"""
RESERVED = {*f"{OF_ANTLR} {OF_JAVA} {OF_PYTHON}".split(), *keyword.kwlist}


class Names:
    """The first letter's case tells the two kinds apart; the rest stays as near to the user's as it can."""

    def __init__(self) -> None:
        self.fresh = namer([])

    def lexical(self, wish: str) -> str:
        name = ascii_name(wish)
        return self.allowed(name.upper() if name[0].islower() else name)

    def syntactic(self, heads: Iterable[Nonterminal]) -> dict[Nonterminal, str]:
        names = {head: ascii_name(head.name) for head in heads}
        return {head: self.allowed(n.lower() if n.isupper() else n[0].lower() + n[1:]) for head, n in names.items()}

    def allowed(self, name: str) -> str:
        return self.fresh(f"{name}_" if name in RESERVED else name)


def ascii_name(wish: str) -> str:
    name = re.sub("[^A-Za-z0-9]", "_", wish).lstrip("_")
    return name if name[:1].isalpha() else f"n{name}"

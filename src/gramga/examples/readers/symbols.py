"""Whether text is made of characters or of words."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from gramga.examples.readers.source import Spaced
from gramga.rules import SymbolKind

# Words recur and do not mix letters with signs; the pieces between the spaces of raw text do the opposite.
RARE_IN_VOCABULARY = 0.02
RARE_IN_RAW_TEXT = 0.1
MIXED_IN_RAW_TEXT = 0.25


def is_mixed(token: str) -> bool:
    bare = unicodedata.normalize("NFC", token).replace("'", "").replace("-", "").replace("_", "")
    return len(token) > 1 and not bare.isalpha() and any(map(str.isalnum, token))


def guess_symbols(texts: Sequence[str]) -> SymbolKind | None:
    """None where it is not clear."""
    rows = [text.split() for text in dict.fromkeys(texts) if text.strip()]
    if all(len(row) < 2 for row in rows) or any("\n" in text.strip() for text in texts):
        return "characters"
    counts = Counter(token for row in rows for token in row)
    mixed = sum(map(is_mixed, counts)) / len(counts)
    rare = sum(count == 1 for count in counts.values())
    if not mixed or rare <= RARE_IN_VOCABULARY * len(counts):
        return "words" if 2 * sum(len(row) > 1 for row in rows) >= len(rows) else None
    return "characters" if mixed >= MIXED_IN_RAW_TEXT and rare >= RARE_IN_RAW_TEXT * len(counts) else None


def contradiction(guess: SymbolKind | None, exact: bool, spaced: bool) -> Callable[[str], bool] | None:
    """A test for a text that the guess would misread: words lose their spacing, and a late space may part words."""
    if guess == "words" and exact:
        return lambda text: ("  " in f" {text} " or not text.isprintable()) and text != " ".join(text.split())
    if guess == "words":
        return lambda text: isinstance(text, Spaced) or "\n" in text
    return None if exact or spaced else lambda text: " " in text.strip()

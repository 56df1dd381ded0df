"""Sets of characters as bits for their first bytes in UTF-8, which is as far as a lexer of bytes looks ahead."""

from functools import lru_cache

from gramga.rules import Terminal


def lead_byte(point: int) -> int:
    return chr(point).encode(errors="surrogatepass")[0]


@lru_cache(maxsize=4096)
def leads(terminal: Terminal) -> int:
    """Of a class, or of a literal's first character."""
    if isinstance(terminal, str):
        return 1 << lead_byte(ord(terminal[0]))
    bits = 0
    for low, high in terminal.ranges:
        bits |= (2 << lead_byte(high)) - (1 << lead_byte(low))
    return bits

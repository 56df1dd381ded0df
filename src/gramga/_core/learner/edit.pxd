from libc.stdint cimport int16_t

from gramga._core.support.rng cimport Rng, below, coin
from gramga._core.learner.candidate cimport Candidate, Rule
from gramga._core.learner.spans cimport Spans

# What a move may do to the language. The search parses only the examples whose verdict can change.
cdef enum:
    KEEPS = 0
    WIDENS = 1
    NARROWS = 2
    CHANGES = 3
    FAILS = 4       # the move did not apply

cdef struct Edit:   # all that a move works with
    Candidate* grammar
    Rng* rng
    Spans* spans
    int terminals

cdef struct Piece:  # `length` symbols of a body, from `at` on
    Rule* rule
    int at, length

ctypedef int (*Move)(Edit* edit) noexcept nogil


cdef inline Rule* any_rule(Edit* edit) noexcept nogil:
    return &edit.grammar.rules[below(edit.rng, edit.grammar.count)]


cdef inline int16_t any_name(Edit* edit) noexcept nogil:
    return below(edit.rng, edit.grammar.nonterminals)


cdef inline int16_t any_symbol(Edit* edit) noexcept nogil:
    return any_name(edit) if coin(edit.rng) else ~below(edit.rng, edit.terminals)


cdef inline Piece any_use(Edit* edit) noexcept nogil:
    """One nonterminal in a body, or an empty piece if a few tries find none."""
    cdef inline Piece piece
    for _ in range(8):
        piece.rule = any_rule(edit)
        piece.at = below(edit.rng, piece.rule.length)
        piece.length = piece.rule.length > 0 and piece.rule.body[piece.at] >= 0
        if piece.length:
            break
    return piece

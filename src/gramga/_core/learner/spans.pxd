from libc.stdint cimport int16_t, int64_t, uint64_t

from gramga._core.support.lanes cimport lowest_bit
from gramga._core.learner.candidate cimport MAX_NONTERMINALS, Candidate, Rule


cdef extern from *:
    ctypedef uint64_t places "unsigned __int128"  # a set of positions in a string

cdef enum:
    MAX_SPAN = 127

cdef struct Spans:
    const int16_t* string   # terminals, or any sentential form
    int length
    int64_t work
    places[MAX_SPAN + 1][MAX_NONTERMINALS] inside      # [i][nonterminal] each j such that it derives string[i:j]
    places[MAX_SPAN + 1][MAX_NONTERMINALS] outside     # [i][A] each j such that S derives string[:i] A string[j:]

cdef void find_inside(
    Spans* spans, const Candidate* grammar, const int16_t* string, int length, const Rule* without
) noexcept nogil
cdef void find_outside(Spans* spans, const Candidate* grammar) noexcept nogil
cdef void reach_back(const Spans* spans, const Rule* rule, int start, places ends, places* back) noexcept nogil
cdef bint drop_derivable_rules(Spans* spans, Candidate* grammar) noexcept nogil


cdef inline places place(int position) noexcept nogil:
    return <places>1 << position


cdef inline int pop_place(places* positions) noexcept nogil:
    cdef uint64_t low = <uint64_t>positions[0], high = <uint64_t>(positions[0] >> 64)
    positions[0] &= positions[0] - 1
    return lowest_bit(low) if low else 64 + lowest_bit(high)


cdef inline places ends_of(const Spans* spans, int16_t symbol, int start) noexcept nogil:
    if symbol >= 0:
        return spans.inside[start][symbol]
    return place(start + 1) if start < spans.length and spans.string[start] == symbol else 0


cdef inline places step(const Spans* spans, places starts, int16_t symbol) noexcept nogil:
    cdef places ends = 0
    while starts:
        ends |= ends_of(spans, symbol, pop_place(&starts))
    return ends

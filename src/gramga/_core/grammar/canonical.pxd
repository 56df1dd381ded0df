from libc.stdint cimport uint64_t

from gramga._core.grammar.dotted cimport Dotted


cdef struct Summary:
    uint64_t[2] key     # equal for equal sets of kept rules; at 128 bits, different otherwise
    int size            # of the code that is left
    int useful          # distinct rules that take part in deriving a member

cdef int make_canonical(Dotted grammar, int size, int nonterminals, bint trim, Summary* out) except -1 nogil

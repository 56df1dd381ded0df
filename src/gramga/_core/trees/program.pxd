cimport cython
from libc.stdint cimport int32_t

from gramga._core.grammar.dotted cimport Dotted

# Both parsers tell a derivation as *events*, from last to first, each followed by its position. An event is a
# rule's mark, which opens a node, or one of these. A rule that ends in a nonterminal needs no call for it: a return
# closes all the nodes that were opened since its call.
cdef enum:
    CALL = -1
    RETURN = -2

cdef enum:
    NONE = -1

cdef enum Outcome:
    REJECTED, ACCEPTED, UNDECIDED


@cython.final
cdef class Program:
    cdef Dotted grammar
    cdef readonly int letters           # the last stands for any symbol that no terminal holds
    cdef const int32_t[::1] marks       # [first dot of a rule] its mark, or NONE
    cdef const int32_t[::1] costs       # [first dot of a rule]
    cdef const int32_t[::1] shows       # [nonterminal] whether it can open a node that its return must close
    cdef const int32_t[::1] first_match, matches, match_costs  # [terminal] its letters, sorted, and their costs

    cdef int cost_of(self, int terminal, int letter) noexcept

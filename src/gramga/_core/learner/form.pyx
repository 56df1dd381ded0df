"""What a grammar's text looks like, whatever its language."""

from libc.stdint cimport uint64_t

from gramga._core.support.lanes cimport count_bits
from gramga._core.learner.candidate cimport read_rules, size_of


cdef int parted_rules(const Candidate* grammar, const int64_t* brackets) noexcept nogil:
    """How many rules hold a bracket without its partner. The two of a pair have opposite `brackets` values."""
    cdef int parted = 0, k, at
    cdef int64_t balance
    for k in range(grammar.count):
        balance = 0
        for at in range(grammar.rules[k].length):
            if grammar.rules[k].body[at] < 0:
                balance += brackets[~grammar.rules[k].body[at]]
        parted += balance != 0
    return parted


def describe(bytes code not None, const int64_t[::1] brackets not None):
    """Its size, its nonterminals, those that use themselves, and its rules that part brackets."""
    cdef Candidate grammar
    cdef uint64_t recursive = 0
    cdef int k, at
    if not read_rules(&grammar, code):
        raise ValueError("not a candidate")
    for k in range(grammar.count):
        for at in range(grammar.rules[k].length):
            if grammar.rules[k].body[at] == grammar.rules[k].head:
                recursive |= 1ULL << grammar.rules[k].head
    return size_of(&grammar), grammar.nonterminals, count_bits(recursive), parted_rules(&grammar, &brackets[0])

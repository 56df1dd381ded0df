from libc.stdint cimport int16_t, int32_t, uint64_t
from libc.string cimport memcpy, memmove

from gramga._core.support.runtime cimport within

cdef enum:
    MAX_BODY = 30
    MAX_NONTERMINALS = 64      # a set of nonterminals is one word
    MAX_RULES = 1024

cdef struct Rule:
    int16_t head
    int16_t length
    int16_t[MAX_BODY] body  # nonterminals count from 0, the start symbol, and terminal t is ~t

cdef struct Candidate:
    int count       # of rules
    int nonterminals       # nonterminals are below this
    bint spoilt     # an edit did not fit, so `normalise` will refuse the candidate
    Rule[MAX_RULES] rules

cdef bint normalise(Candidate* grammar) noexcept nogil
cdef uint64_t fingerprint(const Candidate* grammar) noexcept nogil
cdef void replace_nonterminal(Candidate* grammar, int old, int new) noexcept nogil
cdef int write_code(const Candidate* grammar, int32_t* code) noexcept nogil
cdef bint read_rules(Candidate* grammar, bytes code) except -1
cdef bytes as_code(const Candidate* grammar)


cdef inline bint read_code(Candidate* grammar, bytes code) except -1:
    return read_rules(grammar, code) and normalise(grammar)


cdef inline void copy(Candidate* target, const Candidate* source) noexcept nogil:
    target.count, target.nonterminals, target.spoilt = source.count, source.nonterminals, source.spoilt
    memcpy(target.rules, source.rules, source.count * sizeof(Rule))


cdef inline int size_of(const Candidate* grammar) noexcept nogil:
    cdef int k, size = grammar.count
    for k in range(grammar.count):
        size += grammar.rules[k].length
    return size


cdef inline int16_t new_nonterminal(Candidate* grammar) noexcept nogil:
    grammar.spoilt |= grammar.nonterminals == MAX_NONTERMINALS
    grammar.nonterminals = min(grammar.nonterminals + 1, MAX_NONTERMINALS)
    return grammar.nonterminals - 1


cdef inline Rule* add_rule(Candidate* grammar, int head, const int16_t* body, int length) noexcept nogil:
    grammar.spoilt |= grammar.count == MAX_RULES or length > MAX_BODY
    grammar.count = min(grammar.count + 1, MAX_RULES)
    cdef Rule* rule = &grammar.rules[grammar.count - 1]
    rule.head, rule.length = head, min(length, MAX_BODY)
    if length:
        memmove(rule.body, body, rule.length * sizeof(int16_t))
    return rule


cdef inline void drop_rule(Candidate* grammar, Rule* rule) noexcept nogil:
    """The last rule takes its place."""
    grammar.count -= 1
    rule[0] = grammar.rules[within(grammar.count, MAX_RULES)]


cdef inline void splice(
    Candidate* grammar, Rule* rule, int at, int removed, const int16_t* piece, int length
) noexcept nogil:
    """Replace `removed` symbols from `at` on by a piece that is not part of this rule."""
    if rule.length - removed + length > MAX_BODY or at + removed > rule.length:
        grammar.spoilt = True
        return
    memmove(&rule.body[0] + at + length, &rule.body[0] + at + removed, (rule.length - at - removed) * 2)
    if length:
        memcpy(&rule.body[0] + at, piece, length * sizeof(int16_t))
    rule.length += length - removed


cdef inline void put(Candidate* grammar, Rule* rule, int at, int removed, int16_t symbol) noexcept nogil:
    splice(grammar, rule, at, removed, &symbol, 1)


cdef inline bint same_symbols(const int16_t* first, const int16_t* second, int length) noexcept nogil:
    cdef int k
    for k in range(length):
        if first[k] != second[k]:
            return False
    return True

from libc.stdint cimport int32_t

from gramga._core.support.runtime cimport Buffer

# A grammar's *code* is a flat int32 array of rules, each `head, body..., END`. Nonterminals count up from 0,
# the start symbol, and terminal t is ~t. An index into a body or at its END is a dotted rule.
cdef enum:
    END = 0x7fffffff


cdef class Dotted:
    cdef Buffer code_buffer, table_buffer, rule_buffer
    cdef int32_t* code
    cdef int size               # length of `code`
    cdef int nonterminals
    cdef int32_t* head          # [dotted rule] the head of its rule
    cdef int32_t* nullable      # [nonterminal] 1 if it derives the empty string
    cdef int32_t* uses          # the dotted rules that await a nonterminal, grouped by it
    cdef int32_t* first_use     # [nonterminal + 1] where its group starts in `uses`
    cdef int32_t* rules         # each rule's first dotted rule, grouped by head; set by `index_rules`
    cdef int32_t* first_rule    # [nonterminal + 1] where its group starts in `rules`

    cdef int32_t* rewrite(self, Py_ssize_t room) except NULL nogil
    cdef int analyse(self, int size, int nonterminals) except -1 nogil
    cdef int index_rules(self) except -1 nogil


cdef inline bint is_nonterminal(int32_t symbol) noexcept nogil:
    return <unsigned int>symbol < END

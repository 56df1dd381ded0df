from libc.stdint cimport int32_t, uint8_t

from gramga._core.grammar.dotted cimport Dotted


cdef class Decoder:
    cdef readonly int nonterminals, terminals, rules, max_body, gene_bits
    cdef readonly bint trims    # useless rules are no part of the grammar

    cdef int decode_rule(self, const uint8_t* row, Py_ssize_t bit, int32_t* out, int32_t* scratch) noexcept nogil
    cdef int decode(self, const uint8_t* row, const int32_t* symbols, Dotted into) except -1 nogil

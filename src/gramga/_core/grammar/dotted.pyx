"""The grammar analysis that the recognisers share: dotted rules and nullable symbols, in linear time."""

from libc.string cimport memset

from gramga._core.support.runtime cimport release, reserve, within

END_OF_RULE = END


cdef class Dotted:
    """One grammar at a time: fill the array that `rewrite` returns, then call `analyse`."""

    def __dealloc__(self):
        release(&self.code_buffer)
        release(&self.table_buffer)
        release(&self.rule_buffer)

    cdef int32_t* rewrite(self, Py_ssize_t room) except NULL nogil:
        self.code = <int32_t*>reserve(&self.code_buffer, room * sizeof(int32_t))
        return self.code

    cdef int analyse(self, int size, int nonterminals) except -1 nogil:
        cdef const int32_t* code = self.code
        cdef int32_t* head = <int32_t*>reserve(
            &self.table_buffer, (4 * <size_t>size + 3 * <size_t>nonterminals + 2) * sizeof(int32_t)
        )
        cdef int32_t* uses = head + size
        cdef int32_t* rule_of = uses + size     # [dotted rule] where its rule starts
        cdef int32_t* unproven = rule_of + size  # [rule start] body symbols not yet known to be nullable
        cdef int32_t* queue = unproven + size
        cdef int32_t* nullable = queue + nonterminals
        cdef int32_t* first_use = nullable + nonterminals
        cdef int rule = 0, queued = 0, dot, symbol, use
        self.size, self.nonterminals = size, nonterminals
        self.head, self.uses, self.nullable, self.first_use = head, uses, nullable, first_use
        memset(nullable, 0, (2 * <size_t>nonterminals + 2) * sizeof(int32_t))

        while rule < size:
            symbol = within(code[rule], nonterminals)
            head[rule], dot = -1, rule + 1
            while code[within(dot, size)] != END:
                head[dot], rule_of[dot] = symbol, rule
                if code[dot] >= 0:
                    first_use[within(code[dot], nonterminals) + 2] += 1
                dot += 1
            head[dot], unproven[rule] = symbol, dot - rule - 1
            if dot == rule + 1 and not nullable[symbol]:
                nullable[symbol], queue[queued] = 1, symbol
                queued += 1
            rule = dot + 1

        for symbol in range(nonterminals):
            first_use[symbol + 2] += first_use[symbol + 1]
        for dot in range(size):
            if head[dot] >= 0 and is_nonterminal(code[dot]):
                uses[first_use[code[dot] + 1]] = dot
                first_use[code[dot] + 1] += 1

        while queued:
            queued -= 1
            symbol = queue[queued]
            for use in range(first_use[symbol], first_use[symbol + 1]):
                rule = rule_of[uses[use]]
                unproven[rule] -= 1
                if not unproven[rule] and not nullable[code[rule]]:
                    nullable[code[rule]], queue[queued] = 1, code[rule]
                    queued += 1
        return 0

    cdef int index_rules(self) except -1 nogil:
        cdef int dot, nonterminal
        self.first_rule = <int32_t*>reserve(
            &self.rule_buffer, (<size_t>self.size + self.nonterminals + 2) * sizeof(int32_t)
        )
        self.rules = self.first_rule + self.nonterminals + 2
        memset(self.first_rule, 0, (<size_t>self.nonterminals + 2) * sizeof(int32_t))
        for dot in range(self.size):
            if self.head[dot] < 0:
                self.first_rule[self.code[dot] + 2] += 1
        for nonterminal in range(self.nonterminals):
            self.first_rule[nonterminal + 2] += self.first_rule[nonterminal + 1]
        for dot in range(self.size):
            if self.head[dot] < 0:
                self.rules[self.first_rule[self.code[dot] + 1]] = dot + 1
                self.first_rule[self.code[dot] + 1] += 1
        return 0

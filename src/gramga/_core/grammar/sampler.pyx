"""Random members of a language: a length first, then only such choices as can meet it exactly.

A row of the tables is a dotted rule, for the symbols after its dot, or `size + nonterminal`.
"""

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from gramga._core.support.containers cimport append, filled, items, pop
from gramga._core.grammar.dotted cimport END
from gramga._core.support.rng cimport below, coin, mix, stream
from gramga._core.support.runtime cimport poll, release, reserve, within
from gramga._core.grammar.sources cimport Packed, Source

import numpy as np

cdef enum:
    TRIES = 6  # blind guesses before a choice is searched for
    PATIENCE = 64  # steps that keep the whole length, before only those that lead out of cycles are taken


cdef inline uint64_t* lengths_of(Sampler sampler, int row) noexcept nogil:
    return <uint64_t*>sampler.length_buffer.data + <size_t>row * sampler.words


cdef inline int32_t* rank(Sampler sampler, int row, int length) noexcept nogil:
    return items(&sampler.ranks) + within(<size_t>row * (sampler.longest + 1) + length, sampler.ranks.count)


cdef inline bint allowed(Sampler sampler, int row, int length, unsigned int limit) noexcept nogil:
    """Whether the row derives that length, by a proof that came before `limit`."""
    return <unsigned int>rank(sampler, row, length)[0] - 1 < limit - 1


cdef inline int guess(Rng* rng, int count, int attempt, int previous) noexcept nogil:
    return below(rng, count) if attempt < TRIES else (previous + 1) % count


cdef class Sampler:
    """Load `grammar`, `prepare`, then `draw`. For one thread at a time."""

    def __cinit__(self):
        self.grammar = Dotted()

    def __dealloc__(self):
        release(&self.length_buffer)
        release(&self.ranks.buffer)
        release(&self.least.buffer)
        release(&self.most.buffer)
        release(&self.lengths.buffer)
        release(&self.stack.buffer)

    cdef int prove(self, int row, int length) except -1 nogil:
        if lengths_of(self, row)[length >> 6] >> (length & 63) & 1 and not rank(self, row, length)[0]:
            self.proofs += 1
            rank(self, row, length)[0] = self.proofs
            items(&self.least)[row] = min(<unsigned int>items(&self.least)[row], <unsigned int>length)
            items(&self.most)[row] = length
            append(&self.stack, row)
        return 0

    cdef int pass_on(self, int row, int length) except -1 nogil:
        """Draw the consequences of a row deriving this length."""
        cdef const int32_t* code = self.grammar.code
        cdef int size = self.grammar.size, k, dot
        if row >= size:
            for k in range(self.grammar.first_use[row - size], self.grammar.first_use[row - size + 1]):
                dot = self.grammar.uses[k]
                add_shifted(lengths_of(self, dot), lengths_of(self, dot + 1), length, self.words)
                self.prove(dot, length)
        elif self.grammar.head[row - 1] < 0:
            lengths_of(self, size + code[row - 1])[length >> 6] |= 1ULL << (length & 63)
            self.prove(size + code[row - 1], length)
        elif code[row - 1] < 0:
            lengths_of(self, row - 1)[(length + 1) >> 6] |= 1ULL << ((length + 1) & 63)
        else:
            add_shifted(lengths_of(self, row - 1), lengths_of(self, size + code[row - 1]), length, self.words)
            self.prove(row - 1, length)
        return 0

    cdef int prepare(self, int shortest, int longest) except -1 nogil:
        """Return how many lengths in that range have members."""
        cdef int size = self.grammar.size, length, dot
        cdef size_t rows = size + self.grammar.nonterminals
        self.grammar.index_rules()
        self.longest, self.words = longest, (longest + 1) // 64 + 1
        self.proofs = self.lengths.count = self.stack.count = 0
        filled(&self.ranks, rows * (longest + 1), 0)
        filled(&self.least, rows, -1)
        filled(&self.most, rows, 0)
        memset(reserve(&self.length_buffer, rows * self.words * 8), 0, rows * self.words * 8)
        for dot in range(size):
            lengths_of(self, dot)[0] = self.grammar.code[dot] == END
        for length in range(longest + 1):
            for dot in range(size - 1, -1, -1):  # a suffix is proved by the shorter suffixes
                self.prove(dot, length)
            while self.stack.count:
                self.pass_on(pop(&self.stack), length)
            if length >= shortest and rank(self, size, length)[0]:
                append(&self.lengths, length)
            if length > 63:
                poll()
        return self.lengths.count

    cdef int draw(self, int length, Rng* rng, Ints* out) except -1 nogil:
        """Append one member's terminals. The length must be one that `prepare` found."""
        cdef const int32_t* code = self.grammar.code
        cdef const int32_t* least = items(&self.least)
        cdef const int32_t* most = items(&self.most)
        cdef int size = self.grammar.size, row = size, idle = 0, attempt, choice, low, count, nonterminal, part
        cdef unsigned int limit, unlimited = 0xffffffffU
        self.stack.count = 0
        while length or self.stack.count:
            if not length:
                length = pop(&self.stack)
                row, idle = pop(&self.stack), 0
            limit = rank(self, row, length)[0] if idle > PATIENCE else unlimited
            idle, attempt, choice = idle + 1, 0, 0
            if row >= size:
                low = self.grammar.first_rule[row - size]
                count = self.grammar.first_rule[row - size + 1] - low
                while True:
                    choice, attempt = guess(rng, count, attempt, choice), attempt + 1
                    if allowed(self, self.grammar.rules[low + choice], length, limit):
                        break
                row = self.grammar.rules[low + choice]
            elif code[row] < 0:
                append(out, ~code[row])
                row, length, idle = row + 1, length - 1, 0
            else:
                nonterminal = size + code[row]
                low = max(least[nonterminal], length - most[row + 1])
                count = min(most[nonterminal], length - least[row + 1]) - low + 1
                while True:
                    choice, attempt = guess(rng, count, attempt, choice), attempt + 1
                    part = low + choice
                    if allowed(self, nonterminal, part, limit) and allowed(self, row + 1, length - part, limit):
                        break
                if 0 < part < length:
                    append(&self.stack, row + 1)
                    append(&self.stack, length - part)
                    idle = 0
                row, length = nonterminal if part else row + 1, part if part else length
        return 0


cdef inline void add_shifted(uint64_t* target, const uint64_t* source, int shift, int words) noexcept nogil:
    cdef int skip = shift >> 6, bits = shift & 63, k
    target[skip] |= source[0] << bits
    for k in range(1, words - skip):
        target[skip + k] |= source[k] << bits | source[k - 1] >> 1 >> (63 - bits)


def sample(Packed grammar not None, Py_ssize_t count, int shortest, int longest, uint64_t seed):
    """`count` members as tuples of terminals, or None if no member's length is in the range."""
    cdef Sampler sampler = Sampler()
    cdef Ints out = Ints(Buffer(NULL, NULL, 0), 0)
    cdef Py_ssize_t k, at
    cdef Rng rng
    grammar.load(sampler.grammar)
    if not sampler.prepare(shortest, longest):
        return None
    members = []
    try:
        for k in range(count):
            rng, out.count = stream(seed, k), 0
            sampler.draw(items(&sampler.lengths)[below(&rng, sampler.lengths.count)], &rng, &out)
            members.append(tuple([grammar.terminals[items(&out)[at]] for at in range(out.count)]))
            if k & 63 == 63:
                poll()
    finally:
        release(&out.buffer)
    return members


def sample_each(Source grammars not None, const int64_t[::1] chosen, int count, int longest, uint64_t seed):
    """Up to `count` members of each chosen grammar, as (codes, offsets, the place in `chosen` of each).

    Each length that has members is half as likely as the one before, much as in a random derivation.
    A grammar's stream depends on the seed and its own code alone.
    """
    cdef Sampler sampler = Sampler()
    cdef Ints out = Ints(Buffer(NULL, NULL, 0), 0)
    offsets, owners = np.zeros(chosen.shape[0] * count + 1, np.int64), np.empty(chosen.shape[0] * count, np.int64)
    cdef int64_t[::1] ends = offsets, owner = owners
    cdef int32_t[::1] codes
    cdef Py_ssize_t k, dot, choice, made = 0
    cdef Rng rng
    try:
        with nogil:
            for k in range(chosen.shape[0]):
                grammars.load(chosen[k], sampler.grammar)
                rng = stream(seed, 0)
                for dot in range(sampler.grammar.size):
                    rng.state = mix(rng.state + sampler.grammar.code[dot])
                for _ in range(count if sampler.prepare(0, longest) else 0):
                    choice = 0
                    while choice + 1 < sampler.lengths.count and coin(&rng):
                        choice += 1
                    sampler.draw(items(&sampler.lengths)[choice], &rng, &out)
                    owner[made], ends[made + 1] = k, out.count
                    made += 1
        codes = np.empty(out.count, np.int32)
        if out.count:
            memcpy(&codes[0], items(&out), out.count * sizeof(int32_t))
    finally:
        release(&out.buffer)
    return np.asarray(codes), offsets[:made + 1], owners[:made]

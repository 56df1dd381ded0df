"""Cuts text into tokens by the longest match, on the table of a deterministic automaton."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport uint64_t

from gramga._core.grammar.terminals cimport number_of
from gramga._core.support.containers cimport clear, entry, filled, items
from gramga._core.support.runtime cimport POLL_WORK, poll, release, within

import numpy as np

cdef extern from "Python.h":
    Py_UCS4 PyUnicode_READ(int kind, const void* data, Py_ssize_t index) nogil

cdef enum:
    NONE = -1
    SKIP = -2
    STRIDE = 256    # a match is noted at positions this far apart
    CHUNK = 4096

SKIPPED = SKIP


@cython.final
cdef class Scanner:
    """`terminals[state]` is the number that ends there, -1, or SKIPPED. The rest are a `Dfa`'s."""

    def __cinit__(self, list alphabet not None, list moves not None, list terminals not None, int opening):
        self.letters, self.width = TerminalMap(alphabet), len(alphabet) + 3
        self.opening = opening * self.width
        cdef int32_t* row = filled(&self.table, <Py_ssize_t>len(moves) * self.width, NONE)
        cdef int letter, unknown = len(alphabet)
        for targets, terminal in zip(moves, terminals):
            for letter, target in (<dict>targets).items():
                row[letter + (letter == unknown)] = target * self.width
            row[self.width - 1] = terminal
            row += self.width

    def __dealloc__(self):
        release(&self.table.buffer)

    def tokens(self, str text not None):
        """The terminals, the (start, end) of each, and where the scan stopped: the text's end, if it all reads."""
        cdef Scan scan = Scan(self, text)
        cdef int32_t[::1] terminals
        cdef int64_t[:, ::1] spans
        cdef Py_ssize_t count = CHUNK
        cdef list terminal_parts = [], span_parts = []
        while count == CHUNK:
            terminals, spans = np.empty(CHUNK, np.int32), np.empty((CHUNK, 2), np.int64)
            count = scan.fill(&terminals[0], &spans[0, 0], CHUNK)
            terminal_parts.append(np.asarray(terminals)[:count])
            span_parts.append(np.asarray(spans)[:count])
        return np.concatenate(terminal_parts), np.concatenate(span_parts), scan.position


@cython.final
cdef class Scan:
    """One pass over one text.

    A match may run far and then fall back, as in an unclosed comment. One that meets the path of an earlier
    match gives up there, which keeps the time linear (Reps, 1998).
    """

    def __cinit__(self, Scanner scanner not None, str text not None):
        self.scanner, self.text, self.length = scanner, text, len(text)
        self.data, self.kind = PyUnicode_DATA(text), PyUnicode_KIND(text)

    def __dealloc__(self):
        release(&self.passed.buffer)

    cdef Py_ssize_t fill(self, int32_t* terminals, int64_t* spans, Py_ssize_t room) except -1 nogil:
        """Write up to `room` tokens that are not skipped, and their spans unless that is NULL. Return how many."""
        cdef const int32_t* table = items(&self.scanner.table)
        cdef const int32_t* ending = table + self.scanner.width - 1
        cdef const void* data = self.data
        cdef Py_ssize_t count = 0, start = self.position, length = self.length, at, end, limit
        cdef int32_t row, following, terminal
        cdef int32_t* noted
        cdef int kind = self.kind
        while count < room and start < length:
            row, terminal, at, end, following = 0 if start else self.scanner.opening, NONE, start, start, 0
            while following != NONE:
                limit = min((at | STRIDE - 1) + 1, length)
                while at < limit:
                    following = table[row + number_of(self.scanner.letters, PyUnicode_READ(kind, data, at))]
                    if following != row:  # the usual case is a loop, in which nothing waits for the lookup
                        if ending[row] != NONE:
                            terminal, end = ending[row], at
                        if following == NONE:
                            break
                        row = within(following, self.scanner.table.count)
                    at += 1
                else:
                    if ending[row] != NONE:
                        terminal, end = ending[row], at
                    if at == length:
                        following = ending[row - 1]
                        if following != NONE and ending[following] != NONE:
                            terminal, end = ending[following], at
                        break
                    if start >= self.horizon:
                        clear(&self.passed)
                    if at % POLL_WORK == 0:
                        poll()
                    noted = entry(&self.passed, <uint64_t>(at // STRIDE) << 32 | <uint64_t>row)
                    if noted[0] == 0:
                        break
                    noted[0], self.horizon = 0, max(self.horizon, at)
            if terminal == NONE:
                self.stuck = True
                break
            terminals[count] = terminal
            if spans:
                spans[2 * count], spans[2 * count + 1] = start, end
            count += terminal != SKIP
            start = end
        self.position = start
        return count

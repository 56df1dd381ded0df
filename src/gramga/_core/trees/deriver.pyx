"""From strings to the nodes of their derivations, by the quick parser where it can decide and else by the chart."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport int64_t

from gramga._core.grammar.terminals cimport number_of
from gramga._core.stream.scanner cimport Scan
from gramga._core.support.containers cimport append, extended, items, pop
from gramga._core.support.runtime cimport poll, release, reserve
from gramga._core.trees.program cimport ACCEPTED, CALL, NONE, RETURN, UNDECIDED

import numpy as np

from gramga._support import limits

cdef enum:
    CHUNK = 256
    CREDIT = 64         # what the quick parser starts with; it gains 1 for a string that it decides,
    WASTE = 8           # and loses this for one that it does not

cdef Py_ssize_t LONGEST = limits.STRING_LENGTH

NODE = np.dtype([(name, np.int32) for name in ("mark", "start", "end", "size", "depth")])


@cython.final
cdef class Deriver:
    """For one thread at a time. A string is a `str` of characters, or a tuple of symbols.

    The letters are the scanner's tokens, or without one, the numbers that `alphabet` gives.
    """

    def __cinit__(self, Threads threads, make_chart, TerminalMap alphabet, Scanner scanner):
        self.threads, self.make_chart, self.alphabet, self.scanner = threads, make_chart, alphabet, scanner
        self.credit = CREDIT if threads is not None else 0

    def __dealloc__(self):
        release(&self.letters.buffer)
        release(&self.events.buffer)
        release(&self.opened.buffer)
        release(&self.nodes.buffer)
        release(&self.spans)

    cdef bint read(self, string) except -1:
        """Fill `letters`. False if the scanner is stuck."""
        cdef Py_ssize_t length = len(string), count = CHUNK, k
        cdef int32_t* letters
        cdef int64_t* spans
        cdef Scan scan
        if length > LONGEST:
            limits.check_limit("the length of a string to parse", length, LONGEST)
        self.letters.count = 0
        if self.scanner is not None:
            if type(string) is not str:  # some symbol is no character
                return False
            scan = Scan(self.scanner, string)
            while count == CHUNK:
                k = self.letters.count
                spans = <int64_t*>reserve(&self.spans, 16 * (k + CHUNK)) + 2 * k
                count = scan.fill(extended(&self.letters, CHUNK), spans, CHUNK)
                self.letters.count = k + count
            return not scan.stuck
        letters = extended(&self.letters, length)
        if type(string) is not str:
            for k in range(length):
                letters[k] = self.alphabet.number(string[k])
            return True
        cdef const void* data = PyUnicode_DATA(string)
        cdef int kind = PyUnicode_KIND(string)
        for k in range(length):
            letters[k] = number_of(self.alphabet, PyUnicode_READ(kind, data, k))
        return True

    cdef int nest(self) except -1:
        """Add the nodes that the events tell of. `opened` has those that are not yet closed, and NONE for a call."""
        cdef const int32_t* events = items(&self.events)
        cdef const int64_t* spans = <int64_t*>self.spans.data if self.scanner is not None else NULL
        cdef int count = self.nodes.count // NODE_INTS, length = self.letters.count, depth = 0, event, at, index
        cdef Py_ssize_t k
        cdef Node* node
        self.opened.count = 0
        append(&self.opened, NONE)
        for k in range(self.events.count - 2, -4, -2):
            event = events[k] if k >= 0 else RETURN
            at = events[k + 1] if k >= 0 else length
            if event == CALL:
                append(&self.opened, NONE)
            elif event != RETURN:
                (<Node*>extended(&self.nodes, NODE_INTS))[0] = Node(event, at, 0, 0, depth)
                append(&self.opened, count)
                count, depth = count + 1, depth + 1
            else:
                index = pop(&self.opened)
                while index != NONE:
                    node = <Node*>items(&self.nodes) + index
                    node.end, node.size, depth = at, count - index, depth - 1
                    if spans:  # an empty node stands at the end of the token before it
                        node.end = spans[2 * at - 1] if at else 0
                        node.start = spans[2 * node.start] if node.start < at else node.end
                    index = pop(&self.opened)
        return 0

    cdef bint derive(self, string, int start) except -1:
        """Whether it is a member. If so, its nodes are added to `nodes`."""
        cdef int outcome = UNDECIDED
        if not self.read(string):
            return False
        self.events.count = 0
        if self.credit > 0:
            outcome = self.threads.parse(start, items(&self.letters), self.letters.count, &self.events)
            self.credit += -WASTE if outcome == UNDECIDED else 1
        if outcome == UNDECIDED:
            if self.chart is None:
                self.chart = <Chart?>self.make_chart()
            outcome = self.chart.parse(start, items(&self.letters), self.letters.count, &self.events)
        if outcome == ACCEPTED:
            self.nest()
        return outcome == ACCEPTED

    def derive_all(self, list strings not None, list starts not None):
        """The nodes of all the strings, and how many each has: -1 for a non-member."""
        counts = np.empty(len(strings), np.int64)
        cdef int64_t[::1] count = counts
        cdef Py_ssize_t k, before
        self.nodes.count = 0
        for k in range(len(strings)):
            before = self.nodes.count
            count[k] = -1
            if self.derive(strings[k], starts[k]):
                count[k] = (self.nodes.count - before) // NODE_INTS
            if k & 255 == 255:
                poll()
        return np.frombuffer((<char*>reserve(&self.nodes.buffer, 0))[:4 * self.nodes.count], NODE), counts

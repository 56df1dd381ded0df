"""Random derivations, from tables in which a step has no branch to mispredict.

A step draws an *arc* of the state on top of the stack, by Walker's aliases. It writes all of the arc's lanes and
pushes all of its states, and then counts as many of each as the arc has.
"""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy

from gramga._core.grammar.terminals cimport number_of
from gramga._core.stream.scanner cimport Scanner
from gramga._core.support.containers cimport items
from gramga._core.support.rng cimport Rng, mix, random_word, stream
from gramga._core.support.runtime cimport POLL_WORK, poll

import numpy as np

from gramga._core.stream.scanner import SKIPPED

cdef enum:
    LANES = 6
    PUSHES = 4
    STEPS = 1 << 18     # a derivation that takes more is dropped
    BORDER = 0x110000   # no character: it stands where a token is meant to end
    NONE = -1

cdef struct Range:      # of slots, for a state; of `points`, for a lane
    uint32_t first, count

cdef struct Slot:
    uint32_t threshold, own, alias

cdef struct Arc:
    uint32_t length, pushed
    Range pushes[PUSHES]
    Range lanes[LANES]

MOST_LANES, MOST_PUSHES, BORDER_POINT = LANES, PUSHES, BORDER

cdef int32_t SKIP = SKIPPED
cdef uint64_t[LANES] MULTIPLIERS  # one random word serves all the lanes
for lane in range(LANES):
    MULTIPLIERS[lane] = mix(lane + 1) | 1


@cython.final
cdef class Spacer:
    """Puts one of the `separators` at each border that the lexer would read across."""

    cdef Scanner scanner
    cdef str separators

    def __cinit__(self, Scanner scanner not None, str separators not None):
        self.scanner, self.separators = scanner, separators

    cdef inline int32_t moved(self, int32_t row, Py_UCS4 character) noexcept:
        return items(&self.scanner.table)[row + number_of(self.scanner.letters, character)]

    cdef Py_ssize_t space(self, uint32_t* text, Py_ssize_t length) except -1:
        """In place. Return the new length."""
        cdef int32_t row = self.scanner.opening, following
        cdef Py_ssize_t at, kept = 0
        cdef Py_UCS4 separator
        cdef bint is_skipped
        for at in range(length):
            if text[at] == BORDER:
                continue
            following = self.moved(row, text[at])
            if kept and text[at - 1] == BORDER:
                is_skipped = items(&self.scanner.table)[row + self.scanner.width - 1] == SKIP
                if following != NONE and not (is_skipped and following == self.moved(0, text[at])):
                    for separator in self.separators:
                        if self.moved(row, separator) == NONE:
                            text[kept], kept = separator, kept + 1
                            break
                following = self.moved(0, text[at])
            text[kept], kept, row = text[at], kept + 1, max(following, 0)
        return kept

    def joined(self, list pieces not None):
        """With a border after each piece."""
        cdef uint32_t[::1] text = np.empty(sum(map(len, pieces)) + len(pieces) + 1, np.uint32)
        cdef Py_ssize_t length = 0
        cdef Py_UCS4 character
        for piece in pieces:
            for character in <str?>piece:
                text[length], length = character, length + 1
            text[length], length = BORDER, length + 1
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, &text[0], self.space(&text[0], length))


def generate(
    const uint32_t[:, ::1] slot_rows not None,
    const uint32_t[:, ::1] arc_rows not None,
    const uint32_t[::1] point_array not None,
    tuple start not None,
    Spacer spacer,
    Py_ssize_t count,
    uint64_t seed,
):
    """At most `count` strings. Only with a spacer may the lanes hold borders."""
    cdef const Slot* slots = <Slot*>&slot_rows[0, 0]
    cdef const Arc* arcs = <Arc*>&arc_rows[0, 0]
    cdef const uint32_t* points = &point_array[0]
    cdef uint32_t[::1] memory = np.empty(STEPS * (LANES + 2 * PUSHES), np.uint32)
    cdef uint32_t* text = &memory[0]
    cdef Range* stack = <Range*>(text + STEPS * LANES)
    cdef Range first = Range(start[0], start[1]), state
    cdef const Slot* slot
    cdef const Arc* arc
    cdef Py_ssize_t k, length, height, steps, lane, work = 0
    cdef uint64_t word
    cdef Rng rng
    cdef list strings = []
    for k in range(count):
        rng, stack[0], height, length, steps = stream(seed, k), first, 1, 0, 1
        while height and steps < STEPS:
            word, state = random_word(&rng), stack[height - 1]
            slot = slots + state.first + ((word >> 32) * state.count >> 32)
            arc = arcs + (&slot.own)[<uint32_t>word >= slot.threshold]
            memcpy(stack + height - 1, arc.pushes, sizeof(arc.pushes))
            for lane in range(LANES):
                text[length + lane] = points[
                    arc.lanes[lane].first + ((word * MULTIPLIERS[lane] >> 32) * arc.lanes[lane].count >> 32)
                ]
            height, length, steps = height - 1 + arc.pushed, length + arc.length, steps + 1
        if not height:
            length = length if spacer is None else spacer.space(text, length)
            strings.append(PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, text, length))
        work += steps
        if work > POLL_WORK // 4:
            work = poll()
    return strings

"""Random derivations, from tables in which a step has no branch to mispredict.

A step draws an *arc* of the state on top of the stack, by Walker's aliases. It writes all of the arc's lanes and
pushes all of its states, and then counts as many of each as the arc has. Several derivations take turns, so that
the processor works on one while another waits for memory.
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
    LANES = 4
    PUSHES = 4
    AT_ONCE = 8
    STEPS = 1 << 18     # a derivation that takes more is dropped
    BORDER = 0x110000   # no character: it stands where a token is meant to end
    UNLISTED = BORDER + 1
    NONE = -1

cdef struct Range:      # of slots, for a state; for a lane, of code points, or past those, of `points`
    uint32_t first, count

cdef struct Slot:
    uint32_t threshold, own, alias

cdef struct Arc:
    uint32_t length, pushed
    Range pushes[PUSHES]
    Range lanes[LANES]

cdef struct Derivation:
    Rng rng
    uint64_t word       # of this step, with the arc that it drew
    const Arc* arc
    uint32_t* text      # and after room for that, the stack
    uint32_t* end
    Range* top
    Py_ssize_t number, steps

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


cdef inline Range* bottom(const Derivation* one) noexcept:
    return <Range*>(one.text + STEPS * LANES)


cdef inline void begin(Derivation* one, Range state, uint64_t seed, Py_ssize_t number) noexcept:
    one.rng, one.end, one.top, one.number, one.steps = stream(seed, number), one.text, bottom(one), number, 1
    one.top[0] = state


def generate(
    const uint32_t[:, ::1] slot_rows not None,
    const uint32_t[:, ::1] arc_rows not None,
    const uint32_t[::1] point_array not None,
    tuple start not None,
    Spacer spacer,
    Py_ssize_t count,
    uint64_t seed,
):
    """At most `count` strings. `points` start with a 0. Only with a spacer may the lanes hold borders."""
    cdef const Slot* slots = <Slot*>&slot_rows[0, 0]
    cdef const Arc* arcs = <Arc*>&arc_rows[0, 0]
    cdef const uint32_t* points = &point_array[0]
    cdef uint32_t[:, ::1] memory = np.empty((AT_ONCE, STEPS * (LANES + 2 * PUSHES) + 272), np.uint32)  # staggered
    cdef Derivation[AT_ONCE] derivations
    cdef Derivation* one
    cdef const Slot* slot
    cdef const Arc* arc
    cdef Range first = Range(start[0], start[1])
    cdef Range* top
    cdef Py_ssize_t begun = 0, live = min(count, <Py_ssize_t>AT_ONCE), work = 0, dropped = 0, k, lane, length
    cdef uint32_t* end
    cdef uint64_t word
    cdef int32_t place
    cdef list strings = [None] * count
    for begun in range(1, live + 1):
        derivations[begun - 1].text = &memory[begun - 1, 0]
        begin(&derivations[begun - 1], first, seed, begun - 1)
    while live:
        for k in range(live):
            one = &derivations[k]
            one.word = word = random_word(&one.rng)
            slot = slots + one.top.first + ((word >> 32) * one.top.count >> 32)
            one.arc = arcs + (&slot.own)[<uint32_t>word >= slot.threshold]
        for k in range(live - 1, -1, -1):
            one = &derivations[k]
            word, arc, top, end = one.word, one.arc, one.top, one.end
            memcpy(top, arc.pushes, sizeof(arc.pushes))
            for lane in range(LANES):
                place = arc.lanes[lane].first + ((word * MULTIPLIERS[lane] >> 32) * arc.lanes[lane].count >> 32)
                end[lane] = points[max(place - UNLISTED, 0)] + (place & (place - UNLISTED) >> 31)
            one.top, one.end, one.steps = top + arc.pushed - 1, end + arc.length, one.steps + 1
            if one.top >= bottom(one) and one.steps < STEPS:
                continue
            if one.top < bottom(one):
                length = one.end - one.text if spacer is None else spacer.space(one.text, one.end - one.text)
                strings[one.number] = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, one.text, length)
            else:
                dropped += 1
            work += one.steps
            if work > POLL_WORK // 4:
                work = poll()
            if begun == count:
                live -= 1
                one[0] = derivations[live]
            else:
                begin(one, first, seed, begun)
                begun += 1
    return [string for string in strings if string is not None] if dropped else strings

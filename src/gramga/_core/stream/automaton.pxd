from libc.stdint cimport int32_t

from gramga._core.support.containers cimport Ints, Table
from gramga._core.grammar.dotted cimport Dotted
from gramga._core.support.runtime cimport Buffer

cdef enum:
    NONE = -1

cdef struct State:
    int32_t goal                        # the nonterminal that the origin predicted
    int32_t first_kernel, last_kernel   # ranges of `pool`; a finished nonterminal A is written ~A
    int32_t first_open, last_open       # the dotted rules of the closure that await a symbol
    bint finished                       # the goal is complete here

cdef struct Move:       # read the terminal and go to `next`
    int32_t next
    int32_t resume      # if not NONE, `next` starts a new goal, and this is the state once that is complete

cdef struct Step:       # what a state does when a terminal comes
    Move move           # the first of its moves; all of them are in `moves`, from `first` on
    int32_t first
    int32_t kind        # 0 until built, then KNOWN + FINISHED + ONE_MOVE times the number of moves

cdef enum:
    KNOWN = 1
    FINISHED = 2
    ONE_MOVE = 4


cdef class Automaton:
    cdef Dotted grammar
    cdef int width                      # terminals, and one more that stands for the end or an unknown symbol
    cdef int count                      # of states
    cdef int visit
    cdef Buffer state_buffer, step_buffer
    cdef Ints pool, moves, work, visited, leading, starts, predictions, prediction_of
    cdef Table by_kernel

    cdef int reset(self, int terminals) except -1 nogil
    cdef int start(self, int goal) except -1 nogil
    cdef int build_step(self, int state, int terminal) except -1 nogil
    cdef int add_state(self, State state) except -1 nogil
    cdef int reach(self, int dot) except -1 nogil
    cdef int over(self, int state, int symbol) except -2 nogil
    cdef int only_finishes(self, int state) except -1 nogil


cdef inline State* state_of(Automaton automaton, int state) noexcept nogil:
    return <State*>automaton.state_buffer.data + state


cdef inline const Step* step_of(Automaton automaton, int state, int terminal) except NULL nogil:
    """The pointer lasts until the next call."""
    cdef size_t index = <size_t>state * automaton.width + terminal
    if not (<Step*>automaton.step_buffer.data)[index].kind:
        automaton.build_step(state, terminal)
    return <Step*>automaton.step_buffer.data + index

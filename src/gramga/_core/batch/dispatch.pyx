"""Many grammars against many strings, in one call without the GIL."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from gramga._core.stream.automaton cimport Automaton
from gramga._core.batch.block cimport Block
from gramga._core.batch.chart cimport Chart, new_chart
from gramga._core.support.containers cimport Ints, filled, items
from gramga._core.support.lanes cimport LANES, NO_LANES, count_lanes, has_lane, lanes, pop_lane, set_lane
from gramga._core.support.runtime cimport poll, release
from gramga._core.grammar.sources cimport Source
from gramga._core.stream.stream cimport Stream

BLOCK_SIZE = LANES

cdef enum:
    CHUNK = 1024
    # A block shares work that is quadratic or cubic in its length, so it takes longer strings the more of
    # them it has. It also visits every terminal at every position, which a large alphabet makes too dear.
    LONE_LENGTH = 32
    WIDEST_ALPHABET = 1024


@cython.final
cdef class Batch:
    """The inputs and outputs of one `run`."""

    cdef Source grammars
    cdef Py_ssize_t first, last
    cdef int alphabet
    cdef const int32_t* symbols
    cdef const int64_t[::1] offsets
    cdef const int64_t[::1] chosen
    cdef const uint8_t[::1] labels
    cdef uint8_t[:, ::1] accepted
    cdef int32_t[:, ::1] prefix
    cdef int64_t[:, ::1] counts
    cdef Ints local, used  # [symbol] its number among one grammar's terminals, or -1; the symbols that have one

    def __dealloc__(self):
        release(&self.local.buffer)
        release(&self.used.buffer)

    cdef Py_ssize_t sliced_count(self) noexcept nogil:
        """How many of the strings, from the shortest on, go into blocks."""
        cdef Py_ssize_t count = self.chosen.shape[0] if self.alphabet <= WIDEST_ALPHABET else 0, string
        while count:
            string = self.chosen[count - 1]
            if self.offsets[string + 1] - self.offsets[string] <= LONE_LENGTH + (count - 1) % LANES:
                break
            count -= 1
        return count

    cdef void write_prefixes(self, Chart chart, Py_ssize_t index, Py_ssize_t start) noexcept nogil:
        cdef lanes ended, later = NO_LANES
        cdef int column, lane
        for column in range(chart.columns - 1, -1, -1):
            ended, later = chart.alive[column] & ~later, chart.alive[column]
            lane = pop_lane(&ended)
            while lane >= 0:
                self.prefix[index, self.chosen[start + lane]] = column
                lane = pop_lane(&ended)

    cdef int run_block(self, Chart chart, Block block, Py_ssize_t start) except -1 nogil:
        cdef lanes positive = NO_LANES
        cdef Py_ssize_t index
        cdef int lane
        if self.counts is not None:
            for lane in range(block.count):
                if self.labels[self.chosen[start + lane]]:
                    set_lane(&positive, lane)
        for index in range(self.first, self.last):
            self.grammars.load(index, chart.grammar)
            chart.lay_out(block.length)
            chart.parse(block)
            if self.counts is not None:
                self.counts[index - self.first, 0] += count_lanes(chart.accepted & positive)
                self.counts[index - self.first, 1] += count_lanes(chart.accepted & ~positive)
                self.counts[index - self.first, 2] += chart.prefix_sum(&positive)
            if self.accepted is not None:
                for lane in range(block.count):
                    self.accepted[index, self.chosen[start + lane]] = has_lane(&chart.accepted, lane)
            if self.prefix is not None:
                self.write_prefixes(chart, index, start)
        return 0

    cdef int load_alone(self, Automaton automaton, Py_ssize_t index) except -1 nogil:
        """Number the grammar's own terminals from 0, so that its tables do not grow with the alphabet."""
        cdef int32_t* local = items(&self.local)
        cdef int dot, count = 0
        self.grammars.load(index, automaton.grammar)
        cdef int32_t* code = automaton.grammar.code
        for dot in range(self.used.count):
            local[items(&self.used)[dot]] = -1
        cdef int32_t* used = filled(&self.used, automaton.grammar.size, 0)
        for dot in range(automaton.grammar.size):
            if code[dot] < 0:
                if local[~code[dot]] < 0:
                    local[~code[dot]], used[count] = count, ~code[dot]
                    count += 1
                code[dot] = ~local[~code[dot]]
        self.used.count = count
        return automaton.reset(count)

    cdef int run_alone(self, Stream stream, Py_ssize_t index, Py_ssize_t string) except -1 nogil:
        cdef int32_t[CHUNK] chunk
        cdef const int32_t* local = items(&self.local)
        cdef const int32_t* text = self.symbols + self.offsets[string]
        cdef Py_ssize_t length = self.offsets[string + 1] - self.offsets[string], start = 0, count, k
        stream.restart()
        while start < length and stream.position == start:
            count = min(length - start, <Py_ssize_t>CHUNK)
            for k in range(count):
                chunk[k] = min(<unsigned int>local[text[start + k]], <unsigned int>self.used.count)
            stream.read(chunk, count)
            start += count
        cdef bint accepted = stream.position == length and stream.is_complete()
        if self.counts is not None:
            self.counts[index - self.first, not self.labels[string]] += accepted
            self.counts[index - self.first, 2] += stream.position if self.labels[string] else 0
        if self.accepted is not None:
            self.accepted[index, string] = accepted
        if self.prefix is not None:
            self.prefix[index, string] = stream.position
        return 0


def run(
    Source grammars not None,
    Py_ssize_t first,
    Py_ssize_t last,
    corpus,
    chosen,
    *,
    accepted=None,
    prefix=None,
    labels=None,
    counts=None,
    bint in_blocks=False,
):
    """Recognise the `chosen` strings of the corpus, in order of length, with grammars [first, last).

    `accepted` and `prefix` are written at [grammar, string]. Row `grammar - first` of `counts` gains the
    accepted positives, the accepted negatives and the sum of the positives' prefix lengths. With `in_blocks`,
    even a lone long string goes into a block, which is the faster way for a highly ambiguous grammar.
    """
    cdef const int32_t[::1] symbols = corpus.codes
    cdef Batch batch = Batch()
    batch.grammars, batch.first, batch.last, batch.alphabet = grammars, first, last, len(corpus.alphabet)
    batch.symbols, batch.offsets, batch.chosen = &symbols[0] if symbols.shape[0] else NULL, corpus.offsets, chosen
    batch.accepted, batch.prefix, batch.labels, batch.counts = accepted, prefix, labels, counts
    cdef Py_ssize_t sliced = batch.chosen.shape[0] if in_blocks else batch.sliced_count(), start = 0, index, k
    cdef Chart chart = new_chart()
    cdef Block block = Block()
    cdef Stream stream = Stream(Automaton())
    with nogil:
        poll()
        while start < sliced:
            k = min(<Py_ssize_t>LANES, sliced - start)
            block.fill(batch.symbols, &batch.offsets[0], &batch.chosen[start], k, batch.alphabet)
            batch.run_block(chart, block, start)
            start += k
            if start % (64 * LANES) == 0:
                poll()
        if sliced < batch.chosen.shape[0]:
            filled(&batch.local, batch.alphabet + 1, -1)
            for index in range(first, last):
                batch.load_alone(stream.automaton, index)
                for k in range(sliced, batch.chosen.shape[0]):
                    batch.run_alone(stream, index, batch.chosen[k])

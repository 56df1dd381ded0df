"""Many grammars against many strings, in one call without the GIL."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from gramga._core.block cimport Block
from gramga._core.chart cimport Chart, new_chart
from gramga._core.lanes cimport LANES, NO_LANES, count_lanes, has_lane, lanes, pop_lane, set_lane
from gramga._core.sources cimport Source

BLOCK_SIZE = LANES


cdef void write_prefixes(Chart chart, const int64_t* chosen, int32_t* out) noexcept nogil:
    cdef lanes ended, later = NO_LANES
    cdef int column, lane
    for column in range(chart.columns - 1, -1, -1):
        ended, later = chart.alive[column] & ~later, chart.alive[column]
        lane = pop_lane(&ended)
        while lane >= 0:
            out[chosen[lane]] = column
            lane = pop_lane(&ended)


def run(
    Source grammars not None,
    Py_ssize_t first,
    Py_ssize_t last,
    corpus,
    const int64_t[::1] chosen not None,
    *,
    uint8_t[:, ::1] accepted=None,
    int32_t[:, ::1] prefix=None,
    const uint8_t[::1] labels=None,
    int64_t[:, ::1] counts=None,
):
    """Recognise the `chosen` strings of the corpus, best in order of length, with grammars [first, last).

    `accepted` and `prefix` are written at [grammar, string]. Row `grammar - first` of `counts` gains the
    accepted positives, the accepted negatives and the sum of the positives' prefix lengths.
    """
    cdef const int32_t[::1] symbols = corpus.codes
    cdef const int64_t[::1] offsets = corpus.offsets
    cdef const int32_t* text = &symbols[0] if symbols.shape[0] else NULL
    cdef int alphabet = len(corpus.alphabet), lane
    cdef Chart chart = new_chart()
    cdef Block block = Block()
    cdef Py_ssize_t start = 0, index
    cdef lanes positive
    with nogil:
        while start < chosen.shape[0]:
            block.fill(text, &offsets[0], &chosen[start], min(LANES, chosen.shape[0] - start), alphabet)
            positive = NO_LANES
            if labels is not None:
                for lane in range(block.count):
                    if labels[chosen[start + lane]]:
                        set_lane(&positive, lane)
            for index in range(first, last):
                grammars.load(index, chart.grammar)
                chart.lay_out(block.length)
                chart.parse(block)
                if counts is not None:
                    counts[index - first, 0] += count_lanes(chart.accepted & positive)
                    counts[index - first, 1] += count_lanes(chart.accepted & ~positive)
                    counts[index - first, 2] += chart.prefix_sum(&positive)
                if accepted is not None:
                    for lane in range(block.count):
                        accepted[index, chosen[start + lane]] = has_lane(&chart.accepted, lane)
                if prefix is not None:
                    write_prefixes(chart, &chosen[start], &prefix[index, 0])
            start += LANES

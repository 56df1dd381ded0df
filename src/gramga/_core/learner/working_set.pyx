"""A working set of examples, and the cost of a grammar on it.

A grammar pays for each example that it misjudges, and for how loosely it describes the members that it
accepts: the options that it allows at each step, those among them that the data oddly lacks, and the
number of its derivations of each length.
"""

from libc.math cimport INFINITY, log2
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from gramga._core.batch.block cimport Block
from gramga._core.support.lanes cimport LANES, NO_LANES, any_lane, count_lanes, pop_lane, set_lane
from gramga._core.support.rng cimport below
from gramga._core.support.runtime cimport release, reserve
from gramga._core.learner.candidate cimport size_of, write_code
from gramga._core.learner.counting cimport count_derivations
from gramga._core.learner.edit cimport NARROWS, WIDENS
from gramga._core.learner.spans cimport MAX_SPAN

import numpy as np


cdef enum:
    FIRST_BLOCK = 32    # the shortest members have a block of their own, which refuses most grammars cheaply

COUNTED_LENGTH = LONGEST_COUNTED

# An edit is given up once it looks hopeless. These say how much it might still gain from what is unparsed.
cdef double SPARE_LOSSES = 2
cdef double MISSES_REGAINED = 0.25
cdef double FALSE_ACCEPTS_SHED = 0.2


cdef double price_of(const Panel* panel, lanes wrong) noexcept nogil:
    cdef double total = 0
    cdef int lane = pop_lane(&wrong)
    while lane >= 0:
        total += panel.price[lane]
        lane = pop_lane(&wrong)
    return total


cdef class WorkingSet:
    """`chosen` lists `members` members and then non-members, each part shortest first. For one thread.

    `contexts` has a row of `unseen` for each symbol and each end in the corpus; a row has a column for each
    terminal and one for the end. The corpus starts with its shortest member.
    """

    def __init__(
        self,
        corpus,
        const int64_t[::1] chosen not None,
        int members,
        const int64_t[::1] contexts not None,
        const uint8_t[:, ::1] unseen not None,
    ):
        cdef const int32_t[::1] codes = np.append(corpus.codes, np.int32(0))
        cdef const int16_t[::1] symbols = ~np.asarray(codes, np.int16)
        cdef const int64_t[::1] offsets = corpus.offsets
        cdef Py_ssize_t count = chosen.shape[0], start, lane, position, string, terminal, row
        cdef Panel* panel
        cdef Block block
        second = FIRST_BLOCK if members > 2 * FIRST_BLOCK else LANES
        starts = [0, *range(second, members, LANES), *range(members, count, LANES), count]
        if len(starts) > MAX_BLOCKS + 1 or not 0 < members <= count:
            raise ValueError("the parts of a working_set do not match")
        self.arrays, self.blocks, self.prices = (symbols, offsets, chosen), [], np.ones(count)
        self.symbols, self.offsets = &symbols[0], &offsets[0]
        self.terminals, self.length = len(corpus.alphabet), corpus.lengths[np.asarray(chosen)].max()
        self.shortest = corpus.lengths[0]
        cdef size_t columns = self.length + 1, width = self.terminals + 1
        cdef lanes* masks = <lanes*>reserve(
            &self.mask_buffer, (members // LANES + 2) * columns * (width + 1) * sizeof(lanes)
        )
        for start, end in zip(starts, starts[1:]):
            block = Block()
            block.fill(&codes[0], &offsets[0], &chosen[start], end - start, self.terminals)
            self.blocks.append(block)
            panel = &self.panels[self.block_count]
            panel.block, panel.strings, panel.price = <void*>block, &chosen[start], &self.prices[start]
            self.block_count += 1
            if start >= members:
                continue
            self.member_blocks += 1
            panel.present, panel.unseen = masks, masks + columns
            masks += columns * (width + 1)
            for lane in range(block.count):
                string = panel.strings[lane]
                for position in range(offsets[string + 1] - offsets[string] + 1):
                    set_lane(&panel.present[position], lane)
                    row = contexts[offsets[string] + string + position]
                    for terminal in range(unseen.shape[1]):
                        if unseen[row, terminal]:
                            set_lane(&panel.unseen[position * width + terminal], lane)

    def __dealloc__(self):
        release(&self.mask_buffer)

    def set_prices(self, const double[::1] errors not None, double bit, double shortness):
        """For misjudging each example, for a bit, and for too short a string; all in symbols of the grammar."""
        cdef int k, lane
        self.prices[:] = errors
        self.bit_price, self.shortness_price = bit, shortness
        for k in range(self.block_count):
            self.panels[k].least_price = INFINITY
            for lane in range((<Block>self.panels[k].block).count):
                self.panels[k].least_price = min(self.panels[k].least_price, self.panels[k].price[lane])

    cdef int load(self, Chart chart, const Candidate* grammar) except -1 nogil:
        cdef int size = write_code(grammar, chart.grammar.rewrite(size_of(grammar) + grammar.count))
        chart.grammar.analyse(size, grammar.nonterminals)
        chart.skipped = chart.guarded = NO_LANES
        chart.track_expected, chart.may_lose = False, 0
        return chart.lay_out(self.length)

    cdef int judge_members(self, Chart chart, int k, Verdict* out) except -1 nogil:
        cdef const Panel* panel = &self.panels[k]
        cdef int width = self.terminals + 1, length
        chart.skipped, chart.track_expected = NO_LANES, True
        if not chart.parse(<Block>panel.block):
            out.wrong[k] = chart.lost
            return False
        out.wrong[k] = (<Block>panel.block).used & ~chart.accepted
        # The choices and the spread are two codes for the same members, so each counts for half.
        out.cost[k] = price_of(panel, out.wrong[k]) + self.bit_price * (
            chart.choice_bits(width, panel.present, NULL, &chart.accepted) / 2
            + chart.choice_bits(width, panel.present, panel.unseen, &chart.accepted)
        )
        for length in range(min((<Block>panel.block).length, LONGEST_COUNTED) + 1):
            out.accepted[length] += count_lanes(chart.accepted & (<Block>panel.block).ends[length])
        out.total += out.cost[k]
        return True

    cdef int judge(
        self, Chart chart, const Candidate* grammar, const Verdict* parent, int effect, double most, Verdict* out
    ) except -1 nogil:
        """Fill `out` and return 1, or return 0 as soon as its total looks set to pass `most`.

        `effect` is what the edit since `parent` may have done to the language.
        """
        cdef double allowance = most - parent.total  # for the change in cost, which `spent` adds up
        cdef double spent = 0, shed = 0, missed = 0, hope
        cdef int k
        self.load(chart, grammar)
        memset(out, 0, sizeof(Verdict))
        for k in range(self.block_count):
            if k >= self.member_blocks:
                shed += parent.cost[k] if effect & NARROWS else 0
            elif effect & WIDENS:
                missed += MISSES_REGAINED * count_lanes(parent.wrong[k])
        if effect == WIDENS:  # then all but the regained members can only cost more
            hope = self.gain(chart, parent)
            if allowance + hope < 0:
                return False
        else:
            hope = max(0, -allowance) + shed + SPARE_LOSSES + missed * self.panels[0].least_price

        for k in range(self.member_blocks):
            chart.guarded = ~parent.wrong[k]
            chart.may_lose = <int>min(
                SPARE_LOSSES + missed + max(0, allowance + FALSE_ACCEPTS_SHED * shed) / self.panels[k].least_price,
                LANES,
            )
            if not self.judge_members(chart, k, out):
                return False
            spent += out.cost[k] - parent.cost[k]
            if spent > allowance + (hope if k + 1 < self.member_blocks else shed + parent.spread):
                return False
        self.count_spread(chart, grammar, out)
        spent += out.spread - parent.spread

        chart.guarded, chart.track_expected = NO_LANES, False
        for k in range(self.member_blocks, self.block_count):
            if spent > allowance + shed:
                return False
            if effect & WIDENS or any_lane(parent.wrong[k]):
                chart.skipped = NO_LANES if effect & WIDENS else ~parent.wrong[k]
                chart.parse(<Block>self.panels[k].block)
                out.wrong[k] = chart.accepted
            out.cost[k] = price_of(&self.panels[k], out.wrong[k])
            out.total += out.cost[k]
            spent += out.cost[k] - parent.cost[k]
            shed -= parent.cost[k] if effect & NARROWS else 0
        return out.total <= most

    cdef int keeps_members(self, Chart chart, const Candidate* grammar, const Verdict* parent) except -1 nogil:
        """Whether the grammar accepts every member that its parent does."""
        cdef int k
        self.load(chart, grammar)
        for k in range(self.member_blocks):
            chart.skipped, chart.guarded = parent.wrong[k], ~parent.wrong[k]
            if not chart.parse(<Block>self.panels[k].block):
                return False
        return True

    cdef double gain(self, Chart chart, const Verdict* parent) except -1 nogil:
        """The price of the members that the loaded grammar accepts and its parent does not."""
        cdef double gain = 0
        cdef int k
        for k in range(self.member_blocks):
            if any_lane(parent.wrong[k]):
                chart.skipped = ~parent.wrong[k]
                chart.parse(<Block>self.panels[k].block)
                gain += price_of(&self.panels[k], chart.accepted)
        return gain

    cdef int count_spread(self, Chart chart, const Candidate* grammar, Verdict* verdict) except -1 nogil:
        """Bring the verdict's spread up to date. No length costs more than it would if all were members."""
        cdef float[LONGEST_COUNTED + 1] counts
        cdef int length, longest = min(self.length, LONGEST_COUNTED)
        cdef double bits = 0, symbol_bits = log2(self.terminals)
        chart.work += count_derivations(grammar, longest, &chart.expected_buffer, counts)
        for length in range(1, longest + 1):
            if verdict.accepted[length]:
                bits += verdict.accepted[length] * min(log2(max(counts[length], 1)), length * symbol_bits)
        cdef double spread = self.bit_price * bits / 2
        for length in range(min(self.shortest, longest)):
            if counts[length]:
                spread += self.shortness_price
                break
        verdict.total += spread - verdict.spread
        verdict.spread = spread
        return 0

    cdef Py_ssize_t missed_member(self, const Verdict* verdict, Rng* rng) noexcept nogil:
        """The corpus index of a rejected member that can be repaired, the shorter the likelier, or -1."""
        cdef int total = 0, k, rank, lane = 0
        cdef lanes wrong
        for k in range(self.member_blocks):
            total += count_lanes(verdict.wrong[k])
        if not total:
            return -1
        rank = below(rng, total)
        for _ in range(below(rng, 6)):
            rank = min(rank, below(rng, total))
        k = 0
        while rank >= count_lanes(verdict.wrong[k]):
            rank -= count_lanes(verdict.wrong[k])
            k += 1
        wrong = verdict.wrong[k]
        for _ in range(rank + 1):
            lane = pop_lane(&wrong)
        cdef Py_ssize_t string = self.panels[k].strings[lane]
        return string if self.offsets[string + 1] - self.offsets[string] <= MAX_SPAN else -1

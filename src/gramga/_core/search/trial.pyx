"""A set of examples with a price for misjudging each, and the cost of a grammar on them."""

from libc.math cimport INFINITY, log2
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from gramga._core.block cimport Block
from gramga._core.chart cimport new_chart
from gramga._core.lanes cimport NO_LANES, any_lane, count_lanes, has_lane, pop_lane, set_lane
from gramga._core.rng cimport below
from gramga._core.runtime cimport release, reserve
from gramga._core.search.candidate cimport read_code, size_of, write_code
from gramga._core.search.census cimport count_derivations
from gramga._core.search.edit cimport CHANGES, NARROWS, WIDENS
from gramga._core.search.spans cimport MAX_SPAN

import numpy as np
import os

MOST_EXAMPLES = MAX_BLOCKS * LANES
cdef int CL = int(os.environ.get('CL', 16))
cdef double L0 = float(os.environ.get("L0", 2)), L1 = float(os.environ.get("L1", .25)), L2 = float(os.environ.get("L2", .5))


def shared_prefixes(corpus, const int64_t[::1] chosen):
    """For each chosen string, how many first symbols it shares with any earlier one."""
    cdef const int32_t[::1] codes = corpus.codes
    cdef const int64_t[::1] offsets = corpus.offsets
    cdef int64_t width = len(corpus.alphabet), node, at, k
    cdef dict trie = {}
    shared = np.zeros(chosen.shape[0], np.int64)
    cdef int64_t[::1] out = shared
    for k in range(chosen.shape[0]):
        node = 0
        for at in range(offsets[chosen[k]], offsets[chosen[k] + 1]):
            known = len(trie)
            node = trie.setdefault(node * width + codes[at], known + 1)
            out[k] += len(trie) == known
    return shared


cdef double price_of(const Panel* panel, lanes wrong) noexcept nogil:
    cdef double total = 0
    cdef int lane = pop_lane(&wrong)
    while lane >= 0:
        total += panel.price[lane]
        lane = pop_lane(&wrong)
    return total


cdef class Trial:
    """`chosen` lists `members` members and then non-members, each part shortest first.

    A grammar pays `prices[k]` for misjudging example k, and `bit_price` for each bit that it needs to spell
    an accepted member after its first `shared[k]` symbols. A trial is immutable, so threads may share it.
    """

    def __init__(
        self,
        corpus,
        const int64_t[::1] chosen not None,
        int members,
        const double[::1] prices not None,
        const int64_t[::1] shared not None,
        double bit_price,
        const int64_t[::1] context, const uint8_t[:, ::1] unseen, double unseen_price, double census_price, int first,
    ):
        cdef const int32_t[::1] codes = np.append(corpus.codes, np.int32(0))
        cdef const int16_t[::1] symbols = ~np.asarray(codes, np.int16)
        cdef const int64_t[::1] offsets = corpus.offsets
        cdef int count = chosen.shape[0], start, lane, position
        cdef Panel* panel
        cdef Block block
        starts = [0, *range(first if 2 * first < members else LANES, members, LANES), *range(members, count, LANES), count]
        if len(starts) > MAX_BLOCKS + 1 or prices.shape[0] != count or shared.shape[0] != members:
            raise ValueError("the parts of a trial do not match")
        self.arrays, self.blocks = (symbols, offsets, chosen, prices), []
        self.symbols, self.offsets, self.bit_price = &symbols[0], &offsets[0], bit_price
        self.terminals, self.length = len(corpus.alphabet), corpus.lengths[np.asarray(chosen)].max()
        cdef lanes* steps = <lanes*>reserve(&self.step_buffer, (members // LANES + 2) * (self.terminals + 3) * (self.length + 1) * sizeof(lanes))
        self.unseen_price, self.census_price, self.symbol_bits = unseen_price, census_price, log2(max(1, self.terminals))
        cdef int64_t row, t, length, string
        for start, end in zip(starts, starts[1:]):
            block = Block()
            block.fill(&codes[0], &offsets[0], &chosen[start], end - start, self.terminals)
            self.blocks.append(block)
            panel = &self.panels[self.block_count]
            panel.block, panel.strings, panel.price = <void*>block, &chosen[start], &prices[start]
            panel.least_price = np.min(prices[start:end])
            self.block_count += 1
            if start < members:
                self.member_blocks += 1
                for lane in range(block.count):
                    length = offsets[panel.strings[lane] + 1] - offsets[panel.strings[lane]]
                    for position in range(shared[start + lane], length + 1):
                        set_lane(&steps[position], lane)
                    string = panel.strings[lane]
                    for position in range(length + 1):
                        row = context[offsets[string] + string + position]
                        if row >= 0:
                            set_lane(&steps[self.length + 1 + position], lane)
                            for t in range(self.terminals + 1):
                                if unseen[row, t]:
                                    set_lane(&steps[2 * (self.length + 1) + position * (self.terminals + 1) + t], lane)
                panel.steps, panel.visits, panel.unseen = steps, steps + self.length + 1, steps + 2 * (self.length + 1)
                steps += (self.length + 1) * (self.terminals + 3)

    def __dealloc__(self):
        release(&self.step_buffer)

    cdef int judge(
        self, Chart chart, const Candidate* grammar, const Verdict* parent, int effect, double most, Verdict* out
    ) except -1 nogil:
        """Fill `out` and return 1, or return 0 as soon as its total looks set to pass `most`.

        `effect` is what the edit since `parent` may have done. After a 0, `out.wrong` has some lost members.
        """
        cdef int size = write_code(grammar, chart.grammar.rewrite(size_of(grammar) + grammar.count)), k
        cdef double hope = 0, spent = 0  # hope: how much the blocks to come might plausibly save
        cdef double allowance = most - parent.total if parent else INFINITY
        cdef const Panel* panel
        cdef double bits, gain = 0
        cdef int missed = 0, members = 0, n
        chart.grammar.analyse(size, grammar.names)
        chart.lay_out(self.length)
        out.bits = out.total = 0
        memset(out.accepted, 0, sizeof(out.accepted))
        for k in range(self.block_count):
            out.wrong[k] = NO_LANES
            if parent != NULL and k >= self.member_blocks and effect & NARROWS:
                hope += parent.cost[k]
            if parent != NULL and k < self.member_blocks:
                missed += count_lanes(parent.wrong[k])
        if parent != NULL and effect == WIDENS:
            gain = self.gain(chart, parent)
            if allowance + gain < 0:
                return 0
        for k in range(self.block_count):
            panel = &self.panels[k]
            chart.skipped, chart.guarded, chart.track_expected = NO_LANES, NO_LANES, panel.steps != NULL
            if panel.steps:
                if parent:
                    chart.guarded = (<Block>panel.block).used & ~parent.wrong[k]
                    chart.may_lose = <int>(L0 + L1 * missed * (effect & WIDENS) + max(0, min(allowance + L2 * hope, 1e6)) / panel.least_price)
                if not chart.parse(<Block>panel.block):
                    out.wrong[k] = chart.lost
                    return 0
                out.wrong[k] = (<Block>panel.block).used & ~chart.accepted
                bits = chart.choice_bits(self.terminals + 1, panel.steps, NULL, &chart.accepted)
                bits += self.unseen_price * chart.choice_bits(self.terminals + 1, panel.visits, panel.unseen, &chart.accepted)
                for n in range(min((<Block>panel.block).length, CENSUS_LENGTH) + 1):
                    out.accepted[n] += count_lanes(chart.accepted & (<Block>panel.block).ends[n])
            else:
                if parent == NULL or effect & WIDENS or any_lane(parent.wrong[k]):
                    if parent != NULL and not effect & WIDENS:
                        chart.skipped = ~parent.wrong[k]
                    chart.parse(<Block>panel.block)
                    out.wrong[k] = chart.accepted
                bits = 0
            out.cost[k] = self.bit_price * bits + price_of(panel, out.wrong[k])
            out.bits += bits
            out.total += out.cost[k]
            if parent:
                spent += out.cost[k] - parent.cost[k]
                if panel.steps == NULL and effect & NARROWS:
                    hope -= parent.cost[k]
                if k + 1 < self.member_blocks:
                    if spent > (allowance + gain if effect == WIDENS else max(0, allowance) + hope + 2 + L1 * missed * panel.least_price * (effect & WIDENS)):
                        return 0
                    continue
                if k + 1 == self.member_blocks:
                    if spent - hope - parent.spread > allowance:
                        return 0
                    self.add_spread(chart, grammar, out)
                    spent += out.spread - parent.spread
                if spent - hope > allowance:
                    return 0
        if parent == NULL:
            self.add_spread(chart, grammar, out)
        return 1

    cdef int keeps_members(self, Chart chart, const Candidate* grammar, const Verdict* parent) except -1 nogil:
        cdef int size = write_code(grammar, chart.grammar.rewrite(size_of(grammar) + grammar.count)), k
        chart.grammar.analyse(size, grammar.names)
        chart.lay_out(self.length)
        chart.track_expected, chart.may_lose = False, 0
        for k in range(self.member_blocks):
            chart.skipped, chart.guarded = parent.wrong[k], ~parent.wrong[k]
            if not chart.parse(<Block>self.panels[k].block):
                return False
        return True

    cdef double gain(self, Chart chart, const Verdict* parent) except -1 nogil:
        cdef double gain = 0
        cdef int k
        chart.guarded, chart.track_expected = NO_LANES, False
        for k in range(self.member_blocks):
            if any_lane(parent.wrong[k]):
                chart.skipped = ~parent.wrong[k]
                chart.parse(<Block>self.panels[k].block)
                gain += price_of(&self.panels[k], chart.accepted)
        return gain

    cdef int add_spread(self, Chart chart, const Candidate* grammar, Verdict* verdict) except -1 nogil:
        cdef float[CENSUS_LENGTH + 1] counts
        cdef int n, longest = min(self.length, CL)
        verdict.spread = 0
        if self.census_price == 0:
            return 0
        chart.work += count_derivations(grammar, longest, &chart.expected_buffer, counts)
        for n in range(1, longest + 1):
            if verdict.accepted[n]:
                verdict.spread += verdict.accepted[n] * min(log2(max(counts[n], 1)), n * self.symbol_bits)
        verdict.spread *= self.census_price * self.bit_price
        verdict.total += verdict.spread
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

    def examine(self, bytes code not None):
        """Return which examples the grammar misjudges, its bits and its size."""
        cdef Chart chart = new_chart()
        cdef Candidate grammar
        cdef Verdict verdict
        cdef int k, lane, at = 0
        if not read_code(&grammar, code):
            raise ValueError("not a candidate")
        with nogil:
            self.judge(chart, &grammar, NULL, CHANGES, INFINITY, &verdict)
        wrong = np.empty(len(self.arrays[2]), np.uint8)
        cdef uint8_t[::1] out = wrong
        for k in range(self.block_count):
            for lane in range((<Block>self.panels[k].block).count):
                out[at] = has_lane(&verdict.wrong[k], lane)
                at += 1
        return wrong.view(np.bool_), verdict.bits + verdict.spread / self.bit_price, size_of(&grammar)

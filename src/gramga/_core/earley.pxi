# Earley's algorithm on a block of strings at once: an item holds a mask, with a lane for each string that
# has it. Nullable symbols are stepped over as in Aycock and Horspool (2002). The inner loops do not branch
# on masks, because such branches cannot be predicted and cost more than the vector work that they save.

from libc.math cimport log2
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from gramga._core.block cimport Block
from gramga._core.chart cimport Chart, Corner, Plan, Slot, Target
from gramga._core.lanes cimport (
    NO_LANES, any_lane, count_lanes, has_lane, highest_bit, lanes, lowest_bit, pop_lane
)
from gramga._core.runtime cimport POLL_WORK, poll, reserve, within


cdef struct State:
    lanes* cells            # all empty between columns, but for what the scan has just moved
    uint64_t* marks         # a bit for each cell that is not empty
    lanes* masks            # entries: the items of past columns that await a nonterminal, grouped by it,
    int32_t* entries        # each as its mask and the cell that it moves to
    int32_t* first_entry    # [column * (nonterminals + 1) + nonterminal]
    lanes* predicted        # [column * nonterminals + nonterminal]
    lanes* passed           # [nonterminal] lanes already passed on for the origin in `passed_at`
    int32_t* passed_at
    lanes* expected         # this column's row, or NULL
    int64_t work

cdef double[256] LOG2
for count in range(1, 256):
    LOG2[count] = log2(count)


cdef inline void add(const Plan* plan, State* state, Py_ssize_t cell, lanes mask) noexcept nogil:
    state.cells[within(cell, plan.cells)] |= mask
    state.marks[cell >> 6] |= <uint64_t>any_lane(mask) << (cell & 63)


cdef inline lanes complete(const Plan* plan, State* state, int column) noexcept nogil:
    """Pass finished nonterminals on, latest origin first. Return the lanes with a whole sentence."""
    cdef int names = plan.nonterminals, name_bits = plan.name_bits, low = (1 << name_bits) - 1
    cdef Py_ssize_t word = ((column << name_bits) - 1) >> 6, cell, name, origin, k, first, last
    cdef const lanes* predicted
    cdef const Corner* corner
    cdef lanes mask
    memset(state.passed_at, -1, names * sizeof(int32_t))
    while word >= 0:
        if not state.marks[word]:
            word -= 1
            continue
        cell = highest_bit(state.marks[word])
        state.marks[word] ^= 1ULL << cell
        cell += 64 * word
        name, origin = cell & low, cell >> name_bits
        mask = state.cells[cell]
        state.cells[cell] = NO_LANES
        if state.passed_at[name] == origin:  # only new lanes go round again, so cycles end
            mask &= ~state.passed[name]
            if not any_lane(mask):
                continue
            state.passed[name] |= mask
        else:
            state.passed_at[name], state.passed[name] = origin, mask
        first = state.first_entry[origin * (names + 1) + name]
        last = state.first_entry[origin * (names + 1) + name + 1]
        for k in range(first, last):
            add(plan, state, state.entries[k], state.masks[k] & mask)
        state.work += last - first + 8
        predicted = state.predicted + origin * names
        for k in range(plan.first_corner[name], plan.first_corner[name + 1]):
            corner = &plan.corners[k]
            add(plan, state, cell_of(corner.target, origin), predicted[corner.head] & mask)
        word = (cell | low) >> 6
    return state.passed[0] if state.passed_at[0] == 0 else NO_LANES


cdef inline Py_ssize_t cell_of(Target target, Py_ssize_t origin) noexcept nogil:
    return target.base + (origin << target.shift)


cdef inline int file_waiting(const Plan* plan, State* state, int column, int count) noexcept nogil:
    """Turn the items that await nonterminals into entries from `count` on, and predict those symbols."""
    cdef int names = plan.nonterminals, origin_bits = plan.origin_bits, name
    cdef int32_t* first_entry = state.first_entry + <Py_ssize_t>column * (names + 1)
    cdef lanes* predicted = state.predicted + <Py_ssize_t>column * names
    cdef Py_ssize_t word, cell, origin, k
    cdef const Slot* slot
    cdef uint64_t marks
    cdef lanes mask
    for name in range(names):
        first_entry[name + 1] = 0
        predicted[name] = NO_LANES
    first_entry[0] = count
    for word in range(plan.first_item >> 6, plan.first_scan >> 6):
        marks, state.marks[word] = state.marks[word], 0
        while marks:
            cell = 64 * word + lowest_bit(marks)
            marks &= marks - 1
            mask = state.cells[cell]
            state.cells[cell] = NO_LANES
            cell -= plan.first_item
            slot, origin = &plan.slots[cell >> origin_bits], cell & ((1 << origin_bits) - 1)
            predicted[slot.symbol] |= mask
            for k in range(slot.first, slot.last + 1):
                state.masks[count], state.entries[count] = mask, cell_of(plan.targets[k], origin)
                count += 1
            first_entry[slot.symbol + 1] = count
    for name in range(names):
        first_entry[name + 1] = max(first_entry[name + 1], first_entry[name])
    state.work += 2 * (count - first_entry[0]) + names
    return count


cdef inline void predict(const Plan* plan, lanes* predicted) noexcept nogil:
    cdef lanes gained, mask
    cdef int k
    while True:
        gained = NO_LANES
        for k in range(plan.edge_count):
            mask = predicted[plan.edges[k].parent]
            gained |= mask & ~predicted[plan.edges[k].child]
            predicted[plan.edges[k].child] |= mask
        if not plan.cyclic or not any_lane(gained):
            return


cdef inline lanes scan(const Plan* plan, State* state, int column, int free, const lanes* has) noexcept nogil:
    """Move the items that await terminals into the next column. Return the lanes that stay alive."""
    cdef int names = plan.nonterminals, origin_bits = plan.origin_bits, count = free
    cdef const lanes* predicted = state.predicted + <Py_ssize_t>column * names
    cdef Py_ssize_t word, cell, origin, k
    cdef lanes alive = NO_LANES, mask
    cdef const Corner* corner
    cdef const Slot* slot
    cdef uint64_t marks
    # Both columns share the cells, so the moved items wait in the free entries until this one is empty.
    for word in range(plan.first_scan >> 6, (plan.cells + 63) >> 6):
        marks, state.marks[word] = state.marks[word], 0
        while marks:
            cell = 64 * word + lowest_bit(marks)
            marks &= marks - 1
            mask = state.cells[cell]
            state.cells[cell] = NO_LANES
            cell -= plan.first_item
            slot = &plan.slots[(cell >> origin_bits) - plan.scan_padding]
            origin = cell & ((1 << origin_bits) - 1)
            if state.expected:
                state.expected[~slot.symbol] |= mask
            mask &= has[~slot.symbol]
            for k in range(slot.first, slot.last + 1):
                state.masks[count], state.entries[count] = mask, cell_of(plan.targets[k], origin)
                count += 1
    for k in range(free, count):
        alive |= state.masks[k]
        add(plan, state, state.entries[k], state.masks[k])
    for k in range(plan.first_corner[names], plan.first_corner[names + 1]):
        corner = &plan.corners[k]
        if state.expected:
            state.expected[~corner.symbol] |= predicted[corner.head]
        mask = predicted[corner.head] & has[~corner.symbol]
        alive |= mask
        add(plan, state, cell_of(corner.target, column), mask)
    state.work += 3 * (count - free) + plan.first_corner[names + 1] + (plan.cells >> 6) + 16
    return alive


cdef void wipe(const Plan* plan, State* state) noexcept nogil:
    cdef Py_ssize_t word
    for word in range((plan.cells + 63) >> 6):
        while state.marks[word]:
            state.cells[64 * word + lowest_bit(state.marks[word])] = NO_LANES
            state.marks[word] &= state.marks[word] - 1


cdef class Earley(Chart):
    cdef int parse(self, Block block) except -1 nogil:
        cdef Plan plan = self.plan
        cdef State state
        cdef size_t names = plan.nonterminals, columns = block.length + 1, room
        cdef int column = 0, count = 0
        cdef lanes whole, lost = NO_LANES, alive = block.used & ~self.skipped
        within(block.length, 1 << plan.origin_bits)
        state.cells, state.marks = <lanes*>self.cell_buffer.data, <uint64_t*>self.mark_buffer.data
        self.alive = <lanes*>reserve(
            &self.column_buffer, (columns + 1) * (names + 1) * (sizeof(lanes) + sizeof(int32_t))
        )
        state.predicted = self.alive + columns
        state.passed = state.predicted + columns * names
        state.first_entry = <int32_t*>(state.passed + names)
        state.passed_at = state.first_entry + columns * (names + 1)
        state.expected, state.work = NULL, self.work
        if self.track_expected:
            self.expected = <lanes*>reserve(&self.expected_buffer, columns * block.terminals * sizeof(lanes))
        self.accepted = NO_LANES
        try:
            while True:
                room = count + <size_t>plan.widest * column
                state.masks = <lanes*>reserve(&self.mask_buffer, room * sizeof(lanes))
                state.entries = <int32_t*>reserve(&self.entry_buffer, room * sizeof(int32_t))
                if state.work > self.polled + POLL_WORK:
                    self.polled = state.work
                    poll()
                self.alive[column] = alive
                if column:
                    whole = complete(&plan, &state, column)
                else:
                    whole = alive if plan.empty else NO_LANES
                self.accepted |= whole & block.ends[column]
                count = file_waiting(&plan, &state, column, count)
                if not column:
                    state.predicted[0] = alive
                predict(&plan, state.predicted + column * names)
                if self.track_expected:
                    state.expected = self.expected + <size_t>column * block.terminals
                    memset(state.expected, 0, block.terminals * sizeof(lanes))
                    state.expected[block.terminals - 1] = whole
                alive = scan(&plan, &state, column, count, block.has + <size_t>column * block.terminals)
                lost |= self.alive[column] & ~alive & ~self.accepted & self.guarded
                column += 1
                if count_lanes(lost) > self.may_lose:
                    return 0
                if not any_lane(alive):
                    return 1
        finally:
            self.columns, self.lost, self.work = column, lost, state.work
            if any_lane(alive):
                wipe(&plan, &state)

    cdef int64_t prefix_sum(self, const lanes* strings) noexcept nogil:
        cdef int64_t total = 0
        cdef int column
        for column in range(1, self.columns):
            total += count_lanes(self.alive[column] & strings[0])
        return total

    cdef double choice_bits(
        self, int terminals, const lanes* steps, const lanes* only, const lanes* strings
    ) noexcept nogil:
        cdef lanes[32] digits  # each lane's number of choices, in binary
        cdef const lanes* expected
        cdef lanes paying, carry, same
        cdef int width = highest_bit(terminals + 1) + 1, column, terminal, digit, lane, choices
        cdef double bits = 0
        for column in range(self.columns):
            paying = steps[column] & strings[0]
            if not any_lane(paying):
                continue
            for digit in range(width):
                digits[digit] = NO_LANES
            expected = self.expected + <size_t>column * terminals
            if only:
                digits[0], carry = paying, NO_LANES
                for terminal in range(terminals):
                    carry |= expected[terminal] & only[<size_t>column * terminals + terminal]
                paying &= carry
                if not any_lane(paying):
                    continue
            for terminal in range(terminals):
                carry = expected[terminal]
                if only:
                    carry &= only[<size_t>column * terminals + terminal]
                for digit in range(width):
                    digits[digit], carry = digits[digit] ^ carry, digits[digit] & carry
            self.work += 2 * terminals + 16
            while any_lane(paying):
                same, choices = paying, 0
                lane = pop_lane(&paying)
                for digit in range(width):
                    choices |= has_lane(&digits[digit], lane) << digit
                    same &= digits[digit] if choices >> digit else ~digits[digit]
                bits += count_lanes(same) * (LOG2[choices] if choices < 256 else log2(choices))
                paying &= ~same
        return bits

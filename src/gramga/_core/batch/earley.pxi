# Earley's algorithm on a block of strings at once: an item holds a mask, with a lane for each string that
# has it. Nullable symbols are stepped over as in Aycock and Horspool (2002). The inner loops do not branch
# on masks, because such branches cannot be predicted and cost more than the vector work that they save.
#
# The file that includes this one defines Mask, NO_MASK, any_set, narrowed, repeated and include_in.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from gramga._core.batch.block cimport Block
from gramga._core.batch.chart cimport Chart, Corner, Plan, Slot, Target
from gramga._core.support.lanes cimport NO_LANES, count_bits, count_lanes, highest_bit, lanes, lowest_bit
from gramga._core.support.runtime cimport POLL_WORK, poll, reserve, within


cdef struct Row:            # like entries, for one target and a stretch of origins
    uint64_t origins
    int32_t word            # bit k of `origins` is origin 64 * word + k
    int32_t masks           # where its masks start: those of whole strides that cover its origins
    int32_t low, vectors    # the origin of its first mask, and the vectors that its masks fill
    int32_t previous        # the next row that awaits the same nonterminal in the same column, or 0
    Target target

cdef struct State:
    Mask* cells            # all empty between columns, but for what the scan has just moved
    uint64_t* marks         # a bit for each cell that may not be empty
    Mask* masks            # entries: the items of past columns that await a nonterminal, grouped by it,
    int32_t* entries        # each as its mask and the cell that it moves to
    int32_t* first_entry    # [column * (nonterminals + 1) + nonterminal]
    Mask* predicted        # [column * nonterminals + nonterminal]
    Mask* passed           # [nonterminal] lanes already passed on for the origin in `passed_at`
    int32_t* passed_at
    lanes* expected        # this column's row, or NULL
    Row* rows               # from 1 on
    int32_t* last_row       # [column * nonterminals + nonterminal] the latest row that awaits it, or 0
    int row_count, row_masks
    Mask* dense             # the rows' masks
    Mask* late              # [nonterminal << origin_bits | origin] what rows add to the finished cells
    uint64_t* finishing     # [word * nonterminals + nonterminal] origins that rows have marked in this column
    int64_t work

cdef enum:
    DENSE = 8  # items in one word of marks that make a row
    STRIDE = 8  # origins that a row adds in one step


cdef inline void add(const Plan* plan, State* state, Py_ssize_t cell, Mask mask) noexcept nogil:
    state.cells[within(cell, plan.cells)] |= mask
    state.marks[cell >> 6] |= <uint64_t>any_set(mask) << (cell & 63)


cdef inline void add_row(const Plan* plan, State* state, const Row* row, Mask mask) noexcept nogil:
    """Marks every origin of the row, even one that gains nothing; so a marked cell may be empty."""
    cdef const lanes* masks = <lanes*>(state.dense + row.masks)
    cdef Py_ssize_t first = cell_of(row.target, 64 * row.word), cell
    cdef bint finishes = row.target.base < plan.first_item
    cdef Mask* line = state.late + (row.target.base << plan.origin_bits) if finishes else state.cells + row.target.base
    cdef lanes* cells = <lanes*>(line + row.low)
    cdef lanes wide = repeated(mask)
    cdef uint64_t fresh
    cdef int k
    for k in range(0, row.vectors, 2):
        cells[k] |= masks[k] & wide
        cells[k + 1] |= masks[k + 1] & wide
    if not finishes:
        state.marks[first >> 6] |= row.origins
        return
    cdef uint64_t* marked = &state.finishing[row.word * plan.nonterminals + row.target.base]
    fresh, marked[0] = row.origins & ~marked[0], marked[0] | row.origins
    while fresh:
        cell = first + (lowest_bit(fresh) << row.target.shift)
        state.marks[cell >> 6] |= 1ULL << (cell & 63)
        fresh &= fresh - 1


cdef inline Mask complete(const Plan* plan, State* state, int column) noexcept nogil:
    """Pass finished nonterminals on, latest origin first. Return the lanes with a whole sentence."""
    cdef int nonterminals = plan.nonterminals, head_bits = plan.head_bits, low = (1 << head_bits) - 1
    cdef Py_ssize_t word = ((column << head_bits) - 1) >> 6, cell, nonterminal, origin, k, first, last
    cdef const Mask* predicted
    cdef const Corner* corner
    cdef Mask mask
    memset(state.passed_at, -1, nonterminals * sizeof(int32_t))
    if state.row_count:
        memset(state.finishing, 0, (column // 64 + 1) * nonterminals * sizeof(uint64_t))
    while word >= 0:
        if not state.marks[word]:
            word -= 1
            continue
        cell = highest_bit(state.marks[word])
        state.marks[word] ^= 1ULL << cell
        cell += 64 * word
        nonterminal, origin = cell & low, cell >> head_bits
        mask = state.cells[cell]
        state.cells[cell] = NO_MASK
        if state.row_count:
            k = nonterminal << plan.origin_bits | origin
            mask, state.late[k] = mask | state.late[k], NO_MASK
        if state.passed_at[nonterminal] == origin:  # only new lanes go round again, so cycles end
            mask &= ~state.passed[nonterminal]
            if not any_set(mask):
                continue
            state.passed[nonterminal] |= mask
        else:
            state.passed_at[nonterminal], state.passed[nonterminal] = origin, mask
        first = state.first_entry[origin * (nonterminals + 1) + nonterminal]
        last = state.first_entry[origin * (nonterminals + 1) + nonterminal + 1]
        for k in range(first, last):
            add(plan, state, state.entries[k], state.masks[k] & mask)
        if state.row_count and any_set(mask):
            k = state.last_row[origin * nonterminals + nonterminal]
            while k:
                add_row(plan, state, &state.rows[k], mask)
                state.work += 16
                k = state.rows[k].previous
        state.work += last - first + 8
        predicted = state.predicted + origin * nonterminals
        for k in range(plan.first_corner[nonterminal], plan.first_corner[nonterminal + 1]):
            corner = &plan.corners[k]
            add(plan, state, cell_of(corner.target, origin), predicted[corner.head] & mask)
        word = (cell | low) >> 6
    return state.passed[0] if state.passed_at[0] == 0 else NO_MASK


cdef inline Py_ssize_t cell_of(Target target, Py_ssize_t origin) noexcept nogil:
    return target.base + (origin << target.shift)


cdef inline void file_row(const Plan* plan, State* state, int column, Py_ssize_t word) noexcept nogil:
    """Turn one word of items into rows."""
    cdef Py_ssize_t place = 64 * word - plan.first_item, k
    cdef const Slot* slot = &plan.slots[place >> plan.origin_bits]
    cdef int32_t* last_row = &state.last_row[<Py_ssize_t>column * plan.nonterminals + slot.symbol]
    cdef Mask* cells = state.cells + 64 * word
    cdef Mask wanted = NO_MASK
    cdef int low = lowest_bit(state.marks[word]) & -STRIDE, end = highest_bit(state.marks[word]) + STRIDE & -STRIDE
    cdef Row row
    row.origins, row.word, row.masks = 0, (place & ((1 << plan.origin_bits) - 1)) >> 6, state.row_masks
    for k in range(low, end):
        row.origins |= <uint64_t>any_set(cells[k]) << k
        wanted |= cells[k]
        state.dense[state.row_masks], cells[k] = cells[k], NO_MASK
        state.row_masks += 1
    row.low, row.vectors = 64 * row.word + low, (end - low) * sizeof(Mask) // sizeof(lanes)
    state.marks[word] = 0
    state.predicted[<Py_ssize_t>column * plan.nonterminals + slot.symbol] |= wanted
    for k in range(slot.first, slot.last + 1 if row.origins else 0):
        state.row_count += 1
        row.target, row.previous = plan.targets[k], last_row[0]
        state.rows[state.row_count], last_row[0] = row, state.row_count


cdef inline int file_waiting(const Plan* plan, State* state, int column, int count) noexcept nogil:
    """Turn the items that await nonterminals into entries from `count` on, and predict those symbols."""
    cdef int nonterminals = plan.nonterminals, origin_bits = plan.origin_bits, nonterminal
    cdef int32_t* first_entry = state.first_entry + <Py_ssize_t>column * (nonterminals + 1)
    cdef Mask* predicted = state.predicted + <Py_ssize_t>column * nonterminals
    cdef Py_ssize_t word, cell, origin, k
    cdef const Slot* slot
    cdef uint64_t marks
    cdef Mask mask
    for nonterminal in range(nonterminals):
        first_entry[nonterminal + 1] = 0
        predicted[nonterminal] = NO_MASK
        state.last_row[<Py_ssize_t>column * nonterminals + nonterminal] = 0
    first_entry[0] = count
    for word in range(plan.first_item >> 6, plan.first_scan >> 6):
        if origin_bits >= 6 and state.marks[word] and count_bits(state.marks[word]) >= DENSE:
            file_row(plan, state, column, word)
        marks, state.marks[word] = state.marks[word], 0
        while marks:
            cell = 64 * word + lowest_bit(marks)
            marks &= marks - 1
            mask = state.cells[cell]
            state.cells[cell] = NO_MASK
            cell -= plan.first_item
            slot, origin = &plan.slots[cell >> origin_bits], cell & ((1 << origin_bits) - 1)
            predicted[slot.symbol] |= mask
            for k in range(slot.first, slot.last + 1 if any_set(mask) else 0):
                state.masks[count], state.entries[count] = mask, cell_of(plan.targets[k], origin)
                count += 1
            first_entry[slot.symbol + 1] = count
    for nonterminal in range(nonterminals):
        first_entry[nonterminal + 1] = max(first_entry[nonterminal + 1], first_entry[nonterminal])
    state.work += 2 * (count - first_entry[0]) + nonterminals
    return count


cdef inline void predict(const Plan* plan, Mask* predicted) noexcept nogil:
    cdef Mask gained, mask
    cdef int k
    while True:
        gained = NO_MASK
        for k in range(plan.edge_count):
            mask = predicted[plan.edges[k].parent]
            gained |= mask & ~predicted[plan.edges[k].child]
            predicted[plan.edges[k].child] |= mask
        if not plan.cyclic or not any_set(gained):
            return


cdef inline Mask scan(const Plan* plan, State* state, int column, int free, const lanes* has) noexcept nogil:
    """Move the items that await terminals into the next column. Return the lanes that stay alive."""
    cdef int nonterminals = plan.nonterminals, origin_bits = plan.origin_bits, count = free
    cdef const Mask* predicted = state.predicted + <Py_ssize_t>column * nonterminals
    cdef Py_ssize_t word, cell, origin, k
    cdef Mask alive = NO_MASK, mask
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
            state.cells[cell] = NO_MASK
            cell -= plan.first_item
            slot = &plan.slots[(cell >> origin_bits) - plan.scan_padding]
            origin = cell & ((1 << origin_bits) - 1)
            if state.expected:
                include_in(&state.expected[~slot.symbol], mask)
            mask &= narrowed(&has[~slot.symbol])
            for k in range(slot.first, slot.last + 1):
                state.masks[count], state.entries[count] = mask, cell_of(plan.targets[k], origin)
                count += 1
    for k in range(free, count):
        alive |= state.masks[k]
        add(plan, state, state.entries[k], state.masks[k])
    for k in range(plan.first_corner[nonterminals], plan.first_corner[nonterminals + 1]):
        corner = &plan.corners[k]
        if state.expected:
            include_in(&state.expected[~corner.symbol], predicted[corner.head])
        mask = predicted[corner.head] & narrowed(&has[~corner.symbol])
        alive |= mask
        add(plan, state, cell_of(corner.target, column), mask)
    state.work += 3 * (count - free) + plan.first_corner[nonterminals + 1] + (plan.cells >> 6) + 16
    return alive


cdef void wipe(const Plan* plan, State* state) noexcept nogil:
    cdef Py_ssize_t word
    for word in range((plan.cells + 63) >> 6):
        while state.marks[word]:
            state.cells[64 * word + lowest_bit(state.marks[word])] = NO_MASK
            state.marks[word] &= state.marks[word] - 1


cdef int run(Chart chart, Block block) except -1 nogil:
    cdef Plan plan = chart.plan
    cdef State state
    cdef size_t nonterminals = plan.nonterminals, columns = block.length + 1, room
    cdef int column = 0, count = 0
    cdef Mask whole, before, accepted = NO_MASK, lost = NO_MASK
    cdef Mask alive = narrowed(&block.used) & ~narrowed(&chart.skipped)
    within(block.length, 1 << plan.origin_bits)
    state.cells, state.marks = <Mask*>chart.cell_buffer.data, <uint64_t*>chart.mark_buffer.data
    chart.alive = <lanes*>reserve(
        &chart.column_buffer, (columns + 1) * (nonterminals + 1) * (sizeof(lanes) + 4 * sizeof(int32_t))
    )
    state.predicted = <Mask*>(chart.alive + columns)
    state.passed = state.predicted + columns * nonterminals
    state.finishing = <uint64_t*>(state.passed + nonterminals)
    state.last_row = <int32_t*>(state.finishing + (columns // 64 + 1) * nonterminals)
    state.first_entry = state.last_row + columns * nonterminals
    state.passed_at = state.first_entry + columns * (nonterminals + 1)
    state.late = <Mask*>reserve(&chart.late_buffer, (nonterminals << plan.origin_bits) * sizeof(Mask))
    state.expected, state.dense, state.rows = NULL, NULL, NULL
    state.work, state.row_count, state.row_masks = chart.work, 0, 0
    if chart.track_expected:
        chart.expected = <lanes*>reserve(&chart.expected_buffer, columns * block.terminals * sizeof(lanes))
    chart.accepted = chart.lost = NO_LANES
    try:
        while True:
            room = count + <size_t>plan.widest * column
            state.masks = <Mask*>reserve(&chart.mask_buffer, room * sizeof(Mask))
            state.entries = <int32_t*>reserve(&chart.entry_buffer, room * sizeof(int32_t))
            if plan.origin_bits >= 6:
                room = <size_t>plan.widest * (column + STRIDE)
                state.dense = <Mask*>reserve(&chart.dense_buffer, (state.row_masks + room) * sizeof(Mask))
                state.rows = <Row*>reserve(&chart.row_buffer, (state.row_count + 1 + room // DENSE) * sizeof(Row))
            if state.work > chart.polled + POLL_WORK:
                chart.polled = state.work
                poll()
            before, chart.alive[column] = alive, NO_LANES
            include_in(&chart.alive[column], alive)
            if column:
                whole = complete(&plan, &state, column)
            else:
                whole = alive if plan.empty else NO_MASK
            accepted |= whole & narrowed(&block.ends[column])
            count = file_waiting(&plan, &state, column, count)
            if not column:
                state.predicted[0] = alive
            predict(&plan, state.predicted + column * nonterminals)
            if chart.track_expected:
                state.expected = chart.expected + <size_t>column * block.terminals
                memset(state.expected, 0, block.terminals * sizeof(lanes))
                include_in(&state.expected[block.terminals - 1], whole)
            alive = scan(&plan, &state, column, count, block.has + <size_t>column * block.terminals)
            lost = before & ~alive & ~accepted & narrowed(&chart.guarded)
            column += 1
            if any_set(lost):
                include_in(&chart.lost, lost)
                if count_lanes(chart.lost) > chart.may_lose:
                    return 0
            if not any_set(alive):
                return 1
    finally:
        chart.columns, chart.work = column, state.work
        include_in(&chart.accepted, accepted)
        if any_set(alive):
            wipe(&plan, &state)

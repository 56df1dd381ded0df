"""Mutations. A move edits a normal grammar and says what that may do to its language."""

from libc.stdint cimport int16_t

from gramga._core.support.rng cimport below, coin
from gramga._core.learner.candidate cimport (
    Candidate, add_rule, drop_rule, new_nonterminal, put, replace_nonterminal, same_symbols, splice
)
from gramga._core.learner.edit cimport (
    CHANGES, FAILS, KEEPS, NARROWS, WIDENS, Move, Piece, any_name, any_rule, any_symbol, any_use
)


cdef Piece any_piece(Edit* edit) noexcept nogil:
    """Short pieces are likelier. The piece of an empty rule is empty."""
    cdef Rule* rule = any_rule(edit)
    cdef int at = below(edit.rng, rule.length)
    return Piece(rule, at, min(1 + below(edit.rng, 1 + below(edit.rng, 2 * rule.length)), rule.length - at))


cdef Rule* name_piece(Edit* edit, Piece piece, int16_t nonterminal) noexcept nogil:
    """Move the piece into a rule of its own."""
    cdef Rule* rule = add_rule(edit.grammar, nonterminal, &piece.rule.body[0] + piece.at, piece.length)
    put(edit.grammar, piece.rule, piece.at, piece.length, nonterminal)
    return rule


cdef void fold_others(Edit* edit, const Rule* pattern, bint always) noexcept nogil:
    """Where another rule holds the pattern's body, put its head instead: always, or half the time."""
    cdef Rule* rule
    cdef int k, at
    for k in range(edit.grammar.count if pattern.length else 0):
        rule, at = &edit.grammar.rules[k], 0
        if rule.head == pattern.head and rule.length == pattern.length:
            continue
        while at + pattern.length <= rule.length:
            if same_symbols(&rule.body[at], pattern.body, pattern.length) and (always or coin(edit.rng)):
                put(edit.grammar, rule, at, pattern.length, pattern.head)
            at += 1


cdef void make_repeat(Edit* edit, Rule* rule) noexcept nogil:
    put(edit.grammar, rule, rule.length if coin(edit.rng) else 0, 0, rule.head)


cdef int invent_rule(Edit* edit) noexcept nogil:
    cdef Rule* rule = add_rule(edit.grammar, any_name(edit), NULL, 0)
    for _ in range(below(edit.rng, 4)):
        put(edit.grammar, rule, 0, 0, any_symbol(edit))
    return WIDENS


cdef int delete_rule(Edit* edit) noexcept nogil:
    drop_rule(edit.grammar, any_rule(edit))
    return NARROWS


cdef int vary_rule(Edit* edit) noexcept nogil:
    """Insert, change or delete one symbol."""
    cdef Rule* rule = any_rule(edit)
    cdef int choice = below(edit.rng, 3) if rule.length else 0
    if choice == 0:
        put(edit.grammar, rule, below(edit.rng, rule.length + 1), 0, any_symbol(edit))
    elif choice == 1:
        rule.body[below(edit.rng, rule.length)] = any_symbol(edit)
    else:
        splice(edit.grammar, rule, below(edit.rng, rule.length), 1, NULL, 0)
    return CHANGES


cdef int loosen(Edit* edit) noexcept nogil:
    """Make a piece optional, repeatable, both, or one of two choices."""
    cdef Piece piece = any_piece(edit)
    if not piece.length:
        return FAILS
    cdef Rule* rule = name_piece(edit, piece, new_nonterminal(edit.grammar))
    cdef int choice = below(edit.rng, 4)
    if coin(edit.rng):
        fold_others(edit, rule, coin(edit.rng))
    cdef Rule* other = add_rule(edit.grammar, rule.head, rule.body, rule.length if choice == 1 else 0)
    if choice == 1 or choice == 2:
        make_repeat(edit, rule)
    elif choice == 3:
        put(edit.grammar, other, 0, 0, any_symbol(edit))
    return WIDENS


cdef int fold(Edit* edit) noexcept nogil:
    fold_others(edit, any_rule(edit), coin(edit.rng))
    return WIDENS


cdef int unfold(Edit* edit) noexcept nogil:
    """Replace one use of a nonterminal by each of its bodies, by all but one, or by just one."""
    cdef Piece use = any_use(edit)
    if not use.length:
        return FAILS
    cdef Candidate* grammar = edit.grammar
    cdef int k, before = grammar.count, choice = below(edit.rng, 4)
    cdef Rule* rule
    for k in range(before):
        if grammar.rules[k].head == use.rule.body[use.at]:
            rule = add_rule(grammar, use.rule.head, use.rule.body, use.rule.length)
            splice(grammar, rule, use.at, 1, grammar.rules[k].body, grammar.rules[k].length)
    if grammar.spoilt:
        return FAILS
    rule = &grammar.rules[before + below(edit.rng, grammar.count - before)]
    if choice == 0:
        use.rule[0], grammar.count = rule[0], before
        return NARROWS
    if choice == 1:
        drop_rule(grammar, rule)
    drop_rule(grammar, use.rule)
    return NARROWS if choice == 1 else KEEPS


cdef int merge(Edit* edit) noexcept nogil:
    cdef int first = any_name(edit), second = any_name(edit)
    if first == second:
        return FAILS
    replace_nonterminal(edit.grammar, max(first, second), min(first, second))
    return WIDENS


cdef bint descend(Rule* rule, int16_t nonterminal, int16_t lower) noexcept nogil:
    """Its uses at the ends of the body become the head, and those inside it `lower`. True if any is inside."""
    cdef bint nests = False, inside
    cdef int at
    for at in range(rule.length):
        if rule.body[at] == nonterminal:
            inside = 0 < at < rule.length - 1
            rule.body[at], nests = lower if inside else rule.head, nests or inside
    return nests


cdef int bound_depth(Edit* edit) noexcept nogil:
    """Let a nonterminal nest in itself only a few times. No smaller step towards that changes the language."""
    cdef Candidate* grammar = edit.grammar
    cdef int16_t nonterminal = any_name(edit), level = nonterminal, lower = new_nonterminal(grammar), second = lower
    cdef int count = grammar.count, depth = 1 + below(edit.rng, 5), k
    cdef bint nests = False
    for _ in range(depth):
        level, lower = lower, new_nonterminal(grammar)  # the lowest has no rules, so those that use it are trimmed
        for k in range(count):
            if grammar.rules[k].head == nonterminal:
                descend(add_rule(grammar, level, grammar.rules[k].body, grammar.rules[k].length), nonterminal, lower)
    for k in range(count):
        if grammar.rules[k].head == nonterminal:
            nests |= descend(&grammar.rules[k], nonterminal, second)
    return NARROWS if nests else FAILS


cdef int new_start(Edit* edit) noexcept nogil:
    """Start from another nonterminal, or from a new one that leads to the old start."""
    cdef Candidate* grammar = edit.grammar
    cdef int other = any_name(edit), old = new_nonterminal(grammar), k
    replace_nonterminal(grammar, 0, old)
    if other and coin(edit.rng):
        replace_nonterminal(grammar, other, 0)
        return CHANGES
    cdef Rule* rule
    if not below(edit.rng, 3):  # the new start takes all the old one's rules but one
        rule = any_rule(edit)
        if rule.head != old:
            return FAILS
        for k in range(grammar.count):
            if grammar.rules[k].head == old and &grammar.rules[k] != rule:
                grammar.rules[k].head = 0
        put(grammar, add_rule(grammar, old, NULL, 0), 0, 0, 0)
        return NARROWS
    rule = add_rule(grammar, 0, NULL, 0)
    put(grammar, rule, 0, 0, old)
    if coin(edit.rng):
        put(grammar, rule, below(edit.rng, 2), 0, any_symbol(edit))
        return CHANGES
    rule = any_rule(edit)
    if rule.head == old:
        rule.head = 0
    return NARROWS


cdef int push_in(Edit* edit) noexcept nogil:
    """Move the neighbour of a nonterminal into its rules: this shifts a misplaced boundary."""
    cdef Piece use = any_use(edit)
    cdef int side = 1 if coin(edit.rng) else -1, k, at
    if not use.length or not 0 <= use.at + side < use.rule.length:
        return FAILS
    cdef int16_t nonterminal = use.rule.body[use.at], neighbour = use.rule.body[use.at + side]
    cdef Rule* rule
    for k in range(edit.grammar.count):
        rule, at = &edit.grammar.rules[k], 0
        if rule.head == nonterminal:
            put(edit.grammar, rule, rule.length if side > 0 else 0, 0, neighbour)
        while at < rule.length:
            if rule.body[at] == nonterminal and 0 <= at + side < rule.length and rule.body[at + side] == neighbour:
                splice(edit.grammar, rule, at + side, 1, NULL, 0)
            at += 1
    return CHANGES


cdef Piece difference(Edit* edit, Rule* rule, const Rule* other) noexcept nogil:
    """The piece of `rule` that is left once the ends that it shares with `other` are set aside."""
    cdef int most = min(rule.length, other.length), front = 0, back = 0
    while front < most and rule.body[front] == other.body[front]:
        front += 1
    while back < most and rule.body[rule.length - 1 - back] == other.body[other.length - 1 - back]:
        back += 1
    if front + back > most:
        front = most - back + below(edit.rng, front + back - most + 1)
        back = most - front
    return Piece(rule, front, rule.length - front - back)


cdef int factor_pair(Edit* edit, Rule* first, Rule* second) noexcept nogil:
    """Of two rules with one head, keep what they share and name what differs."""
    cdef Piece piece = difference(edit, first, second)
    cdef Piece other = Piece(second, piece.at, second.length - first.length + piece.length)
    cdef int choice = below(edit.rng, 8)
    cdef int16_t nonterminal
    if choice < 2 and piece.length == 1 and first.body[piece.at] >= 0:
        nonterminal = first.body[piece.at]
    elif choice < 2 and other.length == 1 and second.body[other.at] >= 0:
        nonterminal = second.body[other.at]
    else:
        nonterminal = any_name(edit) if choice < 3 else new_nonterminal(edit.grammar)
    cdef Rule* short_rule = name_piece(edit, piece, nonterminal)
    cdef Rule* long_rule = name_piece(edit, other, nonterminal)
    if choice < 6:
        return WIDENS if choice < 3 else KEEPS
    if short_rule.length > long_rule.length:
        short_rule, long_rule = long_rule, short_rule
    if short_rule.length:
        fold_others(edit, short_rule, True)
        fold_others(edit, long_rule, True)
    else:
        make_repeat(edit, long_rule)
    return WIDENS


cdef int factor(Edit* edit) noexcept nogil:
    cdef Rule* rule = any_rule(edit)
    cdef Rule* partner = NULL
    cdef Rule* other
    cdef int k, shared, most = 0
    for k in range(edit.grammar.count):
        other = &edit.grammar.rules[k]
        if other.head == rule.head and other != rule:
            shared = rule.length - difference(edit, rule, other).length
            shared = shared and 4 * shared + below(edit.rng, 12)
            if shared > most:
                partner, most = other, shared
    return factor_pair(edit, rule, partner) if partner else FAILS


cdef Move[MUTATIONS] mutations
NAMES = []


cdef int offer(Move move, str name) except -1:
    mutations[len(NAMES)] = move
    NAMES.append(name)
    return 0


offer(invent_rule, "invent_rule")
offer(delete_rule, "delete_rule")
offer(vary_rule, "vary_rule")
offer(loosen, "loosen")
offer(fold, "fold")
offer(unfold, "unfold")
offer(merge, "merge")
offer(bound_depth, "bound_depth")
offer(new_start, "new_start")
offer(push_in, "push_in")
offer(factor, "factor")


cdef int mutate(Edit* edit, int mutation) noexcept nogil:
    return mutations[mutation](edit)

"""Repair: add the one short rule that makes a rejected member parse."""

from libc.stdint cimport uint8_t

from gramga._core.support.rng cimport below, coin, uniform
from gramga._core.learner.candidate cimport MAX_BODY, Rule, add_rule, put, splice
from gramga._core.learner.edit cimport FAILS, WIDENS
from gramga._core.learner.moves cimport factor_pair
from gramga._core.learner.spans cimport (
    MAX_SPAN, Spans, find_inside, find_outside, place, places, pop_place, reach_back, step
)


cdef struct Cover:  # [j] a short sequence of symbols that derives the string from some start to j
    float[MAX_SPAN + 1] cost
    uint8_t[MAX_SPAN + 1] last_start
    int16_t[MAX_SPAN + 1] last_symbol

cdef struct Gap:    # string[start:end] stands where `rule` has `removed` symbols from `at` on
    float cost
    int start, end, head
    Rule* rule      # NULL for a new rule of `head`
    int at, removed

cdef struct Covers:
    places known
    float noise     # breaks ties, and now and then prefers a longer cover
    Cover[MAX_SPAN + 1] by_start


cdef inline void extend(Cover* cover, int start, int end, int16_t symbol, float cost) noexcept nogil:
    cost += cover.cost[start]
    if cost < cover.cost[end]:
        cover.cost[end], cover.last_start[end], cover.last_symbol[end] = cost, start, symbol


cdef const Cover* cover_from(Edit* edit, Covers* covers, int first) noexcept nogil:
    cdef Cover* cover = &covers.by_start[first]
    cdef Spans* spans = edit.spans
    cdef int start, nonterminal
    cdef places ends
    if covers.known & place(first):
        return cover
    covers.known |= place(first)
    for start in range(first, spans.length + 1):
        cover.cost[start] = 1e9 if start > first else 0
    for start in range(first, spans.length):
        extend(cover, start, start + 1, spans.string[start], 1 + covers.noise * uniform(edit.rng))
        for nonterminal in range(edit.grammar.nonterminals):
            ends = spans.inside[start][nonterminal] & ~place(start)
            while ends:
                extend(cover, start, pop_place(&ends), nonterminal, 0.9 + covers.noise * uniform(edit.rng))
                spans.work += 3
        spans.work += edit.grammar.nonterminals
    return cover


cdef void consider(Edit* edit, Covers* covers, Gap* best, Gap gap, places starts, places ends) noexcept nogil:
    """Keep the cheapest of the gaps from one of the starts to one of the ends."""
    cdef const Cover* cover
    cdef float base = gap.cost
    cdef places later
    while starts:
        gap.start = pop_place(&starts)
        later = ends >> gap.start << gap.start
        if not later:
            return
        cover = cover_from(edit, covers, gap.start)
        while later:
            gap.end = pop_place(&later)
            gap.cost = base + cover.cost[gap.end]
            edit.spans.work += 3
            if gap.cost < best.cost:
                gap.cost += 3 * uniform(edit.rng)
                if gap.cost < best.cost:
                    best[0] = gap


cdef void consider_rule(Edit* edit, Covers* covers, Gap* best, Rule* rule, int start) noexcept nogil:
    """Gaps inside a rule whose two ends match the string."""
    cdef places[MAX_BODY + 1] back
    cdef places starts = place(start)
    cdef int at, after
    cdef Gap gap
    reach_back(edit.spans, rule, start, edit.spans.outside[start][rule.head], back)
    edit.spans.work += 2 * rule.length * (edit.spans.length - start + 4)
    gap.head, gap.rule = rule.head, rule
    for at in range(rule.length + 1):
        for after in range(at, rule.length + 1):
            gap.at, gap.removed, gap.cost = at, after - at, 0.5 * (after - at)
            if back[after] and gap.removed < rule.length and gap.cost < best.cost:
                consider(edit, covers, best, gap, starts, back[after])
        starts = step(edit.spans, starts, rule.body[at]) if at < rule.length else 0
        if not starts:
            return


cdef int repair(Edit* edit, const int16_t* string, int length) noexcept nogil:
    cdef Spans* spans = edit.spans
    cdef bint aligned = coin(edit.rng)
    cdef Covers covers
    cdef Gap best, gap
    cdef int start, k, end
    find_inside(spans, edit.grammar, string, length, NULL)
    if spans.inside[0][0] & place(length):
        return FAILS
    find_outside(spans, edit.grammar)
    covers.known, covers.noise, best.cost = 0, 0.6 if below(edit.rng, 4) else 2.5, 1e6
    gap.rule, gap.at, gap.removed, gap.cost = NULL, 0, 0, 2 * aligned
    for start in range(length + 1):
        for k in range(edit.grammar.nonterminals):
            gap.head = k
            consider(edit, &covers, &best, gap, place(start), spans.outside[start][k])
        for k in range(edit.grammar.count if aligned else 0):
            if spans.outside[start][edit.grammar.rules[k].head]:
                consider_rule(edit, &covers, &best, &edit.grammar.rules[k], start)

    cdef Rule* rule = add_rule(edit.grammar, best.head, NULL, 0)
    if best.rule:
        rule[0] = best.rule[0]
        splice(edit.grammar, rule, best.at, best.removed, NULL, 0)
    end = best.end
    while end > best.start:
        put(edit.grammar, rule, best.at, 0, covers.by_start[best.start].last_symbol[end])
        end = covers.by_start[best.start].last_start[end]
    if best.rule != NULL and below(edit.rng, 4) and not edit.grammar.spoilt:
        factor_pair(edit, best.rule, rule)
    return WIDENS

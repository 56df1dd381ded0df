"""Inside and outside spans of one short string: what each nonterminal derives, and where it is wanted."""

from libc.string cimport memset

from gramga._core.support.runtime cimport within
from gramga._core.learner.candidate cimport MAX_BODY, drop_rule

LONGEST_SPAN = MAX_SPAN


cdef void find_inside(
    Spans* spans, const Candidate* grammar, const int16_t* string, int length, const Rule* without
) noexcept nogil:
    cdef int start, k, at
    cdef const Rule* rule
    cdef places* row
    cdef places ends
    cdef bint changed
    spans.string, spans.length = string, within(length, MAX_SPAN + 1)
    for start in range(length, -1, -1):
        row = <places*>memset(spans.inside[start], 0, grammar.nonterminals * sizeof(places))
        if start < length and string[start] >= 0:
            row[string[start]] = place(start + 1)
        changed = True
        while changed:
            changed = False
            spans.work += 2 * grammar.count
            for k in range(grammar.count):
                rule = &grammar.rules[k]
                ends = ends_of(spans, rule.body[0], start) if rule.length else place(start)
                at = 1
                while ends and at < rule.length:
                    ends = step(spans, ends, rule.body[at])
                    at += 1
                    spans.work += 4
                if ends & ~row[rule.head] and rule != without:
                    row[rule.head] |= ends
                    changed = True


cdef void reach_back(const Spans* spans, const Rule* rule, int start, places ends, places* back) noexcept nogil:
    """Set `back[k]` to the positions from which the body's symbols k and later reach one of the `ends`."""
    cdef int at, position
    back[rule.length] = ends
    for at in range(rule.length - 1, -1, -1):
        back[at], position = 0, start
        while position <= spans.length and back[at + 1] >> position:
            if ends_of(spans, rule.body[at], position) & back[at + 1]:
                back[at] |= place(position)
            position += 1


cdef void find_outside(Spans* spans, const Candidate* grammar) noexcept nogil:
    """Call `find_inside` first."""
    cdef places[MAX_BODY + 1] back
    cdef places[MAX_NONTERMINALS] passed
    cdef places[MAX_NONTERMINALS] fresh
    cdef places starts, rest, any_fresh
    cdef int start, nonterminal, k, at, position
    cdef const Rule* rule
    for start in range(spans.length + 1):
        memset(spans.outside[start], 0, grammar.nonterminals * sizeof(places))
    spans.outside[0][0] = place(spans.length)
    for start in range(spans.length + 1):
        memset(passed, 0, grammar.nonterminals * sizeof(places))
        while True:
            any_fresh = 0
            for nonterminal in range(grammar.nonterminals):
                fresh[nonterminal] = spans.outside[start][nonterminal] & ~passed[nonterminal]
                passed[nonterminal] |= fresh[nonterminal]
                any_fresh |= fresh[nonterminal]
            if not any_fresh:
                break
            for k in range(grammar.count):
                rule = &grammar.rules[k]
                if not fresh[rule.head] or not rule.length:
                    continue
                if rule.body[0] < 0 and not ends_of(spans, rule.body[0], start):
                    continue
                reach_back(spans, rule, start, fresh[rule.head], back)
                spans.work += 2 * rule.length * (spans.length - start + 4)
                starts = place(start)
                for at in range(rule.length):
                    rest = starts if rule.body[at] >= 0 else 0
                    while rest:
                        position = pop_place(&rest)
                        spans.outside[position][rule.body[at]] |= back[at + 1] >> position << position
                    starts = step(spans, starts, rule.body[at])


cdef bint drop_derivable_rules(Spans* spans, Candidate* grammar) noexcept nogil:
    """Drop each rule whose body its head derives through the others. True if there was one."""
    cdef int k, before = grammar.count
    cdef Rule* rule
    for k in range(grammar.count - 1, -1, -1):
        rule = &grammar.rules[k]
        find_inside(spans, grammar, rule.body, rule.length, rule)
        if spans.inside[0][rule.head] >> rule.length & 1:
            drop_rule(grammar, rule)
    return grammar.count < before

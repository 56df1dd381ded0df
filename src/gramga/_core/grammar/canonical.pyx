"""One form for equal sets of rules, so that each is parsed once."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from gramga._core.grammar.dotted cimport END
from gramga._core.support.rng cimport mix
from gramga._core.grammar.sources cimport Source

import numpy as np


cdef struct Entry:
    uint64_t hash
    int32_t start, end  # the rule in the code, from its head to its END

cdef enum:
    PRODUCTIVE = 1
    REACHED = 2     # from the start symbol
    USEFUL = 4      # reached through productive rules


cdef int by_hash(const void* first, const void* second) noexcept nogil:
    cdef uint64_t one = (<const Entry*>first).hash, other = (<const Entry*>second).hash
    return (one > other) - (one < other)


cdef void sort(Entry* rules, int count) noexcept nogil:
    cdef Entry rule
    cdef int k, at
    if count > 32:
        qsort(rules, count, sizeof(Entry), by_hash)
        return
    for k in range(1, count):  # several times as fast on a chromosome's few rules
        rule, at = rules[k], k
        while at and rules[at - 1].hash > rule.hash:
            rules[at] = rules[at - 1]
            at -= 1
        rules[at] = rule


cdef inline int body_marks(const int32_t* code, const Entry* rule, const uint8_t* marks) noexcept nogil:
    cdef int shared = PRODUCTIVE, at
    for at in range(rule.start + 1, rule.end):
        shared &= marks[max(code[at], -1)]
    return shared


cdef void mark(const int32_t* code, const Entry* rules, int count, uint8_t* marks) noexcept nogil:
    """`marks[-1]` stands for every terminal."""
    cdef int changed = True, k, at, passed, nonterminal
    (marks - 1)[0], marks[0] = PRODUCTIVE | REACHED | USEFUL, REACHED | USEFUL
    while changed:
        changed = False
        for k in range(count):
            nonterminal = code[rules[k].start]
            if not marks[nonterminal] & REACHED:
                continue
            passed = body_marks(code, &rules[k], marks)
            changed |= passed & ~marks[nonterminal]
            marks[nonterminal] |= passed
            passed = REACHED | (marks[nonterminal] & USEFUL if passed else 0)
            for at in range(rules[k].start + 1, rules[k].end):
                changed |= passed & ~marks[max(code[at], -1)]
                marks[max(code[at], -1)] |= passed


cdef int make_canonical(Dotted grammar, int size, int nonterminals, bint trim, Summary* out) except -1 nogil:
    """Sort the code that `grammar` holds, and drop its repeated and unreachable rules.

    Rules that derive nothing count for prefix lengths, so they go only if `trim`.
    """
    cdef int room = size + (size & 1), count = 0, kept = 0, start = 0, k, at
    cdef int32_t* code = grammar.rewrite(4 * <Py_ssize_t>room + nonterminals // 4 + 1)
    cdef int32_t* old = <int32_t*>memcpy(code + room, code, size * sizeof(int32_t))
    cdef Entry* rules = <Entry*>(old + room)
    cdef uint8_t* marks = <uint8_t*>memset(old + 3 * room, 0, nonterminals + 1) + 1
    cdef Entry rule
    cdef bint useful, loop
    for at in range(size):  # the last pass ends a rule, so no write lands past the entries
        rules[count].start, rules[count].end = start, at
        count += old[at] == END
        start = at + 1 if old[at] == END else start
    mark(old, rules, count, marks)
    for k in range(count):
        rule = rules[k]
        loop = rule.end == rule.start + 2 and old[rule.start] == old[rule.end - 1]
        if loop or not marks[old[rule.start]] & REACHED:
            continue
        useful = marks[old[rule.start]] & USEFUL and body_marks(old, &rule, marks)
        if useful or not trim:
            rule.hash = 0
            for at in range(rule.start, rule.end):
                rule.hash = mix(rule.hash + old[at] + 0x9e3779b97f4a7c15ULL)
            rule.hash = rule.hash << 1 | useful
            rules[kept] = rule
            kept += 1
    sort(rules, kept)
    out.key[0] = out.key[1] = out.size = out.useful = 0
    for k in range(kept):
        rule = rules[k]
        if not k or rule.hash != rules[k - 1].hash:
            for at in range(rule.start, rule.end + 1):
                code[out.size] = old[at]
                out.size += 1
            out.useful += rule.hash & 1
            out.key[0] += rule.hash
            out.key[1] = mix(out.key[1] + rule.hash)
    return 0


def useful_rules(Source grammars not None):
    """For each grammar, how many distinct rules take part in deriving a member."""
    counts = np.empty(grammars.count, np.int64)
    cdef int64_t[::1] out = counts
    cdef Dotted grammar = Dotted()
    cdef Summary summary
    cdef Py_ssize_t index
    with nogil:
        for index in range(grammars.count):
            grammars.load(index, grammar)
            make_canonical(grammar, grammar.size, grammar.nonterminals, True, &summary)
            out[index] = summary.useful
    return counts

"""Tightening: split a nonterminal where the members show that one of its uses needs only some of its rules.

A blind split must guess the rules and the uses at once. This one asks the recogniser about each in turn.
"""

from libc.stdint cimport int16_t

from gramga._core.support.rng cimport below, coin
from gramga._core.learner.candidate cimport Candidate, Rule, add_rule, new_nonterminal, same_symbols
from gramga._core.learner.edit cimport FAILS, NARROWS, Piece, any_use


cdef int drop_unneeded(
    Edit* edit, WorkingSet working_set, Chart chart, const Verdict* verdict, int nonterminal
) except -1 nogil:
    """Drop each rule of `nonterminal` that no accepted member needs, and return how many went."""
    cdef Candidate* grammar = edit.grammar
    cdef int count = grammar.count, start = below(edit.rng, count), dropped = 0, k
    cdef Rule* rule
    cdef Rule kept
    for k in range(count):
        rule = &grammar.rules[(start + k) % count]
        if rule.head == nonterminal:
            kept = rule[0]
            rule.length, rule.body[0] = 1, nonterminal  # a rule that derives nothing new
            if working_set.keeps_members(chart, grammar, verdict):
                dropped += 1
            else:
                rule[0] = kept
    return dropped


cdef void share_rules(Candidate* grammar, int16_t nonterminal, int16_t part) noexcept nogil:
    """Let `nonterminal` refer to `part` for the rules that both have."""
    cdef int k, other
    cdef Rule* rule
    for k in range(grammar.count):
        rule = &grammar.rules[k]
        if rule.head != part or (rule.length == 1 and rule.body[0] == part):
            continue
        for other in range(grammar.count):
            if grammar.rules[other].head == nonterminal and grammar.rules[other].length == rule.length:
                if same_symbols(grammar.rules[other].body, rule.body, rule.length):
                    grammar.rules[other].length, grammar.rules[other].body[0] = 1, part


cdef int tighten(Edit* edit, WorkingSet working_set, Chart chart, const Verdict* verdict) except -1 nogil:
    cdef Candidate* grammar = edit.grammar
    cdef Piece use = any_use(edit)
    if not use.length:
        return FAILS
    cdef int16_t nonterminal = use.rule.body[use.at], part = new_nonterminal(grammar)
    cdef int k, at, count = grammar.count
    cdef Rule* rule
    for k in range(count):
        if grammar.rules[k].head == nonterminal:
            add_rule(grammar, part, grammar.rules[k].body, grammar.rules[k].length)
    use.rule.body[use.at] = part
    if grammar.spoilt or not drop_unneeded(edit, working_set, chart, verdict, part):
        return FAILS
    for k in range(grammar.count if below(edit.rng, 4) else 0):
        rule = &grammar.rules[k]
        for at in range(rule.length):
            if rule.body[at] == nonterminal:
                rule.body[at] = part
                if not working_set.keeps_members(chart, grammar, verdict):
                    rule.body[at] = nonterminal
    if coin(edit.rng):
        drop_unneeded(edit, working_set, chart, verdict, nonterminal)
    else:
        share_rules(grammar, nonterminal, part)
    return NARROWS

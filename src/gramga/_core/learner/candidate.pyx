"""The grammars that the search edits, and their normal form."""

from cpython.bytes cimport PyBytes_FromStringAndSize

from gramga._core.grammar.dotted cimport END
from gramga._core.support.lanes cimport count_bits
from gramga._core.support.rng cimport mix

LONGEST_BODY, MOST_NONTERMINALS, MOST_RULES = MAX_BODY, MAX_NONTERMINALS, MAX_RULES


cdef inline uint64_t nonterminals_in(const Rule* rule) noexcept nogil:
    cdef uint64_t nonterminals = 0
    cdef int k
    for k in range(rule.length):
        nonterminals |= <uint64_t>(rule.body[k] >= 0) << (rule.body[k] & 63)
    return nonterminals


cdef inline uint64_t rule_hash(const Rule* rule) noexcept nogil:
    cdef uint64_t value = rule.head + 1
    cdef int k
    for k in range(rule.length):
        value = (value * 0x9e3779b97f4a7c15ULL ^ value >> 29) + rule.body[k] + 0x10000
    return mix(value)


cdef uint64_t fingerprint(const Candidate* grammar) noexcept nogil:
    """A hash that ignores the order of the rules."""
    cdef uint64_t total = 0
    cdef int k
    for k in range(grammar.count):
        total += rule_hash(&grammar.rules[k])
    return total


cdef bint trim(Candidate* grammar) noexcept nogil:
    """Drop useless and repeated rules, and close the gaps among the nonterminals. False if nothing is left."""
    cdef uint64_t[MAX_RULES] needs
    cdef uint64_t[MAX_RULES] hashes
    cdef uint64_t[8] seen = [0, 0, 0, 0, 0, 0, 0, 0]  # a filter that spares most searches of `hashes`
    cdef uint64_t productive = 0, reached = 1, before = 1, value
    cdef int k, at, kept = 0
    cdef Rule* rule
    for k in range(grammar.count):
        needs[k] = nonterminals_in(&grammar.rules[k])
    while productive != before:
        before = productive
        for k in range(grammar.count):
            productive |= <uint64_t>(not needs[k] & ~productive) << grammar.rules[k].head
    if not productive & 1:
        return False
    before = 0
    while reached != before:
        before = reached
        for k in range(grammar.count):
            if reached >> grammar.rules[k].head & 1 and not needs[k] & ~productive:
                reached |= needs[k]
    for k in range(grammar.count):
        rule = &grammar.rules[k]
        if not reached >> rule.head & 1 or needs[k] & ~productive:
            continue
        if rule.length == 1 and rule.body[0] == rule.head:
            continue
        if reached & reached + 1:
            rule.head = count_bits(reached & (1ULL << rule.head) - 1)
            for at in range(rule.length):
                if rule.body[at] >= 0:
                    rule.body[at] = count_bits(reached & (1ULL << rule.body[at]) - 1)
        value, at = rule_hash(rule), kept
        if seen[value >> 6 & 7] >> (value & 63) & 1:
            at = 0
            while at < kept and hashes[at] != value:
                at += 1
        if at == kept:
            seen[value >> 6 & 7] |= 1ULL << (value & 63)
            hashes[kept], grammar.rules[kept] = value, rule[0]
            kept += 1
    grammar.count, grammar.nonterminals = kept, count_bits(reached)
    return True


cdef bint inline_one(Candidate* grammar) noexcept nogil:
    """Remove a nonterminal that makes the grammar larger. False if there is none."""
    cdef int[MAX_NONTERMINALS] uses
    cdef int[MAX_NONTERMINALS] rules
    cdef int[MAX_NONTERMINALS] longest  # the longest body that uses it
    cdef int k, at, nonterminal
    cdef Rule* rule
    cdef Rule only
    for nonterminal in range(grammar.nonterminals):
        uses[nonterminal] = rules[nonterminal] = longest[nonterminal] = 0
    for k in range(grammar.count):
        rule = &grammar.rules[k]
        rules[rule.head] += 1
        for at in range(rule.length):
            if rule.body[at] >= 0:
                uses[rule.body[at]] += 1
                longest[rule.body[at]] = max(longest[rule.body[at]], rule.length)
    for k in range(grammar.count):
        rule = &grammar.rules[k]
        nonterminal = rule.body[0] if rule.length == 1 else -1
        if nonterminal > 0 and uses[nonterminal] == 1:
            for at in range(grammar.count):
                if grammar.rules[at].head == nonterminal:
                    grammar.rules[at].head = rule.head
            drop_rule(grammar, rule)
            return True
        if rules[rule.head] > 1:
            continue
        if rule.head == 0:
            if nonterminal > 0:
                replace_nonterminal(grammar, nonterminal, 0)
                return True
        elif uses[rule.head] * (rule.length - 1) <= rule.length:
            if longest[rule.head] + uses[rule.head] * (rule.length - 1) <= MAX_BODY:
                only = rule[0]
                expand_everywhere(grammar, &only)
                return True
    return False


cdef void expand_everywhere(Candidate* grammar, const Rule* only) noexcept nogil:
    cdef int k, at
    for k in range(grammar.count):
        for at in range(grammar.rules[k].length - 1, -1, -1):
            if grammar.rules[k].body[at] == only.head:
                splice(grammar, &grammar.rules[k], at, 1, only.body, only.length)


cdef void replace_nonterminal(Candidate* grammar, int old, int new) noexcept nogil:
    cdef int k, at
    cdef Rule* rule
    for k in range(grammar.count):
        rule = &grammar.rules[k]
        if rule.head == old:
            rule.head = new
        for at in range(rule.length):
            if rule.body[at] == old:
                rule.body[at] = new


cdef bint normalise(Candidate* grammar) noexcept nogil:
    """Shrink the grammar and keep its language. False if that is empty or the grammar is spoilt."""
    while not grammar.spoilt and trim(grammar):
        if not inline_one(grammar):
            return True
    return False


cdef int write_code(const Candidate* grammar, int32_t* code) noexcept nogil:
    """Write the recogniser's form, and return its length: the grammar's size plus its count of rules."""
    cdef int k, at, size = 0
    for k in range(grammar.count):
        code[size] = grammar.rules[k].head
        for at in range(grammar.rules[k].length):
            code[size + 1 + at] = grammar.rules[k].body[at]
        size += grammar.rules[k].length + 2
        code[size - 1] = END
    return size


cdef bytes as_code(const Candidate* grammar):
    cdef bytes code = PyBytes_FromStringAndSize(NULL, (size_of(grammar) + grammar.count) * sizeof(int32_t))
    write_code(grammar, <int32_t*><char*>code)
    return code


cdef bint read_rules(Candidate* grammar, bytes code) except -1:
    """False if the grammar is empty or too large to be a candidate."""
    cdef const int32_t* symbols = <const int32_t*><const char*>code
    cdef Rule* rule = NULL
    cdef Py_ssize_t k
    grammar.count, grammar.nonterminals, grammar.spoilt = 0, 1, False
    for k in range(len(code) // <int>sizeof(int32_t)):
        if symbols[k] == END:
            rule = NULL
        elif not (-0x8000 if rule else 0) <= symbols[k] < MAX_NONTERMINALS:
            return False
        else:
            grammar.nonterminals = max(grammar.nonterminals, symbols[k] + 1)
            if rule:
                put(grammar, rule, rule.length, 0, symbols[k])
            else:
                rule = add_rule(grammar, symbols[k], NULL, 0)
    return grammar.count > 0 and not grammar.spoilt

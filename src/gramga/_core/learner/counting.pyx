"""How many derivations a grammar has for each length: the fewer, the better it explains a sample."""

from libc.string cimport memset

from gramga._core.support.runtime cimport reserve
from gramga._core.learner.candidate cimport MAX_NONTERMINALS, Rule, size_of

cdef float CEILING = 1e17  # its square is still a float


cdef int64_t count_derivations(const Candidate* grammar, int longest, Buffer* buffer, float* counts) except -1 nogil:
    """Set `counts[n]` for n up to `longest`, and return the work done.

    Cycles make some counts infinite; each length gets a bounded number of rounds, so they are merely large.
    """
    cdef int width = longest + 2
    cdef size_t size = (size_of(grammar) + grammar.nonterminals) * width * sizeof(float)
    cdef float* nonterminals = <float*>memset(reserve(buffer, size), 0, size)  # [nonterminal][n]
    cdef float* prefixes = nonterminals + grammar.nonterminals * width                  # [rule prefix][n]
    cdef float[MAX_NONTERMINALS] totals
    cdef const Rule* rule
    cdef const float* part
    cdef float* row
    cdef float value
    cdef int n, k, at, m, nonterminal, rounds = 0
    cdef bint changed
    for n in range(longest + 1):
        # Until a length is settled, a row holds there only the splits in which neither part is that long.
        for _ in range(grammar.nonterminals + 2):
            rounds += 1
            row = prefixes
            memset(totals, 0, grammar.nonterminals * sizeof(float))
            for k in range(grammar.count):
                rule = &grammar.rules[k]
                value = n == 0
                for at in range(rule.length):
                    if rule.body[at] < 0:
                        value = row[width + n]
                    else:
                        part = nonterminals + rule.body[at] * width
                        value = row[width + n] + value * part[0] + (row[0] * part[n] if n else 0)
                    row += width
                row += width
                totals[rule.head] += value
            changed = False
            for nonterminal in range(grammar.nonterminals):
                value = min(totals[nonterminal], CEILING)
                changed |= value != nonterminals[nonterminal * width + n]
                nonterminals[nonterminal * width + n] = value
            if not changed:
                break
        counts[n], row = nonterminals[n], prefixes
        for k in range(grammar.count):
            rule = &grammar.rules[k]
            row[n] = n == 0
            for at in range(rule.length):
                if rule.body[at] < 0:
                    row[width + n + 1] = row[n]
                else:
                    part = nonterminals + rule.body[at] * width
                    value = row[width + n] + row[n] * part[0] + (row[0] * part[n] if n else 0)
                    row[width + n], value = min(value, CEILING), 0
                    for m in range(1, n + 1 if at else 0):
                        value += row[m] * part[n + 1 - m]
                    row[width + n + 1] = min(value, CEILING)
                row += width
            row += width
    return (rounds + longest * longest // 8) * size_of(grammar) // 2

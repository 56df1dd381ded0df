"""A grammar as the parsers of trees take it: rules in order of preference, with costs, over sets of letters."""

cimport cython

from gramga._core.grammar.sources cimport Packed


@cython.final
cdef class Program:
    def __cinit__(self, Packed grammar not None, int letters, marks, costs, shows, first_match, matches, match_costs):
        self.grammar, self.letters = Dotted(), letters
        grammar.load(self.grammar)
        self.grammar.index_rules()
        self.marks, self.costs, self.shows = marks, costs, shows
        self.first_match, self.matches, self.match_costs = first_match, matches, match_costs

    cdef int cost_of(self, int terminal, int letter) noexcept:
        """NONE, if the terminal does not hold the letter."""
        cdef int low = self.first_match[terminal], high = self.first_match[terminal + 1], middle
        while low < high:
            middle = (low + high) // 2
            if self.matches[middle] == letter:
                return self.match_costs[middle]
            if self.matches[middle] < letter:
                low = middle + 1
            else:
                high = middle
        return NONE

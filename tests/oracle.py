"""An independent judge of grammars, and random grammars to judge. It works on spans, not Earley items."""

import random
from itertools import product

from gramga import Grammar
from gramga.rules import Nonterminal, Rule


def judge(grammar, string):
    """(accepted, prefix length), straight from the definitions, by iterating to a fixed point."""
    ends = {}  # (nonterminal, i): every j such that it derives string[i:j]
    reach = {}  # (nonterminal, i): the greatest j such that it derives string[i:j] followed by anything
    for i in range(len(string), -1, -1):
        changed = True
        while changed:
            changed = False
            for head, body in grammar.rules:
                places, far = {i}, i
                for symbol in body:
                    if isinstance(symbol, str):
                        places = {p + 1 for p in places if p < len(string) and string[p] == symbol}
                    else:
                        far = max([far, *(reach.get((symbol, p), p) for p in places)])
                        places = {j for p in places for j in ends.get((symbol, p), ())}
                    far = max([far, *places])
                known = ends.setdefault((head, i), set())
                if not places <= known or far > reach.get((head, i), i):
                    known |= places
                    reach[head, i] = max(far, reach.get((head, i), i))
                    changed = True
    start = grammar.rules[0].head, 0
    return len(string) in ends[start], reach.get(start, 0)


def random_grammar(rng, terminals="ab", nonterminals=3, rules=7, max_body=3):
    """Empty rules, cycles, left recursion, ambiguity and useless symbols all turn up."""
    names = [Nonterminal(f"N{k}") for k in range(nonterminals)]
    heads = names + rng.choices(names, k=max(0, rules - nonterminals))

    def symbol():
        return rng.choice(names if rng.random() < 0.45 else terminals)

    return Grammar(Rule(head, tuple(symbol() for _ in range(rng.randint(0, max_body)))) for head in heads)


def all_strings(terminals, max_length):
    return [string for length in range(max_length + 1) for string in product(terminals, repeat=length)]


def derive(grammar, rng, length):
    """The terminals of a random leftmost derivation, cut at `length`: a string that is read a long way."""
    string, stack = [], [grammar.rules[0].head]
    for _ in range(20 * length):
        if not stack or len(string) == length:
            break
        symbol = stack.pop()
        if isinstance(symbol, str):
            string.append(symbol)
        else:
            bodies = [body for head, body in grammar.rules if head == symbol]
            eager = len(string) + len(stack) < length
            weights = [(1 + len(body)) ** (2 if eager else -3) for body in bodies]
            stack += reversed(rng.choices(bodies, weights)[0])
    return tuple(string)


def language(grammar, terminals, max_length):
    return {string for string in all_strings(terminals, max_length) if judge(grammar, string)[0]}


def random_grammars(seed, count, terminals="ab"):
    rng = random.Random(seed)
    return [random_grammar(rng, terminals, rng.randint(1, 4), rng.randint(2, 9), 4) for _ in range(count)]

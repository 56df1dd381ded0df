"""How loosely each symbol binds. A row is cut at its loosest symbols first."""

import math
from collections import Counter, defaultdict
from enum import IntEnum
from itertools import groupby, pairwise

from gramga.learner.folding.forest import Forest
from gramga.learner.folding.likeness import Tally, coverage, share_of
from gramga.learner.folding.reading import CONNECTIVES, NEWLINE, SPACE, WORD


class Level(IntEnum):
    TERM, PATH, EXPRESSION, CONDITION, CLAUSE, LINE, BLOCK = range(7)


SEPARATORS = {NEWLINE: Level.LINE, ";": Level.CLAUSE, ",": Level.CLAUSE, SPACE: Level.CLAUSE}
CHANCE = 0.02  # what is less likely than this is no accident
FEWEST_OPERATORS = 2


def first_levels(forest: Forest) -> dict[str, Level]:
    """By layout alone. Operators are among the clauses' symbols as yet."""
    tokens = forest.tokens
    has_words = any(token.kind == WORD for token in tokens)
    has_spaces = share_of(token.before or token.after for token in tokens) > CHANCE
    homes, at_line_ends = defaultdict(set), defaultdict(list)
    for at, token in enumerate(tokens):
        if token.is_keyword:
            homes[token.kind].add(tokens[forest.enclosers[at]].kind)
            at_line_ends[token.kind].append(any(other.kind == NEWLINE for other in tokens[at - 1 : at + 2]))

    def level_of(places: list[int]) -> Level:
        token, is_infix = tokens[places[0]], forest.follows_operand[places[0]]
        if token.kind == "{" and is_infix and "\n" in token.after:
            return Level.CLAUSE  # a block, after its heading
        if token.is_operand or token.kind in SEPARATORS:
            return SEPARATORS.get(token.kind, Level.TERM)
        if token.kind.lower() in CONNECTIVES and has_words and (is_infix or token.before):
            return Level.CONDITION
        if token.is_keyword:  # `else` parts the lines of one pair of keywords
            (home, *others), parts_lines = homes[token.kind], share_of(at_line_ends[token.kind]) > 1 / 2
            return Level.BLOCK if parts_lines and home.isalpha() and not others else Level.CLAUSE
        binds = (token.kind == "=" and is_infix and has_spaces) or (
            token.kind == ":" and any(tokens[at].after for at in places)
        )
        if binds or share_of(tokens[at].before or tokens[at].after for at in places) > 1 / 2:
            return Level.CLAUSE
        return Level.PATH if is_infix and has_words else Level.TERM

    return {symbol: level_of(places) for symbol, places in forest.places.items()}


def is_confined(seen: Tally, everywhere: Tally, share: float) -> bool:
    covered = coverage(seen, everywhere)
    return covered < share and covered ** seen.total() < CHANCE


def bound_symbols(forest: Forest, symbols: set[str]) -> set[str]:
    """Those that need another in their line, as `else` needs `if`, and those that mostly come with a rare such one."""
    breaks = {symbol for symbol in forest.places if forest.example(symbol).kind in (NEWLINE, ";")}
    lines = [symbols.intersection(line) for _, row in forest.strings() for _, line in groupby(row, breaks.__contains__)]
    company = {symbol: [line - {symbol} for line in lines if symbol in line] for symbol in symbols}
    rare = {symbol for symbol in symbols if len(company[symbol]) < len(lines) / 5}

    def needs(symbol: str, other: str) -> bool:
        is_twin = len(forest.places[symbol]) == len(forest.places[other])
        return is_twin or (other in rare and len(company[symbol]) > 1)

    bound = {symbol for symbol, own in company.items() if any(needs(symbol, other) for other in set.intersection(*own))}
    return bound | {symbol for symbol, own in company.items() if share_of(line & bound & rare for line in own) > 0.8}


def operators(forest: Forest, levels: dict[str, Level]) -> tuple[set[str], set[str]]:
    """The infix symbols that stand between any terms, anywhere; and the other symbols of expressions."""
    settings, tight = forest.settings, {symbol for symbol, level in levels.items() if level <= Level.PATH}
    kinds = {symbol: forest.example(symbol).kind for symbol in levels}
    terms: list[Tally] = [Counter(), Counter(), Counter()]  # their last and first kinds, and their enclosers
    beside: dict[str, list[Tally]] = defaultdict(lambda: [Counter(), Counter(), Counter()])
    pairs: set[tuple[str, str]] = set()
    for outer, string in forest.strings():
        pairs.update(pairwise(string))
        for term in (list(run) for is_term, run in groupby(string, tight.__contains__) if is_term):
            for tally, key in zip(terms, (kinds[term[-1]], kinds[term[0]], forest.text[outer]), strict=True):
                tally[key] += 1
        for left, symbol, right in zip(string, string[1:], string[2:], strict=False):
            if levels[symbol] == Level.CLAUSE and left in tight and right in tight:
                for tally, key in zip(beside[symbol], (kinds[left], kinds[right], forest.text[outer]), strict=True):
                    tally[key] += 1
    totals = Counter(token.kind for token in forest.tokens)
    keywords = {symbol for symbol in levels if forest.example(symbol).is_keyword}
    clauses = {symbol for symbol, level in levels.items() if level >= Level.CLAUSE and kinds[symbol] not in SEPARATORS}
    bound, binders = bound_symbols(forest, clauses), {*SEPARATORS, ":", "=" * bool(totals["=="])}
    rows = Counter(forest.text[outer] for outer in forest.insides)

    def is_infix(symbol: str) -> bool:
        count, homes = beside[symbol][0].total(), beside[symbol][2]
        if kinds[symbol] in binders or symbol in bound or count < 0.4 * totals[kinds[symbol]]:
            return False
        holders = {forest.enclosers[at] for at in forest.places[symbol]}
        expected_repeats = count**2 / 8 / sum(rows[home] for home in homes)
        is_landmark = len(holders) == len(forest.places[symbol]) and math.exp(-expected_repeats) < CHANCE
        may_be_confined = symbol in keywords or kinds[symbol] == "="
        return not is_landmark and not (may_be_confined and is_confined(homes, terms[2], settings.home_share))

    def is_free(symbol: str) -> bool:
        sides = list(zip(beside[symbol][:2], terms, strict=False))
        is_rigid = all(max(own.values()) > settings.nearly_all * own.total() > 1 / settings.doubt for own, _ in sides)
        return not is_rigid and not any(is_confined(own, all_, settings.operand_share) for own, all_ in sides)

    infixes = set(filter(is_infix, beside))
    if len(free := set(filter(is_free, infixes))) < FEWEST_OPERATORS:
        return set(), set()
    prefixes = {
        b
        for a, b in pairs
        if (a in free or levels[a] == Level.CONDITION) and b in keywords and levels[b] == Level.CLAUSE
    }
    words = {kinds[symbol] for symbol in infixes | prefixes}
    others = {symbol for symbol in keywords if kinds[symbol] in words}
    leads = {a for a, b in pairs if b in others - prefixes and a in keywords - bound}  # as `not` in `not in`
    return free, infixes | others | {symbol for symbol in leads if forest.follows_operand[forest.places[symbol][0]]}

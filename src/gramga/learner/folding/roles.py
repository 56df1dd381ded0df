"""Which tokens play one role, and so get one symbol."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from gramga.learner.folding.forest import EDGE, Forest
from gramga.learner.folding.levels import SEPARATORS, Level, first_levels, operators
from gramga.learner.folding.likeness import Tally, coverage, leaders, novelty
from gramga.learner.folding.reading import NUMBER, WORD

CLOSED = "<one of"  # starts the kind of a word that only a few others may replace


def find_lone_signs(forest: Forest) -> None:
    """A sign that mostly has no operand on either side is one itself, as `*` is in `count(*)`."""
    tokens = forest.tokens
    votes: Counter[str] = Counter()
    for inside in forest.insides.values():
        operands = [False, *(tokens[at].is_operand for at in inside), False]
        for at, left, own, right in zip(inside, operands, operands[1:], operands[2:], strict=False):
            if not (left or own or tokens[at].is_keyword or tokens[at].kind in SEPARATORS):
                votes[tokens[at].kind] += -1 if right else 1
    for inside in forest.insides.values():
        follows = False
        for at in inside:
            tokens[at].is_operand |= not follows and votes[tokens[at].kind] > 0
            forest.follows_operand[at], follows = follows, tokens[at].is_operand


def role_of(forest: Forest, at: int) -> Hashable:
    """A sign between operands differs from one before or after. A keyword's spaces keep it from its neighbours."""
    token, follows, encloser = forest.tokens[at], forest.follows_operand[at], forest.enclosers[at]
    if token.kind in SEPARATORS:
        ends_in_comment = bool(token.before.rpartition("\n")[2].strip())
        return token.kind, token.is_indent, token.text, ends_in_comment
    if not token.is_literal or (token.is_operand and token.inside is None):
        return token.kind, token.kind in (WORD, NUMBER) and "." in token.text
    if token.kind[-1].isalnum():
        return token.kind, follows or bool(token.before), *map(bool, token.spaces)
    is_last = token.inside is None and (at == forest.insides[encloser][-1] or forest.tokens[at + 1].kind == ",")
    is_block = token.kind == "{" and "\n" in token.after
    return token.kind, follows, follows and (is_last or is_block), token.kind == ":" and forest.tokens[encloser].kind


def part_words(forest: Forest) -> None:
    """Where only a few words stand before some tight sign or operand, as axes do before `::`, they are a kind."""
    tokens, levels, roles = forest.tokens, first_levels(forest), list(forest.text)
    before = defaultdict(list)
    for at, following in (pair for inside in forest.insides.values() for pair in pairwise(inside)):
        if tokens[at].kind == WORD and levels[forest.text[following]] <= Level.PATH:
            before[forest.text[following]].append(at)
    words = Counter(token.text for token in tokens if token.kind == WORD)
    for symbol, places in before.items():
        counts = Counter(forest.texts(places))
        is_closed = len(counts) <= min(counts.total() / 3, forest.settings.longest_list) and novelty(counts) < 1 / 3
        for at in places if is_closed and coverage(counts, words) < 1 / 2 else ():
            roles[at] = tokens[at].kind = f"{CLOSED} {ord(symbol)}>"
    forest.number(roles)


def part_lists(forest: Forest) -> None:
    """Where only a few words follow some symbol, those that lead on in different ways are different kinds."""
    tokens, roles, after = forest.tokens, list(forest.text), defaultdict(list)
    for outer, row in forest.strings():
        for at, left, right in zip(forest.insides[outer], forest.text[outer] + row, row[1:] + EDGE, strict=False):
            if tokens[at].kind == WORD:
                after[left].append((at, right))
    for own in after.values():
        profiles: dict[str, list[Tally]] = defaultdict(lambda: [Counter()])
        for at, right in own:
            profiles[tokens[at].text][0][right] += 1
        rarest = min(profile[0].total() for profile in profiles.values())
        if len(profiles) <= forest.settings.longest_list and rarest >= 2 * forest.settings.few:
            kinds = leaders(profiles, forest.settings.kinds)
            for at, _ in own if len(set(kinds.values())) > 1 else ():
                roles[at] = tokens[at].kind = f"{CLOSED} {kinds[tokens[at].text]}>"
    forest.number(roles)


def join_letters(forest: Forest, levels: Sequence[Level]) -> None:
    """Atoms, escapes and common prefixes, such as signs of currency, are one if they have the same neighbours."""
    free = {
        symbol
        for symbol, (at, *others) in forest.places.items()
        if (token := forest.tokens[at]).is_literal and token.inside is None and levels[at] == Level.TERM
        if token.is_operand or (len(others) * forest.settings.doubt > 1 and not forest.follows_operand[at])
    }
    profiles: dict[str, list[Tally]] = defaultdict(lambda: [Counter(), Counter(), Counter()])
    for outer, row in forest.strings():
        padded = EDGE + row + EDGE
        for left, symbol, right in zip(padded, row, padded[2:], strict=False):
            if symbol in free:
                for tally, key in zip(profiles[symbol], (left, right, forest.text[outer]), strict=True):
                    tally[key] += 1
    kinds = leaders(profiles, forest.settings.kinds)
    forest.number(kinds.get(symbol, symbol) for symbol in forest.text)


def assign_roles(forest: Forest) -> dict[str, Level]:
    """Renumber the forest, and return the level of each symbol."""
    find_lone_signs(forest)
    forest.number(role_of(forest, at) for at in range(len(forest.tokens)))
    part_words(forest)
    part_lists(forest)
    first = first_levels(forest)
    free, others = operators(forest, first)
    levels = [Level.EXPRESSION if symbol in free or symbol in others else first[symbol] for symbol in forest.text]
    connectives = {
        symbol for symbol, level in first.items() if level == Level.CONDITION and forest.example(symbol).after
    }
    forest.number(
        level if symbol in free or symbol in connectives else symbol
        for symbol, level in zip(forest.text, levels, strict=True)
    )
    for _ in range(2):  # what was joined shows more that is alike
        join_letters(forest, levels)
    return {symbol: levels[places[0]] for symbol, places in forest.places.items()}

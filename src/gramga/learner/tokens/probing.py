"""Finds the keywords and character classes of raw text by asking a teacher."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, compress

from numpy.random import Generator

from gramga.learner.tokens.guessing import GROUP_OF, SMALLEST_CLASS
from gramga.learner.tokens.lexicon import Lexicon, pieces, runs
from gramga.oracle import Oracle
from gramga.rules import Symbols

PROBED_RUNS, PROBES, PROBED_GAPS, PROBED_CONTEXTS = 400, 3, 20, 30


def probe_lexicon(members: Sequence[Symbols], oracle: Oracle, rng: Generator) -> Lexicon:
    """A character is open if others of its group may stand for it. A run with none open is a keyword."""
    keywords: set[Symbols] = set()
    gaps: dict[tuple[Hashable, ...], tuple[Symbols, Symbols]] = {}
    tried: set[Hashable] = set()

    def open_places(member: Symbols, places: range) -> list[int]:
        probes = {}
        for at in places:
            others = [character for character in GROUP_OF.get(member[at], "") if character != member[at]]
            if chosen := rng.permutation(others)[:PROBES].tolist():
                probes[at] = [(*member[:at], probe, *member[at + 1 :]) for probe in chosen]
        return list(compress(probes, oracle.accepts_all(probes.values())))

    for member in sorted(members, key=len):
        end = 0
        for run in runs(member):
            start, end = end, end + len(run)
            around = member[start - 1 : start], member[end : end + 1]
            if not run[0].isalnum() or run in keywords or (run, around) in tried or len(tried) > PROBED_RUNS:
                continue
            tried.add((run, around))
            opened = open_places(member, range(start, end))
            if not opened:
                keywords.add(run)
            for piece in pieces(run) if opened else ():
                if piece[0].isalpha() and not any(start <= at < start + len(piece) for at in opened):
                    keywords.add(piece)
                start += len(piece)
            for at in opened:
                first, last = at == end - len(run), at == end - 1
                kind = GROUP_OF[member[at]], first, last, around[0] if first else ()
                gaps.setdefault(kind, (member[:at], member[at + 1 :]))

    # The first gap of each coarse kind comes before the second of any.
    ranks: Counter[Hashable] = Counter()
    order = []
    for key, gap in gaps.items():
        order.append((ranks[key[:3]], gap))
        ranks[key[:3]] += 1
    chosen = [gap for _, gap in sorted(order)[:PROBED_GAPS]]
    classes = defaultdict(list)
    for character in GROUP_OF:
        classes[tuple(oracle.ask_all([(*before, character, *after) for before, after in chosen]))].append(character)
    if not gaps and len({symbol for keyword in keywords for symbol in keyword}) <= SMALLEST_CLASS:
        return Lexicon()  # runs of so few letters are more likely the language itself than its keywords
    return Lexicon.of((found for fits, found in classes.items() if any(fits)), keywords)


def merge_tokens(lexicon: Lexicon, members: Sequence[Symbols], oracle: Oracle) -> Lexicon:
    """Join the tokens that the teacher lets stand for each other in every context tried."""
    contexts: dict[int, dict[Symbols, tuple[Symbols, Symbols]]] = defaultdict(dict)
    for member in sorted(members, key=len):
        parts = [tuple(filter(None, part)) for part in lexicon.parts(member)]
        tokens = ("", *lexicon.read(member), "")
        for at in range(len(parts)):
            found = contexts[int(tokens[at + 1])]
            if (
                len(found) < PROBED_CONTEXTS
                and (around := (*tokens[max(at - 1, 0) : at + 1], tokens[at + 2])) not in found
            ):
                found[around] = (tuple(s for p in parts[:at] for s in p), tuple(s for p in parts[at + 1 :] for s in p))

    def in_place_of(token: int, other: int) -> Iterator[Symbols]:
        return ((*before, *lexicon.spellings[token][0], *after) for before, after in contexts[other].values())

    def kind(token: int) -> bool | None:
        """Only tokens of one kind may join. None for a class, or a token that no member has."""
        return token in lexicon.keywords if len(lexicon.spellings[token]) == 1 and contexts[token] else None

    groups: list[list[int]] = []
    for token in range(len(lexicon.spellings)):
        alike = [group for group in groups if kind(token) is not None and kind(group[0]) == kind(token)]
        swaps = (chain(in_place_of(token, group[0]), in_place_of(group[0], token)) for group in alike)
        if group := next(compress(alike, oracle.accepts_all(swaps)), None):
            group.append(token)
        else:
            groups.append([token])
    return lexicon.merged(groups)

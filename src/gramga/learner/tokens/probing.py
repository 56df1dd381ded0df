"""Finds the keywords and character classes of raw text by asking a teacher."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from numpy.random import Generator

from gramga.learner.tokens.guessing import GROUP_OF, SMALLEST_CLASS
from gramga.learner.tokens.lexicon import Lexicon, pieces, runs
from gramga.rules import Symbols
from gramga.teachers import Ask

PROBED_RUNS, PROBES, PROBED_GAPS, PROBED_CONTEXTS = 400, 3, 20, 30


def probe_lexicon(members: Sequence[Symbols], ask: Ask, rng: Generator) -> Lexicon:
    """A character is open if others of its group may stand for it. A run with none open is a keyword."""
    keywords: set[Symbols] = set()
    gaps: dict[tuple[Hashable, ...], tuple[Symbols, Symbols]] = {}
    tried: set[Hashable] = set()

    def is_open(member: Symbols, at: int) -> bool:
        others = [character for character in GROUP_OF.get(member[at], "") if character != member[at]]
        probes = rng.permutation(others)[:PROBES].tolist()
        return bool(probes) and all(ask((*member[:at], probe, *member[at + 1 :])) for probe in probes)

    for member in sorted(members, key=len):
        end = 0
        for run in runs(member):
            start, end = end, end + len(run)
            around = member[start - 1 : start], member[end : end + 1]
            if not run[0].isalnum() or run in keywords or (run, around) in tried or len(tried) > PROBED_RUNS:
                continue
            tried.add((run, around))
            opened = [at for at in range(start, end) if is_open(member, at)]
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
        classes[tuple(ask((*before, character, *after)) for before, after in chosen)].append(character)
    if not gaps and len({symbol for keyword in keywords for symbol in keyword}) <= SMALLEST_CLASS:
        return Lexicon()  # runs of so few letters are more likely the language itself than its keywords
    return Lexicon.of((found for fits, found in classes.items() if any(fits)), keywords)


def merge_tokens(lexicon: Lexicon, members: Sequence[Symbols], ask: Ask, rng: Generator) -> Lexicon:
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

    def fits(token: int, other: int) -> bool:
        gaps = contexts[other].values()
        return all(ask((*before, *lexicon.spell((str(token),), rng), *after)) for before, after in gaps)

    groups: list[list[int]] = []
    for token, spellings in enumerate(lexicon.spellings):
        for group in groups if len(spellings) == 1 and contexts[token] else ():
            leader = group[0]
            alike = len(lexicon.spellings[leader]) == 1 and (token in lexicon.keywords) == (leader in lexicon.keywords)
            if alike and contexts[leader] and fits(token, leader) and fits(leader, token):
                group.append(token)
                break
        else:
            groups.append([token])
    return lexicon.merged(groups)

"""Finds the keywords and character classes of raw text: from the sample alone, or by asking a teacher."""

import math
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from numpy.random import Generator

from gramga.rules import Symbols
from gramga.search.lexicon import Lexicon, pieces, runs

Ask = Callable[[Symbols], bool]

GROUPS = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
GROUP_OF = {character: group for group in GROUPS for character in group}
SMALLEST_CLASS = 5
ROLE_SHARE = 0.3  # characters are no class if their neighbours tell more than this share of which they are
KEYWORD_SHARE = 0.02  # of the strings, that a keyword must be in
PROBED_RUNS, PROBES, PROBED_SITES, PROBED_CONTEXTS = 400, 3, 20, 30


def entropy(values: Iterable[Hashable]) -> float:
    counts = Counter(values).values()
    total = sum(counts)
    return -sum(count / total * math.log2(count / total) for count in counts)


def recurring_runs(members: Sequence[Symbols]) -> list[Symbols]:
    """Runs of letters that come up far more often than random letters would."""
    counts = Counter(p for member in members for run in runs(member) for p in pieces(run) if p[0].isalpha())
    by_length = Counter(len(piece) for piece in counts.elements())
    letters = min(26.0, len({letter for piece in counts for letter in piece}))
    least = {n: max(2, KEYWORD_SHARE * len(members), 5 - n + 2.5 * runs * letters**-n) for n, runs in by_length.items()}
    return [piece for piece, count in counts.items() if count >= least[len(piece)]]


def class_of(group: str, sites: Sequence[tuple[Hashable, str]], rng: Generator) -> list[str]:
    """The members of a class, or none. A site is a character of the group, after its context."""
    characters = [character for _, character in sites]
    seen = sorted(set(characters))
    if len(seen) < SMALLEST_CLASS:
        return []
    # Shuffling shows how much the contexts would seem to tell by chance.
    shuffled = zip((context for context, _ in sites), rng.permutation(characters).tolist(), strict=True)
    if entropy(shuffled) - entropy(sites) > ROLE_SHARE * entropy(characters):
        return []
    expected = len(group) * (1 - (1 - 1 / len(group)) ** len(sites))
    return list(group) if 1.4 * len(seen) >= expected else seen


def guess_lexicon(members: Sequence[Symbols], rng: Generator) -> Lexicon | None:
    """None unless the members look like raw text: fields of many characters, set off by others."""
    alphabet = {symbol for member in members for symbol in member}
    if len(alphabet) <= SMALLEST_CLASS or all(map(str.isalpha, alphabet)):
        return None
    keywords = recurring_runs(members)
    draft = Lexicon.of((), keywords)
    sites: dict[str, list[tuple[Hashable, str]]] = defaultdict(list)
    for member in members:
        parts = ["".join(part) if len(part) == 1 else f"{part}" for part in draft.parts(member)]
        kinds = ["", *(GROUP_OF.get(part, part) for part in parts), ""]
        for place, part in enumerate(parts):
            if part in GROUP_OF:
                sites[GROUP_OF[part]].append(((kinds[place], kinds[place + 2]), part))
    classes = [found for group in sites if (found := class_of(group, sites[group], rng))]
    if not classes:
        return None
    # Numbers often have no leading zero.
    firsts = [p[0] for member in members for run in runs(member) for p in pieces(run) if p[0].isdigit() and len(p) > 1]
    for found in classes:
        if "0" in found and "0" not in firsts and len(firsts) > 3 * len(found):
            found.remove("0")
    return Lexicon.of(classes, keywords)


def probe_lexicon(members: Sequence[Symbols], ask: Ask, rng: Generator) -> Lexicon:
    """A character is open if others of its group may stand for it. A run with none open is a keyword."""
    keywords: set[Symbols] = set()
    sites: dict[tuple[Hashable, ...], tuple[Symbols, Symbols]] = {}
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
                sites.setdefault(kind, (member[:at], member[at + 1 :]))

    # The first site of each coarse kind comes before the second of any.
    ranks: Counter[Hashable] = Counter()
    order = []
    for key, site in sites.items():
        order.append((ranks[key[:3]], site))
        ranks[key[:3]] += 1
    chosen = [site for _, site in sorted(order)[:PROBED_SITES]]
    classes = defaultdict(list)
    for character in GROUP_OF:
        classes[tuple(ask((*before, character, *after)) for before, after in chosen)].append(character)
    if not sites and len({symbol for keyword in keywords for symbol in keyword}) <= SMALLEST_CLASS:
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
        sites = contexts[other].values()
        return all(ask((*before, *lexicon.spell((str(token),), rng), *after)) for before, after in sites)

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

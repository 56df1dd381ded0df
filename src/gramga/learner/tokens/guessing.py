"""Finds the keywords and character classes of raw text from the sample alone."""

import math
import re
import string
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from numpy.random import Generator

from gramga.learner.tokens.clustering import word_classes
from gramga.learner.tokens.lexicon import Lexicon, pieces, runs
from gramga.rules import Symbols

GROUPS = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
GROUP_OF = {character: group for group in GROUPS for character in group}
SMALLEST_CLASS = 5
ROLE_SHARE = 0.3  # characters are no class if their neighbours tell more than this share of which they are
KEYWORD_SHARE = 0.02  # of the strings, that a keyword must be in
COMMON_SHARE = 0.15  # a word in that many is a keyword wherever it stands
OPEN_SHARE = 0.05  # a place is open to any word if this share of the words there are rare
SMALLEST_LIST = 6  # keywords with the same neighbours that become one token
FREE_LENGTHS, FREE_MEAN = 3, 2.2  # runs of letters with this many lengths, and this mean, may have any length
FIELDS = re.compile(r"([^\W\d_]+|\d+)")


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


def keywords_of(members: Sequence[Symbols]) -> list[Symbols]:
    """The recurring runs, without those that are just popular values of a field in which rare words stand too."""
    recurring = {"".join(run) for run in recurring_runs(members)}
    texts = [["", *FIELDS.split("".join(member)), ""] for member in members]  # runs are at the even places
    spread = Counter(word for text in texts for word in recurring.intersection(text))
    common = {word for word, count in spread.items() if count >= max(COMMON_SHARE * len(members), SMALLEST_LIST)}
    places: dict[Hashable, list[str]] = defaultdict(list)
    for text in texts:
        kinds = [run if run in common else run.isdigit() for run in text]
        for at in range(2, len(text) - 1, 2):
            if text[at].isalpha():
                places[kinds[at - 2], text[at - 1], text[at + 1], kinds[at + 2]].append(text[at])
    openness: dict[str, list[float]] = defaultdict(list)
    for words in places.values():
        rare = sum(word not in recurring for word in words)
        for word in words if len(words) > 1 else ():
            openness[word].append(rare / (len(words) - 1))
    return [
        tuple(word) for word in recurring if word in common or sum(openness[word]) <= OPEN_SHARE * len(openness[word])
    ]


def with_lists(lexicon: Lexicon, members: Sequence[Symbols]) -> Lexicon:
    """With one token for each long list of keywords that have the same neighbours, such as the months."""
    lexicon = lexicon.extended(members)
    classes = word_classes([lexicon.read(member) for member in members])
    groups = (sorted(lexicon.keywords & {int(t) for (t,) in group}) for group in (classes.spellings if classes else ()))
    lists = [group for group in groups if len(group) >= SMALLEST_LIST]
    listed = {token for group in lists for token in group}
    return lexicon.merged(lists + [[token] for token in range(len(lexicon.spellings)) if token not in listed])


def with_free_runs(lexicon: Lexicon, members: Sequence[Symbols]) -> Lexicon:
    """With one token for a whole run of a class of letters, if the runs look like words."""
    lengths = defaultdict(list)
    for member in members:
        for token, run in groupby(lexicon.read(member)):
            lengths[int(token)].append(len(list(run)))
    letters = {token for token, group in enumerate(lexicon.spellings) if len(group) > 1 and group[0][0].isalpha()}
    free = (t for t, seen in lengths.items() if len({*seen}) >= FREE_LENGTHS and sum(seen) >= FREE_MEAN * len(seen))
    return replace(lexicon, repeated=frozenset(letters.intersection(free) - lexicon.keywords))


def class_of(group: str, occurrences: Sequence[tuple[Hashable, str]], rng: Generator) -> list[str]:
    """The members of a class, or none. A occurrence is a character of the group, after its context."""
    characters = [character for _, character in occurrences]
    seen = sorted(set(characters))
    if len(seen) < SMALLEST_CLASS:
        return []
    # Shuffling shows how much the contexts would seem to tell by chance.
    shuffled = zip((context for context, _ in occurrences), rng.permutation(characters).tolist(), strict=True)
    if entropy(shuffled) - entropy(occurrences) > ROLE_SHARE * entropy(characters):
        return []
    expected = len(group) * (1 - (1 - 1 / len(group)) ** len(occurrences))
    return list(group) if 1.4 * len(seen) >= expected else seen


def guess_lexicon(members: Sequence[Symbols], rng: Generator) -> Lexicon | None:
    """None unless the members look like raw text: fields of many characters, set off by others."""
    alphabet = {symbol for member in members for symbol in member}
    if len(alphabet) <= SMALLEST_CLASS or all(map(str.isalpha, alphabet)):
        return None
    keywords = keywords_of(members)
    draft = Lexicon.of((), keywords)
    occurrences: dict[str, list[tuple[Hashable, str]]] = defaultdict(list)
    for member in members:
        parts = ["".join(part) if len(part) == 1 else f"{part}" for part in draft.parts(member)]
        kinds = ["", *(GROUP_OF.get(part, part) for part in parts), ""]
        for place, part in enumerate(parts):
            if part in GROUP_OF:
                occurrences[GROUP_OF[part]].append(((kinds[place], kinds[place + 2]), part))
    classes = [found for group in occurrences if (found := class_of(group, occurrences[group], rng))]
    only_keywords = all(group == string.digits for group in occurrences) and max(map(len, keywords), default=0) > 2
    if not classes and not only_keywords:
        return None
    # Numbers often have no leading zero.
    firsts = [p[0] for member in members for run in runs(member) for p in pieces(run) if p[0].isdigit() and len(p) > 1]
    for found in classes:
        if "0" in found and "0" not in firsts and len(firsts) > 3 * len(found):
            found.remove("0")
    return with_free_runs(with_lists(Lexicon.of(classes, keywords), members), members)

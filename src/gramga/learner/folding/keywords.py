"""Which words are keywords, and which of those are brackets."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from gramga.learner.brackets import MOST_OPENERS, enclosers, summands
from gramga.learner.folding.scanning import Lexeme
from gramga.learner.folding.settings import SETTINGS

Lines = Sequence[Sequence[Lexeme]]
MOST_KEYWORDS = 100


def cover(neighbours: dict[str, set[str]], counts: Counter[str]) -> set[str]:
    """Few words, of which each pair of neighbours holds one. If many pairs are left, names do stand side by side."""
    found: list[str] = []
    degrees = {word: len(others) for word, others in neighbours.items()}
    while degrees and len(found) < MOST_KEYWORDS:
        if degrees[word := max(degrees, key=lambda word: (degrees[word], counts[word]))] < 2:
            break
        found.append(word)
        del degrees[word]
        for other in neighbours[word] & degrees.keys():
            degrees[other] -= 1

    def attachment(word: str) -> float:
        return len(neighbours[word]) / counts[word]

    left = [word for word, degree in degrees.items() if degree]
    for word in sorted(left, key=attachment, reverse=True) if len(left) <= 2 * SETTINGS.longest_list else ():
        found += [word] * bool(neighbours[word].difference(found))
    kept = set(found)
    for word in sorted(found, key=attachment):
        if neighbours[word] <= kept - {word}:
            kept.remove(word)
    return kept


def names_in(lines: Lines) -> Counter[str]:
    """How often each word stands where no keyword would: with a comma, an end or a tight sign on either side."""

    def is_bound(lexeme: Lexeme, space: str) -> bool:
        is_tight = lexeme.kind == "sign" and not space and lexeme.text not in "([{}]);"
        return is_tight or lexeme.text == "," or (lexeme.kind == "end" and not space)

    return Counter(
        own.text
        for line in lines
        for left, own, right in zip([Lexeme("", "end", ""), *line], line, line[1:], strict=False)
        if own.kind == "word" and is_bound(left, own.space) and is_bound(right, right.space)
    )


def keywords_of(lines: Lines) -> set[str]:
    """In most formats two names never stand side by side, so one of the two is a keyword.

    So is a word beside others that each sample has once, or that always leads a number or a string.
    """
    neighbours: dict[str, set[str]] = defaultdict(set)
    leads: Counter[str] = Counter()
    for left, right in (pair for line in lines for pair in pairwise(line)):
        if left.kind == right.kind == "word" and "\n" not in right.space:
            neighbours[left.text].add(right.text)
            neighbours[right.text].add(left.text)
        leads[left.text] += right.space == " " and right.kind in ("number", "string")
    counts = Counter(lexeme.text for line in lines for lexeme in line if lexeme.kind == "word")
    holders = Counter(text for line in lines for text in {lexeme.text for lexeme in line})
    constant = {word for word in neighbours if holders[word] == counts[word] >= SETTINGS.nearly_all * len(lines)}
    names = {word for word, count in names_in(lines).items() if count > counts[word] / 10}
    pairs = [
        {word, other} for word, others in neighbours.items() if word not in constant for other in others - constant
    ]
    names |= {word for word in neighbours if holders[word] == 1}
    if sum(pair <= names for pair in pairs) > max(2 * SETTINGS.few, len(pairs) / 20):
        return constant
    return cover(neighbours, counts) | constant | {word for word in neighbours if leads[word] == counts[word] > 1}


def word_brackets(lines: Lines, keywords: set[str]) -> dict[str, str]:
    """Openers and their closers, such as `function`, `if` and `do`, whose counts add up to those of `end`."""
    letters = {word: chr(number) for number, word in enumerate(sorted(keywords))}
    strings = ["".join(letters.get(lexeme.text, "") for lexeme in line) for line in lines]
    common = [letter for letter, _ in Counter("".join(strings)).most_common()]
    counts = {letter: np.array([string.count(letter) for string in strings]) for letter in common}
    closers: dict[str, str] = {}
    for closer in (letter for letter in common if letter not in closers):
        free = {letter: own for letter, own in counts.items() if letter not in {closer, *closers, *closers.values()}}
        for openers in summands(counts[closer], free, MOST_OPENERS):
            trial = closers | dict.fromkeys(openers, closer)
            depths = (accumulate((letter in openers) - (letter == closer) for letter in each) for each in strings)
            if all(enclosers(string, trial) for string in strings) and any(2 in each for each in depths):
                closers = trial
                break
    words = {letter: word for word, letter in letters.items()}
    return {words[opener]: words[closer] for opener, closer in closers.items()}

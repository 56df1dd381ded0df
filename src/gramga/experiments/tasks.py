"""Tasks, and the languages of the two papers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from gramga._support.files import PathLike
from gramga._support.seeds import stream_seed
from gramga.errors import InputError
from gramga.examples import Examples
from gramga.examples.readers import read_examples
from gramga.grammar import Grammar
from gramga.grammar.sampling import Sampler, mutants
from gramga.parsing.recognition import is_member
from gramga.rules import Symbols

LONGEST = 30
MEAN_LENGTH, SHORT_MEAN_LENGTH = 12, 5
TRIES = 40  # for each string wanted, before a language is taken to have no more


@dataclass(frozen=True)
class Task:
    name: str
    train: Examples
    test: Examples | None = None
    target: Grammar | None = None  # the teacher, for the methods that need one
    settings: Mapping[str, Any] = field(default_factory=dict)  # of a genetic algorithm's `Preset`

    @classmethod
    def from_grammar(
        cls, name: str, target: Grammar, count: int = 100, *, seed: int = 0, near_misses: bool = True
    ) -> Self:
        """Up to `count` distinct members and non-members to train on, and as many others to test on."""
        rng, used, alphabet = np.random.default_rng(seed), set[Symbols](), target._once(Sampler).alphabet
        train, test = (draw(target, alphabet, count, MEAN_LENGTH, used, rng, near_misses) for _ in range(2))
        return cls(name, train, test, target)


def draw(
    target: Grammar,
    alphabet: Symbols,
    count: int,
    mean: float,
    used: set[Symbols],
    rng: Generator,
    near_misses: bool = False,
) -> Examples:
    """Lankhorst's 5.2.1: no repeats, and Poisson lengths. Non-members are random strings or near misses."""
    lengths = [length for length in rng.poisson(mean, TRIES * count).tolist() if length <= LONGEST]
    sampler = target._once(Sampler)
    pools = {n: sampler.draw(lengths.count(n), n, n, stream_seed(rng)) or [] for n in sorted({*lengths})}
    members = [pools[length].pop() for length in lengths if pools[length]]
    if not members:
        raise InputError(f"the grammar has no member of about {mean} symbols to draw")
    if near_misses:
        others = list(mutants(members, alphabet, rng))
    else:
        others = [tuple(alphabet[k] for k in rng.integers(len(alphabet), size=n)) for n in lengths[: 8 * count]]
    positive = [string for string in dict.fromkeys(members) if string not in used][:count]
    negative = list(islice((s for s in dict.fromkeys(others) if s not in used and not is_member(target, s)), count))
    used.update(positive, negative)
    return Examples(positive, negative, symbols=target.symbols)


# The grammar, then Table 5.1's nonterminals, rules and longest body. Tomita's 2 to 7 stand for languages 1 to 6.
LANKHORST_LANGUAGES = {
    "tomita1": ("S -> 'a' S |", 2, 4, 2),
    "tomita2": ("S -> 'a' 'b' S |", 2, 4, 2),
    "tomita3": ("S -> 'b' S | 'a' O |\nO -> 'a' S | 'b' 'b' E |\nE -> 'b' 'b' E | 'a' O |", 6, 14, 2),
    "tomita4": ("S -> B | B 'a' S\nB -> 'b' | 'b' 'b' |", 5, 14, 2),
    "tomita5": ("S -> 'a' A | 'b' B |\nA -> 'a' S | 'b' C\nB -> 'b' S | 'a' C\nC -> 'a' B | 'b' A", 8, 14, 2),
    "tomita6": ("S -> 'a' A | 'b' B |\nA -> 'a' B | 'b' S\nB -> 'a' S | 'b' A", 4, 8, 2),
    "tomita7": ("S -> B A B A\nA -> 'a' A |\nB -> 'b' B |", 5, 8, 2),
    "equal-ab": ("S -> 'a' S 'b' S | 'b' S 'a' S |", 3, 8, 3),
    "parentheses": ("S -> '(' S ')' S |", 2, 4, 2),
    "palindromes": ("S -> 'a' S 'a' | 'b' S 'b' |", 2, 4, 3),
    "micro-english": ("S -> NP VP\nNP -> 'det' 'n' | 'n' | NP PP\nPP -> 'prep' NP\nVP -> 'v' NP | VP PP", 4, 10, 2),
}
CHOUBEY_LANGUAGES = {
    "L1": "S -> '0' S |",
    "L2": "S -> '1' M | '0' S M\nM -> S M |",
    "L3": "S -> '1' S | '0' L\nL -> S |",
    "L4": "S -> '1' '0' S |",
    "L5": "S -> '0' S '1' |",
    "L6": "S -> '0' S '1' '1' |",
    "L7": "S -> '0' S | '1'",
}


def lankhorst_tasks(tomita: PathLike | None = None, seed: int = 0) -> list[Task]:
    """`tomita` is a folder with Tomita's own lists, as tomita_1.txt to tomita_7.txt over a and b."""
    tasks = []
    for number, (name, (text, *sizes)) in enumerate(LANKHORST_LANGUAGES.items(), 1):
        target, rng, used = Grammar.from_text(text), np.random.default_rng([seed, number]), set[Symbols]()
        is_tomita = name.startswith("tomita")
        alphabet = ("a", "b") if is_tomita else target.terminals
        if is_tomita and tomita is not None:
            train = read_examples(Path(tomita, f"tomita_{number}.txt"))
            used.update(train.positive, train.negative)
        else:
            train = draw(target, alphabet, *((12, SHORT_MEAN_LENGTH) if is_tomita else (100, MEAN_LENGTH)), used, rng)
        settings: dict[str, Any] = dict(zip(("nonterminals", "rules", "max_body"), sizes, strict=True))
        settings |= {"population": 100, "fitness": "f3"} if name == "micro-english" else {}
        tasks.append(Task(name, train, draw(target, alphabet, 100, MEAN_LENGTH, used, rng), target, settings))
    return tasks


def shortest_first(target: Grammar, alphabet: Symbols, count: int = 25) -> Examples:
    """Choubey and Kharat's corpus: the shortest members and the shortest non-members."""
    strings = (string for length in range(LONGEST) for string in product(alphabet, repeat=length))
    others = islice((string for string in strings if not target.accepts(string)), count)
    return Examples(target.shortest(count), others, symbols=target.symbols)


def choubey_tasks() -> list[Task]:
    targets = {name: Grammar.from_text(text) for name, text in CHOUBEY_LANGUAGES.items()}
    return [Task(name, shortest_first(target, ("0", "1")), target=target) for name, target in targets.items()]

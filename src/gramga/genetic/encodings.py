"""Chromosomes of a fixed size, one gene a rule. A population is a 2-D array with a chromosome in each row."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gramga._core.genetic.decoding import BlockDecoder, Decoder, IntervalDecoder, SymbolicDecoder
from gramga._support import limits
from gramga._support.seeds import choose_seed
from gramga.errors import InputError, InputTypeError, whole_number
from gramga.grammar import Grammar
from gramga.grammar.simplification import trim
from gramga.rules import Rule, Symbol, SymbolKind, completed, decode, default_name, symbol_kind

Chromosomes = NDArray[Any]

MOST_SYMBOLS = 65_535


@dataclass(frozen=True)
class Encoding(ABC):
    """A subclass gives a gene's size, how to write one, and a compiled decoder that reads one."""

    terminals: tuple[str, ...]
    nonterminals: int
    rules: int
    max_body: int
    symbols: SymbolKind | None = None

    decoder_type: ClassVar[type[Decoder]]

    def __post_init__(self) -> None:
        terminals = tuple(self.terminals)
        if not terminals or not all(isinstance(t, str) and t for t in terminals) or len({*terminals}) < len(terminals):
            raise InputError(f"terminals must be distinct, non-empty strings, not {terminals!r:.80}")
        object.__setattr__(self, "terminals", terminals)
        object.__setattr__(self, "symbols", symbol_kind(self.symbols, terminals))
        for size in ("nonterminals", "rules", "max_body"):
            object.__setattr__(self, size, whole_number(size, getattr(self, size), 1))
        limits.check_limit("the number of symbols", self.symbol_count, MOST_SYMBOLS)
        limits.check_limit("the size of the grammar", self.rules * (self.max_body + 1), limits.GRAMMAR_SIZE)

    @property
    @abstractmethod
    def gene_bits(self) -> int: ...

    @abstractmethod
    def gene(self, head: int, body: Sequence[int]) -> str:
        """A rule as a string of bits. Nonterminals are numbered first, then terminals."""

    @property
    def symbol_count(self) -> int:
        return self.nonterminals + len(self.terminals)

    @cached_property
    def bits(self) -> int:
        return self.rules * self.gene_bits

    @cached_property
    def domains(self) -> tuple[int, ...]:
        """How many values each locus has; the pattern repeats along the chromosome."""
        return (2,)

    @cached_property
    def locus_bits(self) -> int:
        return 1

    @cached_property
    def length(self) -> int:
        """The number of loci, the units that crossover and mutation work on."""
        return self.bits // self.locus_bits

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.uint16 if self.locus_bits == 16 else np.uint8)

    @cached_property
    def width(self) -> int:
        """The number of columns in a population. Bits are packed, as by `numpy.packbits`."""
        return -(-self.bits // (8 * self.dtype.itemsize))

    @cached_property
    def decoder(self) -> Decoder:
        return self.decoder_type(self.nonterminals, len(self.terminals), self.rules, self.max_body, self.gene_bits)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.terminals, self.nonterminals, self.rules, self.max_body, self.symbols)

    def as_bytes(self, population: Any) -> NDArray[np.uint8]:
        """The checked rows, as the core reads them."""
        if not isinstance(population, np.ndarray) or population.dtype != self.dtype:
            found = getattr(population, "dtype", type(population).__name__)
            raise InputTypeError(f"chromosomes must be a NumPy array of {self.dtype}, not of {found}")
        if population.ndim != 2 or population.shape[1] != self.width:
            raise InputError(f"expected rows of {self.width} columns, not an array of shape {population.shape}")
        rows = np.ascontiguousarray(population)
        return rows.view(np.uint8) if self.locus_bits == 16 else rows

    def from_bytes(self, rows: NDArray[np.uint8]) -> Chromosomes:
        return rows.view(np.uint16) if self.locus_bits == 16 else rows

    def random(self, count: int, seed: "int | np.random.Generator | None" = None) -> Chromosomes:
        limits.check_memory("the population", whole_number("count", count) * self.width * self.dtype.itemsize)
        return self.draw(
            count, seed if isinstance(seed, np.random.Generator) else np.random.default_rng(choose_seed(seed))
        )

    def draw(self, count: int, rng: "np.random.Generator") -> Chromosomes:
        population = rng.integers(0, 256, (count, self.width), np.uint8)
        population[:, -1] &= 0xFF << -self.bits % 8 & 0xFF
        return population

    def from_bits(self, bits: str) -> Chromosomes:
        """A chromosome from a string of 0 and 1. White space is ignored."""
        digits = "".join(bits.split()) if isinstance(bits, str) else ""
        if len(digits) != self.bits or digits.strip("01"):
            raise InputError(f"expected a string of {self.bits} digits 0 and 1, not {bits!r:.60}")
        packed = np.packbits(np.frombuffer(digits.encode(), np.uint8) - ord("0"))
        chromosome = packed.view(self.dtype.newbyteorder(">")).astype(self.dtype)
        self.as_bytes(chromosome[None])
        return chromosome

    def decode_rules(self, chromosome: Chromosomes) -> list[Rule]:
        """Each gene's rule, in order. The nonterminals are S, A, B and so on."""
        if np.ndim(chromosome) != 1:
            raise InputError(f"a chromosome is one row, not an array of shape {np.shape(chromosome)}")
        (row,) = self.as_bytes(chromosome[None] if isinstance(chromosome, np.ndarray) else chromosome)
        return decode(self.decoder.code(row), self.terminals)

    def decode(self, chromosome: Chromosomes) -> Grammar:
        rules = completed(self.decode_rules(chromosome))
        return Grammar(trim(rules) if self.decoder.trims else rules, self.symbols)

    def encode(self, grammar: Grammar | Iterable[Rule]) -> Chromosomes:
        """A chromosome of a grammar, or of rules as `decode_rules` gives them. Spare genes repeat the last."""
        if isinstance(grammar, Grammar) and grammar.has_classes:
            raise InputError("a chromosome holds neither classes nor tokens; write each choice of terminal as a rule")
        rules = list(grammar.rules if isinstance(grammar, Grammar) else grammar)
        names = [default_name(number) for number in range(self.nonterminals)]
        heads = list(dict.fromkeys(head for head, _ in rules))
        if isinstance(grammar, Grammar) and (heads[0] != names[0] or not {*heads} <= {*names}):
            names[: len(heads)] = heads[: self.nonterminals]
            names[len(heads) :] = [names[0]] * (self.nonterminals - len(heads))
        symbols: list[Symbol] = [*names, *self.terminals]
        numbers = {symbol: number for number, symbol in reversed(list(enumerate(symbols)))}
        if len(rules) > self.rules:
            rules = [rule for rule in rules if rule.body != (rule.head,)] or rules[:1]
        if not 0 < len(rules) <= self.rules or any(len(body) > self.max_body for _, body in rules):
            raise InputError(f"the encoding holds up to {self.rules} rules of up to {self.max_body} symbols")
        if missing := {symbol for head, body in rules for symbol in (head, *body)} - numbers.keys():
            raise InputError(f"the encoding has no number left for {sorted(map(repr, missing))[0]}")
        genes = [self.gene(numbers[head], [numbers[symbol] for symbol in body]) for head, body in rules]
        return self.from_bits("".join(genes + genes[-1:] * (self.rules - len(genes))))


class IntervalEncoding(Encoding):
    """Lankhorst's (5.1) to (5.3): each gene is a binary fraction, and every one is a legal rule."""

    decoder_type = IntervalDecoder

    @cached_property
    def intervals(self) -> int:
        return int((self.max_body + 1) * self.nonterminals * self.symbol_count**self.max_body)

    @property
    def gene_bits(self) -> int:
        return (self.intervals - 1).bit_length()

    def gene(self, head: int, body: Sequence[int]) -> str:
        interval = len(body) * self.nonterminals + head
        for digit in [*body, *[0] * (self.max_body - len(body))]:
            interval = interval * self.symbol_count + digit
        first_inside = -(-(interval << self.gene_bits) // self.intervals)
        return f"{first_inside:0{self.gene_bits}b}"


class SymbolicEncoding(Encoding):
    """Lankhorst's vectors of symbol numbers. The number after the last terminal's is the end marker."""

    decoder_type = SymbolicDecoder

    @cached_property
    def domains(self) -> tuple[int, ...]:
        return (self.nonterminals, *[self.symbol_count + 1] * self.max_body)

    @cached_property
    def locus_bits(self) -> int:
        return 8 if self.symbol_count < 256 else 16

    @property
    def gene_bits(self) -> int:
        return (self.max_body + 1) * self.locus_bits

    @cached_property
    def highest(self) -> Chromosomes:
        return np.array([domain - 1 for domain in self.domains] * self.rules, self.dtype)

    def gene(self, head: int, body: Sequence[int]) -> str:
        loci = [head, *body, *[self.symbol_count] * (self.max_body - len(body))]
        return "".join(f"{locus:0{self.locus_bits}b}" for locus in loci)

    def as_bytes(self, population: Any) -> NDArray[np.uint8]:
        rows = super().as_bytes(population)
        if (population > self.highest).any():
            row, column = np.argwhere(population > self.highest)[0]
            value, highest = population[row, column], self.highest[column]
            raise InputError(f"row {row}, column {column}: {value} is out of range; the highest is {highest}")
        return rows

    def draw(self, count: int, rng: "np.random.Generator") -> Chromosomes:
        return rng.integers(0, self.highest, (count, self.width), self.dtype, endpoint=True)


@dataclass(frozen=True)
class BlockEncoding(Encoding):
    """Choubey and Kharat's blocks of bits, by default at their sizes. Decoding drops useless rules."""

    nonterminals: int = 4
    rules: int = 20
    max_body: int = 4

    decoder_type = BlockDecoder

    @property
    def code_bits(self) -> int:
        """One bit for the kind, then enough for the variables, or the terminals and one epsilon."""
        return 1 + max(self.nonterminals - 1, len(self.terminals)).bit_length()

    @property
    def gene_bits(self) -> int:
        return (self.max_body + 1) * self.code_bits

    def gene(self, head: int, body: Sequence[int]) -> str:
        half = 1 << self.code_bits - 1
        codes = [symbol if symbol < self.nonterminals else half + symbol - self.nonterminals for symbol in body]
        epsilons = [2 * half - 1] * (self.max_body - len(body))
        return "".join(f"{code:0{self.code_bits}b}" for code in (head, *codes, *epsilons))


ENCODINGS: dict[str, type[Encoding]] = {
    "interval": IntervalEncoding,
    "symbolic": SymbolicEncoding,
    "block": BlockEncoding,
}

"""A population of single rules that earn strength by a bucket brigade (Lankhorst 5.3, after Holland)."""

from dataclasses import replace

import numpy as np

from gramga._support.seeds import choose_seed
from gramga.errors import whole_number
from gramga.examples import Examples
from gramga.genetic.encodings import Encoding
from gramga.genetic.evolution import Evolution, Record, diversity
from gramga.genetic.fitness import Fitness, PopulationJudge
from gramga.genetic.operators import Indices, point_mutation, rank_selection, two_point_crossover
from gramga.grammar import Grammar
from gramga.parsing.trees import Tree
from gramga.rules import Nonterminal, Rule, Symbol, completed
from gramga.teachers import Teacher

BID = 0.1  # the share of its strength that a rule pays when it takes part in a parse
TAX = 0.02
AUCTIONS = 8  # in a generation
STRINGS = 4  # of each label, for an auction's winners to parse
REPLACED = 0.1


def symbol_of(node: Tree | str | bytes) -> Symbol:
    if isinstance(node, Tree):
        return Nonterminal(node.label)
    return node.decode("latin-1") if isinstance(node, bytes) else node


def rule_of(node: Tree) -> Rule:
    return Rule(Nonterminal(node.label), tuple(map(symbol_of, node.children)))


class BucketBrigade(Evolution):
    """`population` has one rule in each row. Up to `encoding.rules` of them act together as a grammar."""

    def __init__(
        self,
        examples: Examples,
        encoding: Encoding,
        population: int = 50,
        *,
        fitness: Fitness = "f2",
        teacher: Teacher | None = None,
        seed: int | None = None,
        workers: int = 1,
    ) -> None:
        self.seed = choose_seed(seed)
        self.judge = PopulationJudge(encoding, examples, fitness, teacher, self.seed, workers)
        self.team_size, self.encoding = encoding.rules, replace(encoding, rules=1)
        self.rng = np.random.default_rng(self.seed)
        self.population = self.encoding.random(whole_number("population", population, 2), self.rng)
        self.rules = [self.encoding.decode_rules(row)[0] for row in self.population]
        self.strengths = np.ones(population)
        self.champion: list[Rule] = []
        self.history = []
        self.take_in([self.auction()])

    @property
    def best(self) -> Grammar:
        return self.grammar(self.champion)

    def grammar(self, rules: list[Rule]) -> Grammar:
        return Grammar(completed(rules), self.encoding.symbols)

    def auction(self) -> Indices:
        """The rules with the highest bids, which are their strengths with noise."""
        bids = self.strengths * self.rng.lognormal(size=len(self.strengths))
        return np.argsort(-bids, kind="stable")[: self.team_size]

    def pay(self, tree: Tree, owners: dict[Rule, int], reward: float) -> None:
        """The root gets the reward, and each rule passes its bid on to the rules that supplied its parts."""
        changes = np.zeros(len(self.strengths))
        nodes = [node for _, node in tree.walk() if isinstance(node, Tree)]
        for node in nodes:
            suppliers = [owners[rule_of(child)] for child in node.children if isinstance(child, Tree)]
            buyer = owners[rule_of(node)]
            if suppliers:
                bid = BID * self.strengths[buyer] / len(nodes)
                changes[buyer] -= bid
                np.add.at(changes, suppliers, bid / len(suppliers))
        if reward > 0:
            changes[owners[rule_of(tree)]] += reward
        self.strengths += changes
        if reward < 0:  # a wrong parse is every participant's fault
            self.strengths[list({owners[rule_of(node)] for node in nodes})] *= 1 - BID

    def step(self) -> None:
        examples, teams = self.judge.examples, [self.auction() for _ in range(AUCTIONS)]
        for team in teams:
            owners = {self.rules[index]: index for index in team[::-1].tolist()}
            grammar = self.grammar(list(owners))
            for strings, reward in ((examples.positive, 1), (examples.negative, -1)):
                for index in self.rng.integers(len(strings), size=STRINGS) if strings else ():
                    if grammar.accepts(strings[index]):
                        self.pay(grammar.parse(strings[index]), owners, reward)
        self.take_in([*teams, np.argsort(-self.strengths, kind="stable")[: self.team_size]])
        self.strengths *= 1 - TAX
        count = max(2, round(REPLACED * len(self.rules)))
        parents = self.population[rank_selection(self.strengths, count, self.rng)]
        children = point_mutation(two_point_crossover(parents, self.encoding, self.rng), self.encoding, self.rng)
        newborn = self.strengths.mean()
        for place, child in zip(np.argsort(self.strengths, kind="stable"), children, strict=False):
            if (rule := self.encoding.decode_rules(child)[0]) not in self.rules:
                self.population[place], self.rules[place], self.strengths[place] = child, rule, newborn

    def take_in(self, teams: list[Indices]) -> None:
        candidates = [self.champion, *([self.rules[index] for index in team] for team in teams)]
        counts = self.judge.count_grammars([self.grammar(rules) for rules in candidates])
        scores = self.judge.score(counts)
        leader = int(scores.argmax())
        self.champion = candidates[leader]
        self.solved = bool(counts.solved[leader])
        spread = diversity(self.population, self.encoding)
        self.history.append(Record(len(self.history), float(scores[leader]), float(scores[1:].mean()), spread))

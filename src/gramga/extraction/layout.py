"""A copy of a grammar's rules in which each column has rules of its own, so that a parse tells what goes where.

The alternatives of a choice share their columns, which keeps the table of a log with many templates narrow.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from gramga._core.trees.rows import Role
from gramga.grammar.expressions import Alternatives, Group, Items, Repeat, Tallied, nonterminals_in
from gramga.grammar.fields import Fields, is_blank
from gramga.grammar.syntax import Syntax
from gramga.grammar.weights import bare, tally_and_item, weight_and_items
from gramga.rules import Nonterminal, namer

TEMPLATE = "template"
DEEPEST, MOST_RULES = 6, 20_000  # past these, a flat row has a rule's text, and not its fields


class Record:
    """The columns of a row, or of an object within one."""

    def __init__(self, names: Iterable[str]) -> None:
        self.columns: dict[tuple[str, bool, int], str] = {}
        self.places: dict[str, int] = {}
        self.used: Counter[tuple[str, bool]] = Counter()  # so far, by the alternatives that led here
        self.fresh = namer(names)  # so the second Name is no Name2, if a rule has that name

    def column(self, name: str, lists: dict[str, str] | None) -> str:
        if lists and name in lists:
            return lists[name]
        self.used[kind := (name, lists is not None)] += 1
        if (key := (*kind, self.used[kind])) not in self.columns:
            self.columns[key] = self.fresh(name) if name in self.places else name
            self.places[self.columns[key]] = len(self.places)
        return self.columns[key] if lists is None else lists.setdefault(name, self.columns[key])


class Place(NamedTuple):
    record: Record
    rule: Nonterminal
    lists: dict[str, str] | None = None  # within a repeat, the column that gathers each name
    depth: int = 0


def plain(item: Any) -> Any:
    return bare(((item,),))[0][0]


class Layout:
    def __init__(self, written: Syntax, fields: Fields, nested: bool) -> None:
        self.written, self.fields, self.nested = written, fields, nested
        self.rules: dict[Nonterminal, Alternatives] = {}
        self.roles: dict[Nonterminal, Role] = {}
        self.records: dict[Nonterminal, Nonterminal] = {}
        self.unwritten: list[Place] = []
        self.names = [TEMPLATE, *(head.name for head in written.definitions)]
        self.record_of(written.start)
        for place in self.unwritten:
            if place.rule in fields.whole:  # only the start can be
                self.rules[self.records[place.rule]] = ((self.filling(place, place.rule.name, (place.rule,)),),)
            else:
                self.rules[self.records[place.rule]] = self.choice(written.rules[place.rule], place)
        self.columns = tuple(self.unwritten[0].record.columns.values())
        self.has_lists = any(is_listed for _, is_listed, _ in self.unwritten[0].record.columns)
        self.syntax = replace(written, rules={**self.rules, **written.rules})

    def rule(self, alternatives: Alternatives) -> Nonterminal:
        self.rules[head := Nonterminal(f":{len(self.rules)}")] = alternatives
        return head

    def record_of(self, head: Nonterminal) -> Nonterminal:
        if head not in self.records:
            self.records[head] = self.rule(())
            self.unwritten.append(Place(Record(self.names), head, {} if self.fields.is_list(head) else None))
        return self.records[head]

    def filling(self, place: Place, name: str, items: Items, value: Any = None) -> Nonterminal:
        """A rule for those items, which puts a value into the next column of that name."""
        column, head = place.record.column(name, place.lists), self.rule((items,))
        self.roles[head] = Role(column, place.record.places[column], place.lists is not None, value)
        return head

    def template(self, items: Items) -> str:
        """As in `opened <Path> for <*>`."""

        def shown(item: Any) -> str:
            if not isinstance(item, str) and is_blank(item):
                return " "
            return item if isinstance(item, str) else f"<{item.name}>" if isinstance(item, Nonterminal) else "<*>"

        if len(items) == 1 and items[0] in self.written.rules and items[0] not in self.fields.whole:
            bodies = self.fields.syntax.rules[items[0]]  # type: ignore[index]
            items = bodies[0] if len(bodies) == 1 else items  # a rule that is one template
        gap = " " if self.written.tokens or self.written.symbols == "words" else ""
        return gap.join(map(shown, items)).strip(" ")

    def is_distinctive(self, items: Items) -> bool:
        """Whether the columns that an alternative fills may fail to show that it was taken."""
        if not self.nested and len(items) == 1 and items[0] in self.written.rules:
            return items[0] not in self.fields.whole
        return any(isinstance(item, str | Nonterminal) and item not in self.fields.varying for item in items)

    def choice(self, alternatives: Alternatives, place: Place) -> Alternatives:
        record, found = place.record, []
        is_told = len(alternatives) > 1 + self.fields.is_list(place.rule) and not self.fields.is_chosen
        is_told &= any(map(self.is_distinctive, bare(alternatives)))
        before, after = record.used, Counter[tuple[str, bool]]()
        for body in alternatives:
            record.used, items = before.copy(), weight_and_items(body)[1]
            if is_told and not (self.nested and len(items) == 1 and self.fields.is_bearing(plain(items[0]))):
                head = self.filling(place, TEMPLATE, (), self.template(bare((items,))[0]))
                found.append((head, *self.sequence(items, place), *body[len(items) :]))
            else:
                found.append((*self.sequence(items, place), *body[len(items) :]))
            after |= record.used
        record.used = after
        return tuple(found)

    def sequence(self, items: Items, place: Place) -> Items:
        found: list[Any] = []
        for is_nameless, run in groupby(items, lambda item: self.fields.is_nameless(plain(item))):
            if is_nameless:
                found.append(self.filling(place, place.rule.name, tuple(run)))
                continue
            listed = list(run)
            lists: dict[str, str] | None = None
            for item, following in zip(listed, [*listed[1:], ""], strict=True):
                # In X (',' X)*, the first X is one of the list.
                leads = is_several(following) and plain(item) in nonterminals_in(bare(((following,),)))
                lists = ({} if lists is None else lists) if leads or is_several(item) else None
                found.append(self.item(item, place if place.lists is not None else place._replace(lists=lists)))
                lists = lists if leads else None
        return tuple(found)

    def item(self, written: Any, place: Place) -> Any:
        tally, item = tally_and_item(written)
        if not self.fields.is_bearing(plain(item)):
            return written
        if isinstance(item, Group) and not self.fields.is_chosen and self.fields.is_union(bare(item.alternatives)):
            return self.filling(place, nonterminals_in(item.alternatives)[0].name, (item,))
        if isinstance(item, Group):
            return replace(item, alternatives=self.choice(item.alternatives, place))
        if isinstance(item, Repeat):
            repeat = replace(item, item=self.item(item.item, place))
            return Tallied(repeat, tally) if tally else repeat
        if item in self.fields.whole or item not in self.written.rules:
            return self.filling(place, item.name, (item,))
        if item == place.rule and self.fields.is_list(item):
            return self.records[item]
        if self.nested:
            return self.filling(place, item.name, (self.record_of(item),), dict)
        is_too_much = place.depth == DEEPEST or len(self.rules) > MOST_RULES
        if place.lists is not None or item in self.fields.recursive or is_too_much:
            return self.filling(place, item.name, (item,))
        return self.rule(self.choice(self.written.rules[item], Place(place.record, item, None, place.depth + 1)))


def is_several(written: Any) -> bool:
    return isinstance(item := tally_and_item(written)[1], Repeat) and item.most != 1

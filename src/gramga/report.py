"""One self-contained page about a learned grammar. It has no script, and all text in it is escaped."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np

from gramga.appraisal import resembling
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.grammar.expressions import Alternatives, nonterminals_in
from gramga.notations import svg
from gramga.notations.writing import escaped
from gramga.parsing.deriving import readable
from gramga.parsing.parser import Parser
from gramga.parsing.weighing import batches
from gramga.results import Result
from gramga.rules import Nonterminal, join

COUNTED_SYMBOLS = 2_000_000
EXAMPLES, TYPICAL, LISTED, SHOWN_LENGTH = 5, 10, 200, 160
POLICY = "default-src 'none'; style-src 'unsafe-inline'"
STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 72rem; margin: 2rem auto;
  padding: 0 1rem }
h1 { overflow-wrap: anywhere } h2 { margin-top: 2.5rem } h3 { margin: 0 }
a { color: #1a56c4 } nav a { margin-right: .8em }
small, .place, .number { color: #5b6577; font-weight: normal }
code, pre { font: 14px monospace; white-space: pre-wrap; overflow-wrap: anywhere; background: #f3f5f9 }
code { padding: 1px 3px; unicode-bidi: isolate } pre { padding: 1em }
dl { display: flex; flex-wrap: wrap; gap: .5rem 2.5rem } dd { margin: 0; font-size: 1.5rem } dt { color: #5b6577 }
section { border-top: 1px solid #d8dde6; padding: 1rem .5rem } section:target { background: #fffbe8 }
.diagram { overflow-x: auto } svg.gramga a text { fill: #1a56c4; text-decoration: underline }
td { padding: 1px 1em 1px 0; vertical-align: top } .number { text-align: right; min-width: 4em }
"""


class Usage:
    """How the members use each rule and token."""

    def __init__(self, grammar: Grammar, members: Sequence[Any]) -> None:
        self.texts: dict[str, Counter[Any]] = defaultdict(Counter)
        self.users: Counter[str] = Counter()  # the members that use it
        parser = grammar._once(Parser)
        names = parser.labels.names
        for batch in batches(readable(grammar, member) for member in members):
            nodes, counts = parser.derivations.nodes(batch)
            for text, own in zip(batch, np.split(nodes, np.cumsum(counts)[:-1]), strict=False):
                found = [
                    (name, text[start : min(end, start + SHOWN_LENGTH + 1)])
                    for mark, start, end, _, _ in own.tolist()
                    if (name := names[mark])
                ]
                self.users.update({name for name, _ in found})
                for name, part in found:
                    self.texts[name][join(part, grammar.symbols) if grammar.symbols != "characters" else part] += 1


def code(text: Any) -> str:
    """What does not print is shown as an escape."""
    start = text[:SHOWN_LENGTH]
    shown = (
        repr(start)[2:-1]
        if isinstance(text, bytes)
        else escaped(" ".join(start) if isinstance(text, tuple) else start, "")
    )
    return f"<code>{escape(shown)}</code>{'…' * (len(text) > SHOWN_LENGTH)}" if text else "<small>empty</small>"


def link(head: Nonterminal) -> str:
    return f'<a href="#{escape(svg.anchor(head))}">{escape(head.name)}</a>'


def table(rows: Iterable[str]) -> str:
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def section(grammar: Grammar, head: Nonterminal | None, alternatives: Alternatives, usage: Usage, users: str) -> str:
    drawn: list[str] = []
    diagram = svg.diagram(alternatives, grammar.symbols == "bytes", linked=True)
    diagram.attrs["class"] = "gramga"
    diagram.writeSvg(drawn.append)
    if head is None:
        return f'<section><h3>Skipped between tokens</h3><div class="diagram">{"".join(drawn)}</div></section>'
    syntax, texts = grammar._syntax, usage.texts[head.name]
    facts = [f"uses: {texts.total():,}", f"samples: {usage.users[head.name]:,}"]
    facts = ["part of a token"] if head in syntax.fragments and not texts else facts
    facts = ["token"] * (head not in syntax.rules) + facts + [f"in {users}"] * bool(users)
    examples = (
        f'<td class="number">{count:,}×</td><td>{code(text)}</td>' for text, count in texts.most_common(EXAMPLES)
    )
    return (
        f'<section id="{escape(svg.anchor(head))}"><h3>{escape(head.name)} <small>{" · ".join(facts)}</small></h3>'
        f'<div class="diagram">{"".join(drawn)}</div>{table(examples)}</section>'
    )


def rule_sections(grammar: Grammar, usage: Usage) -> list[str]:
    syntax, users = grammar._syntax, defaultdict[Nonterminal | None, list[str]](list)
    for head, alternatives in syntax.definitions.items():
        for used in dict.fromkeys(nonterminals_in(alternatives)):
            users[used].append(link(head))
    listed = [*syntax.definitions.items(), *((None, token.alternatives) for token in syntax.tokens if not token.name)]
    return [section(grammar, head, alternatives, usage, ", ".join(users[head])) for head, alternatives in listed]


def set_aside(result: Result) -> list[tuple[str, str, Any]]:
    """The place, the cause and the text of each."""
    return [
        *(
            (where, "rejected" if label else "a non-member, but accepted", text)
            for text, label, where in result.mistakes
        ),
        *((yes, f"a non-member according to {no}", text) for text, yes, no in result.conflicts),
        *(("", "memorised, as a rule of its own", text) for text in result.memorised),
    ]


def summary(result: Result, examples: Examples) -> str:
    members, shares = int(examples.labels.sum()), {"Recall": result.recall, "Precision": result.precision}
    facts = {
        "Members": f"{members:,}",
        "Non-members": f"{len(examples) - members:,}",
        "Misjudged": f"{result.errors:,}",
    }
    facts |= {name: f"{math.floor(100 * share)}%" for name, share in shares.items() if share is not None}
    facts |= {"Questions": f"{result.queries:,}"} if result.queries else {}
    facts |= {"Seconds": f"{result.seconds:.1f}", "Seed": str(result.seed)}
    return f"<dl>{''.join(f'<div><dt>{name}</dt><dd>{value}</dd></div>' for name, value in facts.items())}</dl>"


def page(result: Result, examples: Examples) -> str:
    grammar, positive = result.grammar, np.flatnonzero(examples.labels)
    counted = positive[:: int(examples.corpus.lengths[positive].sum()) // COUNTED_SYMBOLS + 1]
    members = list(filter(grammar.accepts, examples.take(counted).strings()))
    title, aside = escape(escaped(f"The grammar of {examples.source or 'the examples'}", "")), set_aside(result)
    rows = (
        f'<td class="place">{escape(escaped(where, ""))}</td><td>{escape(escaped(cause, ""))}</td><td>{code(text)}</td>'
        for where, cause, text in aside[:LISTED]
    )
    spread = f", of {len(counted):,} that are spread through the input" * (len(counted) < len(positive))
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{STYLE}{svg.STYLE}</style></head><body><h1>{title}</h1>",
        summary(result, examples),
        *(f"<p>Warning: {escape(escaped(warning, ''))}</p>" for warning in result.warnings),
        '<nav><a href="#typical">Typical samples</a> <a href="#rules">Rules</a>',
        f'<a href="#aside">Set aside ({len(aside):,})</a> <a href="#text">Text</a></nav>',
        '<h2 id="typical">Typical samples</h2><p>Drawn from the grammar, with weights from the members.</p>',
        table(f"<td>{code(string)}</td>" for string in resembling(grammar, members, TYPICAL, result.seed)),
        f'<h2 id="rules">Rules</h2><p>Counts and examples are from {len(members):,} accepted members{spread}.</p>',
        f"<nav><p>{' '.join(map(link, grammar._syntax.definitions))}</p></nav>",
        *rule_sections(grammar, Usage(grammar, members)),
        f'<h2 id="aside">Set aside</h2>{table(rows) if aside else "<p>Nothing was set aside.</p>"}',
        f"<p>And {len(aside) - LISTED:,} more, which <code>--json</code> lists.</p>" * (len(aside) > LISTED),
        f'<h2 id="text">Text</h2><pre>{escape(str(grammar))}</pre></body></html>\n',
    ]
    return "\n".join(parts)

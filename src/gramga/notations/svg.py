"""A railroad diagram for each nonterminal, in one SVG image."""

from html import escape
from typing import Any

import railroad

from gramga.grammar.expressions import START, Alternatives, Group, Item, Repeat
from gramga.grammar.syntax import Syntax
from gramga.notations.classes import write_class
from gramga.notations.text import write_bounds
from gramga.notations.writing import escaped
from gramga.rules import CharClass, Nonterminal

TITLE_HEIGHT = 20
STYLE = """
svg.gramga path { stroke: #333; stroke-width: 2; fill: none }
svg.gramga rect { stroke: #333; stroke-width: 2; fill: #e8eefc }
svg.gramga .terminal rect { fill: #e4f5e1 }
svg.gramga text { font: 14px monospace; text-anchor: middle; fill: #111 }
svg.gramga text.comment { font: italic 12px monospace }
svg.gramga text.head { font-weight: bold; text-anchor: start }
"""


def shown(text: str) -> str:
    return escaped(text, "").replace(" ", "␣")


def anchor(head: Nonterminal) -> str:
    return f"rule-{head.name}"


def box(item: Item, of_bytes: bool, linked: bool) -> object:
    if isinstance(item, Nonterminal):
        return railroad.NonTerminal(item.name, f"#{anchor(item)}" if linked else None)
    if isinstance(item, Group):
        return tracks(item.alternatives, of_bytes, linked)
    if isinstance(item, Repeat):
        inner, bounds = box(item.item, of_bytes, linked), write_bounds(item) + "?" * item.lazy
        if (item.least, item.most) != (0, 1):
            inner = railroad.OneOrMore(inner, None if bounds in "*+" else railroad.Comment(bounds))
        return inner if item.least else railroad.Optional(inner)
    if isinstance(item, CharClass):
        return railroad.Terminal(write_class(item, of_bytes).replace(" ", "␣"))
    if isinstance(item, str):
        return railroad.Terminal(shown(item))
    return railroad.Comment(f"the {'start' if item == START else 'end'} of the text")


def tracks(alternatives: Alternatives, of_bytes: bool, linked: bool) -> object:
    rows = ([box(item, of_bytes, linked) for item in body] for body in alternatives)
    return railroad.Choice(0, *(railroad.Sequence(*row) if row else railroad.Skip() for row in rows))


def diagram(alternatives: Alternatives, of_bytes: bool, linked: bool = False) -> Any:
    """If it is `linked`, each name leads to its anchor."""
    return railroad.Diagram(tracks(alternatives, of_bytes, linked)).format()


def write(syntax: Syntax) -> str:
    titled = [(head.name, alternatives) for head, alternatives in syntax.rules.items()]
    titled += [(f"%token {token.name.name}" if token.name else "%skip", token.alternatives) for token in syntax.tokens]
    parts: list[str] = []
    width = top = 0.0
    for title, alternatives in titled:
        drawn = diagram(alternatives, syntax.symbols == "bytes")
        top += TITLE_HEIGHT
        parts.append(f'<text class="head" x="20" y="{top:g}">{escape(title)}</text>')
        drawn.attrs["y"] = f"{top:g}"
        drawn.writeSvg(parts.append)
        width = max(width, float(drawn.attrs["width"]), 40 + 9 * len(title))
        top += float(drawn.attrs["height"])
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="gramga" width="{width:g}" height="{top:g}" '
        f'style="background: white"><style>{STYLE}</style>{"".join(parts)}</svg>\n'
    )

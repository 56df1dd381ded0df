"""A railroad diagram for each nonterminal, in one SVG image."""

from collections.abc import Sequence
from html import escape

import railroad

from gramga.notations.writing import CharacterClass, Element, compact, escaped
from gramga.rules import Nonterminal, Rule, SymbolKind, bodies_by_head

TITLE_HEIGHT = 20
STYLE = """
svg.gramga path { stroke: #333; stroke-width: 2; fill: none }
svg.gramga rect { stroke: #333; stroke-width: 2; fill: #e8eefc }
svg.gramga .terminal rect { fill: #e4f5e1 }
svg.gramga text { font: 14px monospace; text-anchor: middle; fill: #111 }
svg.gramga text.head { font-weight: bold; text-anchor: start }
"""


def shown(text: str) -> str:
    return escaped(text, "").replace(" ", "␣")


def box(element: Element) -> object:
    if isinstance(element, Nonterminal):
        return railroad.NonTerminal(element.name)
    return railroad.Terminal(element.written(shown) if isinstance(element, CharacterClass) else shown(element))


def write(rules: Sequence[Rule], symbols: SymbolKind) -> str:
    parts: list[str] = []
    width = top = 0.0
    for head, bodies in bodies_by_head(rules).items():
        alternatives = bodies if symbols == "words" else compact(bodies)
        tracks = [railroad.Sequence(*map(box, body)) if body else railroad.Skip() for body in alternatives]
        diagram = railroad.Diagram(railroad.Choice(0, *tracks)).format()
        top += TITLE_HEIGHT
        parts.append(f'<text class="head" x="20" y="{top:g}">{escape(head.name)}</text>')
        diagram.attrs["y"] = f"{top:g}"
        diagram.writeSvg(parts.append)
        width = max(width, float(diagram.attrs["width"]), 40 + 9 * len(head.name))
        top += float(diagram.attrs["height"])
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="gramga" width="{width:g}" height="{top:g}" '
        f'style="background: white"><style>{STYLE}</style>{"".join(parts)}</svg>\n'
    )

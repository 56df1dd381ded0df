"""Random grammars in all the written forms, as text, with a judge that shares no code with gramga.

The judge lexes by trying every prefix with Python's `re`, and parses by growing sets of spans to a fixed point.
"""

import random
import re
from functools import cache
from itertools import product

ALPHABET = "ab é"
CLASSES = ["[ab]", "[^a]", "[a-é]", "[^ab ]", r"[\s]", r"[b\xe9]"]
BOUNDS = {"?": (0, 1), "*": (0, None), "+": (1, None), "{2}": (2, 2), "{1,3}": (1, 3), "{2,}": (2, None)}
JSON = r"""
# symbols: characters
Value -> '{' (Pair (',' Pair)*)? '}' | '[' (Value (',' Value)*)? ']'
    | STRING | NUMBER | 'true' | 'false' | 'null'
Pair -> STRING ':' Value
%token STRING -> '"' ([^"\\\x00-\x1f] | '\\' (["\\/bfnrt] | 'u' [0-9a-fA-F]{4}))* '"'
%token NUMBER -> '-'? ('0' | [1-9] [0-9]*) ('.' [0-9]+)? ([eE] [+\-]? [0-9]+)?
%skip [ \t\r\n]+
"""


def texts(max_length, alphabet=ALPHABET):
    return ["".join(letters) for length in range(max_length + 1) for letters in product(alphabet, repeat=length)]


def expression(rng, names, depth):
    """(kind, ...): a literal, class or name with its spelling; a sequence or choice of parts; a repeat."""
    kind = rng.choice(["literal", "literal", "class", *["name"] * 3 * bool(names), *["seq", "or", "repeat"] * depth])
    if kind == "literal":
        return kind, "".join(rng.choices("aabb é", k=rng.choice([1, 1, 2, 3])))
    if kind in ("class", "name"):
        return kind, rng.choice(CLASSES if kind == "class" else names)
    if kind == "repeat":
        return kind, expression(rng, names, depth - 1), rng.choice([*BOUNDS, *"?*+"])
    return kind, *(expression(rng, names, depth - 1) for _ in range(rng.choice([2, 2, 3])))


def spelled(node, literal=repr, gap=" ", group="({})"):
    kind, *parts = node
    if kind == "repeat":
        return group.format(spelled(parts[0], literal, gap, group)) + parts[1]
    if kind in ("seq", "or"):
        joint = gap if kind == "seq" else f"{gap}|{gap}"
        return group.format(joint.join(spelled(part, literal, gap, group) for part in parts))
    return literal(parts[0]) if kind == "literal" else parts[0]


@cache
def pattern_of(node):
    return re.compile(spelled(node, re.escape, "", "(?:{})"))


def leaves(node):
    if node[0] in ("literal", "class"):
        return [node]
    return [leaf for part in node[1:] if isinstance(part, tuple) for leaf in leaves(part)]


class Written:
    """`text` is a grammar, and `accepts` its judge."""

    def __init__(self, rng, lexed):
        self.tokens = []
        while lexed and len(self.tokens) < rng.randint(1, 4):
            node = expression(rng, [], 2)
            if not pattern_of(node).fullmatch(""):
                self.tokens.append((f"T{len(self.tokens)}", node))
        if lexed and rng.random() < 0.7:
            skipped = rng.choice([("repeat", ("literal", " "), "+"), ("literal", " "), expression(rng, [], 1)])
            self.tokens.insert(rng.randint(0, len(self.tokens)), (None, skipped))
        heads = [f"N{k}" for k in range(rng.randint(1, 3))]
        names = heads + [name for name, _ in self.tokens if name] * 2
        self.rules = {head: [expression(rng, names, 2) for _ in range(rng.randint(1, 3))] for head in heads}
        lines = [f"{head} -> " + "\n  | ".join(map(spelled, nodes)) for head, nodes in self.rules.items()]
        lines += [(f"%token {name} -> " if name else "%skip ") + spelled(node) for name, node in self.tokens]
        self.text = "\n".join(["# symbols: characters", *lines])

    def lexed(self, text):
        """(name, text) for each token that is not skipped; a literal's name is empty. None if it cannot be cut."""
        literals = [("", leaf) for nodes in self.rules.values() for node in nodes for leaf in leaves(node)]
        found = []
        while text:
            matches = (
                (name, text[:end])
                for end in range(len(text), 0, -1)
                for name, node in literals + self.tokens
                if pattern_of(node).fullmatch(text[:end])
            )
            if (token := next(matches, None)) is None:
                return None
            found += [token] * (token[0] is not None)
            text = text[len(token[1]) :]
        return found

    def accepts(self, text):
        tokens = self.lexed(text) if self.tokens else [("", character) for character in text]
        if tokens is None:
            return False
        spans = {head: set() for head in self.rules}

        def ends(node, starts):
            kind, *parts = node
            if kind == "seq":
                for part in parts:
                    starts = ends(part, starts)
                return starts
            if kind == "or":
                return set().union(*(ends(part, starts) for part in parts))
            if kind == "repeat":
                (least, most), found = BOUNDS[parts[1]], set()
                for count in range((most or least + len(tokens)) + 1):
                    found |= starts if count >= least else set()
                    starts = starts and ends(parts[0], starts)
                return found
            if kind == "name" and parts[0] in spans:
                return {end for start, end in spans[parts[0]] if start in starts}
            if kind == "literal" and not self.tokens:
                return {at + len(parts[0]) for at in starts if text.startswith(parts[0], at)}
            here = [(at, *tokens[at]) for at in starts if at < len(tokens)]
            if kind == "name":
                return {at + 1 for at, name, _ in here if name == parts[0]}
            return {at + 1 for at, name, token in here if not name and pattern_of(node).fullmatch(token)}

        size = -1
        while size < (size := sum(map(len, spans.values()))):
            for head, nodes in self.rules.items():
                spans[head] |= {(at, end) for at in range(len(tokens) + 1) for end in ends(("or", *nodes), {at})}
        return (0, len(tokens)) in spans["N0"]


def written_grammars(seed, count):
    """Every other one has a lexer."""
    rng = random.Random(seed)
    return [Written(rng, lexed=number % 2) for number in range(count)]

"""Samples as nested tokens."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from gramga.learner.folding.conventions import PAIRS, conventions_of
from gramga.learner.folding.keywords import keywords_of, word_brackets
from gramga.learner.folding.likeness import share_of
from gramga.learner.folding.scanning import Lexeme

NEWLINE, SPACE, WORD, NUMBER = "<newline>", "<space>", "<word>", "<number>"
TAG, EMPTY_TAG, ATTRIBUTES, NODE = "<tag>", "<empty tag>", "<attributes>", "<node>"
PRIVATE_USE = "\U000f0000"  # characters from here on stand for the user's tokens
CONNECTIVES = ("and", "or", "&&", "||")
BALANCED = 0.8  # of the samples that have a bracket, if it is one


@dataclass(slots=True)
class Token:
    """A pair of brackets is one token, whose text is the opener."""

    kind: str  # a class, such as <word>, or the text of a literal
    text: str = ""
    before: str = ""  # the space that it owns
    after: str = ""
    inside: "list[Token] | None" = None
    closer: "Token | None" = None
    is_operand: bool = True  # as a name is, and unlike most signs
    is_indent: bool = False  # a line end whose text, the next line's indentation, counts

    @property
    def spaces(self) -> tuple[str, str, str]:
        """Before it, after it, and before its closer."""
        return self.before, self.after, self.closer.before if self.closer else ""

    @property
    def is_literal(self) -> bool:
        return self.kind == self.text

    @property
    def is_keyword(self) -> bool:
        return not self.is_operand and self.kind[-1].isalnum()


def indent_of(space: str) -> str:
    return space.rpartition("\n")[2] if "\n" in space else ""


class Reader:
    def __init__(self, texts: Sequence[str]) -> None:
        self.conventions = conventions_of(texts)
        self.lines = list(map(self.conventions.lexemes, texts))
        self.keywords = keywords_of(self.lines)
        self.closers = word_brackets(self.lines, self.keywords)
        counts = [Counter(lexeme.text for lexeme in line) for line in self.lines]
        for opener, closer in PAIRS.items():
            if share_of(own[opener] == own[closer] for own in counts if own[opener] or own[closer]) >= BALANCED:
                self.closers[opener] = closer
        self.closing = set(self.closers.values())
        spaces: Counter[str] = Counter()
        for left, right in (pair for line in self.lines for pair in pairwise(line)):
            spaces[left.text] += 1 if right.space else -1
        self.spaced = {*+spaces, ","}  # what is mostly followed by space, or never ends a statement
        self.has_indents = self.conventions.has_free_values or (
            not self.conventions.has_tags and share_of(map(self.is_indented, self.lines)) > 1 / 3
        )
        self.closed_tags = {lexeme.text for line in self.lines for lexeme in line if lexeme.text.startswith("</")}

    def is_indented(self, line: Sequence[Lexeme]) -> bool:
        """Outside all brackets, where nothing else shows what belongs to what."""
        depths = accumulate(
            ((lexeme.text in self.closers) - (lexeme.text in self.closing) for lexeme in line), initial=0
        )
        return any(not depth and indent_of(lexeme.space) for depth, lexeme in zip(depths, line[:-1], strict=False))

    def trees(self) -> list[list[Token]]:
        """Of the samples whose brackets nest."""
        return [tree for line in self.lines if (tree := self.nested(self.tokens(line))) is not None]

    def token(self, line: Sequence[Lexeme], at: int) -> Token:
        space, kind, text = line[at]
        is_glued = at and line[at - 1].kind == "sign" and line[at - 1].text not in self.closing and not space
        if kind == "word" and text in self.keywords and (not is_glued or line[at + 1].space or text in self.closers):
            return Token(text, text, is_operand=text in self.closers or text in self.closing)
        if kind == "sign":
            is_bracket = text in self.closers or text in self.closing
            return Token(
                text, text, is_operand=is_bracket or text[0].isalpha() or text[0] == "\\" or text >= PRIVATE_USE
            )
        return Token(f"<{kind}>", text)

    def opens(self, token: Token) -> bool:
        return token.kind in self.closers

    def closes(self, token: Token) -> bool:
        return token.kind in self.closing or (token.kind == TAG and token.text[-1] == ">")

    def tokens(self, line: Sequence[Lexeme]) -> list[Token]:
        """A sign, keyword or bracket owns the space beside it. Other space is a token, and so are most line ends."""
        tokens, depth = [Token("<start>")], 0
        for at, (space, kind, _) in enumerate(line):
            left, right = tokens[-1], self.token(line, at)
            breaks = "\n" in space and not self.conventions.has_tags
            is_sign = not left.is_operand and not left.is_keyword
            goes_on = self.opens(left) or left.kind in CONNECTIVES or (is_sign and left.text in self.spaced)
            depth += self.opens(left) - self.closes(left)
            if not space:
                pass
            elif breaks and self.has_indents and not depth and kind != "end":
                indent = indent_of(space)
                tokens.append(Token(NEWLINE, indent, space.removesuffix(indent), is_operand=False, is_indent=True))
            elif goes_on and kind != "end":
                left.after = space
            elif self.closes(right):
                right.before = space
            elif breaks or kind == "end" or not at:
                tokens.append(Token(NEWLINE if "\n" in space else SPACE, before=space, is_operand=False))
            elif left.is_keyword or (is_sign and not right.is_keyword):
                left.after = space
            elif not right.is_operand or self.opens(right):
                right.before = space
            else:
                tokens.append(Token(SPACE, before=space, is_operand=False))
            tokens.append(right)
        return tokens[1:-1]

    def nested(self, tokens: Sequence[Token]) -> list[Token] | None:
        """None if the brackets do not nest. An element holds its attributes, a `>`, and its nodes."""
        root: list[Token] = []
        stack: list[tuple[Token, list[Token]]] = [(Token("<sample>"), root)]

        def add(token: Token) -> None:
            is_content = stack[-1][0].kind == TAG and token.kind != ATTRIBUTES
            stack[-1][1].append(Token(NODE, inside=[token], closer=Token("")) if is_content else token)

        def open_(token: Token) -> None:
            add(token)
            token.inside = []
            stack.append((token, token.inside))

        for token in tokens:
            opener = stack[-1][0]
            if token.kind == TAG and not self.closes(token):
                open_(token)
                open_(Token(ATTRIBUTES))
            elif opener.kind == ATTRIBUTES and token.kind == TAG and token.text in (">", "/>"):
                stack.pop()
                opener.closer, element = Token("", before=token.before), stack[-1][0]
                if token.text == ">" and f"</{element.text[1:]}>" in self.closed_tags:
                    stack[-1][1].append(Token(">", ">"))
                else:
                    element.kind, element.closer = EMPTY_TAG + token.text, Token(token.text, token.text)
                    stack.pop()
            elif self.opens(token):
                open_(token)
            elif not self.closes(token):
                add(token)
            elif token.text == (f"</{opener.text[1:]}>" if opener.kind == TAG else self.closers.get(opener.kind)):
                opener.closer = token
                stack.pop()
            else:
                return None
        return root if len(stack) == 1 else None

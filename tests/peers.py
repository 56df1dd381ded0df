"""Other recognisers. llguidance is driven at its best: every string is one token, so one mask judges them all."""

import re
from ast import literal_eval

import lark
import llguidance
import numpy as np
from llguidance.gbnf_to_lark import gbnf_to_lark

END = "\x7f"
LIMITS = llguidance.LLParserLimits(max_items_in_row=10**7, step_max_items=10**9, step_lexer_fuel=10**9)


def lark_verdict(text, **options):
    parser = lark.Lark(text, **options)

    def accepts(string):
        try:
            parser.parse(string)
        except lark.UnexpectedInput:
            return False
        return True

    return accepts


class Vocabulary:
    bos_token_id = None

    def __init__(self, tokens):
        self.tokens = [*(bytes([byte]) for byte in range(256)), *tokens, b"<eos>"]
        self.eos_token_id = len(self.tokens) - 1
        self.special_token_ids = [self.eos_token_id]

    def __call__(self, data):
        return list(data)


def matcher(tokenizer, grammar):
    found = llguidance.LLMatcher(tokenizer, grammar, limits=LIMITS, log_level=0)
    assert not found.is_error(), found.get_error()
    return found


def tokenizer_of(tokens=()):
    return llguidance.LLTokenizer(llguidance.TokenizerWrapper(Vocabulary(tokens)), slices=[])


class Guidance:
    def __init__(self, texts):
        tokens = [(text + END).encode() for text in texts]
        self.tokenizer = tokenizer_of(token for token in tokens if len(token) > 1)
        numbers = iter(range(256, 256 + len(tokens)))
        self.numbers = np.array([next(numbers) if len(token) > 1 else ord(END) for token in tokens])

    def build(self, grammar):
        return matcher(self.tokenizer, grammar)

    def judge(self, built):
        mask = np.frombuffer(built.compute_bitmask(), np.uint8)
        return np.unpackbits(mask, bitorder="little")[self.numbers].astype(bool).tolist()

    @staticmethod
    def from_lark(text):
        """With an end marker, and without forced bytes, which would narrow the mask to one token."""
        options = '%llguidance {"no_forcing": true}\n'
        return llguidance.LLMatcher.grammar_from_lark(options + re.sub("(?m)^start: .*", r'\g<0> "\\u007f"', text))

    @classmethod
    def from_gbnf(cls, text):
        """Through its own converter, with the lexemes that this makes undone, since those match greedily."""

        def by_character(match):
            if match[0][0] == '"':
                characters = literal_eval(match[0])
                return " ".join(f"/\\x{{{ord(character):x}}}/" for character in characters) or '""'
            return match[0] if match[0][0] == "/" else match[0].lower()

        converted = gbnf_to_lark(text).replace("%llguidance {}", "")
        return cls.from_lark(re.sub(r'"(?:\\.|[^"\\])*"|/\[(?:\\.|[^\]\\])*\]/|\w+', by_character, converted))

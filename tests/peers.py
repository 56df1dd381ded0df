"""Other recognisers. llguidance is driven at its best: every string is one token, so one mask judges them all."""

import re

import lark
import llguidance
import numpy as np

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


def gbnf_verdict(text):
    """llguidance as its users call it, with its default limits. A member's every byte is in the mask, then the end."""
    tokenizer = tokenizer_of()
    start = llguidance.LLMatcher(tokenizer, llguidance.grammar_from("gbnf", text), log_level=0)
    assert not start.is_error(), start.get_error()

    def accepts(string):
        reader = start.deep_copy()
        for token in [*string.encode(), tokenizer.eos_token]:
            if not reader.compute_bitmask()[token // 8] >> token % 8 & 1:
                assert not reader.is_error(), reader.get_error()
                return False
            reader.consume_token(token)
        return True

    return accepts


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

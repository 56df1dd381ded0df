"""Examples as the plain data of a checkpoint."""

from typing import Any

import numpy as np

from gramga.examples import Examples
from gramga.examples.corpus import Corpus


def examples_state(examples: Examples) -> dict[str, Any]:
    return vars(examples.corpus) | {key: getattr(examples, key) for key in ("labels", "symbols", "as_text")}


def restore_corpus(state: dict[str, Any]) -> Corpus:
    codes, offsets = (state[key].astype(kind, casting="equiv") for key, kind in (("codes", "i4"), ("offsets", "i8")))
    corpus = Corpus(tuple(state["alphabet"]), codes, offsets)
    # The core trusts these, so a file must not be able to break them.
    if offsets[0] or offsets[-1] != len(codes) or (corpus.lengths < 0).any():
        raise ValueError("the offsets do not match")
    if ((codes < 0) | (codes >= len(corpus.alphabet))).any():
        raise ValueError("a symbol is outside the alphabet")
    return corpus


def restore_examples(state: dict[str, Any]) -> Examples:
    corpus = restore_corpus(state)
    examples = Examples.from_corpus(corpus, state["labels"].astype(np.bool_).reshape(len(corpus)), state["symbols"])
    examples.as_text = state["as_text"]
    return examples

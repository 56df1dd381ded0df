"""Checkpoints: a NumPy .npz archive of arrays and one JSON document. Loading never runs code."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from gramga.corpus import Corpus
from gramga.errors import GramgaError, InputError
from gramga.examples import Examples
from gramga.files import PathLike, write_atomically

FORMAT_VERSION = 1


def save(path: PathLike, kind: str, state: dict[str, Any]) -> None:
    """`state` is JSON data, with arrays anywhere in it."""
    arrays: dict[str, Any] = {}

    def stored(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value.item()
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"$array": name}

    document = json.dumps({"format": FORMAT_VERSION, "kind": kind, "state": state}, default=stored)
    archive = io.BytesIO()
    np.savez(archive, document=np.frombuffer(document.encode(), np.uint8), **arrays)
    write_atomically(path, archive.getvalue())


@contextmanager
def opened(path: PathLike, kind: str) -> Iterator[dict[str, Any]]:
    """The saved state. Whatever goes wrong while the block rebuilds from it is reported against the file."""
    name = os.fspath(path)
    try:
        with open(path, "rb") as file, np.load(file, allow_pickle=False) as archive:
            document = json.loads(
                archive["document"].tobytes(),
                object_hook=lambda value: archive[value["$array"]] if "$array" in value else value,
            )
        if document["format"] > FORMAT_VERSION:
            raise InputError(f"this checkpoint has format {document['format']}, from a newer gramga")
        if document["kind"] != kind:
            raise InputError(f"this is a checkpoint of {document['kind']}, not of {kind}")
        yield document["state"]
    except GramgaError as error:
        raise InputError(f"{name}: {error}") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{name}: {error.strerror}") from None
    except Exception as error:  # zipfile, NumPy and json raise many kinds on damaged data
        raise InputError(f"{name}: this checkpoint is damaged, or is not one of gramga's") from error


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

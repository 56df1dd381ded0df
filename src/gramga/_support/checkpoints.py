"""Checkpoints: a NumPy .npz archive of arrays and one JSON document. Loading never runs code."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from gramga._support.files import PathLike, write_atomically
from gramga.errors import GramgaError, InputError, TeacherError

FORMAT_VERSION = 1

State = dict[str, Any]  # JSON data, with arrays anywhere in it


def mismatch(what: str = "other examples or settings") -> InputError:
    return InputError(f"this checkpoint is of {what}; name another file, or delete it")


def save(path: PathLike, kind: str, state: State) -> None:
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


def load(path: PathLike, kind: str) -> State:
    with blamed(path):
        with open(path, "rb") as file, np.load(file, allow_pickle=False) as archive:
            document = json.loads(
                archive["document"].tobytes(),
                object_hook=lambda value: archive[value["$array"]] if "$array" in value else value,
            )
        if document["format"] > FORMAT_VERSION:
            raise InputError(f"this checkpoint has format {document['format']}, from a newer gramga")
        if document["kind"] != kind:
            raise InputError(f"this is a checkpoint of {document['kind']}, not of {kind}")
        return dict(document["state"])


@contextmanager
def blamed(path: PathLike) -> Iterator[None]:
    """Whatever goes wrong while the block rebuilds from a checkpoint is reported against the file."""
    name = os.fspath(path)
    try:
        yield
    except TeacherError:
        raise
    except GramgaError as error:
        raise InputError(f"{name}: {error}") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{name}: {error.strerror}") from None
    except Exception as error:  # zipfile, NumPy and json raise many kinds on damaged data
        raise InputError(f"{name}: this checkpoint is damaged, or is not one of gramga's") from error

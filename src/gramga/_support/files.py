"""Reading text files, and writing files so that none is ever left half written."""

import codecs
import os
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path

from gramga._support import limits
from gramga.errors import InputError

PathLike = str | os.PathLike[str]


def source_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_bytes(path: PathLike) -> bytes:
    """A file, or standard input for "-"."""
    name = source_name(path)
    try:
        if path != "-":
            limits.check_limit(f"{name}: the size in bytes", os.path.getsize(path), limits.FILE_BYTES)
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    limits.check_limit(f"{name}: the size in bytes", len(data), limits.FILE_BYTES)
    return data


def read_utf8(path: PathLike) -> bytes:
    """The bytes of a UTF-8 file, without a byte-order mark."""
    data = read_bytes(path)
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source_name(path)}, line {line}: this is not UTF-8 text; save it as UTF-8") from None
    return data.removeprefix(codecs.BOM_UTF8)


def write_atomically(path: PathLike, data: bytes) -> None:
    """Replace the file in one step, so that a crash leaves the old contents or the new."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or pipe must not be replaced
            Path(path).write_bytes(data)
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror}") from None

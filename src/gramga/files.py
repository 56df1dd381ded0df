"""Reading text files, and writing files so that none is ever left half written."""

import os
import shutil
import sys
from pathlib import Path

from gramga.errors import InputError

PathLike = str | os.PathLike[str]


def source_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_text(path: PathLike) -> str:
    """A UTF-8 file, or standard input for "-", with its line ends as they are."""
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        return data.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{source_name(path)}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source_name(path)}, line {line}: this is not UTF-8 text; save it as UTF-8") from None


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

"""Reading files, and writing files so that none is ever left half written."""

import codecs
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from gramga._support import limits
from gramga.errors import InputError

PathLike = str | os.PathLike[str]


def source_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_bytes(path: PathLike) -> bytes:
    """A file, or standard input for "-"."""
    name = source_name(path)
    if path == "-" and sys.stdin is None:
        raise InputError("standard input is closed")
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


@contextmanager
def writing(name: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(name)}: {error.strerror}") from None


def is_stream(path: PathLike) -> bool:
    """A device, a pipe or an open descriptor is written to, and never replaced."""
    return os.path.exists(path) and (not os.path.isfile(path) or os.fspath(path).startswith(("/dev/std", "/dev/fd/")))


def check_writable(path: PathLike) -> None:
    """Refuse a path that `write_atomically` is bound to fail on. This changes nothing."""
    from tempfile import TemporaryFile

    with writing(path):
        if not os.path.basename(path):
            raise InputError(f"cannot write {os.fspath(path)!r}: it names no file")
        with suppress(FileNotFoundError):
            if not stat.S_ISFIFO(os.stat(path).st_mode):  # closing a pipe would end its reader's input
                with open(path, "ab", buffering=0) as file:
                    file.write(b"")
        if not is_stream(path):
            TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()


def write_draft(draft: Path, data: bytes, target: Path) -> None:
    """Where the system allows, the draft has no name until it is whole, so that a kill leaves nothing."""

    def fill(file: BinaryIO) -> None:
        with suppress(FileNotFoundError):
            os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
        file.write(data)
        file.flush()
        os.fsync(file.fileno())

    try:
        with open(os.open(draft.parent, os.O_WRONLY | getattr(os, "O_TMPFILE", 0), 0o666), "wb") as file:
            fill(file)
            # Only with a descriptor, which is otherwise unused, does `link` follow the link in /proc.
            os.link(f"/proc/self/fd/{file.fileno()}", draft, src_dir_fd=file.fileno())
    except OSError:
        with draft.open("xb") as file:
            fill(file)


def remove_dead_drafts(folder: Path, prefix: str) -> None:
    """Those of processes that were killed before they could rename them."""
    for draft in folder.glob(f"{prefix}.*.*.tmp"):
        with suppress(OSError, ValueError, OverflowError):
            try:
                os.kill(int(draft.name.split(".")[-3]), 0)
            except ProcessLookupError:
                draft.unlink()


def write_atomically(path: PathLike, data: bytes) -> None:
    """Replace the file in one step, so that a crash leaves the old contents or the new."""
    with writing(path):
        if is_stream(path):
            with open(path, "ab") as file:
                file.write(data)
            return
        target, prefix = Path(os.path.realpath(path)), f".gramga.{os.uname().nodename}"
        remove_dead_drafts(target.parent, prefix)
        draft = target.with_name(f"{prefix}.{os.getpid()}.{os.urandom(4).hex()}.tmp")
        try:
            write_draft(draft, data, target)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

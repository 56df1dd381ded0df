"""Runs programs so that neither they nor their children outlive the call, or this process."""

import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryFile
from typing import IO, NamedTuple

KEPT_STDERR = 2000  # bytes, from the end
# Each line names the groups that are running. The input ends when we do, even by SIGKILL.
WATCHDOG = 'while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups'


class Exit(NamedTuple):
    status: int | None  # negative for a signal; None if it ran out of time
    stderr: str


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
        os.killpg(leader, signal.SIGKILL)


@contextmanager
def watchdog() -> Iterator[IO[bytes] | None]:
    """The pipe to a process that kills what a `Programs` leaves running if this process is killed."""
    with Popen(["/bin/sh", "-c", WATCHDOG], 0, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, process_group=0) as shell:
        try:
            yield shell.stdin
        finally:
            shell.kill()


class Programs:
    """Programs that threads are running, each in a process group of its own."""

    def __init__(self, watchdog: IO[bytes] | None = None) -> None:
        self.watchdog, self.lock = watchdog, threading.Lock()
        self.leaders: set[int] = set()
        self.stopped = False

    def run(self, arguments: Sequence[str], data: bytes, timeout: float) -> Exit:
        # Standard error is a file, since a pipe would stay open for as long as any child of the program.
        with (
            TemporaryFile() as stderr,
            Popen(arguments, stdin=PIPE, stdout=DEVNULL, stderr=stderr, start_new_session=True) as process,
        ):
            # A timer ends a plain wait. A wait with a timeout would poll, and notice the exit late.
            overdue = threading.Event()

            def give_up() -> None:
                overdue.set()
                kill_group(process.pid)

            timer = threading.Timer(timeout, give_up)
            try:
                self.toggle(process.pid)
                timer.start()
                process.communicate(data)
            finally:
                timer.cancel()
                kill_group(process.pid)
                self.toggle(process.pid)
            stderr.seek(max(stderr.seek(0, os.SEEK_END) - KEPT_STDERR, 0))
            timed_out = overdue.is_set() and process.returncode == -signal.SIGKILL
            return Exit(None if timed_out else process.returncode, stderr.read().decode(errors="replace"))

    def toggle(self, leader: int) -> None:
        """Note that a program has begun, or ended."""
        with self.lock:
            self.leaders ^= {leader}
            if self.watchdog:
                self.watchdog.write(f"{' '.join(f'-{pid}' for pid in self.leaders)}\n".encode())
            if self.stopped:
                kill_group(leader)

    def stop(self) -> None:
        """Kill those that run, and any that starts later."""
        with self.lock:
            self.stopped = True
            for leader in self.leaders:
                kill_group(leader)

"""Lets Ctrl-C, SIGTERM, SIGHUP and the clock break into the work of a run, but never into its bookkeeping.

Python handles signals on the main thread only. On any other, the kernels' own polls keep the deadline.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from gramga._core.support.runtime import TimeUp, within_seconds

T = TypeVar("T")

# A signal is taken over only while it has its usual handler, so `nohup` and a program's own handlers stand.
USUAL_HANDLERS: dict[int, Any] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
    signal.SIGHUP: signal.SIG_DFL,
    signal.SIGALRM: signal.SIG_DFL,
}
ALARM_DELAY = 0.1  # seconds; a poll is the gentler way to stop, so it gets the first chance
LONGEST_ALARM = 1e8


class Gate(threading.local):
    open = False  # a signal raises at once
    pending = False  # one came while it was shut


gate = Gate()


def handle(number: int, _: object) -> None:
    if number == signal.SIGALRM:
        if gate.open:
            gate.open = False
            raise TimeUp
    elif gate.open or gate.pending:  # a user who has to ask twice is not kept waiting
        gate.open = gate.pending = False
        raise KeyboardInterrupt
    else:
        gate.pending = True


def release() -> None:
    for number, usual in USUAL_HANDLERS.items():
        if signal.getsignal(number) is handle:
            signal.signal(number, usual)


os.register_at_fork(after_in_child=release)


def on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def held() -> Iterator[None]:
    """In this block a signal waits for `interruptibly` or `raise_pending`. One that meets neither is dropped."""
    with ExitStack() as stack:
        for number, usual in USUAL_HANDLERS.items():
            if on_main_thread() and signal.getsignal(number) == usual:
                stack.callback(setattr, gate, "pending", False)
                stack.callback(signal.signal, number, usual)
                signal.signal(number, handle)
        yield


def raise_pending() -> None:
    if gate.pending:
        gate.pending = False
        raise KeyboardInterrupt


def interruptibly(deadline: float, function: Callable[..., T], *arguments: Any) -> T:
    """Call the function. It raises `KeyboardInterrupt` on a signal, and `TimeUp` after the deadline."""
    seconds = deadline - time.monotonic()
    alarmed = on_main_thread() and signal.getsignal(signal.SIGALRM) is handle and seconds < LONGEST_ALARM
    try:
        gate.open = True
        raise_pending()
        if alarmed:
            signal.setitimer(signal.ITIMER_REAL, max(seconds, 0) + ALARM_DELAY)
        return within_seconds(seconds, function, *arguments)
    finally:
        gate.open = False
        if alarmed:
            signal.setitimer(signal.ITIMER_REAL, 0)

"""How often a long run does its chores."""

import time


class Pace:
    """`due()` is true at its first call, and then whenever that many seconds have passed."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.next = seconds, 0.0

    def due(self) -> bool:
        if (now := time.monotonic()) < self.next:
            return False
        self.next = now + self.seconds
        return True

"""Keeps a run's checkpoint: the search's state after its last whole step, and the teacher's answers."""

import os
from contextlib import suppress

from gramga._core.support.runtime import TimeUp
from gramga._support import checkpoints
from gramga._support.checkpoints import State
from gramga._support.files import PathLike
from gramga._support.pacing import Pace
from gramga.errors import InputError, LimitError
from gramga.oracle import NoMoreQuestions
from gramga.rules import Symbols
from gramga.running.supervision import SupervisedOracle
from gramga.search import Search

SAVE_EVERY = 5  # seconds


class Keeper:
    """With no path, it keeps nothing."""

    def __init__(self, path: PathLike | None, kind: str, seed: int | None, oracle: SupervisedOracle | None) -> None:
        self.path, self.kind, self.oracle, self.pace = path, kind, oracle, Pace(SAVE_EVERY)
        self.found: State | None = None  # in the file
        self.found_answers: dict[Symbols, bool] = {}
        self.state: State | None = None  # to be saved
        self.behind = False  # the run went on without its teacher, so a resumed one should go on from `state`
        if path is not None and os.path.exists(path):
            self.found = checkpoints.load(path, kind)
            with checkpoints.blamed(path):
                if seed not in (None, self.found["seed"]):
                    raise checkpoints.mismatch()
                self.found_answers = {tuple(string): bool(answer) for string, answer in self.found.get("answers", ())}

    def answers(self) -> dict[Symbols, bool]:
        return self.found_answers | (self.oracle.sound_answers() if self.oracle else {})

    def disown(self, string: Symbols, text: object) -> None:
        """Another teacher's answers are dropped. A search that has built on them cannot go on."""
        assert self.path is not None and self.found is not None
        if self.found.get("steps") != 0:
            verb = "accepted" if self.found_answers[string] else "refused"
            with checkpoints.blamed(self.path):
                raise checkpoints.mismatch(f"another teacher, which {verb} {text!r:.80}")
        self.found_answers = {}

    def resume(self, search: Search) -> None:
        if self.path is not None and self.found is not None:
            with checkpoints.blamed(self.path):
                try:
                    search.restore(self.found)
                except (TimeUp, NoMoreQuestions):
                    raise LimitError("there is too little time, or too few questions, to resume from it") from None
        if self.path is not None:
            self.state = search.state()
            self.keep(search)

    def keep(self, search: Search) -> None:
        """Between two steps. A file that cannot be written at first ends the run; later, it is tried again."""
        if self.path is None:
            return
        if not self.behind:
            self.state = search.state() or self.state
        first = not self.pace.next
        if self.state and self.pace.due():
            with suppress(*() if first else (InputError,)):
                self.save()

    def save(self) -> None:
        if self.path is not None and self.state:
            checkpoints.save(self.path, self.kind, self.state | {"answers": list(self.answers().items())})

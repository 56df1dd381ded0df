"""Keeps a run's teacher to its budget, and finds out whether it can be trusted."""

import time
from contextlib import closing
from itertools import islice

import numpy as np

from gramga.errors import TeacherError
from gramga.examples import Examples
from gramga.examples.corpus import Corpus
from gramga.grammar import Grammar
from gramga.oracle import NoMoreQuestions, Oracle
from gramga.results import TEACHER
from gramga.rules import Symbols
from gramga.search import Indices, Sample
from gramga.teachers import Reply, Teacher

SHORTEST_CHECKED, ODDEST_CHECKED = 100, 150  # examples of each label that the teacher is asked about
FEWEST_CHECKED, CHECKED_SHARE = 20, 0.1  # the same if questions are scarce, and at most this share of them
MOST_DISPUTED = 0.2  # of the shortest; a teacher that disputes more is not one of this language
FIRST_FAULTS = 3  # with no string accepted yet, these show that it is broken
FEW_FAULTS, RARE = 10, 0.1  # as do more than that many, plus this share of the answers
CONFIRM_EVERY = 50  # answers
LAST_SHARE, LAST_QUESTIONS = 0.2, 2000  # of the budget, and at most, for ending a run
RECHECKED = 32  # saved answers at a time


def oddest_first(corpus: Corpus) -> Indices:
    """The strings, by how rare their rarest pair of neighbouring symbols is. A bad line tends to come early."""
    edge = len(corpus.alphabet)
    text = np.insert(corpus.codes, corpus.offsets, edge).astype(np.int64)
    _, pairs, counts = np.unique(text[:-1] * (edge + 1) + text[1:], return_inverse=True, return_counts=True)
    starts = corpus.offsets[:-1] + np.arange(len(corpus))
    return np.argsort(np.minimum.reduceat(counts[pairs], starts), kind="stable")


class SupervisedOracle(Oracle):
    """A rare hang or crash is recorded and taken as a refusal. Now and then, an old question is put again."""

    def __init__(self, teacher: Teacher, examples: Examples, workers: int, max_queries: int, time_limit: float) -> None:
        super().__init__(teacher, examples, workers)
        self.max_queries, self.time_limit = max_queries, time_limit
        self.seconds, self.timed = 0.0, 0  # spent on questions, and their number
        self.faults: dict[Symbols, str] = {}
        self.last_fault: TeacherError | None = None
        self.by_answer: tuple[list[Symbols], list[Symbols]] = [], []  # refused, accepted
        self.confirmed = 0  # the teacher still worked after this many answers

    def find_out(self, strings: list[Symbols]) -> None:
        room = max(self.max_queries - len(self.answers), 0) if self.available else 0
        began = time.monotonic()
        super().find_out(strings[:room])
        self.seconds += time.monotonic() - began
        self.timed += len(strings[:room])
        self.is_nearly_spent = self.max_queries - len(self.answers) <= min(
            LAST_SHARE * self.max_queries, LAST_QUESTIONS
        )
        if len(strings) > room:
            raise NoMoreQuestions
        if len(self.answers) >= self.confirmed + CONFIRM_EVERY:
            self.confirm()

    def time_for(self, questions: int) -> float:
        return questions * self.seconds / max(self.timed, 1)

    def record(self, string: Symbols, reply: Reply) -> None:
        if reply.fault:
            self.tolerate(string, reply)
        else:
            self.by_answer[reply.accepted].append(string)
        self.answers[string] = reply.accepted

    def ask_again(self, string: Symbols) -> Reply:
        (reply,) = self.replies([string])
        return reply

    def tolerate(self, string: Symbols, reply: Reply) -> None:
        """Note a fault, unless they are many, or the teacher now fails on the first string that it accepted."""
        self.faults[string] = reply.fault
        self.last_fault = reply.error(f"{reply.fault} on {self.question(string)!r:.80}")
        _, accepted = self.by_answer
        most = FEW_FAULTS + RARE * len(self.answers) if accepted else FIRST_FAULTS - 1
        if len(self.faults) > most or (accepted and not self.ask_again(accepted[0]).accepted):
            raise self.last_fault

    def retire(self) -> TeacherError | None:
        """Ask no more. A teacher that has given nothing but faults so far has failed."""
        self.available = False
        return None if any(self.by_answer) else self.last_fault

    def confirm(self) -> None:
        """Put one refused and one accepted string again."""
        if self.confirmed < len(self.answers) and not isinstance(self.teacher, Grammar):
            again = [strings[len(strings) // 2] for strings in self.by_answer if strings]
            for string, reply in zip(again, list(self.replies(again)), strict=True):
                if reply.fault or reply.accepted != self.answers[string]:
                    self.tolerate(string, reply._replace(fault=reply.fault or "changed its answer"))
        self.confirmed = len(self.answers)

    def forget_unconfirmed(self) -> None:
        """For when the teacher has failed, at some point since the last confirmation."""
        for string in list(islice(self.answers, self.confirmed, None)):
            del self.answers[string]

    def sound_answers(self) -> dict[Symbols, bool]:
        return {string: answer for string, answer in self.answers.items() if string not in self.faults}

    def adopt(self, answers: dict[Symbols, bool]) -> None:
        for string, answer in answers.items():
            self.record(string, Reply(answer))
        self.confirmed = len(self.answers)

    def disowned(self, answers: dict[Symbols, bool], until: float) -> Symbols | None:
        """A saved answer that this teacher does not give. It tries some, and more for as long as there is time."""
        strings = list(answers)
        stride = -(-len(strings) // RECHECKED)
        for first in range(stride):
            with closing(self.replies(batch := strings[first::stride])) as replies:
                for string, reply in zip(batch, replies, strict=True):
                    if reply.fault:
                        self.tolerate(string, reply)
                    elif reply.accepted != answers[string]:
                        return string
            if time.monotonic() > until:
                break
        return None

    def vetted(self, sample: Sample) -> Sample:
        """Without the few examples whose labels the teacher disputes."""
        before = self.confirmed
        try:
            disputed = np.concatenate([self.disputed(sample, label) for label in (True, False)])
        except TeacherError:
            self.confirmed = before
            raise
        return sample.without(disputed, [TEACHER] * len(disputed))

    def disputed(self, sample: Sample, label: bool) -> Indices:
        examples, side = sample.examples, sample.side(label)

        def among(indices: Indices) -> Indices:
            answers = np.array(self.ask_all(examples.corpus.take(indices).unpack()), np.bool_)
            return indices[np.flatnonzero(answers != label)]

        if label:
            among(side[:FEWEST_CHECKED])
            self.budget = min(self.max_queries, self.time_limit / max(self.time_for(1), 1e-9))
        most = max(FEWEST_CHECKED, int(min(CHECKED_SHARE * self.budget, SHORTEST_CHECKED + ODDEST_CHECKED)))
        shortest = side[: min(most, SHORTEST_CHECKED)]
        found = among(shortest)
        if len(found) > max(1, MOST_DISPUTED * len(shortest)) or (label and len(found) == len(side)):
            first = int(found[0])
            string = examples.corpus[first]
            reply = self.ask_again(string)
            verb = "rejects the member" if label else "accepts the non-member"
            others = f", and {len(found) - 1} more of the {len(shortest)} checked" if len(found) > 1 else ""
            reply.answer(self.question(string))  # raises if it is a fault, and no refusal
            raise reply.error(f"{verb} {examples.text(first)!r:.80} ({examples.where(first)}){others}")
        if len(side) == len(shortest):
            return found
        order = oddest_first(examples.corpus.take(side))
        return np.union1d(found, among(side[order[order >= len(shortest)][: most - len(shortest)]]))

"""Checkpoints of the default learner. The examples are not in them: a run is resumed by calling it again."""

import hashlib
import json
from typing import Any

import numpy as np

from gramga._core.grammar.dotted import END_OF_RULE
from gramga._core.learner.chain import normal_form
from gramga._support import checkpoints
from gramga._support.files import PathLike
from gramga.errors import InputError
from gramga.examples.saving import restore_corpus
from gramga.learner.evolve.archipelago import Archipelago
from gramga.learner.evolve.island import Island, Style
from gramga.learner.objective import misjudged, score_of
from gramga.learner.pipeline import Learner
from gramga.learner.problem import Problem
from gramga.learner.tokens.lexicon import Lexicon
from gramga.rules import Symbols

KIND = "the default learner"
COUNTERS = ("steps", "evaluations", "calm", "drafting", "taught", "approved")


def digest(learner: Learner) -> str:
    """Of all that must stay the same for a run to go on."""
    examples, start = learner.examples, learner.start
    settings = json.dumps([examples.alphabet, examples.symbols, learner.max_errors, start and str(start)])
    arrays = (examples.corpus.codes, examples.corpus.offsets, examples.labels)
    return hashlib.sha256(b"".join([settings.encode(), *(array.tobytes() for array in arrays)])).hexdigest()


def numbers(code: bytes) -> Any:
    return np.frombuffer(code, np.int32)


def island_state(island: Island) -> dict[str, Any]:
    codes = {"grammars": [numbers(code) for code in island.grammars], "leader": numbers(island.leader)}
    return vars(island) | codes | {"style": island.style._asdict()}


def save(learner: Learner, answers: dict[Symbols, bool], path: PathLike) -> None:
    state = {name: getattr(learner, name) for name in COUNTERS} | {
        "digest": digest(learner),
        "seed": learner.seed,
        "answers": list(answers.items()),
    }
    if (search := learner.search) and learner.lexicon:
        problem = search.problem
        state["search"] = {
            "spellings": learner.lexicon.spellings,
            "keywords": sorted(learner.lexicon.keywords),
            "repeated": sorted(learner.lexicon.repeated),
            "sampled": sorted(learner.sampled),
            "members": list(learner.members.items()),
            "non_members": list(learner.non_members),
            "problem": [vars(problem.corpus), len(problem.members), problem.labelled, problem.repeats],
            "champion": {"code": numbers(search.champion.code)},
            "islands": [island_state(island) for island in search.islands],
            "work": search.work,
            "improved": search.improved,
        }
    checkpoints.save(path, KIND, state)


def restore_search(learner: Learner, state: dict[str, Any]) -> None:
    spellings = tuple(tuple(map(tuple, token)) for token in state["spellings"])
    learner.lexicon = Lexicon(spellings, frozenset(state["keywords"]), frozenset(state.get("repeated", ())))
    learner.sampled = set(state["sampled"])
    learner.members = {tuple(string): repeats for string, repeats in state["members"]}
    learner.non_members = dict.fromkeys(map(tuple, state["non_members"]))
    corpus, *parts = state["problem"]
    problem = Problem(restore_corpus(corpus), *parts)

    def code(saved: Any) -> bytes:
        found: bytes = saved.astype(np.int32).tobytes()
        # The core trusts these, so a file must not be able to break them.
        if saved[-1] != END_OF_RULE or ~saved.min() >= len(problem.corpus.alphabet) or not normal_form(found):
            raise ValueError("not a candidate")
        return found

    def island(saved: dict[str, Any]) -> Island:
        if saved["chosen"].min() < 0:
            raise ValueError("not a working set")
        style: dict[str, Any] = {"style": Style(**saved["style"])}
        codes: dict[str, Any] = {"grammars": list(map(code, saved["grammars"])), "leader": code(saved["leader"])}
        return Island(**(saved | codes | style))

    best, tolerance = code(state["champion"]["code"]), learner.tolerance(problem)
    champion = score_of(best, misjudged(best, problem), problem, tolerance)
    islands = list(map(island, state["islands"]))
    learner.search = Archipelago(
        problem, tolerance, learner.start_code(), champion, islands, state["work"], state["improved"]
    )


def restore(learner: Learner, path: PathLike, seed: int | None) -> dict[Symbols, bool]:
    """Bring a new learner to the saved point, and return the teacher's saved answers."""
    with checkpoints.opened(path, KIND) as state:
        if state["digest"] != digest(learner) or seed not in (None, state["seed"]):
            raise InputError("this checkpoint is of other examples or settings; name another file, or delete it")
        for name in (*COUNTERS, "seed"):
            setattr(learner, name, type(getattr(learner, name))(state[name]))
        if "search" in state:
            restore_search(learner, state["search"])
        return {tuple(string): bool(answer) for string, answer in state["answers"]}

"""Checkpoints of the default learner. The examples are not in them: a run is resumed by calling it again."""

import hashlib
import json
from typing import Any

import numpy as np

from gramga._core.learner.chain import is_candidate
from gramga._support.checkpoints import State
from gramga.examples import Examples
from gramga.examples.saving import restore_corpus
from gramga.grammar import Grammar
from gramga.learner.evolve.archipelago import Archipelago
from gramga.learner.evolve.island import Island
from gramga.learner.pipeline import LONGEST_SEARCHED, Learner
from gramga.learner.problem import Problem
from gramga.learner.tokens.lexicon import Lexicon

COUNTERS = ("seed", "steps", "evaluations", "calm", "drafting", "taught", "approved", "reviewed")


def digest(examples: Examples, max_errors: int | None, start: Grammar | None, *more: object) -> str:
    """Of all that must stay the same for a run to go on."""
    settings = json.dumps([examples.alphabet, examples.symbols, max_errors, start and str(start), *more])
    arrays = (examples.corpus.codes, examples.corpus.offsets, examples.labels)
    return hashlib.sha256(b"".join([settings.encode(), *(array.tobytes() for array in arrays)])).hexdigest()


def numbers(code: bytes) -> Any:
    return np.frombuffer(code, np.int32)


def island_state(island: Island) -> dict[str, Any]:
    codes = {"grammars": [numbers(code) for code in island.grammars], "leader": numbers(island.leader)}
    return vars(island) | codes


def state_of(learner: Learner) -> State:
    state = {name: getattr(learner, name) for name in COUNTERS}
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
    return state


def restore_search(learner: Learner, state: dict[str, Any]) -> None:
    spellings = tuple(tuple(map(tuple, token)) for token in state["spellings"])
    learner.lexicon = Lexicon(spellings, frozenset(state["keywords"]), frozenset(state.get("repeated", ())))
    learner.sampled = set(state["sampled"])
    strings = learner.strings(np.array(state["sampled"]))
    long = (string for string in strings if len(string) > LONGEST_SEARCHED)
    learner.too_long = sum(len(learner.lexicon.read(string)) > LONGEST_SEARCHED for string in long)
    learner.members = {tuple(string): repeats for string, repeats in state["members"]}
    learner.non_members = dict.fromkeys(map(tuple, state["non_members"]))
    corpus, *parts = state["problem"]
    problem = Problem(restore_corpus(corpus), *parts)

    def code(saved: Any) -> bytes:
        # The core reads these raw, so each must be just as the core would write it.
        found: bytes = saved.astype(np.int32, casting="equiv").tobytes()
        if ~saved.min() >= len(problem.corpus.alphabet) or not is_candidate(found):
            raise ValueError("not a candidate")
        return found

    def island(saved: dict[str, Any]) -> Island:
        if saved["chosen"].min() < 0:
            raise ValueError("not a working set")
        if "style" in saved:  # an older run had many prices, of which this one is the nearest
            saved["strictness"] = saved.pop("style")["unseen"]
        codes: dict[str, Any] = {"grammars": list(map(code, saved["grammars"])), "leader": code(saved["leader"])}
        return Island(**(saved | codes))

    objective, islands = learner.objective(problem), list(map(island, state["islands"]))
    champion = objective.score(code(state["champion"]["code"]))
    learner.search = Archipelago(objective, learner.start_code(), champion, islands, state["work"], state["improved"])


def restore(learner: Learner, state: State) -> None:
    """Bring a new learner to the saved point."""
    state = {"reviewed": learner.reviewed} | state
    for name in COUNTERS:
        setattr(learner, name, type(getattr(learner, name))(state[name]))
    if "search" in state:
        restore_search(learner, state["search"])

"""Checkpoints of a `GeneticAlgorithm`. Scores are worked out again on loading, so none can be stale."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from gramga._support import checkpoints
from gramga._support.checkpoints import State
from gramga._support.files import PathLike
from gramga.errors import InputError
from gramga.examples.saving import examples_state, restore_examples
from gramga.genetic import operators
from gramga.genetic.encodings import ENCODINGS
from gramga.genetic.evolution import Record
from gramga.genetic.fitness import FITNESS
from gramga.genetic.methods import METHODS
from gramga.grammar import Grammar

KIND = "GeneticAlgorithm"
OPERATOR_ROLES = ("selection", "crossover", "mutation")
OPERATORS: dict[str, Any] = {
    "rank_selection": operators.rank_selection,
    "one_point_crossover": operators.one_point_crossover,
    "two_point_crossover": operators.two_point_crossover,
    "uniform_crossover": operators.uniform_crossover,
    "point_mutation": operators.point_mutation,
    "segment_mutation": operators.segment_mutation,
}


def described(part: object, known: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """A part of the user's own has no name."""
    return {"name": next((name for name, value in known.items() if value is part), None), "settings": settings}


def described_operator(operator: Any) -> dict[str, Any]:
    if isinstance(operator, partial) and not operator.args and operator.func in OPERATORS.values():
        return described(operator.func, OPERATORS, operator.keywords)
    return described(operator, OPERATORS, {})


def state_of(algorithm: Any) -> State:
    teacher = algorithm.teacher
    parts = {role: described_operator(getattr(algorithm, role)) for role in OPERATOR_ROLES} | {
        "encoding": described(type(algorithm.encoding), ENCODINGS, asdict(algorithm.encoding)),
        "method": described(type(algorithm.method), METHODS, asdict(algorithm.method)),
        "fitness": described(algorithm.judge.function, FITNESS, {}),
    }
    if teacher is not None:
        parts["teacher"] = {"name": str(teacher) if isinstance(teacher, Grammar) else None, "settings": {}}
    return {
        "parts": parts,
        "examples": examples_state(algorithm.judge.examples),
        "population": algorithm.population.copy(),
        "history": np.array(algorithm.history),
        "seed": algorithm.seed,
        "rng": algorithm.rng.bit_generator.state,
    }


def save(algorithm: Any, path: PathLike) -> None:
    checkpoints.save(path, KIND, state_of(algorithm))


def rebuilt(role: str, name: str | None, settings: dict[str, Any]) -> object:
    if name is None:
        raise InputError(f"this run used its own {role}, which a checkpoint cannot hold; pass {role}= again")
    if role in OPERATOR_ROLES:
        return partial(OPERATORS[name], **settings) if settings else OPERATORS[name]
    if role == "encoding":
        return ENCODINGS[name](**settings)
    if role == "method":
        return METHODS[name](**settings)
    return Grammar.from_text(name) if role == "teacher" else name


def load(cls: Any, path: PathLike, given: dict[str, Any]) -> Any:
    if unknown := given.keys() - {*OPERATOR_ROLES, "encoding", "method", "fitness", "teacher", "workers"}:
        raise InputError(f"unknown setting {min(unknown)!r}; a checkpoint takes its parts, and workers")
    state = checkpoints.load(path, KIND)
    with checkpoints.blamed(path):
        return restored(cls, state, given)


def restored(cls: Any, state: State, given: dict[str, Any]) -> Any:
    parts = {role: rebuilt(role, **part) for role, part in state["parts"].items() if role not in given} | given
    if "method" in given and state["parts"]["method"]["name"] is None:
        parts["method"] = replace(given["method"], **state["parts"]["method"]["settings"])
    algorithm = cls(restore_examples(state["examples"]), population=state["population"], seed=state["seed"], **parts)
    algorithm.rng.bit_generator.state = state["rng"]
    earlier = [Record(int(row[0]), *row[1:]) for row in state["history"][:-1].tolist()]
    algorithm.history = [*earlier, algorithm.history[0]._replace(generation=len(earlier))]
    return algorithm

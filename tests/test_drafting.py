"""Raw text with a teacher. Python's own parsers and patterns are the teachers, and judge the result."""

import ast
import json
import random
import re
import string
import tomllib
import uuid
from itertools import combinations_with_replacement

import numpy as np
import pytest
from oracle import all_strings, judge, random_grammars

from gramga import Grammar, Interrupted, learn
from gramga._core.learner.charts import inside_outside
from gramga.errors import TeacherError
from gramga.rules import Nonterminal, Rule


def parser(parse):
    def teacher(text):
        try:
            parse(text)
        except (ValueError, SyntaxError):
            return False
        return True

    return teacher


def word(rng, letters=string.ascii_lowercase):
    return "q" + "".join(rng.choices(letters, k=rng.randint(2, 6)))


def json_value(rng, depth=3):
    kind = rng.choice("sn!" + "[{" * depth)
    if kind in "[{":
        items = [json_value(rng, depth - 1) for _ in range(rng.randint(0, 4))]
        return items if kind == "[" else {word(rng): item for item in items}
    return {"s": word(rng, 'ab c"\n{'), "n": rng.randrange(5000), "!": rng.choice([True, False, None])}[kind]


def json_file(rng):
    return json.dumps(json_value(rng), indent=rng.choice([None, 2]))


def toml_file(rng):
    def value():
        return rng.choice([f'"{word(rng)}"', "true", str(rng.randint(1, 99)), f'["{word(rng)}", "{word(rng)}"]'])

    def line():
        return rng.choice([f"[{word(rng)}]", f"# {word(rng)} ({word(rng)}", *[f"{word(rng)} = {value()}"] * 4])

    return "".join(f"{line()}\n" for _ in range(rng.randint(1, 8)))


def expression(rng, depth=2):
    if not depth or rng.random() < 0.3:
        return rng.choice([word(rng), word(rng), str(rng.randint(1, 99))])
    form = rng.choice(["{} + {}", "{}*{}", "({} - {})", "f({}, {})", "[{}, {}]", "{} and {}"])
    return form.format(expression(rng, depth - 1), expression(rng, depth - 1))


def pattern(text):
    return lambda candidate: bool(re.fullmatch(text, candidate))


OCTET = r"(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
is_json = parser(json.loads)
FORMATS = {
    "json": (json_file, is_json),
    "toml": (toml_file, parser(tomllib.loads)),
    "expressions": (expression, parser(lambda text: ast.parse(text, mode="eval"))),
    "uuid": (
        lambda rng: str(uuid.UUID(int=rng.getrandbits(128))),
        pattern("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    ),
    "address": (lambda rng: f"{rng.randrange(256)}.{rng.randrange(256)}", pattern(rf"{OCTET}\.{OCTET}")),
    "cyrillic": (lambda rng: f"name={word(rng, 'абвгдежзик')[1:]};", pattern("name=[\u0400-\u052f]+;")),
}


def samples_of(name, count, seed=1):
    rng = random.Random(seed)
    return [FORMATS[name][0](rng) for _ in range(count)]


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("name", FORMATS)
def test_unseen_members_are_accepted_and_samples_are_right(name):
    teacher = FORMATS[name][1]
    result = learn(samples_of(name, 150), teacher=teacher, seed=1, time_limit=300)
    assert (result.errors, result.stop_reason) == (0, "converged")
    least = 180 if name == "address" else 194  # a range of numbers is pieced together from its digits
    assert sum(map(result.grammar.accepts, samples_of(name, 200, seed=2))) >= least
    assert sum(map(teacher, result.grammar.sample(200, seed=1))) >= 190
    assert Grammar.from_text(str(result.grammar)) == result.grammar


def test_json_comes_out_as_a_person_would_write_it():
    result = learn(samples_of("json", 60), teacher=is_json, seed=1)
    text = str(result.grammar)
    assert len(text.splitlines()) <= 8 and result.queries < 3000
    assert "%token STRING" in text and "%token NUMBER" in text and "%skip" in text
    assert result.grammar.parse('{"a": [1, "\\u00e9"]}').leaves() == [
        "{",
        '"a"',
        ":",
        "[",
        "1",
        ",",
        '"\\u00e9"',
        "]",
        "}",
    ]
    assert not any(map(result.grammar.accepts, ["[1,]", "01", '"\\q"', "{1: 2}", "[1 2]", '"a\nb"']))


def test_a_uuid_has_no_chance_keywords():
    grammar = learn(samples_of("uuid", 60), teacher=FORMATS["uuid"][1], seed=1).grammar
    assert str(grammar) == "S -> [0-9a-f]{8} '-' [0-9a-f]{4} '-' [0-9a-f]{4} '-' [0-9a-f]{4} '-' [0-9a-f]{12}"


def test_samples_may_be_long():
    rng = random.Random(1)
    files = [json.dumps([json_value(rng) for _ in range(100)], indent=1) for _ in range(4)]
    assert min(map(len, files)) > 5000
    result = learn(files, teacher=is_json, seed=1, time_limit=300)
    assert result.errors == 0 and result.grammar.size < 150


def test_space_is_barred_where_the_format_bars_it():
    lines = [f"{word(random.Random(k))} = {k + 1} + 'a b'" for k in range(30)]
    teacher = pattern(r"[a-z]+ *= *[0-9]+ +\+ *'[^']*' *")
    grammar = learn(lines, teacher=teacher, seed=1).grammar
    texts = ["a=1 +'' ", "a  =  1  +  ''", " a=1 +''", "a=1+''"]
    assert list(map(grammar.accepts, texts)) == list(map(teacher, texts)) == [True, True, False, False]


def test_non_members_and_bytes():
    members = [f"id={word(random.Random(k))}".encode() + b"\xff" for k in range(20)]
    result = learn(members, [b"id=\xff"], teacher=lambda data: bool(re.fullmatch(b"id=[a-z]+\xff", data)), seed=1)
    assert result.errors == 0 and result.grammar.shortest(2) == [b"id=a\xff", b"id=b\xff"]


def test_resumes_equal_an_unbroken_run(tmp_path):
    members, teacher, calls = samples_of("address", 100), FORMATS["address"][1], []

    def impatient(text):
        calls.append(text)
        if len(set(calls)) == stop:
            raise KeyboardInterrupt
        return teacher(text)

    whole = learn(members, teacher=teacher, seed=1)
    for stop in (whole.queries // 2, whole.queries * 3 // 4):  # noqa: B007
        with pytest.raises(Interrupted):
            learn(members, teacher=impatient, seed=1, checkpoint=tmp_path / "run")
    assert learn(members, teacher=teacher, checkpoint=tmp_path / "run").grammar == whole.grammar


def test_the_islands_take_over_from_a_teacher_that_is_lost_early():
    members, teacher, calls = samples_of("address", 30), FORMATS["address"][1], []

    def failing(text):
        calls.append(text)
        return teacher(text) if len(calls) < 45 else 1 / 0

    with pytest.raises(TeacherError) as caught:
        learn(members, teacher=failing, seed=1, time_limit=2)
    assert caught.value.result.errors == 0


def test_charts_agree_with_the_definitions():
    """A nonterminal is wanted for a stretch if the grammar accepts the string with a mark for it there."""
    for grammar in random_grammars(4, 25):
        heads = list(dict.fromkeys(head for head, _ in grammar.rules))
        for text in all_strings(grammar.terminals, 3):
            inside, outside = inside_outside(grammar, np.array(list(map(grammar.terminals.index, text)), np.int32))
            for number, head in enumerate(heads):
                alone = Grammar([Rule(Nonterminal("Top"), (head,)), *grammar.rules])
                marked = Grammar([*grammar.rules, Rule(head, ("!",))])
                for i, j in combinations_with_replacement(range(len(text) + 1), 2):
                    assert inside[number, i, j] == judge(alone, text[i:j])[0]
                    assert outside[number, i, j] == judge(marked, (*text[:i], "!", *text[j:]))[0]


def test_charts_of_a_string_longer_than_a_word():
    inside, outside = inside_outside(Grammar.from_text("S -> 'a' S 'b' |"), np.array([0] * 70 + [1] * 70, np.int32))
    assert np.argwhere(inside[0] & outside[0]).tolist() == [[k, 140 - k] for k in range(71)]

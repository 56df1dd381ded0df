"""Raw text with a teacher. Python's own parsers and patterns are the teachers, and judge the result."""

import ast
import json
import random
import re
import shutil
import statistics
import string
import time
import tomllib
import uuid
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import pytest
from oracle import all_strings, judge, random_grammars

from gramga import Grammar, Interrupted, learn
from gramga._core.learner.charts import inside_outside
from gramga._support import checkpoints
from gramga.errors import GramgaError, TeacherError
from gramga.learner.drafting.draft import Draft, Stretch
from gramga.learner.drafting.fitting import Fitter
from gramga.learner.drafting.inquiry import Inquiry
from gramga.learner.tokens.given import Given
from gramga.learner.tokens.kinds import Kinds
from gramga.learner.tokens.patterns import group_of
from gramga.learner.tokens.spelled import SpelledTokens
from gramga.rules import Nonterminal, Rule
from gramga.teachers import Command

DATA = Path(__file__).parent / "data"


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
    recall = sum(map(result.grammar.accepts, samples_of(name, 200, seed=2))) / 200
    precision = sum(map(teacher, result.grammar.sample(200, seed=1))) / 200
    assert recall >= 0.97 and precision >= 0.95
    assert result.recall == pytest.approx(recall, abs=0.06) and result.precision == pytest.approx(precision, abs=0.05)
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


def recorded(teacher):
    answers = {}
    return answers, lambda text: answers.setdefault(text, teacher(text))


STATEMENTS = Grammar.from_text("""
Program -> 'BEGIN' Statement+ 'END'
Statement -> 'READ' NAME (',' NAME)* | 'WRITE' Sum | NAME ':=' Sum | 'IF' Sum 'THEN' Statement+ 'END'
Sum -> Term ('+' Term)*
Term -> NAME | NUMBER | '(' Sum ')'
%token NAME -> [a-z]+
%token NUMBER -> [0-9]+
%skip ' '+
""")


def program(rng):
    def total(depth):
        return " + ".join(
            rng.choice([word(rng), str(rng.randrange(99)), *[f"({total(depth - 1)})" for _ in range(depth)]])
            for _ in range(rng.randint(1, 3))
        )

    def block(depth):
        forms = [
            "READ {0}",
            "READ {0}, x, y",
            "WRITE {1}",
            "{0} := {1}",
            *[f"IF {{1}} THEN {block(0)} END" for _ in range(depth)],
        ]
        return " ".join(rng.choice(forms).format(word(rng), total(1)) for _ in range(rng.randint(1, 3)))

    return f"BEGIN {block(1)} END"


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_small_language_comes_out_exact_and_near_its_own_size(seed):
    rng = random.Random(seed)
    result = learn([program(rng) for _ in range(30)], teacher=STATEMENTS.accepts, seed=seed, time_limit=300)
    assert all(map(result.grammar.accepts, (program(rng) for _ in range(200))))
    assert all(map(STATEMENTS.accepts, result.grammar.sample(200, seed=1, max_length=80)))
    assert result.grammar.size < 1.5 * STATEMENTS.size


@pytest.mark.parametrize("name", ["json", "address", "uuid"])
def test_it_goes_against_no_answer(name):
    answers, teacher = recorded(FORMATS[name][1])
    result = learn(samples_of(name, 100), teacher=teacher, seed=1, time_limit=300)
    assert [text for text, answer in answers.items() if result.grammar.accepts(text) != answer] == []
    assert result.contradicted == ()


def test_the_estimates_show_what_no_grammar_can_learn():
    rng = random.Random(1)
    members = [f"{name}={name}" for name in (word(rng) for _ in range(80))]
    result = learn(members, teacher=pattern(r"([a-z]+)=\1"), seed=1, max_queries=5000)
    unseen = sum(result.grammar.accepts(f"{name}={name}") for name in (word(rng) for _ in range(200))) / 200
    precision = statistics.mean(
        map(pattern(r"([a-z]+)=\1"), result.grammar.sample(200, seed=5, min_length=5, max_length=13))
    )
    assert result.queries <= 5000 and min(result.recall, result.precision) < 0.5
    assert result.recall == pytest.approx(unseen, abs=0.2) and result.precision == pytest.approx(precision, abs=0.2)


def test_a_comment_is_skipped_only_if_it_may_stand_everywhere():
    rng, teacher = random.Random(1), pattern(r"( |/\*[^*]*\*/)*(\( *[a-z]+( +[a-z]+)* *\)( |/\*[^*]*\*/)*)+")
    members = [f"({word(rng)} {word(rng)}){' ' * 30}{'/* a b */' * (k % 2)}({word(rng)})" for k in range(30)]
    grammar = learn(members, teacher=teacher, seed=1).grammar
    assert grammar.accepts("(a) /* b */ (c)") and not grammar.accepts("(a /* b */ c)")


def test_a_script_spans_its_blocks_but_unassigned_characters_do_not():
    assert "\u9fa5" in group_of("\u4e00") and "я" in group_of("а") and "a" not in group_of("а")
    assert len(group_of("\U00070001")) == 256


def test_numbers_take_the_usual_forms_that_no_sample_shows():
    grammar = learn(['{"a": 1}', "[20, 3]", '["x", {"b": [], "c": 7}]'], teacher=is_json, seed=1).grammar
    texts = ["-1", "2.5", "[-0.5e+3]", "1E9", "+1", "1.", "1e", "- 1"]
    assert list(map(grammar.accepts, texts)) == list(map(is_json, texts))


def test_a_quoted_part_of_a_spelled_format_takes_any_character():
    rng, teacher = random.Random(1), pattern(r'[0-9]+(,"[^"]*")+')
    members = [str(k) + "".join(f',"{word(rng)}"' for _ in range(rng.randint(1, 3))) for k in range(40)]
    assert str(learn(members, teacher=teacher, seed=1).grammar).endswith("""S -> [0-9]+ (',"' [^"]* '"')+""")


@pytest.mark.parametrize("spaced", [False, True])
@pytest.mark.parametrize("taught", [False, True])
def test_the_users_tokens_stay_whole(spaced, taught):
    rng, host, comma = random.Random(1), r"\d+(\.\d+){3}", ", " if spaced else ","
    addresses = (".".join(str(rng.randrange(256)) for _ in range(4)) for _ in range(1000))
    members = [f"({comma.join(next(addresses) for _ in range(rng.randint(1, 5)))})" for _ in range(100)]
    gap = " *" * spaced
    teacher = pattern(rf"{gap}\({gap}{host}({gap},{gap}{host})*{gap}\){gap}") if taught else None
    grammar = learn(members, teacher=teacher, tokens={"HOST": host}, seed=1).grammar
    assert "HOST -> [0-9]+ ('.' [0-9]+){3}" in str(grammar)
    assert grammar.accepts(f"({comma.join(['1.22.333.4444'] * 7)})")
    assert not any(map(grammar.accepts, ["(1.2.3)", "()", "1.2.3.4"]))


@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        ({"A": "a*"}, "token A matches the empty string"),
        ({"A": "(a"}, "token A: "),
        ({"A": r"(a)\1"}, "token A: "),
        ({"a b": "a"}, "cannot name a token"),
        ({"A": 1}, "each a str"),
        (["A"], "tokens must be a dict"),
    ],
)
def test_a_bad_token_is_refused_by_name(tokens, message):
    with pytest.raises(GramgaError, match=message):
        learn(["a", "aa"], tokens=tokens)


def test_a_start_keeps_its_tokens_and_its_strings():
    start = Grammar.from_text("""
        Value -> '[' Value? ']' | TEXT | NUM | 'null'
        Digit -> [0-9]
        %token TEXT -> '"' [a-z]* '"'
        %token NUM -> '0' | [1-9] Digit*
        %skip [ \\n]+
    """)
    members = ['{"a": 1, "b": [2, 3]}', "{}", '[true, "x", {"k": false}]']
    grammar = learn(members, start=start, teacher=is_json, seed=1).grammar
    assert {"%token TEXT -> '\"' [a-z]* '\"'", "%token NUM -> '0' | [1-9] [0-9]*"} <= set(str(grammar).splitlines())
    assert grammar.accepts('{"q": [null, {"r": 10}, []]}')


def test_a_command_answers_on_all_workers_to_the_same_result():
    teacher, members = (
        Command(["grep", "-Eqx", "id=[a-f]+"]),
        [f"id={word(random.Random(k), 'abcdef')[1:]}" for k in range(20)],
    )
    one, three = (learn(members, teacher=teacher, seed=1, workers=workers) for workers in (1, 3))
    assert (one.grammar, one.queries) == (three.grammar, three.queries) and str(one.grammar).endswith("[a-f]+")


def test_scarce_questions_go_to_a_first_draft():
    result = learn(samples_of("json", 500), teacher=is_json, seed=1, max_queries=2000)
    assert result.queries <= 2000 and result.precision > 0.9
    assert sum(map(result.grammar.accepts, samples_of("json", 200, seed=2))) >= 180


def test_a_token_that_depends_on_what_is_far_off_does_not_spoil_the_rest():
    """`break` is right only in a loop, at any depth."""
    rng = random.Random(1)

    def block(depth, looping):
        kinds = rng.choices(
            ["x = y;", "f(x);", *["break;"] * looping, *["if", "if", "while"] * bool(depth)], k=rng.randint(1, 3)
        )
        inner = {
            kind: f"{kind} (x) {{ {block(depth - 1, looping or kind == 'while')} }}"
            for kind in sorted(set(kinds) & {"if", "while"})
        }
        return " ".join(inner.get(kind, kind) for kind in kinds)

    target = Grammar.from_text("""
        Plain -> (Simple | 'if' Test '{' Plain '}' | Loop)*
        Inner -> (Simple | 'if' Test '{' Inner '}' | Loop | 'break' ';')*
        Loop -> 'while' Test '{' Inner '}'
        Simple -> NAME '=' NAME ';' | NAME Test ';'
        Test -> '(' NAME ')'
        %token NAME -> [a-z]+
        %skip ' '+
    """)
    result = learn([block(2, False) for _ in range(150)], teacher=target.accepts, seed=1, time_limit=300)
    assert result.errors == 0 and sum(result.grammar.accepts(block(3, False)) for _ in range(200)) >= 190
    assert sum(map(target.accepts, result.grammar.sample(200, seed=1, max_length=80))) >= 196


def test_the_time_limit_leaves_room_for_the_estimates():
    def slow(text):
        time.sleep(0.002)
        return FORMATS["toml"][1](text)

    result = learn(samples_of("toml", 300), teacher=slow, seed=1, time_limit=6)
    assert result.stop_reason == "time limit" and result.precision is not None


def test_a_checkpoint_of_the_first_format_goes_on_as_drafts(tmp_path):
    """The islands saved it, after a few seconds on these members with this teacher."""
    path = shutil.copy(DATA / "text-format-1.npz", tmp_path)
    saved = checkpoints.load(path, "the default learner")["answers"]
    members = samples_of("address", 30)
    teacher = FORMATS["address"][1]
    kept = learn(members, teacher=teacher, checkpoint=shutil.copy(path, tmp_path / "copy"), time_limit=0.001)
    assert kept.errors == 0 and kept.memorised == ()
    result = learn(members, teacher=teacher, checkpoint=path)
    assert all(result.grammar.accepts(f"{k}.{255 - k}") for k in range(256)) and not result.grammar.accepts("256.1")
    now = checkpoints.load(path, "the default learner")
    assert "round" in now and saved == now["answers"][: len(saved)] != []


@pytest.mark.parametrize("lesson", ["", "a", "ab"])
def test_the_last_repair_of_any_lesson_can_be_made(lesson):
    rng = random.Random(1)
    tokens = SpelledTokens(Given({}), [], lambda text: True, rng, False)
    list(tokens.learn(["", "a", "ab"]))
    fitter = Fitter(Inquiry(Kinds(tokens, lambda texts: [True] * len(texts), rng), rng), tokens.readings.values())
    *_, last = fitter.repairs(string := tokens.read(lesson))
    assert fitter.repaired(string, last) and fitter.draft.accepts(string)


def test_a_fold_keeps_the_language_and_the_kernel_finds_what_is_live():
    rng = random.Random(1)
    for _ in range(60):
        draft = Draft(2)
        for _ in range(3):
            draft.add("\0\1\0", range(rng.randint(2, 4)))
        draft.table[:] = np.random.default_rng(rng.getrandbits(32)).random(draft.table.shape) < 0.25
        heads = [Nonterminal(f"N{slot}") for slot in range(len(draft.slots))]
        bodies = [("\0",), ("\1",), *(tuple(heads[slot] for slot in each.slots) for each in draft.productions[2:])]
        rules = [Rule(head, (head,)) for head in heads] + [
            Rule(heads[s], bodies[p]) for s, p in np.argwhere(draft.table)
        ]
        strings = ["".join(string) for string in all_strings("\0\1", 5)]
        expected = [judge(Grammar(rules), string)[0] for string in strings]
        assert list(map(draft.accepts, strings)) == expected
        draft.clear_unreached()
        first = rng.randint(0, size := len(draft.productions[3].slots))
        draft.fold(Stretch(3, first, rng.randint(first, size)))
        assert list(map(draft.accepts, strings)) == expected
        live_slots, live = draft.live()
        used = set().union(*draft.compiled.derivations([s for s, ok in zip(strings, expected, strict=True) if ok]))
        assert all(live_slots[slot] and live[production] for slot, production in used)
        assert live.any() == bool(Grammar(rules).shortest(1))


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

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
import zlib

import pytest
from waiting import alive, wait_until

from gramga import Examples, Grammar, Interrupted, learn
from gramga.errors import TeacherError
from gramga.oracle import Oracle
from gramga.teachers import Command, Validator

PAIRS = ["ab" * n for n in range(1, 9)]
GREP = "grep -qxE '(ab)+'"


def is_pairs(text):
    return bool(re.fullmatch("(ab)+", text))


def interrupt(progress):
    raise KeyboardInterrupt


def shell(script, **options):
    return Command(["sh", "-c", script], **options)


def test_a_command_gets_text_not_shell(tmp_path):
    teacher = Command(f"grep -qxF '$(touch {tmp_path}/made); é'")
    assert (teacher(f"$(touch {tmp_path}/made); é"), teacher("other")) == (True, False)
    assert not list(tmp_path.iterdir())


def test_the_mark_is_a_file_that_holds_the_string(tmp_path):
    assert [Command(f"{GREP} @@")(text) for text in ("abab", "aba")] == [True, False]
    assert shell(f"cp @@.json {tmp_path}/copy; echo @@.json > {tmp_path}/name")(b"\xff\r\n")
    name = (tmp_path / "name").read_text().strip()
    assert ((tmp_path / "copy").read_bytes(), name.endswith(".json"), os.path.exists(name)) == (
        b"\xff\r\n",
        True,
        False,
    )


def test_bytes_reach_teachers_as_they_are():
    members = [b"\xff" * n for n in range(1, 6)]
    for teacher in (lambda data: set(data) == {255}, shell("od -An -v -tx1 | tr -d ' \\n' | grep -qxE '(ff)+'")):
        with pytest.raises(Interrupted) as caught:
            learn([*members, b"\xfe"], teacher=teacher, seed=1, max_queries=30, progress=interrupt)
        assert caught.value.result.conflicts == ((b"\xfe", "positive[5]", "the teacher"),)


def test_commands_run_on_all_workers_at_once(tmp_path):
    meeting = shell(f"touch {tmp_path}/$(cat); until [ $(ls {tmp_path} | wc -l) = 3 ]; do sleep 0.01; done")
    assert Oracle(meeting, Examples(["a"]), workers=3).ask_all([("a",), ("b",), ("c",)]) == [True] * 3


def test_one_result_on_any_number_of_workers():
    runs = [learn(PAIRS[:2], teacher=Command(GREP), seed=1, workers=n, max_queries=150) for n in (1, 3)]
    assert len({(run.grammar, run.queries, run.evaluations) for run in runs}) == 1


def test_a_group_is_left_once_it_is_refused():
    oracle = Oracle(str.islower, Examples(["a"]))
    assert oracle.accepts_all([zip("abcdefg"), zip("hIjk"), []]) == [True, False, True]
    assert sorted(letter for (letter,) in oracle.answers) == list("Iabcdefgh")


@pytest.mark.parametrize(
    ("teacher", "message"),
    [
        (lambda text: 1 / 0, "raised ZeroDivisionError"),
        (lambda text: False, r"rejects the member 'ab' \(positive\[0\]\)"),
        (Validator("json:loads"), r"rejects the member 'ab'.*\n  \| JSONDecodeError"),
        (Command(["sleep", "60"], timeout=0.1), "no answer in 0.1 s"),
        (Command([sys.executable, "no-such-script.py"]), r"rejects the member.*\n.*can't open file"),
        (shell("no-such-program"), r"exited with 127.*\n.*no-such-program.*not found"),
        (shell("/"), "exited with 126"),
        (shell("kill -9 $$"), "crashed with signal 9"),
        (shell("printf 'oh\\033[2J' >&2; sh -c 'kill -9 $$'; exit $?"), r"crashed with signal 9.*\n.*oh\\x1b"),
    ],
)
def test_a_broken_teacher_says_why_and_leaves_a_grammar(teacher, message):
    with pytest.raises(TeacherError, match=message) as caught:
        learn(PAIRS[:2], teacher=teacher, seed=1)
    assert caught.value.result.stop_reason == "teacher failed"
    assert caught.value.result.grammar.accepts("abab")


def test_a_few_rejected_samples_are_set_aside():
    members = [f"{n:b}" for n in range(1, 700)]
    result = learn([*members, "2", "1" * 12 + "x"], teacher=re.compile("1[01]*").fullmatch, seed=1)
    assert result.conflicts == (("2", "positive[699]", "the teacher"), ("1" * 12 + "x", "positive[700]", "the teacher"))
    assert (result.mistakes, set(result.grammar.terminals)) == ((), {"0", "1"})


@pytest.mark.parametrize(
    ("trouble", "cause"), [("kill -9 $$", "crashed with signal 9"), ("sleep 60", "gave no answer in 2 s")]
)
def test_a_rare_fault_is_recorded_and_the_run_goes_on(trouble, cause):
    teacher = shell(f'text=$(cat); [ "$text" = bab ] && {trouble}; echo "$text" | {GREP}', timeout=2)
    result = learn(PAIRS, ["bab"], teacher=teacher, seed=1, max_queries=60)
    assert (result.faults, result.stop_reason, result.errors) == ((("bab", cause),), "converged", 0)


def test_a_rare_exception_is_recorded_but_a_common_one_is_a_failure():
    def rarely(text):
        return is_pairs(text) if zlib.crc32(text.encode()) % 50 or is_pairs(text) else 1 / 0

    assert {cause[:24] for _, cause in learn(PAIRS, teacher=rarely, seed=1).faults} == {"raised ZeroDivisionError"}
    with pytest.raises(TeacherError, match="raised ZeroDivisionError"):
        learn(PAIRS, teacher=lambda text: is_pairs(text) or 1 / 0, seed=1)


def test_a_teacher_that_refuses_nothing_is_reported():
    (warning,) = learn(PAIRS, teacher=lambda text: True, seed=1, max_queries=200).warnings
    assert "refused none" in warning
    assert not learn(PAIRS, teacher=is_pairs, seed=1, max_queries=200).warnings


def test_a_changed_answer_is_reported():
    seen = set()

    def relenting(text):
        return is_pairs(text) or text in seen or seen.add(text)

    faults = learn(PAIRS, teacher=relenting, seed=1, max_queries=200).faults
    assert {cause for _, cause in faults} == {"changed its answer"}


def test_a_python_teacher(command, write, tmp_path, monkeypatch):
    write("pairs_checker.py", "import re\ndef check(text):\n    print('noise')\n    assert re.fullmatch('(ab)+', text)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    status, out, _ = command("learn", write("x", "ab\nabab\n"), "--teacher-python", "pairs_checker:check", "--seed", 1)
    assert (status, Grammar.from_text(out).shortest(9)) == (0, [*PAIRS, "ab" * 9])
    status, out, err = command("learn", "x", "--teacher-python", "pairs_checker:absent")
    assert (status, out, "cannot import the teacher" in err) == (2, "", True)
    assert [Validator("json:loads")(text) for text in ("null", "0", "[]", "[")] == [True, True, True, False]
    assert not Validator("builtins:str.isdigit")("a")


def test_a_broken_teacher_is_exit_3_after_the_grammar(command, write):
    status, out, err = command("learn", write("x", "ab\n"), "--teacher", "sh -c 'echo sorry >&2; exit 127'", "--json")
    assert (status, json.loads(out)["grammar"], "  | sorry" in err) == (3, "# symbols: characters\nS -> 'ab'", True)


def test_a_child_of_a_teacher_ends_with_its_question(tmp_path):
    began = time.monotonic()
    assert shell(f"sleep 60 & echo $! > {tmp_path}/pid", timeout=60)("")
    assert time.monotonic() - began < 30
    wait_until(lambda: not alive(int((tmp_path / "pid").read_text())))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_teacher_outlives_the_command(write, number):
    pids = write("pids", "")
    teacher = shlex.join(["sh", "-c", f"cat; sleep 0.5; sleep 60 & echo $$ $! >> {pids}; wait"])
    arguments = "learn", write("x", "a\nb\n"), "--teacher", teacher, "--workers", "2"
    with subprocess.Popen([sys.executable, "-m", "gramga", *arguments]) as process:
        wait_until(lambda: len(pids.read_text().split()) >= 4)
        process.send_signal(number)
    wait_until(lambda: not any(alive(int(pid)) for pid in pids.read_text().split()))

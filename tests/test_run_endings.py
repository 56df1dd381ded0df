"""Whatever ends a run, and whenever, its best grammar is kept."""

import os
import pty
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor

import pytest
from waiting import wait_until

from gramga import Examples, GramgaError, Grammar, Interrupted, learn
from gramga._support import executors, limits
from gramga.errors import LimitError
from gramga.experiments import Task, run_study
from gramga.teachers import Command

SUMS = Grammar.from_text("S -> '(' S ')' | S '+' S | 'n'")
TRAIN = Task.from_grammar("", SUMS, seed=1).train
LONG_SUM = "+".join("n" * 20_000)  # `SUMS` takes minutes to parse it
NOISE = Examples(*([f"{n:012b}" for n in random.Random(1).sample(range(4096), 400)[side::2]] for side in (0, 1)))
NOISE_FILE = "".join(f"{k * k % 7 % 2} 12 {k * 2654435761 % 4096:012b}\n" for k in range(400))
METHODS = pytest.mark.parametrize(
    "options", [{}, {"method": "hybrid", "generations": 10**6}], ids=["default", "hybrid"]
)
LOAD = 4  # seconds that a busy machine may add


def once(action):
    """A `progress` that acts on its first call."""
    actions = [action]
    return lambda _: actions and actions.pop()()


def start_learning(*arguments, **streams):
    def usual_signals():
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    command = [sys.executable, "-m", "gramga", "learn", *arguments]
    return subprocess.Popen(command, preexec_fn=usual_signals, **{"stderr": subprocess.PIPE, **streams})


@pytest.mark.parametrize("method", ["default", "lankhorst"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_prints_the_best_so_far(write, tmp_path, number, method):
    options = (
        "--checkpoint",
        tmp_path / "run",
        "--method",
        method,
        *(["--generations", "999999"] * (method != "default")),
    )
    with start_learning(write("x", NOISE_FILE), *options, stdout=subprocess.PIPE) as process:
        wait_until((tmp_path / "run").exists)
        time.sleep(1)
        process.send_signal(number)
        out, err = process.communicate()
    assert Grammar.from_text(out.decode()).symbols == "characters"
    assert b"it was interrupted" in err


def test_a_terminal_that_hangs_up_loses_nothing(write, tmp_path):
    screen, terminal = pty.openpty()
    streams = {"stderr": terminal, "env": os.environ | {"TERM": "xterm"}}
    with start_learning(write("x", NOISE_FILE), "-o", tmp_path / "g", **streams) as process:
        os.close(terminal)
        shown = b""
        while b"best so far" not in shown:
            shown += os.read(screen, 4096)
        os.close(screen)
        process.send_signal(signal.SIGHUP)
    assert Grammar.from_text((tmp_path / "g").read_text()).symbols == "characters"


@pytest.mark.parametrize("has_start", [True, False])
def test_ctrl_c_before_any_search_spares_the_users_grammar(write, tmp_path, has_start):
    grammar, teacher = write("g", f"{SUMS}\n"), f"sh -c 'touch {tmp_path}/asked; sleep 30'"
    options = "-o", grammar, "--teacher", teacher, *(["--start", grammar] * has_start)
    with start_learning(write("x", "n\nn+n\nm\n"), *options) as process:
        wait_until((tmp_path / "asked").exists)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert (grammar.read_text(), process.returncode) == (f"{SUMS}\n", 0 if has_start else 130)


def test_the_result_is_never_worse_than_the_start():
    members = [*SUMS.sample(100, seed=1), "(" * 200 + "x" + ")" * 200]  # too long for the search to see
    start = Grammar.from_text(f"{SUMS} | 'x'")
    assert learn(members, SUMS.near_misses(100, seed=1), start=start, seed=1).mistakes == ()


def test_a_signal_in_the_last_check():
    """The search takes a moment, and leaves the long sum out. The check of `start` on it would take minutes."""
    timer = threading.Timer(3, os.kill, (os.getpid(), signal.SIGTERM))
    with pytest.raises(Interrupted) as caught:
        learn([*TRAIN.positive, LONG_SUM], TRAIN.negative, start=SUMS, seed=1, progress=once(timer.start))
    result = caught.value.result
    assert (result.errors, result.unjudged, result.seconds < 4 + LOAD) == (0, 1, True)
    assert signal.getsignal(signal.SIGTERM) == signal.getsignal(signal.SIGALRM) == signal.SIG_DFL


def test_a_programs_own_handler_stands():
    caught = []
    usual = signal.signal(signal.SIGTERM, lambda *_: caught.append(True))
    try:
        result = learn(TRAIN, seed=1, progress=once(lambda: signal.raise_signal(signal.SIGTERM)))
    finally:
        signal.signal(signal.SIGTERM, usual)
    assert (caught, result.stop_reason) == ([True], "converged")


@METHODS
def test_any_error_carries_the_result(options):
    with pytest.raises(GramgaError, match="ZeroDivisionError") as caught:
        learn(NOISE, seed=1, progress=lambda _: 1 / 0, **options)
    assert (caught.value.result.stop_reason, type(caught.value.__cause__)) == ("error", ZeroDivisionError)


@METHODS
def test_a_checkpoint_that_cannot_be_written(tmp_path, options):
    path = tmp_path / "folder" / "run"
    with pytest.raises(GramgaError, match="cannot write") as caught:
        learn(NOISE, seed=1, checkpoint=path, **options)
    assert caught.value.result is None or caught.value.result.seconds < 30
    path.parent.mkdir()
    with pytest.raises(GramgaError, match="cannot write") as caught:
        learn(
            NOISE, seed=1, checkpoint=path, time_limit=1, progress=once(lambda: shutil.rmtree(path.parent)), **options
        )
    assert caught.value.result.errors < len(NOISE)


def test_an_output_that_fails_late_goes_to_standard_output(command, write, tmp_path):
    (tmp_path / "out").mkdir()
    teacher = f"sh -c 'rm -rf {tmp_path}/out; grep -qx ab'"
    status, out, err = command(
        "learn", write("x", "ab\n"), "-o", tmp_path / "out/g", "--teacher", teacher, "--max-queries", 5
    )
    assert (status, out) == (2, "# symbols: characters\nS -> 'ab'\n")
    assert "cannot write" in err and "standard output instead" in err


def test_a_limit_met_after_the_search(monkeypatch):
    monkeypatch.setattr(limits, "GRAMMAR_SIZE", 500)
    with pytest.raises(LimitError, match="size of the grammar") as caught:
        learn([*TRAIN.positive, "x" * 600], TRAIN.negative, seed=1, max_errors=0)
    assert [mistake.text for mistake in caught.value.result.mistakes] == ["x" * 600]


def assert_unharmed(result):
    alone = learn(TRAIN, seed=1)
    assert (result.grammar, result.evaluations) == (alone.grammar, alone.evaluations)


def test_a_killed_pool_worker_changes_nothing():
    with ProcessPoolExecutor(1) as pool:

        def kill(progress):
            if progress.evaluations and not killed:
                killed.append(os.kill(pool.submit(os.getpid).result(), signal.SIGKILL))

        killed = []
        result = learn(TRAIN, seed=1, executor=pool, progress=kill)
    assert_unharmed(result)
    assert "BrokenProcessPool" in result.warnings[0]


def test_a_forked_worker_keeps_nothing_of_the_run():
    with ProcessPoolExecutor(1) as pool:
        learn(NOISE, seed=1, executor=pool, time_limit=0.3)
        time.sleep(0.5)
        assert pool.submit(SUMS.sample, 1).result()
        assert pool.submit(learn, TRAIN, seed=1).result().stop_reason == "converged"
        assert pool.submit(signal.getsignal, signal.SIGTERM).result() == signal.SIG_DFL


@pytest.fixture
def client():
    """Of a cluster that the test may break."""
    import dask
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),  # for which it seeks a lost scheduler
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as own,
        own.get_client() as client,
    ):
        yield client


def test_a_study_goes_on_when_the_scheduler_restarts(client):
    def restart(done, total):
        if done == 1:
            client.restart(wait_for_workers=False)
            client.cluster.scale(2)  # one in place of the old

    def solver(task, seed):
        time.sleep(0.1)
        return {"value": seed}

    rows = run_study({"slow": solver}, [Task("sums", TRAIN)], 10, executor=client.get_executor(), progress=restart)
    assert [row["value"] for row in rows] == list(range(1, 11))


def test_a_scheduler_that_goes_away_changes_nothing(client, monkeypatch):
    monkeypatch.setattr(executors, "LONGEST_SILENCE", 2.5)

    def stop():
        client.sync(client.cluster.scheduler.close)

    result = learn(TRAIN, seed=1, executor=client.get_executor(), progress=once(stop))
    assert_unharmed(result)
    assert "the executor failed" in result.warnings[0]


def test_the_last_worker_leaving(client, monkeypatch):
    executor = client.get_executor()
    client.retire_workers(list(client.nthreads()), close_workers=True)
    client.cluster.scale(0)
    wait_until(lambda: not client.nthreads())
    result = learn(TRAIN, seed=1, executor=executor, time_limit=0.5)
    assert (result.stop_reason, result.seconds < 1.5 + LOAD) == ("time limit", True)
    monkeypatch.setattr(executors, "LONGEST_SILENCE", 2.5)
    assert_unharmed(learn(TRAIN, seed=1, executor=executor))


def long_strings(count, length):
    rng = random.Random(1)
    return ["".join(rng.choices("ab", k=length)) for _ in range(count)]


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ((["n", "n+n", LONG_SUM],), {"start": SUMS}),
        ((["n", "n+n", LONG_SUM],), {"start": SUMS, "workers": 2, "progress": str}),
        ((long_strings(300, 600)[::2], long_strings(300, 600)[1::2]), {"method": "lankhorst", "population": 500}),
        ((["ab", "abab"],), {"teacher": Command("sleep 60", timeout=60)}),
        ((["ab", "abab"],), {"teacher": lambda text: time.sleep(60)}),
        ((NOISE,), {"method": "lankhorst", "fitness": "f3", "teacher": Command("sleep 60", timeout=60)}),
    ],
)
def test_the_time_limit_bounds_the_whole_call(arguments, options):
    began = time.monotonic()
    result = learn(*arguments, seed=1, time_limit=0.5, **options)
    assert time.monotonic() - began < 1.5 + LOAD
    assert result.stop_reason == "time limit"
    assert ("teacher" in options) == ("the teacher answered no question" in result.warnings)

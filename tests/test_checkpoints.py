import pickle
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from gramga import Examples, GeneticAlgorithm, GramgaError, Grammar, Interrupted, IntervalEncoding, learn
from gramga._support import checkpoints
from gramga._support.files import write_atomically
from gramga.errors import TeacherError
from gramga.experiments import Task

LEARNED_DYCK = Grammar.from_text("S -> ('(' S ')')*")
DYCK = Grammar.from_text("S -> '(' S ')' S |")
EXAMPLES = Task.from_grammar("", DYCK, 50, seed=1).train
DATA = Path(__file__).parent / "data"
FEW = Examples(["", "()", "(())", "()()", "(()())", "((()))"], ["(", ")", ")(", "(()", "())"])
HYBRID = {"method": "hybrid", "population": 6}


def stop_after(steps):
    remaining = iter(range(steps))

    def progress(_):
        if next(remaining, None) is None:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize("options", [{}, {"teacher": DYCK}], ids=["alone", "taught"])
def test_a_chain_of_resumes_equals_an_unbroken_run(tmp_path, options):
    whole, resumes = learn(EXAMPLES, seed=3, **options), 0
    while True:
        try:
            result = learn(
                EXAMPLES, seed=None if resumes else 3, checkpoint=tmp_path / "run", progress=stop_after(2), **options
            )
            break
        except Interrupted:
            resumes += 1
    assert resumes > 1
    assert (result.grammar, result.evaluations, result.queries, result.seed) == (
        whole.grammar,
        whole.evaluations,
        whole.queries,
        3,
    )


@pytest.mark.parametrize("method", ["default", "hybrid"])
def test_a_new_process_resumes(tmp_path, write, method):
    path = write(
        "x",
        "".join(f"{'+' if label else '-'} {' '.join(EXAMPLES.corpus[k])}\n" for k, label in enumerate(EXAMPLES.labels)),
    )

    def run(*options):
        command = [sys.executable, "-m", "gramga", "learn", path, "--seed", "1", "--method", method, *options]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode in (0, 1) and "Stopped" in done.stderr
        return done.stdout, done.stderr.split(" s, ")[-1]

    run("--checkpoint", tmp_path / "run", "--time-limit", "0.02")
    assert run("--checkpoint", tmp_path / "run") == run()


def test_time_running_out_in_the_first_questions_is_resumed_too(tmp_path):
    learn(EXAMPLES, seed=3, teacher=DYCK, checkpoint=tmp_path / "run", time_limit=0)
    resumed, whole = (learn(EXAMPLES, seed=3, teacher=DYCK, checkpoint=path) for path in (tmp_path / "run", None))
    assert (resumed.evaluations, resumed.queries) == (whole.evaluations, whole.queries)


def test_a_checkpoint_of_something_else_is_refused_and_kept(tmp_path):
    path = tmp_path / "run"
    learn(EXAMPLES, seed=1, time_limit=0, checkpoint=path)
    saved = path.read_bytes()
    for call in (lambda: learn(["()"], checkpoint=path), lambda: learn(EXAMPLES, seed=2, checkpoint=path)):
        with pytest.raises(GramgaError, match="run: this checkpoint is of other examples or settings"):
            call()
    with pytest.raises(GramgaError, match="of the default learner, not of GeneticAlgorithm"):
        GeneticAlgorithm.load(path)
    assert path.read_bytes() == saved


def test_damage_is_refused_by_name_or_is_harmless(tmp_path):
    ga = GeneticAlgorithm(Examples(["ab"], ["b"]), IntervalEncoding("ab", 2, 4, 2), seed=1)
    path, rng = tmp_path / "run", random.Random(1)
    ga.save(path)
    good, refused = path.read_bytes(), 0
    for _ in range(150):
        at = rng.randrange(len(good))
        path.write_bytes(good[:at] + (bytes([good[at] ^ 1 << rng.randrange(8)]) + good[at + 1 :] if at % 3 else b""))
        try:
            np.testing.assert_array_equal(GeneticAlgorithm.load(path).population, ga.population)
        except GramgaError as error:
            assert str(error).startswith(f"{path}: this checkpoint is damaged")
            refused += 1
    assert refused > 100


def test_files_of_the_first_format_still_open(tmp_path):
    ga = GeneticAlgorithm.load(DATA / "genetic-format-1.npz")
    assert (ga.generation, str(ga.best)) == (1, "S -> '(' | S S | ')' A\nA -> S S")
    result = learn(FEW, checkpoint=shutil.copy(DATA / "learner-format-1.npz", tmp_path))
    assert (result.seed, result.errors, result.stop_reason) == (1, 0, "converged")

    path = shutil.copy(DATA / "taught-format-1.npz", tmp_path)
    result = learn(FEW, checkpoint=path, teacher=DYCK.accepts, max_queries=300)
    assert (result.grammar, result.queries) == (LEARNED_DYCK, 300)

    resumed, whole = tmp_path / "resumed", tmp_path / "whole"
    shutil.copy(DATA / "hybrid-format-1.npz", resumed)
    learn(FEW, checkpoint=resumed, generations=9, **HYBRID)
    learn(FEW, checkpoint=whole, generations=9, seed=1, **HYBRID)
    assert GeneticAlgorithm.load(resumed).history == GeneticAlgorithm.load(whole).history

    result = pickle.loads((DATA / "result-format-1.pickle").read_bytes())
    assert (result.conflicts[0].text, result.contradicted, result.unjudged) == ("b", (), 0)


def test_a_run_that_was_polishing_at_prices_of_its_own_goes_on(tmp_path):
    islands = checkpoints.load(DATA / "polishing-format-1.npz", "the default learner")["search"]["islands"]
    assert any(island["heat"] and "style" in island for island in islands)
    result = learn(FEW.positive, checkpoint=shutil.copy(DATA / "polishing-format-1.npz", tmp_path))
    assert (result.seed, result.errors, result.stop_reason) == (1, 0, "converged")


def test_a_mended_teacher_is_asked_afresh(tmp_path):
    with pytest.raises(TeacherError):
        learn(FEW, seed=1, teacher=lambda text: False, checkpoint=tmp_path / "run")
    whole = learn(FEW, seed=1, teacher=DYCK.accepts)
    for path in (tmp_path / "run", shutil.copy(DATA / "broken-teacher-format-1.npz", tmp_path)):
        resumed = learn(FEW, teacher=DYCK.accepts, checkpoint=path)
        assert (resumed.grammar, resumed.queries, resumed.evaluations) == (
            LEARNED_DYCK,
            whole.queries,
            whole.evaluations,
        )


def test_what_a_teacher_said_once_it_had_broken_is_not_kept(tmp_path):
    life = iter(range(250))
    with pytest.raises(TeacherError, match="changed its answer"):
        learn(FEW, seed=1, teacher=lambda text: next(life, -1) >= 0 and DYCK.accepts(text), checkpoint=tmp_path / "run")
    resumed, whole = (learn(FEW, seed=1, teacher=DYCK.accepts, checkpoint=path) for path in (tmp_path / "run", None))
    assert (resumed.grammar, resumed.queries, resumed.contradicted) == (whole.grammar, whole.queries, ())


@pytest.mark.parametrize("options", [{}, {"method": "lankhorst", "fitness": "f3", "generations": 30}], ids=str)
def test_another_teacher_is_refused(tmp_path, options):
    path = tmp_path / "run"
    learn(FEW, seed=1, teacher=DYCK.accepts, checkpoint=path, **options)
    saved = path.read_bytes()
    with pytest.raises(GramgaError, match="run: this checkpoint is of another teacher, which refused"):
        learn(FEW, teacher=lambda text: DYCK.accepts(text) or len(text) > 3, checkpoint=path, **options)
    with pytest.raises(TeacherError, match="rejects the member"):
        learn(FEW, teacher=lambda text: False, checkpoint=path, **options)
    assert path.read_bytes() == saved
    assert learn(FEW, teacher=DYCK.accepts, checkpoint=path, **options).seed == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"fitness": "f1"}, {"fitness": "f2"}),
        ({"fitness": lambda counts: counts.rules + 1}, {"fitness": lambda counts: counts.rules + 2}),
        ({"crossover_rate": 0.5}, {"crossover_rate": 0.6}),
        ({"mutations": 1}, {"mutations": 2}),
    ],
)
def test_a_changed_genetic_setting_is_refused(tmp_path, first, second):
    learn(FEW, seed=1, checkpoint=tmp_path / "run", generations=2, **HYBRID, **first)
    with pytest.raises(GramgaError, match="run: this checkpoint is of"):
        learn(FEW, checkpoint=tmp_path / "run", generations=4, **HYBRID, **second)
    assert learn(FEW, checkpoint=tmp_path / "run", generations=4, **HYBRID, **first).evaluations == 5 * 6


def test_a_generation_that_was_cut_short_is_not_saved(tmp_path):
    calls = iter(range(7))

    def interrupting(counts):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return counts.rules

    with pytest.raises(Interrupted):
        learn(FEW, seed=1, checkpoint=tmp_path / "cut", fitness=interrupting, **HYBRID)
    histories = []
    for path in (tmp_path / "cut", tmp_path / "whole"):
        learn(FEW, seed=1, checkpoint=path, fitness=lambda counts: counts.rules, generations=20, **HYBRID)
        histories.append(GeneticAlgorithm.load(path, fitness=lambda counts: counts.rules).history)
    assert histories[0] == histories[1]


@pytest.mark.parametrize("place", ["first", "between", "last"])
def test_stray_end_marks_are_refused(tmp_path, place):
    state = checkpoints.load(DATA / "learner-format-1.npz", "the default learner")
    champion = state["search"]["champion"]
    at = {"first": 0, "between": champion["code"].tolist().index(champion["code"][-1]), "last": -1}[place]
    champion["code"] = np.insert(champion["code"], at, champion["code"][-1])
    checkpoints.save(tmp_path / "run", "the default learner", state)
    with pytest.raises(GramgaError, match="run: this checkpoint is damaged"):
        learn(FEW, checkpoint=tmp_path / "run")


def test_a_newer_format_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "FORMAT_VERSION", 99)
    checkpoints.save(tmp_path / "run", "GeneticAlgorithm", {})
    monkeypatch.undo()
    with pytest.raises(GramgaError, match="format 99, from a newer gramga"):
        GeneticAlgorithm.load(tmp_path / "run")


def test_a_kill_while_saving_never_loses_the_checkpoint(tmp_path):
    script = (
        "import sys, gramga as g; ga = g.GeneticAlgorithm(g.Examples(['ab']), g.BlockEncoding('ab'), 9000)\n"
        "ga.save(sys.argv[1]); print(flush=True)\n"
        "while True: ga.save(sys.argv[1])"
    )
    rng = random.Random(1)
    for _ in range(8):
        with subprocess.Popen([sys.executable, "-c", script, tmp_path / "run"], stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(rng.random() / 30)
            process.kill()
        assert len(GeneticAlgorithm.load(tmp_path / "run").population) == 9000


def test_writing_keeps_links_and_permissions(tmp_path, write):
    target, link = write("private", "old"), tmp_path / "link"
    target.chmod(0o600)
    link.symlink_to(target)
    write_atomically(link, b"new")
    assert (target.read_text(), target.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)

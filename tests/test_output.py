"""Output is whole or the command fails, and nothing in it acts on the terminal."""

import os
import pty
import resource
import signal
import subprocess
import sys

import pytest

from gramga import GramgaError
from gramga._support.files import write_atomically
from gramga.cli.options import check_output

GRAMMAR = "S -> 'a' S 'b' |\n"
ESCAPES = "x\x1b]0;title\x07\x9b\u202e"
needs_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")


def gramga(*arguments, redirect="", **options):
    words = [sys.executable, "-m", "gramga", *arguments]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run(["sh", "-c", f'exec "$@" {redirect}', "sh", *words], **options)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("asked", [["-n", "1000"], ["--help"]])
def test_output_that_is_cut_short_fails(write, tmp_path, unbuffered, asked):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with (tmp_path / "out").open("w") as out:
        done = gramga("sample", write("g", GRAMMAR), *asked, stdout=out, env=environment, preexec_fn=limit)
    assert (done.returncode, done.stderr) == (2, "gramga: error: cannot write standard output: File too large\n")


@pytest.mark.parametrize(
    ("redirect", "status", "message"),
    [
        ("<&-", 2, "gramga: error: standard input is closed\n"),
        (">&-", 2, "gramga: error: cannot write standard output: Bad file descriptor\n"),
        ("2>&-", 0, ""),
        pytest.param("2>/dev/full", 0, "", marks=needs_full),
    ],
)
def test_closed_streams(write, redirect, status, message):
    done = gramga("check", write("g", GRAMMAR), "-", redirect=redirect, input="+ a b\n? a\n- a\n")
    assert done.returncode == status
    assert done.stderr.endswith(message)
    assert done.stdout == ("" if status else "The grammar fits all 2 examples.\n")


def test_a_reader_that_has_gone_is_no_error(write):
    reader, writer = os.pipe()
    os.close(reader)
    done = gramga("sample", write("g", GRAMMAR), stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize("output", [pytest.param("/dev/full", marks=needs_full), "/proc/x", "a/x", "no/x", "no/", "."])
def test_an_output_that_must_fail_is_refused_first(write, monkeypatch, output):
    monkeypatch.chdir(write("a", "").parent)
    with pytest.raises(GramgaError, match="cannot write"):
        check_output(output)


@pytest.mark.skipif(os.geteuid() == 0, reason="nothing is read-only for root")
@pytest.mark.parametrize("locked", ["folder", "folder/g"])
def test_a_read_only_output_is_refused_first(write, tmp_path, locked):
    path = write("folder/g", "old")
    (tmp_path / locked).chmod(0o555)
    with pytest.raises(GramgaError, match="Permission denied"):
        check_output(str(path))


def test_checking_an_output_changes_nothing(write, tmp_path):
    old = write("old", "text")
    os.mkfifo(tmp_path / "pipe")
    for name in ("old", "new", "pipe"):
        check_output(str(tmp_path / name))
    assert (sorted(os.listdir(tmp_path)), old.read_text()) == (["old", "pipe"], "text")
    with pytest.raises(GramgaError, match="also an input"):
        check_output(str(old), str(tmp_path))


def test_a_descriptor_is_appended_to(write):
    path = write("log", "old\n")
    with path.open("a") as log:
        write_atomically(f"/dev/fd/{log.fileno()}", b"new\n")
    assert path.read_text() == "old\nnew\n"


def has_unnamed_files(folder):
    try:
        os.close(os.open(folder, os.O_WRONLY | os.O_TMPFILE))
    except (AttributeError, OSError):
        return False
    return True


@pytest.mark.parametrize("moment", ["fsync", "replace"])
def test_a_killed_save_leaves_no_draft(write, tmp_path, moment):
    path = write("g", "old")
    path.chmod(0o600)
    program = f"""import os; from gramga._support.files import write_atomically
os.{moment} = lambda *_: os.kill(os.getpid(), 9)
write_atomically({str(path)!r}, b"new")"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    assert path.read_text() == "old"
    if moment == "fsync" and has_unnamed_files(tmp_path):
        assert os.listdir(tmp_path) == ["g"]
    write_atomically(path, b"newer")
    assert (os.listdir(tmp_path), path.read_text(), path.stat().st_mode & 0o777) == (["g"], "newer", 0o600)


@pytest.mark.parametrize(
    "arguments", ["check g {}", "check g {}.gone", "check {} {}", "check g g --{}", "sample g -o {}/x", "{}"]
)
def test_names_cannot_act_on_the_terminal(command, write, monkeypatch, arguments):
    monkeypatch.chdir(write("g", GRAMMAR).parent)
    write(ESCAPES, "1 1 a\n0 2 a b\n")
    _, out, err = command(*(word.format(ESCAPES) for word in arguments.split()))
    assert r"x\x1b]0;title\x07\x9b\u202e" in out + err
    assert (out + err).replace("\n", "").isprintable()


def test_samples_are_exact_for_programs_and_inert_on_a_terminal(write):
    grammar = write("g", r"S -> '\x1b'")
    assert gramga("sample", grammar, "-n", "1").stdout == "\x1b\n"
    screen, terminal = pty.openpty()
    gramga("sample", grammar, "-n", "1", stdout=terminal)
    assert os.read(screen, 100).startswith(rb"\x1b")
    os.close(terminal)
    os.close(screen)

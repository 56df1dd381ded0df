import json
import random

import pytest

from gramga import Examples, GramgaError, read_examples
from gramga.cli import options

EVERY_BYTE = bytes(range(256))


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_bytes_objects_are_bytes(kind):
    examples = Examples([kind(EVERY_BYTE)], [kind(b""), ("\xff",)])
    assert examples.symbols == "bytes"
    assert [examples.text(k) for k in range(3)] == [EVERY_BYTE, b"", b"\xff"]


def test_text_stands_for_its_utf8():
    assert Examples(["é", b"\xe9"], symbols="bytes").positive == (("\xc3", "\xa9"), ("\xe9",))


@pytest.mark.parametrize(
    ("strings", "symbols", "message"),
    [
        ([b"a"], "characters", "is bytes, but"),
        ([bytearray(b"a")], "words", "is bytes, but"),
        (["a", b"a"], None, "some examples are str and some bytes"),
        ([("ab",)], "bytes", "not one byte"),
        ([("€",)], "bytes", "not one byte"),
        (["\ud800"], "bytes", "no UTF-8"),
        (bytearray(b"ab"), None, "put it in a list"),
    ],
)
def test_what_cannot_be_bytes(strings, symbols, message):
    with pytest.raises(GramgaError, match=message):
        Examples(strings, symbols=symbols)


def test_files_and_lines_keep_every_byte(write, tmp_path):
    rng = random.Random(1)
    samples = [b"\xef\xbb\xbf a\r\n", EVERY_BYTE, *(rng.randbytes(rng.randrange(2, 30)) for _ in range(200))]
    for number, sample in enumerate(samples):
        write(f"folder/{number:03}", sample)
    assert read_examples(tmp_path / "folder", symbols="bytes") == Examples(samples)
    lines = [sample.replace(b"\n", b"") for sample in samples]
    assert read_examples(write("lines", b"\n".join(lines) + b"\n"), symbols="bytes") == Examples(lines)


def test_json_carries_bytes_both_ways(tmp_path):
    options.emit_json({"text": EVERY_BYTE, "label": True}, tmp_path / "x.jsonl")
    assert list(map(ord, json.loads((tmp_path / "x.jsonl").read_text())["text"])) == list(range(256))
    assert read_examples(tmp_path / "x.jsonl", symbols="bytes") == Examples([EVERY_BYTE])


def test_other_formats_as_bytes(write):
    table = write("x.csv", b"\xef\xbb\xbftext,label\r\n\xc3\xa9,1\r\n\xff,0\r\n")
    assert read_examples(table, symbols="bytes") == Examples([b"\xc3\xa9"], [b"\xff"])
    assert read_examples(write("x.fa", ">a\nAC\nGU\n"), symbols="bytes") == Examples([b"ACGU"])
    with pytest.raises(GramgaError, match="line 1: this format lists symbols"):
        read_examples(write("x", "1 2 a b\n"), symbols="bytes")
    with pytest.raises(GramgaError, match="line 2: '€' is not a byte"):
        read_examples(write("x.jsonl", '"a"\n"€"\n'), symbols="bytes")


def test_bytes_are_shown_as_escapes():
    assert options.shown(b"a\xe9") == r"b'a\xe9'"
    assert options.with_caret(("\xe9", "\0", "a"), 2, "bytes") == "  \\xe9\\x00a\n          ^"

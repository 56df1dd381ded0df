import csv
import io
import json
import subprocess
import sys
from itertools import count, islice

import pandas as pd
import pytest
from logs import GRAMMAR, PATTERN, log_lines
from written import JSON, texts, written_grammars

from gramga import GramgaError, GramgaWarning, Grammar

LOG, PAIRS = Grammar.from_text(GRAMMAR), "S -> Key '=' Text\nKey -> [a-z]+\nText -> [\\s\\S]*"


def rows(text, *samples, **options):
    return list(Grammar.from_text(text).extract(samples, **options))


@pytest.mark.parametrize("weighted", [False, True])
def test_a_log_has_the_fields_of_its_regular_expression(weighted):
    lines = log_lines(600)
    table = pd.DataFrame((LOG.weighted(lines) if weighted else LOG).extract(lines))
    assert " ".join(table.columns) == "Month Number Time Word Word2 Number2 template Word3 Address Number3 Path"
    assert table["template"].nunique() == 8
    for line, row in zip(lines, LOG.extract(lines), strict=True):
        groups = [group for k, group in enumerate(PATTERN.fullmatch(line).groups()) if group and k != 6]
        assert sorted(groups) == sorted(value for name, value in row.items() if value and name != "template")
        assert row["template"].split("<")[0] in line
    assert table.fillna("").to_dict("records") == [{k: v or "" for k, v in row.items()} for row in LOG.extract(lines)]


def test_a_rule_for_each_template():
    text = "S -> Up | Down\nUp -> 'up' ' '+ [0-9]+ ' s'\nDown -> 'down by ' Name"
    text += "\nName -> Letter Name | Letter\nLetter -> [a-z]"
    assert rows(text, "up 12 s", "down by ann") == [
        {"template": "up <*> s", "Up": "12", "Name": None},
        {"template": "down by <Name>", "Up": None, "Name": "ann"},
    ]
    assert rows(text, "down by ann", nested=True) == [{"Down": {"Name": "ann"}}]


def test_a_second_use_does_not_take_the_name_of_another_rule():
    assert rows("S -> N ' ' N ' ' N2\nN -> [0-9]+\nN2 -> [a-z]+", "1 2 x") == [{"N": "1", "N3": "2", "N2": "x"}]


def test_repeats_are_lists():
    text = "S -> NAME '[' (NAME (',' NAME)*)? ']'\n%token NAME -> [a-z]+\n%skip ' '"
    assert rows(text, "a [b, c]", "a[]") == [{"NAME": "a", "NAME2": ["b", "c"]}, {"NAME": "a", "NAME2": None}]
    recursion = "L -> Key '=' N | Key '=' N ';' L\nKey -> [a-z]\nN -> [0-9]+"
    assert rows(recursion, ";".join(["a=1"] * 3000), nested=True) == [{"Key": ["a"] * 3000, "N": ["1"] * 3000}]


def test_nested_rows_hold_all_of_a_json_document():
    def value(row):
        if row.get("template", "")[:1] == "{":
            return {json.loads(pair["STRING"]): value(pair["Value"]) for pair in row.get("Pair", [])}
        if row.get("template", "")[:1] == "[":
            return list(map(value, row.get("Value", [])))
        return json.loads(*row.values())

    grammar = Grammar.from_text(JSON)
    documents = grammar.sample(300, seed=1)
    assert list(map(value, grammar.extract(documents, nested=True))) == list(map(json.loads, documents))


def test_any_grammar_gives_a_row_for_each_member():
    for written in written_grammars(9, 80):
        grammar = Grammar.from_text(written.text)
        for nested in (False, True):
            with pytest.warns(GramgaWarning):
                found = list(extraction := grammar.extract(strings := [*texts(3), "\0\0" * 20, ("no",)], nested=nested))
            assert extraction.skipped == [k for k, s in enumerate(strings) if not grammar.accepts(s)], written.text
            assert len(found) + len(extraction.skipped) == len(strings)


def test_chosen_fields():
    line = "Dec 1 02:03:04 web sshd[5]: Connection closed by 10.0.0.7"
    assert list(LOG.extract([line], fields=["Time", "Message"])) == [{"Time": "02:03:04", "Message": line[28:]}]
    assert list(LOG.extract([line], fields=["Line"])) == [{"Line": line}]
    with pytest.raises(GramgaError, match="unknown rule or token 'Tiem'"):
        LOG.extract([line], fields=["Tiem"])


def test_words_and_bytes():
    assert rows("S -> 'the' Noun 'runs'\nNoun -> 'red' 'dog' | 'cat'", "the red dog runs") == [{"Noun": "red dog"}]
    assert rows("# symbols: bytes\nS -> '\\x80' Body\nBody -> [^\\x80]+", b"\x80\xff") == [{"Body": b"\xff"}]


def test_python_streams():
    assert len(list(islice(Grammar.from_text(PAIRS).extract(f"a={k}" for k in count()), 1000))) == 1000
    assert next(Grammar.from_text(PAIRS).extract(io.StringIO("a=1\n"))) == {"Key": "a", "Text": "1"}
    with pytest.raises(GramgaError, match="collection of strings"):
        LOG.extract("a.log")


def test_the_command_answers_each_line_as_it_comes(write):
    arguments = [sys.executable, "-m", "gramga", "extract", write("g", PAIRS), "-", "--json"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as running:
        for key in "ab":
            running.stdin.write(f"{key}=é\n".encode())
            assert json.loads(running.stdout.readline()) == {"Key": key, "Text": "é"}


def test_the_command_reports_what_does_not_parse(command, write, tmp_path):
    log = write("a.log", b"\xef\xbb\xbfa=1\r\n\r\nA=2\r\nb=\xff\r\nc=3 ")
    status, out, err = command("extract", write("g", PAIRS), log)
    assert (status, out) == (1, "Key,Text\na,1\nc,3\n")
    assert (
        "a.log, line 3: at symbol 1: expected [a-z]" in err and "line 4: this is not UTF-8" in err and "2 of 4" in err
    )
    assert command("extract", write("g", PAIRS), log, "-o", tmp_path / "t.csv").out == ""
    assert (tmp_path / "t.csv").read_text() == out
    assert command("extract", write("g", PAIRS), tmp_path / "gone")[:2] == (2, "")
    assert "no column" in command("extract", write("g", "S -> 'a'"), log).err


def test_text_stays_text_in_a_spreadsheet(command, write):
    risky = ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", "\r=1", " =1", "-A1"]
    safe = ["-5", "+1.5e3", "-", 'a,"b"\nc', "x\r=1", ""]
    samples = write("s.jsonl", "".join(json.dumps(f"a={text}") + "\n" for text in risky + safe))
    out = command("extract", write("g", PAIRS), samples).out
    assert [row["Text"] for row in csv.DictReader(io.StringIO(out, ""))] == [f"'{text}" for text in risky] + safe
    out = command("extract", write("g", PAIRS), samples, "--json").out
    assert [json.loads(line)["Text"] for line in out.splitlines()] == risky + safe


def test_the_table_holds_the_rows(command, write):
    for text in (GRAMMAR, JSON, PAIRS, "S -> [a,]*"):
        grammar = Grammar.from_text(text)
        samples = [sample for sample in grammar.sample(200, seed=1) if "\0" not in sample]
        file = write("s.jsonl", "".join(f"{json.dumps(sample)}\n" for sample in samples))
        table = csv.DictReader(io.StringIO(command("extract", write("g", text), file).out, ""))
        for cells, row in zip(table, grammar.extract(samples), strict=True):
            for name, value in row.items():
                found = json.loads(cells[name]) if isinstance(value, list) else cells[name]
                assert found in (value or "", f"'{value}")

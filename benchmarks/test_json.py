"""JSON with its tokens and skipped space, on real documents: the descriptions of services that come with botocore.

Each peer has a grammar written in its own best way. Encoding the text for a peer is never timed.
"""

import gzip
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
from contestants import BYTE_TOKENIZER, WAYS, in_one_way, kbnf_reader, with_xgrammar
from peers import END, Guidance, matcher
from written import JSON

from gramga import Grammar

STRING = r'"([^"\\\x00-\x1f]|\\(["\\\/bfnrt]|u[0-9a-fA-F]{4}))*"'
NUMBER = r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?"
SPACE = r"[ \t\r\n]"

GUIDANCE = f"""
start: value
value: "{{" (pair ("," pair)*)? "}}" | "[" (value ("," value)*)? "]" | SCALAR | STRING
pair: STRING ":" value
STRING: /{STRING}/
SCALAR: /{NUMBER}|true|false|null/
%ignore /{SPACE}+/
"""
XGRAMMAR = r"""
root ::= [ \t\r\n]* value [ \t\r\n]*
value ::= "{" [ \t\r\n]* (pair ("," [ \t\r\n]* pair)*)? "}" | "[" [ \t\r\n]* (item ("," [ \t\r\n]* item)*)? "]"
    | "\"" string | number | "true" | "false" | "null"
pair ::= "\"" string [ \t\r\n]* ":" [ \t\r\n]* value [ \t\r\n]*
item ::= value [ \t\r\n]*
string ::= [^"\\\x00-\x1f]* ("\"" | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}) string)
number ::= "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)? ([eE] [+-]? [0-9]+)?
"""


def kbnf_token(pattern):
    """kbnf skips nothing, so a token takes the space before it."""
    return "#'" + f"{SPACE}*({pattern})".replace("\\", "\\\\") + "'"


KBNF = """
start ::= value {end};
value ::= {scalar} | {open_object} {close_object} | {open_object} pairs {close_object}
    | {open_array} {close_array} | {open_array} values {close_array};
pairs ::= {key} value | pairs {next_key} value;
values ::= value | values {comma} value;
""".format(
    end=kbnf_token(r"\$"),
    scalar=kbnf_token(f"{STRING}|{NUMBER}|true|false|null"),
    key=kbnf_token(f"{STRING}{SPACE}*:"),
    next_key=kbnf_token(f",{SPACE}*{STRING}{SPACE}*:"),
    comma=kbnf_token(","),
    open_object=kbnf_token(r"\{"),
    close_object=kbnf_token(r"\}"),
    open_array=kbnf_token(r"\["),
    close_array=kbnf_token(r"\]"),
)


class Entrant(NamedTuple):
    build: Callable  # gives a function from the encoded text to a verdict
    encode: Callable = str


def guidance(call):
    def build():
        reader = matcher(BYTE_TOKENIZER, Guidance.from_lark(GUIDANCE))
        return lambda tokens: call(reader, tokens)

    return Entrant(build, lambda text: list(f"{text}{END}".encode()))


def xgrammars_own():
    return with_xgrammar(pytest.importorskip("xgrammar").Grammar.builtin_json_grammar())


ENTRANTS = {
    "gramga": Entrant(lambda: Grammar.from_text(JSON).accepts),
    "kbnf": Entrant(partial(kbnf_reader, KBNF), lambda text: f"{text}$".encode()),
    "llguidance-validate": guidance(lambda reader, tokens: reader.validate_tokens(tokens) == len(tokens)),
    "llguidance-consume": guidance(lambda reader, tokens: reader.consume_tokens(tokens)),
    "llguidance-try": guidance(lambda reader, tokens: reader.try_consume_tokens(tokens) == len(tokens)),
    "xgrammar": Entrant(partial(with_xgrammar, XGRAMMAR)),
    "xgrammar-builtin": Entrant(xgrammars_own),
}


@cache
def real_json(size):
    """An array of whole documents, as they are spaced, of nearly `size` bytes."""
    if (package := find_spec("botocore")) is None:
        pytest.skip("botocore, of the bench group, is not installed")
    documents = []
    for path in sorted(Path(package.origin).parent.glob("data/*/*/service-2.json*")):
        document = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if len(document) < size:
            documents.append(document.decode())
            size -= len(document) + 1
    return f"[{','.join(documents)}]"


@WAYS
@pytest.mark.parametrize("size", [100_000, 10_000_000], ids=["100kB", "10MB"])
@pytest.mark.parametrize("name", ENTRANTS)
def test_real_json(timed, name, size, way):
    """A peer's figure is the best of its rows."""
    (build, encode), short, text = ENTRANTS[name], real_json(20_000), real_json(size)
    assert build()(encode(short))
    assert not build()(encode(f"{short[:-1]},]"))
    encoded = encode(text)
    call = in_one_way(way, build, lambda accepts: accepts(encoded))
    assert timed(f"real JSON, {len(text.encode()):,} bytes, {way}", *call, rounds=3)

"""JSON Lines: each line is a string, a list of symbols, or an object with one of those and perhaps a label."""

import json
from collections.abc import Iterator
from typing import Any

from gramga.examples.readers.columns import LABEL_NAMES, RARER_LABEL_NAMES, TEXT_NAMES, name_of, text_and_label
from gramga.examples.readers.labels import Labels
from gramga.examples.readers.source import Row, TextFile, mostly

DECODER = json.JSONDecoder(object_pairs_hook=tuple)  # a dict would hide a repeated key
JSON_IS_THE_EXAMPLE = "set --format lines if the JSON is the example"


def has_text(source: TextFile, keys: tuple[str, ...]) -> bool:
    names = TEXT_NAMES if source.columns.text is None else {name_of(source.columns.text)}
    return not names.isdisjoint(map(name_of, keys))


def as_bytes(source: TextFile, number: int, string: str | tuple[str, ...]) -> bytes:
    """JSON holds a byte as the character of that number."""
    if wide := [symbol for symbol in set(string) if len(symbol) > 1 or symbol > "\xff"]:
        raise source.error(number, f"{min(wide)!r:.40} is not a byte, which JSON holds as \\u0000 to \\u00ff")
    return "".join(string).encode("latin-1")


def read_json_lines(source: TextFile) -> Iterator[Row]:
    labels, labelled = Labels(source), None
    layouts: dict[tuple[str, ...], tuple[int, int | None]] = {}
    for number, line in source.filled_lines():
        try:
            value, label = DECODER.decode(line), None
        except (ValueError, RecursionError) as error:
            raise source.error(number, f"this is not JSON: {getattr(error, 'msg', error)}") from None
        if isinstance(value, tuple):
            keys = tuple([key for key, _ in value])
            if keys not in layouts:
                if not has_text(source, keys):
                    remedy = f"name one with --text-column, or {JSON_IS_THE_EXAMPLE}"
                    raise source.unclear(number, "no key holds the text", remedy)
                layouts[keys] = text_and_label(source, number, keys, [[str(cell)] for _, cell in value])
            text, place = layouts[keys]
            value, label = value[text][1], None if place is None else labels.read(number, str(value[place][1]))
        if labelled not in (None, labelled := label is not None):
            raise source.error(number, "some lines have a label and some have none")
        if isinstance(value, list) and all(isinstance(symbol, str) and symbol for symbol in value):
            value = tuple(value)
        elif not isinstance(value, str):
            raise source.unclear(number, "expected a string or a list of strings", JSON_IS_THE_EXAMPLE)
        yield number, label, as_bytes(source, number, value) if source.binary else value
    labels.finish()


def decoded(text: str | bytes) -> Any:
    """None for what is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def looks_like_json_lines(source: TextFile) -> bool:
    if source.suffix == ".json" and source.preview[0].startswith("[") and decoded(source.data):
        remedy = f"write an item on each line, or {JSON_IS_THE_EXAMPLE}"
        raise source.unclear(source.first_line, "this is one JSON array, not JSON Lines", remedy)
    values = [decoded(line) if line[0] in '"{' else None for line in source.preview]
    keys = [tuple(value) if isinstance(value, dict) else () for value in values]
    names = LABEL_NAMES | RARER_LABEL_NAMES if source.columns.label is None else {name_of(source.columns.label)}
    texts = mostly(has_text(source, each) for each in keys)
    labels = mostly(names.intersection(map(name_of, each)) for each in keys)
    if texts and (labels or any(source.columns)):
        return True
    if texts or labels or all(isinstance(value, str) for value in values):
        raise source.unclear(source.first_line, "the JSON may hold the example or be it", "set --format jsonl or lines")
    return False

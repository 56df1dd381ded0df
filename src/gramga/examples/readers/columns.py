"""Which column of a table, or key of a record, holds the text, and which the label."""

import re
from collections.abc import Sequence

from gramga.examples.readers.labels import VERDICTS, bare, is_filled
from gramga.examples.readers.source import TextFile, mostly

TEXT_NAMES = {"text", "string", "sentence", "sequence", "seq", "sample", "example", "input"}
LABEL_NAMES = {"label", "class", "target", "y", "valid", "member", "accepted", "positive"}
RARER_LABEL_NAMES = {"labels", "ok", "correct", "grammatical", "acceptable", "accept", "passed", "in_language"}
COUNT = "count"
KNOWN_NAMES = {*TEXT_NAMES, *LABEL_NAMES, *RARER_LABEL_NAMES, COUNT}
INDEX_NAMES = {"id", "index", "idx", "no", "#", COUNT}
REMARK_NAMES = {"name", "source", "file", "path", "url", "line", "length", "date", "note", "comment", "remark"}
NO_LABELS = "none"


def name_of(cell: str) -> str:
    """So that `Is Valid`, `is_valid` and `valid` are one name."""
    return re.sub(r"[\s-]+", "_", bare(cell)).removeprefix("is_")


def text_and_label(
    source: TextFile, line: int, header: Sequence[str], cells: Sequence[Sequence[str]]
) -> tuple[int, int | None]:
    """Their places in the header. `cells` holds some values of each column."""
    names = list(map(name_of, header))

    def only(role: str, *choices: list[int]) -> int | None:
        found = next(filter(None, choices), [])
        if len(found) > 1:
            raise source.unclear(line, f"several columns may hold the {role}", f"name one with --{role}-column")
        return found[0] if found else None

    def chosen(role: str, choice: str) -> int:
        exact = [k for k, cell in enumerate(header) if cell.strip(' "') == choice]
        found = only(role, exact, [k for k, name in enumerate(names) if name == name_of(choice)])
        if found is None:
            raise source.error(line, f"there is no column {choice!r}")
        return found

    def unclaimed(among: set[str]) -> list[int]:
        return [k for k, name in enumerate(names) if name in among and k not in (text, label)]

    text = None if source.columns.text is None else chosen("text", source.columns.text)
    label = None if source.columns.label in (None, NO_LABELS) else chosen("label", str(source.columns.label))
    if text is not None and text == label:
        raise source.error(line, "the text and the label cannot be one column")
    # A first column with no name numbers the rows, as pandas and R write it.
    others = [k for k in unclaimed(set(names) - INDEX_NAMES) if names[k] or (k and any(map(is_filled, cells[k])))]
    if source.columns.label is None:
        verdicts = [k for k in others if names[k] not in TEXT_NAMES and mostly(bare(c) in VERDICTS for c in cells[k])]
        label = only("label", unclaimed(LABEL_NAMES), unclaimed(RARER_LABEL_NAMES), verdicts)
    if text is None:
        text = only("text", unclaimed(TEXT_NAMES), [k for k in others if k != label and any(map(is_filled, cells[k]))])
    if text is None:
        raise source.unclear(line, "no column holds the text", "name one with --text-column")
    doubtful = [header[k] for k in others if k != text and names[k].removesuffix("s") not in REMARK_NAMES]
    if doubtful and label is None and source.columns.label is None:
        remedy = f"name their column with --label-column, or set --label-column {NO_LABELS}"
        raise source.unclear(line, f"the column {doubtful[0]!r:.40} may hold labels", remedy)
    return text, label

"""How people spell a label."""

from gramga.examples.readers.source import TextFile

# These tell a member from a non-member by themselves. What 1 or "yes" means depends on the question.
VERDICTS = {
    **dict.fromkeys(["pos", "positive", "accept", "accepted", "valid", "member", "pass", "passed", "ok"], True),
    **dict.fromkeys(["neg", "negative", "reject", "rejected", "invalid", "non-member", "fail", "failed"], False),
}
LABELS = {
    **dict.fromkeys(["1", "1.0", "+1", "+", "true", "t", "yes", "y"], True),
    **dict.fromkeys(["0", "0.0", "-1", "-", "false", "f", "no", "n"], False),
    **VERDICTS,
}


def bare(cell: str) -> str:
    """A label or a column's name, without what does not matter in one."""
    return cell.strip().strip('"').strip().lower()


def is_filled(cell: str) -> bool:
    return cell.strip() not in ("", '""')


def is_label(cell: str) -> bool:
    return bare(cell) in LABELS


class Labels:
    """Reads the labels of one file. -1 and - may also stand for a missing label, which the other labels show."""

    def __init__(self, source: TextFile) -> None:
        self.source = source
        self.meanings: dict[str, bool] = {}
        self.first_lines: dict[str, int] = {}

    def read(self, line: int, cell: str) -> bool:
        if cell not in self.meanings:
            if not is_label(cell):
                raise self.source.error(line, f"{cell!r:.40} is not a label such as 1, 0, yes, no, TRUE, FALSE, + or -")
            self.meanings[cell] = LABELS[bare(cell)]
            self.first_lines.setdefault(bare(cell).removesuffix(".0"), line)
        return self.meanings[cell]

    def finish(self) -> None:
        lines, remedy = self.first_lines, "label this row as the others are, or delete it"
        if "0" in lines and "-1" in lines:
            raise self.source.unclear(lines["-1"], "both 0 and -1 are labels, so -1 may stand for none", remedy)
        if "-" in lines and "+" not in lines and len(lines) > 1:
            raise self.source.unclear(lines["-"], "no label is +, so - may stand for none", remedy)

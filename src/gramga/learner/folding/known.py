"""Fields that people know. A sample of one afternoon cannot show their ranges."""

from functools import cache

from gramga.grammar.expressions import Item

MONTH, DAY = "(?:0[1-9]|1[0-2])", "(?:0[1-9]|[12][0-9]|3[01])"
OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])"
KNOWN = {
    "Uuid": "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    "Date": f"[0-9]{{4}}-{MONTH}-{DAY}",
    "Time": "(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]",
    "Address": rf"{OCTET}(?:\.{OCTET}){{3}}",
    "Month": "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec",
    "Weekday": "Mon|Tue|Wed|Thu|Fri|Sat|Sun",
}


def finder(name: str) -> str:
    """A regular expression that finds the field, but not as a part of a longer word or number."""
    if KNOWN[name][0].isalpha():
        return rf"(?<![^\W\d_])(?:{KNOWN[name]})(?![^\W\d_])"
    more = r"|[.][0-9]" if name == "Address" else r"|:[0-9]{2}(?![0-9])" if name == "Time" else ""
    return rf"(?<![0-9])(?<![0-9][.])(?:{KNOWN[name]})(?![0-9]{more})"


@cache
def known_pattern(name: str) -> Item:
    from gramga.notations.regex.reading import read_pattern

    return read_pattern(KNOWN[name])

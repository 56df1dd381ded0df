"""What ABNF takes for granted, and gramga's one addition to it."""

# RFC 5234, appendix B.1. None uses another, so a grammar may give any of these names a meaning of its own.
CORE_RULES = {
    "ALPHA": "%x41-5A / %x61-7A",
    "BIT": "%x30-31",
    "CHAR": "%x01-7F",
    "CR": "%x0D",
    "CRLF": "%x0D.0A",
    "CTL": "%x00-1F / %x7F",
    "DIGIT": "%x30-39",
    "DQUOTE": "%x22",
    "HEXDIG": "%x30-39 / %x41-46 / %x61-66",
    "HTAB": "%x09",
    "LF": "%x0A",
    "LWSP": "*([%x0D.0A] (%x20 / %x09))",
    "OCTET": "%x00-FF",
    "SP": "%x20",
    "VCHAR": "%x21-7E",
    "WSP": "%x20 / %x09",
}
OF_BYTES = "; symbols: bytes"  # as the first line, it says that values are bytes, not code points

"""The apostrophe by which a cell of a CSV file stays text in a spreadsheet."""

import re

_NOT_TEXT = re.compile(
    r"[=+\-@\t\r].*|0\d+|\d{12,}|[\d.,]+e[+-]?\d+|\d+[.,]\d*0|\d\d?[-/.]\d\d?([-/.]\d+)?", re.I | re.S
)
"""What a spreadsheet would run as a formula, or turn into another number or a date."""


def escape(text: str) -> str:
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _NOT_TEXT.fullmatch(text, 1) else text

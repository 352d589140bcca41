"""A workbook's number formats that make a code of a cell: padding, as in `00000`, and text, as in `"L-"0`."""

import re

from rt_core.tracing.tables.cells import Cell, Formatted

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|(general|.)', re.IGNORECASE | re.DOTALL)
_DIGITS, _WHOLE = ("0", "#", "?"), ("@", "general")
Token = tuple[str, bool]
"""Its text, and whether that is shown as it stands."""


class CodeFormat:
    def __init__(self, format_code: str) -> None:
        sections: list[list[Token]] = [[]]
        for quoted, escaped, bare in _TOKEN.findall(format_code):
            if bare == ";":
                sections.append([])
            elif quoted or escaped:
                sections[-1].append((quoted or escaped, True))
            elif bare:
                is_literal = not re.fullmatch(r"[0#?@.,%dmyhse]|general", bare, re.IGNORECASE)
                sections[-1].append((bare if is_literal else bare.lower(), is_literal))
        self._number = sections[0] if _makes_code(sections[0]) else []
        self._text = sections[-1] if ("@", False) in sections[-1] and _makes_code(sections[-1]) else []

    def __bool__(self) -> bool:
        return bool(self._number or self._text)

    def apply(self, cell: Cell) -> Cell:
        if isinstance(cell, str) and cell and self._text:
            return Formatted(cell, _fill(self._text, cell))
        if isinstance(cell, int | float) and cell >= 0 and cell % 1 == 0 and self._number:
            return Formatted(cell, _fill(self._number, str(int(cell))))
        return cell


def _makes_code(section: list[Token]) -> bool:
    """Formats of dates, fractions and money do not."""
    marks = [text for text, is_literal in section if not is_literal]
    has_text = any(text.strip() for text, is_literal in section if is_literal)
    return bool(marks) and set(marks) <= {*_DIGITS, *_WHOLE} and (has_text or marks.count("0") > 1)


def _fill(section: list[Token], digits: str) -> str:
    """Digits fill their places from the right, and the first place takes all that are left."""
    first = next(place for place, (_, is_literal) in enumerate(section) if not is_literal)
    shown = []
    for place, (text, is_literal) in reversed(list(enumerate(section))):
        if is_literal:
            shown.append(text)
            continue
        taken = digits if place == first or text in _WHOLE else digits[-1:]
        digits = digits.removesuffix(taken)
        shown.append(taken or "0" * (text == "0"))
    return "".join(reversed(shown)).strip()

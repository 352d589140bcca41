"""Names as people type them."""

import re
import unicodedata
from collections.abc import Sequence

from rt_core.contract.tools import CallError
from rt_core.errors import unknown

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff]")


def tidy(name: str) -> str:
    """Control characters become spaces, so that a name cannot steer the terminal that shows it."""
    return " ".join(_CONTROLS.sub(" ", unicodedata.normalize("NFC", name)).split())


def fold(name: str) -> str:
    """The form in which names are compared: letter case and spacing do not make another name."""
    return tidy(name).casefold()


def find(what: str, name: str, names: Sequence[str]) -> int:
    """The place of a name that a call gives."""
    try:
        return [fold(each) for each in names].index(fold(name))
    except ValueError:
        raise CallError(str(unknown(what, name, names))) from None

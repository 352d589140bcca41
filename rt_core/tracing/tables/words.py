"""The words in a table's cells that change what a row means."""

import re

from rt_core.tracing.codes.spelling import key_of
from rt_core.tracing.tables.cells import Cell, CellError, Column

_RECEIVING = re.compile(
    r"receiv.*|(goods |shipment )?(receipts?|in|received)|inbound|incoming|arriv\w+|accept\w+|delivered|grn"
)
_SENDING = re.compile(
    r"ship(s|ped|ping|ments?)?( out| event| cte)?|d[ie]spatch\w*|sen[dt]|sending|depart\w+"
    r"|(goods )?(issue|out)|outbound|outgoing|transfer\w*|return\w*|sales?|sold|delivery"
)
_CANCELLED = re.compile(r"cancell?ed|void(ed)?|draft")


def receipts(column: Column, by_default: bool, is_sure: bool) -> list[bool]:
    """Whether each event marks the receiver's record. A column that may hold something else needs one that does."""
    words = column.parse(lambda cell: re.sub(r"[ _-]+", " ", key_of(str(cell)).rpartition(":")[2]))
    has_receipts = any(map(_RECEIVING.fullmatch, words))
    if not (is_sure or has_receipts):
        return [by_default] * len(words)
    if not has_receipts and set(words) > {"delivery"}:  # then it follows a shipping, and is no second one
        words = ["receipt" if word == "delivery" else word for word in words]
    for value, word in enumerate(words):
        if word and not (_RECEIVING.fullmatch(word) or _SENDING.fullmatch(word)):
            cause = CellError(f"the event {column.shown(value)} is not known; write 'shipping' or 'receiving'")
            raise column.fault(value, cause)
    return [bool(_RECEIVING.fullmatch(word)) if word else by_default for word in words]


def is_cancelled(status: Cell) -> bool:
    """Under any other status a row counts, since a recall must err towards holding too much."""
    return bool(_CANCELLED.fullmatch(key_of(str(status))))

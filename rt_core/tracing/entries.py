"""What all records come down to: entries, each about one lot at one site."""

from enum import IntEnum

import numpy as np
from numpy import float64, int8, int32, uint32

from rt_core.arrays import NONE, Bools, Records

UNKNOWN, UNKNOWN_SITE = 0, "(no site given)"
UNDATED = 10**7
"""Days are ordinals, and this is after all of them."""


class Deed(IntEnum):
    """Where both ends have recorded one shipment, there is an entry of each of the first two."""

    SENT = 0
    RECEIVED = 1
    MADE = 2
    USED = 3  # as an ingredient, or sold or destroyed
    SEEN = 4


ENTRY = np.dtype(
    [
        ("deed", int8),
        ("lot", int32),
        ("site", int32),
        ("other", int32),  # the site at a shipment's far end, the transformation that made or used it, or NONE
        ("quantity", float64),  # NaN if it is not given
        ("unit", int32),
        ("day", int32),
        ("source", int32),
        ("place", int32),  # the row or event within that source
        ("container", int32),  # the outermost that it was packed in, among the lots, or NONE
        ("reference", uint32),  # a checksum of its row's order or invoice number, or 0
        ("left_blank", bool),  # its record has a place for the quantity, and that is empty
    ]
)


def has_both_ends(entries: Records) -> Bools:
    """Which entries are of a shipment whose far end is known."""
    whole: Bools = (entries.deed <= Deed.RECEIVED) & (entries.other != NONE)
    return whole

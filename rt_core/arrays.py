"""Names for the arrays that cross function boundaries."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Seeds: TypeAlias = NDArray[np.uint64]

# A structured array, or one of its elements. Kernels read their fields as attributes,
# which only numba can type.
Records: TypeAlias = Any
Record: TypeAlias = Any

NONE = -1
"""In a field that holds an index or a measure, and has none."""


def record_type(**fields: Any) -> np.dtype[np.void]:
    """A structured dtype, laid out like a C struct. A field is a dtype or `(dtype, length)`."""
    return np.dtype(list(fields.items()), align=True)


def records(dtype: np.dtype[np.void], *shape: int) -> Records:
    """Zeroed records, whose fields read as attributes in Python as they do in kernels."""
    return np.zeros(shape, dtype).view(np.recarray)

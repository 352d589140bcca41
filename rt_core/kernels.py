"""How game code is compiled.

Kernels run without numba's runtime, so they cannot allocate, and they pay no reference counting
on the arrays that they pass around. Scratch space belongs in the state's own records.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])

SHARED_SOURCES = ("arrays.py", "dice.py", "kernels.py", "contract/layout.py", "contract/view.py")
"""The files of `rt_core` whose functions, constants and types a kernel in any folder may use."""

_NARROW = types.integer_domain - {types.uint64}
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the machine code on disk."""
    compiled: Any = njit(**_OPTIONS)(function)
    compiled._cache = _FolderCache(function)
    return cast(F, compiled)


def inner(function: F) -> F:
    """Compile a function that only kernels call. Any integer or `IntEnum` reaches it as a 64-bit integer.

    numba would otherwise compile it again for each width of integer, and for each constant.
    """
    compiled: Any = njit(**_INNER_OPTIONS)(function)
    specialise = compiled.get_call_template
    compiled.get_call_template = lambda args, kwargs: specialise(tuple(map(_widen, args)), kwargs)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """Inline a function into the kernels that call it. Only such a function may return a record inside a tuple."""
    return cast(F, njit(inline="always", **_OPTIONS)(function))


def in_python(function: F) -> F:
    """An `inner` function as it was written, for a text view that must agree with a kernel."""
    return cast(F, cast(Any, function).py_func)


def _widen(kind: types.Type) -> types.Type:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.IntEnumMember) or kind in _NARROW else kind


class _FolderCache(FunctionCache):
    """numba watches only a kernel's own file, and would run stale code after an edit to one that it calls."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._cache_file._source_stamp = _digest(Path(inspect.getfile(function)).parent)


@cache
def _digest(folder: Path) -> str:
    sources = [*sorted(folder.glob("*.py")), *(Path(__file__).parent / name for name in SHARED_SOURCES)]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()

"""The game that a name with a colon stands for."""

import inspect
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from rt_core import plugins
from rt_core.contract.game import AnyGame, Game
from rt_core.outside.plain import plain_type


def outside_type(name: str) -> type[AnyGame]:
    """A library is imported only when one of its games is named."""
    if name.startswith("openspiel:"):
        from rt_core.outside.openspiel import spiel_type

        return spiel_type(name)
    if name.startswith("pettingzoo:"):
        from rt_core.outside.pettingzoo import registered_type

        return registered_type(name)
    return _adapt(name, plugins.load(name))


@cache
def _adapt(name: str, found: Any) -> type[AnyGame]:
    version = getattr(found, "rules_version", None) or _checksum(name, found)
    if inspect.isclass(found) and issubclass(found, Game):
        return type(found.__name__, (found,), {"name": name, "rules_version": version, "__module__": found.__module__})
    if not hasattr(found, "to_move"):
        from rt_core.outside.pettingzoo import is_environment, zoo_type

        if is_environment(found):
            return zoo_type(name, found, version)
    return plain_type(name, found, version)


def _checksum(name: str, found: Any) -> int:
    """For a game that does not number its rules, any edit of its file may be a change of them."""
    file = plugins.file_of(name)
    path = getattr(inspect.getmodule(found), "__file__", None)
    content = file[1] if file else Path(path).read_bytes() if path else b""
    return crc32(b"\n".join(content.removeprefix(b"\xef\xbb\xbf").splitlines()))

"""Code from outside, named as `module:name` or `file.py:name`. It runs only once the user has trusted it.

Whoever types such a name trusts it. A name that is read from a run, a leaderboard or a set of tasks is only looked up
among what is trusted, and a file there goes by its bare name, so a stored file never chooses a path to run.
"""

import os
import sys
import traceback
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from rt_core.errors import InputError, unknown

T = TypeVar("T")

TRUSTED = "RECALLTRACE_TRUST"
"""Lists the trusted files and modules, as `PATH` lists folders. Child processes inherit it."""
LIBRARIES = ("openspiel", "pettingzoo")
"""What follows one of these prefixes names a library's game, and no code."""

_contents: dict[Path, bytes] = {}
"""Each file as it was when it was trusted, so that an edit cannot change a run that is under way."""


def trust(source: str | Path) -> None:
    """Let runs use a Python file or a module. A file stands for any file of its name that a run mentions."""
    entry = str(source)
    if _is_file(entry):
        path = Path(entry).expanduser().absolute()
        if not path.is_file():
            raise InputError(f"{source}: no such file")
        if os.pathsep in (entry := str(path)):
            raise InputError(f"{path} cannot be trusted, since {TRUSTED} separates its paths by {os.pathsep!r}")
        _contents[path] = path.read_bytes()
    elif not all(part.isidentifier() for part in entry.split(".")):
        raise InputError(f"{entry!r} is neither a module nor a file that ends in .py")
    others = [other for other in trusted() if Path(other).name != Path(entry).name]
    os.environ[TRUSTED] = os.pathsep.join([*others, entry])


def trusted() -> list[str]:
    """The trusted modules, and the paths of the trusted files."""
    return [entry for entry in os.environ.get(TRUSTED, "").split(os.pathsep) if entry]


def handover() -> Callable[[], None]:
    """A function by which a process on any node comes to trust what this one does, with the files as they are here."""
    files = dict(file for source in trusted() if (file := file_of(f"{source}:")))
    return partial(_take_over, [source for source in trusted() if not _is_file(source)], files)


def adopt(name: str, folder: Path = Path()) -> str:
    """Trust the code that the user has named, and return the name as it is stored. A file is sought from `folder`."""
    if not is_code(name):
        return name
    source, _, attribute = name.rpartition(":")
    if not _is_file(source):
        trust(source)
    elif (path := folder / Path(source).expanduser()).exists() or not (source == path.name and may_load(name)):
        trust(path)
    return f"{source_of(name)}:{attribute}"


def is_code(name: str) -> bool:
    return ":" in name and name.partition(":")[0] not in LIBRARIES


def source_of(name: str) -> str:
    """The module, or the bare name of the file."""
    return Path(name.rpartition(":")[0]).name


def may_load(name: str) -> bool:
    return not is_code(name) or source_of(name) in (Path(entry).name for entry in trusted())


def file_of(name: str) -> tuple[Path, bytes] | None:
    """The trusted file that a name stands for, with its content, unless the name is a module's."""
    source = _find(name)
    if not _is_file(source):
        return None
    path = Path(source).expanduser().absolute()
    if path not in _contents:
        _contents[path] = path.read_bytes()
    return path, _contents[path]


def find_module(package: str) -> bool:
    """Whether it can be imported. As under `python -m`, the working directory counts, though after all others."""
    if not find_spec(package) and PathFinder.find_spec(package, [str(Path.cwd())]):
        sys.path.append(str(Path.cwd()))
    return find_spec(package) is not None


def load(name: str) -> Any:
    """What a trusted name stands for."""
    source, attribute = source_of(name), name.rpartition(":")[2]
    file = file_of(name)
    try:
        module = _run_file(*file) if file else _import(source)
    except Exception as error:  # the user's code may raise anything
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        where = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
        raise InputError(f"{source} cannot be loaded: {type(error).__name__}{where}: {error}") from error
    if not hasattr(module, attribute):
        raise unknown(f"name in {source},", attribute, (own for own in vars(module) if not own.startswith("_")))
    return getattr(module, attribute)


def choose(name: str, own: Mapping[str, T]) -> T:
    """One of our `own` parts by its short name, or else a plug-in."""
    if name in own:
        return own[name]
    part: T = load(name)
    if not callable(part):
        raise InputError(f"{name} is neither a function nor a class")
    return part


def _take_over(modules: list[str], files: dict[Path, bytes]) -> None:
    _contents.update(files)
    os.environ[TRUSTED] = os.pathsep.join([*modules, *map(str, files)])


def _is_file(source: str) -> bool:
    return source.endswith(".py")


def _find(name: str) -> str:
    source = source_of(name)
    for entry in trusted():
        if Path(entry).name == source:
            return entry
    raise InputError(
        f"{name!r} is code, and is not run unless you say so. If you trust it, begin the command with "
        f"`rt --trust {source}`, or call rt_core.trust({source!r})" + ", with the file's own path" * _is_file(source)
    )


def _import(module: str) -> ModuleType:
    find_module(module.partition(".")[0])
    return import_module(module)


@cache
def _run_file(path: Path, content: bytes) -> ModuleType:
    """The module is left out of `sys.modules`. So Ray sends its classes and functions whole, and no node needs it."""
    module = ModuleType(f"recalltrace_file_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pydantic look it up as a class is made
    try:
        exec(compile(content, path, "exec", dont_inherit=True), vars(module))
    finally:
        del sys.modules[module.__name__]
    return module

"""Files that appear whole or not at all, and say so if they are damaged."""

import hashlib
import os
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeAlias, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open

from rt_core import InputError
from rt_core.arrays import Floats

M = TypeVar("M", bound=BaseModel)
Arrays: TypeAlias = dict[str, Floats]


def partial_of(path: Path) -> Path:
    """Where a file lies while it is being written."""
    return path.with_name(path.name + ".partial")


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_of(path)
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:  # a full disk names no file
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
    partial.replace(path)


def require_writable(folder: Path) -> None:
    """Make a folder if need be, and find out now, before any work is paid for, whether it takes a file."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_model(path: Path, model: type[M]) -> M:
    try:
        return model.model_validate_json(path.read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
        raise InputError(f"{path} is damaged: {cause}") from None


def read_arrays(path: Path) -> tuple[dict[str, str], Arrays]:
    """A safetensors file's notes and arrays."""
    try:
        with safe_open(path, "numpy") as file:
            return file.metadata() or {}, file.get_tensors()
    except (SafetensorError, FileNotFoundError) as error:
        raise InputError(f"{path} is damaged or missing: {error}") from None


def require_finite(path: Path, arrays: Arrays) -> None:
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise InputError(f"{path} is damaged: {name} is not finite")


def under(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def files_in(folder: Path) -> list[Path]:
    """At any depth, in order, and without those that are half written."""
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.suffix != ".partial")


def new_file(file: str | Path) -> Path:
    """Make room for a file. It is better to fail before its content is paid for."""
    path = Path(file)
    if path.exists():
        raise InputError(f"{path} already exists, and this command never overwrites; choose a new file")
    require_writable(path.parent)
    return path

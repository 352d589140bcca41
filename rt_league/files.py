"""Files that appear whole or not at all, and say so if they are damaged."""

import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from rt_core import InputError

M = TypeVar("M", bound=BaseModel)


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def read_model(path: Path, model: type[M]) -> M:
    try:
        return model.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {error.errors()[0]['msg']}") from None

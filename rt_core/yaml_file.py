"""Reading what a person has written in YAML into a pydantic model."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from rt_core.errors import InputError, explain
from rt_core.protocol.naming import tidy

MAX_BYTES = 200_000

CleanText = Annotated[str, AfterValidator(tidy)]
Name = Annotated[CleanText, Field(min_length=1, max_length=100)]


class YamlModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


P = TypeVar("P", bound=YamlModel)


def read_yaml(path: Path, what: str, whole: type[P], *parts: type[YamlModel]) -> P:
    """Every scalar is read as text, so that `No`, `1.10` and `007` stay as they were typed.

    `parts` are the models inside the whole, whose keys a misspelt one may have meant.
    """
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES:,} bytes, which is the limit")
    try:
        tree: Any = YAML(typ="base").load(content)
    except (YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML in UTF-8 or UTF-16: {_one_line(error)}") from None
    if not isinstance(tree, dict):
        raise InputError(f"{path} must have the keys {', '.join(whole.model_fields)}")
    try:
        return whole.model_validate(tree)
    except ValidationError as error:
        parents = {".".join(map(str, each["loc"][:-1])) for each in error.errors()}
        keys = [*whole.model_fields, *(key for part in parts for key in part.model_fields)]
        known = [f"{parent}.{key}".lstrip(".") for parent in parents for key in keys]
        raise InputError(f"{path}: {explain(error, known)}") from None


def _one_line(error: Exception) -> str:
    problem, mark = getattr(error, "problem", None) or str(error), getattr(error, "problem_mark", None)
    return (f"line {mark.line + 1}: " if mark else "") + re.split(r'\n| with value "', problem)[0]

"""A case as a person writes it in YAML. `docs/mystery.md` gives the format."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from rt_core.errors import InputError, explain
from rt_core.games.mystery.state import CODES, MAX_LEADS, MAX_SUSPECTS
from rt_core.naming import fold, tidy

MAX_BYTES = 200_000

Prose = Annotated[str, AfterValidator(tidy)]
Name = Annotated[Prose, Field(min_length=1, max_length=100)]
Names = Annotated[list[Name], BeforeValidator(lambda given: [given] * bool(given) if isinstance(given, str) else given)]
"""A list, or one name alone."""


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Bearing(Part):
    """On a suspect, or on nobody."""

    clears: Name | None = None
    implicates: Name | None = None

    @property
    def about(self) -> str | None:
        return self.clears or self.implicates

    @model_validator(mode="after")
    def _is_one_way(self) -> Self:
        if self.clears and self.implicates:
            raise ValueError("give `clears` or `implicates`, and not both")
        return self


class Evidence(Bearing):
    text: Annotated[Prose, Field(min_length=1)]
    aspect: Annotated[Literal["means", "motive", "opportunity"] | None, BeforeValidator(lambda x: fold(str(x)))] = None
    hearsay: bool = False

    @model_validator(mode="after")
    def _has_an_aspect(self) -> Self:
        if bool(self.about) != bool(self.aspect):
            raise ValueError("`aspect` goes with `clears` or `implicates`: give both or neither")
        return self


class Lead(Part):
    name: Name
    arguments: dict[Name, Name] = Field({}, max_length=8)
    after: Names = Field([], max_length=MAX_LEADS)
    finds: Names = Field([], max_length=CODES)
    text: Prose = ""
    hint: Bearing = Bearing()
    promise: Annotated[Literal["faint", "fair", "strong"], BeforeValidator(lambda x: fold(str(x)))] = "fair"


class CaseFile(Part):
    brief: Annotated[Prose, Field(min_length=1)]
    culprit: Name
    budget: int = Field(16, ge=1, le=200)
    suspects: Annotated[dict[str, Prose], Field(min_length=2, max_length=MAX_SUSPECTS)]
    """Each with a few words, or none."""
    actions: dict[str, Lead] = Field(min_length=1, max_length=MAX_LEADS)
    evidence: dict[str, Evidence] = Field(min_length=1, max_length=CODES)


def read_case(path: Path) -> CaseFile:
    """Every scalar is read as text, so that `No`, `1.10` and `007` stay as they were typed."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the case {path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES:,} bytes, which is the limit")
    try:
        tree: Any = YAML(typ="base").load(content)
    except (YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML in UTF-8 or UTF-16: {_one_line(error)}") from None
    if not isinstance(tree, dict):
        raise InputError(f"{path} must have the keys {', '.join(CaseFile.model_fields)}")
    try:
        return CaseFile.model_validate(tree)
    except ValidationError as error:
        parents = {".".join(map(str, each["loc"][:-1])) for each in error.errors()}
        keys = [*CaseFile.model_fields, *Lead.model_fields, *Evidence.model_fields]
        known = [f"{parent}.{key}".lstrip(".") for parent in parents for key in keys]
        raise InputError(f"{path}: {explain(error, known)}") from None


def _one_line(error: Exception) -> str:
    problem, mark = getattr(error, "problem", None) or str(error), getattr(error, "problem_mark", None)
    return (f"line {mark.line + 1}: " if mark else "") + re.split(r'\n| with value "', problem)[0]

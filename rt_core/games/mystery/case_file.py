"""A case as a person writes it in YAML. `docs/mystery.md` gives the format."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from rt_core.games.mystery.state import CODES, MAX_LEADS, MAX_SUSPECTS
from rt_core.protocol.naming import fold
from rt_core.yaml_file import CleanText, Name, YamlModel, read_yaml

Names = Annotated[list[Name], BeforeValidator(lambda given: [given] * bool(given) if isinstance(given, str) else given)]
"""A list, or one name alone."""


class Bearing(YamlModel):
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
    text: Annotated[CleanText, Field(min_length=1)]
    aspect: Annotated[Literal["means", "motive", "opportunity"] | None, BeforeValidator(lambda x: fold(str(x)))] = None
    hearsay: bool = False

    @model_validator(mode="after")
    def _has_an_aspect(self) -> Self:
        if bool(self.about) != bool(self.aspect):
            raise ValueError("`aspect` goes with `clears` or `implicates`: give both or neither")
        return self


class Lead(YamlModel):
    name: Name
    arguments: dict[Name, Name] = Field({}, max_length=8)
    after: Names = Field([], max_length=MAX_LEADS)
    finds: Names = Field([], max_length=CODES)
    text: CleanText = ""
    hint: Bearing = Bearing()
    promise: Annotated[Literal["faint", "fair", "strong"], BeforeValidator(lambda x: fold(str(x)))] = "fair"


class CaseFile(YamlModel):
    brief: Annotated[CleanText, Field(min_length=1)]
    culprit: Name
    budget: int = Field(16, ge=1, le=200)
    suspects: Annotated[dict[str, CleanText], Field(min_length=2, max_length=MAX_SUSPECTS)]
    """Each with a few words, or none."""
    actions: dict[str, Lead] = Field(min_length=1, max_length=MAX_LEADS)
    evidence: dict[str, Evidence] = Field(min_length=1, max_length=CODES)


def read_case(path: Path) -> CaseFile:
    return read_yaml(path, "case", CaseFile, Lead, Evidence)

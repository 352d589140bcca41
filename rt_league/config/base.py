"""What every section of the config is made of."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from rt_core.plugins import is_code

Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, le=1)]


def plug_in(*own: str) -> AfterValidator:
    """For a key that takes one of our own parts by its short name, or anyone's by `module:name` or `file.py:name`."""

    def validate(name: str) -> str:
        if name not in own and not is_code(name):
            raise ValueError(f"choose from {', '.join(own)}, or give module:name or file.py:name")
        return name

    return AfterValidator(validate)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

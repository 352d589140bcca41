"""`prompt.json`: the keys of `llm` that an adapter was trained under. It travels in the adapter's folder."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rt_core import InputError
from rt_core.errors import explain
from rt_league.config.llm import PROMPT, LlmConfig

RECORD = "prompt.json"


def prompt_keys(settings: LlmConfig) -> dict[str, Any]:
    return settings.model_dump(include=set(PROMPT))


def record_file(settings: LlmConfig, prefix: str = "") -> dict[str, bytes]:
    return {prefix + RECORD: json.dumps(prompt_keys(settings), indent=2).encode()}


def read_record(folder: Path) -> dict[str, Any]:
    """Empty if the folder has none."""
    if not (path := folder / RECORD).is_file():
        return {}
    try:
        return prompt_keys(LlmConfig.model_validate_json(path.read_bytes()))
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {explain(error, PROMPT)}") from None

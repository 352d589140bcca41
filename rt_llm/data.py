"""Demonstrations as chat-format JSONL: one `{"messages": [{"role": ..., "content": ...}, ...]}` a line."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from rt_core import InputError, Message, Purpose, Side, SlowPlayer, load_player, world_seeds
from rt_core.errors import explain
from rt_league.config import Config
from rt_league.files import write_whole
from rt_league.llm_config import LlmConfig
from rt_llm.demonstrations import Demonstration, demonstrate

MOST_BYTES = 2**30


class Harvest(NamedTuple):
    played: int
    kept: int
    score: float
    """The mean of those that were kept."""


class _Line(BaseModel):
    messages: list[Message]


def write_data(config: Config, file: str | Path, on_episode: Callable[[int], None] = lambda ended: None) -> Harvest:
    """Have `data.teacher` play, and write its high-scoring episodes to a new file."""
    path = Path(file)
    if path.exists():
        raise InputError(f"{path} already exists, and demonstrations never overwrite; choose a new file")
    path.parent.mkdir(parents=True, exist_ok=True)  # it is better to fail before the episodes are paid for
    kept = gather(config, on_episode)
    write_whole(path, as_lines(kept))
    return Harvest(config.data.episodes, len(kept), fmean(each.score for each in kept))


def gather(config: Config, on_episode: Callable[[int], None]) -> list[Demonstration]:
    """On training seeds. A teacher that is a language model takes the config's changed `llm` keys, but the model."""
    game, data = config.game.build_for_training(), config.data
    changed = config.llm.model_dump(exclude={"model", "four_bit"}).items() - LlmConfig().model_dump().items()
    teacher = load_player(data.teacher, game, options={f"llm.{key}": value for key, value in changed})
    adversary = load_player(data.against, game, Side.ADVERSARY)
    seeds = world_seeds(Purpose.TRAINING, data.episodes, config.seed, "demonstrations")
    shown = demonstrate(game, teacher, adversary, seeds=seeds, on_episode=on_episode)
    if isinstance(teacher, SlowPlayer):
        teacher.close()
    if kept := [each for each in shown if each.messages and each.score >= data.min_score]:
        return kept
    best = max(each.score for each in shown)
    raise InputError(f"no episode of {data.teacher} reached data.min_score = {data.min_score}; the best was {best:.3f}")


def as_lines(shown: Sequence[Demonstration]) -> bytes:
    lines = ({"messages": list(map(asdict, each.messages)), "score": each.score} for each in shown)
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def read_data(path: Path) -> dict[int, list[Message]]:
    """Conversations by their line's number. Blank lines and other keys are passed over."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES // 2**30} GiB")
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: {error}") from None
    read = {number: _read_line(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()}
    if not read:
        raise InputError(f"{path} holds no conversation")
    return read


def _read_line(line: str, where: str) -> list[Message]:
    try:
        messages = _Line.model_validate_json(line).messages
    except ValidationError as error:
        raise InputError(f"{where}: {explain(error, ['messages'])[:300]}") from None
    if not messages or [each.role for each in messages] != ["user", "assistant"] * (len(messages) // 2):
        raise InputError(f"{where}: the messages must alternate, from the user's to the assistant's")
    return messages

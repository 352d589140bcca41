"""Demonstrations as chat-format JSONL: one `{"messages": [{"role": ..., "content": ...}, ...]}` a line."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from rt_core import InputError, Message, Purpose, Side, load_player, world_seeds
from rt_core.errors import explain
from rt_core.lines import read_lines
from rt_core.players.slow import SlowPlayer
from rt_league.config.llm import LlmConfig
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.runs.atomic_io import new_file, write_whole
from rt_llm.preflight import require_role
from rt_llm.roles import roles_of
from rt_llm.rollout.demonstrations import Demonstration, demonstrate_role
from rt_llm.rollout.loading import load_swarm

MOST_BYTES = 2**30


class DataSummary(NamedTuple):
    played: int
    kept: int
    score: float
    """The mean of those that were kept."""


class _Line(BaseModel):
    messages: list[Message]


def write_data(
    config: Config, file: str | Path, *, on_progress: Callable[[int], None] = lambda ended: None
) -> DataSummary:
    """Have `data.teacher` play, and write its high-scoring episodes to a new file."""
    path = new_file(file)
    kept = gather(config, on_progress)
    write_whole(path, as_lines(kept))
    return DataSummary(
        config.data.episodes * len(roles_of(config, Kind.SFT)), len(kept), fmean(each.score for each in kept)
    )


def gather(config: Config, on_episode: Callable[[int], None]) -> list[Demonstration]:
    """On training seeds. A teacher that is a language model takes the config's changed `llm` keys, but the model."""
    game, data, roles = config.game.build_for_training(), config.data, roles_of(config, Kind.SFT)
    require_role(config, Kind.SFT)
    changed = config.llm.model_dump(exclude={"model", "four_bit"}).items() - LlmConfig().model_dump().items()
    options = {f"llm.{key}": value for key, value in changed}
    teacher, swarm = load_player(data.teacher, game, options=options), load_swarm(game, config.llm)
    adversary = load_player(data.against, game, Side.ADVERSARY, options)
    seeds = world_seeds(Purpose.TRAINING, data.episodes, config.seed, "demonstrations")
    shown: list[Demonstration] = []

    def report(ended: int) -> None:
        on_episode((len(shown) + ended) // len(roles))

    for role in roles:
        shown += demonstrate_role(game, role, teacher, adversary, seeds, report, swarm)
    for player in (teacher, adversary, swarm):
        if isinstance(player, SlowPlayer):
            player.close()
    if kept := [each for each in shown if each.messages and each.score >= data.min_score]:
        return kept
    if roles == ("generator",):
        raise InputError(f"{data.against} wrote no valid task")
    best = max(each.score for each in shown)
    raise InputError(f"no episode of {data.teacher} reached data.min_score = {data.min_score}; the best was {best:.3f}")


def as_lines(shown: Sequence[Demonstration]) -> bytes:
    lines = ({"messages": list(map(asdict, each.messages)), "score": each.score} for each in shown)
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def read_data(path: Path) -> dict[int, list[Message]]:
    """Conversations by their line's number. Blank lines and other keys are passed over."""
    lines = read_lines(path, MOST_BYTES, "conversation")
    return {number: _read_line(line, f"{path}, line {number}") for number, line in lines.items()}


def _read_line(line: str, where: str) -> list[Message]:
    try:
        messages = _Line.model_validate_json(line).messages
    except ValidationError as error:
        raise InputError(f"{where}: {explain(error, ['messages'])[:300]}") from None
    if not messages or [each.role for each in messages] != ["user", "assistant"] * (len(messages) // 2):
        raise InputError(f"{where}: the messages must alternate, from the user's to the assistant's")
    return messages

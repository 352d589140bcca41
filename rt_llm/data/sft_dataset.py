"""Demonstrations as chat-format JSONL: one `{"messages": [{"role": ..., "content": ...}, ...]}` a line."""

import json
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import BaseModel, Json, ValidationError

from rt_core import InputError, Message, Purpose, Side, load_player, world_seeds
from rt_core.errors import explain
from rt_core.lines import read_lines
from rt_core.players.slow import SlowPlayer
from rt_core.protocol.protocols import protocol_named
from rt_league.config.llm import LlmConfig
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.runs.atomic_io import new_file, write_whole
from rt_llm.model.chat_json import JsonMessage, as_json
from rt_llm.preflight import require_role
from rt_llm.roles import roles_of
from rt_llm.rollout.demonstrations import Demonstration, demonstrate_role
from rt_llm.rollout.loading import load_swarm

MOST_BYTES = 2**30
NEW_PROTOCOL = "compact"
"""What `llm.protocol = auto` is in training that has neither an adapter nor a file to follow."""


class DataSummary(NamedTuple):
    played: int
    kept: int
    score: float
    """The mean of those that were kept."""


class Example(NamedTuple):
    """One line of a file."""

    messages: list[Message]
    """They end with the assistant's."""
    tools: list[dict[str, Any]]


class _Line(BaseModel):
    messages: list[JsonMessage]
    tools: Json[list[dict[str, Any]]] | list[dict[str, Any]] | None = None


def write_data(
    config: Config, file: str | Path, *, on_progress: Callable[[int], None] = lambda ended: None
) -> DataSummary:
    """Have `data.teacher` play, and write its high-scoring episodes to a new file."""
    path = new_file(file)
    if config.llm.protocol == "auto":
        config = config.changed({"llm.protocol": NEW_PROTOCOL})
    kept = gather(config, on_progress)
    write_whole(path, as_lines(kept))
    return DataSummary(
        config.data.episodes * len(roles_of(config, Kind.SFT)), len(kept), fmean(each.score for each in kept)
    )


def gather(config: Config, on_episode: Callable[[int], None]) -> list[Demonstration]:
    """On training seeds."""
    game, data, roles = config.game.build_for_training(), config.data, roles_of(config, Kind.SFT)
    require_role(config, Kind.SFT)
    options = player_options(config)
    teacher, swarm = load_player(data.teacher, game, options=options), load_swarm(game, config.llm)
    adversary = load_player(data.against, game, Side.ADVERSARY, options)
    seeds = world_seeds(Purpose.TRAINING, data.episodes, config.seed, "demonstrations")
    shown: list[Demonstration] = []

    def report(ended: int) -> None:
        on_episode((len(shown) + ended) // len(roles))

    for role in roles:
        shown += demonstrate_role(
            game, role, teacher, adversary, seeds, report, swarm, protocol_named(config.llm.protocol)
        )
    for player in (teacher, adversary, swarm):
        if isinstance(player, SlowPlayer):
            player.close()
    if kept := [each for each in shown if each.messages and each.score >= data.min_score]:
        return kept
    if roles == ("generator",):
        raise InputError(f"{data.against} wrote no valid task")
    best = max(each.score for each in shown)
    raise InputError(f"no episode of {data.teacher} reached data.min_score = {data.min_score}; the best was {best:.3f}")


def player_options(config: Config) -> dict[str, Any]:
    """A teacher or an adversary that is a language model takes the config's changed `llm` keys, but the model."""
    own = {"model", "four_bit", "constrained"}
    changed = config.llm.model_dump(exclude=own).items() - LlmConfig().model_dump().items()
    return {f"llm.{key}": value for key, value in changed}


def as_lines(shown: Sequence[Demonstration]) -> bytes:
    lines = []
    for each in shown:
        offered = {"tools": each.schemas} if each.tools else {}
        lines.append(json.dumps({"messages": as_json(each.messages), **offered, "score": each.score}))
    return "".join(f"{line}\n" for line in lines).encode()


def read_data(path: Path) -> dict[int, list[Message]]:
    """Conversations by their line's number."""
    return {number: example.messages for number, example in read_examples(path).items()}


def read_examples(path: Path) -> dict[int, Example]:
    """By their line's number. Blank lines and other keys are passed over."""
    lines = read_lines(path, MOST_BYTES, "conversation")
    return {number: _read_line(line, f"{path}, line {number}") for number, line in lines.items()}


def _read_line(text: str, where: str) -> Example:
    try:
        line = _Line.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"{where}: {explain(error, ['messages'])[:300]}") from None
    messages = [given.message() for given in _in_order_of_calls(line.messages)]
    said = [place for place, message in enumerate(messages) if message.role == "assistant" and message.taught]
    if not said:
        raise InputError(f"{where}: it has no message of the assistant's to learn from")
    messages = messages[: said[-1] + 1]
    for before, message in zip([None, *messages], messages, strict=False):
        if fault := _fault(before, message):
            raise InputError(f"{where}: {fault}")
    tools = [tool if "function" in tool else {"type": "function", "function": tool} for tool in line.tools or []]
    return Example(messages, tools)


def _in_order_of_calls(messages: Sequence[JsonMessage]) -> list[JsonMessage]:
    """The results of parallel calls may stand in any order, where they have ids."""
    ordered: list[JsonMessage] = []
    for role, run in groupby(messages, lambda message: message.role):
        calls = ordered[-1].tool_calls if ordered and role == "tool" else None
        places = {call.id: place for place, call in enumerate(calls or []) if call.id}
        ordered += sorted(run, key=lambda message: places.get(message.tool_call_id or "", 0))
    return ordered


def _fault(before: Message | None, message: Message) -> str | None:
    if message.role != "assistant":
        return None
    if before is None or before.role not in ("user", "tool"):
        return "each message of the assistant's must follow the user's or a tool's"
    if message.taught and not (message.content.strip() or message.calls):
        return "a message of the assistant's has neither an answer nor a call"
    if message.taught and not all(isinstance(call.arguments, dict) for call in message.calls):
        return "a call's arguments are not a JSON object"
    return None

"""What a file of demonstrations asks of a run's prompt, and its conversations as tokens."""

from collections.abc import Mapping
from typing import Any

from rt_core import InputError, Side, Tool
from rt_core.protocol.protocols import protocol_of
from rt_core.protocol.schemas import function_schema
from rt_core.protocol.tasks import author_tools
from rt_league.config.root import Config
from rt_llm.data.sft_dataset import Example
from rt_llm.model.base_model import Base
from rt_llm.preflight import context_limit
from rt_llm.trajectory import Trajectory


def prompt_of(examples: Mapping[int, Example], source: str) -> dict[str, Any]:
    """The keys of `llm` under which a model plays as these conversations teach it to, as far as they say."""
    conversations = [example.messages for example in examples.values()]
    protocols = {protocol_of(messages) for messages in conversations} - {None}
    if len(protocols) > 1:
        raise InputError(f"{source} mixes the protocols {' and '.join(sorted(map(str, protocols)))}; a run has one")
    keys: dict[str, Any] = {"protocol": protocols.pop()} if protocols else {}
    systems = {messages[0].content if messages[0].role == "system" else "" for messages in conversations}
    if len(systems) == 1 and (system := systems.pop()):
        keys["system"] = system
    return keys


def tokenised(examples: Mapping[int, Example], config: Config, base: Base, source: str) -> list[Trajectory]:
    """A conversation that is cut short would teach an episode that never ends, so one that is too long is refused."""
    trajectories, in_play = [], list(map(function_schema, _tools_in_play(config)))
    for line, (messages, tools) in examples.items():
        try:
            trajectories.append(base.format.demonstration(messages, tools or in_play))
        except InputError as error:
            raise InputError(f"{source}, line {line}: {error}") from None
        if (tokens := len(trajectories[-1].ids)) > base.context:
            raise InputError(f"{source}, line {line}: {context_limit(base)} is too short for its {tokens} tokens")
    return trajectories


def _tools_in_play(config: Config) -> tuple[type[Tool], ...]:
    game, role = config.game.build(), config.llm.role
    if role == "orchestrator" and game.orchestrator:
        return game.orchestrator.text.tools
    return author_tools(game) if role == "generator" else game.texts[Side.INVESTIGATOR].tools

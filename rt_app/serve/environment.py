"""A game as an OpenEnv environment. It speaks the same tool calls as a language model in this process does."""

import uuid
from importlib.metadata import version
from typing import Any, Literal

import numpy as np
from openenv.core.env_server import Action, Environment, Observation, State
from openenv.core.env_server.types import EnvironmentMetadata
from pydantic import BaseModel, Field, ValidationError

from rt_app.serve.catalogue import Catalogue, Matchup
from rt_app.serve.refusal import RefusalError, hiding_errors
from rt_core import Purpose, Side, world_seeds
from rt_core.contract.episodes import Episodes
from rt_core.contract.tools import render
from rt_core.errors import explain
from rt_core.players.task_set import TaskSet
from rt_core.protocol.text_episode import TextEpisode


class Call(Action):
    """Either a tool's name and arguments, or a model's whole message."""

    name: str | None = None
    arguments: dict[str, Any] = Field({})
    message: str | None = Field(None, description="Text that holds a <tool_call>.")

    def text(self) -> str:
        return render({"name": self.name, "arguments": self.arguments}) if self.message is None else self.message


class Reply(Observation):
    """The reward is 0 until the episode is done, and then it is the score."""

    text: str = Field(description="The brief, a result or an error, for the seat to move. At the end, the truth.")
    seat: int = Field(0, description="Which investigator is to move. Each has a conversation of its own.")
    budget_left: int = 0
    valid: bool = Field(True, description="Whether the last call was accepted. A refused one costs nothing.")
    tools: list[dict[str, Any]] = Field([], description="On reset, in the form of OpenAI's function tools.")
    metrics: dict[str, float] = Field({}, description="At the end.")
    points: dict[str, float] = Field({}, description="The dense rewards, at the end.")


class Progress(State):
    game: str
    level: str
    opponent: str
    done: bool = False


class ResetArguments(BaseModel, extra="forbid", strict=True):
    """The arguments of `reset`."""

    game: str | None = None
    level: str | None = None
    seed: int | None = Field(None, ge=0, le=2**32)
    episode: int = Field(0, ge=0, lt=100_000)
    purpose: Literal["evaluation", "training"] = "evaluation"
    episode_id: str | None = Field(None, max_length=255)

    def world(self, matchup: Matchup) -> int:
        """With a seed, it is the world that `rt eval` plays as that episode."""
        if self.seed is None:
            if chosen := {"episode", "purpose"} & self.model_fields_set:
                raise RefusalError(f"{min(chosen)} needs a seed")
            return matchup.secret_world()
        if not isinstance(matchup.adversary, TaskSet):
            return int(world_seeds(Purpose[self.purpose.upper()], self.episode + 1, self.seed)[-1])
        if self.episode >= len(matchup.adversary.worlds):
            raise RefusalError(f"episode = {self.episode}, but there are {len(matchup.adversary.worlds)} tasks")
        return int(matchup.adversary.worlds[self.episode])


class GameEnvironment(Environment[Call, Reply, Progress]):
    """One client's. The world's seed is never kept here, so no state can tell it."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self._catalogue, self._progress = catalogue, _begun(catalogue.matchup(), None)
        self._current: tuple[Matchup, TextEpisode] | None = None

    def reset(self, seed: int | None = None, episode_id: str | None = None, **more: Any) -> Reply:
        try:
            arguments = ResetArguments(seed=seed, episode_id=episode_id, **more)
        except ValidationError as error:
            raise RefusalError(explain(error, ResetArguments.model_fields)) from None
        if seed is not None and not self._catalogue.allows_seeds:
            raise RefusalError("this server deals its own worlds, and takes no seed")
        with hiding_errors():
            matchup = self._catalogue.matchup(arguments.game, arguments.level)
            episodes = Episodes(matchup.game, np.array([arguments.world(matchup)], np.uint64))
            with matchup.lock:
                episode = TextEpisode(episodes, matchup.adversary)
            self._progress = _begun(matchup, episode_id or uuid.uuid4().hex)
            tools = [tool.specification() for tool in matchup.game.texts[Side.INVESTIGATOR].tools]
            return self._reply(matchup, episode, valid=True).model_copy(update={"tools": tools})

    def step(self, action: Call, timeout_s: float | None = None, **more: Any) -> Reply:
        if (action.name is None) == (action.message is None):
            raise RefusalError("an action has either a `name` with its `arguments`, or a `message`")
        if self._current is None:
            raise RefusalError("no episode is in progress; call reset, on the websocket /ws")
        matchup, episode = self._current
        self._current = None  # so that a failure leaves no half-played episode
        with hiding_errors(), matchup.lock:
            self._progress.step_count += 1
            return self._reply(matchup, episode, valid=episode.send(action.text()))

    @property
    def state(self) -> Progress:
        return self._progress

    def get_metadata(self) -> EnvironmentMetadata:
        about = f"RecallTrace's {self._catalogue.own.name} game: find what an adversary has hidden, on a budget."
        return EnvironmentMetadata(name=self._catalogue.own.name, description=about, version=version("recalltrace"))

    def _reply(self, matchup: Matchup, episode: TextEpisode, valid: bool) -> Reply:
        game, outcome = matchup.game, episode.outcome
        if outcome is None:
            self._current = matchup, episode
            text = episode.dialogue.messages[-1].content
            return Reply(text=text, seat=episode.seat, budget_left=episode.budget_left, valid=valid, reward=0.0)
        self._current = None
        self._progress.done = True
        return Reply(
            text=game.reveal(episode.episodes.state, 0),
            valid=valid,
            metrics={name: float(values[0]) for name, values in outcome.metrics.items()},
            points=dict(zip(game.dense_terms, outcome.points[0].tolist(), strict=True)),
            reward=float(outcome.score[0]),
            done=True,
        )


def _begun(matchup: Matchup, episode_id: str | None) -> Progress:
    return Progress(episode_id=episode_id, game=matchup.game.name, level=matchup.level, opponent=matchup.opponent)

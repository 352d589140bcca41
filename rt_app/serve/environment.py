"""A game as an OpenEnv environment. It speaks the same tool calls as a language model in this process does."""

import uuid
from importlib.metadata import version
from typing import Any, Literal

import numpy as np
from openenv.core.env_server import Action, Environment, Observation, State
from openenv.core.env_server.types import EnvironmentMetadata
from pydantic import BaseModel, Field, ValidationError

from rt_app.serve.hall import Hall, Table
from rt_app.serve.refusal import RefusalError, discreetly
from rt_app.serve.sitting import Sitting
from rt_core import Purpose, Side, stops, world_seeds
from rt_core.contract.episodes import Episodes
from rt_core.contract.tools import render
from rt_core.errors import explain
from rt_core.players.task_set import TaskSet
from rt_core.protocol.dialogue import MAX_TURNS, Dialogue, pad_action


class Call(Action):
    """Either a tool's name and arguments, or a model's whole message."""

    name: str | None = None
    arguments: dict[str, Any] = Field({})
    message: str | None = Field(None, description="Text that holds a <tool_call>.")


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


class Deal(BaseModel, extra="forbid", strict=True):
    """The arguments of `reset`."""

    game: str | None = None
    level: str | None = None
    seed: int | None = Field(None, ge=0, le=2**32)
    episode: int = Field(0, ge=0, lt=100_000)
    purpose: Literal["evaluation", "training"] = "evaluation"
    episode_id: str | None = Field(None, max_length=255)

    def world(self, table: Table) -> int:
        """With a seed, it is the world that `rt eval` plays as that episode."""
        if self.seed is None:
            if chosen := {"episode", "purpose"} & self.model_fields_set:
                raise RefusalError(f"{min(chosen)} needs a seed")
            return table.secret_world()
        if not isinstance(table.adversary, TaskSet):
            return int(world_seeds(Purpose[self.purpose.upper()], self.episode + 1, self.seed)[-1])
        if self.episode >= len(table.adversary.worlds):
            raise RefusalError(f"episode = {self.episode}, but there are {len(table.adversary.worlds)} tasks")
        return int(table.adversary.worlds[self.episode])


class Inquiry(Environment[Call, Reply, Progress]):
    """One client's. The world's seed is never kept here, so no state can tell it."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, hall: Hall) -> None:
        super().__init__()
        self._hall, self._progress = hall, _begun(hall.table(), None)
        self._sitting: Sitting | None = None
        self._dialogues: dict[int, Dialogue] = {}

    def reset(self, seed: int | None = None, episode_id: str | None = None, **more: Any) -> Reply:
        try:
            deal = Deal(seed=seed, episode_id=episode_id, **more)
        except ValidationError as error:
            raise RefusalError(explain(error, Deal.model_fields)) from None
        if seed is not None and not self._hall.allows_seeds:
            raise RefusalError("this server deals its own worlds, and takes no seed")
        with discreetly():
            table = self._hall.table(deal.game, deal.level)
            episodes = Episodes(table.game, np.array([deal.world(table)], np.uint64))
            sitting = Sitting(table, episodes, episodes.advance)
            self._progress, self._dialogues = _begun(table, episode_id or uuid.uuid4().hex), {}
            tools = [tool.specification() for tool in table.game.texts[Side.INVESTIGATOR].tools]
            return self._reply(sitting, True).model_copy(update={"tools": tools})

    def step(self, action: Call, timeout_s: float | None = None, **more: Any) -> Reply:
        if (action.name is None) == (action.message is None):
            raise RefusalError("an action has either a `name` with its `arguments`, or a `message`")
        sitting, self._sitting = self._sitting, None  # so that a failure leaves no half-played episode
        if sitting is None:
            raise RefusalError("no episode is in progress; call reset, on the websocket /ws")
        with discreetly():
            self._progress.step_count += 1
            dialogue = self._dialogues[sitting.turn.movers.seat]
            message = (
                render({"name": action.name, "arguments": action.arguments})
                if action.message is None
                else action.message
            )
            if (move := dialogue.receive(sitting.turn, message, sitting.inquiring)) is not None and sitting.inquiring:
                sitting.play(pad_action(move))
            return self._reply(sitting, dialogue.error is None)

    @property
    def state(self) -> Progress:
        return self._progress

    def get_metadata(self) -> EnvironmentMetadata:
        about = f"RecallTrace's {self._hall.own.name} game: find what an adversary has hidden, on a budget."
        return EnvironmentMetadata(name=self._hall.own.name, description=about, version=version("recalltrace"))

    def _reply(self, sitting: Sitting, valid: bool) -> Reply:
        """Go on to the next seat that has something to say, or else to the end."""
        while True:
            turn, game = sitting.turn, sitting.table.game
            dialogue = self._dialogues.setdefault(turn.movers.seat, Dialogue(game.text_for(turn)))
            dialogue.catch_up(turn)
            if not dialogue.closed and dialogue.turns < MAX_TURNS:
                self._sitting, seat, left = sitting, turn.movers.seat, int(turn.movers.left[0])
                return Reply(text=dialogue.messages[-1].content, seat=seat, budget_left=left, valid=valid, reward=0.0)
            if not sitting.inquiring:
                break
            sitting.play(stops(1)[0])
        outcome = sitting.conclude(dialogue.verdict(turn))
        self._sitting, self._progress.done = None, True
        return Reply(
            text=game.reveal(sitting.episodes.state, 0),
            valid=valid,
            metrics={name: float(values[0]) for name, values in outcome.metrics.items()},
            points=dict(zip(game.dense_terms, outcome.points[0].tolist(), strict=True)),
            reward=float(outcome.score[0]),
            done=True,
        )


def _begun(table: Table, episode_id: str | None) -> Progress:
    return Progress(episode_id=episode_id, game=table.game.name, level=table.level, opponent=table.opponent)

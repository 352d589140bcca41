"""The investigator's side of a game in words, against a fixed opponent, for anyone's language-model trainer."""

from typing import Any

import gymnasium
import numpy as np

from rt_core.adapters.stepper import as_player
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import Side
from rt_core.contract.turn import Player
from rt_core.players.task_set import TaskSet
from rt_core.protocol.dialogue import MAX_TURNS
from rt_core.protocol.text_episode import TextEpisode
from rt_core.seeds import Purpose, world_seeds


class TextEnv:
    """`reset` and `step` return what Gymnasium's do. Observations and actions are the messages of the text protocol."""

    def __init__(
        self,
        game: AnyGame,
        opponent: Player | str = "random",
        *,
        purpose: Purpose = Purpose.TRAINING,
        max_turns: int = MAX_TURNS,
    ) -> None:
        self._game, self._purpose, self._max_turns = game, purpose, max_turns
        self._opponent = as_player(opponent, game, Side.ADVERSARY)
        self._rng = np.random.default_rng()
        self._episode: TextEpisode | None = None
        self.tools = [tool.specification() for tool in game.texts[Side.INVESTIGATOR].tools]
        """As OpenAI's API takes functions."""

    def reset(self, *, seed: int | None = None) -> tuple[str, dict[str, Any]]:
        """The same seed gives the same world and the same moves of the opponent, as a group of GRPO needs."""
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        if isinstance(self._opponent, TaskSet):
            world = self._rng.choice(self._opponent.worlds, 1)
        else:
            world = world_seeds(self._purpose, 1, *self._rng.integers(2**32, size=2).tolist())
        self._episode = TextEpisode(Episodes(self._game, world), self._opponent, self._max_turns)
        return self._episode.dialogue.messages[-1].content, {"seat": self._episode.seat}

    def step(self, message: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """The reward is the score, at the end. The last observation is the truth."""
        if (episode := self._episode) is None:
            raise gymnasium.error.ResetNeeded("no episode is in progress: call reset")
        info: dict[str, Any] = {"valid": episode.send(message), "seat": episode.seat}
        if (outcome := episode.outcome) is None:
            return episode.dialogue.messages[-1].content, 0.0, False, False, info
        self._episode = None
        info |= {name: float(values[0]) for name, values in {"score": outcome.score, **outcome.metrics}.items()}
        return self._game.reveal(episode.episodes.state, 0), info["score"], True, False, info

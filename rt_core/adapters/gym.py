"""One side of a game, against a fixed opponent, as a Gymnasium environment."""

from typing import Any

import gymnasium
from gymnasium import spaces

from rt_core.adapters.spaces import Seen, action_space, observation_space
from rt_core.adapters.stepper import Stepper, as_judge, as_player
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import Side
from rt_core.contract.turn import Player
from rt_core.seeds import Purpose


class GymEnv(gymnasium.Env[Seen, Any]):
    """The agent fills every seat of `side`. An investigator's verdict is left to `verdict`, unless that is None."""

    observation_space: spaces.Dict

    def __init__(
        self,
        game: AnyGame,
        side: Side | str = Side.INVESTIGATOR,
        opponent: Player | str = "random",
        *,
        verdict: Player | str | None = "expert",
        purpose: Purpose = Purpose.TRAINING,
    ) -> None:
        self._game, self._side, self._purpose = game, Side(side), purpose
        rival = as_player(opponent, game, self._side.other)
        self._players = {self._side.other: rival}
        self._judge = rival if self._side is Side.ADVERSARY else as_judge(verdict, game)
        view = game.views[self._side]
        self.observation_space = observation_space(view, len(game.seats))
        self.action_space = action_space(view, with_verdict=self._judge is None)
        self._stepper: Stepper | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Seen, dict[str, Any]]:
        super().reset(seed=seed)
        self._stepper = Stepper(self._game, self._purpose, self.np_random, self._players, self._judge)
        return self._stepper.observe(self.observation_space, self._side), {}

    def step(self, action: Any) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        if (stepper := self._stepper) is None:
            raise gymnasium.error.ResetNeeded("no episode is in progress: call reset")
        info = {"illegal": not stepper.step(action)} | stepper.results()
        if ended := stepper.card is not None:
            self._stepper = None
        return stepper.observe(self.observation_space, self._side), stepper.reward(self._side), ended, False, info

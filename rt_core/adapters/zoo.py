"""A whole game as a PettingZoo environment, with an agent in each seat."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from rt_core.adapters.spaces import Seen, action_space, encode, observation_space
from rt_core.adapters.stepper import Stepper, as_judge
from rt_core.contract.game import AnyGame
from rt_core.contract.turn import Player
from rt_core.seeds import Purpose


class ZooEnv(AECEnv):  # type: ignore[misc]
    """Agents are `adversary_0`, `investigator_0` and so on. The verdict is left to `verdict`, unless that is None."""

    def __init__(
        self,
        game: AnyGame,
        *,
        verdict: Player | str | None = "expert",
        purpose: Purpose = Purpose.TRAINING,
    ) -> None:
        super().__init__()
        self.metadata = {"name": f"{game.name}_v{game.rules_version}", "render_modes": [], "is_parallelizable": False}
        self.render_mode = None
        self._game, self._purpose, self._rng = game, purpose, np.random.default_rng()
        self._judge = as_judge(verdict, game)
        sides = [seat.side for seat in game.seats]
        self._sides = {f"{side}_{sides[:i].count(side)}": side for i, side in enumerate(sides)}
        self.possible_agents = list(self._sides)
        views = {agent: game.views[side] for agent, side in self._sides.items()}
        self.observation_spaces = {agent: observation_space(view, len(sides)) for agent, view in views.items()}
        self.action_spaces = {agent: action_space(view, verdict is None) for agent, view in views.items()}

    def observation_space(self, agent: str) -> spaces.Dict:
        space: spaces.Dict = self.observation_spaces[agent]
        return space

    def action_space(self, agent: str) -> spaces.Space[Any]:
        space: spaces.Space[Any] = self.action_spaces[agent]
        return space

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._rng = self._rng if seed is None else np.random.default_rng(seed)
        self._stepper = Stepper(self._game, self._purpose, self._rng, {}, self._judge)
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._report()

    def observe(self, agent: str) -> Seen:
        """An agent that is not to move sees nothing."""
        if agent != self._mover():
            return encode(self.observation_spaces[agent], {})
        return self._stepper.observe(self.observation_spaces[agent], self._sides[agent])

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        legal = self._stepper.step(action)
        self._report()
        self.infos[agent]["illegal"] = not legal

    def close(self) -> None:
        """It holds nothing to release."""

    def _mover(self) -> str:
        return f"{self._stepper.turn.side}_{self._stepper.turn.movers.seat}"

    def _report(self) -> None:
        self.agent_selection: str = self._mover()
        self.rewards = {agent: self._stepper.reward(side) for agent, side in self._sides.items()}
        self.terminations = dict.fromkeys(self.agents, self._stepper.card is not None)
        self.infos: dict[str, dict[str, Any]] = {agent: self._stepper.results() for agent in self.agents}
        self._accumulate_rewards()

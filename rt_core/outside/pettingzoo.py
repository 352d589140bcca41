"""A two-player PettingZoo environment as a plain class. Its first agent investigates."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any, ClassVar

import numpy as np
import pettingzoo
from gymnasium import spaces
from pettingzoo.env_registry.exceptions import PettingZooRegistryError
from pettingzoo.utils import parallel_to_aec
from pydantic import PositiveFloat, PositiveInt

from rt_core.contract.layout import Side
from rt_core.errors import GameError, InputError
from rt_core.outside.plain import PlainGame, game_of

MASK = "action_mask"


class ZooRules:
    make: ClassVar[Callable[[], Any]]
    title: ClassVar[str]

    def __init__(
        self, rng: np.random.Generator, max_return: PositiveFloat = 1.0, max_moves: PositiveInt = 1000
    ) -> None:
        self.max_moves, self._max_return = max_moves, max_return
        self._env = env = _as_aec(self.title, type(self).make())
        if len(env.possible_agents) != len(Side):
            raise GameError(f"{self.title} has {len(env.possible_agents)} agents, and a league has two sides")
        self._agents = dict(zip(Side, env.possible_agents, strict=True))
        self._sides = dict(zip(env.possible_agents, Side, strict=True))
        self._returns = dict.fromkeys(env.possible_agents, 0.0)
        self.actions = {side: self._all_actions(agent) for side, agent in self._agents.items()}
        env.reset(seed=int(rng.integers(2**31)))

    def to_move(self) -> Side | None:
        """The episode ends as soon as either agent's does."""
        has_ended = any(self._env.terminations.values()) or any(self._env.truncations.values())
        return None if has_ended else self._sides[self._env.agent_selection]

    def legal(self) -> list[int]:
        """PettingZoo keeps a mask in the observation or in the info, if anywhere."""
        agent = self._env.agent_selection
        every, seen = self.actions[self._sides[agent]], self._env.observe(agent)
        mask = seen[MASK] if isinstance(seen, dict) and MASK in seen else self._env.infos[agent].get(MASK)
        return list(every) if mask is None else [every[i] for i in np.flatnonzero(mask)]

    def step(self, action: int) -> None:
        self._env.step(action)
        for agent, reward in self._env.rewards.items():
            self._returns[agent] += float(reward)

    def observe(self, side: Side) -> Any:
        agent = self._agents[side]
        return spaces.flatten(self._env.observation_space(agent), self._env.observe(agent))

    def score(self) -> float:
        own, other = self._returns.values()
        if not np.isclose(own, -other):
            raise GameError(f"{self.title} is not zero-sum: its agents earned {own:g} and {other:g} in one episode")
        if abs(own) > self._max_return:
            raise GameError(
                f"an agent of {self.title} earned {abs(own):g}; set game.max_return to the most that it can"
            )
        return 0.5 + own / (2 * self._max_return)

    def _all_actions(self, agent: str) -> range:
        space = self._env.action_space(agent)
        if not isinstance(space, spaces.Discrete):
            raise GameError(f"{self.title} has the action space {space}, and only Discrete ones can be played")
        return range(int(space.start), int(space.start) + int(space.n))


def is_environment(found: Any) -> bool:
    """Whether it is an environment's class, or a function that may make one."""
    return issubclass(found, pettingzoo.AECEnv | pettingzoo.ParallelEnv) if inspect.isclass(found) else callable(found)


@cache
def zoo_type(name: str, make: Callable[[], Any], version: int) -> type[PlainGame]:
    rules = type("ZooGame", (ZooRules,), {"make": staticmethod(make), "title": name})
    return game_of(name, rules, version, (zoo_type, (name, make, version)))


@cache
def registered_type(name: str) -> type[PlainGame]:
    """`pettingzoo:ID`, by the library's own registry. An id holds its version."""
    return zoo_type(name, partial(_make, name.partition(":")[2]), 1)


def _make(env_id: str) -> Any:
    try:
        return pettingzoo.make("aec", env_id)
    except PettingZooRegistryError as error:
        raise InputError(f"PettingZoo cannot make {env_id!r}: {error}") from None


def _as_aec(name: str, env: Any) -> Any:
    if isinstance(env, pettingzoo.ParallelEnv):
        return parallel_to_aec(env)
    if not isinstance(env, pettingzoo.AECEnv):
        raise GameError(f"{name} is no game: it gives a {type(env).__name__}, and not a PettingZoo environment")
    return env

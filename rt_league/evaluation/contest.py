"""The terms on which players are compared, and what one player scored on them."""

from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from rt_league.config.base import Section
from rt_league.config.league import ExploitConfig
from rt_league.config.root import Config, GameConfig, require_keys

FRESH = "fresh"
"""As an opponent: an adversary that is trained, or computed, for each player."""
MOST_SETTINGS = 256


class Contest(Section):
    game: GameConfig = GameConfig()
    against: str = "random"
    episodes: int = Field(2000, ge=1, le=100_000)
    seed: int = Field(0, ge=0, le=2**32)
    sweep: dict[str, list[Any]] = Field({})
    """Values for `game.` keys. Every combination is played."""
    exploit: ExploitConfig = ExploitConfig()

    @field_validator("sweep")
    @classmethod
    def _each_value_once(cls, sweep: dict[str, list[Any]]) -> dict[str, list[Any]]:
        return {key: list({repr(value): value for value in values}.values()) for key, values in sweep.items()}

    @model_validator(mode="after")
    def _can_be_swept(self) -> Self:
        require_keys(self.sweep, ("game.",), "cannot be swept; only these can:")
        if "game.name" in self.sweep:
            raise ValueError("game.name cannot be swept: scores of different games do not compare")
        if not 1 <= (count := prod(map(len, self.sweep.values()))) <= MOST_SETTINGS:
            raise ValueError(f"the sweep has {count} combinations, and may have 1 to {MOST_SETTINGS}")
        return self

    def settings(self) -> list[dict[str, Any]]:
        return [dict(zip(self.sweep, values, strict=True)) for values in product(*self.sweep.values())]

    def game_at(self, setting: dict[str, Any]) -> GameConfig:
        return Config(game=self.game.within(Path())).changed(setting).game


class Entry(Section):
    player: str
    scores: list[list[float]]
    """By setting, then by episode. Every player's episodes are on the same worlds."""
    recipe: str = ""
    """Players from runs that differ only in their seed share it."""
    training_seed: int | None = None
    notes: list[dict[str, Any]] = Field([])
    """By setting: its metrics and, for a language model, its valid calls, changed keys and best of the pool."""

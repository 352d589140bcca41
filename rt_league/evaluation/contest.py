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
"""As an opponent: the strongest attack on each player, as in `rt exploit`."""
MOST_SETTINGS = 256


class Contest(Section):
    game: GameConfig = GameConfig()
    against: str | list[str] = "random"
    """With several adversaries, every player meets each."""
    episodes: int = Field(2000, ge=1, le=100_000)
    seed: int = Field(0, ge=0, le=2**32)
    sweep: dict[str, list[Any]] = Field({})
    """Values for `game.` keys. Every combination is played."""
    exploit: ExploitConfig = ExploitConfig()

    @field_validator("sweep")
    @classmethod
    def _each_value_once(cls, sweep: dict[str, list[Any]]) -> dict[str, list[Any]]:
        return {key: list({repr(value): value for value in values}.values()) for key, values in sweep.items()}

    @field_validator("against")
    @classmethod
    def _each_adversary_once(cls, against: str | list[str]) -> str | list[str]:
        names = [against] if isinstance(against, str) else list(dict.fromkeys(against))
        if not names:
            raise ValueError("name an adversary")
        return names if len(names) > 1 else names[0]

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

    def adversaries(self) -> list[str]:
        return [self.against] if isinstance(self.against, str) else self.against

    def tables(self) -> list[tuple[dict[str, Any], str]]:
        """Each setting with each adversary. Players are ranked within one such pair."""
        return list(product(self.settings(), self.adversaries()))

    def game_at(self, setting: dict[str, Any]) -> GameConfig:
        return Config(game=self.game.within(Path())).changed(setting).game


class Entry(Section):
    player: str
    scores: list[list[float]]
    """By table, then by world. Every player has the same worlds."""
    recipe: str = ""
    """Players from runs that differ only in their seed share it."""
    training_seed: int | None = None
    notes: list[dict[str, Any]] = Field([])
    """By table: its metrics and, for a language model, its valid calls, changed keys and best of the pool."""

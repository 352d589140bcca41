"""Which levels and settings the training matches are played at. The payoff table always stays at the run's own."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from rt_core import InputError, Side
from rt_core.arrays import Floats
from rt_core.contract.game import AnyGame
from rt_league.config.root import Config
from rt_league.population import world_buffer
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.runs.state import Progress
from rt_league.search.plans import Openings


class Stage(NamedTuple):
    name: str
    game: AnyGame


def build_stages(config: Config, game: AnyGame) -> list[Stage]:
    """The last is always the run's own game."""
    level, given = config.game.level, config.curriculum.stages
    if config.curriculum.kind == "none":
        if given:
            raise InputError("curriculum.stages has no effect while curriculum.kind is 'none'")
        return [Stage(level, game)]
    rungs = [game.levels[name] for name in game.ladder]  # a level may have two names
    easier = game.ladder[: rungs.index(game.levels[level])] if game.levels[level] in rungs else ()
    stages: dict[str, Stage] = {}
    for changes in given or [{"level": name} for name in easier]:
        try:
            stage = _build_stage(config, changes)
        except InputError as error:
            if not given and config.curriculum.kind != "ladder":  # the run's settings may not suit that level
                continue
            raise InputError(f"the curriculum's stage {changes}: {error}") from None
        if stage.game.settings != game.settings:
            stages[stage.name] = stage
    return [*stages.values(), Stage(level, game)]


def _build_stage(config: Config, changes: Mapping[str, Any]) -> Stage:
    if "name" in changes:
        raise InputError("it may not name another game")
    changed = config.changed({f"game.{key}": value for key, value in changes.items()}).game
    if changed.files() != config.game.files():
        raise InputError("it may not name a file, since the run would keep no copy")
    game = changed.build_for_training()
    words = " ".join(str(value) if key == "level" else f"{key}-{value}" for key, value in changes.items())
    return Stage("_".join(re.findall(r"[\w.-]+", words)), game)  # the name must suit MLflow


def gain(learner: Floats, references: Floats) -> float:
    """How much a stage has to teach: p(1 - p), where the learner scores a share p of the best reference.

    The best is taken world by world. So a world that nobody solves does not count as a failure, and nothing
    is gained where the learner always keeps up, or never does.
    """
    best = references.max(axis=0)
    share = float(np.minimum(learner, best).sum() / best.sum()) if best.any() else 1.0
    return share * (1 - share)


class Curriculum:
    def __init__(self, config: Config, game: AnyGame, progress: Progress) -> None:
        self._config, self.stages = config.curriculum, build_stages(config, game)
        self.restore(progress)

    def restore(self, progress: Progress) -> None:
        count = len(self.stages)
        opening = np.eye(count)[0] if self._config.kind == "ladder" else self._shares_by([1.0] * count)
        self._shares: Floats = np.array(progress.shares or opening)
        self._window = list(progress.window)
        self._worlds = dict(progress.worlds)

    @property
    def progress(self) -> Progress:
        return Progress(shares=self._shares.tolist(), window=self._window, worlds=self._worlds)

    def draw(self, side: Side, rng: np.random.Generator) -> Stage:
        """A side that has no move to make at a stage plays the run's own game instead."""
        stage = self.stages[rng.choice(len(self.stages), p=self._shares)]
        return stage if any(seat.side is side and seat.budget for seat in stage.game.seats) else self.stages[-1]

    @property
    def replays_worlds(self) -> bool:
        return self._config.kind == "adaptive" and self._config.worlds > 0

    def replay(self, stage: Stage, among: int, rng: np.random.Generator) -> Openings:
        """The buffer's share of `among` worlds, rounded at random, or as many as it holds."""
        count = int(among * self._config.replay + rng.random())
        return world_buffer.sample(self._worlds.get(stage.name, []), stage.game, count, rng)

    def remember(self, stage: Stage, played: Openings, regrets: Floats) -> None:
        if self.replays_worlds:
            buffer = world_buffer.merge(self._worlds.get(stage.name, []), played, regrets, self._config.worlds)
            self._worlds = self._worlds | {stage.name: buffer}

    def climb(self, results: Sequence[tuple[Stage, EpisodeStats]]) -> None:
        """Take one update's play. The ladder goes up when a full window's mean passes the threshold.

        The window counts updates, or episodes where the game has a `Rung` of its own.
        """
        place = int(self._shares.argmax())
        parts = [stats for stage, stats in results if stage is self.stages[place]]
        if self._config.kind != "ladder" or not parts or place + 1 == len(self.stages):
            return
        stats = EpisodeStats.total(parts)
        if rung := self.stages[place].game.rung:
            latest, size, threshold = [stats.means()[rung.metric]] * len(stats.scores), rung.episodes, rung.threshold
        else:
            latest, size, threshold = [stats.reward(Side.INVESTIGATOR)], self._config.window, self._config.threshold
        self._window = [*self._window, *latest][-size:]
        if len(self._window) == size and fmean(self._window) > threshold:
            self._shares, self._window = np.roll(self._shares, 1), []

    def adapt(self, gains: Sequence[float]) -> None:
        self._shares = self._shares_by(gains)

    def metrics(self) -> dict[str, float]:
        if self._config.kind == "none":
            return {}
        names = (f"curriculum/share/{stage.name}" for stage in self.stages)
        metrics = dict(zip(names, self._shares.tolist(), strict=True))
        if kept := [world for buffer in self._worlds.values() for world in buffer]:
            metrics["curriculum/buffer/worlds"] = len(kept)
            metrics["curriculum/buffer/regret"] = fmean(world.regret for world in kept)
            metrics["curriculum/buffer/replays"] = fmean(world.replays for world in kept)
        return metrics

    def _shares_by(self, gains: Sequence[float]) -> Floats:
        last = np.eye(len(gains))[-1]
        rest = np.divide(gains, sum(gains)) if sum(gains) else last
        shares: Floats = self._config.own_share * last + (1 - self._config.own_share) * rest
        return shares

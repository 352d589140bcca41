"""Training a language model's run to its last round, from wherever it stands."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from rt_core import InputError, Player, Side
from rt_core.contract.game import AnyGame
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.population.league import League
from rt_league.population.round import OnUpdate
from rt_league.rollout.executor import Executor
from rt_league.rollout.ray_executor import open_executor
from rt_league.runs.players import load_member
from rt_league.runs.run import Run
from rt_league.runs.state import Standings
from rt_league.runtime.ray_session import cluster_session, ray_session
from rt_league.trainer import OnRound, ignore, resuming, train_rounds
from rt_llm.engines import open_engine, require_engine
from rt_llm.loops.grpo import GrpoLearner
from rt_llm.loops.sft import SftLearner
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.placement import actor_count, trainers
from rt_llm.preflight import require_hardware
from rt_llm.rollout.loading import load_swarm, loadable_config
from rt_llm.rollout.player import LanguagePlayer
from rt_llm.run_setup import create_run

CACHED_ADAPTERS = 16


def _train(
    kind: Kind,
    config: Config,
    folder: str | Path,
    *,
    address: str | None = None,
    on_update: OnUpdate = ignore,
    on_round: OnRound = ignore,
) -> Run:
    with cluster_session(address):
        return resume(create_run(Path(folder), config, kind).folder, on_update=on_update, on_round=on_round)


train_sft = partial(_train, Kind.SFT)
train_sft.__doc__ = "Fine-tune on `data.file`, or else on episodes that `data.teacher` plays now."
train_grpo = partial(_train, Kind.GRPO)
train_grpo.__doc__ = "Train by GRPO from `grpo.start`, against the adversaries of `grpo.league`."
train_selfplay = partial(_train, Kind.SELFPLAY)
train_selfplay.__doc__ = "Train a generator of tasks and a solver by GRPO, in turns."


def resume(
    folder: str | Path,
    changes: Mapping[str, Any] | None = None,
    *,
    address: str | None = None,
    on_update: OnUpdate = ignore,
    on_round: OnRound = ignore,
) -> Run:
    """Continue from the last checkpoint. `{"league.rounds": N}` extends any run but SFT."""
    if (saved := Run.open(folder)).kind is Kind.LEAGUE:
        raise InputError(f"{folder} trains networks, so `rt_league.resume` continues it")
    with cluster_session(address):
        require_hardware(saved.config.changed(changes or {}), saved.kind)
        with resuming(saved, changes or {}) as run:
            if run.standings().round < run.rounds:
                play_rounds(run, on_update, on_round)
    return run


def play_rounds(run: Run, on_update: OnUpdate = ignore, on_round: OnRound = ignore) -> Standings:
    """All of a run's adapters, frozen or learning, play through one engine."""
    settings = loadable_config(run).llm
    with ExitStack() as stack:
        players = actor_count(settings, run.kind)
        if cpus := len(trainers(settings)) + players:
            stack.enter_context(ray_session(None, cpus))
        if run.kind is Kind.SFT:
            return train_rounds(partial(League, run, Executor()), SftLearner, on_update, on_round)
        require_engine(base := Base(settings))
        engine = stack.enter_context(closing(open_engine(base, run.config.lora.rank)))
        swarm = cache(partial(load_swarm, settings=run.config.llm))

        def member(game: AnyGame, side: Side, name: str) -> Player:
            if folder := run.adapter(name):
                return LanguagePlayer(game, engine, settings, Adapter.read(folder), swarm=swarm(game))
            return load_member(run, game, side, name)

        def open_league() -> League:
            return League(run, Executor(), lru_cache(CACHED_ADAPTERS)(member))

        actors = stack.enter_context(open_executor(players))
        open_learner = partial(GrpoLearner, engine=engine, swarm=swarm, actors=actors)
        return train_rounds(open_league, open_learner, on_update, on_round)

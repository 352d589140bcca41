"""Training a language model's run to its last round, from wherever it stands."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from rt_core import InputError
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run
from rt_league.runs.state import Standings
from rt_league.runs.tracking.sidecar import tracker
from rt_league.runtime import stopping
from rt_league.runtime.fault_tolerance import retry_from_checkpoint
from rt_league.runtime.ray_session import cluster_session, ray_session
from rt_llm.data.sft_dataset import read_data
from rt_llm.engines import open_engine, require_engine
from rt_llm.loops.grpo import Coach
from rt_llm.loops.rounds import ADAPTER, Clerk, Watcher
from rt_llm.loops.selfplay import Duel
from rt_llm.loops.turns import part_in, snapshot
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.preflight import require_hardware
from rt_llm.rollout.loading import base_of
from rt_llm.run_setup import DATA, create_run
from rt_llm.trainer.grpo import fit_grpo
from rt_llm.trainer.job import Job
from rt_llm.trainer.placement import servers, trainers
from rt_llm.trainer.sft import fit_sft


def train_sft(config: Config, folder: str | Path, *, address: str | None = None) -> Run:
    """Fine-tune on `data.file`, or else on episodes that `data.teacher` plays now."""
    with cluster_session(address):
        return resume(create_run(Path(folder), config, Kind.SFT).folder)


def train_grpo(config: Config, folder: str | Path, *, address: str | None = None) -> Run:
    """Train by GRPO from `grpo.start`, against the adversaries of `grpo.league`."""
    with cluster_session(address):
        return resume(create_run(Path(folder), config, Kind.GRPO).folder)


def train_selfplay(config: Config, folder: str | Path, *, address: str | None = None) -> Run:
    """Train a generator of tasks and a solver by GRPO, in turns."""
    with cluster_session(address):
        return resume(create_run(Path(folder), config, Kind.SELFPLAY).folder)


def resume(folder: str | Path, changes: Mapping[str, Any] | None = None, *, address: str | None = None) -> Run:
    """Continue from the last checkpoint. `{"league.rounds": N}` extends any run but SFT."""
    if (saved := Run.open(folder)).kind is Kind.LEAGUE:
        raise InputError(f"{folder} trains networks, so `rt_league.resume` continues it")
    return drive(saved, changes or {}, Watcher(), address)


def drive(saved: Run, changes: Mapping[str, Any], watcher: Watcher, address: str | None) -> Run:
    with cluster_session(address):
        require_hardware(saved.config.changed(changes), saved.kind)
        with saved.driving(changes) as run, tracker(run) as wake_tracker:

            def on_round(standings: Standings) -> None:
                wake_tracker()
                watcher.on_round(standings)

            if run.standings().round < run.rounds:
                train_rounds(run, replace(watcher, on_round=on_round))
    return run


def job_of(run: Run) -> Job:
    """The rest of the run. In self-play, where the learner changes, it is the rest of the round."""
    config, standings = run.config.changed({"llm.model": base_of(run)}), run.standings()
    part = part_in(config, run.kind, standings.round + 1)
    first, newest = snapshot(part.heirs[0], 0), standings.newest(*part.heirs)
    start, latest = (Adapter.read(run.folder / "members" / name) for name in (first, newest.id if newest else first))
    done, arrays = standings.steps, run.checkpoints.arrays(standings.round)
    if paused := run.checkpoints.paused():
        done, arrays = max(paused[0].points), paused[1]
        latest = replace(latest, weights=arrays[ADAPTER].tobytes())
    optimiser = {name.removeprefix(part.prefix): x for name, x in arrays.items() if name.startswith(part.prefix)}
    until = config.league.updates * (standings.round + 1 if run.kind is Kind.SELFPLAY else run.rounds)
    conversations = read_data(run.folder / DATA).values() if run.kind is Kind.SFT else ()
    examples = list(map(Base(config.llm).format.demonstration, conversations))
    return Job(config, start.on_base(config.llm.model), latest, optimiser, done, until, examples)


def train_rounds(run: Run, watcher: Watcher) -> None:
    settings, engine = run.config.changed({"llm.model": base_of(run)}).llm, None
    placed = trainers(settings) + ([] if run.kind is Kind.SFT else servers(settings))

    def train() -> None:
        coach = Duel if run.kind is Kind.SELFPLAY else Coach
        fit, driver = (fit_grpo, coach(run, watcher, engine)) if engine else (fit_sft, Clerk(run, watcher))
        while run.standings().round < run.rounds:
            if trainers(settings):
                from rt_llm.trainer.ray_train import spread

                spread(fit, job_of(run), driver)
            else:
                fit(job_of(run), driver)

    with ExitStack() as stack:
        if placed:
            stack.enter_context(ray_session(None, len(placed)))
        if run.kind is not Kind.SFT:
            require_engine(base := Base(settings))
            engine = stack.enter_context(closing(open_engine(base, run.config.lora.rank)))
        with stopping.deferred():
            retry_from_checkpoint(run, train)

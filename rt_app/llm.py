"""The commands under `rt llm`, and `rt resume` for their runs."""

from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path
from time import perf_counter
from typing import Any

import rt_llm
from rt_app.driving import begin, resumable
from rt_app.output import Result, notes, progress
from rt_app.places import command, how_to_view, next_steps, unused
from rt_app.setting import Setting, read_options
from rt_core import Side
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.runs.run import DATA, Run
from rt_league.runs.state import Standings
from rt_league.runs.tracking.sidecar import mlflow_name
from rt_league.runtime.job import lasting
from rt_llm.data.sft_dataset import read_data
from rt_llm.rollout.loading import TINY

WIDE_GAP = 0.1
"""Mean difference in log-probability. Precision alone gives far less."""
DRAFT_KEYS = (
    "llm.temperature",
    "llm.thinking",
    "llm.thinking_tokens",
    "llm.timeout",
    "llm.retries",
    "llm.key_variable",
)


def data(config: Config, source: str, out: Path | None) -> Result:
    file = lasting(out) if out else unused(Path(source).stem, "-data", ".jsonl")
    with progress(f"{config.data.teacher} plays", config.data.episodes) as report:
        played, kept, score = rt_llm.write_data(config, file, on_progress=lambda ended: report(ended, ""))
    text = f"{file} has {kept} of {played} episodes, which reached {config.data.min_score}. Mean: {score:.3f}."
    return Result({"file": str(file), "played": played, "kept": kept, "score": score}, [text])


def start(kind: Kind, config: Config, source: str, out: Path | None, or_resume: bool, address: str | None) -> Result:
    model = "Making or checking a tiny model" if config.llm.model == TINY else f"Checking {config.llm.model}"
    notes.print(f"{model} on {config.game.name} at {config.game.level}...")
    from rt_league.runtime.ray_session import cluster_session
    from rt_llm.run_setup import create_run

    def new(folder: Path) -> Run:
        with progress(f"{config.data.teacher} plays", config.data.episodes, announce=False) as report:
            return create_run(folder, config, kind, lambda ended: report(ended, ""))

    with cluster_session(address):
        return resume(*begin(new, config, kind, source, out, or_resume), address)


def resume(saved: Run, changes: Mapping[str, Any], address: str | None) -> Result:
    method = "self-play" if saved.kind is Kind.SELFPLAY else saved.kind.upper()
    notes.print(f"Training by {method}, in {saved.folder}. Starting up...")

    began, config, warned = perf_counter(), saved.config.changed(changes), False
    total = config.league.rounds * config.league.updates
    if saved.kind is Kind.SFT:
        total = config.sft.epochs * ceil(len(read_data(saved.folder / DATA)) / config.sft.batch)

    with resumable(saved, address), progress("Training", total, saved.standings().steps) as report:

        def on_update(done: int, point: dict[str, float]) -> None:
            nonlocal warned
            report(done, _status(point))
            is_lagged = config.grpo.lag and (done - 1) % config.league.updates  # the gap then includes a step
            gap = max(point.get(f"{side}/sampler_gap", 0) for side in Side)
            if gap > WIDE_GAP and not (warned or is_lagged):
                warned = True
                notes.print(f"warning: the sampler's log-probabilities are {gap:.2f} from the trainer's, on average")

        def on_round(standings: Standings) -> None:
            ranked = f"{standings.against_random():.3f} against random, " if standings.payoff else ""
            status = _status(saved.record(standings.round).points[standings.steps])
            notes.print(f"Round {standings.round}: {status}, {ranked}{standings.seconds:.0f} s")

        run = rt_llm.resume(saved.folder, changes, address=address, on_update=on_update, on_round=on_round)

    standings, seconds = run.standings(), perf_counter() - began
    newest = {side: str(run.adapter(member.id)) for side in Side if (member := standings.newest(side))}
    figures = {"run": str(run.folder), "rounds": standings.round, "steps": standings.steps, "seconds": seconds}
    figures |= {"adapter": newest.get(Side.INVESTIGATOR), "generator": newest.get(Side.ADVERSARY)}
    made = f"{run.folder} has made {standings.steps:,} updates in {standings.round} rounds. This took {seconds:.0f} s."
    text = []
    if adapter := figures["adapter"]:
        text += [f"The adapter:   {adapter}", f"Its score:     {command('rt', 'eval', str(run.folder))}"]
    if generator := figures["generator"]:
        export = command("rt", "llm", "tasks", str(run.folder), "--out=tasks.jsonl")
        text += [f"The generator: {generator}", f"Its tasks:     {export}"]
    text.append(f"The curves:    {how_to_view(run)}")
    return Result(figures | {"mlflow": mlflow_name(run)}, [made, *next_steps(*text)])


def tasks(setting: Setting, author: str, out: Path, episodes: int, seed: int) -> Result:
    with progress(f"{author} writes tasks", episodes) as report:
        faults = rt_llm.export_tasks(
            author, setting.config.game, out, episodes, seed, setting.options, on_progress=lambda done: report(done, "")
        )
    kept, causes = episodes - sum(faults.values()), "".join(f"; {n} {fault}" for fault, n in faults.items())
    text = [f"{out} has {kept} of {episodes} tasks{causes}.", command("rt", "eval", "expert", f"--against=tasks:{out}")]
    return Result({"file": str(out), "written": episodes, "kept": kept, "faults": faults}, text)


def push(source: str, repo: str, public: bool, episodes: int, overrides: Sequence[str]) -> Result:
    options = read_options(overrides)
    with progress("Measuring the adapter and its base", 2 * episodes) as report:
        url, results = rt_llm.push(
            source, repo, public=public, episodes=episodes, options=options, on_progress=lambda done: report(done, "")
        )
    scores = {name: result.score.model_dump() for name, result in results.items()}
    return Result({"url": url, "scores": scores}, [*(f"{name}: {x.score}" for name, x in results.items()), url])


def draft(game: str, description: str, model: str, out: Path, overrides: Sequence[str]) -> Result:
    from rt_llm.data import game_files

    options = read_options(overrides, DRAFT_KEYS)
    setting = game_files.draft(game, description, model, out, Config().changed(options).llm, notes.print)
    trial = command("rt", "check", game, f"--set=game.{setting}={out}")
    return Result({"file": str(out)}, [f"{out} is valid. Read it, and then check that it plays fairly: {trial}"])


def _status(point: Mapping[str, float]) -> str:
    if "investigator/reward" in point:
        return f"score {point['investigator/reward']:.3f}, {point['play/valid_calls']:.0%} valid calls"
    if "task/validity" in point:
        return f"generator's reward {point['adversary/reward']:.3f}, {point['task/validity']:.0%} valid tasks"
    return f"loss {point.get('investigator/loss', point.get('adversary/loss')):.3f}"

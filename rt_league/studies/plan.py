"""Laying a study out: its variants, and a run's folder for each variant and seed."""

import json
import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, product
from math import prod
from pathlib import Path
from typing import Any

from rt_core import InputError, Side
from rt_league.config.root import Config, require_keys
from rt_league.config.run_kind import Kind
from rt_league.population.matchmaking import LIVE_SHARE, live_share
from rt_league.run_setup import create_run, founders
from rt_league.runs.atomic_io import write_whole
from rt_league.runs.formats import FORMAT
from rt_league.runs.header import ANNEAL
from rt_league.runs.run import ATTACK, LOCK, Run, lock
from rt_league.runs.study import HEADER, Study, StudyHeader, Trial

MOST_RUNS = 1000
ROUNDS, LATEST = "league.rounds", "investigator.latest"
REASONS = {
    "seed": "the number of seeds sets it",
    "exploit.": "every variant must meet the same attack",
    **{key: "it may change on resume" for key in Kind.LEAGUE.resumable if key not in (ROUNDS, "exploit.")},
}
"""Why some keys cannot be varied."""


@dataclass(frozen=True)
class Variant:
    changes: dict[str, Any]
    config: Config

    @property
    def name(self) -> str:
        return ", ".join(f"{key}={_as_text(value)}" for key, value in self.changes.items()) or "base"


def variants_of(config: Config, vary: Mapping[str, Sequence[Any]], seeds: int) -> list[Variant]:
    """Every combination of the values."""
    require_keys(vary, Kind.LEAGUE.keys, "has no effect on a league of networks, which takes")
    for key, values in vary.items():
        if reason := next((reason for start, reason in REASONS.items() if key.startswith(start)), None):
            raise InputError(f"{key} cannot be varied: {reason}")
        if isinstance(values, str) or not values:
            raise InputError(f"{key} needs a list of values")
    if not 1 <= (runs := seeds * prod(map(len, vary.values()))) <= MOST_RUNS:
        raise InputError(f"a study has from 1 to {MOST_RUNS} runs, and this would have {runs}")
    variants: list[Variant] = []
    for values in product(*vary.values()):
        changes = dict(zip(vary, values, strict=True))
        variant = Variant(changes, config.changed(changes))
        if twin := next((other for other in variants if other.config == variant.config), None):
            raise InputError(f"{twin.name} and {variant.name} are the same variant")
        variants.append(variant)
    return variants if LATEST in vary else _with_one_live_share(variants)


def _with_one_live_share(variants: list[Variant]) -> list[Variant]:
    """Left at `auto`, it could follow a varied key, and two things would change. It could make a league self-play."""
    shares = {live_share(each.config, Side.INVESTIGATOR) for each in variants}
    has_both = {"league", "selfplay"} <= {each.config.league.scheme for each in variants}
    if variants[0].config.investigator.latest != "auto" or not (len(shares) > 1 or has_both):
        return variants
    return [Variant(each.changes, each.config.changed({LATEST: LIVE_SHARE})) for each in variants]


def require_trainable(variants: Sequence[Variant], seeds: int) -> None:
    """With the files and runs that they name, and before anything is written."""
    for variant in variants:
        founders(variant.config.changed({"seed": variant.config.seed + seeds - 1}))


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Hold a new folder, or a study's, as its only writer."""
    names = {path.name for path in folder.iterdir()} - {LOCK, f"{HEADER}.partial"} if folder.is_dir() else set()
    if folder.is_file() or (names and not Study.exists(folder)):
        raise InputError(f"{folder} already exists and is no study, and a sweep never overwrites; choose a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    with lock(folder):
        yield


def lay_out(folder: Path, variants: Sequence[Variant], seeds: int) -> Study:
    """Begin a study, or add to the one that is there. Nothing is changed unless all of its runs are asked for again."""
    before = Study.open(folder) if Study.exists(folder) else Study(folder, uuid.uuid4().hex, [])
    wanted: dict[str, tuple[Trial, Config]] = {}
    for offset, variant in product(range(seeds), variants):  # seed by seed, so that early results pair up
        config = variant.config.changed({"seed": variant.config.seed + offset})
        trial = _trial(variant, config.seed, [*before.trials, *(trial for trial, _ in wanted.values())])
        wanted[trial.folder] = trial, config
    if missing := [trial for trial in before.trials if trial.folder not in wanted]:
        raise InputError(
            f"{folder} holds a study with {missing[0].variant} at seed {missing[0].seed}, which this one lacks; "
            "add to its values and seeds, or choose a new folder"
        )
    runs = {name: Run.open(folder / name) for name in wanted if Run.exists(folder / name)}
    changes = {name: run.changes_to(wanted[name][1], Kind.LEAGUE) for name, run in runs.items()}
    begun = [(wanted[name][0], _change(run, changes[name])) for name, run in runs.items()]
    header = StudyHeader(format=FORMAT, id=before.id, trials=[trial for trial, _ in wanted.values()])
    write_whole(folder / HEADER, header.model_dump_json(indent=2).encode())
    for name, (trial, config) in wanted.items():
        if name not in runs:
            peers = [run for other, run in begun if other.changes.get(ANNEAL) == trial.changes.get(ANNEAL)]
            create_run(folder / name, _annealed_like(peers, config))
    return Study.open(folder)


def change_runs(study: Study, changes: Mapping[str, Any]) -> None:
    """Make the same changes to every run, and refuse runs that would not compare."""
    if varied := [key for key in changes if key in study.trials[0].changes]:
        raise InputError(f"{study.folder} varies {varied[0]}, so it cannot be set for all of its runs")
    if missing := [trial.folder for trial in study.trials if not Run.exists(study.folder / trial.folder)]:
        raise InputError(f"{study.folder} lacks its run {missing[0]}; the `rt sweep` that began it makes that again")
    runs = [_change(Run.open(study.folder / trial.folder), changes) for trial in study.trials]
    keys = ("exploit.", *(() if ROUNDS in study.trials[0].changes else (ROUNDS,)))
    first = runs[0].config.flat(keys)
    for run in runs[1:]:
        if key := next((key for key, value in run.config.flat(keys).items() if value != first[key]), None):
            raise InputError(
                f"{run.folder} and {runs[0].folder} differ in {key}, so their scores do not compare; "
                f"`rt resume {study.folder} --set {key}=...` sets it for all"
            )


def _change(run: Run, changes: Mapping[str, Any]) -> Run:
    """A score under other terms of attack must not pass for one under these."""
    config = run.config.changed(changes)
    if config == run.config:
        return run
    with run.driving(changes) as changed:
        if config.exploit != run.config.exploit:
            (run.folder / ATTACK).unlink(missing_ok=True)
    return changed


def _annealed_like(runs: Sequence[Run], config: Config) -> Config:
    """An extended run keeps the schedule that it began with, so a run that joins it takes that too."""
    length = config.league.rounds, config.league.updates
    for run in runs if not config.learner.anneal_updates else ():
        if (run.config.league.rounds, run.config.league.updates) == length:
            return config.changed({ANNEAL: run.config.learner.anneal_updates})
    return config


def _trial(variant: Variant, seed: int, known: Sequence[Trial]) -> Trial:
    """The one that is known, or else one with a folder of its own, such as `scheme-psro-seed0`."""
    if same := next((trial for trial in known if (trial.changes, trial.seed) == (variant.changes, seed)), None):
        return same
    words = " ".join(f"{key.rpartition('.')[2]} {_as_text(value)}" for key, value in variant.changes.items())
    stem = "-".join(re.findall(r"[a-z0-9_.]+", words.lower()))[:60] or "base"
    names = (f"{stem}{f'-{number}' * (number > 1)}-seed{seed}" for number in count(1))
    taken = {trial.folder for trial in known}
    folder = next(name for name in names if name not in taken)
    return Trial(variant=variant.name, changes=variant.changes, seed=seed, folder=folder)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)

"""A study's folder, which holds a run for each variant and seed, and what those runs show together."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from rt_core import InputError
from rt_league.runs.atomic_io import read_model
from rt_league.runs.formats import Versioned, require_known_format
from rt_league.runs.run import Run
from rt_league.stats import Interval

HEADER, TABLE, FIGURE = "study.json", "study.csv", "study.png"
FAILURE = "failure.txt"
"""In a run's folder, why the study's last try at it failed."""


class Trial(BaseModel, frozen=True):
    """One run of a study."""

    variant: str
    changes: dict[str, Any]
    """The keys that make its variant."""
    seed: int
    folder: str = Field(pattern=r"^\w[\w.-]*$")


class StudyHeader(Versioned):
    id: str
    trials: list[Trial]


class RunResult(BaseModel, frozen=True):
    variant: str
    seed: int
    run: str
    """Its folder."""
    score: Interval | None = None
    """Under the strongest attack, with its interval over worlds. Only a run that has finished has one."""
    converged: bool | None = None
    against_random: Interval | None = None
    rounds: int = 0
    steps: int = 0
    seconds: float = 0.0
    commit: str | None = None
    error: str | None = None


class VariantResult(BaseModel, frozen=True):
    name: str
    finished: int
    """The runs that have a score."""
    seeds: int
    score: Interval | None
    """The mean of those scores, with its interval over seeds."""
    behind: Interval | None
    """How far it trails the best variant, seed by seed."""


class StudyResult(BaseModel, frozen=True):
    runs: list[RunResult]
    variants: list[VariantResult]
    """The best first."""

    @property
    def is_whole(self) -> bool:
        return all(run.score for run in self.runs)

    def table(self) -> list[tuple[str, ...]]:
        """As text, under its headings."""
        rows: list[tuple[str, ...]] = [("Variant", "Seeds", "Score under attack", "Behind the best")]
        for variant in self.variants:
            seeds = f"{variant.finished} of {variant.seeds}"
            behind = None if variant is self.variants[0] else variant.behind
            rows.append((variant.name, seeds, str(variant.score or ""), str(behind or "")))
        return rows


@dataclass(frozen=True)
class Study:
    folder: Path
    id: str
    trials: list[Trial]

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / HEADER).is_file()

    @classmethod
    def open(cls, folder: str | Path) -> "Study":
        if not cls.exists(folder := Path(folder)):
            raise InputError(
                f"{folder} is not a study: {f'it has no {HEADER}' if folder.exists() else 'no such folder'}"
            )
        require_known_format(folder / HEADER)
        header = read_model(folder / HEADER, StudyHeader)
        return cls(folder, header.id, header.trials)

    def results(self) -> StudyResult:
        """As its runs stand now."""
        runs = [self.result(trial) for trial in self.trials]
        return StudyResult(runs=runs, variants=rank_variants(runs))

    def result(self, trial: Trial) -> RunResult:
        """One damaged run must not hide the others."""
        folder = self.folder / trial.folder
        names: dict[str, Any] = {"variant": trial.variant, "seed": trial.seed, "run": str(folder)}
        try:
            run = Run.open(folder)
            standings, scores, versions = run.standings(), run.scores(), run.versions().latest()
            attack = run.attack() if standings.round >= run.rounds else None
        except InputError as error:
            return RunResult(**names, error=str(error))
        return RunResult(
            **names,
            score=attack.score if attack else None,
            converged=attack.converged if attack else None,
            against_random=scores.against_random if attack and scores else None,
            rounds=standings.round,
            steps=standings.steps,
            seconds=standings.seconds,
            commit=versions.commit if versions else None,
            error=(folder / FAILURE).read_text() if not attack and (folder / FAILURE).exists() else None,
        )


def rank_variants(runs: list[RunResult]) -> list[VariantResult]:
    """A run's seed also names the worlds that it is scored on, so two variants are compared seed by seed."""
    scores: dict[str, dict[int, float]] = {run.variant: {} for run in runs}
    for run in runs:
        if run.score:
            scores[run.variant][run.seed] = run.score.mean
    means = {name: Interval.of(np.array(list(by_seed.values()))) for name, by_seed in scores.items() if by_seed}
    order = sorted(scores, key=lambda name: -means[name].mean if name in means else np.inf)
    return [
        VariantResult(
            name=name,
            finished=len(scores[name]),
            seeds=sum(run.variant == name for run in runs),
            score=means.get(name),
            behind=_paired_difference(scores[order[0]], scores[name]),
        )
        for name in order
    ]


def _paired_difference(best: Mapping[int, float], other: Mapping[int, float]) -> Interval | None:
    differences = [best[seed] - score for seed, score in other.items() if seed in best]
    return Interval.of(np.array(differences), least=-1) if differences else None

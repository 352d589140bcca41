"""A study's table and figure, as files in its folder."""

import io
from typing import Any

from rt_league.runs.atomic_io import write_whole
from rt_league.runs.spreadsheet import write_csv
from rt_league.runs.study import FIGURE, TABLE, RunResult, Study, Trial
from rt_league.runs.tracking.plots import variants


def write_outputs(study: Study) -> None:
    results = study.results()
    rows = [_row(trial, result) for trial, result in zip(study.trials, results.runs, strict=True)]
    write_csv(study.folder / TABLE, list(rows[0]), (row.values() for row in rows))
    variants(results).savefig(image := io.BytesIO(), format="png", dpi=150)
    write_whole(study.folder / FIGURE, image.getvalue())


def _row(trial: Trial, result: RunResult) -> dict[str, Any]:
    """The run goes by its name in the study, which may be moved."""
    row: dict[str, Any] = {"variant": trial.variant, **trial.changes, "seed": trial.seed, "run": trial.folder}
    for name, score in (("score", result.score), ("against_random", result.against_random)):
        ends = (score.mean, score.low, score.high) if score else (None, None, None)
        row |= dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))
    return row | result.model_dump(include={"converged", "rounds", "steps", "seconds", "commit", "error"})

"""The episodes that GRPO played, with their rewards and advantages: a file of gzipped JSONL for each update."""

import gzip
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from rt_core import Message
from rt_league.runs.atomic_io import write_whole

FOLDER = "episodes"


class SeatRecord(BaseModel):
    messages: list[Message]
    advantages: list[float]
    """One for each of the model's messages."""


class EpisodeRecord(BaseModel):
    group: int
    """Its number within the update."""
    stage: str
    world: str
    """The seed, as text, since JSON's readers round large numbers."""
    opponent: str
    summary: str
    reward: float
    terms: dict[str, float]
    """They add up to the reward."""
    dropped: bool
    """Whether its group was left out of the update, for having no spread."""
    seats: list[SeatRecord]


def write_episodes(run: Path, update: int, episodes: Sequence[EpisodeRecord], most_bytes: float) -> None:
    """Updates count from 1. The earliest files go once all are larger than `most_bytes`."""
    lines = "".join(episode.model_dump_json() + "\n" for episode in episodes)
    write_whole(_file(run, update), gzip.compress(lines.encode(), 6, mtime=0))
    total = 0
    for file in sorted((run / FOLDER).glob("*.jsonl.gz"), reverse=True):
        if file > _file(run, update) or (total := total + file.stat().st_size) > most_bytes:
            file.unlink()  # a later one is from before a kill, and will be played again


def read_episodes(run: Path, update: int) -> list[EpisodeRecord]:
    """None, if they are no longer kept."""
    try:
        lines = gzip.decompress(_file(run, update).read_bytes()).splitlines()
    except FileNotFoundError:
        return []
    return list(map(EpisodeRecord.model_validate_json, lines))


def _file(run: Path, update: int) -> Path:
    return run / FOLDER / f"{update:06}.jsonl.gz"

"""The metrics of the round under way, a line for each update, so that they can be watched before its record exists."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import time

from pydantic import BaseModel, ValidationError


class Update(BaseModel, frozen=True):
    number: int
    """Counted from 1, over the whole run."""
    time: float
    metrics: dict[str, float]


class UpdateLog:
    """Nothing depends on it, so it is neither synced nor checked, and a full disk is left to the checkpoint to name."""

    def __init__(self, run: Path) -> None:
        self.path = run / "updates.log"

    def add(self, number: int, metrics: dict[str, float]) -> None:
        with suppress(OSError), self.path.open("a") as file:
            file.write(Update(number=number, time=time(), metrics=metrics).model_dump_json() + "\n")

    def after(self, number: int) -> Iterator[Update]:
        """Those that follow an update without a gap. A kill may have cut a line short, or had a round played twice."""
        updates: dict[int, Update] = {}
        with suppress(FileNotFoundError):
            for line in self.path.read_bytes().splitlines():
                with suppress(ValidationError):
                    update = Update.model_validate_json(line)
                    updates[update.number] = update
        while (number := number + 1) in updates:
            yield updates[number]

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)

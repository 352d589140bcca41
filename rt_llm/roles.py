"""Who learns in each round of a language model's run, and from which weights."""

from typing import NamedTuple

from rt_core import Side
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run


class Trained(NamedTuple):
    """The adapter that a round trains."""

    sides: tuple[Side, ...]
    """Those that the round's snapshot joins. The first names its curves."""
    continues: tuple[Side, ...]
    """It goes on from the newest snapshot of these sides, with their optimiser."""

    @property
    def prefix(self) -> str:
        """Of its optimiser's arrays in a checkpoint."""
        return f"{self.continues[0]}:"


def roles_of(config: Config, kind: Kind) -> tuple[str, ...]:
    return ("solver", "generator") if kind is Kind.SELFPLAY or config.llm.role == "both" else (config.llm.role,)


def sides_of(config: Config, kind: Kind) -> tuple[Side, ...]:
    """All that the run trains."""
    return tuple(Side.ADVERSARY if role == "generator" else Side.INVESTIGATOR for role in roles_of(config, kind))


def trained_in(run: Run, number: int) -> Trained:
    """In self-play the generator has the odd rounds, and the solver the even."""
    if run.kind is not Kind.SELFPLAY:
        return Trained(sides := sides_of(run.config, run.kind), sides)
    side = Side.ADVERSARY if number % 2 else Side.INVESTIGATOR
    return Trained((side,), tuple(Side) if run.config.selfplay.shared else (side,))


def snapshot_id(side: Side, number: int) -> str:
    """That of round 0 is where the side started."""
    return f"{side[0]}{number}"

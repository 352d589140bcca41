"""Who learns in each round of a language model's run, and from which weights."""

from typing import NamedTuple

from rt_core import Side
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind


class Part(NamedTuple):
    sides: tuple[Side, ...]
    """Those that the round's snapshot joins. The first names its curves."""
    heirs: tuple[Side, ...]
    """It goes on from the newest snapshot of these sides, with their optimiser."""

    @property
    def prefix(self) -> str:
        """Of its optimiser's arrays in a checkpoint."""
        return f"{self.heirs[0]}:"


def roles_of(config: Config, kind: Kind) -> tuple[str, ...]:
    return ("solver", "generator") if kind is Kind.SELFPLAY or config.llm.role == "both" else (config.llm.role,)


def sides_of(config: Config, kind: Kind) -> tuple[Side, ...]:
    """All that the run trains."""
    return tuple(Side.ADVERSARY if role == "generator" else Side.INVESTIGATOR for role in roles_of(config, kind))


def part_in(config: Config, kind: Kind, number: int) -> Part:
    """In self-play the generator has the odd rounds, and the solver the even."""
    if kind is not Kind.SELFPLAY:
        return Part(sides := sides_of(config, kind), sides)
    side = Side.ADVERSARY if number % 2 else Side.INVESTIGATOR
    return Part((side,), tuple(Side) if config.selfplay.shared else (side,))


def snapshot(side: Side, number: int) -> str:
    """Its id. That of round 0 is where the side started."""
    return f"{side[0]}{number}"

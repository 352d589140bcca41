"""Who learns in a league. The roles follow AlphaStar's (Vinyals and others, 2019)."""

from dataclasses import dataclass
from enum import StrEnum, auto

from rt_core import Side
from rt_league.config.root import Config


class Role(StrEnum):
    MAIN = auto()
    """Plays the other side's mains and its whole population. It is frozen every round, and never reset."""
    MAIN_EXPLOITER = auto()
    """Plays the other side's mains alone, to find what is wrong with them today."""
    LEAGUE_EXPLOITER = auto()
    """Plays the other side's whole population, to find what is wrong with all of it."""
    RESPONSE = auto()
    """PSRO's best response to the other side's champion. It is frozen and reset every round."""
    SCRIPT = auto()
    GUEST = auto()
    """A member of another run."""

    @property
    def leads(self) -> bool:
        """Whether its newest snapshot stands for its side."""
        return self in (Role.MAIN, Role.RESPONSE)

    @property
    def fixed(self) -> bool:
        return self in (Role.SCRIPT, Role.GUEST)


_LETTERS = {Role.MAIN_EXPLOITER: "x", Role.LEAGUE_EXPLOITER: "l"}


@dataclass(frozen=True)
class Trainee:
    """A network that is learning. Its snapshots become members."""

    side: Side
    role: Role
    batches: int
    """Behind each of its updates."""
    number: int = 1

    @property
    def name(self) -> str:
        """Such as `adversary`, `adversary-2` or `adversary-main_exploiter`."""
        return self.side.value + ("" if self.role.leads else f"-{self.role}") + self._suffix

    def snapshot(self, round_number: int) -> str:
        """The id of its snapshot after a round, such as `a3`, `a3-2` or `ax3`."""
        return f"{self.side[0]}{_LETTERS.get(self.role, '')}{round_number}{self._suffix}"

    @property
    def _suffix(self) -> str:
        return f"-{self.number}" if self.number > 1 else ""


def trainees(config: Config) -> list[Trainee]:
    """The simpler schemes give the whole league's batches to fewer networks, so all play equally many episodes."""
    league = [
        Trainee(side, role, batches, number + 1)
        for side, settings in ((side, config.of(side)) for side in Side)
        for role, count, batches in (
            (Role.MAIN, settings.mains, settings.batches),
            (Role.MAIN_EXPLOITER, settings.main_exploiters, settings.exploiter_batches),
            (Role.LEAGUE_EXPLOITER, settings.league_exploiters, settings.exploiter_batches),
        )
        for number in range(count)
    ]
    if config.league.scheme == "league":
        return league
    if config.league.scheme == "fixed":
        return [Trainee(Side.INVESTIGATOR, Role.MAIN, sum(each.batches for each in league))]
    role = Role.RESPONSE if config.league.scheme == "psro" else Role.MAIN
    return [Trainee(side, role, sum(each.batches for each in league if each.side is side)) for side in Side]

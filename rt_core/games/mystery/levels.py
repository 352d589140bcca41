"""The mystery game's settings and levels."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from rt_core.contract.game import Probability, Settings
from rt_core.games.mystery.state import ASPECTS, MAX_LEADS, MAX_SUSPECTS

STORIES = {path.stem: path for path in sorted(Path(__file__).with_name("stories").glob("*.yaml"))}
TRAIL = 2
"""The leads in a false trail."""

FamilyName = Literal["bush", "chains", "hub", "web"]
TacticName = Literal["bury", "false_trail", "frame", "false_alibi"]


class MysterySettings(Settings):
    """The defaults are the `hard` level."""

    case: Path | None = None
    """A case in YAML. It replaces the level, and only `budget` can be changed beside it."""
    suspects: int = Field(6, ge=2, le=MAX_SUSPECTS)
    hops: int = Field(4, ge=2, le=8)
    """The actions that it takes to reach the deepest required piece."""
    relays: int = Field(2, ge=0)
    """Needed leads that hold no evidence, and only unlock others."""
    dead_ends: int = Field(14, ge=0)
    herrings: int = Field(6, ge=0)
    """Dead ends that hold a true charge against an innocent."""
    families: tuple[FamilyName, ...] = Field(("bush", "chains"), min_length=1)
    """Each case's DAG is drawn from one of these generators."""
    hints: Probability = 0.85
    """The chance that a hint of whom a lead concerns is drawn from the truth, and not at random."""
    promises: Probability = 0.55
    """The same, for the hint of how much it promises."""
    noise: float = Field(0.2, ge=0, le=0.5)
    """The chance of each mark on an honest lead. Honest evidence is hearsay twice as often."""
    budget: int = Field(16, ge=1, le=200)
    """The investigator's turns. Closing the case takes none."""
    concealments: int = Field(3, ge=0, le=12)
    """The adversary's budget."""
    tactics: tuple[TacticName, ...] = ("bury", "false_trail", "frame", "false_alibi")
    wording: Literal["usual", "other"] = "usual"

    @property
    def required(self) -> int:
        """A piece to clear each innocent, and one for each of the culprit's aspects."""
        return self.suspects - 1 + ASPECTS

    @property
    def leads(self) -> int:
        """The most, after concealment."""
        return self.required + self.relays + self.dead_ends + TRAIL * self.concealments

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if self.case:
            if others := sorted(self.model_fields_set - {"case", "budget"}):
                raise ValueError(f"a case is played as it is written, so {', '.join(others)} cannot be set beside it")
            return self
        needed, herrings = self.required + self.relays, min(self.dead_ends, (ASPECTS - 1) * (self.suspects - 1))
        limits = {
            "relays": (self.hops - 1, "one less than hops"),
            "hops": (needed, "the required pieces and the relays"),
            "herrings": (herrings, "one for each dead end, and two for each innocent"),
        }
        for key, (most, why) in limits.items():
            if getattr(self, key) > most:
                raise ValueError(f"{key} = {getattr(self, key)} is too many; the most is {most}: {why}")
        if self.leads > MAX_LEADS:
            raise ValueError(f"a case could have {self.leads} leads, false trails included; the limit is {MAX_LEADS}")
        if self.budget < needed + self.concealments:
            raise ValueError(
                f"a budget of {self.budget} cannot follow {needed} needed leads and expose {self.concealments} "
                f"concealments; the least is {needed + self.concealments}"
            )
        return self


LEVELS: dict[str, dict[str, Any]] = {
    "easy": {"suspects": 3, "hops": 2, "relays": 0, "dead_ends": 3, "herrings": 2, "noise": 0}
    | {"budget": 7, "concealments": 0, "tactics": ()},
    "medium": {"suspects": 4, "hops": 3, "relays": 1, "dead_ends": 8, "herrings": 4, "budget": 11, "concealments": 2},
    "hard": {},
    "unseen": {"families": ("hub", "web"), "wording": "other"},
    **{name: {"case": path} for name, path in STORIES.items()},
}

"""The recall game's settings and levels."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from rt_core.contract.game import Probability, Settings
from rt_core.games.recall.state import TEST_COST

MAX_SITES = 1000

FamilyName = Literal["tiered", "hub", "regional", "mesh", "direct"]
TacticName = Literal["relabel", "mix", "delete", "decoy"]


class RecallSettings(Settings):
    """The defaults are the `hard` level."""

    network: Path | None = None
    """A table with `from` and `to` columns, or shipment records. It replaces `sites` and `families`."""
    sites: int = Field(20, ge=6, le=MAX_SITES)
    families: tuple[FamilyName, ...] = Field(("tiered", "hub", "regional"), min_length=1)
    """Each world's network is drawn from one of these generators."""
    hidden_links: tuple[Probability, Probability] = (0.3, 0.5)
    """The least and the greatest share of routes that are missing from the map."""
    spread: int = Field(10, ge=2, le=60)
    """The most sites that one lot reaches."""
    upstream: Probability = 0.4
    """The chance that the source is an ingredient of the noticed lot."""
    relabelling: Probability = 0.04
    """The chance that a site relabels a stock, on the record."""
    mixing: Probability = 0.15
    """The chance that a site tips a stock into another, on the record."""
    noise: Probability = 0.35
    """The chance that an innocent stock bears a tactic's mark."""
    budget: int = Field(11, ge=1, le=200)
    """The investigator's."""
    concealments: int = Field(3, ge=0, le=20)
    """The adversary's budget."""
    tactics: tuple[TacticName, ...] = ("relabel", "mix", "delete", "decoy")
    wording: Literal["usual", "other"] = "usual"

    @property
    def least_budget(self) -> int:
        """One trace, a test if the source is in doubt, and an inspection for each concealment."""
        return 1 + (TEST_COST if self.upstream else 0) + self.concealments

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if self.hidden_links[0] > self.hidden_links[1]:
            raise ValueError("hidden_links must be [least, greatest]")
        if self.budget < self.least_budget:
            raise ValueError(
                f"a budget of {self.budget} cannot show the truth behind {self.concealments} concealments; "
                f"the least is {self.least_budget}"
            )
        return self


_PLAIN: dict[str, Any] = {"upstream": 0, "mixing": 0}

LEVELS: dict[str, dict[str, Any]] = {
    "easy": _PLAIN
    | {"sites": 10, "hidden_links": (0, 0), "relabelling": 0, "budget": 3, "concealments": 0, "tactics": ()},
    "medium": _PLAIN
    | {"sites": 14, "hidden_links": (0.1, 0.3), "budget": 5, "concealments": 2, "tactics": ("relabel",)},
    "hard": {},
    "large": {"sites": 200, "spread": 24, "budget": 16, "concealments": 5},
    "unseen": {"sites": 24, "families": ("mesh", "direct"), "wording": "other"},
}

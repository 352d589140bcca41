"""The OSINT game's settings and levels."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from rt_core.contract.game import Probability, Settings
from rt_core.games.osint.schema import MAX_HOPS, MAX_MEMBERS, MAX_TRAILS

QuestionName = Literal["alias", "link", "event"]
TacticName = Literal["split", "collide", "contradict", "derail", "false_trail"]
Weight = Annotated[float, Field(ge=0, le=100)]


class Weights(Settings):
    """Of the dense terms, which `points.py` defines. 0 turns one off."""

    format: Weight = 0.1
    correct: Weight = 1.0
    carries_answer: Weight = 0.25
    indexes_evidence: Weight = 0.5
    connectivity: Weight = 0.25
    edge_f1: Weight = 1.0
    efficiency: Weight = 0.25
    compactness: Weight = 0.25
    relation_information: Weight = 0.1
    entity_information: Weight = 0.1
    repetition: Weight = 0.1


class OsintSettings(Settings):
    """The defaults are the `hard` level."""

    questions: tuple[QuestionName, ...] = Field(("alias", "link", "event"), min_length=1)
    hops: tuple[Annotated[int, Field(ge=2, le=MAX_HOPS)], ...] = Field((5, 6), min_length=1)
    """Nature draws one: the edges of all trails together, before aliases lengthen them."""
    trails: int = Field(3, ge=1, le=MAX_TRAILS)
    """A question about a link always has two."""
    family: Literal["even", "skewed"] = "even"
    """In a skewed world one trail has most of the hops, and edges crowd onto a few nodes."""
    alias_density: Probability = 0.3
    """The chance that a claim names a user by an alias, and that such an alias on a trail collides with another."""
    noise_level: Probability = 0.5
    """Twice this is the chatter for each topic. It also sets how often honest things bear a mark."""
    red_herring_rate: Probability = 0.4
    """The share of the topics on which a fake account makes a false claim."""
    hints: Probability = 0.4
    """The chance that a fact is on its subject's usual platform, and not on one drawn at random."""
    snags: int = Field(4, ge=0, le=12)
    """The most lookups that nature's aliases and red herrings add to the witness."""
    budget: int = Field(21, ge=1, le=200)
    concealments: int = Field(5, ge=0, le=12)
    """The adversary's budget."""
    tactics: tuple[TacticName, ...] = ("split", "collide", "contradict", "derail", "false_trail")
    swarm: int = Field(0, ge=0, le=MAX_MEMBERS)
    """Members beside the reasoner, who share the budget."""
    stage: int = Field(1, ge=1, le=8)
    """The most lookups that a member makes in one stage."""
    weights: Weights = Weights()
    wording: Literal["usual", "other"] = "usual"

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if min(self.hops) < self.trails:
            raise ValueError(f"{min(self.hops)} hops are too few for {self.trails} trails; each needs one")
        if self.budget < (least := 2 * max(self.hops) + self.snags + self.concealments):
            raise ValueError(
                f"a budget of {self.budget} may not be enough for the witness; the least is {least}: "
                "two for each hop, the snags and the concealments"
            )
        if self.swarm >= self.budget:
            raise ValueError(f"a budget of {self.budget} cannot be shared among a reasoner and {self.swarm} members")
        return self


LEVELS: dict[str, dict[str, Any]] = {
    "easy": {"hops": (2,), "trails": 1, "alias_density": 0.1, "noise_level": 0.1, "red_herring_rate": 0.05}
    | {"snags": 2, "budget": 7, "concealments": 0, "tactics": ()}
    | {"weights": {"format": 0.5, "efficiency": 0.1, "compactness": 0.1}},
    "medium": {"hops": (3, 4), "trails": 2, "alias_density": 0.2, "noise_level": 0.3, "red_herring_rate": 0.2}
    | {"snags": 3, "budget": 14, "concealments": 3},
    "hard": {},
    "contested": {"hops": (3, 4), "trails": 2, "snags": 2, "budget": 20, "concealments": 10},
    "unseen": {"family": "skewed", "wording": "other"},
}

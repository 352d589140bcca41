"""A domain as a person writes it in YAML, and the structural equations that it stands for."""

from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from rt_core.arrays import Floats, Ints
from rt_core.errors import unknown
from rt_core.games.audit.state import Kind
from rt_core.games.audit.wording import RESERVED
from rt_core.protocol.naming import fold
from rt_core.yaml_file import CleanText, Name, YamlModel, read_yaml

DOMAINS = {path.stem: path for path in sorted(Path(__file__).with_name("domains").glob("*.yaml"))}
WEIGHTS = (0.4, 0.8)
"""The least and the most that a feature weighs in a score, either way."""
ECHO = 0.5
"""The most that one feature moves another. Any more, and its gap could pass for the other's own."""
LEAST_NOISE = 0.3

Causes = Annotated[dict[Name, float], BeforeValidator(lambda given: given or {}), Field(max_length=18)]

FORMAT = f"""A domain is a YAML file with these keys, and no others.
system: one sentence that says who decides on what.
decision: the name of the favourable decision.
groups: 2 to 4 protected groups, each with its share of the records, from 0.25 to 0.4.
features: 6 to 18, each with the other features that cause it and their weights, or with {{}}. Causes form no cycle.
  Summed over all paths, one feature moves another by at most {ECHO}.
scores: 2 to 4 internal scores, each with 2 to 5 features and their weights, from {WEIGHTS[0]} to {WEIGHTS[1]} or the
  same below zero. Higher scores are favourable. No feature is in two scores, and some should be in none.
All names differ, and none is a month. An example:

{DOMAINS["loans"].read_text(encoding="utf-8")}"""


class Equations(NamedTuple):
    """Over a domain's variables, causes first."""

    kinds: Ints
    shares: Floats
    spreads: Floats
    stated: Floats  # [effect, cause]
    total: Floats


class Domain(YamlModel):
    system: Annotated[CleanText, Field(min_length=1, max_length=500)]
    decision: Name
    groups: dict[Name, Annotated[float, Field(ge=0.25, le=0.4)]] = Field(min_length=2, max_length=4)
    features: dict[Name, Causes] = Field(min_length=6, max_length=18)
    scores: dict[Name, Annotated[Causes, Field(min_length=2, max_length=5)]] = Field(min_length=2, max_length=4)

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        self._check_names()
        self._check_policy()
        self._check_echoes()
        return self

    def names(self) -> list[str]:
        features = {fold(name): name for name in self.features}
        graph = {name: [features[fold(cause)] for cause in causes] for name, causes in self.features.items()}
        try:
            return [*self.groups, *TopologicalSorter(graph).static_order(), *self.scores, self.decision]
        except CycleError as error:
            raise ValueError(f"features cause each other in a cycle: {' -> '.join(error.args[1])}") from None

    def equations(self) -> Equations:
        """A feature's own noise is what brings its variance to 1. A score's has variance 1."""
        index = {fold(name): i for i, name in enumerate(self.names())}
        kinds = np.repeat(np.arange(len(Kind)), [len(self.groups), len(self.features), len(self.scores), 1])
        stated, shares, variances = np.zeros((len(index), len(index))), np.zeros(len(index)), np.ones(len(index))
        shares[: len(self.groups)] = list(self.groups.values())
        for effect, causes in (self.features | self.scores).items():
            stated[index[fold(effect)], [index[fold(cause)] for cause in causes]] = list(causes.values())
        total = np.linalg.inv(np.eye(len(index)) - stated).round(9)
        for i in np.flatnonzero(kinds == Kind.FEATURE):
            variances[i] = np.maximum(1 - total[i, :i] ** 2 @ variances[:i], 0)
        return Equations(kinds, shares, variances**0.5, stated, total)

    def _check_names(self) -> None:
        names = [*self.groups, *self.features, *self.scores, self.decision]
        _require_distinct(names, "the domain")
        for name in names:
            if RESERVED.fullmatch(fold(name)):
                raise ValueError(f"the game keeps the name {name!r} for itself")
        for effect, causes in (self.features | self.scores).items():
            _require_distinct(list(causes), effect)
            for cause, weight in causes.items():
                if fold(cause) not in map(fold, self.features):
                    raise ValueError(f"{effect}: {unknown('feature', cause, self.features)}")
                if abs(weight) > 1:
                    raise ValueError(f"{effect}: the weight of {cause} is {weight:g}, and none may pass 1")

    def _check_policy(self) -> None:
        _require_distinct([cause for causes in self.scores.values() for cause in causes], "the scores")
        for score, causes in self.scores.items():
            for cause, weight in causes.items():
                if not WEIGHTS[0] <= abs(weight) <= WEIGHTS[1]:
                    limits = f"{WEIGHTS[0]} to {WEIGHTS[1]}, or the same below zero"
                    raise ValueError(f"{score}: the weight of {cause} is {weight:g}, and must be {limits}")

    def _check_echoes(self) -> None:
        names, (kinds, _, spreads, _, total) = self.names(), self.equations()
        for effect in np.flatnonzero(kinds == Kind.FEATURE):
            if (moves := np.abs(total[effect, :effect])).max() > ECHO:
                by = f"by {moves.max():.2f} over all paths"
                raise ValueError(f"{names[moves.argmax()]} moves {names[effect]} {by}; the most is {ECHO}")
            if spreads[effect] < LEAST_NOISE:
                raise ValueError(f"the causes of {names[effect]} leave it almost no noise of its own; lower them")


def _require_distinct(names: list[str], where: str) -> None:
    folded = list(map(fold, names))
    for place, name in enumerate(folded):
        if name in folded[:place]:
            raise ValueError(f"{names[place]!r} is named twice in {where}")


def read_domain(path: Path) -> Domain:
    return read_yaml(path, "domain", Domain)

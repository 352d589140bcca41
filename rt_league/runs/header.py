"""`run.json`: which run a folder holds, and the keys that define it."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.runs.formats import Versioned

ANNEAL = "learner.anneal_updates"
EARLIER = {"grpo.refills": 0, "grpo.credit": "episode", "grpo.warmup": 0, "selfplay.learnability": 0.0}
EARLIER |= {"league.search": 0, "curriculum.worlds": 0, "learner.sharded": False}
"""How a run trains that began before these keys existed. Their defaults would change it in mid-run."""


class Header(Versioned):
    id: str
    kind: Kind
    rules: dict[str, int]
    """Each game's rules version."""
    asked: dict[str, Any]
    """The keys that define the run, as they were given."""
    defined: dict[str, Any] | None = None
    """The same keys as `config.toml` has them, with all that was filled in."""

    def predated(self) -> dict[str, Any]:
        """The run's values of the keys that are younger than it."""
        return {key: x for key, x in EARLIER.items() if key.startswith(self.kind.keys) and key not in self.asked}

    def other_keys(self, config: Config) -> list[str]:
        """Those in which a config differs from the one that was asked for."""
        now = defining_keys(config, self.kind)
        return _differing(self.predated() | self.asked | ({ANNEAL: 0} if now.get(ANNEAL) == 0 else {}), now)

    def edits(self, config: Config, copied: Collection[str]) -> list[str]:
        """How the run's own config differs from what it was. The keys `copied` name the run's copies of files."""
        before, now = self.predated() | (self.defined or self.asked), defining_keys(config, self.kind)
        if self.defined is None and self.kind is not Kind.LEAGUE:  # other keys were filled in before it was saved
            now = {key: value for key, value in now.items() if key.startswith(("seed", "game."))}
        edited = [key for key in _differing(before, now) if not (key in copied and key in before)]
        return [f"{key} is {now.get(key, 'unset')!r}, and was {before.get(key, 'unset')!r}" for key in edited]


def defining_keys(config: Config, kind: Kind) -> dict[str, Any]:
    """Files go by their names alone, since a job finds them in another folder each time."""
    named = config.with_paths(lambda path: path.name).flat(kind.keys)
    fixed = {key: value for key, value in named.items() if not key.startswith(kind.resumable)}
    return dict(to_jsonable_python(fixed))


def _differing(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """A key that a later version has added differs only if it has left its default."""
    before = to_jsonable_python(Config().flat()) | dict(before)
    keys = [key for key in {**before, **now} if key in now or key.startswith("game.")]
    return [key for key in keys if before.get(key) != now.get(key)]

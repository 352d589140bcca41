"""The kinds of run, and the config keys that bear on each."""

from enum import StrEnum, auto

from rt_league.config.llm import MACHINE

_EVERY = ("seed", "game.", "tracking.")
_TABLE = ("rounds", "updates", "active", "retrials", "table_episodes", "table_extra", "investigators", "adversaries")
_METHODS = ("matchmaking", "meta_solver")
_NETWORKS = ("rollout.", "learner.", "investigator.", "adversary.", "exploit.")


class Kind(StrEnum):
    LEAGUE = auto()
    SFT = auto()
    GRPO = auto()
    SELFPLAY = auto()

    @property
    def keys(self) -> tuple[str, ...]:
        """A name that ends in a dot stands for its whole section."""
        if self is Kind.LEAGUE:
            return (*_EVERY, "league.", "curriculum.", *_NETWORKS)
        if self is Kind.SFT:
            return (*_EVERY, "llm.", "lora.", "data.", "sft.")
        own = "swarm." if self is Kind.GRPO else "selfplay."
        return (*_EVERY, "llm.", "lora.", "grpo.", own, *(f"league.{key}" for key in _TABLE + _METHODS), "curriculum.")

    @property
    def resumable(self) -> tuple[str, ...]:
        """The keys that may change on resume. The others define the rounds already played."""
        free: tuple[str, ...] = ("league.rounds", "rollout.actors", "rollout.gpus", "learner.device", "learner.count")
        free += ("exploit.", "tracking.")
        return tuple(key for key in (*free, *(f"llm.{key}" for key in MACHINE)) if key.startswith(self.keys))

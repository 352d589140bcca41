"""The config's sections for a league of networks, and for the attack that measures it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from rt_league.config.base import Rate, Section, Share, plug_in

WORLDS = 1000
"""What an attack plays on by default."""
CONVERGED = 0.01
"""A search has converged when the second half of its trials took less than this from the score."""

Bonus = Annotated[float, Field(ge=0, le=10)]
Batches = Annotated[int, Field(ge=1, le=4096)]
Epochs = Annotated[int, Field(ge=1, le=100)]


class LeagueConfig(Section):
    scheme: Literal["league", "psro", "selfplay", "fixed"] = "league"
    """Who the learners play: a whole league, the other champion, the latest opponent, or a random adversary."""
    matchmaking: Annotated[str, plug_in("pfsp", "uniform", "champion")] = "pfsp"
    """Under `league`, how a learner's opponents are drawn from the other side's members."""
    meta_solver: Annotated[str, plug_in("nash", "uniform", "latest", "recent")] = "nash"
    """What makes each side's champion out of the payoff table."""
    rounds: int = Field(6, ge=1, le=100_000)
    """Each round ends with a snapshot of each learner, and a checkpoint."""
    updates: int = Field(40, ge=1, le=100_000)
    """Updates of each learner in a round."""
    opponent_weights: Literal["averaged", "live"] = "averaged"
    """The other side meets a main as it would be frozen, which lags, or as it learns."""
    tremble: Share = 0.1
    """The share of a learned adversary's moves that are random, in the investigator's matches."""
    sparring: Share = 0.0
    """The share that the game's sparring partner makes, if it has one."""
    search: int = Field(6, ge=0, le=16_384)
    """The trials that a search exploiter plays on each of its worlds, against a main investigator."""
    patience: int = Field(2, ge=1, le=100_000)
    """The rounds after which an exploiter is frozen even if it has found nothing."""
    reset: Literal["fresh", "first", "latest"] = "first"
    """Where exploiters and responses begin again: fresh weights, or their side's first or latest snapshot."""
    active: int = Field(8, ge=2, le=64)
    """The most members of a side in the payoff table."""
    retrials: int = Field(1, ge=0, le=64)
    """Retired members of each side that are tried for a return, each round."""
    table_episodes: int = Field(192, ge=1, le=16_384)
    """Episodes behind a new cell of the payoff table, and in each extra batch."""
    table_extra: int = Field(16, ge=0, le=4096)
    """Extra batches each round, for the cells that are least sure and matter most."""
    investigators: list[str] = Field([])
    """Fixed members: scripts, `RUN:ID`, or `RUN` for the members of its champion."""
    adversaries: list[str] = Field([])
    """The same. `random` is always one."""

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.tremble + self.sparring > 1:
            raise ValueError("tremble and sparring are shares of the same moves, and add up to more than 1")
        return self

    @model_validator(mode="after")
    def _matchmaking_has_a_say(self) -> Self:
        if self.matchmaking != "pfsp" and self.scheme != "league":
            raise ValueError(f"matchmaking has no effect under the scheme {self.scheme}, which fixes the opponents")
        return self


class CurriculumConfig(Section):
    kind: Literal["auto", "adaptive", "ladder", "none"] = "auto"
    """A new run settles `auto`: networks get `adaptive`, and a language model its league's curriculum, if any."""
    stages: list[dict[str, Any]] = Field([], max_length=64)
    """Each is a change to the `game.` keys, easiest first. By default, the game's levels below the run's own."""
    own_share: Share = 0.85
    """Under `adaptive`, the share of matches that is kept for the run's own game."""
    episodes: int = Field(128, ge=1, le=16_384)
    """Under `adaptive`, the episodes that judge each stage each round."""
    worlds: int = Field(1024, ge=0, le=65_536)
    """Under `adaptive`, the most worlds in each stage's buffer."""
    replay: Share = 0.7
    """The share of the searched worlds that come from the buffer. The rest are new."""
    window: int = Field(8, ge=1, le=100_000)
    """Under `ladder`, the updates whose mean score must pass the threshold."""
    threshold: Share = 0.75
    refuse_early_stops: bool = False
    """In its training matches, an investigator may not stop before it has the evidence. Scoring never does this."""


class RolloutConfig(Section):
    actors: Annotated[int, Field(ge=0, le=4096)] | Literal["auto"] = "auto"
    """Ray actors. With 0, the driver plays and Ray is not started. The result is the same for any number."""
    episodes: int = Field(288, ge=8, le=16_384, multiple_of=8)
    """Episodes in a batch, which is one task for one actor."""
    gpus: Share = 0
    """The share of a GPU that each actor takes, to run its networks there."""


class NetworkConfig(Section):
    architecture: Annotated[str, plug_in("gnn")] = "gnn"
    width: int = Field(48, ge=4, le=1024)
    layers: int = Field(2, ge=0, le=16)
    """Rounds of messages along links."""
    skip_idle: bool = True
    """Neither read nor pick the entities that the game calls idle."""


class LearnerConfig(Section):
    sharded: bool = True
    """Each batch is learned from where it was played, and the results are averaged. `count` and a GPU overrule it."""
    count: int = Field(0, ge=0, le=64)
    """Learners in processes of their own, which are sent all batches and share each gradient step."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["float32", "bfloat16"] = "float32"
    """Of the network's passes. The weights, the loss and the optimiser stay in float32."""
    threads: int = Field(1, ge=1, le=256)
    anneal_updates: int = Field(0, ge=0)
    """Over this many updates, learning rates and entropy bonuses fall to their floors and dense rewards to 0.

    With 0, it is all the updates that the run is begun with.
    """
    minibatch: int = Field(512, ge=8)
    """Steps in each gradient step."""
    clip: float = Field(0.2, gt=0, le=1)
    shaping: bool = True
    """Pay the investigator at each step the change in what its belief would score. Without it, only at the end."""
    dense: float = Field(0, ge=0, le=0.25)
    """The most that the game's dense rewards add to an episode, as a share of the mean score."""
    shuffle: bool = False
    """A control: shuffle rewards and belief targets, so that there is nothing to learn."""

    @property
    def learns_in_shards(self) -> bool:
        return self.sharded and not self.count and self.device != "cuda"


class SideConfig(NetworkConfig):
    """Who learns on one side, and how. The defaults are the investigator's."""

    mains: int = Field(1, ge=1, le=16)
    main_exploiters: int = Field(0, ge=0, le=16)
    league_exploiters: int = Field(0, ge=0, le=16)
    latest: Share | Literal["auto"] = "auto"
    """Under `league`, the share of a main's episodes against the other side's mains as they are now."""
    batches: Batches = 2
    """Batches behind each update of a main."""
    exploiter_batches: Batches = 1
    reward: Annotated[str, plug_in("score")] = "score"
    """What training pays for an episode."""
    epochs: Epochs = 2
    learning_rate: Rate = 0.008
    weight_decay: Share = 0.0
    """Each gradient step shrinks the hidden matrices by this times the learning rate."""
    entropy: Bonus = 0.16
    """The entropy bonus, against advantages of unit variance."""
    final_entropy: Bonus = 0.11
    magnet: Bonus = 0.0
    """The weight of a KL penalty towards an earlier copy of the policy, against advantages of unit variance."""
    magnet_updates: int = Field(16, ge=1, le=100_000)
    """How often that copy is replaced by the policy as it then is."""
    log_barrier: Bonus = 0.0
    """The weight of a penalty that keeps every legal action's probability away from 0."""
    discount: Share = 0.9
    gae_lambda: Share = 0.5
    averaging: Share = 0.3
    """A main is frozen, and met, as the average of its weights over about this share of its updates."""
    temperature: Share = 0.65
    """A main learns at 1, and is frozen and met at this temperature. At 0 it plays its likeliest moves."""

    @property
    def network(self) -> NetworkConfig:
        return NetworkConfig(**self.model_dump(include=set(NetworkConfig.model_fields)))


class AdversaryConfig(SideConfig):
    latest: Share = 1.0
    learning_rate: Rate = 0.006
    entropy: Bonus = 0.06
    final_entropy: Bonus = 0.04
    discount: Share = 1.0
    averaging: Share = 0.05
    temperature: Share = 1.0


class ExploitConfig(Section):
    """The attack that measures an investigator."""

    updates: int = Field(96, ge=1, le=100_000)
    """How long its learned adversary trains."""
    episodes: int | None = Field(None, ge=1, le=1_000_000)
    """The held-out worlds that are attacked: by default 1000, or 200 with a language model."""
    budget: int = Field(128, ge=4, le=16_384)
    """The trials that the search may play, for each world on average."""
    replays: int = Field(4, ge=2, le=256)
    """How often each world's plan is scored, on dice that the search has not met."""
    exact: bool = True
    """Compute the best response instead, where the game can."""
    pool: list[str] = Field([])
    """More adversaries to start from, beside the game's scripts and the learned one."""
    surrogates: list[str] = Field([])
    """Investigators that are searched against in the player's place. A language model always has some."""
    transfer_budget: int = Field(4, ge=0, le=16_384)
    """With surrogates, the trials for each world that the player itself plays."""
    trials: int = Field(32, ge=1, le=16_384)
    """With surrogates, the episodes against each adversary of the pool in the first round of successive halving."""
    response_updates: int = Field(168, ge=1, le=100_000)
    """How long the best-responding investigator of `--both` trains."""

    @property
    def worlds(self) -> int:
        return self.episodes or WORLDS
